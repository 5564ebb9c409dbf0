"""`push` and `pull`: both sides are listed and compared here, so that rsync and tar copy and keep the same files."""

import os
import posixpath
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from gpubox.box.protocol import JobFiles
from gpubox.core import ui
from gpubox.core.errors import Failure
from gpubox.core.ssh import Remote
from gpubox.core.wording import counted, indented_list
from gpubox.files.transfer import by_rsync, by_tar, origins
from gpubox.files.transfer.exclusion import IsExcluded
from gpubox.files.transfer.names import legal
from gpubox.files.transfer.selection import Copy, select
from gpubox.files.transfer.sides import FOLDER, BoxSide, LocalSide, Side, SourceSide, Tree

_NAMES_SHOWN = 20
_MOST_LISTED = 5000
_MOST_SHARED_BYTES = 2_000_000


def push(remote: Remote, sources: Sequence[str], destination: str, force: bool, is_excluded: IsExcluded) -> list[Copy]:
    def send(copies: list[Copy]) -> None:
        connection = _connection_for(remote, copies)
        by_rsync.copy(connection, copies, True, force) if _fits_rsync(copies) else by_tar.push(connection, copies)

    return run(LocalSide(is_excluded), BoxSide(remote), sources, destination, force, send)


def paths_at_target(copy: Copy) -> list[str]:
    """The files that the target now has as the source has them. A folder with very many stands for them."""
    names = [name for name, entry in copy.delivered.items() if entry.kind != FOLDER]
    return [copy.target] if len(names) > _MOST_LISTED else list(map(copy.target_of, names))


def pull(
    remote: Remote, box_id: str, sources: Sequence[str], destination: str, force: bool, jobs: Mapping[str, JobFiles]
) -> Tree:
    """A source that begins with a key of `jobs` is looked up in that job's folder.

    Returns the files that this computer now has as the box has them, by their paths there.
    """
    sender = BoxSide(remote, jobs)

    def source_of(path: str) -> origins.Source:
        job, rest = sender.job_of(path)
        return origins.Source(box_id, job.number, rest) if job else origins.Source(box_id, 0, path)

    def fetch(copies: list[Copy]) -> None:
        with origins.recorded(copies, source_of, force):
            copies = [replace(copy, source=sender.real(copy.source)) for copy in copies]
            connection = _connection_for(remote, copies)
            by_rsync.copy(connection, copies, False, force) if _fits_rsync(copies) else by_tar.pull(connection, copies)

    copies = run(sender, LocalSide(), sources, destination, force, fetch)
    return {sender.real(copy.source_of(name)): entry for copy in copies for name, entry in copy.delivered.items()}


def _fits_rsync(copies: list[Copy]) -> bool:
    """It cannot rename what it copies. On Windows it is Cygwin's, and takes a drive's letter for a host's name."""
    renames = any(copy.renamed or legal(base := posixpath.basename(copy.source)) != base for copy in copies)
    return os.name != "nt" and not renames and bool(shutil.which("rsync"))


def _connection_for(remote: Remote, copies: list[Copy]) -> Remote:
    """A shared connection compresses, which slows a checkpoint down. A large copy would also hold up other commands."""
    size = sum(entry.size for copy in copies for entry in copy.due.values())
    return remote.alone() if size > _MOST_SHARED_BYTES else remote


def run(
    sender: SourceSide,
    receiver: Side,
    sources: Sequence[str],
    destination: str,
    force: bool,
    move: Callable[[list[Copy]], None],
) -> list[Copy]:
    try:
        copies, read_error = select(sender, receiver, sources, destination, force)
        try:
            receiver.prepare(
                [copy.target_of(name) for copy in copies for name in copy.in_the_way],
                list(dict.fromkeys(copy.folder for copy in copies if not copy.has_folder and "" not in copy.kept)),
            )
            move(copies)
        finally:
            _report_exceptions(copies, receiver)
    except OSError as error:
        raise Failure(f"Not everything was copied: {error}", "Fix that, then run this again.") from None
    if read_error:
        raise Failure(f"Not everything {sender.where} could be read: {read_error}", "The rest was copied.")
    count = sum(entry.kind != FOLDER for copy in copies for entry in copy.due.values())
    place = place_of(copies, isinstance(receiver, BoxSide)) or destination
    ui.say(f"Copied {counted(count, 'file')} to {place} {receiver.where}.")
    return copies


def place_of(copies: list[Copy], is_on_box: bool) -> str:
    """Where the files are now. A folder that is copied into another is below the destination, and not at it."""
    if not copies:
        return ""
    path = posixpath.commonpath([posixpath.normpath(copy.target) for copy in copies]) or "."
    path = posixpath.join("~", path).removesuffix("/.") if is_on_box else path
    return posixpath.join(path, "") if len(copies) > 1 or copies[0].is_folder else path


def _report_exceptions(copies: list[Copy], receiver: Side) -> None:
    kept = [f"{copy.target_of(name)} ({why})" for copy in copies for name, why in copy.kept.items()]
    _report(f"These were kept as they are {receiver.where}. To replace a file anyway, add --force.", kept)
    renamed = [
        f"{copy.source_of(name)} is now {copy.target_of(name).removeprefix('./')}".encode(errors="replace").decode()
        for copy in copies
        for name, new in copy.renamed.items()
        if name in copy.due and posixpath.basename(name) != posixpath.basename(new)
    ]
    _report("This computer's disk cannot hold these names:", renamed)
    links = [
        f"{copy.source_of(name)} -> {entry.link}"
        for copy in copies
        for name, entry in copy.due.items()
        if entry.link and _leads_out(name, entry.link)
    ]
    advice = "To copy a link's target, name the link itself."
    _report(f"These links lead out of the folder, and were copied as links. {advice}", links)


def _leads_out(name: str, link: str) -> bool:
    reached = posixpath.normpath(posixpath.join(posixpath.dirname(name), link))
    return os.path.isabs(link) or reached.split("/")[0] in ("", "..")


def _report(heading: str, lines: list[str]) -> None:
    if lines:
        ui.remark(indented_list(heading, [line.removeprefix("./") for line in lines], _NAMES_SHOWN))
