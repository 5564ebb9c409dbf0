"""A box's private folder on this computer, from which plain `ssh` can reach it."""

import os
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from gpubox import paths


@dataclass(frozen=True)
class Access:
    stack: str
    box_id: str

    @property
    def alias(self) -> str:
        return f"gpubox-{self.stack}"

    @property
    def folder(self) -> Path:
        return paths.home() / "boxes" / f"{self.stack}-{self.box_id}"

    @property
    def command(self) -> str:
        words = ["ssh", "-F", str(self.folder / "ssh_config"), self.alias]
        return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)

    def write(self, address: str, port: int, user: str, host_key: str, key: str | Path | None) -> None:
        """`key` is a private key to keep here, the file of one, or None for the SSH agent."""
        if isinstance(key, str):
            paths.write_private(self.folder / "id_ed25519", key)
            key = self.folder / "id_ed25519"
        paths.write_private(self.folder / "known_hosts", f"{self.alias} {host_key}\n")
        options = {
            "HostName": address,
            "Port": port,
            "User": user,
            **({"IdentityFile": _quoted(key), "IdentitiesOnly": "yes"} if key else {}),
            "HostKeyAlias": self.alias,
            "UserKnownHostsFile": _quoted(self.folder / "known_hosts"),
            "StrictHostKeyChecking": "yes",
            "ServerAliveInterval": 30,
            "ConnectTimeout": 15,
        }
        lines = [f"Host {self.alias}", *(f"    {name} {value}" for name, value in options.items())]
        paths.write_private(self.folder / "ssh_config", "\n".join(lines) + "\n")

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def _quoted(path: Path) -> str:
    return '"' + path.as_posix().replace("%", "%%") + '"'
