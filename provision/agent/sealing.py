"""Makes the results of a finished job permanent, and frees a job's files when the user asks."""

from __future__ import annotations

import json
import os
import shutil
import time
from contextlib import suppress

import code_store
import job_files
import job_store
import job_variables
import metric_files
import paths
import project_copy
import sync_manifest
import textfiles
import trees
from job_store import Job
from paths import HOME
from refusal import refuse
from sync_manifest import path_of
from trees import at

#: Beside what --keep names, so much of what a job wrote in a shared folder is saved: metrics, then the smallest.
_SMALL_FILES_BYTES = 32_000_000


def seal(job: Job) -> None:
    """Copies the results of a job that shares its folder, since the next job there may write to the same names."""
    if job.order.get("copy") or not job.has("began") or job.has("sealed.json"):
        return
    top, kept = job_files.top_folder(job), {name.decode("latin-1") for name in job_files.kept(job)}
    names = [name.decode("latin-1") for name in job_files.written(job)]
    sources = {name: os.path.realpath(at(top, name)) if name in kept else at(top, name) for name in names}
    stamps = {name: stamp for name in names if (stamp := trees.stamp(sources[name]))}
    total = 0
    kinds = {name: metric_files.kind_of(name.encode("latin-1")) for name in stamps}
    for name in sorted(stamps, key=lambda name: (not kinds[name], stamps[name])):
        # No program rewrites an event file, so a link saves one of any size.
        is_events = kinds[name] == "events"
        total += 0 if name in kept or is_events else stamps[name][0]
        if name in kept or is_events or total <= _SMALL_FILES_BYTES:
            target = at(job.path("files"), name)
            with suppress(OSError):
                # A copy that fills the disk would harm the other jobs.
                has_room = shutil.disk_usage(job.folder).free > 2 * stamps[name][0]
                (trees.copy if has_room and not is_events else trees.link)(sources[name], target)
                stamps[name] = trees.stamp(target)
    textfiles.write(job.path("sealed.json"), json.dumps({"kept": sorted(kept & set(stamps)), "files": stamps}))
    if job.order.get("code"):
        _hand_over(job)
    elif job_files.folder_in_project(job) is not None and not job.order.get("server"):
        _tell_the_others(job, {"span": [os.stat(job.path("began")).st_mtime, time.time()]})
    job_store.leave_project(job)


def _tell_the_others(job: Job, note: dict[str, object]) -> None:
    for other in job_store.in_project(HOME):
        if other.number != job.number:
            with open(other.path("foreign"), "a") as file:
                file.write(json.dumps(note) + "\n")


def _hand_over(job: Job) -> None:
    """Moves what a plain job has made in a copy to ~/project, where the next one expects it.

    Code stays as it is there, and so does a file that a job which still runs there has written.
    """
    top, synced, left = job_files.copy_folder(job), sync_manifest.saved(), []
    given = textfiles.read_json(job.path("given.json"))
    made = {name: trees.stamp(at(top, name)) for name in job_files.changes_in_copy(job)}
    others, places = [other for other in job_store.in_project(HOME) if other.has("began")], list(map(path_of, made))
    in_use = {path for other in others for path in job_files.changed_since_start(other, places)}
    # On a full disk this fails, and nothing is moved that the others could take for their own.
    _tell_the_others(job, {"files": made})
    for name in made:
        try:
            if name in synced or path_of(name) in in_use or (os.path.lexists(path_of(name)) and name not in given):
                raise FileExistsError
            trees.link(at(top, name), path_of(name))
            trees.point(path_of(name), at(top, name))
        except OSError:
            left.append(name)
    if left:
        with open(job.path("log"), "ab") as log:
            shown = ", ".join(left[:5]).encode("latin-1")
            log.write(b"--- ~/project has other files with these names, so they stay in %s: %s\n" % (top, shown))


def finish(job: Job) -> None:
    """For a job that will not run again, and has no process left."""
    with suppress(OSError):  # The disk may be full, or the user may have deleted the job's folder.
        seal(job)
    job_store.leave_project(job)
    with suppress(OSError):
        project_copy.release(job)
    if os.path.exists(paths.state(HOME, "fetched/spared")):
        import fetched  # Most boxes never need it.

        fetched.start_fetcher()


def remove_files(jobs: list[Job]) -> None:
    """The record and the log stay."""
    with job_store.locked(HOME):
        everyone = job_store.all_jobs(HOME)
        needs = {other.order.get("filesOf"): other.number for other in everyone if other.is_open}
        for job in jobs:
            if job.is_open or job.supervisor:
                refuse(f"Job {job.number} has not ended, so no files were removed.\nCancel it first.")
            if job.number in needs:
                refuse(f"Job {needs[job.number]} needs the files of job {job.number}.\nWait for it, or cancel it.")
        for job in jobs:
            project_copy.unmount(job)
            job.mark("removed")
            job_variables.remove(job)
    try:
        for job in jobs:
            for name in ("sealed.json", "copied", "given.json", "home", "project", "files", "inputs", "overlay", "git"):
                trees.remove(job.path(name).encode())
    except OSError as error:
        refuse(f"Cannot remove {os.fsdecode(error.filename)}: {error.strerror}.\nRemove it with sudo on the box.")
    with sync_manifest.locked():
        code_store.remove_unused(
            {job.order.get("code", "") for job in job_store.all_jobs(HOME) if not job.has("removed")}
        )
