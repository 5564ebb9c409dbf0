"""A job's receipt and the rule for hangs, on recorded GPUs and on files laid out as proc(5) and cgroups(7) say."""

import importlib
import os
import sys
import time
from pathlib import Path

import pytest

from gpubox.box.protocol import Usage
from gpubox.core import paths
from tests.rig import recorded_gpus
from tests.rig.clock import ManualClock
from tests.rig.recorded_gpus import RECORDED

#: The stand-in nvidia-smi lists its programs from 4000 up.
SUPERVISOR, MAIN = 3999, 4000
MB = 1024
GROUP = "/system.slice/gpubox-job@1.service"


class Box:
    def __init__(self, folder):
        self.folder, self.files, self.clock = folder, {}, ManualClock(int(time.time()))
        self.real_read = importlib.import_module("textfiles").read
        self.seen = None

    def start(self, gpus=0, **order):
        (jobs := self.folder / ".local/state/gpubox/jobs").mkdir(parents=True)
        self.job = importlib.import_module("job_store").Job(f"{jobs}/1")
        self.job.create({"box": "", "restart": True, **order})
        self.files["/etc/gpubox/jobs.json"] = f'{{"gpus": {gpus}}}'
        self.begin_run(gpus=gpus)

    def begin_run(self, **progress):
        self.job.note(pid=SUPERVISOR, since=self.clock.now(), started=1, **progress)
        self.process(SUPERVISOR, "jobs.py supervise 1", parent=1)
        self.process(MAIN)
        self.restart_monitor()

    def restart_monitor(self):
        self.monitor = importlib.import_module("monitor").Monitor(self.clock)

    def process(
        self, pid, command="python train.py", parent=SUPERVISOR, cpu=0, mb=100, peak=0, own=0, disk=0, maps="c"
    ):
        ticks = int(cpu * os.sysconf("SC_CLK_TCK"))
        files = {
            "stat": f"{pid} ({command.split()[0]}) S {parent} 0 0 0 -1 0 0 0 0 0 {ticks} 0 0 0 20 0 1 0 0 0\n",
            "status": f"VmHWM:\t{(peak or mb) * MB} kB\nVmRSS:\t{mb * MB} kB\nRssAnon:\t{mb * MB} kB\n",
            "smaps_rollup": f"Pss:  {mb * MB} kB\nPss_Anon:  {(own or mb) * MB} kB\nPss_Shmem:  0 kB\n",
            "io": f"rchar: 0\nwchar: 0\nread_bytes: {disk}\nwrite_bytes: 0\n",
            "cmdline": "".join(f"{word}\0" for word in command.split()),
            "maps": f"7f00-7f01 r-xp 0 08:01 9 /env/site-packages/{maps}\n",
        }
        self.files |= {f"/proc/{pid}/{name}": text for name, text in files.items()}

    def read(self, path):
        is_faked = path.startswith(("/sys/", "/etc/")) or (path.startswith("/proc/") and path[6].isdigit())
        return self.files.get(path, "") if is_faked else self.real_read(path)

    def pids(self):
        return [int(path.split("/")[2]) for path in self.files if path.startswith("/proc") and path.endswith("/stat")]

    def gpus(self, name, **changes):
        """The driver is asked once, and then taken to say the same."""
        recorded_gpus.install(self.folder, RECORDED[name]._replace(**changes))
        self.seen = self.read_gpus()

    def run(self, minutes, each=lambda minute: None):
        for minute in range(1, minutes + 1):
            self.clock.sleep(60)
            each(minute)
            self.monitor.look()
        return self.summary().get("quiet")

    def summary(self):
        return importlib.import_module("job_report").summary(self.job)

    def usage(self):
        return Usage.parse(self.summary()["usage"])

    def keeps_awake(self):
        return bool(
            importlib.import_module("activity").Activity(str(self.folder), self.clock).protected_work(time.time())
        )

    def log(self):
        return Path(self.job.path("log")).read_text()


def forget_the_agent():
    for file in (paths.provision() / "agent").glob("*.py"):
        sys.modules.pop(file.stem, None)


