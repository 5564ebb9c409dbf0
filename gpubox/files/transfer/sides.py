"""The two sides of a copy, and what files each has. Paths use "/" on both."""

import os
import posixpath
import stat
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple, Protocol

from gpubox.box.protocol import JobFiles
from gpubox.core import ui
from gpubox.core.errors import Failure
from gpubox.core.paths import replace
from gpubox.core.ssh import DROPPED, Remote
from gpubox.files.transfer.exclusion import IsExcluded, nothing

FOLDER, FILE, LINK = "d", "f", "l"
#: The kind of an entry that the user has excluded. The contents of such a folder are not listed.
EXCLUDED = "excluded"
#: A data set can have millions of files.
_LISTING_SECONDS = 1800
_PRIVILEGE_NOT_HELD = 1314
#: Comes before a listing, since a shell's start-up files may print something first.
_MARK = "gpubox-listing"
_FORMAT = r"%H\0%P\0%y%Y %s %T@\0%l\0"
#: The sync's `.git` points to a folder of the box. Here it would lead nowhere, or replace that of a worktree.
_LEAVE_OUT_GIT = (
    r"-name .git -type f -exec grep -qsE '^gitdir: .*/git/gpubox-[0-9a-f]{12}$' {} \; -printf '%H\0%P\0xf 0 0\0\0' -o"
)


class Entry(NamedTuple):
    #: The file type, as find's %y gives it.
    kind: str
    #: The kind of what a link leads to, or else the same.
    leads_to: str
    size: int
    modified: float
    link: str

    @property
    def is_dead_link(self) -> bool:
        return self.kind == LINK and self.leads_to not in (FOLDER, FILE)


#: The entries below a path, by their relative names. The path itself is "".
Tree = dict[str, Entry]


class SourceSide(Protocol):
    where: str
    #: Tells the user how paths are understood on this side.
    path_hint: str

    def safe_path(self, path: str) -> str:
        """The path in a form that no program takes for an option, or for a path on another host."""

    def trees(self, paths: Sequence[str]) -> tuple[dict[str, Tree], str]:
        """The tree of each path that exists, and any read error. A link is followed only if it is one of `paths`."""

    def stat(self, paths: Sequence[str]) -> dict[str, Entry]:
        """The entry of each path that exists."""


class Side(SourceSide, Protocol):
    def prepare(self, remove: Sequence[str], folders: Sequence[str]) -> None:
        """Removes files and links, then makes folders."""


class LocalSide:
    where = "on this computer"
    path_hint = "Wildcards are not expanded."

    def __init__(self, is_excluded: IsExcluded = nothing) -> None:
        self._is_excluded = is_excluded

    def safe_path(self, path: str) -> str:
        return os.path.join(os.curdir, path).replace(os.sep, "/")

    def trees(self, paths: Sequence[str]) -> tuple[dict[str, Tree], str]:
        errors: list[OSError] = []
        trees = {path: dict(_walk(path, errors, self._is_excluded)) for path in paths if os.path.lexists(path)}
        return trees, str(errors[0]) if errors else ""

    def stat(self, paths: Sequence[str]) -> dict[str, Entry]:
        found = {}
        for path in paths:
            with suppress(OSError):
                found[path] = _entry(path)
        return found

    def prepare(self, remove: Sequence[str], folders: Sequence[str]) -> None:
        for path in remove:
            os.unlink(path)
        for path in folders:
            os.makedirs(path, exist_ok=True)


