"""What `gpubox watch` makes of each stand-in cloud. The bucket and Pulumi are left to tests/e2e/jobs/test_watch.py."""

import json
import time
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import pytest

from gpubox import providers
from gpubox.box import records
from gpubox.box.applied import Applied
from gpubox.box.protocol import BucketReport
from gpubox.box.records import Record
from gpubox.cli.main import app
from gpubox.core.errors import Failure, UserError
from gpubox.lifecycle.watch import watcher
from tests.faults import console
from tests.rig.inbox import Inbox
from tests.upgrades.record import FIXTURES
from tests.upgrades.replay import replay

BOTH = pytest.mark.parametrize("box", ["aws", "azure"], indirect=True)
AZURE = pytest.mark.parametrize("box", ["azure"], indirect=True)
AWS = pytest.mark.parametrize("box", ["aws"], indirect=True)
JOB = {"job": 1, "name": "train", "state": "running", "restart": True}


def gpubox(*words):
    assert not app.main([*words, "-s", "dev"], standalone_mode=False)


class Watched:
    """A spot box that runs a job. It stands for its bucket and for its stack too."""

    why_not_run = ""

    def __init__(self, cloud, inbox, capsys):
        recorded, spec = json.loads((FIXTURES / f"0.2.0/{cloud.name}-spot.json").read_text()), providers.get(cloud.name)
        replay(cloud, recorded, recorded["boxId"])
        cloud.calls.clear()
        config = {spec.region_key: spec.default_region}
        account = spec.connect(config).account
        self.record = Record("", "dev", recorded["boxId"], cloud.name, "", "", provider=config, account=account)
        self.record = replace(self.record, results="bucket")
        records.save(self.record)
        self.cloud, self.inbox, self._capsys = cloud, inbox, capsys
        self.saved = {"at": time.time() - 60, "booted": time.time() - 7200, "stop": None, "jobs": [JOB]}
        self.applied = Applied({}, True, True, None, [inbox.address])
        #: What each round through the sizes was told to go round, and what it does.
        self.rounds, self.round = [], lambda check: False

    def read_report(self):
        return BucketReport.parse(self.saved)

    def refuse_if_changed(self):
        pass

    def bring_up(self, check, full):
        self.rounds.append(full)
        return self.round(check)

    def says(self, by, ago=0):
        self.saved |= {"at": time.time() - ago, "stop": {"by": by, "reason": "it was idle", "at": time.time() - ago}}

    def evict(self):
        self.says("cloud")
        self.cloud.evict(self.cloud.machine)

    def stop_in_console(self):
        cloud = self.cloud
        cloud.power(cloud.machine, False) if cloud.name == "azure" else cloud.powered_off(cloud.machine)

    def look(self, *words, wait=0):
        self._capsys.readouterr()
        gpubox("watch", "--once", f"--wait={wait}", *words)
        return self._capsys.readouterr().out

    @property
    def runs(self):
        return self.cloud.is_billed(self.cloud.machine)

    @property
    def titles(self):
        return [message["title"].removeprefix("dev: watch ") for message in self.inbox.messages]

    def is_left_alone(self, words):
        return words in self.look() and not self.runs and not self.rounds and not self.titles


