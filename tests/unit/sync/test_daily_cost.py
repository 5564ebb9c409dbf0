"""What the daily commands load, and how often they call the box. bench/daily.py has their times."""

import subprocess
import sys

import pytest

from gpubox import steps
from gpubox.box import boxes
from gpubox.files.sync import sending
from gpubox.jobs import log_names
from gpubox.planning import services

SPY = "import atexit, runpy, sys; atexit.register(lambda: print(*sys.modules)); runpy.run_module('gpubox')"
SLOW = {"httpx", "cryptography", "rich.console", "pulumi", "boto3", "gpubox.catalog", "pydantic"}


@pytest.mark.parametrize(
    ("words", "calls"), [("run --name mine true", 1), ("sync", 1), ("jobs", 1), ("status", 2), ("push train.py", 3)]
)
def test_a_daily_command_loads_nothing_slow_and_makes_few_calls(desk, words, calls):
    desk.write({"train.py": "", "infra/Pulumi.local.yaml": "config:\n  cloud: host\n"})
    desk.remember(cloud="host")
    printed = subprocess.check_output([sys.executable, "-c", SPY, *words.split()], text=True)
    assert not SLOW & set(printed.splitlines()[-1].split())
    assert len(desk.logins()) == calls


def test_run_reads_the_stack_file_once(desk, monkeypatch):
    desk.write({"train.py": "", "infra/Pulumi.local.yaml": "config:\n  keep: '*.pt'\n"})
    desk.remember()
    reads, read = [], boxes.read_config
    monkeypatch.setattr(boxes, "read_config", lambda *arguments: reads.append(arguments) or read(*arguments))
    desk.gpubox("run", "-d", "true")
    assert len(reads) == 1 and '"*.pt"' in desk.gpubox("jobs", "--json")


def test_only_what_has_changed_is_described_again(desk, monkeypatch):
    monkeypatch.setattr(sending, "_COARSEST_CLOCK_SECONDS", -1)
    desk.write(["same", "lost", "edited"])
    desk.sync()
    desk.write({"edited": "anew"})
    (desk.box / "lost").unlink()
    desk.connect(through="exec tee ~/heard")
    assert "2 sent" in desk.sync()
    assert desk.on_the_box() == {"same": "same", "lost": "lost", "edited": "anew"}
    assert (desk.box.parent / "heard").read_text().count('"digest"') == 1
    assert "no change" in desk.sync()


def test_logs_knows_every_step_and_service():
    assert log_names.STEPS == steps.NAMES
    assert set(services.NAMES) <= set(log_names.UNITS)
