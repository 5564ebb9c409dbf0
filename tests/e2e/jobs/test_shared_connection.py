"""The connection that the daily commands share, with the real ssh and sshd."""

import json
import os
import signal
import subprocess

import pytest

from gpubox.box import records
from gpubox.core import ssh_reuse
from gpubox.core.keys import KeyPair
from tests.rig.cache import ROOT
from tests.rig.guest import wait_for


@pytest.mark.slow
def test_commands_share_one_login_for_as_long_as_it_is_safe(new_job_box, monkeypatch):
    box = new_job_box()
    access, gpubox = records.everything()[0].access, box.gpubox

    def logins(*commands):
        """How many these commands make. Each is read to the end of its pipes, which a connection must not hold."""
        count = "journalctl --sync; journalctl -t sshd | grep -c 'Accepted publickey'"
        before = int(box.guest.run(count))
        for words in commands:
            gpubox(*words.split())
        return int(box.guest.run(count)) - before

    (box.folder / "large").write_bytes(bytes(3_000_000))
    assert logins("run true", "status", "push code/version", "pull version", "logs", "sync") == 1
    assert logins("push large") == 1
    with monkeypatch.context() as patch:
        patch.setenv(ssh_reuse.VARIABLE, "0")
        assert logins("jobs") == 1

    # The network goes silent, as when a cloud takes the machine. First, a user gives up on a job's log.
    gpubox("run", "-d", "--server", "echo begun; sleep 9000")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "start_new_session": True}
    with subprocess.Popen([ROOT / ".venv/bin/gpubox", "logs", "--follow"], cwd=box.folder, **pipes) as follower:
        assert follower.stdout.readline() == b"begun\n"
        silenced = " ".join(box.guest.run("pgrep -f '^sshd: gpubox@notty'").split())
        box.guest.run(f"kill -STOP {silenced}")
        os.killpg(follower.pid, signal.SIGINT)
        assert b"The job goes on" in follower.communicate(timeout=60)[1]
    assert logins("jobs", "jobs") == 1
    box.guest.run(f"kill -KILL {silenced}")

    # It does not keep the box awake, and is of no harm once the box is off.
    settings = box.guest.root / "etc/gpubox/watcher.json"
    usual = settings.read_text()
    settings.write_text(json.dumps(json.loads(usual) | {"idleMinutes": 0.1}))
    assert ssh_reuse.answers(access.config)
    box.guest.run("systemctl restart gpubox-watcher")
    wait_for(lambda: not box.guest.running, "the idle stop")
    assert "SSH cannot reach" in gpubox("sync", status=1)
    settings.write_text(usual)
    box.guest.start()
    box.wait()
    assert logins("jobs", "jobs") == 1

    # An open connection is no way round the pinned host key.
    (access.folder / "known_hosts").write_text(f"{access.alias} {KeyPair.new().public}\n")
    assert "Host key verification failed" in gpubox("sync", status=1)


@pytest.mark.slow
def test_a_job_outlives_the_connection_that_submitted_it_and_showed_its_log(new_job_box, monkeypatch):
    box = new_job_box()
    command = [ROOT / ".venv/bin/gpubox", "run", "echo begun; sleep 9000"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "start_new_session": True, "text": True}
    for reuse in "10":
        monkeypatch.setenv(ssh_reuse.VARIABLE, reuse)
        with subprocess.Popen(command, cwd=box.folder, **pipes) as run:
            assert run.stdout.readline() == "begun\n"
            os.killpg(run.pid, signal.SIGINT)
            assert "The job goes on" in run.communicate(timeout=60)[1] and run.returncode == 130
        wait_for(lambda: not box.guest.run("pgrep -f 'gpubox/[s]ync.py'", check=False), "the follower's end")
        with subprocess.Popen(command, cwd=box.folder, **pipes) as run:
            assert run.stdout.readline() == "begun\n"
            box.guest.run("systemctl stop ssh; kill -KILL $(pgrep -f '^sshd: gpubox@notty')")
            assert "The connection was lost" in run.communicate(timeout=60)[1] and run.returncode == 255
        box.guest.run("systemctl start ssh")
    assert box.states() == ["running"] * 4
