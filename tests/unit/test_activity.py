"""What the watcher takes for use, on recorded GPUs and a /proc that is laid out as proc(5) says."""

import glob
import importlib
import os
import sys
import threading
import time

import pytest

from gpubox.box.protocol import Gpu
from gpubox.cli import status
from gpubox.core import paths
from tests.rig import recorded_gpus
from tests.rig.clock import ManualClock
from tests.rig.recorded_gpus import RECORDED

SESSION = "/user.slice/user-1000.slice/session-4.scope"
BOOT = time.time()
#: The flags of kthreadd, and of a shell.
KERNEL, ORDINARY = 0x208040, 0x400000


class Machine:
    def __init__(self, folder):
        self.folder, self.files, self.clock = folder, {}, ManualClock(BOOT)
        self.clock.sleep(1000)
        self.gpus(RECORDED["A10G idle"])
        self.chore_ends(at=0)
        self.connections()
        self.process(1, "/sbin/init", "/init.scope", parent=0)

    def gpus(self, *gpus):
        recorded_gpus.install(self.folder, *gpus)

    def chore_ends(self, at):
        (self.folder / "systemctl").write_text(f"#!/bin/sh\necho StateChangeTimestampMonotonic={int(at * 1e6)}\n")
        (self.folder / "systemctl").chmod(0o755)

    def connections(self, *counts):
        """Each a process id and its bytes, in the layout that iproute2 6.1's ss prints."""
        text = "State Recv-Q Send-Q Local Address:Port Peer Address:Port Process\n" + "".join(
            f'ESTAB 0      0      10.0.0.4:{pid}   192.0.2.1:443 users:(("a",pid={pid},fd=3))\n'
            f"\t cubic cwnd:12 bytes_sent:{sent} bytes_acked:{sent} bytes_received:42 segs_out:10\n"
            for pid, sent in counts
        )
        (self.folder / "ss").write_text(f"#!/bin/sh\ncat <<'END'\n{text}END\n")
        (self.folder / "ss").chmod(0o755)

    def process(self, pid, command, group=SESSION, cpu=0, reaped=0, written=0, parent=1, flags=ORDINARY):
        own, children = (seconds * os.sysconf("SC_CLK_TCK") for seconds in (cpu, reaped))
        self.files[pid] = {
            "stat": f"{pid} (a (name)) S {parent} 0 0 0 -1 {flags} 0 0 0 0 {own} 0 {children} 0 20 0 1 0 {pid} 0\n",
            "io": f"rchar: 0\nwchar: {written}\n",
            "cmdline": "".join(f"{word}\0" for word in command.split()),
            "cgroup": f"0::{group}\n",
        }

    def read(self, path):
        _, top, pid, name = [*path.split("/"), "", ""][:4]
        return self.files.get(int(pid), {}).get(name, "") if top == "proc" and pid.isdigit() else ""

    def begin(self):
        self.activity = importlib.import_module("activity").Activity(str(self.folder), self.clock)

    def watcher(self, settings):
        self.begin()
        return importlib.import_module("watcher").Watcher(settings, self.activity, self.clock)

    def look(self):
        self.clock.sleep(10)
        return self.activity.since_last_look()


@pytest.fixture
def machine(tmp_path, monkeypatch, box_provider):
    machine, exists = Machine(tmp_path), os.path.exists
    monkeypatch.syspath_prepend(paths.provision() / "agent")
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setattr("textfiles.read", machine.read)
    monkeypatch.setattr("procfs.pids", lambda: list(machine.files))
    monkeypatch.setattr(glob, "glob", lambda _: [])
    monkeypatch.setattr(os.path, "exists", lambda path: path == "/sys/module/nvidia" or exists(path))
    machine.begin()
    yield machine
    for file in (paths.provision() / "agent").glob("*.py"):
        sys.modules.pop(file.stem, None)


