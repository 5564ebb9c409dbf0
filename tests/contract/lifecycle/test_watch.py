"""How `watch` runs Pulumi. When it does so is in tests/contract/test_watch.py."""

import time
from types import SimpleNamespace

import pytest

from gpubox.box import lookup
from gpubox.box.protocol import BucketReport
from gpubox.core.errors import UserError
from gpubox.lifecycle.watch import loop, watcher
from tests.rig.fake_pulumi import STACK, Killed

B, C = "us-east-1b", "us-east-1c"


@pytest.fixture
def taken(lab, monkeypatch):
    """Makes a box that the cloud has taken while a job waits."""

    def make(**settings):
        lab.with_box(results="s3://results", **settings).cloud.evict(lab.cloud.machine)
        now, jobs = time.time(), [{"job": 1, "name": "train", "state": "running", "restart": True}]
        report = {
            "at": now,
            "booted": now - 7200,
            "stop": {"by": "cloud", "reason": "it had notice", "at": now},
            "jobs": jobs,
        }
        monkeypatch.setattr(
            watcher, "Results", lambda _: SimpleNamespace(read_report=lambda: BucketReport.parse(report))
        )

    return make


def look(may_move=False):
    loop.watch(STACK, "", wait_seconds=0, may_move=may_move, every=None)


def test_it_takes_a_fallback_at_the_launch_price_with_no_sync_even_after_a_kill(lab, taken):
    taken(fallback=[{"spot": False}])
    lab.cloud.spot_is_full = True
    disks, price, lab.pulumi.kill_after = lab.disks, lookup.find(STACK).record.hourly_price, "box-instance"
    with pytest.raises(Killed):
        look()
    look()
    assert (lab.machines, lab.disks) == ([(B, "on demand")], disks) and "now runs on an on-demand" in lab.user.said
    assert {(r.request.sync, r.request.agreed["box"].price) for r in lab.pulumi.runs if r.words[0] == "up"} == {
        (False, price)
    }


def test_it_moves_the_box_only_if_it_may(lab, taken):
    taken()
    look()
    assert "no other to try" in lab.user.said and lab.pulumi.commands == []
    look(may_move=True)
    assert (lab.machines, list(lab.disks.values())) == ([(C, "spot")], [C]) and "is kept, and costs" in lab.user.said


def test_it_runs_neither_changed_settings_nor_a_gpubox_that_would_sync(lab, taken):
    taken(fallback=[{"spot": False}])
    (lab.root / "gpubox").mkdir()
    (lab.root / "gpubox/__init__.py").touch()
    look()
    assert "gpubox upgrade" in lab.user.said
    lab.set(size="g5.xlarge")
    with pytest.raises(UserError, match="have changed since its last 'up': size"):
        look()
    assert lab.pulumi.commands == []
