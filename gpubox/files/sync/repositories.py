"""The little of the user's repositories that goes to the box, so that a job can ask git about its code.

That is HEAD's commit and tags, the project's trees, and the earlier contents of synced files that have changed since.
provision/agent/git_store.py describes the message.
"""

import base64
import io
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from gpubox.core.git import run_git
from gpubox.files.sync.checkouts import Checkout, Checkouts, local

#: So much is sent of one file's earlier contents, and of those of all files of a repository.
MAX_FILE_BYTES, MAX_BYTES = 1_000_000, 10_000_000
_FOLDER, _NO_FILE = "040000", "000000"
#: For each name, its mode, its object and its state.
_Index = dict[str, tuple[str, str, str]]


class _Unknown(Exception):
    pass


def describe(project: Path, checkouts: Checkouts, synced: Collection[str]) -> dict[str, Any]:
    """Empty if git cannot describe one of them. In its folder, the repository around it would answer for it."""
    present = {*synced, *(folder[:-1] for folder in checkouts)}
    try:
        return {
            folder: _describe(
                project / local(folder), checkout, {name[len(folder) :] for name in present if name.startswith(folder)}
            )
            for folder, checkout in checkouts.items()
        }
    except _Unknown:
        return {}


def _describe(here: Path, checkout: Checkout, synced: set[str]) -> dict[str, Any]:
    commit, tree = checkout.commit, f"{checkout.commit}:{checkout.prefix}"
    tags, committed, wanted = {}, {}, [commit] if commit else []
    if commit:
        listed = _git(here, "for-each-ref", f"--points-at={commit}", "--format=%(refname) %(objectname)", "refs/tags")
        tags = dict(line.split(" ") for line in listed.decode("latin-1").split("\n")[:-1])
    # The commit may not have the project's folder yet.
    if top := next(iter(_sizes(here, [tree] if commit else [], "tree")), ""):
        wanted.append(top)
        for line in _git(here, "ls-tree", "--full-tree", "-r", "-t", "-z", top).decode("latin-1").split("\0")[:-1]:
            facts, _, name = line.partition("\t")
            mode, _, id = facts.split()
            if mode == _FOLDER:
                wanted.append(id)
            else:
                committed[name] = mode, id, "clean" if name in synced else "absent"
    index, earlier = _with_changes(committed, checkout, synced)
    total = 0
    for id, size in sorted(_sizes(here, earlier, "blob").items(), key=lambda pair: pair[1]):
        if size <= MAX_FILE_BYTES and (total := total + size) <= MAX_BYTES:
            wanted.append(id)
    crlf = run_git(here, "config", "--bool", "core.autocrlf")  # It fails for "input".
    return {
        "commit": commit,
        "branch": checkout.branch,
        "tags": tags,
        "subtree": top if checkout.prefix else None,
        "index": index,
        "hasUntracked": checkout.has_untracked,
        "ignoresCrlf": crlf.stdout.strip() == b"true" or crlf.returncode > 1,
        "objects": _objects(here, {*wanted, *tags.values()}),
    }


def _with_changes(committed: _Index, checkout: Checkout, synced: set[str]) -> tuple[_Index, set[str]]:
    """The user's index, and the objects that `git diff` needs. A file that is never sent stays as it was committed."""
    if checkout.changes is None:
        raise _Unknown
    index, earlier, spellings = dict(committed), set(), {name.lower() for name in synced}
    for name, (letters, mode, id) in checkout.changes.items():
        if name in synced:
            earlier |= {id, committed[name][1] if name in committed else ""}
        elif "D" not in letters and name.lower() not in spellings:
            continue
        if letters == ".A":
            index[name] = "100644", "", "intended"
        elif mode == _NO_FILE:
            index.pop(name, None)
        elif mode:
            index[name] = mode, id, "clean" if letters[1] == "." and name in synced else "changed"
        elif name in index:
            index[name] = *index[name][:2], "changed"
    return index, {id for id in earlier if id.strip("0")}


def _sizes(here: Path, names: Iterable[str], kind: str) -> dict[str, int]:
    """Of those that this repository has, and that are of this kind, by their ids."""
    lines = (
        line.split() for line in _git(here, "cat-file", "--batch-check", asked=names).decode("latin-1").split("\n")
    )
    return {line[0]: int(line[2]) for line in lines if line[1:2] == [kind] and line[-1].isdigit()}


def _objects(here: Path, ids: set[str]) -> list[tuple[str, str]]:
    answer, found = io.BytesIO(_git(here, "cat-file", "--batch", asked=sorted(ids))), []
    for _ in ids:
        if len(header := answer.readline().split()) != 3:
            raise _Unknown
        found.append((header[1].decode(), base64.b64encode(answer.read(int(header[2]) + 1)[:-1]).decode()))
    return found


def _git(here: Path, *words: str, asked: Iterable[str] = ()) -> bytes:
    """A partial clone fetches nothing for this."""
    lines = "".join(f"{name}\n" for name in asked).encode("latin-1")
    done = run_git(here, "--no-replace-objects", *words, stdin=lines, GIT_ALLOW_PROTOCOL="none")
    if done.returncode:
        raise _Unknown
    return done.stdout