@pytest.fixture(scope="module")
def agent(tmp_path_factory):
    """Loading its modules for each test would be slow."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(paths.provision() / "agent")
        forget_the_agent()
        yield
        forget_the_agent()


@pytest.fixture
def box(agent, tmp_path, monkeypatch):
    box = Box(tmp_path)
    box.read_gpus = importlib.import_module("sampler").read_gpus
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    replacements = {
        "monitor.HOME": str(tmp_path), "textfiles.read": box.read, "procfs.pids": box.pids, "os.fsync": lambda _: None,
        "sampler.read_gpus": lambda: box.seen, "sampler.cores": lambda: 4, "stacks.of": lambda _: "",
        "hangs.list_connections": str, "traffic.list_connections": str,
    }  # fmt: skip
    for name, value in replacements.items():
        monkeypatch.setattr(name, value)
    return box


def test_a_job_that_only_polls_is_idle_until_it_prints_again(box):
    box.start()
    assert box.run(10, lambda minute: box.process(MAIN, cpu=minute, disk=8192 * minute)) is None and box.keeps_awake()
    assert box.run(1) == "idle" and not box.keeps_awake()
    box.restart_monitor()
    assert box.run(40) == "idle" and box.log().count("may be hung") == 1
    Path(box.job.path("log")).write_text(box.log() + "step 2\n")
    assert box.run(1) is None and box.keeps_awake()


def test_a_job_that_hangs_on_a_full_disk_is_idle_too(box):
    box.start()
    box.run(1)
    os.symlink("/dev/full", box.job.path("usage.json.new"))
    assert box.run(10) == "idle" and not box.keeps_awake()


def test_a_job_whose_command_has_not_begun_is_not_idle(box):
    box.start()
    del box.files[f"/proc/{MAIN}/stat"]
    assert box.run(31) is None and box.keeps_awake()


@pytest.mark.parametrize("work", ["CPU", "disk", "H100 loaded", "H100 MIG loaded", "docker"])
def test_a_silent_job_that_is_busy_or_may_be_is_told_of_but_never_idle(box, work):
    """A rank that waits in NCCL shows as a GPU under full load."""
    box.start(gpus=1)
    if work in RECORDED:
        box.gpus(work)

    def each(minute):
        amounts = {"CPU": {"cpu": 6 * minute}, "disk": {"disk": 10**6 * minute}, "docker": {"command": "docker run"}}
        box.process(MAIN, **amounts.get(work, {}))

    assert box.run(31, each) == "silent" and "left alone" in box.log() and "may be hung" not in box.log()
    # The box's own readings see a daemon's work.
    assert box.keeps_awake() == (work != "docker")


def test_a_gpu_that_only_others_use_is_not_the_jobs_work(box):
    box.start(gpus=1)
    del box.files[f"/proc/{MAIN}/stat"]
    box.process(5000)
    for pid in (4000, 4001, 4002):
        box.process(pid, parent=1)
    box.gpus("H100 loaded")
    assert box.run(11) == "idle"


@pytest.mark.parametrize("order", [{"server": True}, {"input": True}, {"rehearse": 30}])
def test_nothing_is_said_of_a_job_that_is_meant_to_wait(box, order):
    box.start(gpus=1, **order)
    box.gpus("A10G idle")
    assert box.run(35) is None and not box.log()


@pytest.mark.parametrize(("time", "quiet"), [("2h", None), ("1h 30m", None), ("60", "idle"), ("infinity", "idle")])
def test_a_long_sleep_that_will_end_is_no_hang(box, time, quiet):
    box.start()
    box.process(MAIN, f"sleep {time}")
    assert box.run(31) == quiet and box.keeps_awake() == (not quiet)


def test_a_receipt_adds_up_runs_counts_shared_pages_once_and_has_a_peak_between_two_readings(box):
    box.start()
    box.process(4001, mb=1024, own=512)
    box.run(2, lambda minute: box.process(MAIN, cpu=90 * minute, mb=1024, own=512, peak=1024 * minute**2))
    del box.files["/proc/4001/stat"]
    box.begin_run()
    box.run(2, lambda minute: box.process(MAIN, cpu=30 * minute, mb=2048))
    usage = box.usage()
    assert (usage.cpu_percent, usage.mean_memory_gb, usage.peak_memory_gb, usage.gpu_percent) == (100, 1.5, 4, None)


@pytest.mark.parametrize("version", [1, 2])
def test_a_control_group_gives_the_counts_without_the_files_that_are_cached(box, version):
    box.start()
    gb = 2**30
    counts = {
        1: {"memory": {"memory.stat": f"cache {9 * gb}\nrss {gb}\nrss_huge {gb}\nshmem {gb}\ntotal_rss {gb}\n"},
            "cpu,cpuacct": {"cpuacct.usage": f"{30 * 10**9}\n"}},
        2: {"": {"memory.stat": f"anon {gb}\nfile {9 * gb}\nshmem {gb}\nanon_thp {gb}\n", "memory.peak": f"{11 * gb}\n",
                 "cpu.stat": "usage_usec 30000000\nuser_usec 1\n"}},
    }[version]  # fmt: skip
    box.files[f"/proc/{SUPERVISOR}/cgroup"] = "".join(f"{2 - version}:{name}:{GROUP}\n" for name in counts)
    for top, files in counts.items():
        for name, text in {**files, "cgroup.procs": f"{SUPERVISOR}\n{MAIN}\n"}.items():
            box.files[f"/sys/fs/cgroup/{top}{GROUP}/{name}"] = text
    box.run(1)
    assert (box.usage().cpu_percent, box.usage().peak_memory_gb) == (50, 2)


@pytest.mark.parametrize(
    ("gpu", "own", "expected"),
    [
        ("H100 loaded", 3, {"gpuPercent": 100, "peakGpuMemoryGb": 19.35, "gpuMemoryGb": 79.6, "gpuShared": None}),
        ("H100 loaded", 2, {"gpuPercent": None, "peakGpuMemoryGb": 4.01, "gpuShared": True}),
        ("H100 MIG loaded", 3, {"gpuPercent": None, "peakGpuMemoryGb": 10.86, "gpuMemoryGb": None}),
    ],
)
def test_a_receipt_has_only_what_is_known_to_be_the_jobs_own(box, gpu, own, expected):
    box.start(gpus=1)
    for place in range(3):
        box.process(MAIN + place, parent=SUPERVISOR if place < own else 1)
    box.gpus(gpu)
    box.run(3)
    found = box.summary()["usage"]
    assert {key: found.get(key) for key in [*expected, "neverOpenedGpu"]} == expected | {"neverOpenedGpu": None}


@pytest.mark.parametrize(
    ("library", "is_reserved"),
    [
        ("torch/lib/libtorch_cuda.so", False),
        ("jaxlib/_jax.so", True),
        ("tensorflow/libtensorflow_framework.so.2", True),
    ],
)
def test_a_framework_that_reserves_the_gpu_is_known_by_its_libraries(box, library, is_reserved):
    box.start(gpus=1)
    box.process(MAIN, maps=library)
    box.gpus("T4 idle")
    box.run(1)
    assert box.usage().gpu_reserved == is_reserved


@pytest.mark.parametrize(
    ("gpu", "is_said"),
    [
        ("A10G idle", True),
        ("L40S idle", True),
        ("3080 with no program listed", False),
        ("H100 loaded", False),
        (None, False),
    ],
)
def test_an_unopened_gpu_is_said_early_but_not_if_the_driver_hides_who_has_it(box, gpu, is_said):
    """The loaded GPU's programs have process ids that this machine does not know, as in a container."""
    box.start(gpus=1)
    del box.files[f"/proc/{MAIN}/stat"]
    box.process(5000)
    if gpu:
        box.gpus(gpu)
    box.run(1)
    assert not box.usage().never_opened_gpu and not box.log()
    box.run(4)
    assert box.usage().never_opened_gpu == is_said and box.log().count("has not opened the GPU") == is_said


@pytest.mark.parametrize(("percent", "cores", "seconds"), [("9", 3.9, 240), ("9", 1, 0), ("100", 3.9, 0)])
def test_the_gpu_waits_for_the_cpus_only_while_it_rests_and_they_are_full(box, percent, cores, seconds):
    box.start(gpus=1)
    box.gpus("L40S loaded", percent=percent, programs=1)
    box.run(5, lambda minute: box.process(MAIN, cpu=60 * cores * minute))
    assert (box.usage().gpu_seconds, box.usage().cpu_bound_seconds) == (300, seconds)
