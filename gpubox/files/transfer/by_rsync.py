"""Copies with rsync, which sends only what differs and goes on where it was cut off."""

import os
import posixpath
import re
import shlex
import subprocess
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from gpubox.core import ui
from gpubox.core.errors import Failure
from gpubox.core.ssh import Remote
from gpubox.files.transfer.selection import Copy

_PARTIAL = ".gpubox-partial"


def copy(remote: Remote, copies: list[Copy], is_push: bool, force: bool) -> None:
    def there(path: str) -> str:
        return f"{remote.alias}:{shlex.quote(path)}"

    sender, receiver = (str, there) if is_push else (there, str)
    shell = " ".join("'" + word.replace("'", "''") + "'" for word in remote.ssh)
    # --update is for a file that changes after it was listed.
    command = ["rsync", "-rpt", f"--partial-dir={_PARTIAL}", "-e", shell, *([] if force else ["-u"])]
    command += ["--progress"] if ui.current().shows_progress else []
    statuses = []
    if files := [copy for copy in copies if copy.due and not copy.is_folder]:
        target = files[0].target if len(files) == 1 else posixpath.join(files[0].folder, "")
        options = ["--copy-links", "--ignore-times"]
        statuses.append(_run([*command, *options, *(sender(file.source) for file in files), receiver(target)]))
    for folder in (copy for copy in copies if copy.is_folder and "" not in copy.kept):
        with tempfile.TemporaryDirectory() as scratch:
            kept, names = Path(scratch) / "kept", [*folder.kept, *folder.excluded]
            kept.write_bytes("".join(f"/{_pattern(name)}\n" for name in names).encode(errors="surrogateescape"))
            places = [sender(f"{folder.source}/"), receiver(f"{folder.target}/")]
            statuses.append(_run([*command, "--links", f"--exclude-from={kept}", *places]))
    if any(statuses):
        raise Failure("rsync did not copy everything.", "Fix the error above, then run this again.")
    for copy in [] if is_push else copies:
        _drop_parts(copy)


def _drop_parts(copy: Copy) -> None:
    """macOS's openrsync finishes a file that was cut off, and leaves its first part behind."""
    has_parts = cache(lambda folder: os.path.isdir(f"{folder}/{_PARTIAL}"))
    for folder, _, base in (copy.target_of(name).rpartition("/") for name in copy.due):
        if has_parts(folder):
            with suppress(OSError):
                os.unlink(f"{folder}/{_PARTIAL}/{base}")
                os.rmdir(f"{folder}/{_PARTIAL}")


def _run(command: list[str]) -> int:
    # From 3.2.4 on rsync quotes remote names itself. This makes every release take ours.
    return subprocess.call(command, env={**os.environ, "RSYNC_OLD_ARGS": "1"})


def _pattern(name: str) -> str:
    """rsync takes a backslash for an escape only in a pattern that has a wildcard."""
    if not re.search(r"[*?\[\r\n]", name):
        return name
    return re.sub(r"[\r\n]", "?", re.sub(r"[*?\[\\]", r"\\\g<0>", name))
