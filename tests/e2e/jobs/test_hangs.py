"""Real programs that hang or only seem to, and the receipts of real programs."""

import json
import shutil
import time
from contextlib import closing

import pytest

from gpubox.box.agent import AGENT
from tests.rig import layers, training
from tests.rig.container_box import ContainerBox
from tests.rig.guest import wait_for
from tests.rig.inbox import Inbox
from tests.rig.registry import Registry

pytestmark = pytest.mark.slow

COMPUTATION = """
import os, torch
torch.set_num_threads(1)
def factorize():
    while not os.path.exists(os.path.expanduser("~/enough")):
        torch.linalg.svd(torch.randn(200, 200))
factorize()
"""
#: A trickle that shows in no process's own counts.
DOWNLOAD = """
import socket, time
server = socket.create_server(("127.0.0.1", 0))
client, (sink, _) = socket.create_connection(server.getsockname()), server.accept()
while True:
    sink.recv(client.send(bytes(5000)), socket.MSG_WAITALL)
    time.sleep(1)
"""
#: It has 600 MB for a moment between two readings, and fills the kernel's cache with more than that.
SPIKE = """
import os, time
kept = b"x" * (100 << 20)
time.sleep(5)
spike = b"x" * (500 << 20)
del spike
os.system("head -c 900M /dev/zero >/var/tmp/cached")
time.sleep(10)
os.remove("/var/tmp/cached")
"""


def hurry(box):
    box.guest.run(f"echo 'IDLE_JOB_SECONDS, SILENT_JOB_SECONDS = 25, 50' >>{AGENT}/thresholds.py")
    # A trickle shows only in the third look, so the pauses between them must shrink with the thresholds.
    box.guest.run(f"sed -i 's/_LONGEST_PAUSE = 10, 120$/_LONGEST_PAUSE = 5, 5/' {AGENT}/monitor.py")
    box.guest.run(f"grep -q '_LONGEST_PAUSE = 5, 5' {AGENT}/monitor.py")


def log_with(box, name, text):
    def log():
        time.sleep(3)
        return box.ssh(f"{AGENT}/agent.sh jobs show {name}").stdout

    try:
        wait_for(lambda: text in log(), f"'{text}' in the log of {name}", 200)
    except AssertionError:
        print(log(), box.guest.run("journalctl -u gpubox-monitor; tail /home/*/.local/state/gpubox/jobs/*/usage.json"))
        raise
    return log()


def test_hung_jobs_are_told_once_and_let_the_box_stop_and_a_silent_one_is_left_alone(new_job_box, cleanup):
    box, inbox = new_job_box(), cleanup.enter_context(closing(Inbox()))
    box.install("m6i.large", notify=[inbox.address])
    hurry(box)
    box.guest.write({"/opt/gpubox/env.sh": f"export PYTHONPATH={training.libraries()}\n"})
    for name in ("deadlocked_loader.py", "lost_rank.py"):
        shutil.copy(training.PROGRAMS / name, box.code)
    (box.code / "compute.py").write_text(COMPUTATION)
    (box.code / "download.py").write_text(DOWNLOAD)
    for name, script in {
        "loader": "python3 -W ignore deadlocked_loader.py",
        "ranks": "python3 -m torch.distributed.run --master-addr 127.0.0.1 --nproc-per-node 2 lost_rank.py",
        "compute": "nice python3 compute.py",
        "download": "python3 download.py",
        "later": "sleep 1h && echo awake",
    }.items():
        box.gpubox("run", "-d", "--name", name, script)

    log = log_with(box, "loader", "The stacks of")
    assert "may be hung" in log and "_try_get_data" in log and log.count("__getitem__ (deadlocked_loader.py") == 1, log
    log = log_with(box, "ranks", "The stacks of")
    assert all(text in log for text in ("of rank 0", "save_on_the_first_rank", "of rank 1", "wait_for_a_tensor")), log
    log = log_with(box, "compute", "The stacks of")
    assert "left alone" in log and "factorize (compute.py" in log and "may be hung" not in log, log
    assert "may be hung" not in log_with(box, "download", "left alone")
    assert "gpubox logs 1" in inbox.titled("loader may be hung") and inbox.titled("ranks may be hung")
    assert inbox.titled("compute has long been silent")
    jobs = box.jobs()
    quiet = {name: job.get("quiet") for name, job in jobs.items()}
    assert quiet == {"loader": "idle", "ranks": "idle", "compute": "silent", "download": "silent", "later": None}
    assert jobs["loader"]["latestLine"] == "loading" and "may be hung" in box.gpubox("jobs")
    box.gpubox("cancel", "download", "later")

    # No part forgets what it has told, and none is missed by the jobs while it restarts.
    path = box.guest.root / "etc/gpubox/watcher.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"idleMinutes": 0.2}))
    box.guest.run("systemctl restart gpubox-watcher gpubox-monitor gpubox-reporter")
    time.sleep(35)
    assert box.states()[:3] == ["running"] * 3 and box.gpubox("logs", "loader").count("may be hung") == 1
    assert json.loads(box.guest.run("cat /run/gpubox/watcher.json"))["busy"] == "a job"
    box.ssh("touch enough")
    wait_for(lambda: not box.guest.running, "the idle stop", 120)
    titles = [message["title"] for message in inbox.messages]
    assert len(titles) == len(set(titles)) and "idle" in inbox.titled("the box is stopping")
    box.reboot()
    jobs = box.jobs()
    assert (
        jobs["compute"]["status"] == 0 and jobs["compute"]["usage"]["cpuPercent"] > jobs["ranks"]["usage"]["cpuPercent"]
    )


