"""Asks git which files of a folder count, so that its ignore rules mean exactly what they mean to git."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gpubox.core.errors import UserError
from gpubox.core.git import run_git


class Tracked(NamedTuple):
    is_executable: bool
    is_submodule: bool
    #: A sparse checkout leaves it out.
    is_skipped: bool
    is_link: bool


def files_in(folder: Path, skipped: Sequence[str]) -> dict[str, Tracked | None]:
    """Those that are tracked, of which some may be gone, and with None those that are neither tracked nor ignored.

    A repository inside it is one name. Untracked files and folders with a name in `skipped` are not looked at.
    """
    if not shutil.which("git"):
        raise UserError(
            "Syncing the project needs git, which reads its ignore rules, and git is not on your PATH.", "Install git."
        )
    others = ["ls-files", "-z", "--others", "--exclude-standard", *(f"--exclude={name}" for name in skipped)]
    if not is_in_repository(folder):
        with tempfile.TemporaryDirectory() as empty:
            _names(folder, "init", "--quiet", "--bare", "--template=", empty)
            return dict.fromkeys(_names(folder, f"--git-dir={empty}", "--work-tree=.", *others))
    found: dict[str, Tracked | None] = dict.fromkeys(_names(folder, *others))
    for line in _names(folder, "ls-files", "-z", "-t", "-s"):
        mode = line[2:8]
        found[line.partition("\t")[2]] = Tracked(mode == "100755", mode == "160000", line[0] == "S", mode == "120000")
    return found


def may_be_executed(file: Path) -> bool:
    """Whether git tracks it as executable, or as a link, which on Windows is checked out as a plain file."""
    if not shutil.which("git"):
        return False
    listed = run_git(file.parent, "--literal-pathspecs", "ls-files", "-s", "--", file.name)
    return listed.stdout.startswith((b"100755", b"120000"))


def is_in_repository(folder: Path) -> bool:
    """A folder that the repository around it ignores, as one for a home folder's dotfiles does, is on its own."""
    if (folder / ".git").exists():
        return True
    done = run_git(folder, "check-ignore", "--quiet", ".")
    return done.returncode != 0 and b"not a git repository" not in done.stderr


def _names(folder: Path, *words: str) -> list[str]:
    done = run_git(folder, *words)
    said = done.stderr.decode(errors="replace").strip()
    # Git only warns of a folder that it cannot read. Its files would count as gone.
    if done.returncode or "could not open directory" in said:
        raise UserError(f"git cannot list the files of {folder}: {said}", "Fix that, then run this again.")
    return [name.removesuffix("/") for name in os.fsdecode(done.stdout).split("\0") if name]
