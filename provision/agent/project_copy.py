"""A job's own copy of the project, so that its code does not change while it waits or runs.

Where it can, the box lays the job's folder over the frozen code with overlayfs, which copies a file only when the job
writes to it. Elsewhere the code is copied. Either way, only what the job has written is left at its end.
"""

from __future__ import annotations

import glob
import json
import os
import re
import subprocess
import time
from contextlib import suppress

import batches
import code_store
import inputs
import job_files
import job_processes
import job_store
import paths
import sync_manifest
import textfiles
import trees
from job_files import copy_folder
from job_store import Job
from paths import HOME, PROJECT
from sync_manifest import path_of
from trees import at

_SITE = "/lib/python*/site-packages/"
#: Less code than this is simply copied, unless the job has inputs to protect.
_COPIED_BYTES = 4_000_000
_RETRY = "'gpubox jobs --retry' queues the job again, with your files as they are now."


def make(job: Job) -> None:
    """Makes the job's copy, once. A job that starts again finds its files as it left them."""
    code, top = job.order.get("code"), copy_folder(job)
    if code and (name := code_store.changed_file(code)):
        raise OSError(f"{name} was rewritten in ~/project after the job was queued. {_RETRY}")
    if job.has("copied"):
        if job.has("layered") and not _mount(job):
            raise OSError("its copy of the project cannot be mounted again.")
        return
    if not code and not job.order.get("copy"):
        return
    unmount(job)
    for name in ("home", "project", "inputs", "layered", "git"):
        trees.remove(job.path(name).encode())
    if code:
        _build(job, code)
    else:  # Release 0.4.0 froze the code in the batch's folder.
        _copy_code(os.path.join(batches.folder_of(job.order), "project"), top)
    os.makedirs(job_files.working_folder(job), exist_ok=True)
    job.mark("copied")
    # A file that the job changes must get a later time, and the clock of files is coarse.
    time.sleep(0.02)


def _copy_code(source: str, top: bytes) -> None:
    """A file that is there already stays."""
    trees.remove(draft := top + b".new")
    subprocess.run(["cp", "-a", "--reflink=auto", source, draft], check=True)
    if os.path.isdir(top):
        subprocess.run(["cp", "-al", "--remove-destination", top + b"/.", draft], check=True)
        trees.remove(top)
    os.rename(draft, top)


def _build(job: Job, code: str) -> None:
    top, listing = copy_folder(job), code_store.listing(code)
    os.makedirs(top)
    os.symlink("home/project", job.path("project"))
    for name in trees.children(HOME, ""):
        if name != "project":
            trees.point(at(HOME, name), at(job.path("home"), name))
    inherited = _inherit(job, listing)
    repositories = textfiles.read_json(batches.git_file(job.order))
    taken, stale = {*listing, *inherited, *(folder + ".git" for folder in repositories)}, sync_manifest.saved()
    folders = {parent for name in taken for parent in trees.parents_of(name)}
    # A job with no folder of its own sees all that ~/project has, but for the code there.
    tops = inputs.names() if job.order.get("copy") else trees.children(PROJECT, "")
    leaves, opened = inputs.spread(
        tops, folders, lambda name: name in taken or (name in stale and not os.path.isdir(path_of(name)))
    )
    leaves = [name for name in leaves if taken.isdisjoint(trees.parents_of(name)) and not _is_git_of_project(name)]
    for name in opened:
        os.makedirs(at(top, name), exist_ok=True)
    is_own = bool(job.order.get("copy"))
    files = [name for name in leaves if is_own and os.path.isfile(path_of(name))]
    is_worth_it = bool(files) or sum(entry[0] for entry in listing.values()) > _COPIED_BYTES
    # A cluster's workers read the head's disk over SFTP, where a mount may not show.
    may_mount = is_worth_it and job_processes.has_units() and not os.path.exists(paths.CLUSTER_NODES)
    os.mkdir(lower := job.path("inputs"))
    layered = {name for name in files if may_mount and _hard_link(name, lower)}
    if may_mount and _mount(job):
        job.mark("layered")
    else:
        layered = set()
        _copy_code(code_store.folder_of(code), top)
    _check_inputs(job, [name for name in files if name not in layered])
    private = set() if is_own else _results_in_project(job)
    for name in (name for name in leaves if name not in layered):
        (trees.copy if path_of(name) in private else trees.point)(path_of(name), at(top, name))
    leaves += _check_out(job, repositories, listing) if repositories else []
    # The files of an attempt that this job resumes are its own.
    given = leaves + ([] if job.order.get("filesOf") == job.order.get("retryOf") else inherited)
    textfiles.write(job.path("given.json"), json.dumps({name: trees.stamp(at(top, name)) for name in given}))
    textfiles.write(job.path("linked.json"), json.dumps(dict.fromkeys(leaves, True)))