@pytest.mark.parametrize("name", RECORDED)
def test_a_recorded_gpu_is_use_only_under_load(machine, name):
    machine.gpus(RECORDED[name])
    assert bool(machine.look()) == name.endswith("loaded")


def test_a_split_gpu_beside_a_whole_one(machine):
    machine.gpus(RECORDED["A100 MIG idle"], RECORDED["T4 idle"])
    assert machine.look() is None
    machine.gpus(RECORDED["A100 MIG idle"], RECORDED["H100 loaded"])
    assert machine.look() == "GPU work"
    machine.gpus(RECORDED["T4 idle"], RECORDED["H100 MIG loaded"])
    assert "does not report its load" in machine.look()


def test_a_gpu_that_answers_with_an_error_is_not_idle(machine):
    machine.gpus(RECORDED["T4 idle"]._replace(percent="[Unknown Error]"))
    with pytest.raises(Exception, match="GPU 0 has failed: Unknown Error"):
        machine.look()


def test_status_shows_every_recorded_gpu(machine):
    machine.gpus(*RECORDED.values(), RECORDED["H100 MIG idle"]._replace(used_mib="[Insufficient Permissions]"))
    lines = [status._gpu(Gpu.parse(gpu)) for gpu in importlib.import_module("overview").gpus()]
    shown = dict(zip([*RECORDED, "denied"], lines, strict=True))
    assert shown["H100 loaded"] == "NVIDIA H100 80GB HBM3, 100% busy, 19818 of 81559 MiB"
    assert shown["H100 MIG loaded"] == "NVIDIA H100 80GB HBM3, load not reported, 11125 of 81559 MiB"
    assert not [line for line in lines if "[" in line]


def test_a_fetch_is_use_only_while_it_gets_further(machine):
    (progress := machine.folder / ".local/state/gpubox/fetched/progress").parent.mkdir(parents=True)
    progress.touch()
    os.utime(progress, (machine.clock.now() + 5,) * 2)
    assert [machine.look(), machine.look()] == ["a fetch of data", None]


def test_the_kernel_and_the_watcher_do_no_cpu_work(machine):
    machine.process(900, "", "/", cpu=9, parent=2, flags=KERNEL)
    machine.process(os.getpid(), "python3 watcher.py", reaped=9)
    assert machine.look() is None


@pytest.mark.parametrize(
    ("group", "command", "use"),
    [
        ("/system.slice/apt-daily.service", "apt-get update", None),
        ("/system.slice/man-db.service", "mandb", None),
        ("/system.slice/snapd.service", "/usr/lib/snapd/snapd", None),
        ("/azure.slice/walinuxagent.service", "/usr/bin/python3 -u /usr/sbin/waagent -daemon", None),
        ("/azure.slice/walinuxagent.service", "python3 -u bin/WALinuxAgent-2.9.1.1-py2.7.egg -run-exthandlers", None),
        ("/azure.slice/walinuxagent.service", "python3 /var/lib/waagent/run-command/train.py", "CPU work"),
        ("/system.slice/cron.service", "python train.py", "CPU work"),
        ("/system.slice/docker-1f.scope/system.slice/man-db.service", "mandb", "CPU work"),
        ("/system.slice/man-db-mine.service", "python train.py", "CPU work"),
        (SESSION, "apt-get update", "CPU work"),
    ],
)
def test_whose_work_it_is(machine, group, command, use):
    machine.process(900, command, group, cpu=9, written=10**8)
    assert machine.look() == use


def test_a_chore_is_no_use_when_init_inherits_its_counts(machine):
    machine.process(900, "mandb", "/system.slice/man-db.service", cpu=9)
    assert machine.look() is None
    del machine.files[900]
    machine.process(1, "/sbin/init", "/init.scope", reaped=17, parent=0)
    machine.chore_ends(at=machine.clock.seconds + 8)
    assert machine.look() is None
    # A program of the user's that begins and ends between two looks leaves the same trace.
    machine.process(1, "/sbin/init", "/init.scope", reaped=22, parent=0)
    assert machine.look() == "CPU work"


