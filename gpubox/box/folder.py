"""Reads and writes the files in a box's folder under GPUBOX_HOME. Each is JSON, with a typed model and a version.

The exceptions are the key and the configuration that OpenSSH reads, which are in OpenSSH's formats.
Tab completion imports this module, so whatever is slow to import is imported where it is used.
"""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from gpubox.box import wsl
from gpubox.core import paths, ssh_reuse, ui
from gpubox.core.errors import UserError
from gpubox.core.ssh_config import Access

if TYPE_CHECKING:
    from filelock import BaseFileLock

    from gpubox.core.route import Route

_T = TypeVar("_T")


class NewerFile(UserError):
    """A newer gpubox has written the file. This one would drop the fields that it does not know."""

    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} was written by a newer gpubox, so this one may misread it and will not change it.",
            "Upgrade gpubox. Until then, 'gpubox stop' and 'gpubox destroy' still work, also with -s and the box's id.",
        )


@dataclass(frozen=True)
class File(Generic[_T]):
    """The format of one file. To change it, raise `version`, and add a step to `migrations`."""

    name: str
    #: A dataclass or a message of the agent's.
    model: type[_T]
    version: int = 1
    #: None for a large file, since indenting takes Python several times as long.
    indent: int | None = 2

    def load(self, path: Path) -> _T | None:
        """None if the file is missing or damaged. A newer file is read as far as it fits, so that a bill can end."""
        from gpubox.box import migrations, models

        with suppress(OSError, ValueError, LookupError, TypeError):
            fields = migrations.fields_in(self.name, path.read_text("utf-8"))
            if (version := fields.pop("version", 0)) > self.version:
                _warn_once(path)
            for old in range(version, self.version):
                fields = migrations.upgrade(self.name, old, fields)
            return models.parse(self.model, fields)
        return None

    def save(self, path: Path, value: _T) -> None:
        from gpubox.box import models

        if self.is_newer(path):
            raise NewerFile(path)
        paths.write_private(path, json.dumps({**models.as_json(value), "version": self.version}, indent=self.indent))

    def is_newer(self, path: Path) -> bool:
        version = _raw(path).get("version")
        return isinstance(version, int) and version > self.version


