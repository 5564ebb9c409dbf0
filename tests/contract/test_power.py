"""`stop`, `start` and `status` at each stand-in cloud, in this process. `ssh` is a script of the test's."""

import json
import os
import time
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import pytest

from gpubox import providers
from gpubox.box import connection, firewall, lookup, readings, records
from gpubox.box.boxes import Box
from gpubox.box.protocol import JobReport
from gpubox.cli.main import app
from gpubox.core import paths
from gpubox.core.errors import UserError
from gpubox.core.ssh_config import Access
from gpubox.engine import process
from gpubox.jobs import job_cache
from gpubox.lifecycle import listing, power, status
from tests.upgrades.record import FIXTURES
from tests.upgrades.replay import replay

BOTH = pytest.mark.parametrize("box", ["aws", "azure"], indirect=True)
AWS = pytest.mark.parametrize("box", ["aws"], indirect=True)
JOBS = [
    {"job": 1, "name": "done", "state": "ended", "status": 0},
    {"job": 2, "name": "train", "state": "running", "restart": True},
    {"job": 3, "name": "next", "state": "queued"},
]


def gpubox(*words):
    assert not app.main(list(words), standalone_mode=False)


class Rented:
    """A running box that costs $2 an hour, and its record."""

    def __init__(self, cloud, folder):
        recorded, spec = json.loads((FIXTURES / f"0.2.0/{cloud.name}-spot.json").read_text()), providers.get(cloud.name)
        replay(cloud, recorded, recorded["boxId"])
        self.client = spec.connect({spec.region_key: spec.default_region})
        made = records.make(Access("dev", recorded["boxId"]), cloud.name, spec.default_region, self.client.account)
        machine = self.client.facts.find_box(made.box_id).head
        self.record = replace(made, size=machine.size, spot=machine.spot, hourly_price=2)
        records.save(self.record)
        self.cloud, self._folder = cloud, folder

    def ssh_runs(self, script):
        paths.write_private(self._folder / "bin/ssh", f"#!/bin/sh\n{script}\n")
        (self._folder / "bin/ssh").chmod(0o700)
        self.record.access.config.touch()

    def answers(self, **meter):
        watcher = {"canStop": True, "meter": {"hours": 3, "usd": 6, "at": time.time(), "hourlyPrice": 2, **meter}}
        self.ssh_runs(f"echo '{json.dumps({'jobs': JOBS, 'watcher': watcher})}'")

    def calls_of(self, action):
        """The cloud's calls, up to the one that stops or starts a machine."""
        self.cloud.calls.clear()
        action()
        acts = [any(word in call.lower() for word in ("stop", "start", "deallocate")) for call in self.cloud.calls]
        return Counter(self.cloud.calls[: acts.index(True)] if any(acts) else self.cloud.calls)

    @property
    def runs(self):
        return self.cloud.is_billed(self.cloud.machine)


