"""One sync, over one SSH connection. provision/agent/sync.py is the other side, and describes the messages."""

import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from gpubox.box.agent import Agent
from gpubox.box.agent_channel import Channel, Held
from gpubox.box.protocol import Receipt, SyncResult
from gpubox.core.errors import UserError
from gpubox.core.windows import change_time_ns
from gpubox.core.wording import counted, indented_list
from gpubox.files.sync import BOX_FOLDER, checkouts
from gpubox.files.sync.file import File, Files
from gpubox.files.sync.listing import Listing, unreadable

_GREETING = b"gpubox-sync 1\n"
CHUNK = 1 << 18
#: A file's times may not show a second edit that comes this soon after the first.
_COARSEST_CLOCK_SECONDS = 2
_NAMES_SHOWN = 10
#: Gets the number of bytes sent so far, and the total.
Progress = Callable[[int, int], None]


class Outcome(SyncResult, frozen=True):
    files: int
    #: The jobs that use the code in ~/project, so that the files wait beside it.
    waits_for: list[int]
    withheld: list[str]
    #: Sentences on what the user may expect the jobs to get, and they do not.
    remarks: list[str]
    #: The answer to the orders, if any went with the sync.
    receipt: Receipt | None = None

    def check_script(self, script: str) -> None:
        """Refuses a script that is about to run in the box's project, and names a file that is not up to date there."""
        if names := [name for name in self.withheld if re.search(rf"(?<![\w.-]){re.escape(name)}\b", script)]:
            raise UserError(
                f"The setup script uses {names[0]}, which cannot be updated while job {self.waits_for[0]} runs.",
                "Wait for that job, or cancel it. Then run this again.",
            )

    @property
    def summary(self) -> str:
        if self.waits_for:
            return (
                f"Synced {counted(self.files, 'file')}. ~/{BOX_FOLDER} gets the changes when job "
                f"{self.waits_for[0]} has ended, since that job uses the code there. New jobs get them now."
            )
        counts = {"sent": self.sent, "removed": self.removed, "kept": len(self.kept)}
        changes = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count) or "no change"
        return f"Synced {counted(self.files, 'file')} to ~/{BOX_FOLDER}: {changes}."

    @property
    def warning(self) -> str:
        lines = [f"{name if name.isprintable() else repr(name)} ({why})" for name, why in sorted(self.kept.items())]
        heading = "These were kept as they are on the box. To replace them with yours: gpubox sync --force"
        return indented_list(heading, lines, _NAMES_SHOWN)


def send(
    agent: Agent,
    list_files: Callable[[], Listing],
    force: bool = False,
    progress: Progress | None = None,
    orders: list[dict[str, Any]] | None = None,
    folder: Path | None = None,
    held: Held | None = None,
) -> Outcome:
    """`orders` are jobs, which the box takes once it has the files. `folder` is the project's, for its commit."""

    list_files = cache(list_files)

    def talk(box: Channel) -> Outcome:
        # While the files are listed here, the agent starts and reads its manifest.
        files = {for_the_box(name): file for name, file in list_files().items()}
        checked_out = checkouts.of(folder, files) if folder else {}
        revision = checkouts.revision(checked_out, files)
        box.skip_to(_GREETING)
        manifest = box.receive()
        entries = {name: entry for name, file in files.items() if (entry := _entry(file, manifest.get(name)))}
        box.send({"force": force, "revision": revision, "files": entries, "data": list_files().data})
        needed = box.receive()
        _send_contents(box, {name: files[name] for name in needed if name != ".git"}, progress)
        if folder and ".git" in needed:
            from gpubox.files.sync import repositories  # Most syncs end sooner without it.

            box.send(repositories.describe(folder, checked_out, files))
        result = box.receive()
        if orders:
            box.send(orders)
        outcome = Outcome.parse(result | {"files": len(entries), "remarks": list_files().remarks})
        return outcome.changed(receipt=Receipt.parse(box.receive())) if orders else outcome

    return agent.sync(talk, held=held if orders else None)


def _send_contents(box: Channel, files: Files, progress: Progress | None) -> None:
    done, total = 0, sum(file.status.st_size for file in files.values())
    for name, file in files.items():
        with _reading(), file.as_code() as contents:
            box.send(name)
            while chunk := contents.read(CHUNK):
                box.send(len(chunk), chunk)
                done += len(chunk)
                if progress:
                    progress(done, total)
            box.send(0)
    box.send(None)


def for_the_box(name: str) -> str:
    return name if name.isascii() else os.fsencode(name).decode("latin-1")


@contextmanager
def _reading() -> Iterator[None]:
    """An editor's scratch file may be gone by the time that its turn comes."""
    try:
        yield
    except FileNotFoundError:
        return
    except OSError as error:
        raise unreadable(error) from None


def _entry(file: File, before: list[str] | None) -> dict[str, Any] | None:
    """A file is read only if it may differ from the one that the box was last told of."""
    status, changed = file.status, change_time_ns(file.path, file.status)
    is_settled = abs(time.time() - max(status.st_mtime, changed / 1e9)) > _COARSEST_CLOCK_SECONDS
    stamp = f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {changed}" if is_settled else ""
    entry = {"executable": file.is_executable}
    if stamp and before and before[0] == stamp:
        return entry
    with _reading():
        link = "link:" + for_the_box(file.link()) if file.is_link else ""
        return {**entry, "digest": link or file.sha256(), "source": stamp}
    return None
