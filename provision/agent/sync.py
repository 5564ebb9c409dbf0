"""Makes ~/project follow the user's folder, as the login user.

While a job uses the code there, the user's new files wait in a folder beside it, and are put in place at that job's
end. So does the user's version of a file that was changed on the box. A job that has a copy gets them at once.

gpubox/files/sync/ is the other side. Each message is a line of JSON:

    out  after GREETING, what was sent before: {name: [source stamp, digest]}
    in   {"force": bool, "revision": {"commit", "dirty", "checkouts"},
          "files": {name: {"digest", "executable", "source"}}, "data": [the paths of that setting]}
         A file whose digest and source are as before may have just "executable".
    out  the names whose contents are needed, and ".git" if the fingerprint "checkouts" is new
    in   for each of those, its name, then chunks that each follow their length, then 0. After the last, null.
    in   for ".git", the repositories, as git_store.py describes them
    out  {"sent": count, "removed": count, "kept": {name: why}, "waitsFor": [the jobs that use ~/project],
         "withheld": [the names that wait for those]}
    in   the end of the input, or the orders of orders.py, which then see the files just as they were sent
    out  its answer
    in   the end of the input, or a job's number
    out  that job's log, as `jobs.py show --follow` prints it
"""

from __future__ import annotations

import hashlib
import json
import os
import signal
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Container

import git_folders
import git_store
import inputs
import job_store
import paths
import sync_manifest
import textfiles
import trees
from sync_manifest import DRAFT, FOLDER, LINK, NOTHING, PENDING, digest_of, path_of, pending_path, stamp_of
from trees import parents_of

if TYPE_CHECKING:
    from records import SyncedFile

GREETING = "gpubox-sync 1"
#: A sender that has vanished must not hold the lock for ever.
_SILENCE_SECONDS = 300


def send(message: object) -> None:
    print(json.dumps(message), flush=True)


def receive() -> Any:
    signal.alarm(_SILENCE_SECONDS)
    line = sys.stdin.buffer.readline()
    signal.alarm(0)
    if not line.endswith(b"\n"):
        raise EOFError
    return json.loads(line)


def receive_bytes(size: int) -> bytes:
    signal.alarm(_SILENCE_SECONDS)
    chunk = sys.stdin.buffer.read(size)
    signal.alarm(0)
    if len(chunk) < size:
        raise EOFError
    return chunk


def is_folder(name: str) -> bool:
    return os.path.isdir(path_of(name)) and not os.path.islink(path_of(name))


def drop_draft() -> None:
    for path in (path_of(DRAFT), trees.at(PENDING, DRAFT)):
        trees.remove(path)


def _drop_bytecode(name: str, synced: Container[str]) -> None:
    """Python 2 imports a module's .pyc alone. Python 3 misses an edit that keeps a file's size and second."""
    folder, base = os.path.split(name)
    if base.endswith(".py"):
        cached = trees.children(paths.PROJECT, os.path.join(folder, "__pycache__"))
        for stale in [name + "c", *(one for one in cached if os.path.basename(one).startswith(base[:-2]))]:
            with suppress(OSError):
                if stale not in synced:
                    os.unlink(path_of(stale))


def _version(entry: SyncedFile) -> tuple[str | None, bool | None]:
    return entry.get("digest"), entry.get("executable")