@pytest.fixture
def box(request, new_cloud, cleanup, monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("GPUBOX_HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    box = Watched(new_cloud(request.param), cleanup.enter_context(closing(Inbox())), capsys)
    monkeypatch.setattr(watcher, "Results", lambda _: box)
    monkeypatch.setattr(watcher, "Deployment", lambda *_: box)
    return box


@BOTH
def test_a_stop_by_the_user_or_the_box_is_final(box):
    assert "is running" in box.look()
    box.stop_in_console()
    assert box.is_left_alone("someone else with a login")
    # The notice came, and the user was quicker.
    box.says("cloud")
    assert box.is_left_alone("someone else with a login")
    box.says("box")
    assert box.is_left_alone("stopped itself because it was idle")


@BOTH
def test_gpubox_stop_holds_a_box_that_the_cloud_has_taken_until_it_next_boots(box):
    box.evict()
    if box.cloud.name == "aws":
        with pytest.raises(UserError, match="Remove the machine"):
            gpubox("stop")
    else:
        gpubox("stop")
    assert box.is_left_alone("someone else with a login")
    box.saved["booted"] = time.time() + 1
    assert "starts nothing" not in box.look(wait=15)


@AWS
def test_gpubox_stop_can_keep_aws_from_starting_an_interrupted_box(box, capsys):
    cloud, disks = box.cloud, console.data_disks(box.cloud)
    box.evict()
    gpubox("stop", "--yes")
    assert "gpubox up" in capsys.readouterr().out
    assert not cloud.machines() and not cloud.spot_requests
    assert disks and console.data_disks(cloud) == disks
    assert "starts nothing" in box.look() and not box.rounds


@AWS
def test_a_machine_that_aws_starts_while_gpubox_stop_asks_is_stopped_and_kept(box, monkeypatch):
    machine = box.cloud.machine
    box.evict()
    monkeypatch.setattr("gpubox.core.ui.require_consent", lambda *_: box.cloud.give_back(machine))
    gpubox("stop")
    assert box.cloud.machine == machine and not box.runs


@BOTH
def test_only_jobs_that_would_go_on_are_worth_a_machine(box):
    box.saved["jobs"] = [JOB | {"restart": False}, JOB | {"server": True}, JOB | {"state": "ended"}]
    box.evict()
    assert box.is_left_alone("no job waits")


@BOTH
def test_a_machine_that_somebody_has_deleted_is_not_made_anew(box):
    box.evict()
    box.cloud.lose(box.cloud.machine)
    assert "not known why" in box.look() and not box.rounds


@AWS
def test_aws_is_waited_for_and_maintenance_is_no_interruption(box):
    box.evict()
    assert "Others are tried from" in box.look(wait=15) and "StartInstances" not in box.cloud.calls
    box.cloud.backend.get_instance(box.cloud.machine).state_reason.code = "Server.ScheduledStop"
    assert box.is_left_alone("not known why")


@AZURE
def test_azure_is_started_on_the_word_of_the_box_before_the_log_has_the_eviction(box):
    box.cloud.activity.delay = 1200
    box.evict()
    assert "has started it again. Its job goes on." in box.look()
    assert box.runs and box.titles == ["has started the box"] and not box.rounds


@AZURE
def test_with_no_word_from_the_box_the_log_is_waited_for(box):
    box.cloud.activity.delay = 1200
    box.cloud.evict(box.cloud.machine)
    assert box.is_left_alone("not known why")
    box.cloud.activity.age(1200)
    assert "has started" in box.look()


@AZURE
def test_an_old_eviction_does_not_pass_for_a_stop_that_the_log_lacks_so_far(box):
    cloud = box.cloud
    cloud.activity.delay = 1200
    cloud.evict(cloud.machine)
    cloud.activity.age(3600)
    box.says("cloud", ago=3600)
    cloud.power(cloud.machine, True)
    box.stop_in_console()
    assert box.is_left_alone("not known why")
    cloud.fail("activity log", "AuthorizationFailed")
    assert box.is_left_alone("not known why")


@AZURE
def test_a_box_that_was_powered_off_from_inside_stays_off_though_it_is_evicted_later(box):
    box.says("shutdown", ago=3600)
    box.cloud.evict(box.cloud.machine)
    assert box.is_left_alone("someone else with a login")


@AZURE
def test_gpubox_start_takes_the_hold_away(box):
    box.evict()
    gpubox("stop")
    gpubox("start", "--no-wait")
    box.evict()
    assert "has started" in box.look()


@AZURE
def test_each_look_tries_a_start_and_each_wait_a_round_but_bad_news_comes_once(box):
    box.cloud.spot_is_full, box.cloud.activity.delay = True, 1200
    box.evict()
    assert "Others are tried from" in box.look(wait=15)
    for _ in range(2):
        with pytest.raises(Failure, match="No machine could be had"):
            box.look()
    assert "Others are tried from" in box.look(wait=15)
    assert (box.cloud.calls.count("start"), len(box.rounds), box.titles) == (4, 2, ["has not brought the box back"])
    box.cloud.spot_is_full = False
    assert "has started" in box.look(wait=15) and box.runs


@AZURE
def test_a_spent_budget_and_a_price_over_max_price_start_nothing(box):
    box.evict()
    terms = {"usd": 5, "storageHourly": 0, "since": 0}
    box.saved["meter"] = {"at": time.time() - 1, "hours": 5.5, "usd": 5.5, "hourlyPrice": 1, "budget": terms}
    with pytest.raises(UserError, match=r"reaches its budget of \$5"):
        box.look()
    assert "budget" in box.inbox.titled("has not brought") and not box.rounds
    box.saved["meter"] |= {"at": time.time(), "usd": 1}
    box.applied = replace(box.applied, max_price=0.001)
    with pytest.raises(Failure):
        box.look()
    assert [[full.stopped_box for full in round] for round in box.rounds] == [[True]] and not box.runs


@AWS
def test_a_stack_with_no_other_choice_or_with_more_in_it_is_only_waited_for(box):
    box.evict()
    box.why_not_run = "the stack holds more than this box"
    assert box.is_left_alone("no other to try")
    box.why_not_run, box.applied = "", replace(box.applied, has_other_choices=False)
    assert box.is_left_alone("no other to try")


@AWS
def test_a_machine_that_a_round_has_removed_is_sought_again_until_the_user_says_stop(box):
    def stop_meanwhile(check):
        gpubox("stop")
        check()

    box.evict()
    box.round = lambda _: box.cloud.lose(box.cloud.machine)
    with pytest.raises(Failure):
        box.look()
    box.round = stop_meanwhile
    with pytest.raises(UserError, match="'gpubox stop' has run meanwhile"):
        box.look()
    assert "starts nothing" in box.look() and len(box.rounds) == 2


@AZURE
def test_a_stop_during_the_set_up_is_carried_out_after_it(box):
    def come_up(_):
        gpubox("stop")
        box.cloud.power(box.cloud.machine, True)
        return True

    box.cloud.spot_is_full, box.round = True, come_up
    box.evict()
    box.look()
    assert box.titles == ["has stopped the box"] and not box.runs


@AZURE
def test_a_set_up_that_keeps_failing_is_given_up(box):
    def fail_in_a_step(_):
        box.cloud.resources[box.cloud.machine]["properties"] |= {"vmId": "another", "provisioningState": "Succeeded"}
        box.cloud.power(box.cloud.machine, True)

    box.cloud.spot_is_full, box.round = True, fail_in_a_step
    box.evict()
    for words in [*["could not be set up"] * 3, "given up"]:
        with pytest.raises(Failure, match=words):
            box.look()
    assert len(box.rounds) == 3 and "billed" in box.inbox.messages[-1]["message"]
    # The user has run `up`, and the box reports again.
    box.saved["at"] = time.time()
    assert "is running" in box.look()


@AZURE
def test_a_cloud_that_cannot_be_asked_for_ten_minutes_is_told_once(box, monkeypatch):
    box.cloud.fail(".*", "AuthorizationFailed")
    for minutes, messages in ((0, 0), (5, 0), (11, 1), (12, 1)):
        monkeypatch.setattr(watcher, "time", SimpleNamespace(time=lambda minutes=minutes: 1e9 + minutes * 60))
        with pytest.raises(UserError):
            box.look()
        assert box.titles == ["cannot see the box"] * messages


@AZURE
def test_what_cannot_be_watched_is_refused(box):
    box.evict()
    with pytest.raises(UserError, match="Leave --move out"):
        box.look("--move")
    for change, words in (({"results": ""}, "has none"), ({"nodes": 2}, "a cluster"), ({"cloud": "host"}, "no cloud")):
        box.record.folder.write(records.RECORD, replace(box.record, **change))
        with pytest.raises(UserError, match=words):
            box.look()
    assert not box.runs