def _is_git_of_project(name: str) -> bool:
    """That one follows the syncs, so it would not keep saying the job's commit."""
    if os.path.basename(name) != ".git":
        return False
    import git_folders  # Other jobs start faster without it.

    return git_folders.is_pointer(path_of(name))


def _check_out(job: Job, repositories: dict[str, object], listing: code_store.Listing) -> list[str]:
    """Gives the copy repositories of its own, and returns the names of their `.git`, which are no results."""
    import git_folders

    top = copy_folder(job)

    def digest_of(name: str) -> str:
        entry = listing.get(name, [])
        return code_store.digest_in(entry) if entry and trees.stamp(at(top, name)) == entry[:2] else ""

    return git_folders.place(repositories, top, job.path("git"), digest_of)


def _hard_link(name: str, lower: str) -> bool:
    with suppress(OSError):  # The input may be on another disk.
        os.makedirs(os.path.dirname(at(lower, name)), exist_ok=True)
        os.link(os.path.realpath(path_of(name)), at(lower, name))
        return True
    return False


def _check_inputs(job: Job, names: list[str]) -> None:
    """A job can write through a link. The later jobs of its sweep must not take that for their input."""
    if not names:
        return
    found = {name: [(status := os.stat(path_of(name))).st_ino, status.st_mtime_ns] for name in names}
    with job_store.locked(HOME):
        if not (first := textfiles.read_json(path := batches.folder_of(job.order) + "/inputs.json")):
            textfiles.write(path, json.dumps(found))
    for name, (inode, modified) in first.items():
        if name in found and found[name][0] == inode and found[name][1] != modified:
            raise OSError(f"the input {name} has been rewritten since the first job of this sweep began. {_RETRY}")


def _results_in_project(job: Job) -> set[bytes]:
    """The files that this job or one in ~/project keeps. Through a link, the one would write the other's results."""
    return {
        path
        for one in (job, *job_store.in_project(HOME))
        if (inner := job_files.folder_in_project(one)) is not None
        for path in job_files.matching(one, path_of(inner).rstrip(b"/"))
    }


def _left_by(job: Job) -> dict[str, bytes]:
    """Where the files are that a finished job has left, by their names in the project."""
    top, inner = job_files.top_folder(job), job_files.folder_in_project(job) or ""
    if job.order.get("copy"):
        earlier = set(textfiles.read_json(job.path("given.json"))) - set(textfiles.read_json(job.path("linked.json")))
        names = {*job_files.changes_in_copy(job), *earlier}
        return {name: at(top, name) for name in names if os.path.lexists(at(top, name))}
    found = {}
    for name, stamp in textfiles.read_json(job.path("sealed.json")).get("files", {}).items():
        whole = os.path.join(inner, name)
        places = [at(top, name), at(copy_folder(job), whole), path_of(whole)]
        if not (same := [path for path in places if trees.stamp(path) == stamp]):
            raise OSError(f"{name} has changed since job {job.number} wrote it. Only --keep saves a file that large.")
        found[whole] = same[0]
    return found


def _not_handed_over(job: Job) -> dict[str, bytes]:
    """The files of a plain job that are still in its copy. Each of the others has become a link to ~/project."""
    found = {name: at(copy_folder(job), name) for name in job_files.changes_in_copy(job)}
    return {name: path for name, path in found.items() if os.path.realpath(path) != os.path.realpath(path_of(name))}


def _predecessor(job: Job) -> Job | None:
    return job_store.find(HOME, str(job.order["filesOf"])) if "filesOf" in job.order else None


def _inherit(job: Job, listing: code_store.Listing) -> list[str]:
    """Copies what the job of --in or --resume has left. The user's later edit of a file wins over that job's."""
    earlier = _predecessor(job)
    # A job that failed before it began has left just what it was to start with.
    while earlier and not earlier.has("began") and not earlier.has("copied"):
        earlier = _predecessor(earlier)
    if not earlier:
        return []
    before, names = code_store.listing(earlier.order.get("code", "")), []
    # A plain job sees what ~/project has anyway.
    for name, path in (_left_by if job.order.get("copy") else _not_handed_over)(earlier).items():
        if name not in listing or listing[name][2:] == before.get(name, [])[2:]:
            trees.copy(path, target := at(copy_folder(job), name))
            # A link such as `latest` must not lead back into the earlier job's files.
            if os.path.islink(target) and os.readlink(target).startswith(old := copy_folder(earlier) + b"/"):
                trees.point(copy_folder(job) + os.readlink(target)[len(old) - 1 :], target)
            names.append(name)
    return names


