"""`gpubox run`."""

import os
import shutil
import sys
from functools import partial
from pathlib import Path

import click

from gpubox.box import lookup
from gpubox.box.agent_channel import Held
from gpubox.box.protocol import Order, Terminal
from gpubox.cli import job_table, options, submitting, terminal
from gpubox.core.errors import UserError
from gpubox.jobs import attaching, rehearsal, run_checks, submission, sweeps, time_limits, variables


@click.command(cls=options.CommandWithArgv)
@click.argument("command", nargs=-1, required=True, help="A program and its arguments, or one quoted shell line.")
@options.stack_and_box
@click.option(
    "--cwd", default="", metavar="DIR", help="The folder to run in, from the home folder. By default, the project."
)
@click.option("--detach", "-d", is_flag=True, help="Do not wait, or show the log.")
@click.option("--interactive", "-i", is_flag=True, help="Pass standard input on to the job.")
@click.option("--tty", "-t", is_flag=True, help="Give the job a terminal, for a debugger or a REPL. Implies -i.")
@click.option(
    "--env", "-e", multiple=True, metavar="KEY[=VALUE]", help="A variable for this job. KEY alone passes on your own."
)
@click.option(
    "--env-file", multiple=True, type=options.PATH, metavar="FILE", help="Variables, from a file such as .env."
)
@click.option("--name", default="", help="For logs, cancel and pull.")
@click.option("--queue", is_flag=True, help="Wait for a free GPU. Implies --restart.")
@click.option(
    "--gpus", type=options.Whole(1), metavar="N", help="How many GPUs it waits for, and sees. Implies --queue."
)
@click.option(
    "--each",
    multiple=True,
    metavar="KEY=A,B",
    help="Queue a job for each value, which {KEY} stands for. May be repeated.",
)
@click.option("--keep", multiple=True, metavar="GLOB", help="Files to copy to the results bucket. May be repeated.")
@click.option("--after", multiple=True, metavar="JOB", help="Start once that job has succeeded. May be repeated.")
@click.option("--in", "files_of", default="", metavar="JOB", help="As --after, in a copy of the files that it left.")
@click.option("--restart", is_flag=True, help="Start it again after an interruption.")
@click.option("--rehearse", is_flag=True, help="Interrupt it on purpose, in a copy, and report whether it resumes.")
@click.option("--timeout", metavar="TIME", help="End it after this much running time, such as 3h or 1h30m.")
@click.option("--stop-after", is_flag=True, help="Stop the box when no job is left.")
@click.option("--end-with-main", is_flag=True, help="When its command ends, end all that it has left running.")
@click.option("--server", is_flag=True, help="It is not meant to end, and does not keep the box awake.")
@click.option("--no-sync", is_flag=True, help="Run what the box has: sync nothing, and apply no change.")
@click.option("--yes", "-y", is_flag=True, help="Start a stopped box without asking.")
def run(
    command: tuple[str, ...],
    stack: str,
    box_name: str,
    cwd: str,
    detach: bool,
    interactive: bool,
    tty: bool,
    env: tuple[str, ...],
    env_file: tuple[Path, ...],
    name: str,
    queue: bool,
    gpus: int | None,
    each: tuple[str, ...],
    keep: tuple[str, ...],
    after: tuple[str, ...],
    files_of: str,
    restart: bool,
    rehearse: bool,
    timeout: str | None,
    stop_after: bool,
    end_with_main: bool,
    server: bool,
    no_sync: bool,
    yes: bool,
) -> None:
    """Sync the project, and run a job that outlives the connection. Shows its log, and exits with its status."""
    has_copy, detach = queue or bool(gpus or each or files_of), detach or bool(each)
    queue = has_copy or bool(after)
    if (takes_input := interactive or tty) and (detach or restart):
        raise UserError(
            "-i and -it give one run of one job your input, so they do not go with --detach, --each or --restart.",
            "Leave those out. Or put the input in a file of the project, and run: 'COMMAND < FILE'",
        )
    common = Order(
        own_name=bool(name and not each), restart=restart or queue, stop_after=stop_after, detached=detach,
        queue=queue, gpus=gpus, server=server, end_with_main=end_with_main, has_copy=has_copy, no_sync=no_sync,
        takes_input=takes_input, terminal=_terminal() if tty else None, env=variables.read(env, env_file),
        timeout=None if timeout is None else time_limits.seconds_of(timeout),
    )  # fmt: skip
    orders = sweeps.orders(common, command, each, name, keep)
    # The parser has dropped the -- that comes before the command, if there was one.
    run_checks.check(command, each, keep, is_set_apart=sys.argv.count("--") > command.count("--"))
    if rehearse:
        rehearsal.check(orders[0])
    box = lookup.find(stack, box_name)
    orders = [rehearsal.order_for(box, orders[0])] if rehearse else orders
    # In a Windows console, ssh itself must write the log, since it turns on the escape sequences.
    is_relayed = not (detach or rehearse or takes_input or (os.name == "nt" and sys.stdout.isatty()))
    held = click.get_current_context().with_resource(Held()) if is_relayed else None
    send = partial(submission.run, box, orders, command, cwd, after, files_of, held=held)
    jobs = submitting.submit(box, send, bool(stack), yes, command, checks=not no_sync)
    number, news = jobs[0].number, "is queued" if queue else "has begun"
    if each:
        job_table.print_queued(jobs, box.selector)
    elif detach:
        print(f"Job {number} {news}. To see it: gpubox logs {number} --follow -s {box.selector}")
    elif rehearse:
        print(f"Job {number}, a rehearsal, {news}. Ctrl-C cancels it.", file=sys.stderr)
        sys.exit(rehearsal.follow(box, jobs[0]))
    else:
        leave = "Ctrl-] leaves it running" if tty else f"Ctrl-C leaves it {'in the queue' if queue else 'running'}"
        print(f"Job {number} {news}. {leave}.", file=sys.stderr)
        sys.exit(attaching.follow(box, jobs[0], held))


def _terminal() -> Terminal:
    terminal.require("-t gives the job your terminal", "Use -i alone, which passes standard input on.")
    columns, rows = shutil.get_terminal_size()
    return Terminal(name=os.environ.get("TERM", ""), size=(rows, columns))
