"""The forecast of a sweep's end and cost."""

import time
from types import SimpleNamespace

import pytest

from gpubox.box import readings, records
from gpubox.box.protocol import BudgetTerms, Job, JobReport, Meter
from gpubox.jobs import forecast
from gpubox.jobs.job_cache import JobList

HOUR = 3600


def numbered(*jobs):
    return [
        Job.parse({"job": number, "name": "a", "box": "b", "queue": True, "sweep": 1} | job)
        for number, job in enumerate(jobs, 1)
    ]


def ended(seconds, status=0, **more):
    return {"state": "ended", "status": status, "seconds": seconds, "cost": seconds / HOUR} | more


def running(seconds, **more):
    return {"state": "running", "seconds": seconds, "cost": seconds / HOUR} | more


QUEUED = {"state": "queued"}


@pytest.mark.parametrize(
    ("gpus", "jobs", "hours", "usd"),
    [
        (1, [ended(HOUR), ended(3 * HOUR), running(HOUR), QUEUED], 3, 8),
        (1, [ended(3, status=1), ended(HOUR), QUEUED], 1, 2),
        (1, [ended(HOUR, status=1), QUEUED], 1, 2),
        (1, [ended(HOUR, status=124, timeout=HOUR), QUEUED], 1, 2),
        (4, [ended(HOUR), *[running(HOUR // 2)] * 4, *[QUEUED] * 5], 2.5, 10),
        (4, [ended(HOUR), *[QUEUED | {"gpusAsked": 3}] * 2], 2, 7),
    ],
)
def test_the_queue_is_played_through(gpus, jobs, hours, usd):
    (found,) = forecast.estimate(numbered(*jobs), gpus, hourly_price=gpus)
    assert (found.seconds / HOUR, found.usd, found.is_earliest) == (hours, pytest.approx(usd, abs=0.01), False)


@pytest.mark.parametrize(
    "jobs", [[running(9), QUEUED], [ended(3, status=1), QUEUED], [ended(9)], [ended(9), QUEUED | {"paused": True}]]
)
def test_there_is_none_without_a_job_to_go_by_and_one_to_come(jobs):
    assert not forecast.estimate(numbered(*jobs), 1, 1)


def test_a_gpu_that_has_failed_takes_no_job():
    assert forecast.estimate(numbered(ended(HOUR), QUEUED, QUEUED), 2, 1, failed_gpus=1)[0].seconds == 2 * HOUR


def test_an_earlier_sweep_delays_the_end_but_adds_no_cost():
    later = {"sweep": 3}
    _, found = forecast.estimate(numbered(ended(HOUR), QUEUED, ended(HOUR, **later), QUEUED | later), 1, 1)
    assert (found.sweep, found.seconds, found.usd) == (3, 2 * HOUR, 2)


@pytest.mark.parametrize("ahead", [running(9, sweep=None), running(2 * HOUR)])
def test_behind_a_job_of_unknown_length_it_is_the_earliest_end(ahead):
    (found,) = forecast.estimate(numbered(ended(HOUR), ahead, QUEUED), 1, None)
    assert "at least 1h00m" in found.describe() and "$" not in found.describe()


@pytest.mark.parametrize(("usd", "passes"), [(16.9, True), (17.1, False)])
def test_the_budget_counts_what_the_whole_box_has_cost_and_will_cost(tmp_path, monkeypatch, usd, passes):
    monkeypatch.setenv("GPUBOX_HOME", str(tmp_path))
    record = records.Record(str(tmp_path), "dev", "b", "aws", "127.0.0.1", "torch", gpus=4, hourly_price=4)
    records.save(record)
    terms = BudgetTerms(usd=usd, storage_hourly=0.5, since=0)
    meter = Meter(hours=2, usd=7, at=time.time(), hourly_price=4, storage_usd=1, storage_hourly=0.5, budget=terms)
    record.folder.remember(readings.METER, meter)
    box = SimpleNamespace(record=record, folder=record.folder, access=record.access, is_destroyed=False)
    (found,) = forecast.of(box, JobList(JobReport(jobs=numbered(ended(2 * HOUR), QUEUED)), "box", 1000))
    assert found.as_json() == {
        "sweep": 1, "jobsLeft": 1, "seconds": 2 * HOUR, "ends": 1000 + 2 * HOUR, "cost": 4, "passesBudget": passes,
    }  # fmt: skip
