"""A command meets the agent of an earlier release on a real guest, and updates it beside a running job."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from gpubox.box import protocol, records
from gpubox.box.agent import AGENT
from gpubox.box.records import Record
from gpubox.core.route import Route
from tests.rig.guest import wait_for
from tests.upgrades.test_homes import jobs_in, old_home, run_recorded_steps  # noqa: F401
from tests.upgrades.test_running_box import as_released

pytestmark = pytest.mark.slow
GATE = "echo began; until [ -e ~/go ]; do sleep 0.2; done; echo done >model.txt"
JOB_PROCESSES = "pgrep -u gpubox -f '[s]upervise|[u]ntil'"
SETTINGS = "cat /etc/gpubox/*.json"
AGENT_FILES = f"find {AGENT} /etc/systemd/system/gpubox-* ! -type d -printf '%p %T@ %i\\n'"
UPDATING = "Updating the agent"


def main_pid(guest, unit):
    return int(guest.run(f"systemctl show --value -p MainPID gpubox-{unit}"))


def test_two_commands_at_once_update_the_agent_of_release_0_2_0(new_box, tmp_path, monkeypatch):
    settings = {"cloud": "aws", "size": "m6i.large", "os": "ubuntu-24.04", "idleMinutes": 45, "maxHours": 7}
    box, record = new_box("ubuntu-24.04"), Record("", "old", "0123456789", "aws", "127.0.0.1", "none", hourly_price=0.1)
    guest, box.facts = box.guest, replace(box.facts, box_id=record.box_id, hourly_price=record.hourly_price)
    as_released(box, tmp_path / "release", settings, until="ready")
    guest.write({"/etc/gpubox/proven": ""})
    order = {"box": record.box_id, "folder": ".", "restart": True, "stopAfter": False, "script": GATE}
    assert [box.ssh(f"{AGENT}/agent.sh jobs start", json.dumps(order)).stdout for _ in "12"] == ["1\n", "2\n"]
    wait_for(lambda: len(guest.run(JOB_PROCESSES).split()) == 4, "both jobs")
    processes, limits = guest.run(JOB_PROCESSES), guest.run("cat /etc/gpubox/watcher.json")
    old_watcher = main_pid(guest, "watcher")

    monkeypatch.setenv("GPUBOX_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("GPUBOX_SSH_REUSE", "0")
    record.folder.write_login(Route("127.0.0.1", guest.port, "gpubox", box.host_key.public, key_file=box.key_file))
    records.save(record)

    def gpubox(*words, status=0):
        command = [sys.executable, "-m", "gpubox", words[0], "-s", record.box_id, *words[1:]]
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    with ThreadPoolExecutor() as pool:
        both = list(pool.map(lambda _: gpubox("jobs", "--json"), "12"))
    assert any(UPDATING in done.stderr for done in both)
    for done in both:
        assert jobs_in(json.loads(done.stdout)) == [("job-1", "running", None), ("job-2", "running", None)]
    assert (guest.run(JOB_PROCESSES), guest.run("cat /etc/gpubox/watcher.json")) == (processes, limits)
    assert main_pid(guest, "watcher") not in (0, old_watcher)
    state = "cat /run/gpubox/watcher.json"
    wait_for(lambda: "clocks" in guest.run(state), "the new watcher's first look")
    watcher = protocol.Watcher.parse(json.loads(guest.run(state)))
    assert (watcher.idle_minutes, watcher.max_hours, watcher.trouble) == (45, 7, None)

    assert "Job 2 is cancelled" in gpubox("cancel", "2").stdout
    box.ssh("touch go")
    assert "began" in gpubox("logs", "1", "--follow").stdout
    done = gpubox("run", "--queue", "echo from the queue")
    assert "from the queue" in done.stdout and UPDATING not in done.stderr

    installed = guest.run(AGENT_FILES)
    box.step(box.plan(**settings), "ready")
    assert guest.run(AGENT_FILES) == installed

    guest.run(f"sed -i 's/^# Protocol: .*/# Protocol: {protocol.VERSION + 1}/' {AGENT}/agent.sh")
    installed = guest.run(AGENT_FILES)
    assert "Upgrade gpubox" in gpubox("jobs", status=2).stderr
    assert "Upgrade gpubox" in box.step(box.plan(**settings), "ready", ok=False)
    assert guest.run(AGENT_FILES) == installed


def test_the_queue_the_budget_and_the_reporter_of_release_0_4_0_go_on(old_home):  # noqa: F811
    home = old_home("0.4.0/aws", boot=True)
    project, guest, box_id = home.project, home.project.cloud.guest, home.recorded("box.json")["box_id"]
    run_recorded_steps(home, only=("host-key", "ready", "disks", "base", "python", "services"))
    order = {"box": box_id, "folder": "project", "restart": True, "queue": True, "copy": True, "keep": ["model.txt"]}
    order |= {"batch": "0", "script": GATE}
    orders = [order | {"name": name, "stopAfter": name == "last"} for name in ("gated", "last")]
    guest.write({"/etc/rig/orders": json.dumps(orders)})
    guest.run(f"runuser -l gpubox -c '{AGENT}/agent.sh orders' </etc/rig/orders")
    wait_for(lambda: "began" in guest.run("cat ~gpubox/.local/state/gpubox/jobs/5/log"), "the gated job")
    processes, settings, old_reporter = guest.run(JOB_PROCESSES), guest.run(SETTINGS), main_pid(guest, "reporter")

    assert UPDATING in project.gpubox("jobs")
    assert (guest.run(JOB_PROCESSES), guest.run(SETTINGS)) == (processes, settings)
    assert main_pid(guest, "reporter") not in (0, old_reporter)
    wait_for(lambda: "clocks" in guest.run("cat /run/gpubox/watcher.json"), "the new watcher's first look")
    status = project.report("status")
    assert jobs_in(status)[-2:] == [("gated", "running", None), ("last", "queued", None)]
    assert status["watcher"]["meter"]["budget"]["usd"] == 50_000 and status["reporter"]["results"] == ""
    assert status["cost"]["compute"] > home.recorded("meter.json")["usd"]

    guest.run("runuser -l gpubox -c 'touch go'")
    wait_for(lambda: not guest.running, "the stop after the last job", 300)
    jobs = project.report("jobs")
    assert (jobs["source"], jobs_in(jobs)[-2:]) == ("bucket", [("gated", "ended", 0), ("last", "ended", 0)])
    for number in (5, 6):
        assert home.bucket.files()[f"gpubox/{box_id}/jobs/{number}/files/model.txt"] == b"done\n"