def test_the_stacks_of_a_job_in_a_container(cleanup, tmp_path, monkeypatch):
    monkeypatch.setenv("GPUBOX_HOME", str(tmp_path / "home"))
    registry = cleanup.enter_context(closing(Registry(tmp_path)))
    registry.push("public/python:1", [layers.debian()], layers.VARIABLES)
    box = cleanup.enter_context(closing(ContainerBox(tmp_path, data_gb=3)))
    (box.code / "stuck.py").write_text(
        "import threading\ndef wait_for_ever():\n    threading.Event().wait()\nwait_for_ever()"
    )
    # The image has no pip, so py-spy is installed with the reporter's.
    inbox = cleanup.enter_context(closing(Inbox()))
    box.bring_up(f"{registry.host}/public/python:1", framework="none", notify=[inbox.address])
    hurry(box)
    box.gpubox("run", "-d", "python3 stuck.py")
    log = log_with(box, "1", "Its other processes")
    assert "may be hung" in log and "wait_for_ever (stuck.py:3)" in log, log
    assert "cancelled" in box.gpubox("cancel", "1")


def test_a_receipt_has_a_short_peak_and_outlasts_a_restart_and_an_unopened_gpu_is_named(new_job_box):
    box = new_job_box("g4dn.xlarge", gpu="T4", driver="580.178.04")
    box.guest.run(f"echo 'OPENING_SECONDS = 15' >>{AGENT}/usage.py")
    (box.code / "spike.py").write_text(SPIKE)
    script = "[ -e ~/again ] || { python3 spike.py; echo spiked; sleep 900; }"
    box.gpubox("run", "-d", "--restart", "--name", "spike", script)
    log_with(box, "spike", "spiked")
    log_with(box, "spike", "has not opened the GPU")
    assert "has not opened the GPU" in box.gpubox("jobs")
    box.ssh("touch again")
    box.reboot()
    box.gpubox("jobs", "--wait", "spike")
    usage = box.jobs()["spike"]["usage"]
    assert 0.58 < usage["peakMemoryGb"] < 0.7 and 0.02 < usage["meanMemoryGb"] < 0.2 and usage["cpuPercent"] > 0, usage
    shown = box.gpubox("jobs", "spike")
    assert "It never opened the GPU" in shown and f"peak {usage['peakMemoryGb']} GB" in shown

    # The stand-in driver lists the processes of this file.
    box.guest.write({"/etc/rig/gpu-percent": "80\n"})
    box.guest.run("install -m 666 /dev/null /etc/rig/jobs")
    box.gpubox("run", "--name", "opens", "echo $$ >/etc/rig/jobs; exec sleep 25")
    usage = box.jobs()["opens"]["usage"]
    assert usage["gpuPercent"] == 80 and "neverOpenedGpu" not in usage, usage
