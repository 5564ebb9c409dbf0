"""Which of the jobs' results only the box has. `pull` notes what this computer has got, and `destroy` asks."""

import posixpath
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from gpubox.box.agent import Agent
from gpubox.box.boxes import Box
from gpubox.box.folder import File
from gpubox.box.protocol import Job, JobFiles
from gpubox.box.results import Results
from gpubox.core.digest import digest
from gpubox.core.errors import UserError
from gpubox.core.ssh import Remote
from gpubox.core.wording import counted, indented_list
from gpubox.files.transfer.sides import Entry
from gpubox.jobs import job_cache
from gpubox.providers.resources import StoredFile

_SHOWN = 15


@dataclass(frozen=True)
class Pulled:
    #: A digest for each file that was pulled, and "job-N" for each job whose files were all pulled.
    #: "bucket-N" is for one of whose files the bucket has only some, which were all pulled.
    #: "part-N" is for one of whose files some were pulled.
    marks: list[str]


_PULLED = File("pulled", Pulled, indent=None)


def note(box: Box, got: Mapping[str, Entry], jobs: Iterable[JobFiles]) -> None:
    """`got` has the files that have come, by their paths on the box."""
    marks, before = {_mark(path, entry.size, int(entry.modified)) for path, entry in got.items()}, _marks(box)
    for job in (job for job in jobs if job.state in ("ended", "cancelled")):
        names = [name for name in job.outputs if posixpath.normpath(f"{job.folder}/{name}") in got]
        marks |= _of_job(job.number, names, job.outputs, before, "job")
    _add_marks(box, marks)


def note_from_bucket(box: Box, got: set[StoredFile], jobs: Iterable[tuple[Job, Mapping[str, StoredFile]]]) -> None:
    """Each job comes with all that the bucket has of it."""
    marks, before = set[str](), _marks(box)
    for job, stored in ((job, stored) for job, stored in jobs if job.is_finished):
        names = [name for name, file in stored.items() if file in got]
        marks |= _of_job(job.number, names, stored, before, "bucket" if job.left_out else "job")
    _add_marks(box, marks)


def _of_job(number: int, names: list[str], every: Iterable[str], before: set[str], kind: str) -> set[str]:
    """The marks for pulling `names` of a finished job. With those of earlier pulls, they may make up all its files."""
    if not (marks := {_result_mark(number, name) for name in names}):
        return marks
    is_whole = all((mark := _result_mark(number, name)) in marks or mark in before for name in every)
    return marks | {f"{kind if is_whole else 'part'}-{number}"}


def _add_marks(box: Box, marks: set[str]) -> None:
    # Two pulls at once must not drop each other's marks.
    with suppress(OSError), box.folder.lock("pulled"):
        box.folder.remember(_PULLED, Pulled(sorted(marks | _marks(box))))


def describe(box: Box, jobs: list[Job] | None) -> str:
    """`jobs` are as the box has just told them, or None if it is off or does not answer. Empty if nothing is lost."""
    pulled = _marks(box)
    if jobs:
        # No trouble on the box may stand between the user and the end of a bill.
        with suppress(UserError):
            way = f"To fetch one: gpubox pull -s {box.selector} PATH"
            return _listed("These results were never pulled:", _files(box, pulled), way)
    names = [
        f"job {job.number} ({job.name})"
        + ("" if pulled.isdisjoint([f"part-{job.number}", f"bucket-{job.number}"]) else ", which was pulled in part")
        for job in (_last_known(box) if jobs is None else jobs)
        if f"job-{job.number}" not in pulled
    ]
    way = f"To fetch their files, use 'gpubox pull'. If the box is stopped: gpubox start -s {box.selector}"
    return _listed("The box cannot list its files now. These jobs may have results that were never pulled:", names, way)


def of_jobs(box: Box, jobs: list[Job]) -> str:
    """The results in these jobs' own folders that only the box has. Empty if there are none."""
    files = _files(box, _marks(box), [job.number for job in jobs])
    return _listed("These results exist only on the box:", files, f"To fetch one: gpubox pull -s {box.selector} PATH")


def in_bucket(box: Box) -> str:
    """Names the jobs that have files in the box's bucket which were never pulled. Empty if there are none."""
    results, pulled = Results(box), _marks(box)
    try:
        stored = results.sizes_by_job()
        sizes = {
            number: left
            for number, files in stored.items()
            if pulled.isdisjoint([f"job-{number}", f"bucket-{number}"])
            and (left := [size for name, size in files.items() if _result_mark(number, name) not in pulled])
        }
        names = {job.number: f" ({job.name})" for job in results.read_report().jobs} if sizes else {}
    except UserError as error:
        return f"The bucket goes too, and may have results that were never pulled. {error.cause}"
    lines = []
    for number, left in sorted(sizes.items()):
        some = f"{len(left):,} of its " * (len(left) < len(stored[number]))
        lines.append(
            f"job {number}{names.get(number, '')}: {some}{counted(len(stored[number]), 'file')}, {sum(left):,} bytes"
        )
    heading = f"The bucket {box.record.results} goes too. These results in it were never pulled:"
    return _listed(heading, lines, f"To fetch them: gpubox pull -s {box.selector} JOB")


def _marks(box: Box) -> set[str]:
    pulled = box.folder.read(_PULLED)
    return set(pulled.marks if pulled else [])


def _files(box: Box, pulled: set[str], jobs: Sequence[int] = ()) -> list[str]:
    made = Agent(Remote(box.access), box.record).made_files(jobs)
    home, real_home = (f"{home}/" for home in made.homes)
    found = []
    for path, source, size, modified in made.files:
        short = path.removeprefix(home)
        if pulled.isdisjoint(_mark(one, size, modified) for one in (path, short, posixpath.join(real_home, short))):
            shown = "".join(letter if letter.isprintable() else "?" for letter in source)
            found.append(f"{shown}  {size:,} bytes")
    return found


def _last_known(box: Box) -> list[Job]:
    """Leaves out the finished jobs that never began, and those whose kept files are in the bucket."""
    try:
        listed = job_cache.without_box(box, UserError("The box does not answer.", ""))
    except UserError:
        return []

    def is_safe(job: Job) -> bool:
        return job.is_finished and (
            not job.started or (bool(job.keep or job.has_copy) and listed.is_saved(job) and not job.left_out)
        )

    return [job for job in listed.jobs if not is_safe(job)]


def _mark(path: str, size: int, modified: int) -> str:
    return digest(posixpath.normpath(path), size, modified)


def _result_mark(job: int, name: str) -> str:
    """A finished job's file never changes, so it is the same on the box and in the bucket."""
    return digest(job, name)


def _listed(heading: str, lines: list[str], ending: str) -> str:
    return f"{indented_list(heading, lines, _SHOWN)}\n{ending}" if lines else ""
