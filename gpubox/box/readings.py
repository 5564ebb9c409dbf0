"""A stopped box cannot be asked, so this computer keeps the last reading of its meter and of its jobs."""

import time

from gpubox.box import agent
from gpubox.box.folder import BoxFolder, File
from gpubox.box.protocol import JobCache, JobReport, Meter, Overview
from gpubox.core.ssh_config import Access

METER = File("meter.json", Meter)
JOBS = File("jobs.json", JobCache, indent=None)


def take(access: Access, seconds: float = 25) -> Overview | None:
    """Asks a running box for its overview, and keeps that. None if the box does not answer in time."""
    if overview := agent.glance(access, seconds):
        remember(access, overview)
    return overview


def remember(access: Access, report: JobReport) -> None:
    """Keeps what the box has just said."""
    BoxFolder(access).remember(
        JOBS, JobCache(at=time.time(), jobs=report.jobs, tails=report.tails, pauses=report.pauses)
    )
    if meter := meter_in(report):
        BoxFolder(access).remember(METER, meter)


def remember_if_later(access: Access, meter: Meter | None) -> None:
    """Keeps a reading that the box has left in its bucket, unless this computer has a later one."""
    last = BoxFolder(access).read(METER)
    if meter and not (last and last.at >= meter.at):
        BoxFolder(access).remember(METER, meter)


def meter_in(report: JobReport | None) -> Meter | None:
    return report.watcher.meter if isinstance(report, Overview) and report.watcher else None