@dataclass(frozen=True)
class BoxFolder:
    access: Access

    @classmethod
    def having(cls, name: str) -> list[BoxFolder]:
        """The folders that have a file of this name, the most recently written first."""
        names = (file.parent.name.rpartition("-") for file in newest_first(f"boxes/*/{name}"))
        return [cls(Access(stack, box_id)) for stack, _, box_id in names]

    def path(self, name: str) -> Path:
        return self.access.folder / name

    def read(self, file: File[_T]) -> _T | None:
        return file.load(self.path(file.name))

    def peek(self, name: str) -> dict[str, Any]:
        """A file's fields, neither migrated nor validated. This is for Tab completion, which has no time for that."""
        return _raw(self.path(name))

    def write(self, file: File[_T], value: _T) -> None:
        """Raises OSError or NewerFile, and then leaves the file as it was."""
        file.save(self.path(file.name), value)

    def remember(self, file: File[_T], value: _T) -> None:
        """Writes a value that the command can do without, so a full disk or a newer file is no error."""
        with suppress(OSError, NewerFile):
            self.write(file, value)

    def delete(self, file: File[Any]) -> None:
        if not file.is_newer(path := self.path(file.name)):
            path.unlink(missing_ok=True)

    def lock(self, purpose: str) -> BaseFileLock:
        from filelock import FileLock

        self.access.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return FileLock(self.path(f"{purpose}.lock"))

    def move_to(self, other: BoxFolder) -> None:
        """OpenSSH's two files name the old alias, so they are dropped, and written again from the state when needed."""
        for file in self.access.folder.iterdir():
            if file.name not in ("ssh_config", "known_hosts") and not other.path(file.name).exists():
                file.rename(other.path(file.name))
        self.remove()

    def write_login(self, route: Route) -> None:
        """A private key that has no file of its own is kept here."""
        if route.private_key and not route.key_file:
            paths.write_private(self.path("id_ed25519"), route.private_key)
        self.pin(route.host_key, route.jump)
        self.write_entries(route)

    def pin(self, host_key: str, jump: Route | None) -> None:
        lines = f"{self.access.alias} {host_key}\n" + (f"{self.access.jump_alias} {jump.host_key}\n" if jump else "")
        paths.write_private(self.path("known_hosts"), lines)

    def write_entries(self, route: Route, workers: Sequence[str] = ()) -> None:
        """A worker has the head's keys. It is reached through the jump host if there is one, or else the head."""
        access, known_hosts, jump = self.access, self.path("known_hosts"), route.jump
        if route.private_key and not route.key_file:
            route = replace(route, key_file=self.path("id_ed25519"))
        # ProxyJump would hand on the file's name without quotes.
        through = access.command_for(access.jump_alias if jump else access.alias).replace("%", "%%")
        proxy: dict[str, object] = {"ProxyCommand": f'{through} -W "[%h]:%p"'}
        aliases = [access.alias_of(node) for node in range(len(workers) + 1)]
        # The first value that ssh finds for an option holds.
        entries = {alias: {"HostName": at, "Port": 22, **proxy} for alias, at in zip(aliases[1:], workers, strict=True)}
        entries[" ".join(aliases)] = route.options(access.alias, known_hosts) | (proxy if jump else {})
        if jump:
            by_key = {"PreferredAuthentications": "publickey"}
            entries[access.jump_alias] = jump.options(access.jump_alias, known_hosts) | by_key
        lines = []
        for names, options in entries.items():
            lines += [f"Host {names}", *(f"    {name} {value}" for name, value in options.items())]
        self._write_config(lines)

    def change_address(self, old: str, new: str) -> None:
        lines = self.access.config.read_text(encoding="utf-8").splitlines()
        self._write_config([f"    HostName {new}" if line == f"    HostName {old}" else line for line in lines])

    def _write_config(self, lines: list[str]) -> None:
        for path in (self.access.config, self._entry):
            paths.write_private(path, "\n".join(lines) + "\n")
        self.write_hook()
        wsl.copy_entry(self.access)

    def write_hook(self) -> None:
        """Makes plain `ssh` say why it cannot reach the box, and give up sooner. cli/ssh_hook.py is the program."""
        paths.write_private(self._hook, "".join(f"{line}\n" for line in self._hook_lines()))

    @property
    def _hook(self) -> Path:
        """Its name sorts before the entry's, since the first value that ssh finds for an option holds."""
        return self._entry.with_name(f"before-{self.access.alias}")

    def _hook_lines(self) -> list[str]:
        # With a key of the user's own, the hook's login might ask for a passphrase. Such a machine is not rented.
        if not self.path("id_ed25519").exists():
            return []
        program = [sys.executable, str(Path(__file__).parents[1] / "cli" / "ssh_hook.py")]
        words = [*program, str(paths.home()), self.access.stack, self.access.box_id, self.access.name]
        # OpenSSH's configuration has no way to quote these, which all of its versions know.
        if re.search(r'[^!-~]|["&^()%]' if os.name == "nt" else r"""["'\\\n]""", "".join(words)):
            return []
        exists = " && ".join(shlex.join(["test", "-f", path]) for path in program)
        command = " ".join(words).replace("\\", "/") if os.name == "nt" else f"{exists} && {shlex.join(words)}"
        return [f'Match originalhost {self.access.alias} exec "{command.replace("%", "%%")}"', "    ConnectTimeout 3"]

    @property
    def _entry(self) -> Path:
        """The alias's newest configuration. A folder that plain `pulumi destroy` left must not shadow it."""
        return paths.home() / "ssh" / self.access.alias

    def remove(self) -> None:
        ssh_reuse.retire(self.access.config)
        if self._entry.exists() and self.access.folder.name in self._entry.read_text(encoding="utf-8"):
            self._entry.unlink()
            self._hook.unlink(missing_ok=True)
            wsl.remove_entry(self.access)
        shutil.rmtree(self.access.folder, ignore_errors=True)


def newest_first(pattern: str) -> list[Path]:
    return sorted(paths.home().glob(pattern), key=_modified, reverse=True)


def _modified(path: Path) -> float:
    """Another command may have removed the file since it was listed."""
    with suppress(OSError):
        return path.stat().st_mtime
    return 0


def _raw(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(path.read_bytes()))
    return {}


@cache
def _warn_once(path: Path) -> None:
    with suppress(OSError):
        ui.warn(str(NewerFile(path)))
