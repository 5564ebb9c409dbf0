"""What `gpubox sync` has put into ~/project, kept in the home folder beside it.

A name is text with one character for each of its bytes, so that it means the same under every locale.
"""

from __future__ import annotations

import fcntl
import json
import os
import stat
import time
from contextlib import contextmanager
from typing import TYPE_CHECKING, Iterator

import paths
import textfiles
from paths import HOME
from refusal import refuse

if TYPE_CHECKING:
    from records import SyncedFile

STATE = paths.state(HOME, "project")
_FILE = STATE + "/manifest.json"
#: The digests of paths that have no contents. That of a link is LINK and its target.
NOTHING, FOLDER, LINK, OTHER = "", "folder", "link:", "other"
CHUNK = 1 << 20
#: A file is received under this name, and renamed once it is complete.
DRAFT = ".gpubox-partial"
#: While ~/project lacks some of the user's files, this folder has those, and PENDING_LIST names all of the user's.
PENDING, PENDING_LIST = STATE + "/pending", STATE + "/pending.json"
#: The git commit of the last sync, whether the files differed from it, and the fingerprint of its checkouts.
REVISION = STATE + "/revision.json"
_LOCK_SECONDS = 330


def path_of(name: str) -> bytes:
    return os.fsencode(paths.PROJECT) + b"/" + name.encode("latin-1")


def stamp_of(name: str) -> str:
    """Changes whenever the file does. Empty if there is no such file."""
    try:
        found = os.lstat(path_of(name))
    except OSError:
        return ""
    return f"{found.st_ino} {found.st_size} {found.st_mtime:.6f} {found.st_ctime:.6f}"


def digest_of(name: str) -> str:
    path = path_of(name)
    if not os.path.lexists(path):
        return NOTHING
    mode = os.lstat(path).st_mode
    if stat.S_ISLNK(mode):
        return LINK + os.readlink(path).decode("latin-1")
    if stat.S_ISDIR(mode):
        return FOLDER
    if not stat.S_ISREG(mode) or not os.access(path, os.R_OK):
        return OTHER
    import hashlib  # It is slow to import, and a job's supervisor loads this module too.

    digest = hashlib.sha256()
    with open(path, "rb") as file:
        for chunk in iter(lambda: file.read(CHUNK), b""):
            digest.update(chunk)
    return digest.hexdigest()


def saved() -> dict[str, SyncedFile]:
    """With no manifest, every file counts as the box's own, so none is lost."""
    return dict(textfiles.read_json(_FILE))


def pending() -> dict[str, SyncedFile]:
    """The user's files as of the last sync. Empty if ~/project has them all."""
    return dict(textfiles.read_json(PENDING_LIST).get("files", {}))


def pending_path(entry: SyncedFile) -> bytes:
    """Two files with the same contents may differ in their mode."""
    return os.fsencode(f"{PENDING}/{entry['digest']}-{entry.get('executable')}")


@contextmanager
def keeping_stamps(names: list[str]) -> Iterator[None]:
    """For changes that leave the files' contents as they are, so that the next sync need not read them again."""
    entries = saved()
    known = [name for name in names if name in entries and stamp_of(name) == entries[name].get("stamp")]
    yield
    changed = False
    for name in known:
        old, new = entries[name]["stamp"], stamp_of(name)
        if new != old and new.split()[1:3] == old.split()[1:3]:
            entries[name]["stamp"], changed = new, True
    if changed:
        textfiles.write(_FILE, json.dumps(entries))


@contextmanager
def locked() -> Iterator[None]:
    """The sync's lock. Whoever also needs the jobs' lock takes this one first."""
    os.makedirs(STATE, exist_ok=True)
    with open(STATE + "/lock", "a") as file:
        deadline = time.time() + _LOCK_SECONDS
        while True:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except OSError:
                if time.time() > deadline:
                    refuse("Another sync to this box is still running.\nWait for it to end.")
                time.sleep(0.05)
        yield


class Manifest:
    """A change goes into the journal before it is made, so a sync that is killed still knows its own files."""

    def __init__(self) -> None:
        self._saved, journal = saved(), STATE + "/journal"
        self.entries = dict(self._saved)
        for line in textfiles.read(journal).splitlines():
            for name, entry in textfiles.parse_json(line).items():
                if digest_of(name) == entry["digest"]:
                    self.entries[name] = entry
        self._journal = os.open(journal, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        self.save()

    def announce(self, name: str, entry: SyncedFile) -> None:
        os.write(self._journal, (json.dumps({name: entry}) + "\n").encode())

    def save(self) -> None:
        if self.entries != self._saved:
            textfiles.write(_FILE, json.dumps(self.entries))
            self._saved = dict(self.entries)
        os.ftruncate(self._journal, 0)
