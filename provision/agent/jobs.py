"""Follows, cancels and resumes jobs, as the login user.

Usage: jobs.py show JOB... [--follow] [--tail=N] | cancel JOB... | remove JOB... | stay | locate <JOBS
       jobs.py continue REVISION FAILED_JOB... | running | resume BOX_ID | resume-held BOX_ID
       jobs.py supervise NUMBER | end NUMBER | dispatch, which are for the units
"""

from __future__ import annotations

import json
import os
import select
import signal
import sys
import time
from contextlib import suppress
from typing import TYPE_CHECKING

import code_store
import dispatcher
import job_files
import job_processes
import job_report
import job_store
import log_lines
import stop_requests
import sweep_guard
import termination
from job_store import Job
from paths import HOME
from refusal import refuse

if TYPE_CHECKING:
    from records import Pause

#: How long a shutdown waits for a job. The job's unit allows a little more.
_SHUTDOWN_SECONDS = 85


def find(word: str) -> Job:
    return job_store.find(HOME, word) or refuse(f"There is no job {word or 'yet'}.\n'gpubox jobs' lists the jobs.")


def _print(text: bytes) -> None:
    while text:
        text = text[os.write(1, text) :]


def show(jobs: list[Job], follow: bool, tail: int | None) -> int:
    """Prints the logs. As with `tail`, a heading says whose lines come next if there are several.

    When it follows, it returns the exit status of the first job that did not succeed.
    """
    reader, began = select.poll(), time.time()
    reader.register(1, select.POLLERR)
    places, statuses = {}, {}
    for job in jobs:
        with open(job.path("log"), "rb") as log:
            places[job] = 0 if tail is None else log_lines.start_of_last(log.fileno(), tail)
    held = sweep_guard.Stuck(HOME, jobs)
    heading, last = jobs[0] if len(jobs) == 1 else None, b"\n"
    while True:
        stuck = held.now()
        for job in list(places):
            state = job.state
            with suppress(FileNotFoundError), open(job.path("log"), "rb", buffering=0) as log:
                log.seek(places[job])
                while chunk := log.read(65536):
                    if heading is not job:
                        _print(b"\n" * (last != b"\n") + f"==> job {job.number}: {job.name} <==\n".encode())
                    _print(chunk)
                    heading, last, places[job] = job, chunk[-1:], log.tell()
            if not follow or state not in ("running", "queued") or job.number in stuck:
                del places[job]
                statuses[job] = tell_outcome(job, stuck.get(job.number))
        if not places:
            return next(filter(None, map(statuses.get, jobs)), 0) if follow else 0
        # A job's first line, or its end, is most likely to come right away.
        if reader.poll(10 if time.time() - began < 1 else 100 + len(places)):
            return 1  # The connection is gone.


def tell_outcome(job: Job, pause: Pause | None = None) -> int:
    if pause:
        said = f"Job {job.number} stays in the queue, since sweep-{pause['sweep']} is paused: {pause['error']}"
        print(said, file=sys.stderr)
        return 1
    found = job_report.summary(job)
    state = found["state"]
    outcome = found["why"].replace("with", "with status", 1) if state == "ended" else "was " + state
    outcome = "was " + found["why"] if "blockedBy" in found else outcome
    outcome += "; it " + found["why"] if state == "interrupted" and found["restart"] and job.is_ours else ""
    print(f"Job {job.number} {'is ' + state if state in ('running', 'queued') else outcome}.", file=sys.stderr)
    return int(found["status"] or state != "ended")


def _finish(jobs: list[Job]) -> None:
    """A supervisor does this at its job's end, unless it was killed or the job was not running."""
    import sealing  # The other commands start faster without these.
    import sync

    for job in jobs:
        sealing.finish(job)
    sync.catch_up_if_due()


def cancel(jobs: list[Job]) -> None:
    with job_store.locked(HOME):
        due = [job for job in jobs if job.state not in job_store.FINISHED]
        supervisors = job_store.supervisors(jobs)
        if not due and not supervisors:
            refuse(f"Job {jobs[0].number} is over already.\n'gpubox jobs' lists the jobs.")
        stop_requests.put_off()
        for job in due:
            job.mark("cancelled")
    supervisors = termination.end_jobs(supervisors, termination.GRACE_SECONDS)
    for job, pid in supervisors.items():
        job_processes.kill(job, pid)
    deadline = time.time() + termination.GRACE_SECONDS
    while supervisors and time.time() < deadline:
        time.sleep(0.1)
        supervisors = {job: pid for job, pid in supervisors.items() if job.supervisor or job_processes.below(pid)}
    for job, pid in supervisors.items():
        left = ", ".join(job_processes.describe(job_processes.below(pid)))
        refuse(f"Job {job.number} has not ended: {left} outlives SIGKILL.\nA disk or the driver may hang.")
    _finish(due)
    for job in due:
        if "ended" not in job.progress and job.has("progress.json"):
            job.close_run(time.time(), ended=int(time.time()), waitsFor=None)
    for job in jobs:
        print(f"Job {job.number} is cancelled." if job in due else f"Job {job.number} has nothing left running.")
    if askers := stop_requests.askers():
        print(
            f"Job {askers[-1]} has asked for a stop, which comes {stop_requests.PERSON_SECONDS // 60} minutes from now "
            "at the earliest. To withdraw it: gpubox cancel --stop-after"
        )


