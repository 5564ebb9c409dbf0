"""`run` shows its job's log over the connection of its sync."""

import json
import os
import signal
import subprocess
import sys
import time
from subprocess import PIPE

import pytest

RUN = [sys.executable, "-m", "gpubox", "run"]
WAITS = "echo begun; until [ -e ~/go ]; do sleep 0.1; done; echo on"


@pytest.fixture
def follower(desk):
    """A `run` whose job has begun, and waits for the file ~/go."""
    desk.write(["train.py"])
    options = {"start_new_session": True, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen([*RUN, WAITS], stdout=PIPE, stderr=PIPE, text=True, **options) as process:
        try:
            assert process.stdout.readline() == "begun\n"
            yield process
        finally:
            (desk.box.parent / "go").touch()


def state(desk):
    return json.loads(desk.gpubox("jobs", "--json"))["jobs"][0]["state"]


def test_another_sync_need_not_wait(desk, follower):
    assert len(desk.logins()) == 1
    assert "no change" in desk.sync()
    (desk.box.parent / "go").touch()
    printed, said = follower.communicate()
    assert (follower.returncode, printed, said.splitlines()[-1]) == (0, "on\n", "Job 1 ended with status 0.")


@pytest.mark.parametrize("send", [os.killpg, os.kill])
def test_ctrl_c_leaves_the_job_running(desk, follower, send):
    send(follower.pid, signal.SIGINT)
    said = follower.communicate()[1]
    assert (follower.returncode, state(desk)) == (130, "running")
    assert "The job goes on" in said and "Traceback" not in said


def test_a_reader_that_leaves_ends_the_command(desk):
    desk.write(["train.py"])
    talks = "until [ -e ~/go ]; do echo more; sleep 0.1; done"
    with subprocess.Popen([*RUN, talks], stdout=PIPE, stderr=PIPE) as process:
        try:
            process.stdout.readline()
            process.stdout.close()
            assert process.wait(60) != 0 and b"Traceback" not in process.stderr.read()
            assert state(desk) == "running"
        finally:
            (desk.box.parent / "go").touch()


def test_a_slow_reader_gets_every_byte_and_the_status_from_a_pipe_that_does_not_block(desk):
    desk.write(["train.py"])
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    with subprocess.Popen([*RUN, "seq 100000; exit 7"], stdout=writing) as process, open(reading, "rb") as pipe:
        os.close(writing)
        pipe.peek()
        time.sleep(0.5)
        assert pipe.read() == b"".join(b"%d\n" % number for number in range(1, 100_001))
    assert process.returncode == 7
