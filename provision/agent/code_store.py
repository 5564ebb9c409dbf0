"""Frozen versions of the project's code, from which jobs get their copies.

code/ID/ has the files, and code/ID.json their listing. A file that has not changed is shared with the version before.
The largest files are hard links to those in ~/project, which a sync replaces and never rewrites.
"""

from __future__ import annotations

import functools
import glob
import json
import os
import shutil
from contextlib import suppress
from typing import Any, Dict, List

import paths
import sync_manifest
import textfiles
import trees
from sync_manifest import FOLDER, LINK, path_of, stamp_of
from trees import at

TOP = paths.state(paths.HOME, "code")
#: So much of a version is copied, smallest files first. An editor on the box may rewrite those in place.
_COPIED_BYTES = 32_000_000
#: For each name, the file's size and time, and a text that stands for its contents.
Listing = Dict[str, List[Any]]


def folder_of(code: str) -> str:
    return f"{TOP}/{code}"


def listing(code: str) -> Listing:
    return dict(textfiles.read_json(f"{TOP}/{code}.json"))


def digest_in(entry: list[Any]) -> str:
    """The sync's digest of a listed file. For one that was changed on the box, it is some other text."""
    key = str(entry[2])
    return key if key.startswith(LINK) else key.partition(" ")[0]


def _sources() -> dict[str, tuple[bytes, str]]:
    """Where each of the user's files is, and what stands for its contents. A link has only the latter."""
    synced, found = sync_manifest.saved(), {}
    for name, entry in (sync_manifest.pending() or synced).items():
        digest = entry["digest"]
        key = digest if digest.startswith(LINK) else f"{digest} {entry.get('executable')}"
        if digest.startswith(LINK):
            found[name] = b"", key
        elif os.path.exists(held := sync_manifest.pending_path(entry)):
            found[name] = held, key
        elif digest != FOLDER and os.path.isfile(path_of(name)):
            is_as_sent = stamp_of(name) == synced.get(name, {}).get("stamp")
            found[name] = path_of(name), key if is_as_sent else stamp_of(name)
    # The project's install may have built modules beside its code, which cannot be imported without them.
    for folder in {os.path.dirname(name) for name in found if name.endswith(".py")}:
        for name in trees.children(paths.PROJECT, folder):
            if name.endswith((".so", "version.py")) and name not in synced and os.path.isfile(path_of(name)):
                found.setdefault(name, (path_of(name), str(trees.stamp(path_of(name)))))
    return found


def _is_shared(path: bytes, name: str) -> bool:
    with suppress(OSError):
        return os.path.samestat(os.lstat(path), os.lstat(path_of(name)))
    return False


def freeze(new: str, is_project_in_use: bool) -> str:
    """Returns the id of a version that has the user's files: the latest, or else `new`. Empty if none was synced.

    A job in ~/project may rewrite any file there, so none is shared while one runs. The caller holds the sync's lock.
    """
    if not (sources := _sources()):
        return ""
    last = os.path.basename(max(glob.glob(glob.escape(TOP) + "/*.json"), key=os.path.getmtime, default=""))[:-5]
    before, old = listing(last), folder_of(last)
    same = {
        name
        for name, (_, key) in sources.items()
        if before.get(name) == [*trees.stamp(at(old, name)), key]
        and not (is_project_in_use and _is_shared(at(old, name), name))
    }
    if same == set(sources) == set(before):
        return last
    shutil.rmtree(top := folder_of(new), ignore_errors=True)
    for folder in {os.path.dirname(name) for name in sources}:
        os.makedirs(at(top, folder), exist_ok=True)
    sizes = {name: sum(trees.stamp(source)[:1]) for name, (source, _) in sources.items()}
    found, total = {}, 0
    with sync_manifest.keeping_stamps(list(sources)):
        for name in sorted(sources, key=sizes.__getitem__):
            (source, key), target = sources[name], at(top, name)
            total += sizes[name]
            if key.startswith(LINK):
                os.symlink(_link_target(name, key[len(LINK) :]), target)
            elif name in same:
                trees.link(at(old, name), target)
            elif total > _COPIED_BYTES and not (is_project_in_use and source == path_of(name)):
                trees.link(source, target)
            else:
                trees.copy(source, target)
            found[name] = [*trees.stamp(target), key]
    textfiles.write(f"{top}.json", json.dumps(found))
    return new


def _link_target(name: str, target: str) -> bytes:
    """A link that leads out of the home folder must lead to the same place from a copy."""
    inner = os.path.normpath(os.path.join(os.path.dirname(name), target))
    return os.path.normpath(path_of(inner)) if inner.split("/")[:2] == ["..", ".."] else target.encode("latin-1")


@functools.lru_cache(None)
def changed_file(code: str) -> str:
    """The name of a file that has been rewritten through its link in ~/project, if there is one."""
    top = folder_of(code)
    return next((name for name, entry in listing(code).items() if trees.stamp(at(top, name)) != entry[:2]), "")


def unshare(codes: set[str]) -> None:
    """Gives ~/project files of its own in place of those that it shares with these versions."""
    for code in codes:
        shared = [name for name in listing(code) if _is_shared(at(folder_of(code), name), name)]
        with sync_manifest.keeping_stamps(shared):
            for name in shared:
                trees.copy(path_of(name), path_of(sync_manifest.DRAFT))
                os.rename(path_of(sync_manifest.DRAFT), path_of(name))


def remove_unused(used: set[str]) -> None:
    for name in os.listdir(TOP) if os.path.isdir(TOP) else []:
        if name.partition(".")[0] not in used:
            trees.remove(at(TOP, name))