@pytest.fixture
def box(request, new_cloud, monkeypatch, tmp_path):
    monkeypatch.setenv("GPUBOX_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.chdir(tmp_path)
    return Rented(new_cloud(request.param), tmp_path)


@BOTH
def test_a_command_loads_the_records_once_and_asks_the_cloud_once(box, monkeypatch):
    one_look, loads, load = box.calls_of(lambda: box.client.facts.find_box(box.record.box_id)), [], records.everything
    monkeypatch.setattr(records, "everything", lambda: loads.append(1) or load())
    assert one_look
    for command, runs in (("status", True), ("stop", False), ("status", False), ("stop", False), ("start", True)):
        loads.clear()
        calls = box.calls_of(lambda command=command: gpubox(command))
        assert ({call: calls[call] for call in one_look}, len(loads), box.runs) == (one_look, 1, runs), command


@AWS
def test_stop_does_not_wait_for_an_ssh_that_hangs(box, tmp_path, capsys, cleanup):
    began, hangs = tmp_path / "began", tmp_path / "hangs"
    hangs.touch()
    cleanup.callback(hangs.unlink)
    box.ssh_runs(f"touch '{began}'; while [ -e '{hangs}' ]; do sleep 0.2; done")
    readings.remember(box.record.access, JobReport.parse({"jobs": JOBS}))
    start = time.monotonic()
    gpubox("stop")
    # The call itself would be given up after 25 seconds.
    assert time.monotonic() - start < 15 and began.exists() and not box.runs
    said = capsys.readouterr().out
    assert "did not answer in time" in said and "interrupts job 2, which starts again" in said


@AWS
def test_stop_keeps_the_cost_and_names_the_jobs_if_the_box_answers(box, capsys):
    box.answers()
    power.stop()
    said = capsys.readouterr().out
    assert said.count("interrupts job") == 1 and "interrupts job 2" in said and "waiting jobs (1)" in said
    assert "did not answer" not in said and not box.runs
    assert status.gather().spent.compute == 6
    power.stop()
    assert capsys.readouterr().out == "The box is stopped already.\n"


@AWS
def test_in_another_repository_jobs_are_ended_only_if_the_box_is_named(box, tmp_path, monkeypatch):
    records.save(box.record, project=str(tmp_path / "paper/infra"))
    box.answers()
    (tmp_path / "other/.git").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "other")
    for words in (["stop"], ["cancel", "--all"]):
        with pytest.raises(UserError, match=r"(?s)you are in .*other, and box dev belongs to .*paper.*add -s dev"):
            gpubox(*words)
    assert box.runs
    gpubox("stop", "-s", "dev")
    assert not box.runs


@AWS
def test_start_refuses_a_spent_budget_unless_told_otherwise(box, capsys):
    box.answers(budget={"usd": 5, "storageHourly": 0, "since": 0})
    power.stop()
    with pytest.raises(UserError, match=r"reaches its budget of \$5"):
        power.start()
    assert not box.runs
    power.start(over_budget=True)
    said = capsys.readouterr().out
    assert box.runs and "The box is running, at" in said and "stops itself ten minutes after its boot" in said


@AWS
def test_status_list_and_the_budget_give_the_same_cost(box):
    terms = {"usd": 100, "storageHourly": 0.5, "since": 0}
    box.answers(at=time.time() - 7200, storageUsd=4, storageHourly=0.5, budget=terms)
    power.stop()
    report, total = status.gather().as_json(), listing.gather(everywhere=False).total()
    cost, budget = report["cost"], report["budget"]
    least = [cost["compute"] + cost["storage"], budget["spent"], total["cost"]]
    most = [cost["computeAtMost"] + cost["storage"], budget["spentAtMost"], total["costAtMost"]]
    assert (least, most) == (pytest.approx([11] * 3, abs=0.1), pytest.approx([15] * 3, abs=0.1))


@AWS
@pytest.mark.parametrize("fits", [True, False])
def test_files_from_a_newer_gpubox_stay_as_they_are_and_the_bill_still_ends(box, capsys, fits):
    box.answers()
    stored = json.loads(box.record.folder.path("box.json").read_text()) if fits else {}
    newer = {"box.json": json.dumps(stored | {"version": 2}), "meter.json": '{"version": 2}'}
    for name, text in newer.items():
        box.record.folder.path(name).write_text(text)
    gpubox("stop", "-s", "dev" if fits else box.record.box_id)
    assert not box.runs and "box.json was written by a newer gpubox" in capsys.readouterr().err
    assert {name: box.record.folder.path(name).read_text() for name in newer} == newer
    gpubox("destroy", "-s", box.record.box_id, "--yes", "--no-snapshot")
    assert box.cloud.leftovers() == []


@AWS
def test_the_hours_of_a_box_that_was_given_no_price_are_not_free(box):
    box.answers(usd=0, hourlyPrice=0)
    assert status.gather().spent.compute == listing.gather(everywhere=False).boxes[0].spent.compute == 6


@BOTH
def test_status_and_list_look_up_the_same_missing_price(box):
    records.save(box.record, hourly_price=None)
    report, (listed,) = status.gather().as_json(), listing.gather(everywhere=False).report()["boxes"]
    assert report["hourlyPrice"] == listed["hourlyPrice"] > 0
    assert report["cost"]["computeAtMost"] == pytest.approx(listed["cost"]["computeAtMost"], abs=0.01)


