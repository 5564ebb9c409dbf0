"""What the box knows of the user's git repositories. git_folders.py shows it to git. Neither needs that program.

gpubox/files/sync/repositories.py sends, for each repository by its folder in the project ("" or "third/party/"):

    commit, branch   either may be empty
    tags             {ref: id}, of those on the commit
    subtree          null, or for a project below its repository's top, the id of its tree. Empty if it has none.
    index            {name: [mode, id, state]}. A state is "clean", "changed", "intended" (git add -N) or "absent".
    hasUntracked, ignoresCrlf
    objects          [[kind, contents in base 64]]

The contents of clean files are taken from the synced files themselves. In SAVED, the entry of a clean file also has its
digest, and its state is "same" if that file is its object, byte for byte. Git's filters may make it differ.
"""

from __future__ import annotations

import base64
import hashlib
import json
import os
import zlib
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import paths
import textfiles
import trees
from sync_manifest import LINK, path_of, pending_path

if TYPE_CHECKING:
    from records import SyncedFile

TOP = paths.state(paths.HOME, "git")
#: Every repository on the box borrows these.
OBJECTS = TOP + "/objects"
SAVED = TOP + "/repositories.json"
#: So much of one clean file is stored, and of all that one sync brings, smallest first.
_MOST_FILE_BYTES, _MOST_BYTES = 1_000_000, 32_000_000


def hashed(contents: bytes, commit: str) -> str:
    """By the function that the commit's repository uses."""
    return hashlib.new("sha256" if len(commit) == 64 else "sha1", contents).hexdigest()


def has(id: str) -> bool:
    """A power cut may leave an empty file."""
    return any(trees.stamp(_path(id).encode())[:1])


def _path(id: str) -> str:
    return f"{OBJECTS}/{id[:2]}/{id[2:]}"


def _add(kind: str, contents: bytes, commit: str, only: str = "") -> str:
    """Returns the object's id. With `only`, no other object is stored."""
    whole = f"{kind} {len(contents)}\0".encode() + contents
    if only in ("", id := hashed(whole, commit)) and not has(id):
        os.makedirs(os.path.dirname(_path(id)), exist_ok=True)
        with open(draft := OBJECTS + "/draft", "wb") as file:
            file.write(zlib.compress(whole, 1))
        os.rename(draft, _path(id))
    return id


def save(repositories: dict[str, Any], files: dict[str, SyncedFile]) -> None:
    """The box has the contents of `files` by now."""
    os.makedirs(OBJECTS, exist_ok=True)
    before = textfiles.read_json(SAVED).values()
    known = {(entry[1], entry[3]) for one in before for entry in one["index"].values() if entry[2] == "same"}
    for folder, one in repositories.items():
        commit = one["commit"]
        nothing = {kind: _add(kind, b"", commit) for kind in ("blob", "tree")}
        for kind, text in one.pop("objects"):
            _add(kind, contents := base64.b64decode(text), commit)
            if kind == "commit":
                lines = contents.decode("latin-1").split("\n")
                one["tree"], one["hasParent"] = lines[0].split()[1], lines[1].startswith("parent ")
        if one["subtree"] == "":
            one["subtree"] = nothing["tree"]
        unread = []
        for name, entry in one["index"].items():
            entry[1] = entry[1] or nothing["blob"]
            if entry[2] == "clean" and (file := files.get(folder + name)):
                entry.append(file["digest"])
                if file["digest"].startswith(LINK):
                    _add("blob", file["digest"][len(LINK) :].encode("latin-1"), commit, entry[1])
                elif (entry[1], entry[3]) in known:
                    entry[2] = "same"
                else:
                    path = pending_path(file) if os.path.exists(pending_path(file)) else path_of(folder + name)
                    unread.append((sum(trees.stamp(path)[:1]), path, entry))
        _read_in(unread, commit)
    textfiles.write(SAVED, json.dumps(repositories))


def _read_in(unread: list[tuple[int, bytes, list[str]]], commit: str) -> None:
    total = 0
    for size, path, entry in sorted(unread):
        if size <= _MOST_FILE_BYTES and (total := total + size) <= _MOST_BYTES:
            # A job may have just removed it.
            with suppress(FileNotFoundError, PermissionError), open(path, "rb") as file:
                if _add("blob", file.read(), commit, entry[1]) == entry[1]:
                    entry[2] = "same"
