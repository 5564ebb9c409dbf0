"""`gpubox jobs`."""

import sys
from collections.abc import Sequence
from functools import cache, partial

import click

from gpubox.box import lookup
from gpubox.box.boxes import Box
from gpubox.box.models import Message
from gpubox.box.protocol import Job
from gpubox.cli import job_table, options, submitting
from gpubox.cli.output import print_json, print_table
from gpubox.core import ui
from gpubox.core.errors import UserError
from gpubox.core.wording import counted
from gpubox.jobs import forecast, job_cache, pauses, removal, selection, submission, waiting

_FINISHED_SHOWN, _RECEIPTS_SHOWN = 50, 5


@click.command(cls=options.Command)
@options.jobs
@options.stack_and_box
@click.option(
    "--wait",
    is_flag=True,
    help="Wait until they end. Exit with 1 if one failed or is paused, and 3 if the box stopped first.",
)
@click.option("--retry", is_flag=True, help="Sync the project, and queue the failed and paused ones again.")
@click.option("--continue", "go_on", is_flag=True, help="Let a paused sweep go on, with the code that it has.")
@click.option("--resume", is_flag=True, help="With --retry: start each with the files that the failed job left.")
@click.option("--stop-after", is_flag=True, help="With --retry: stop the box afterwards.")
@click.option("--rm", "remove", is_flag=True, help="Free their files on the box. The records and the logs stay.")
@options.yes
@click.option("--all", "show_all", is_flag=True, help=f"Show more than {_FINISHED_SHOWN} finished jobs.")
@options.as_json
def jobs(
    which: tuple[str, ...],
    stack: str,
    box_name: str,
    wait: bool,
    retry: bool,
    go_on: bool,
    resume: bool,
    stop_after: bool,
    remove: bool,
    yes: bool,
    show_all: bool,
    as_json: bool,
) -> None:
    """Show the jobs, also while the box is off, or one job's receipt. Wait for them, or run the failed ones again."""
    words, status = list(which), 0
    if (stop_after or resume) and not retry:
        option = "--stop-after" if stop_after else "--resume"
        raise UserError(f"{option} is for the jobs that --retry queues.", "Add --retry, or leave it out.")
    if go_on and retry:
        raise UserError("--continue keeps the jobs' code, and --retry gives them yours.", "Use one of the two.")
    if remove and (wait or retry or go_on or not words):
        raise UserError(
            "--rm takes the jobs whose files are to go, and no --wait, --retry or --continue.",
            "Name them, as in: gpubox jobs 3-8 --rm",
        )
    box = lookup.find(stack, box_name, destroyed=True)
    if remove:
        words = [str(job.number) for job in removal.remove(box, words, yes)]
        if not as_json:
            print(f"Removed the files of {counted(len(words), 'job')}.")
            return
    if retry:
        queued = submitting.submit(box, partial(submission.retry, box, words, stop_after, resume), bool(stack), yes)
        words = [str(job.number) for job in queued]
        if not as_json:
            if queued:
                job_table.print_queued(queued, box.selector)
            else:
                print("No job has failed, so none was queued.")
            if not wait:
                return
    if go_on:
        ended = submitting.submit(box, partial(pauses.go_on, box, words), bool(stack), yes)
        words = words or [str(number) for pause in ended for number in pause.waiting]
        if not as_json:
            for pause in ended:
                print(f"sweep-{pause.sweep} goes on, with {counted(len(pause.waiting), 'job')}.")
            if not wait:
                return
    if wait:
        listed, shown = waiting.wait(box, words)
        status = waiting.exit_status(listed, shown)
    else:
        listed = job_cache.current(box)
        shown = selection.select(listed.jobs, words) if words or retry else listed.jobs
    if listed.unreachable:
        print(listed.note, file=sys.stderr)
    for fault in listed.report.gpu_faults if listed.source == "box" else []:
        print(f"{fault} Stop and start the box to get it back.", file=sys.stderr)
    paused = pauses.concerning(listed.report, shown)
    forecasts = [one for one in forecast.of(box, listed) if any(job.sweep == one.sweep for job in shown)]
    if as_json:
        parts: dict[str, Sequence[Message | forecast.Forecast]] = {
            "jobs": shown,
            "pauses": paused,
            "forecasts": forecasts,
        }
        found = {key: [one.as_json() for one in part] for key, part in parts.items()}
        print_json({"ok": not status, **found, "source": listed.source, "asOf": listed.at})
        sys.exit(status)
    if wait and not shown and listed.jobs:
        print("No job is unfinished, and every outcome has been reported. 'gpubox jobs' lists them all.")
    else:
        _print(shown, everything=show_all or bool(words) or bool(status))
    if which and not (wait or retry or go_on) and len(shown) <= _RECEIPTS_SHOWN:
        _print_receipts(box, shown)
    for one in forecasts:
        print(one.describe())
        if one.passes_budget:
            ui.warn(one.warning(box))
    for pause in paused:
        print(pauses.describe(pause, box.selector))
    sys.exit(status)


def _print(jobs: list[Job], everything: bool) -> None:
    shown = jobs if everything else job_table.latest(jobs, _FINISHED_SHOWN)
    if shown:
        print_table([job_table.HEADINGS, *map(job_table.row, shown)])
    else:
        print("There are no jobs.")
    if len(shown) < len(jobs):
        print(f"And {len(jobs) - len(shown):,} earlier ones, which --all shows.")


def _print_receipts(box: Box, jobs: list[Job]) -> None:
    from gpubox.jobs import advice, receipts

    shelf = cache(partial(advice.shelf_of, box))
    for job in (job for job in jobs if job.seconds is not None):
        print(f"\nJob {job.number} has used:")
        for item in receipts.of(job):
            print(f"  {item.name:<12}{item.text}")
        for text in advice.of(job, shelf):
            print(text)
