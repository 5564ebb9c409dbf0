"""Starts and queues jobs on a box."""

import secrets
from collections import Counter
from collections.abc import Sequence

from gpubox.box import budget, readings
from gpubox.box.agent import Agent
from gpubox.box.agent_channel import Held
from gpubox.box.boxes import Box
from gpubox.box.protocol import Job, Order
from gpubox.core import ui
from gpubox.core.errors import UserError
from gpubox.core.ssh import on_the_box
from gpubox.files import project_sync
from gpubox.files.sync import BOX_FOLDER
from gpubox.jobs import job_cache, pauses, run_checks, selection, sweeps


def run(
    box: Box,
    orders: list[Order],
    command: Sequence[str],
    cwd: str,
    after: Sequence[str] = (),
    files_of: str = "",
    revision: str | None = None,
    held: Held | None = None,
) -> list[Job]:
    """Submits the orders of one `gpubox run`, to run in `cwd` or else in the project. Returns the new jobs.

    `after` and `files_of` are the words of --after and --in. The box must have `revision`, if that is given.
    """
    first, has_project = orders[0], bool(project_sync.setting_of(box))
    sync = has_project and not first.no_sync
    if sync and not cwd:
        run_checks.check_folder(command, project_sync.folder_of(box))
    place: dict[str, object] = {"folder": on_the_box(cwd) or (BOX_FOLDER if has_project else ".")}
    place["revision"] = revision
    # The box gives a job a copy only if its folder is in the project.
    place["has_copy"] = first.has_copy and has_project
    if not first.keep and not first.rehearse and (patterns := project_sync.list_of(box, "keep")):
        place["keep"] = list(map(sweeps.pattern, patterns))
    if after or files_of:
        known = job_cache.on_box(box).jobs
        earlier = selection.select(known, after)
        if files_of:
            earlier.append(source := selection.select_one(known, files_of))
            if source.rehearse:
                raise UserError(f"Job {source.number} is a rehearsal, which leaves no files.", "Use --after.")
            place |= {"files_of": source.number} | ({} if cwd else {"folder": source.folder})
        _check_predecessors(earlier)
        place["after"] = sorted({job.number for job in earlier})
    jobs = _submit(box, [order.changed(**place) for order in orders], sync, held)
    if box.record.spot and not first.restart and not first.takes_input and not first.rehearse:
        ui.remark(
            "This is a spot box, and the job will not be restarted if the cloud interrupts it. "
            "--restart does that, and --rehearse tries whether it would resume."
        )
    if first.keep and not box.record.results:
        ui.remark("The box has no results setting, so what --keep names stays on the box.")
    if warning := budget.warning_if_spent(box.access):
        ui.remark(warning)
    return jobs


def _check_predecessors(jobs: list[Job]) -> None:
    for job in jobs:
        if not job.is_open and job.status != 0:
            raise UserError(
                f"Job {job.number} ({job.name}) did not succeed, so a job that comes after it would not run.",
                f"To run it again, from its files: gpubox jobs {job.number} --retry --resume",
            )


def retry(
    box: Box, words: Sequence[str], stop_after: bool, resume: bool = False, revision: str | None = None
) -> list[Job]:
    """Queues the failed and the paused jobs again, and returns the new ones. A cancelled job counts if it is named."""
    known = job_cache.on_box(box).jobs
    if words:
        due = [
            job for job in selection.select(known, words) if job.has_failed or job.outcome in ("cancelled", "paused")
        ]
        # A job that comes after a paused one would be lost when that is replaced.
        for job in (job for job in known if job.paused and job.after and job not in due):
            due += [job] if any(other.paused and other.number in job.after for other in due) else []
        due.sort(key=lambda job: job.number)
    else:
        own = selection.latest_attempts(selection.own_work(known, box.record.box_id))
        due = [job for job in own if (job.has_failed or job.paused) and (job.queue or job.detached) and not job.removed]
        due = [job for job in due if not job.rehearse]
    if interactive := [job for job in due if job.takes_input]:
        if words:
            raise UserError(
                f"Job {interactive[0].number} took input, which a retry would not get.",
                "Leave it out, and start it again with 'gpubox run'.",
            )
        due = [job for job in due if not job.takes_input]
    numbers, names = {job.number for job in due}, Counter(job.name for job in due)
    successors = {job.retry_of: job.number for job in known if job.retry_of}

    def latest(number: int) -> int:
        """The box replaces a job that is retried in this same batch."""
        return latest(successors[number]) if number in successors and number not in numbers else number

    def started_with(job: Job) -> int | None:
        """The job of its --in. An attempt that resumed another has that one in its place."""
        if job.files_of and job.files_of == job.retry_of:
            return next((started_with(other) for other in known if other.number == job.retry_of), None)
        return job.files_of and latest(job.files_of)

    def again(job: Job) -> Order:
        # An attempt that never began passes on the files that it was to resume from.
        is_resumed = resume and bool(job.started or (job.files_of and job.files_of == job.retry_of))
        files_of = job.number if is_resumed else started_with(job)
        return Order(
            script=job.script, folder=job.folder, name=job.name if job.has_own_name else "",
            own_name=not job.sweep and names[job.name] == 1, keep=job.keep, restart=True,
            stop_after=stop_after or (job.paused and job.stop_after),
            detached=True, queue=True, gpus=job.gpus_asked, has_copy=job.has_copy, server=job.server,
            end_with_main=job.end_with_main, retry_of=job.number, values=job.values, sweep=job.sweep,
            variables=job.variables, plain_variables=job.plain_variables, timeout=job.timeout, rehearse=job.rehearse,
            after=list(map(latest, job.after)), files_of=files_of, revision=revision,
        )  # fmt: skip

    return _submit(box, list(map(again, due)), sync=bool(project_sync.setting_of(box))) if due else []


def _submit(box: Box, orders: list[Order], sync: bool, held: Held | None = None) -> list[Job]:
    """The orders go over the sync's connection, where there is one."""
    batch = secrets.token_hex(8)
    messages, receipt = [order.for_box(box.record.box_id, batch) for order in orders], None
    if sync:
        outcome = project_sync.sync(box, orders=messages, held=held)
        ui.remark(outcome.summary)
        receipt = outcome.receipt
    receipt = receipt or Agent.of(box).submit(messages)
    readings.remember(box.access, receipt.report)
    if receipt.waits_for:
        ui.remark(f"The queue waits for {receipt.waits_for}.")
    for pause in receipt.report.pauses:
        ui.remark(pauses.describe(pause, box.selector))
    if askers := receipt.report.stop_asked_by:
        ui.remark(
            f"Job {askers[-1]} has asked for a stop, which comes once no job is left. "
            f"To withdraw it: gpubox cancel --stop-after -s {box.selector}"
        )
    numbers = set(receipt.numbers)
    return [job for job in receipt.report.jobs if job.number in numbers]
