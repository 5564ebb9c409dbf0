"""Where a job runs, and which files it has made. Paths are bytes, so that they mean the same under every locale.

In a job's folder:

project/     its copy of the project, if it has one. Once it has finished, only what it wrote is left there.
git/         the repositories of that copy, until the job has finished
given.json   the files in that copy that are neither code nor its own: inputs, `.git`, and those of an earlier job
files/       for a job that shares its folder with others, a copy of its results as they were at its end
sealed.json  the names of those results
began        a mark whose time is the job's first start
foreign      a line for each time that another job wrote in ~/project while this one ran there
"""

from __future__ import annotations

import fnmatch
import os
import re
from contextlib import suppress
from typing import Iterator

import code_store
import inputs
import job_store
import paths
import sync_manifest
import textfiles
import trees
from job_store import Job
from trees import at


def copy_folder(job: Job) -> bytes:
    """In that of a job with `code`, `..` leads to what the home folder has. `project` is then a link to it."""
    return job.path("home/project" if job.order.get("code") else "project").encode()


def top_folder(job: Job) -> bytes:
    """The folder that the names of the job's outputs are relative to."""
    if job.order.get("copy"):
        return copy_folder(job)
    return job.path("files").encode() if job.has("sealed.json") or job.has("removed") else working_folder(job)


def folder_in_project(job: Job) -> str | None:
    """The name of the job's working folder in the project, which is empty for its top. None if it is outside."""
    folder = os.path.normpath(os.path.join(paths.HOME, job.order["folder"])) + "/"
    is_inside = folder.startswith(paths.PROJECT + "/")
    return folder[len(paths.PROJECT) + 1 : -1].encode().decode("latin-1") if is_inside else None


def working_folder(job: Job) -> bytes:
    inner = folder_in_project(job)
    if inner is not None and (job.order.get("copy") or job.order.get("code")):
        return at(copy_folder(job), inner).rstrip(b"/")
    return os.path.normpath(os.path.join(paths.HOME, job.order["folder"])).encode()


def walk(path: bytes, hidden: bool = True) -> Iterator[bytes]:
    """The files at or below the path. A link is followed only if it is the path itself."""
    if os.path.isfile(path):
        yield path
    for folder, folders, files in os.walk(path):
        folders[:] = [name for name in folders if name != b"__pycache__" and (hidden or not name.startswith(b"."))]
        yield from (os.path.join(folder, name) for name in files if hidden or not name.startswith(b"."))


def _matches(name: bytes, pattern: bytes) -> bool:
    """A pattern with no slash matches at any depth, but not in a hidden folder. A folder matches all its files."""
    parts = name.split(b"/")
    if b"/" in pattern:
        wanted = (pattern, pattern.replace(b"**/", b""))
        return any(fnmatch.fnmatchcase(b"/".join(parts[: n + 1]), p) for n in range(len(parts)) for p in wanted)
    for part in parts:
        if part.startswith(b".") and not pattern.startswith(b"."):
            return False
        if fnmatch.fnmatchcase(part, pattern):
            return True
    return False


def matching(job: Job, here: bytes) -> list[bytes]:
    """The files below a folder that fit the job's --keep, whoever has written them."""
    found: set[bytes] = set()
    for pattern in map(str.encode, job.order.get("keep", [])):
        fixed = re.sub(b"[^/]*[*?[].*", b"", pattern)
        starts = {os.path.join(here, fixed).rstrip(b"/")} | (set() if b"/" in pattern else {here})
        files = (path for start in starts for path in walk(start))
        found.update(path for path in files if _matches(path[len(here) + 1 :], pattern) and os.path.isfile(path))
    return sorted(found)


def kept(job: Job) -> list[bytes]:
    """The files that --keep names, except those that were there before the job and are not the project's own."""
    if job.has("removed") or not job.order.get("keep"):
        return []
    if job.has("sealed.json"):
        # On a full disk a result is only linked, and a later job may have rewritten it.
        sealed = textfiles.read_json(job.path("sealed.json"))
        names = [name for name in sealed["kept"] if trees.stamp(at(top_folder(job), name)) == sealed["files"][name]]
        return [name.encode("latin-1") for name in names]
    top, files = top_folder(job), matching(job, working_folder(job))
    if is_in_a_copy(job):
        given, start = textfiles.read_json(job.path("given.json")), len(copy_folder(job)) + 1
        files = [path for path in files if not _is_given(job, given, path[start:].decode("latin-1"))]
    elif files and job.has("began"):
        synced, made = set(map(sync_manifest.path_of, sync_manifest.saved())), set(changed_since_start(job, files))
        files = [path for path in files if path in made or path in synced]
    return [path[len(top) + 1 :] for path in files]


