"""Connects this command's terminal, or its standard input, to a job. provision/agent/attach.py is the other side."""

import os
import struct
import threading
from contextlib import suppress
from typing import IO

from gpubox.box.agent import Agent
from gpubox.box.agent_channel import Held
from gpubox.box.boxes import Box
from gpubox.box.protocol import Job, JobReport
from gpubox.core import ui
from gpubox.core.errors import UserError
from gpubox.core.ssh import DROPPED, Remote
from gpubox.jobs import logs, outcomes, pauses, selection
from gpubox.jobs.time_limits import TIMED_OUT

#: A frame's kind and length, as in provision/agent/console.py.
_HEADER = struct.Struct(">cI")
#: The status that the OOM killer causes.
_KILLED = 137


def find(box: Box, word: str) -> Job:
    """The job to come back to. With no word, it is the latest that takes input and has not ended."""
    jobs = Agent.of(box).overview().jobs
    live = [job for job in jobs if job.takes_input and job.state in ("running", "queued")]
    if not word and not live:
        raise UserError("No job of 'run -it' or 'run -i' is running.", "'gpubox logs --follow' shows any other job.")
    job = selection.select_one(jobs, word) if word else live[-1]
    if job not in live:
        why = "is not running" if job.takes_input else "was started without -it or -i, so it takes no input"
        raise UserError(f"Job {job.number} {why}.", f"To see its output: gpubox logs {job.number} --follow")
    return job


def follow(box: Box, job: Job, held: Held | None = None) -> int:
    """Shows a job until it ends, gives it this command's input if it takes any, and returns the exit status."""
    if job.terminal:
        status = _on_terminal(box, job)
    else:
        status = _with_input(box, job) if job.takes_input else logs.stream(box, [str(job.number)], True, held=held)
        outcomes.note_followed(box, job.number, status)
    # Python ends with 1 after an exception, and so does the wait for a job that a paused sweep keeps from running.
    with suppress(UserError):
        if status in (1, _KILLED, TIMED_OUT):
            _explain(box, job, Agent.of(box).overview())
    return status


def _explain(box: Box, job: Job, report: JobReport) -> None:
    from gpubox.jobs import advice

    for ended in (one for one in report.jobs if one.number == job.number):
        for text in advice.of(ended, lambda: advice.shelf_of(box)):
            ui.remark(text)
    for pause in pauses.concerning(report, [job]):
        ui.remark(pauses.describe(pause, box.selector))


def _on_terminal(box: Box, job: Job) -> int:
    # A connection of its own, so that no copy holds the keys up, and ssh itself notices when it drops.
    agent = Agent(Remote(box.access), box.record)
    status = agent.attach(job.number)
    if status == DROPPED:
        ui.remark(f"If the connection was lost, job {job.number} goes on. {_way_back(box, job)}")
        return status
    # The status of a user who has left the job is 0 too.
    with suppress(UserError):
        if status or any(one.number == job.number and one.is_finished for one in Agent.of(box).overview().jobs):
            outcomes.note_followed(box, job.number, status)
    return status


def _with_input(box: Box, job: Job) -> int:
    feeder = Agent(Remote(box.access, reuse=True), box.record).feed(job.number)
    threading.Thread(target=_send_input, args=(feeder.stdin,), daemon=True).start()
    try:
        status = logs.stream(box, [str(job.number)], follow=True)
    finally:
        feeder.terminate()
    if status == DROPPED:
        ui.remark(f"If the connection was lost, the job waits for the rest of its input. {_way_back(box, job)}")
    return status


def _send_input(pipe: IO[bytes]) -> None:
    """The end has a frame of its own, so that the box can tell it from a connection that drops."""
    with suppress(OSError), pipe:
        while chunk := os.read(0, 65536):
            pipe.write(_HEADER.pack(b"D", len(chunk)) + chunk)
            pipe.flush()
        pipe.write(_HEADER.pack(b"E", 0))


def _way_back(box: Box, job: Job) -> str:
    return f"To come back to it: gpubox attach {job.number} -s {box.selector}"
