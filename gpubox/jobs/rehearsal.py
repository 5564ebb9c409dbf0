"""This computer's side of `run --rehearse`. provision/agent/rehearsal.py does the rest."""

from gpubox.box.agent import Agent
from gpubox.box.boxes import Box
from gpubox.box.protocol import Job, Order
from gpubox.core import ui
from gpubox.core.errors import UserError
from gpubox.core.ssh import DROPPED
from gpubox.jobs import outcomes


def check(order: Order) -> None:
    """Refuses the options that do not go with a rehearsal."""
    clashes = {
        "-i or -it": (order.takes_input, "its second run would lack the input"),
        "--each": (order.values, "one job of a sweep shows what they all do"),
        "--server": (order.server, "a rehearsal ends by itself"),
        "--keep": (order.keep, "a rehearsal's files are thrown away"),
    }
    for option, (is_given, reason) in clashes.items():
        if is_given:
            raise UserError(f"--rehearse does not go with {option}, since {reason}.", "Rehearse one job, without that.")


def order_for(box: Box, order: Order) -> Order:
    """--restart is accepted, so that --rehearse can be added to the line that will really run."""
    grace = box.record.spec.notice_seconds
    return order.changed(rehearse=grace, has_copy=True, restart=order.queue, end_with_main=True)


def follow(box: Box, job: Job) -> int:
    """Shows the rehearsal, and returns its exit status. Ctrl-C cancels it, since it is only of use to its watcher."""
    try:
        status = Agent.of(box).show_logs([str(job.number)], follow=True, tail=None)
    except KeyboardInterrupt:
        ui.remark("\n" + Agent.of(box).cancel([job.number]))
        outcomes.note_given(box, [job.number])
        return 130
    if status == DROPPED:
        ui.remark(
            f"The connection was lost. The rehearsal ends by itself. To see how: gpubox logs {job.number} --follow"
        )
    outcomes.note_followed(box, job.number, status)
    return status
