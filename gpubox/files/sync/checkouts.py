"""What git has checked out in the project, and in each repository inside it. Every sync asks, so this must be quick."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from gpubox.core.digest import digest
from gpubox.core.git import run_git
from gpubox.files.sync import git

_STATUS = (
    *("--no-optional-locks", "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"),
    *("--untracked-files=normal", "."),
)


class Change(NamedTuple):
    #: The two letters of `git status --short`, with a dot for a blank.
    letters: str
    #: The file's mode and object in the index. Empty in a conflict.
    mode: str
    id: str


class Checkout(NamedTuple):
    """A name starts from the folder, and has one character for each of its bytes, as on the box."""

    #: The folder's name in its repository, with a slash after it. Empty for the top.
    prefix: str
    #: Empty before the first commit.
    commit: str
    #: Empty if HEAD is detached.
    branch: str
    #: Changes whenever a tag does.
    tags: str
    #: None if git cannot tell.
    changes: dict[str, Change] | None
    #: Whether a synced file is untracked.
    has_untracked: bool


#: By their folders in the project, each with a slash after it. The project's own is "".
Checkouts = dict[str, Checkout]


def of(project: Path, synced: Collection[str]) -> Checkouts:
    """Empty unless the project has a commit."""
    if not git.is_in_repository(project) or not (own := _read(project, "", synced)).commit:
        return {}
    folders = {name.rpartition("/")[0] for name in synced}
    folders = {name.rsplit("/", count)[0] + "/" for name in folders - {""} for count in range(name.count("/") + 1)}
    found, top = {"": own}, os.path.join(project, "")
    for folder in sorted(name for name in folders if os.path.exists(f"{top}{local(name)}.git")):
        if not (inner := _read(project, folder, synced)).prefix:
            found[folder] = inner
    return found


def revision(checkouts: Checkouts, synced: Collection[str]) -> dict[str, str | bool]:
    """The project's commit, whether its synced files differ from that, and a fingerprint of all that git has said."""
    if not (own := checkouts.get("")):
        return {}
    changes = (own.changes or {}).items()
    differs = any("D" in change.letters or _holds(synced, name) for name, change in changes)
    dirty = own.changes is None or own.has_untracked or differs
    return {"commit": own.commit, "dirty": dirty, "checkouts": digest(checkouts, "\0".join(synced))}


def local(name: str) -> str:
    return name if name.isascii() else os.fsdecode(name.encode("latin-1"))


def _holds(synced: Collection[str], name: str) -> bool:
    """Whether it is a synced file, or a folder that has one."""
    folder = f"{name.rstrip('/')}/".lstrip("/")
    return name in synced or any(file.startswith(folder) for file in synced)


def _read(project: Path, folder: str, synced: Collection[str]) -> Checkout:
    here = project / local(folder)
    said = run_git(here, "rev-parse", "--show-prefix", "--tags", "--symbolic", "--tags").stdout.decode("latin-1")
    prefix, _, tags = said.partition("\n")
    if (status := run_git(here, *_STATUS)).returncode:  # A damaged submodule does this, though git can list the files.
        head = run_git(here, "rev-parse", "--verify", "--quiet", "HEAD").stdout.decode().strip()
        return Checkout(prefix, head, "", "", None, False)
    headers, changes, has_untracked = {}, {}, False
    for line in status.stdout.decode("latin-1").split("\0")[:-1]:
        if line[0] == "#":
            key, _, headers[key] = line[2:].partition(" ")
        elif line[0] == "?":
            has_untracked = has_untracked or _holds(synced, folder + line[2:].removeprefix(prefix))
        elif line[0] == "u":
            changes[line.split(" ", 10)[10].removeprefix(prefix)] = Change("UU", "", "")
        else:
            _, letters, _, _, mode, _, _, staged, name = line.split(" ", 8)
            changes[name.removeprefix(prefix)] = Change(letters, mode, staged)
    commit, branch = headers["branch.oid"].replace("(initial)", ""), headers["branch.head"].replace("(detached)", "")
    return Checkout(prefix, commit, branch, digest(tags), changes, has_untracked)
