"""Makes a folder of synced files a git checkout of the user's commit, from what git_store.py has.

Its `.git` is a file that points to the repository, as a submodule's is. So nothing that walks the project meets git's
own files. The path is relative, since a cluster's workers see the home folder elsewhere.
"""

from __future__ import annotations

import json
import os
import re
import stat
import struct
from typing import Any, Callable, Iterable

import git_store
import paths
import sync_manifest
import textfiles
import trees
from trees import at

#: gpubox/files/transfer/sides.py knows this too.
_POINTER = re.compile(r"gitdir: .*/git/gpubox-[0-9a-f]{12}\n")
_PLACED = git_store.TOP + "/placed.json"
_SUBMODULE = "160000"
#: The flags of an entry in the index, as git's gitformat-index has them.
_ASSUME_VALID, _EXTENDED = 0x8000, 0x4000
_MORE_FLAGS = {"absent": 0x4000, "intended": 0x2000}
#: A copy of a file has only its size and time in common with it. Looking for renames takes objects that we may lack.
_CONFIG = """\
[core]
	checkStat = minimal
	trustctime = false
	autocrlf = {autocrlf}
	safecrlf = false
[status]
	showUntrackedFiles = {untracked}
[diff]
	renames = false
	autoRefreshIndex = {refresh}
[gc]
	auto = 0
"""


def is_pointer(path: bytes) -> bool:
    """Whether it is a `.git` of ours. Any other is the user's, and stays as it is."""
    is_file = path.endswith(b"/.git") and os.path.isfile(path) and not os.path.islink(path)
    return is_file and bool(_POINTER.fullmatch(textfiles.read(os.fsdecode(path))))


def place(repositories: dict[str, Any], top: bytes, store: str, digest_of: Callable[[str], str]) -> list[str]:
    """Returns the names of the `.git` files. `store` is a folder named git. `digest_of` is empty for a changed file."""
    placed = []
    for folder, one in repositories.items():
        pointer, own = at(top, folder + ".git"), _folder_of(store, folder)
        parents = [at(top, parent) for parent in trees.parents_of(folder)]
        is_free = not os.path.lexists(pointer) or is_pointer(pointer)
        if is_free and all(os.path.isdir(parent) and not os.path.islink(parent) for parent in parents):
            _make(own, one, top, folder, digest_of)
            _write(pointer, b"gitdir: %s\n" % _relative(own, os.path.dirname(pointer)))
            placed.append(folder + ".git")
    return placed


def place_in_project(checkouts: str, entries: dict[str, Any], kept: Iterable[str]) -> None:
    """Follows a sync, with its fingerprint of the checkouts, its manifest, and the names that the box has changed."""
    before = textfiles.read_json(_PLACED)
    if not checkouts and not before:
        return

    def state(folders: list[str]) -> str:
        """Changes with the synced files, and when git has changed a repository on the box."""
        stamps = [sync_manifest.stamp_of(name) for name in sorted(kept)]
        for folder in folders:
            own = _folder_of(git_store.TOP, folder)
            seen = [sync_manifest.path_of(folder + ".git"), *(at(own, name) for name in ("HEAD", "logs/HEAD", "index"))]
            stamps += [str(trees.stamp(path)) for path in seen]
        stamps += [entry.get("stamp", "") for entry in entries.values()]
        return git_store.hashed(" ".join([checkouts, *stamps]).encode(), "")

    def digest_of(name: str) -> str:
        entry = entries.get(name, {})
        return str(entry["digest"]) if sync_manifest.stamp_of(name) == entry.get("stamp") else ""

    if before.get("state") == state(before.get("folders", [])):
        return
    repositories = textfiles.read_json(git_store.SAVED) if checkouts else {}
    for folder in set(before.get("folders", [])) - set(repositories):
        if is_pointer(pointer := sync_manifest.path_of(folder + ".git")):
            os.unlink(pointer)
    place(repositories, os.fsencode(paths.PROJECT), git_store.TOP, digest_of)
    textfiles.write(_PLACED, json.dumps({"state": state(list(repositories)), "folders": list(repositories)}))


def _folder_of(store: str, folder: str) -> bytes:
    return at(store, "gpubox-" + git_store.hashed(folder.encode("latin-1"), "")[:12])


def _relative(path: bytes, start: bytes) -> bytes:
    return os.path.relpath(os.path.realpath(path), os.path.realpath(start))


