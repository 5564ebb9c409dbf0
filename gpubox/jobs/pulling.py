"""`pull`, whose paths may begin with a word for jobs. It copies from the box or, while that is off, from its bucket."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

from gpubox.box.agent import Agent, AgentFailure
from gpubox.box.boxes import Box
from gpubox.box.protocol import Job, JobFiles
from gpubox.box.results import Results
from gpubox.core import ui
from gpubox.core.errors import UserError
from gpubox.core.ssh import Remote
from gpubox.core.wording import indented_list, one_line
from gpubox.files import transfer
from gpubox.files.sync import BOX_FOLDER
from gpubox.files.transfer import from_bucket, origins
from gpubox.files.transfer.origins import Source
from gpubox.jobs import comparing, job_cache, selection, unpulled
from gpubox.jobs.ranking import Goal
from gpubox.providers.resources import StoredFile

_NAMES_SHOWN = 10
_SWEEP = re.compile(r"sweep(-\d+)?")
#: A word that may mean several jobs, however many it does mean today.
_SEVERAL = re.compile(rf".*[*?[].*|\d+-\d+|{_SWEEP.pattern}")


@dataclass(frozen=True)
class _Wanted:
    """What one source asks of one job."""

    word: str
    job: Job
    #: Empty for all of the job's results. "." stands for the slash that asks for a folder's contents.
    path: str
    #: The job's results, and what those that are links lead to.
    files: Sequence[str] = ()
    links: Mapping[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.word if self.word == str(self.job.number) else self.job.name

    @property
    def has_own_folder(self) -> bool:
        """Otherwise the path goes to the destination as any other path would."""
        return not self.path or bool(_SEVERAL.fullmatch(self.word))

    @property
    def chosen(self) -> list[str]:
        """The files at or below the path, which may be a pattern. A link comes with what it leads to."""
        path = posixpath.normpath(self.path)
        paths = [path]
        for link, target in self.links.items():
            if _is_in(path, link):
                paths += [link, target + path.removeprefix(link)]
            elif _is_in(link, path) or fnmatchcase(link, path):
                paths.append(target)
        return [
            name
            for name in self.files
            if path == "." or any(_is_in(name, one) or fnmatchcase(name, one) for one in paths)
        ]


def pull_best(box: Box, sources: Sequence[str], goal: Goal, destination: str, force: bool) -> None:
    """The sources name the jobs to choose from, and may each have a path."""
    words, paths = ([source.partition("/")[part] for source in sources] for part in (0, 2))
    best, listed = comparing.best_job(box, words, goal)
    sources = [f"{best.number}-{best.number}/{path}" for path in paths or [""]]
    if listed.unreachable:
        _from_bucket(box, listed, sources, destination, force)
    else:
        _from_box(box, Agent.of(box), listed.jobs, sources, destination, force)


def pull(box: Box, sources: Sequence[str], destination: str, force: bool) -> None:
    try:
        agent = Agent.of(box)
        jobs = agent.overview().jobs
    except AgentFailure as error:
        ui.warn(f"Every name is taken as a path, since the box cannot list its jobs. {error.cause}")
        jobs = []
    except UserError as error:
        listed = job_cache.without_box(box, error)
        if listed.source != "bucket":
            raise type(error)(f"{listed.note}\nNo file can be fetched from it in that state.", error.remedy) from None
        ui.remark(listed.note)
        _from_bucket(box, listed, sources, destination, force)
        return
    _from_box(box, agent, jobs, sources, destination, force)


def _from_box(box: Box, agent: Agent, jobs: list[Job], sources: Sequence[str], destination: str, force: bool) -> None:
    sources, destination = _as_meant(sources, destination, jobs)
    asked = [(source, wanted) for source in sources for wanted in _wanted(source, jobs)]
    if box.record.results and (removed := [wanted for _, wanted in asked if wanted.job.removed]):
        _fetch_stored(box, removed, destination, force, "'gpubox jobs --rm' has deleted the rest.")
        gone = {source for source, wanted in asked if wanted.job.removed}
        asked = [(source, wanted) for source, wanted in asked if not wanted.job.removed]
        if not (sources := [source for source in sources if source not in gone or source in dict(asked)]):
            return
    answers = agent.locate([(wanted.word, wanted.job.number) for _, wanted in asked]) if asked else []
    found = [(source, wanted, files) for (source, wanted), files in zip(asked, answers, strict=True) if files]
    located, of_jobs = {files.number: files for *_, files in found}, {source for source, *_ in found}
    for _, wanted, files in found:
        _refuse_ambiguous(wanted, files)
    paths = [source for source in sources if source not in of_jobs]
    remedy = f"To fetch other files, give their path from the box's home folder, such as {BOX_FOLDER}/results."
    listed = [replace(wanted, files=files.outputs, links=files.links) for _, wanted, files in found]
    listed = _with_files(listed, {one.job.number: _why_none_on_box(one.job) for one in listed}, remedy, bool(paths))
    names, placed = _placed(box, listed, destination)
    folders = {name: _narrowed(located[one.job.number], one) for name, one in placed.items()}
    remote = Remote(box.access, reuse=True)
    got = transfer.pull(remote, box.record.box_id, [*names, *paths], destination, force, folders)
    unpulled.note(box, got, located.values())


def _narrowed(files: JobFiles, wanted: _Wanted) -> JobFiles:
    """A file that the job has not changed is gone from its copy once it has ended, and is still in its code."""
    is_code = not wanted.has_own_folder and not wanted.chosen and files.code and wanted.job.is_finished
    return files.changed(outputs=wanted.files, folder=files.code if is_code else files.folder)


def _why_none_on_box(job: Job) -> str:
    if job.removed:
        return "'gpubox jobs --rm' has deleted them"
    if not job.started:
        return "it has not begun"
    if job.rehearse:
        return "it is a rehearsal, whose files are thrown away"
    if job.has_copy:
        return "it has created or changed none in its copy of the project"
    return "gpubox knows only those of a queued job, which has its own copy of the project, and those of run --keep"


def _from_bucket(box: Box, listed: job_cache.JobList, sources: Sequence[str], destination: str, force: bool) -> None:
    assert listed.unreachable
    remedy = "The bucket has only the files that each job kept."
    remedy += "" if box.is_destroyed else f" The rest is on the box. {listed.unreachable.remedy}"
    sources, destination = _as_meant(sources, destination, listed.jobs)
    try:
        asked = [one for source in sources for one in _wanted(source.removeprefix("./"), listed.jobs, is_needed=True)]
    except UserError as error:
        raise UserError(f"{error.cause} {error.remedy}", remedy) from None
    for one in (one for one in asked if not listed.is_saved(one.job) or one.job.state in ("running", "unknown")):
        ui.remark(f"The last copy of job {one.name} was not finished, so its files may be out of date.")
    _fetch_stored(box, asked, destination, force, remedy)


def _fetch_stored(box: Box, asked: list[_Wanted], destination: str, force: bool, remedy: str) -> None:
    results, jobs = Results(box), {one.job.number: one.job for one in asked}
    stored = {number: results.files(number) for number in jobs}
    contents = [_contents(one, stored[one.job.number]) for one in asked]
    known = {
        (one.job.number, name): file for one, own in zip(asked, contents, strict=True) for name, file in own.items()
    }
    asked = [replace(one, files=list(own), links=one.job.links) for one, own in zip(asked, contents, strict=True)]
    for one in (one for one in asked if not one.has_own_folder and not one.chosen):
        raise UserError(f"Job {one.name} {_lacks(one)}.", remedy)
    for job in (job for job in jobs.values() if job.left_out):
        more = job.left_out_count - len(job.left_out)
        shown = ", ".join(one_line(name, 100) for name in job.left_out) + (f" and {more:,} more" if more else "")
        ui.remark(f"The bucket lacks these files of job {job.name}, which are beyond the default of keep: {shown}.")
    reasons = {
        number: f"nothing that fits {', '.join(job.keep)} was copied" if job.keep else "it kept none"
        for number, job in jobs.items()
    }
    asked = _with_files(asked, reasons, remedy, has_other_sources=False)
    names, placed = _placed(box, asked, destination)
    files = {f"{name}/{file}": known[one.job.number, file] for name, one in placed.items() for file in one.files}
    owners = {name: Source(box.record.box_id, one.job.number) for name, one in placed.items()}
    got = from_bucket.pull(results, files, owners, names, destination, force)
    unpulled.note_from_bucket(box, got, [(job, stored[number]) for number, job in jobs.items()])


def _contents(wanted: _Wanted, stored: Mapping[str, StoredFile]) -> dict[str, StoredFile | str]:
    """Adds the job's links, as their targets. A link that the user's path leads through gives its contents instead."""
    found: dict[str, StoredFile | str] = dict(stored)
    for link, target in wanted.job.links.items():
        below = {link + name.removeprefix(target): file for name, file in stored.items() if _is_in(name, target)}
        if not wanted.has_own_folder and _is_in(posixpath.normpath(wanted.path), link):
            found |= below
        elif below and not any(_is_in(name, link) for name in stored):
            found[link] = posixpath.relpath(target, posixpath.dirname(link) or ".")
    return found


def _is_in(name: str, top: str) -> bool:
    return f"{name}/".startswith(f"{top}/")


def _wanted(source: str, jobs: list[Job], is_needed: bool = False) -> list[_Wanted]:
    """Empty for a source that begins with no word for jobs, unless one `is_needed`."""
    word, slash, path = source.partition("/")
    if not is_needed and not (word.strip(".") and selection.matching(jobs, word)):
        return []
    return [_Wanted(word, job, path or "." * len(slash)) for job in selection.select(jobs, [word or "/"])]


def _as_meant(sources: Sequence[str], destination: str, jobs: list[Job]) -> tuple[Sequence[str], str]:
    """`pull first second` means both jobs, and not the first in a folder with the other's name."""
    own = {source.partition("/")[0] for source in sources}
    are_jobs = all(selection.matching(jobs, word) for word in {*own, destination.partition("/")[0]})
    is_folder = destination.endswith("/") or destination in own or _SWEEP.fullmatch(destination)
    is_inner = "/" in destination and not _SEVERAL.fullmatch(destination.partition("/")[0])
    if are_jobs and not is_folder and not is_inner:
        return [*sources, destination], "./"
    return sources, destination


