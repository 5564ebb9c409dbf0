from types import SimpleNamespace

import pytest

from gpubox.box.protocol import Job
from gpubox.box.records import Record
from gpubox.jobs import advice, attaching, receipts


@pytest.mark.parametrize(
    ("error", "takes_input", "expected"),
    [
        ("bdb.BdbQuit", False, "gpubox run -it"),
        ("EOFError: EOF when reading a line", False, "gpubox run -it"),
        ("ModuleNotFoundError: No module named 'yaml'", False, "your project's dependencies"),
        ("bdb.BdbQuit", True, None),
        ("EOFError: Ran out of input", False, None),
        ("ModuleNotFoundError: No module named 'numpy.gone'", False, None),
    ],
)
def test_an_error_that_comes_of_running_on_a_box_is_followed_by_its_remedy(monkeypatch, error, takes_input, expected):
    job = Job(number=2, name="b", state="ended", status=1, error=error, takes_input=takes_input)
    overview, said = (
        SimpleNamespace(jobs=[Job(number=1, name="a", state="ended", error="bdb.BdbQuit"), job], pauses=[]),
        [],
    )
    monkeypatch.setattr(attaching.Agent, "of", lambda box: SimpleNamespace(overview=lambda: overview))
    monkeypatch.setattr(attaching.logs, "stream", lambda *_, **__: 1)
    monkeypatch.setattr(attaching, "_with_input", lambda *_: 1)
    monkeypatch.setattr(attaching.outcomes, "note_followed", lambda *_: None)
    monkeypatch.setattr(attaching.ui, "remark", said.append)
    assert attaching.follow(None, job) == 1
    assert [expected in text for text in said] == ([True] if expected else [])


#: Made-up prices. The sizes are the catalog's.
PRICES = {
    "g5.xlarge": 1.0,
    "g4dn.xlarge": 0.5,
    "g4dn.2xlarge": 0.75,
    "g5.2xlarge": 1.2,
    "g6e.xlarge": 1.9,
    "p5.4xlarge": 7,
}
USED = {"cores": 4, "memoryGb": 16, "peakMemoryGb": 5, "cpuPercent": 150, "gpusOpened": 1, "gpuSeconds": 3000}
USED |= {"gpuPercent": 90, "peakGpuMemoryGb": 20, "gpuMemoryGb": 22.5}
SPARE = {"peakGpuMemoryGb": 9}
#: As PyTorch's c10/cuda/CUDACachingAllocator.cpp begins it.
GPU_ERROR = {"status": 1, "error": "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB."}
RAM_ERROR = {"status": 137, "error": "the box ran out of memory, and the kernel's OOM killer ended a process"}
TIMED_OUT = {"status": 124, "timeout": 5400, "why": "ended with 124: it reached its --timeout"}


def advised(monkeypatch, usage, job, prices=PRICES, cloud="aws"):
    monkeypatch.setattr("gpubox.box.market.prices", lambda *_: prices)
    box = SimpleNamespace(record=Record("", "a", "", cloud, "", "torch", size="g5.xlarge"), cloud=None)
    ended = Job.parse({"job": 1, "name": "a", "state": "ended", "status": 0, "usage": USED | usage} | job)
    return advice.of(ended, lambda: advice.shelf_of(box))


@pytest.mark.parametrize(
    ("usage", "job", "expected"),
    [
        ({"neverOpenedGpu": True}, {}, "never opened the GPU"),
        ({"cpuBoundSeconds": 2400}, {}, "The GPU waited while the CPUs were full, for 80% of the time"),
        (SPARE, {}, "peaked at 9 of 24 GB on the GPU, and g4dn.xlarge with 16 GB costs $0.50 less an hour"),
        (SPARE | {"peakMemoryGb": 15}, {}, "g4dn.2xlarge with 16 GB costs $0.25 less"),
        ({}, GPU_ERROR, "cheapest size with more is g6e.xlarge, with 48 GB on its L40S, for $0.90 more"),
        ({}, RAM_ERROR, "cheapest size with more is g5.2xlarge, with 32 GB of RAM, for $0.20 more"),
        ({"gpuShared": True}, GPU_ERROR, "another program had some"),
        ({}, TIMED_OUT, "--timeout was 1h30m"),
    ],
)
def test_advice_that_the_readings_support(monkeypatch, usage, job, expected):
    (text,) = advised(monkeypatch, usage, job)
    assert expected in text


@pytest.mark.parametrize(
    ("usage", "job"),
    [
        ({}, {}),
        ({"cpuBoundSeconds": 600}, {}),
        ({"cpuBoundSeconds": 60, "gpuSeconds": 60}, {}),
        ({"peakGpuMemoryGb": 14}, {}),
        (SPARE | {"gpuReserved": True}, {}),
        (SPARE | {"gpuSeconds": 20}, {}),
        (SPARE | {"gpuMemoryGb": None}, {}),
        (SPARE | {"gpuMemoryGb": 79.6}, {}),
        (SPARE, {"status": 1}),
        (SPARE, {"state": "running", "status": None}),
        ({"gpuMemoryGb": 15}, GPU_ERROR),
        ({}, {"status": 137, "error": "killed by SIGKILL"}),
        ({}, RAM_ERROR | {"rehearse": 30}),
        ({}, TIMED_OUT | {"why": "ended with 124"}),
        ({}, TIMED_OUT | {"input": True}),
    ],
)
def test_no_advice_where_the_readings_do_not_support_it(monkeypatch, usage, job):
    assert advised(monkeypatch, usage, job) == []


def test_no_size_is_called_cheaper_without_a_lower_price(monkeypatch):
    assert not advised(monkeypatch, SPARE, {}, prices={})
    assert not advised(monkeypatch, SPARE, {}, prices={"g5.xlarge": 0.3, "g4dn.xlarge": 0.4})
    assert "The smallest size with more" in advised(monkeypatch, {}, GPU_ERROR, prices={})[0]
    assert not advised(monkeypatch, SPARE, GPU_ERROR, cloud="host")


def test_a_receipt_does_not_say_that_a_small_program_had_no_ram():
    usage = USED | {"meanMemoryGb": 0, "peakMemoryGb": 0.02}
    job = Job.parse({"job": 1, "name": "a", "state": "ended", "usage": usage})
    assert receipts.of(job)[-1].text == "mean under 0.01 GB, peak 0.02 GB, of 16 GB"