class Sync:
    def __init__(self, manifest: sync_manifest.Manifest, files: dict[str, SyncedFile], force: bool) -> None:
        self.manifest, self.files, self.force = manifest, files, force
        self.folders = {parent for name in files for parent in parents_of(name)}
        self.sent = self.removed = 0
        self.kept: dict[str, str] = {}
        for name, new in files.items():
            if "digest" not in new:
                new["digest"], new["source"] = manifest.entries[name]["digest"], manifest.entries[name]["source"]
        before = {name: _version(entry) for name, entry in manifest.entries.items() if entry["digest"] != FOLDER}
        is_news = force or before != {name: _version(entry) for name, entry in files.items()}
        #: The jobs for whose sake ~/project stays as it is.
        self.waits_for = [job.number for job in job_store.in_project(paths.HOME)] if is_news else []
        #: The names whose contents go to the pending folder.
        self.withheld: set[str] = set()

    def begin(self) -> list[str]:
        """Makes the changes that need no contents, and returns the names of the files whose contents are needed."""
        needed = []
        if self.waits_for:
            self.withheld = {name for name in self.files if not self._is_in_place(name)}
        else:
            self.remove_what_is_gone()
            self.make_folders()
            for name in self.compare():
                if os.path.exists(pending_path(self.files[name])):
                    trees.copy(pending_path(self.files[name]), path_of(DRAFT))
                    os.utime(path_of(DRAFT))
                    self._put(name, self.files[name])
                else:
                    needed.append(name)
            self.withheld = {name for name in self.files if name in self.kept or not self._has_parent(name)}
        files = (name for name in self.withheld if not self.files[name]["digest"].startswith(LINK))
        return sorted(needed + [name for name in files if not os.path.exists(pending_path(self.files[name]))])

    def end(self) -> None:
        """Notes what still waits, and deletes what no longer does."""
        waiting = {pending_path(self.files[name]) for name in self.withheld}
        if self.withheld or self.waits_for:
            # A file that only the box has changed is the work of an earlier job, which a plain job expects to see.
            entries, kept = self.manifest.entries, self.kept.keys() & self.files.keys()
            clashes = sorted(name for name in kept if entries.get(name, {}).get("digest") != self.files[name]["digest"])
            notes = {"force": self.force, "waitsFor": self.waits_for, "withheld": sorted(self.withheld)}
            textfiles.write(sync_manifest.PENDING_LIST, json.dumps(dict(notes, files=self.files, clashes=clashes)))
        else:
            trees.remove(sync_manifest.PENDING_LIST.encode())
        for path in {trees.at(PENDING, name) for name in trees.children(PENDING, "")} - waiting:
            os.unlink(path)

    def check_out(self) -> None:
        """While ~/project keeps its earlier files, it also keeps their commit."""
        if not self.waits_for:
            checkouts = textfiles.read_json(sync_manifest.REVISION).get("checkouts", "")
            git_folders.place_in_project(checkouts, self.manifest.entries, self.kept)

    def _found(self, name: str, stamp: str) -> str:
        old = self.manifest.entries.get(name, {})
        return old["digest"] if stamp and stamp == old.get("stamp") else digest_of(name)

    def _is_in_place(self, name: str) -> bool:
        new, old = self.files[name], self.manifest.entries.get(name, {})
        return _version(old) == _version(new) and self._found(name, stamp_of(name)) == new["digest"]

    def remove_what_is_gone(self) -> None:
        entries = self.manifest.entries
        # What a folder holds comes before the folder.
        for name in sorted(entries, reverse=True):
            entry = entries[name]
            if name in (self.folders if entry["digest"] == FOLDER else self.files):
                continue
            # A file behind a link is the box's own data, even if it has a synced name.
            found = digest_of(name) if all(map(is_folder, parents_of(name))) else NOTHING
            if found == entry["digest"] == FOLDER:
                # Python would take a folder that holds only its caches for a package.
                trees.remove(path_of(name + "/__pycache__"))
                if os.listdir(path_of(name)):
                    continue
                os.rmdir(path_of(name))
            elif found == entry["digest"] and entry["own"]:
                os.unlink(path_of(name))
                _drop_bytecode(name, self.files)
                self.removed += 1
            elif found not in (NOTHING, FOLDER, entry["digest"]) and entry["digest"] != FOLDER:
                self.kept[name] = "changed on the box, and no longer in the project"
            del entries[name]

    def make_folders(self) -> None:
        """Afterwards `folders` has only those that can take files."""
        for name in sorted(self.folders):
            if not self._has_parent(name):
                self.folders.remove(name)
            elif not is_folder(name):
                if os.path.lexists(path_of(name)):
                    if not self.force:
                        self.kept[name] = "not a folder on the box"
                        self.folders.remove(name)
                        continue
                    os.unlink(path_of(name))
                entry: SyncedFile = {"digest": FOLDER, "source": ""}
                self.manifest.announce(name, entry)
                os.mkdir(path_of(name))
                self.manifest.entries[name] = entry

    def _has_parent(self, name: str) -> bool:
        return "/" not in name or name.rpartition("/")[0] in self.folders

    def compare(self) -> list[str]:
        """Returns the names of the files that are to be replaced."""
        needed = []
        for name in filter(self._has_parent, sorted(self.files)):
            new, old = self.files[name], self.manifest.entries.get(name, {})
            stamp = stamp_of(name)
            found = self._found(name, stamp)
            if found == new["digest"]:
                if self.force or old.get("executable", new["executable"]) != new["executable"]:
                    self.sent += trees.set_executable(path_of(name), new["executable"])
                self.manifest.entries[name] = {**new, "stamp": stamp, "own": old.get("own", False)}
            elif self._may_replace(name, found):
                if new["digest"].startswith(LINK):
                    os.symlink(new["digest"][len(LINK) :].encode("latin-1"), path_of(DRAFT))
                    self._put(name, new)
                else:
                    needed.append(name)
        return needed

    def _may_replace(self, name: str, found: str) -> bool:
        old = self.manifest.entries.get(name, {})
        if found == FOLDER:
            self.kept[name] = "a folder on the box, which nothing replaces"
        elif self.force or found in (NOTHING, old.get("digest")):
            return True
        else:
            self.kept[name] = "changed on the box" if old else "made on the box"
        return False

    def receive_file(self, name: str) -> None:
        entry, digest = self.files[name], hashlib.sha256()
        flags, mode = os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o777 if entry["executable"] else 0o666
        draft = trees.at(PENDING, DRAFT) if name in self.withheld else path_of(DRAFT)
        with os.fdopen(os.open(draft, flags, mode), "wb") as file:
            for size in iter(receive, 0):
                chunk = receive_bytes(size)
                digest.update(chunk)
                file.write(chunk)
        if digest.hexdigest() != entry["digest"]:
            # It was edited on its way, so the sender must read it again next time.
            entry = self.files[name] = {**entry, "digest": digest.hexdigest(), "source": ""}
        if name in self.withheld:
            os.rename(draft, pending_path(entry))
        else:
            self._put(name, entry)

    def _put(self, name: str, entry: SyncedFile) -> None:
        # A job may have written to it since it was compared.
        if not self._may_replace(name, digest_of(name)):
            if not entry["digest"].startswith(LINK):
                trees.link(path_of(DRAFT), pending_path(entry))
            self.withheld.add(name)
            drop_draft()
            return
        self.manifest.announce(name, {**entry, "own": True})
        os.rename(path_of(DRAFT), path_of(name))
        _drop_bytecode(name, self.files)
        self.manifest.entries[name] = {**entry, "own": True, "stamp": stamp_of(name)}
        self.sent += 1