def go_on(wanted_revision: str, failed: list[Job]) -> None:
    import revision  # The other commands start faster without it.

    revision.check({"revision": wanted_revision} if wanted_revision else {})
    with job_store.locked(HOME):
        for job in failed:
            sweep_guard.go_on(job)
        sys.stderr.write(dispatcher.wake())


def locate(word: str, number: int) -> dict[str, object] | None:
    """Where a job's files are, and which are its outputs. None if the user's word for it means a path instead."""
    job, is_a_path = find(str(number)), os.path.lexists(word.encode())
    top, names, code = job_files.top_folder(job), job_files.outputs(job), job.order.get("code")
    # A job with no copy of its own may well have written to that path, and then both mean the same files.
    if is_a_path and not (job.order.get("copy") and names):
        return None
    return {
        "job": job.number, "state": job.state, "folder": top.decode("latin-1"), "isAlsoAPath": is_a_path,
        "outputs": [name.decode("latin-1") for name in names], "links": job_files.links(job, names),
        "code": code_store.folder_of(code) if code and not code_store.changed_file(code) else None,
    }  # fmt: skip


def resume(box_id: str) -> None:
    if not job_store.all_jobs(HOME):
        return
    import cancel_requests  # The other commands start faster without it.

    with job_store.locked(HOME):
        waiting = [job for job in job_store.having(HOME, "queued", "interrupted") if job.is_ours]
        if (numbers := cancel_requests.read(waiting)) is None:
            for job in (job for job in waiting if job.is_open):
                job.mark(job_store.HELD)
            job_processes.detach(sys.executable, "-BES", os.path.abspath(__file__), "resume-held", box_id)
            cancelled = []
        else:
            cancelled = cancel_requests.apply(waiting, numbers)
            _restart(waiting, box_id)
    _close(cancelled)


def resume_held(box_id: str) -> None:
    """Goes on asking the bucket without the jobs' lock, so that new jobs can run meanwhile."""
    import cancel_requests  # The other commands start faster without it.

    held = [job for job in job_store.all_jobs(HOME) if job.has(job_store.HELD)]
    while (numbers := cancel_requests.read(held)) is None:
        pass
    with job_store.locked(HOME):
        cancelled = cancel_requests.apply(held, numbers)
        _restart(held, box_id)
    _close(cancelled)


def _restart(jobs: list[Job], box_id: str) -> None:
    for job in (job for job in jobs if job.state == "interrupted"):
        # A disk that began as a snapshot holds the jobs of another box.
        if job.order.get("box") == box_id and job.order["restart"] and not job.order.get("queue"):
            sys.stderr.write(job_processes.launch(job))
    sys.stderr.write(dispatcher.wake())


def _close(cancelled: list[Job]) -> None:
    _finish(cancelled + job_store.in_project(HOME, abandoned=True))
    for job in cancelled:
        job.note(since=None, ended=int(time.time()), waitsFor=None)


def _become_digest(number: str) -> None:
    """The job has ended, so nothing waits while its metrics are read. What that program prints is not for the log."""
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    program = os.path.join(os.path.dirname(os.path.abspath(__file__)), "agent.sh")
    os.nice(10)
    os.execv(program, [program, "metrics", "digests", number])


def main(command: str, *words: str) -> int:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    first = words[0] if words else ""
    if command == "show":
        tail = next((int(word[7:]) for word in words if word.startswith("--tail=")), None)
        return show([find(word) for word in words if not word.startswith("--")], "--follow" in words, tail)
    if command == "supervise":
        from supervisor import Supervisor  # The other commands start faster without it.

        Supervisor(Job(os.path.join(job_store.folder_of(HOME), first))).run()
        _become_digest(first)
    elif command == "end":
        for pid in termination.end_jobs(job_store.supervisors([find(first)]), _SHUTDOWN_SECONDS).values():
            job_processes.send_each(job_processes.below(pid), signal.SIGKILL)
    elif command == "dispatch":
        dispatcher.Dispatcher().run()
    elif command == "cancel":
        cancel([find(word) for word in words])
    elif command == "remove":
        import sealing  # The other commands start faster without it.

        sealing.remove_files([find(word) for word in words])
    elif command == "continue":
        go_on(first, [find(word) for word in words[1:]])
    elif command == "stay":
        print("The box will not stop after its jobs." if stop_requests.withdraw() else "No stop was asked for.")
    elif command == "locate":
        print(json.dumps([locate(word, number) for word, number in json.load(sys.stdin)]))
    elif command == "resume":
        resume(first)
    elif command == "resume-held":
        resume_held(first)
    elif command == "running":
        print(" ".join(str(job.number) for job in job_store.having(HOME, "running")))
    else:
        refuse(f"The agent on this box has no command 'jobs {command}'.\nUpgrade gpubox on your computer.")
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
