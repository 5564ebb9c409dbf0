"""How the agent's answers become typed values, and JSON again."""

import math

import pytest

from gpubox.box import models
from gpubox.box.protocol import Digest, Job, MadeFiles, Order, Overview, Receipt

JOB = {"job": 4, "name": "a", "state": "running", "sweep": None, "script": "cat \udcff", "usage": {"fans": 2}}


def test_json_has_the_keys_that_were_sent_and_no_others():
    sent = {"jobs": [JOB], "disks": {"/": {"freeGb": 1.5, "totalGb": 2, "kind": "ssd"}}, "news": [1], "watcher": None}
    overview = Overview.parse(sent)
    assert (overview.jobs[0].number, overview.disks["/"].free_gb, overview.as_json()) == (4, 1.5, sent)
    ended = overview.changed(jobs=[overview.jobs[0].changed(state="ended", left=[])])
    assert ended.as_json() == sent | {"jobs": [JOB | {"state": "ended", "left": []}]}
    assert overview.as_json() == sent


def test_an_answer_that_does_not_fit_names_its_field():
    with pytest.raises(ValueError, match=r"jobs\[0\]\.state"):
        Overview.parse({"jobs": [JOB | {"state": "asleep"}]})
    with pytest.raises(ValueError, match="name"):
        Job.parse({"job": 1, "state": "ended"})


def test_a_job_of_an_earlier_agent_is_upgraded_inside_a_receipt():
    old = {"job": 1, "name": "lr=1", "state": "queued", "queue": True, "batch": "b"}
    (job,) = Receipt.parse({"numbers": [], "waitsFor": "", "report": {"jobs": [old]}}).report.jobs
    assert (job.sweep, job.values) == (1, {"lr": "1"})


def test_paths_come_as_bytes():
    made = MadeFiles.parse({"homes": ["/\xc3\xa9", "/\xff"], "files": [["\xc3\xa9", "b", 1, 2]]})
    assert (made.homes, made.files[0].path) == (("/é", "/\udcff"), "é")
    assert Job.parse(JOB | {"links": {"\xc3\xa9": "\xff"}}).as_json()["links"] == {"é": "\udcff"}


def test_digests_are_by_number_and_may_hold_nan():
    found = models.parse(dict[int, Digest], {"7": {"metrics": {"loss": [math.nan, 3, 0.5, 1]}}})
    assert math.isnan(found[7].metrics["loss"].last) and found[7].metrics["loss"].step == 3


def test_an_order_has_what_was_asked_for_and_shows_no_variable():
    order = Order(script="true", env={"TOKEN": "hush"}).changed(has_copy=True, revision=None)
    always = {"box": "b", "batch": "1", "folder": ".", "restart": False, "stopAfter": False, "detached": False}
    assert order.for_box("b", "1") == always | {"script": "true", "copy": True, "env": {"TOKEN": "hush"}}
    assert "hush" not in repr(order) and "true" in repr(order)