def test_the_users_work_counts_while_a_chore_ends(machine):
    machine.process(800, "bash")
    machine.process(900, "mandb", "/system.slice/man-db.service", cpu=500)
    machine.look()
    del machine.files[900]
    machine.chore_ends(at=machine.clock.seconds + 1)
    machine.process(800, "bash", reaped=3)
    assert machine.look() == "CPU work"


def test_the_users_connections_are_use_and_the_systems_are_not(machine):
    machine.process(800, "python upload.py")
    machine.process(900, "snapd", "/system.slice/snapd.service")
    machine.connections((800, 190_000_000), (900, 0))
    assert machine.look() == "a transfer"
    machine.connections((800, 190_005_000), (900, 190_000_000))
    assert machine.look() is None


def test_lasting_traffic_on_the_network_card_is_use_unless_it_is_the_systems(machine, monkeypatch):
    machine.process(900, "snapd", "/system.slice/snapd.service")
    monkeypatch.setattr("traffic._interfaces", lambda: carried)
    seen = []
    for carried, of_snapd in [(0, 0), (10**8, 0), (2 * 10**8, 0), (3 * 10**8, 10**8), (4 * 10**8, 2 * 10**8)]:  # noqa: B007
        machine.connections((900, of_snapd))
        seen.append(machine.look())
    assert seen == [None, None, "a transfer", None, None]


def test_work_counts_once(machine):
    machine.process(800, "bash")
    machine.process(801, "make", parent=800)
    machine.process(802, "cc", cpu=9, parent=801)
    assert machine.look() == "CPU work"
    del machine.files[801], machine.files[802]
    machine.process(800, "bash", reaped=9)
    assert machine.look() is None


@pytest.fixture
def watched(machine, monkeypatch):
    watcher, stops = importlib.import_module("watcher"), []
    monkeypatch.setattr("textfiles.write", lambda path, text: None)
    monkeypatch.setattr("paths.STOP_REQUESTS", machine.folder / "requests")
    monkeypatch.setattr("watcher.provider.stop", lambda: stops.append("stop"))
    monkeypatch.setattr(watcher, "read_meter", lambda *_: None)
    (machine.folder / "requests").mkdir()
    settings = {"idleMinutes": 60, "maxHours": None, "box": "", "hourlyPrice": 1, "canStop": True}
    return machine.watcher(settings), stops


@pytest.mark.parametrize(("works_until", "stops_after"), [(0, 110), (300, 410)])
def test_a_reading_that_keeps_failing_leaves_it_to_the_others(machine, watched, works_until, stops_after):
    watching, stops = watched
    machine.gpus(RECORDED["T4 idle"]._replace(percent="[Unknown Error]"))
    for minutes in range(10, stops_after + 1, 10):
        assert not stops
        machine.clock.sleep(600)
        machine.process(900, "python train.py", cpu=min(minutes, works_until) * 60)
        watching.look()
    assert stops == ["stop"]


@pytest.mark.parametrize(("service", "stops_after"), [("man-db", 60), ("apt-daily-upgrade", 90)])
def test_only_an_upgrade_puts_off_the_idle_stop_and_not_for_ever(machine, watched, service, stops_after):
    watching, stops = watched
    for minutes in range(10, stops_after + 1, 10):
        assert not stops
        machine.clock.sleep(600)
        machine.process(900, "busy", f"/system.slice/{service}.service", cpu=minutes * 60)
        watching.look()
    assert stops == ["stop"]


def test_an_idle_program_does_not_make_another_gpu_count(machine):
    machine.gpus(RECORDED["T4 idle"], RECORDED["L40S idle"])
    assert machine.look() is None