@AWS
def test_snapshot_asks_the_cloud_once_before_it_acts(box, monkeypatch):
    looks, look = [], Box.look
    monkeypatch.setattr(Box, "look", lambda self: looks.append(1) or look(self))
    gpubox("snapshot")
    assert len(looks) == 1 and "CreateSnapshot" in box.cloud.calls


@AWS
def test_the_records_are_loaded_once_for_a_box_that_goes(box, monkeypatch):
    loads, load = [], records.everything
    monkeypatch.setattr(records, "everything", lambda: loads.append(1) or load())
    found = lookup.find("dev")
    gpubox("destroy", "-s", "dev", "--yes", "--no-snapshot")
    with pytest.raises(UserError, match="has no machine"):
        connection.connect(found)
    assert len(loads) == 2


@AWS
@pytest.mark.parametrize("in_project", [False, True])
def test_a_damaged_record_is_named_and_its_box_can_still_be_stopped(box, in_project, tmp_path, monkeypatch):
    if in_project:
        (tmp_path / "Pulumi.yaml").write_text("name: lab\nruntime: python\n")
        (tmp_path / "Pulumi.dev.yaml").write_text("config: {cloud: aws}\n")
        monkeypatch.setattr(process, "find_pulumi", lambda: "pulumi")
    box.answers()
    box.record.folder.path("box.json").write_text('{"project": "')
    remedy = f"box.json is damaged.*\n.*-s {box.record.box_id}"
    for name in ("", "dev"):
        with pytest.raises(UserError, match=remedy):
            power.stop(name)
    (problem,) = listing.gather(everywhere=False).problems
    assert "is damaged" in problem.cause
    power.stop(box.record.box_id)
    assert not box.runs


@AWS
@pytest.mark.parametrize("said", ["config: terminating, 1 bad configuration options", 'Load key "id": invalid format'])
def test_a_damaged_file_of_ssh_is_not_waited_for_or_blamed_on_the_network(box, said, monkeypatch):
    box.ssh_runs(f"echo '{said}' >&2; exit 255")
    monkeypatch.setattr(firewall, "offer_to_admit", lambda box: None)
    monkeypatch.setattr(connection, "time", SimpleNamespace(monotonic=time.monotonic, sleep=pytest.fail))
    with pytest.raises(UserError, match=said) as caught:
        connection.connect(lookup.find("dev"))
    assert "network" not in caught.value.remedy


@AWS
def test_a_start_that_cannot_log_in_says_that_the_box_is_billed(box):
    records.save(box.record, jump_host="ada@gate")
    box.ssh_runs("echo 'Permission denied (publickey).' >&2; exit 255")
    gpubox("stop")
    with pytest.raises(UserError, match=r"(?s)accepts no key.*running, and billed. 'gpubox stop -s dev'"):
        power.start()
    assert box.runs


@AWS
def test_a_machine_that_is_rented_elsewhere_is_not_shown_as_free_or_as_running(box, monkeypatch):
    box.record.folder.remove()
    box.record = replace(records.make(Access("host", "0123456789"), "host"), address="198.19.0.7", hourly_price=0)
    records.save(box.record)
    monkeypatch.setattr(Box, "exists", lambda _: True)
    box.answers()
    assert status.gather("host").powers == ["running"]

    box.ssh_runs("echo Connection refused >&2; exit 255")
    assert status.gather("host").powers == ["unknown"]
    said = job_cache.current(lookup.find("host")).note
    assert "refused. This is what was last seen" in said and "results setting" not in said
    report = listing.gather(everywhere=False).report()
    ((listed,), (note,)) = report["boxes"], report["notes"]
    assert (listed["power"], listed["hourlyPrice"], listed["cost"]) == ("unknown", None, None)
    assert "bill goes on" in note and not report["total"]["complete"]


@AWS
def test_a_clouds_box_that_does_not_answer_is_advised_a_bucket(box):
    box.answers()
    status.gather("")
    box.ssh_runs("echo Connection refused >&2; exit 255")
    assert "results setting" in job_cache.current(lookup.find("")).note
