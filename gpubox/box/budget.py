"""`budget` as this computer knows it. The box enforces it: see provision/agent/meter.py and watcher.py.

A stopped box cannot be asked, so all here goes by its last reading, which is the least that it has cost.
"""

import time
from contextlib import suppress
from dataclasses import dataclass

from gpubox.box import cost, readings
from gpubox.box.folder import BoxFolder, File
from gpubox.box.protocol import BudgetTerms
from gpubox.box.records import RECORD
from gpubox.core.errors import UserError
from gpubox.core.money import Budget
from gpubox.core.ssh_config import Access

STILL_BILLED = "Its disks and any public address go on costing money until 'gpubox destroy -s {stack}'."
#: How long a box that has just been started may take to give its first reading.
_BOOT_SECONDS = 90


@dataclass(frozen=True)
class _Handed:
    """The budget that the last `up` on this computer handed to the box."""

    budget: BudgetTerms | None
    at: float


_HANDED = File("budget.json", _Handed)


@dataclass(frozen=True)
class Spending:
    usd: float
    spent: cost.Cost

    def as_json(self) -> dict[str, float]:
        return {"usd": self.usd, "spent": self.spent.least, "spentAtMost": self.spent.most}

    def describe(self) -> str:
        used = f"about ${self.spent.least:.2f} of ${self.usd:.2f} is spent"
        if self.spent.least >= self.usd:
            billed = "its disks and any public address are still billed"
            return f"{used}, so the box runs only for ten minutes after a boot; {billed}"
        if self.spent.most >= self.usd:
            return f"{used} by the last reading; the box may have spent the rest since"
        return f"{used}; the box stops itself when the budget is used up"


def spent(access: Access, budget: Budget) -> cost.Cost:
    record = BoxFolder(access).read(RECORD)
    return cost.so_far(access, budget.since, record.hourly_price if record else None, budget.storage_hourly)


def spending(access: Access) -> Spending | None:
    budget = in_force(access)
    return Spending(budget.usd, spent(access, budget)) if budget else None


def remember(access: Access, budget: Budget | None) -> None:
    """Notes what `up` hands to the box."""
    if budget or in_force(access):
        terms = BudgetTerms.parse(budget.as_json()) if budget else None
        BoxFolder(access).remember(_HANDED, _Handed(terms, time.time()))


def in_force(access: Access) -> Budget | None:
    """The budget of the last `up` on this computer or of the box's last reading, whichever is later."""
    handed, meter = BoxFolder(access).read(_HANDED), BoxFolder(access).read(readings.METER)
    latest = meter if meter and not (handed and handed.at >= meter.at) else handed
    terms = latest.budget if latest else None
    return Budget(terms.usd, terms.storage_hourly, terms.since) if terms else None


def take_reading(access: Access, just_started: bool = False) -> bool:
    """Asks the box for its meter, and keeps the answer. False if it gives none."""
    deadline = time.monotonic() + (_BOOT_SECONDS if just_started else 0)
    while not readings.meter_in(readings.take(access)):
        if not access.has_keys or time.monotonic() >= deadline:
            return False
        time.sleep(2)
    return True


def refuse_if_spent(access: Access, budget: Budget, is_running: bool) -> None:
    least, stack, box = spent(access, budget).least, access.stack, access.selector
    if least < budget.usd:
        return
    if is_running:
        own = in_force(access)
        if own and least >= own.usd:
            files = "The box is running until ten minutes after its boot, so you can copy your files."
        else:
            keeps = f"keeps its budget of ${own.usd:.2f}" if own else "still has no budget"
            files = f"Nothing was changed: the box {keeps}, and goes on running."
        files += f" 'gpubox stop -s {box}' stops it now."
    else:
        files = (
            f"To get your files without raising it, 'gpubox start --over-budget -s {box}' starts the box for ten "
            f"minutes, as often as you need. 'gpubox snapshot -s {box}' saves /data without starting the box."
        )
    raise UserError(
        f"Stack {stack} has cost about ${least:.2f}, which reaches its budget of ${budget.usd:.2f}. "
        + STILL_BILLED.format(stack=stack),
        f"To go on, raise budget in the stack's file, then run 'pulumi up -s {stack}'.\n{files}",
    )


def before_start(access: Access, setting: str | None) -> None:
    """Refuses to start a box whose budget is spent, unless `setting`, which is the stack file's, has raised it."""
    from pydantic import TypeAdapter

    from gpubox.settings.fields import Dollars

    if budget := in_force(access):
        raised = budget.usd
        with suppress(ValueError):
            raised = max(raised, TypeAdapter(Dollars).validate_python(setting))
        refuse_if_spent(access, Budget(raised, budget.storage_hourly, budget.since), is_running=False)


def warning_if_spent(access: Access) -> str | None:
    if not (now := spending(access)) or now.spent.least < now.usd:
        return None
    return (
        f"The box has cost about ${now.spent.least:.2f} and has a budget of ${now.usd:.2f}, so it stops itself ten "
        f"minutes after its boot. It learns of a higher budget only from 'gpubox up -s {access.stack}'."
    )
