"""Shows the logs of jobs, a step or a service. Each function returns the command's exit status."""

import io
from collections import deque
from collections.abc import Sequence
from typing import BinaryIO

from gpubox.box import connection
from gpubox.box.agent import Agent, follow_after_sync
from gpubox.box.agent_channel import Held
from gpubox.box.boxes import Box
from gpubox.box.protocol import Job
from gpubox.box.results import Results
from gpubox.core import ui
from gpubox.core.errors import UserError, nearest
from gpubox.core.ssh import DROPPED, Remote
from gpubox.jobs import job_cache, outcomes, selection
from gpubox.jobs.log_names import STEPS, UNITS


def of_step_or_service(box: Box, node: int, name: str, follow: bool, tail: int | None) -> int:
    if name in UNITS:
        lines = "all" if tail is None else tail
        words = ["sudo", "-n", "journalctl", "--no-pager", f"--lines={lines}", f"--unit=gpubox-{name}"]
    else:
        words = ["tail", "-n", "+1" if tail is None else str(tail), f"/var/log/gpubox/{name}.log"]
    return int(connection.connect_to(box, node).start(*words, *(["--follow"] if follow else [])).wait() != 0)


def of_jobs(box: Box, words: Sequence[str], follow: bool, tail: int | None, output: BinaryIO) -> int:
    """Logs from the box go straight to standard output, and logs from the bucket to `output`."""
    try:
        remote = connection.connect(box, reuse=True)
    except UserError as error:
        return _without_box(box, words, follow, tail, output, error)
    if follow or not all(word.isdigit() for word in words):
        words = [str(job.number) for job in _named(Agent(remote, box.record).overview().jobs, words)]
    status = stream(box, list(dict.fromkeys(words)) or [""], follow, tail)
    # Of several jobs, the status tells only of the first that failed.
    for word in words if follow and (len(words) == 1 or not status) else []:
        outcomes.note_followed(box, int(word), status)
    return status


def stream(box: Box, jobs: Sequence[str], follow: bool, tail: int | None = None, held: Held | None = None) -> int:
    """Shows the logs from a box that has just answered. With `follow`, the status is that of the first to fail."""
    remote = Remote(box.access, reuse=True)
    again = f"'gpubox logs {' '.join(jobs)} --follow' shows it again.".replace("  ", " ")
    try:
        if held and held.channel:
            status = follow_after_sync(held.channel, int(jobs[0]))
        else:
            status = Agent(remote, box.record).show_logs(jobs, follow, tail)
    except KeyboardInterrupt:
        ui.remark(f"\nThe job goes on. {again} 'gpubox cancel' ends it.")
        return 130
    if status == DROPPED and remote.why_unreachable():
        ui.remark(f"The connection was lost, which does not end the job. {again}")
    return status


def _named(jobs: list[Job], words: Sequence[str]) -> list[Job]:
    for word in (word for word in words if not selection.matching(jobs, word)):
        guess = nearest(word, [*(job.name for job in jobs), *STEPS, *UNITS])
        if guess in (*STEPS, *UNITS):
            raise UserError(f"There is no job, step or service {word}.", f"Did you mean '{guess}'?")
    return selection.select(jobs, words) if words else [selection.select_one(jobs, "")]


def _without_box(
    box: Box, words: Sequence[str], follow: bool, tail: int | None, output: BinaryIO, unreachable: UserError
) -> int:
    listed = job_cache.without_box(box, unreachable)
    ui.remark(listed.note)
    jobs, unseen = _named(listed.jobs, words), []
    results = Results(box) if listed.source == "bucket" else None
    for job in jobs:
        if len(jobs) > 1:
            output.write(b"\n" * (job is not jobs[0]) + f"==> job {job.number}: {job.name} <==\n".encode())
        if not results or not results.write_log(job.number, output, tail):
            seen = listed.report.tails.get(str(job.number), "")
            output.write(b"".join(deque(io.BytesIO(seen.encode(errors="replace")), tail)))
            if not seen and job.started:
                unseen.append(str(job.number))
                continue
        output.flush()
        ui.remark(f"Job {job.number} {job.why if job.state == 'ended' else 'was ' + job.state}.")
    if unseen:
        raise UserError(f"No output of job {', '.join(unseen)} was seen.", unreachable.remedy)
    return next(filter(None, (int(job.status or job.state != "ended") for job in jobs)), 0) if follow else 0
