"""Packs a step's scripts and values into the text that `bash -s` reads on the box."""

import base64
import gzip
import io
import re
import shlex
import tarfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gpubox.core import paths
from gpubox.core.digest import digest
from gpubox.core.keys import KeyPair
from gpubox.steps.common import Values
from gpubox.steps.order import AFRESH
from gpubox.steps.values import Step

PROVISION = paths.provision()
#: The files of provision/ that a step needs, besides its script and what that sources.
_EXTRA_FILES = {
    "agent": ["agent/*.*"],
    "ready": ["agent/*.*"],
    "disks": ["mounts.sh", "scratch.sh", "lib/block-devices.sh", "gpubox-mounts.service", "gpubox-scratch.service"],
    "python": ["activate.sh", "uv.sh", "conda_prefix.py", "fetch_uv.py"],
    "cuda": ["precompile.py"],
    "packages": ["conda_prefix.py"],
    "fetch": ["conda_prefix.py", "fetch_hub.py", "gpubox-fetcher.service"],
    "rebooted": ["gpubox-persistence.service"],
    "proof": ["proof/*.py"],
    "share": ["cluster/gpubox-share.service"],
    "ray": ["cluster/gpubox-ray.service", "cluster/ray-node.sh", "cluster/*.py"],
    "docker-install": ["activate.sh", "container/daemon_settings.py", "container/nested_runc.py"],
    "docker-image": ["container/context.py"],
    "docker-start": [
        "container/enter.py",
        "container/activation.py",
        "container/gpubox-container.service",
        "container/add-user.sh",
    ],
}
#: A step's values may be secret, and must not touch the boot disk.
_IN_MEMORY = 'cd "$(mktemp -d -p "${TMPDIR:-/dev/shm}")"'
#: Where a worker keeps the scripts.
_STORE = "/usr/local/share/gpubox"


@dataclass(frozen=True)
class Bundle:
    digest: str
    text: str


def pack(step: Step, followers: list[str]) -> Bundle:
    fingerprint, lines = _lines(step, followers, stored=False)
    return Bundle(fingerprint, _whole(lines))


def pack_stage(steps: Sequence[tuple[Step, list[str]]], beside: str, to_store: Sequence[Step] = ()) -> Bundle:
    """Several steps of a worker, each with its followers. They hold only values, and take their scripts from the store.

    They run in turn, except the one named `beside`, which runs beside those that follow it. The scripts of
    `to_store` are put into the store first.
    """
    texts = {path.relative_to(PROVISION).as_posix(): _read(path) for s in to_store for path in _sources(s).values()}
    lines, digests = [_store(texts)] if texts else [], []
    for step, followers in steps:
        fingerprint, own = _lines(step, followers, stored=True)
        digests.append(fingerprint)
        lines += ["(", *own, ") &" if step.name == beside else ")"]
    if any(step.name == beside for step, _ in steps):
        lines.append("wait $!")
    return Bundle(digest(texts, digests), _whole([f"{_echo_zipped(_whole(lines).encode())} | bash -s"]))


def host_key(key: KeyPair) -> str:
    """A script for root's `bash -s`, which makes sshd present this host key."""
    values = _assignments({"TYPE": key.type, "PRIVATE": key.private, "PUBLIC": key.public})
    return _whole([values, _read(PROVISION / "host-key.sh")])


def _whole(lines: list[str]) -> str:
    # The braces keep bash from running any of a text that a dropped connection has cut short.
    return "\n".join(["{", "set -e", *lines, "}", ""])


def _sources(step: Step) -> dict[str, Path]:
    """The files of provision/ that a step needs, by the names that it knows them under."""
    script = PROVISION / "steps" / f"{step.name}.sh"
    sourced = re.findall(r'^source "\$\{?STEP_DIR[^/]*/(.+)"$', _read(script), re.MULTILINE)
    libraries = [f"lib/{name}" for name in sourced]
    patterns = ["launch.sh", "runner.sh", *libraries, *_EXTRA_FILES.get(step.name, []), *step.programs]
    return {path.name: path for pattern in patterns for path in sorted(PROVISION.glob(pattern))} | {"step.sh": script}


def _lines(step: Step, followers: list[str], stored: bool) -> tuple[str, list[str]]:
    """The step's digest, and the lines that run it."""
    sources = _sources(step)
    files = {name: _read(path) for name, path in sources.items()} | step.files
    control: Values = {
        "STEP": step.name,
        "LIMIT": str(step.minutes * 60),
        "STAMPED": "" if step.name in AFRESH else "1",
        "FOLLOWERS": followers,
    }
    fingerprint = digest(files, step.values, control)
    files["values.env"] = _assignments(step.values | step.transient)
    files["runner.env"] = _assignments(control | {"DIGEST": fingerprint})
    writes = [
        f"cp {_STORE}/{sources[name].relative_to(PROVISION).as_posix()} {name}"
        if stored and name in sources
        else f"{_echo(text.encode())} >{name}"
        for name, text in files.items()
    ]
    return fingerprint, [_IN_MEMORY, *writes, "exec bash launch.sh </dev/null 2>&1"]


def _store(texts: dict[str, str]) -> str:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, text in texts.items():
            entry, content = tarfile.TarInfo(name), text.encode()
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    unpack = f"umask 022 && mkdir -p {_STORE} && tar -xm -C {_STORE}"
    return f"{_echo_zipped(packed.getvalue())} | sudo -n sh -c '{unpack}'"


def _echo(content: bytes) -> str:
    return f"echo {base64.b64encode(content).decode()} | base64 -d"


def _echo_zipped(content: bytes) -> str:
    return f"{_echo(gzip.compress(content, mtime=0))} | gunzip"


def _read(path: Path) -> str:
    # Reading as text also turns a Windows checkout's line ends into the ones that bash needs.
    return path.read_text(encoding="utf-8")


def _assignments(values: Values) -> str:
    return "".join(
        f"{name}={shlex.quote(value) if isinstance(value, str) else f'({shlex.join(value)})'}\n"
        for name, value in values.items()
    )
