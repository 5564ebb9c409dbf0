"""Lists a box's jobs: from the box, or else from its results bucket, or else from this computer's cache."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

from gpubox.box import readings
from gpubox.box.agent import Agent, NewerAgent
from gpubox.box.boxes import Box
from gpubox.box.protocol import BucketReport, Job, JobReport, Overview
from gpubox.box.results import Results
from gpubox.core.errors import UserError
from gpubox.core.wording import duration

_Report = TypeVar("_Report", bound=JobReport)
_SET_RESULTS = "With the results setting, jobs, logs and pull work while the box is off: see docs/reference/files.md."


@dataclass(frozen=True)
class JobList:
    report: JobReport
    source: Literal["box", "bucket", "last seen"]
    #: When the report was made.
    at: float
    #: Why the box itself could not be asked.
    unreachable: UserError | None = None
    #: Why the bucket could not be read.
    bucket_error: str = ""
    #: Only a cloud's box takes the `results` setting.
    can_have_bucket: bool = True

    @property
    def jobs(self) -> list[Job]:
        return self.report.jobs

    @property
    def note(self) -> str:
        """Tells the user why the list is not from the box, and how old it is."""
        assert self.unreachable
        when = f"{time.strftime('%Y-%m-%d %H:%M', time.localtime(self.at))}, {duration(time.time() - self.at)} ago"
        if isinstance(self.report, BucketReport):
            why = f" It stopped because {self.report.stop.reason}." if self.report.stop else ""
            return f"{self.unreachable.cause}{why} This is from its bucket, as of {when}."
        hint = self.bucket_error or (_SET_RESULTS if self.can_have_bucket else "")
        return f"{self.unreachable.cause.rstrip('.')}. This is what was last seen, at {when}.\n{hint}".strip()

    def is_saved(self, job: Job) -> bool:
        """Whether the bucket has the latest copy of the job's kept files."""
        return isinstance(self.report, BucketReport) and job.number not in self.report.unsaved


@dataclass(frozen=True)
class Answer:
    #: The box's own answer, or why it gave none.
    overview: Overview | None = None
    unreachable: UserError | None = None
    #: Then what it has left in its bucket, or why that could not be read.
    saved: BucketReport | None = None
    bucket_error: UserError | None = None


def ask(box: Box, connect: Callable[[], Agent] | None) -> Answer:
    """Asks the box, or else its bucket. With no `connect`, the box is known not to answer."""
    unreachable = None
    try:
        if connect:
            readings.remember(box.access, overview := connect().overview())
            return Answer(overview)
    except UserError as error:
        unreachable = error
    if not box.record.results or isinstance(unreachable, NewerAgent):
        return Answer(None, unreachable)
    try:
        saved = Results(box).read_report()
    except UserError as error:
        return Answer(None, unreachable, None, error)
    readings.remember_if_later(box.access, saved.meter)
    return Answer(None, unreachable, _as_it_is_now(box, saved))


def current(box: Box) -> JobList:
    return _listed(box, ask(box, lambda: Agent.of(box)))


def on_box(box: Box) -> JobReport:
    """For a command that needs the box itself."""
    listed = current(box)
    if listed.unreachable:
        raise listed.unreachable
    return listed.report


def without_box(box: Box, unreachable: UserError) -> JobList:
    return _listed(box, replace(ask(box, None), unreachable=unreachable))


def _listed(box: Box, answer: Answer) -> JobList:
    """Raises the box's error if neither the bucket nor the cache has anything."""
    unreachable, error = answer.unreachable, answer.bucket_error
    if answer.overview:
        return JobList(answer.overview, "box", time.time())
    assert unreachable
    if isinstance(unreachable, NewerAgent):
        raise unreachable
    if answer.saved:
        return JobList(answer.saved, "bucket", answer.saved.at, unreachable)
    bucket_error = f"{error.cause} {error.remedy}" if error else ""
    if cached := box.folder.read(readings.JOBS):
        return JobList(_as_it_is_now(box, cached), "last seen", cached.at, unreachable, bucket_error, box.is_billed)
    hint = bucket_error or (_SET_RESULTS if box.is_billed else "")
    raise type(unreachable)(unreachable.cause, f"{unreachable.remedy}\n{hint}".strip())


def _as_it_is_now(box: Box, report: _Report) -> _Report:
    # If the cloud cannot be asked either, the box may well be running.
    with suppress(UserError):
        if any(job.state == "running" for job in report.jobs) and (box.is_destroyed or box.seen.power != "running"):
            return while_off(report)
    return report


def while_off(report: _Report) -> _Report:
    """Nothing runs on a box that is off. Only its report of the stop tells that a job had not ended before that."""
    is_cut_off = isinstance(report, BucketReport) and report.stop

    def stopped(job: Job) -> Job:
        if not is_cut_off:
            return job.changed(state="unknown", why="it had not ended when last seen", left=[])
        why = "starts again with the box" if job.restart else "interrupted, and will not restart"
        return job.changed(state="interrupted", why=why, left=[])

    return report.changed(jobs=[stopped(job) if job.state == "running" else job for job in report.jobs])