def _write(path: bytes, contents: bytes) -> None:
    """A job may be reading it. An index must be newer than the files in it, so only other files are spared."""
    if os.path.isfile(path) and not path.endswith(b"/index"):
        with open(path, "rb") as old:
            if old.read() == contents:
                return
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(draft := at(os.path.dirname(path), sync_manifest.DRAFT), "wb") as file:
        file.write(contents)
    os.rename(draft, path)


def _make(own: bytes, one: dict[str, Any], top: bytes, folder: str, digest_of: Callable[[str], str]) -> None:
    """What git has added on the box, such as a stash or a remote, stays."""
    commit, branch = one["commit"], one["branch"] and f"refs/heads/{one['branch']}"
    refs = {**one["tags"], **({branch: commit} if branch and commit else {})}
    if one["subtree"]:
        # The commit keeps its id, and git takes the project's folder for all of its tree.
        refs[f"refs/replace/{one['tree']}"] = one["subtree"]
    for name in ("refs/heads", "refs/tags", "objects"):
        os.makedirs(at(own, name), exist_ok=True)
    for name in (name for name in refs if os.path.isfile(at(own, name))):
        os.unlink(at(own, name))
    index, lacking = _index(one, top, folder, digest_of)
    is_sha256 = len(commit) == 64
    texts = {
        "objects/info/alternates": _relative(git_store.OBJECTS.encode(), at(own, "objects")).decode("latin-1") + "\n",
        "shallow": f"{commit}\n" if one.get("hasParent") else "",
        "packed-refs": "".join(f"{id} {name}\n" for name, id in sorted(refs.items())),
        "HEAD": f"ref: {branch}\n" if branch else f"{commit}\n",
        # With no old contents to compare, git can still say that a binary file differs.
        "info/attributes": "".join(f"/{re.sub('[^A-Za-z0-9/._-]', '?', name)} -diff\n" for name in lacking),
        "gpubox.config": _CONFIG.format(
            autocrlf="input" if one["ignoresCrlf"] else "false",
            # What only the box has, such as results, does not make the user's checkout dirty.
            untracked="normal" if one["hasUntracked"] else "no",
            refresh=not lacking,
        ),
    }
    if not os.path.exists(at(own, "config")) or is_sha256 != ("sha256" in textfiles.read(os.fsdecode(own) + "/config")):
        texts["config"] = f"[core]\n\trepositoryformatversion = {int(is_sha256)}\n\tbare = false\n"
        texts["config"] += "[extensions]\n\tobjectformat = sha256\n" * is_sha256 + "[include]\n\tpath = gpubox.config\n"
    for name, text in texts.items():
        if text:
            _write(at(own, name), text.encode("latin-1"))
        else:
            trees.remove(at(own, name))
    _write(path := at(own, "index"), index)
    # Git reads the files that are no older than this, so it notices an edit within the same second.
    os.utime(path, (int(os.path.getmtime(path)),) * 2)


def _index(one: dict[str, Any], top: bytes, folder: str, digest_of: Callable[[str], str]) -> tuple[bytes, list[str]]:
    """Also returns the names of the changed files whose object the box lacks."""
    parts, lacking, like = [b"DIRC" + struct.pack(">II", 3, len(one["index"]))], [], one["commit"]
    for name, (mode, id, state, *digest) in sorted(one["index"].items()):
        modified, size, flags, like = 0, 0, min(len(name), 0xFFF), id
        if digest and digest_of(folder + name) == digest[0]:
            found = os.lstat(at(top, folder + name))
            modified, size = found.st_mtime_ns, found.st_size
            # Here, git would take a large file long to read, and a filtered one for changed.
            if state != "same" or bool(found.st_mode & stat.S_IXUSR) != (mode == "100755"):
                flags |= _ASSUME_VALID
        elif state != "absent" and mode != _SUBMODULE and not git_store.has(id):
            lacking.append(name)
        seconds, rest = divmod(modified, 10**9)
        entry = struct.pack(">10I", 0, 0, seconds % 2**32, rest, 0, 0, int(mode, 8), 0, 0, size % 2**32)
        more = [_MORE_FLAGS[state]] if state in _MORE_FLAGS else []
        entry += bytes.fromhex(id) + struct.pack(f">{1 + len(more)}H", flags | _EXTENDED * len(more), *more)
        entry += name.encode("latin-1")
        parts.append(entry + bytes(8 - len(entry) % 8))
    whole = b"".join(parts)
    return whole + bytes.fromhex(git_store.hashed(whole, like)), lacking
