"""What a job keeps for the bucket, and a cancel that has to go through it."""

import json
import os
import re
import subprocess
import sys
from types import SimpleNamespace

import pytest

from gpubox.box import lookup
from gpubox.box.boxes import Box, Sighting
from gpubox.box.protocol import Job
from gpubox.core.errors import UserError
from gpubox.jobs import job_cache
from gpubox.providers.resources import StoredFile
from gpubox.settings.project import Project
from tests.rig.cache import ROOT

CHOOSE = """
import job_store, json, keeping, paths
job = job_store.find(paths.HOME, "1")
print(json.dumps([[name.decode() for name in keeping.chosen(job)], keeping.beside_files(job)]))
"""
#: Runs a command of the agent with a script for rclone. It prints the command that it would leave running.
BOOT = """
import cancel_requests, job_processes, jobs, paths, rclone, sys
paths.REPORTER_SETTINGS, rclone._PROGRAM, cancel_requests._PATIENCE_SECONDS = "reporter.json", "./rclone", 0
detach = job_processes.detach
job_processes.detach = lambda *words: detach(*words) if "dispatch" in words else print(*words[3:])
jobs.main(*sys.argv[1:])
"""
WRITE = "mkdir out; echo 1 >out/a.json; ln -s out latest; truncate -s 3G weights.pt; truncate -s 4G optimizer.pt"
LINKS = {"links": {"latest": "out"}}


def kept(desk):
    desk.gpubox("run", "--queue", "-d", WRITE)
    desk.gpubox("jobs", "--wait")
    variables = os.environ | {"HOME": str(desk.box.parent), "PYTHONPATH": str(ROOT / "provision/agent")}
    return json.loads(subprocess.check_output([sys.executable, "-c", CHOOSE], env=variables))


def test_by_default_the_smallest_files_are_kept_and_the_rest_is_named(desk):
    desk.write(["train.py"])
    assert kept(desk) == [["out/a.json", "weights.pt"], {"leftOut": ["optimizer.pt"], "leftOutCount": 1} | LINKS]


def test_the_setting_takes_the_place_of_the_default(desk):
    desk.write({"infra/Pulumi.local.yaml": "config:\n  keep: ['opt*']\n", "train.py": ""})
    os.utime(desk.repository / "infra/Pulumi.local.yaml", (0, 0))  # It was there before the last `up`.
    assert kept(desk) == [["optimizer.pt"], LINKS]


def test_init_asks_for_a_bucket_on_each_cloud_alone(desk):
    desk.gpubox("init", "new")
    files = (desk.repository / "new/stacks").iterdir()
    has_bucket = {file.name.split(".")[1]: "\n  results: auto\n" in file.read_text() for file in files}
    assert has_bucket == {stack: stack not in ("host", "local") for stack in has_bucket} and len(has_bucket) > 4


@pytest.mark.parametrize(("power", "takes_cancels"), [("stopped", True), ("stopped", False), ("running", True)])
def test_a_cancel_goes_through_the_bucket_only_if_the_box_will_read_it(desk, monkeypatch, power, takes_cancels):
    jobs = [Job(number=number, name=f"n={number}", state="queued").as_json() for number in (1, 2)]
    report, stored = json.dumps({"at": 1, "jobs": jobs, "takesCancels": takes_cancels}).encode(), {}
    bucket = SimpleNamespace(
        download=lambda key, sink: sink.write(report),
        upload=stored.__setitem__,
        files=lambda folder: [StoredFile(key, 0, 0) for key in stored if key.startswith(folder)],
    )

    def no_answer(box):
        raise UserError("The box does not answer.", "")

    monkeypatch.setattr("gpubox.box.agent.Agent.of", no_answer)
    monkeypatch.setattr(Box, "cloud", SimpleNamespace(require=lambda *_: bucket))
    monkeypatch.setattr(Box, "look", lambda box: Sighting([power]))
    desk.remember(results="lab")
    if power == "stopped" and takes_cancels:
        assert "Job 2 is cancelled" in desk.gpubox("cancel", "n=2")
        assert [job.state for job in job_cache.current(lookup.find("")).jobs] == ["queued", "cancelled"]
    else:
        with pytest.raises(UserError, match="does not answer"):
            desk.gpubox("cancel", "n=2")
        assert stored == {}


def test_jobs_wait_at_a_boot_until_the_bucket_has_said_which_were_cancelled(desk):
    home = desk.box.parent

    def agent(rclone, *words):
        settings = json.dumps({"results": {"remote": "bucket", "variables": {}}})
        desk.write({"reporter.json": settings, "rclone": f"#!/bin/sh\n{rclone}\n"}, home)
        (home / "rclone").chmod(0o755)
        variables = {"HOME": home, "PATH": "/usr/bin:/bin", "PYTHONPATH": desk.place / "installed"}
        return subprocess.check_output([sys.executable, "-c", BOOT, *words], env=variables, cwd=home, text=True).split()

    desk.write(["train.py"])
    desk.gpubox("run", "--queue", "-d", "until [ -e ~/gate ] || ((SECONDS > 60)); do sleep 0.1; done")
    desk.gpubox("run", "--each", "n=2,3", "touch ~/ran-{n}")
    later = agent("exit 1", "resume", desk.record.box_id)
    desk.write(["gate"], home)
    desk.gpubox("run", "--queue", "touch ~/ran-4")
    assert {path.name for path in home.glob("ran-*")} == {"ran-4"}
    assert "waits for the results bucket" in desk.gpubox("jobs")

    agent("echo 2", *later)
    desk.gpubox("jobs", "3", "--wait")
    assert {path.name for path in home.glob("ran-*")} == {"ran-3", "ran-4"}
    assert json.loads(desk.gpubox("jobs", "2", "--json"))["jobs"][0]["state"] == "cancelled"


def test_the_init_command_that_is_advised_makes_a_project_for_the_repository(tmp_path, desk, monkeypatch):
    (repository := tmp_path / "other").mkdir()
    with pytest.raises(UserError) as refusal:
        Project.find(repository)
    (words,) = re.findall(r"'gpubox (init.*?)'", refusal.value.remedy)
    monkeypatch.chdir(repository)
    desk.gpubox(*words.split())
    assert Project.find(repository).root == repository / "infra"