def _mount(job: Job) -> bool:
    """The copy's own folder takes the changes, so they are still there when it is not mounted."""
    top = copy_folder(job).decode()
    if os.path.ismount(top):
        return True
    os.makedirs(work := job.path("overlay"), exist_ok=True)
    layers = f"lowerdir={code_store.folder_of(job.order['code'])}:{job.path('inputs')},upperdir={top},workdir={work}"
    # With metacopy, a file whose mode the job has changed would be left without its contents.
    options = f"{layers},index=off,metacopy=off,redirect_dir=off"
    return not job_processes.as_root("mount", "-t", "overlay", "-o", options, "gpubox-job", top)[0]


def unmount(job: Job) -> None:
    if os.path.ismount(top := copy_folder(job).decode()):
        job_processes.as_root("umount", "--lazy", top)
    # The kernel has made the files there, so they belong to root.
    if job.has("overlay/work") and not os.path.ismount(top):
        job_processes.as_root("rm", "-rf", "--one-file-system", job.path("overlay/work"))
    # A rehearsal removes its own layers, unless it is killed.
    if job.has("rehearsal"):
        layers = job.path("rehearsal"), f"{paths.SCRATCH_LAYERS}{job.number}"
        job_processes.as_root("rm", "-rf", "--one-file-system", *layers)


def release(job: Job) -> None:
    """Removes from the copy of a finished job all that the job has not written, but for what --keep names."""
    code, top = job.order.get("code"), copy_folder(job)
    if not code or not job.has("copied") or job.has("released"):
        return
    listing, given = code_store.listing(code), textfiles.read_json(job.path("given.json"))
    linked, kept = (
        textfiles.read_json(job.path("linked.json")),
        set(job_files.matching(job, job_files.working_folder(job))),
    )
    unmount(job)
    if os.path.ismount(top):
        return
    earlier = _predecessor(job)
    for folder, _, _ in os.walk(top, topdown=False):
        for path in (os.path.join(folder, name) for name in os.listdir(folder)):
            name, stamp = path[len(top) + 1 :].decode("latin-1"), trees.stamp(path)
            is_unchanged = stamp == (given[name] if name in linked else listing.get(name, [])[:2])
            # overlayfs notes a deleted file as a device.
            is_device = not (os.path.islink(path) or os.path.isfile(path) or os.path.isdir(path))
            if is_unchanged or is_device or path.endswith(b"/__pycache__"):
                trees.remove(path)
            elif earlier and os.path.isfile(path) and trees.stamp(twin := at(copy_folder(earlier), name)) == stamp:
                trees.link(twin, path)
        if folder != top and not os.listdir(folder):
            os.rmdir(folder)
    for name in listing:
        if at(top, name) in kept and not os.path.lexists(at(top, name)):
            trees.copy(at(code_store.folder_of(code), name), at(top, name))
    for name in trees.children(job.path("home"), ""):
        if os.path.islink(path := at(job.path("home"), name)):
            os.unlink(path)
    for name in ("inputs", "overlay", "git"):
        trees.remove(job.path(name).encode())
    inherited = {name: stamp for name, stamp in given.items() if name not in linked}
    textfiles.write(job.path("given.json"), json.dumps(inherited))
    os.remove(job.path("linked.json"))
    job.mark("released")


def import_paths(job: Job, environment: str, own: str) -> list[str]:
    """The project is installed as editable, so Python would import it from ~/project. These paths lead to the copy.

    `own` is the user's PYTHONPATH, which comes last. Empty if the job can do with that as it is.
    """
    has_copy = job.order.get("copy") or job.order.get("code")
    # A cluster's worker may have missed a sync, so it imports what the head has.
    if not has_copy and not os.path.exists(paths.CLUSTER_NODES):
        return []
    inside, found = re.escape(PROJECT) + r"((?:/[^'\n]*)?)", []
    for path in sorted(glob.glob(environment + _SITE + "*.pth")):
        found += re.findall(f"(?m)^{inside}$", textfiles.read(path))
    # setuptools names each package's own folder or file, in a dictionary.
    for path in sorted(glob.glob(environment + _SITE + "__editable__*finder.py")):
        for line in re.findall("(?m)^MAPPING.*", textfiles.read(path)):
            found += [package.rpartition("/")[0] for package in re.findall(f"'{inside}'", line)]
    top = copy_folder(job).decode() if has_copy else PROJECT
    others = [re.sub(f"^{re.escape(PROJECT)}(?=/|$)", lambda _: top, path) for path in own.split(":") if own]
    return [top + rest for rest in sorted(set(found), key=found.index)] + others