def catch_up() -> None:
    """Puts the files that have waited into ~/project, if no job uses it now. The caller holds the sync's lock."""
    waiting = textfiles.read_json(sync_manifest.PENDING_LIST)
    if not waiting.get("waitsFor") or job_store.in_project(paths.HOME):
        return
    drop_draft()
    manifest = sync_manifest.Manifest()
    try:
        sync = Sync(manifest, waiting["files"], waiting["force"])
        sync.begin()
        sync.end()
        sync.check_out()
    finally:
        manifest.save()


def catch_up_if_due() -> None:
    """If this fails, the next sync does it."""
    if os.path.exists(sync_manifest.PENDING_LIST):
        with suppress(OSError), sync_manifest.locked():
            catch_up()


def main() -> None:
    os.makedirs(paths.PROJECT, exist_ok=True)
    os.makedirs(PENDING, exist_ok=True)
    drop_draft()
    manifest = sync_manifest.Manifest()
    try:
        send({name: [entry["source"], entry["digest"]] for name, entry in manifest.entries.items()})
        order = receive()
        sync = Sync(manifest, order["files"], order["force"])
        revision, known = order.get("revision", {}), textfiles.read_json(sync_manifest.REVISION)
        inputs.declare(order.get("data", []))
        checkouts = revision.get("checkouts")
        needs_git = bool(checkouts) and (checkouts != known.get("checkouts") or not os.path.exists(git_store.SAVED))
        send(needed := sync.begin() + [".git"] * needs_git)
        # A sync that is cut off leaves a mixture of two commits.
        if needed and known:
            os.remove(sync_manifest.REVISION)
        for name in iter(receive, None):
            sync.receive_file(name)
        sync.end()
        if needs_git:
            git_store.save(receive(), sync.files)
        if revision != textfiles.read_json(sync_manifest.REVISION):
            textfiles.write(sync_manifest.REVISION, json.dumps(revision))
        sync.check_out()
    finally:
        drop_draft()
        manifest.save()
    waiting = {"waitsFor": sync.waits_for, "withheld": sorted(sync.withheld) if sync.waits_for else []}
    send({"sent": sync.sent, "removed": sync.removed, "kept": sync.kept, **waiting})
    try:
        wanted = receive()
    except EOFError:
        return
    import orders

    send(orders.answer(wanted))


if __name__ == "__main__":
    # A shell's start-up files may have printed something, with or without a line's end.
    print(f"\n{GREETING}", flush=True)
    try:
        with sync_manifest.locked():
            main()
        # Other syncs can go on now.
        if number := sys.stdin.buffer.readline().strip():
            import jobs

            sys.exit(jobs.main("show", number.decode(), "--follow"))
    except EOFError:
        sys.exit(1)
    except OSError as error:
        sys.exit(str(error))