def is_in_a_copy(job: Job) -> bool:
    return bool(job.order.get("copy") or job.order.get("code")) and folder_in_project(job) is not None


def _is_given(job: Job, given: dict[str, list[int]], name: str) -> bool:
    return any(given.get(one) == trees.stamp(at(copy_folder(job), one)) for one in (*trees.parents_of(name), name))


def changed_since_start(job: Job, files: list[bytes], alone: bool = False) -> Iterator[bytes]:
    """With `alone`, a file does not count if another job in ~/project may have been the last to write it."""
    notes = [textfiles.parse_json(line) for line in textfiles.read(job.path("foreign")).splitlines()]
    foreign = {sync_manifest.path_of(name): stamp for note in notes for name, stamp in note.get("files", {}).items()}
    spans = [note["span"] for note in notes if "span" in note and alone]
    for other in job_store.in_project(paths.HOME) if alone else []:
        if other.number != job.number and other.has("began") and not other.order.get("server"):
            spans.append([os.stat(other.path("began")).st_mtime, float("inf")])
    began = os.stat(job.path("began")).st_mtime
    for path in files:
        with suppress(OSError):  # The job may have just removed it.
            changed = os.lstat(path).st_ctime
            is_shared = any(start <= changed <= end for start, end in spans)
            if changed >= began and not is_shared and foreign.get(path) != trees.stamp(path):
                yield path


def changes_in_copy(job: Job) -> list[str]:
    """The names of the files and links that the job has made or changed in its copy of the project."""
    top = copy_folder(job)
    if not job.has("copied"):
        return []
    if code := job.order.get("code"):
        known = {name: entry[:2] for name, entry in code_store.listing(code).items()}
        known.update(textfiles.read_json(job.path("given.json")))
        return [name for name in trees.names(top) if trees.stamp(at(top, name)) not in (known.get(name), [])]
    # A job of release 0.4.0 has a whole copy, which was made just before that mark.
    copied, found = os.stat(job.path("copied")).st_mtime, []
    for name in trees.names(top):
        with suppress(OSError):
            found += [name] if os.lstat(at(top, name)).st_ctime > copied else []
    return found


def written(job: Job) -> list[bytes]:
    """The files and links that the job itself has written, as far as that is known, and those that --keep names."""
    top, inner = top_folder(job), folder_in_project(job)
    if job.has("removed"):
        return []
    if job.has("sealed.json"):
        files = textfiles.read_json(job.path("sealed.json"))["files"]
        return sorted(name.encode("latin-1") for name in files if trees.stamp(at(top, name)) == files[name])
    found: list[bytes] = []
    if is_in_a_copy(job):
        found = [at(copy_folder(job), name) for name in changes_in_copy(job)]
    elif inner is not None and job.has("began") and not job.order.get("server"):
        synced, skipped = sync_manifest.saved(), {*inputs.names(), ".git", ".venv"}
        names = trees.names(
            paths.PROJECT, lambda name: name in skipped or name.endswith("/.git"), inner and inner + "/"
        )
        own = (
            name for name in names if name not in synced or sync_manifest.stamp_of(name) != synced[name].get("stamp")
        )
        files = list(map(sync_manifest.path_of, own))
        found = list(changed_since_start(job, files, alone=True))
    return sorted({*kept(job), *(path[len(top) + 1 :] for path in found if path.startswith(top + b"/"))})


def outputs(job: Job) -> list[bytes]:
    """What `pull` takes: all that the job has written in a copy that is its own, and the files that --keep names."""
    return written(job) if job.order.get("copy") else kept(job)


def links(job: Job, names: list[bytes]) -> dict[str, str]:
    """Those of the names that are links to a place in the job's folder, such as `latest`, with that place's name."""
    top = top_folder(job)
    inside = os.path.realpath(top) + b"/"
    targets = {name: os.path.realpath(path) for name in names if os.path.islink(path := os.path.join(top, name))}
    return {
        name.decode("latin-1"): target[len(inside) :].decode("latin-1")
        for name, target in targets.items()
        if target.startswith(inside)
    }