def _refuse_ambiguous(wanted: _Wanted, files: JobFiles) -> None:
    if files.is_also_a_path:
        word, job = wanted.word, wanted.job
        other = f"'{word}:*'" if _SWEEP.fullmatch(word) else job.name if word == str(job.number) else job.number
        raise UserError(
            f"{word} is both a job and a path in the box's home folder.",
            f"In its place, write {other} for the job, or ./{word} for the path.",
        )


def _lacks(wanted: _Wanted) -> str:
    return f"has no {wanted.path}. It has {', '.join(wanted.files[:_NAMES_SHOWN]) or 'no files'}"


def _with_files(
    asked: list[_Wanted], reasons: Mapping[int, str], remedy: str, has_other_sources: bool
) -> list[_Wanted]:
    """Leaves out the jobs that have nothing to give, and says so. Refuses if no source is left."""
    found, notes = [], []
    for one in asked:
        if one.chosen or (not one.has_own_folder and one.path != "." and not one.job.removed and one.job.started):
            found.append(one)
        elif one.files:
            notes.append(f"Job {one.name} {_lacks(one)}.")
        else:
            notes.append(f"Job {one.name} has no files: {reasons[one.job.number]}.")
    if notes and not found and not has_other_sources:
        raise UserError("\n".join(notes[:_NAMES_SHOWN]), remedy)
    for name, job in {one.name: one.job for one in asked}.items():
        if job.status:
            ui.remark(f"Job {name} has failed, with status {job.status}.")
        elif job.started and job.state != "ended":
            ui.remark(f"Job {name} has not finished: it is {job.state}.")
    for note in notes:
        ui.remark(note)
    return found


def _placed(box: Box, asked: list[_Wanted], destination: str) -> tuple[list[str], dict[str, _Wanted]]:
    """Returns the sources for the copy, and by the first part of each, its job with the files to take."""
    placed: dict[str, _Wanted] = {}
    jobs = [(Source(box.record.box_id, one.job.number), one) for one in asked if one.has_own_folder]
    folders = origins.folders_for(destination, {job: one.name for job, one in jobs}) if jobs else {}
    for job, one in jobs:
        earlier = placed[folders[job]].files if folders[job] in placed else ()
        placed[folders[job]] = replace(one, files=[*earlier, *one.chosen])
    moved = [f"job {one.job.number} goes to {name}" for name, one in placed.items() if name != one.name]
    if moved:
        ui.remark(indented_list("The folders of these jobs' names have other files, which stay:", moved, _NAMES_SHOWN))
    sources = list(placed)
    for one in (one for one in asked if not one.has_own_folder):
        # This name only shows in messages. No job and no folder of a job has a space in its name.
        placed[name := f"job {one.job.number}"] = one
        sources.append(f"{name}/{'' if one.path == '.' else one.path}")
    return sources, placed