@contextmanager
def written_whole(target: str, modified: float) -> Iterator[BinaryIO]:
    """Opens a file on this computer that gets its name only once it is complete."""
    draft = Path(target).with_name(f".gpubox-partial-{os.getpid()}")
    draft.unlink(missing_ok=True)
    try:
        with draft.open("xb") as file:
            yield file
        os.utime(draft, (modified, modified))
        replace(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def write_link(target: str, link: str, is_folder: bool) -> None:
    Path(target).unlink(missing_ok=True)
    try:
        os.symlink(link.replace("/", os.sep), target, is_folder)
    except OSError as error:
        if getattr(error, "winerror", None) != _PRIVILEGE_NOT_HELD:
            raise
        ui.remark(f"Left out the link {target.removeprefix('./')} -> {link}. Windows needs Developer Mode to make one.")


def _entry(path: str, follow: bool = False) -> Entry:
    found = os.stat(path, follow_symlinks=follow)
    kind = {stat.S_IFDIR: FOLDER, stat.S_IFREG: FILE, stat.S_IFLNK: LINK}.get(stat.S_IFMT(found.st_mode), "?")
    if kind != LINK:
        return Entry(kind, kind, found.st_size, found.st_mtime, "")
    leads_to = FOLDER if os.path.isdir(path) else FILE if os.path.exists(path) else "N"
    return Entry(kind, leads_to, found.st_size, found.st_mtime, os.readlink(path).replace(os.sep, "/"))


def _walk(top: str, errors: list[OSError], is_excluded: IsExcluded) -> Iterator[tuple[str, Entry]]:
    names = [""]
    while names:
        name = names.pop()
        path = f"{top}/{name}" if name else top
        try:
            entry = _entry(path, follow=not name and os.path.exists(path))
            # A file that is named itself goes by its own name, as in `push * --exclude '*.pt'`.
            is_folder = entry.kind == FOLDER
            if is_excluded(name or os.path.basename(top), is_folder) and (name or not is_folder):
                entry = entry._replace(kind=EXCLUDED)
            yield name, entry
            if entry.kind == FOLDER:
                names += [f"{name}/{child}" if name else child for child in os.listdir(path)]
        except OSError as error:
            errors.append(error)


class BoxSide:
    where = "on the box"
    path_hint = (
        "A path starts from the home folder, so your project's files are under project/. "
        "A pattern can match only the names of jobs, which 'gpubox jobs' lists."
    )

    def __init__(self, remote: Remote, jobs: Mapping[str, JobFiles] = {}) -> None:
        self._remote, self._jobs = remote, jobs

    def job_of(self, path: str) -> tuple[JobFiles | None, str]:
        """The job that the path begins with, and the rest of the path."""
        first, _, rest = path.removeprefix("./").partition("/")
        return self._jobs.get(first), rest

    def real(self, path: str) -> str:
        job, rest = self.job_of(path)
        return posixpath.normpath(f"{job.folder}/{rest}") if job else path

    def _narrowed(self, path: str, tree: Tree) -> Tree:
        """Only the files that a job has made are copied from its folder, unless the user names another."""
        job, rest = self.job_of(path)
        top = f"{posixpath.normpath(rest)}/".removeprefix("./")
        own = [name.removeprefix(top) for name in job.outputs if name.startswith(top)] if job else []
        if not own:
            return tree
        wanted = {"/".join(name.split("/")[:count]) for name in own for count in range(name.count("/") + 2)}
        return {
            name: entry if name in wanted else entry._replace(kind=EXCLUDED)
            for name, entry in tree.items()
            if posixpath.dirname(name) in wanted
        }

    def safe_path(self, path: str) -> str:
        return path if path.startswith(("/", "./")) else f"./{path}"

    def trees(self, paths: Sequence[str]) -> tuple[dict[str, Tree], str]:
        trees: dict[str, Tree] = {}
        found, errors = self._find(f"find -H \"$@\" {_LEAVE_OUT_GIT} -printf '{_FORMAT}'", list(map(self.real, paths)))
        for top, name, entry in found:
            trees.setdefault(top, {})[name] = entry._replace(kind=EXCLUDED) if entry.kind == "x" else entry
        return {p: self._narrowed(p, trees[self.real(p)]) for p in paths if self.real(p) in trees}, errors

    def stat(self, paths: Sequence[str]) -> dict[str, Entry]:
        found, _ = self._find(f"find \"$@\" -maxdepth 0 -printf '{_FORMAT}' 2>/dev/null || true", paths)
        return {path: entry for path, _, entry in found}

    def prepare(self, remove: Sequence[str], folders: Sequence[str]) -> None:
        for command, paths in ((("rm", "-f"), remove), (("mkdir", "-p"), folders)):
            done = self._remote.exchange("xargs", "-0", *command, stdin=joined(paths)) if paths else None
            if done and done.returncode:
                raise Failure(
                    f"The destination cannot be made on the box: {done.stderr.decode(errors='replace').strip()}",
                    "Choose another, such as your home folder or /data.",
                )

    def _find(self, script: str, paths: Sequence[str]) -> tuple[list[tuple[str, str, Entry]], str]:
        whole = f'printf "{_MARK}\\0" && xargs -0 sh -c "$1" sh'
        done = self._remote.exchange("sh", "-c", whole, "sh", script, stdin=joined(paths), seconds=_LISTING_SECONDS)
        errors = done.stderr.decode(errors="replace").strip()[-2000:] if done.returncode else ""
        _, mark, listing = done.stdout.decode(errors="surrogateescape").partition(f"{_MARK}\0")
        # Half a listing would make a newer file look like none.
        if done.returncode == DROPPED or not mark:
            raise Failure(f"The box did not list its files, so nothing was copied. {errors}", "Run this again.")
        fields, found = listing.split("\0")[:-1], []
        for top, name, facts, link in zip(*(fields[place::4] for place in range(4)), strict=True):
            kinds, size, modified = facts.split()
            found.append((top, name, Entry(kinds[0], kinds[1], int(size), float(modified), link)))
        return found, errors


def joined(paths: Iterable[str]) -> bytes:
    """A NUL-separated list for xargs and tar, in which a name may hold any character."""
    return "".join(f"{path}\0" for path in paths).encode(errors="surrogateescape")
