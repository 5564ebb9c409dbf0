"""What `run` refuses and says about spot interruptions. A rehearsal itself needs root, so none runs here."""

import json

import pytest

from gpubox.box.protocol import Order
from gpubox.core.errors import UserError
from gpubox.jobs import submission


@pytest.mark.parametrize("option", ["-i", "--each=n=1", "--server", "--keep=*.pt"])
def test_an_option_that_does_not_go_with_a_rehearsal_is_refused(desk, option):
    with pytest.raises(UserError, match=f"--rehearse does not go with {option.partition('=')[0]}"):
        desk.gpubox("run", "--rehearse", option, "echo {n}")
    assert not (desk.place / "logins").exists()


@pytest.mark.parametrize(("cloud", "grace"), [("aws", 120), ("azure", 30), ("local", 30)])
def test_a_rehearsal_has_this_cloud_s_grace_and_is_not_restarted(desk, monkeypatch, cloud, grace):
    def stop(box, orders: list[Order], *_, **__):
        raise UserError(f"grace {orders[0].rehearse}, restart {orders[0].restart}", "")

    monkeypatch.setattr(submission, "run", stop)
    desk.remember(cloud=cloud)
    with pytest.raises(UserError, match=f"grace {grace}, restart False"):
        desk.gpubox("run", "--rehearse", "--restart", "--no-sync", "true")


def test_on_a_spot_box_a_detached_job_says_that_it_will_not_be_restarted(desk):
    def says_so(*options):
        return "will not be restarted" in desk.gpubox("run", "-d", "--no-sync", "--cwd", ".", *options, "true")

    assert not says_so()
    desk.remember(spot=True)
    assert says_so() and not says_so("--restart")
    desk.gpubox("jobs", "--wait")


def test_a_rehearsal_that_has_succeeded_is_not_taken_for_a_finished_training(desk, monkeypatch):
    order = {"box": desk.record.box_id, "batch": "b", "script": "python train.py", "folder": "project", "copy": True}
    order |= {"restart": False, "stopAfter": False, "rehearse": 30, "started": 5}
    progress = {"started": 5, "ended": 6, "status": 0}
    record = {"order.json": json.dumps(order), "progress.json": json.dumps(progress), "log": ""}
    desk.write(record, desk.box.parent / ".local/state/gpubox/jobs/1")
    assert "a rehearsal; ended with 0" in desk.gpubox("jobs")
    monkeypatch.chdir(desk.place / "home")
    with pytest.raises(UserError, match="a rehearsal, whose files are thrown away"):
        desk.gpubox("pull", "1")