@pytest.fixture
def hung(machine, monkeypatch):
    """nvidia-smi hangs, and so does every reading of a process that is in the driver."""
    release, read = threading.Event(), machine.read
    monkeypatch.setattr("nvidia.SECONDS", 0.1)
    monkeypatch.setattr("timeouts.SECONDS", 0.5)
    monkeypatch.setattr(
        "textfiles.read", lambda path: (release.wait() and "") if path == "/proc/666/cmdline" else read(path)
    )
    recorded_gpus.hang(machine.folder)
    machine.process(666, "python train.py")
    yield
    release.set()


def test_readings_that_hang_hold_up_neither_the_idle_stop_nor_max_hours(machine, watched, hung):
    watching, stops = watched
    for _ in range(11):
        assert not stops
        machine.clock.sleep(600)
        watching.look()
    assert stops == ["stop"]

    settings = {"idleMinutes": 0, "maxHours": 2, "box": "", "hourlyPrice": 1, "canStop": True}
    machine.watcher(settings).look()
    assert stops == ["stop", "stop"]


def test_the_budget_goes_on_counting_while_the_data_disk_hangs(machine, watched, hung, monkeypatch):
    (watching, stops), watcher, release = watched, importlib.import_module("watcher"), threading.Event()
    reading = {"usd": 0, "storageUsd": 0, "at": machine.clock.now(), "budget": {"usd": 0.4}}
    monkeypatch.setattr(watcher, "read_meter", lambda *_: reading)
    watching.look()
    monkeypatch.setattr(watcher, "read_meter", lambda *_: release.wait())
    for _ in range(3):
        assert not stops
        machine.clock.sleep(600)
        watching.look()
    release.set()
    assert stops == ["stop"]


def test_a_watcher_that_is_restarted_still_comes_to_the_idle_stop(machine, watched, monkeypatch):
    (watching, stops), files = watched, {}
    monkeypatch.setattr("textfiles.write", files.__setitem__)
    monkeypatch.setattr("textfiles.read", lambda path: files.get(path) or machine.read(path))
    watching.look()
    for _ in range(6):
        assert not stops
        machine.clock.sleep(600)
        watching = machine.watcher(watching._settings)
        watching.look()
    assert stops == ["stop"]


@pytest.mark.parametrize(("busy_looks", "stops_at"), [(1, 2), (3, 4), (100, 130)])
@pytest.mark.parametrize("kind", ["CPU", "GPU"])
def test_work_outside_the_jobs_holds_back_the_stop_that_a_job_asked_for(machine, watched, kind, busy_looks, stops_at):
    """One busy look is the job's own work. Training that has lasted may pause for five minutes."""
    (watching, stops), jobs = watched, machine.folder / ".local/state/gpubox/jobs"
    jobs.mkdir(parents=True)
    (request := machine.folder / "requests/1").touch()
    for path in (jobs, request):
        os.utime(path, (machine.clock.now() + 5,) * 2)
    for look in range(1, stops_at + 1):
        assert not stops
        machine.clock.sleep(10)
        if kind == "CPU":
            machine.process(900, "python train.py", cpu=10 * min(look, busy_looks))
        else:
            machine.gpus(RECORDED["H100 loaded" if look <= busy_looks else "H100 idle"])
        watching.look()
    assert stops == ["stop"]


@pytest.mark.parametrize("editor", [".vscode-server", ".vscode-server-insiders", ".cursor-server"])
def test_a_save_in_an_editor_is_use_and_an_open_window_is_not(machine, editor):
    def write(name):
        (file := machine.folder / editor / "data" / name).parent.mkdir(parents=True, exist_ok=True)
        file.touch()
        for path in (file, file.parent):
            os.utime(path, (machine.clock.now() + 1,) * 2)

    machine.process(50, f"{editor}/cli/servers/Stable-1/server/node out/server-main.js")
    write("logs/20270102T100000/remoteagent.log")
    assert machine.look() is None
    write("User/History/-5f3a1c2b/entries.json")
    assert [machine.look(), machine.look()] == ["an editor", None]
