"""Reaches a box over SSH, or says why it cannot be reached."""

import re
import time
from dataclasses import replace

from gpubox.box import records
from gpubox.box.boxes import Box
from gpubox.box.state import State
from gpubox.core import ui
from gpubox.core.errors import Failure, UserError
from gpubox.core.ssh import Remote

#: How long a box that the cloud calls running may take to boot.
_BOOT_SECONDS = 150
#: What OpenSSH says when the cause is in this computer's files for the box, so that waiting does not help.
_BAD_FILES = re.compile("Host key verification failed|[Bb]ad configuration option|Load key ")


class Stopped(UserError):
    """`gpubox start` would start the box."""


def has_keys(box: Box) -> bool:
    """On a computer where `up` has not run, this takes the keys from the state."""
    return box.access.has_keys or (bool(box.record.project_name) and State.of(box.record).restore_keys(box.folder))


def connect(
    box: Box,
    patience: int = _BOOT_SECONDS,
    *,
    reuse: bool = False,
    has_just_failed: bool = False,
    is_running: bool = False,
) -> Remote:
    """With `has_just_failed` SSH is not tried first. With `is_running` the cloud is not asked for the power again."""
    if box.is_destroyed:
        raise UserError(f"Box {box.record.box_id} of stack {box.stack} is destroyed.", f"{box.up_command} makes one.")
    remote = Remote(box.access, reuse=reuse) if has_keys(box) else None
    # The cloud can say in a moment what SSH would take long to time out on.
    if remote and not has_just_failed and not remote.why_unreachable(seconds=4):
        return remote
    if not is_running:
        _require_running(box)
    if not remote:
        raise UserError(
            f"This computer has no key for the box of stack {box.stack}, and none could be read from its state.",
            f"If you have the stack's state, {box.up_command} writes the keys.",
        )
    if box.record.jump_host and (reason := remote.why_jump_host_fails()):
        from gpubox.box import jump_host

        raise jump_host.refusal(box.record.jump_host, reason)
    if box.record.is_private:
        _follow_address(box)
    if box.is_billed and not box.record.jump_host:
        from gpubox.box import firewall

        firewall.offer_to_admit(box)
    reason, spec, size = remote.why_unreachable(), box.record.spec, box.record.size
    seconds = patience + spec.extra_boot_seconds(size) if patience and spec.owns_machine else 0
    if reason and seconds > patience:
        ui.remark(f"A {size} can take {seconds // 60} minutes to boot. Waiting for it.")
    deadline = time.monotonic() + seconds
    while reason and time.monotonic() < deadline and not _BAD_FILES.search(reason):
        time.sleep(1)
        reason = remote.why_unreachable()
    if reason:
        remedy = f"{box.up_command} writes the keys again, and finishes an update that was cut short."
        if not spec.owns_machine:
            remedy = "If the machine has a new address, or you have rented another, run: gpubox up --host USER@HOST"
        way = "your VPN is connected" if box.record.is_private else "your network lets SSH out"
        way = "the jump host can reach that address" if box.record.jump_host else way
        raise Failure(
            f"SSH cannot reach {box.record.address or 'the box'}: {reason.splitlines()[-1]}",
            remedy if _BAD_FILES.search(reason) else f"Check that {way}. {remedy}",
        )
    return remote


def connect_to(box: Box, node: int) -> Remote:
    if node >= box.record.nodes:
        known = f"Its nodes are 0 to {box.record.nodes - 1}." if box.record.nodes > 1 else "It is one box."
        raise UserError(f"Stack {box.stack} has no node {node}.", known)
    head = connect(box)
    if not node:
        return head
    remote = Remote(box.access, node)
    if reason := remote.why_unreachable():
        if (power := box.look().powers[node]) != "running":
            raise UserError(f"Node {node} is {power}.", f"{box.up_command} brings it back.")
        via = "jump host" if box.record.jump_host else "head"
        raise Failure(f"The {via} cannot reach node {node}: {reason.splitlines()[-1]}", "It may be booting.")
    return remote


def _follow_address(box: Box) -> None:
    """Another computer's `up` or `watch` may have replaced the machine, which then has another private address."""
    if (address := box.machine().private_address) and address != box.record.address:
        box.folder.change_address(box.record.address, address)
        records.amend(box.record, address=address)
        box.record = replace(box.record, address=address)


def _require_running(box: Box) -> None:
    power = box.look().power
    if power == "gone":
        if box.current().record.box_id != box.record.box_id:
            raise UserError(f"Stack {box.stack} has a new box, whose record was just fetched.", "Try again.")
        raise box.gone()
    if power == "interrupted":
        raise UserError(
            f"The box of stack {box.stack} is interrupted: the cloud took it, and will start it again by itself.",
            f"Wait, or set spot: false and run {box.up_command}. Your /data stays.",
        )
    if power != "running":
        error = Stopped if power == "stopped" else UserError
        raise error(f"The box of stack {box.stack} is {power}.", f"Start it: gpubox start -s {box.selector}")
