"""Where each pulled file on this computer came from. A size and a time cannot tell two jobs' files apart."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from gpubox.box.folder import File, NewerFile
from gpubox.core import paths, ui
from gpubox.core.errors import UserError
from gpubox.core.wording import indented_list
from gpubox.files.transfer.selection import Copy
from gpubox.files.transfer.sides import FILE, LINK, Entry

#: A folder of more files than this, which is no job's, is taken for a data set and not recorded.
_MOST_FILES = 10_000
_NAMES_SHOWN = 5


class Source(NamedTuple):
    box: str
    #: 0 for a file that was named by its path on the box.
    job: int
    #: In the job's folder, or else on the box.
    path: str = ""


class _Origin(NamedTuple):
    source: Source
    modified: float
    #: The size and the time of the copy, just after it was made.
    stamp: tuple[int, int]


@dataclass
class _Record:
    """Both are by the real path on this computer."""

    files: dict[str, _Origin] = field(default_factory=dict)
    folders: dict[str, Source] = field(default_factory=dict)


_FILE = File("pulled-files.json", _Record, indent=None)


def _read() -> _Record:
    return _FILE.load(paths.home() / _FILE.name) or _Record()


def _change(change: Callable[[_Record], object]) -> None:
    from filelock import FileLock

    with suppress(OSError, NewerFile), FileLock(paths.home() / "pulled-files.lock"):
        change(record := _read())
        files = {path: origin for path, origin in record.files.items() if _stamp(path) == origin.stamp}
        _FILE.save(paths.home() / _FILE.name, _Record(files, record.folders))


def _stamp(path: str) -> tuple[int, int] | None:
    with suppress(OSError):
        found = os.lstat(path)
        return found.st_size, found.st_mtime_ns
    return None


def unchanged_from_jobs(folder: Path) -> set[str]:
    """The files below a folder that were pulled from jobs, and are still as they came. The names have slashes."""
    top = os.path.join(os.path.realpath(folder), "")
    return {
        path.removeprefix(top).replace(os.sep, "/")
        for path, origin in _read().files.items()
        if origin.source.job and path.startswith(top) and _stamp(path) == origin.stamp
    }


def folders_for(destination: str, names: Mapping[Source, str]) -> dict[Source, str]:
    """The name of each job's folder in the destination. A folder that has anything else is left alone."""
    owners, found = _read().folders, {}
    taken: dict[str, Source] = {}
    for job, name in names.items():
        choices = (name, f"{name}_job{job.job}", f"{name}_job{job.job}_{job.box}")
        places = {os.path.realpath(os.path.join(destination, choice)): choice for choice in choices}
        own = [place for place in places if owners.get(place) == job and os.path.isdir(place)]
        # Two names that differ only in case are one folder on macOS and Windows.
        free = [place for place in places if place.lower() not in map(str.lower, taken) and _is_empty(place)]
        place = [*own, *free, list(places)[-1]][0]
        taken[place], found[job] = job, places[place]
    # This comes first, so that a pull that is cut off goes on in the same folder.
    _change(lambda record: record.folders.update(taken))
    return found


def _is_empty(place: str) -> bool:
    return not any(files for _, _, files in os.walk(place)) if os.path.isdir(place) else not os.path.lexists(place)


@contextmanager
def recorded(copies: list[Copy], source_of: Callable[[str], Source], force: bool) -> Iterator[None]:
    """Goes around the copying. It adds the files that only look as if they were here already."""
    known, planned = _read().files, []
    for copy in copies:
        if source_of(copy.source).job or len(copy.tree) <= _MOST_FILES:
            top = os.path.realpath(copy.folder)
            for name, entry in copy.tree.items():
                place = os.path.normpath(
                    os.path.join(top, copy.renamed.get(name, name) or os.path.basename(copy.target))
                )
                if entry.kind in (FILE, LINK):
                    planned.append(_Planned(copy, name, entry, place, source_of(copy.source_of(name))))
    before = {one.place: _stamp(one.place) for one in planned}
    origins = {place: known[place] for place in before if place in known and known[place].stamp == before[place]}
    _check_replaced([(one, origins[one.place].source) for one in planned if one.place in origins], force)
    for one in planned:
        if one.entry.kind == FILE and _is_another(one, origins.get(one.place)):
            one.copy.kept.pop(one.name, None)
            one.copy.due[one.name] = one.copy.delivered[one.name] = one.entry
            # Now rsync too takes it for an older file, and so does a later pull if this one is cut off.
            os.utime(one.place, (0, 0))
            before[one.place] = _stamp(one.place)
    try:
        yield
        before.clear()
    finally:
        # If the copying was cut off, only the files that have changed are known to have come.
        made = {
            one.place: _Origin(one.source, one.entry.modified, stamp)
            for one in planned
            if one.name in one.copy.delivered and (stamp := _stamp(one.place)) and stamp != before.get(one.place)
        }
        _change(lambda record: record.files.update(made))


class _Planned(NamedTuple):
    copy: Copy
    name: str
    entry: Entry
    place: str
    source: Source


def _is_another(one: _Planned, origin: _Origin | None) -> bool:
    """Whether a file that would be left as it is must be copied. `origin` is None if it is the user's own."""
    is_asked_for = bool(one.source.job) or not one.name
    if one.copy.kept.get(one.name) == "newer":
        return bool(origin and origin.source != one.source and is_asked_for)
    if one.name in one.copy.due or one.name not in one.copy.delivered:
        return False
    return (origin.source, origin.modified) != (one.source, one.entry.modified) if origin else is_asked_for


def _check_replaced(files: list[tuple[_Planned, Source]], force: bool) -> None:
    """A file that is named itself replaces another job's, as with cp. A folder does that only with --force."""
    replaced = [(one, old) for one, old in files if old.job and one.source.job and old[:2] != one.source[:2]]
    lines = [f"{one.copy.target_of(one.name).removeprefix('./')}, from job {old.job}" for one, old in replaced]
    if not force and any(one.name for one, _ in replaced):
        raise UserError(
            indented_list("This would replace the files of another job, so nothing was copied:", lines, _NAMES_SHOWN),
            "Name another folder with --to, or add --force.",
        )
    if lines:
        ui.remark(indented_list("This replaces the files of another job:", lines, _NAMES_SHOWN))
