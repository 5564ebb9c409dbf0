"""A project's own lock file: uv's, Poetry's or pixi's. Its pins hold the packages that the manifest asks for."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gpubox.core.errors import UserError
from gpubox.environment import pip_file, pixi, uv
from gpubox.environment.model import Dependency, Environment, Origin, holds_on_box
from gpubox.environment.reading import MAX_LOCK_BYTES, Reading, dependency
from gpubox.environment.toml_file import TomlFile

NAMES = ("uv.lock", "poetry.lock", pixi.LOCK)
#: The box may take these from PyTorch's index for its own CUDA, where the files are others than the lock's.
_BUILT_PER_CUDA = r".*(torch|triton|xformers|fbgemm|nvidia-|cuda-).*"


@dataclass(frozen=True)
class Choice:
    """The part of a lock that is installed."""

    extras: frozenset[str]
    groups: list[str]
    pixi_environment: str


def has_one(environment: Environment) -> bool:
    return any(found.origin.source.endswith(NAMES) for found in environment.everything())


def read(reading: Reading, file: Path, named_by: Origin, choice: Choice) -> None:
    """Reads a lock file. The manifest beside it must have been read first."""
    environment, source = reading.environment, reading.name_of(file)
    with reading.opened(file, named_by, MAX_LOCK_BYTES) as text:
        if file.name == pixi.LOCK:
            found = list(pixi.pins(reading, source, text, choice.pixi_environment))
        else:
            texts = _exported(file, source, choice) if file.name == "uv.lock" else _poetry_pins(source, text)
            found = list(_with_lines(texts, source, text))
    found = [replace(pin, hashes=()) if pin.url or re.fullmatch(_BUILT_PER_CUDA, pin.name) else pin for pin in found]
    if not found and file.name == pixi.LOCK:
        what = f"a lock with no environment {choice.pixi_environment} for linux-64"
        reading.not_read(Origin(source), what, " Add that platform, and run 'pixi lock'.")
    pins, is_stale = [], False
    for pin in (pin for pin in found if holds_on_box(pin.marker)):
        own = [wanted for wanted in environment.dependencies if wanted.name == pin.name]
        if pin.url:
            # It has the commit.
            environment.dependencies = [wanted for wanted in environment.dependencies if wanted not in own]
            environment.dependencies.append(replace(pin, extras=frozenset().union(*(each.extras for each in own))))
        elif stale := next((wanted for wanted in own if _excludes(wanted, pin)), None):
            is_stale = True
            environment.warnings.append(
                f"{source} is out of date: it has {pin.name} {pin.version}, and {stale.origin} asks for "
                f"{stale.specifier}. Its versions are ignored until you run '{file.stem} lock'."
            )
        else:
            pins.append(pin)
    # The others suit the release that the project no longer wants.
    if not is_stale:
        for pin in pins:
            # Poetry's lock does not say which packages are only for development, and conda's builds need others.
            is_installed = file.name != "poetry.lock" and not pin.from_conda
            (environment.locked if is_installed else environment.constraints).append(pin)


def _with_lines(texts: list[str], source: str, lock: str) -> Iterator[Dependency]:
    """`texts` are lines for pip, with their hashes."""
    names = ((re.match(r'name = "(.+)"', line), number) for number, line in enumerate(lock.splitlines(), start=1))
    lines = {name[1]: number for name, number in names if name}
    for text, *hashes in (re.split(r"\s+--hash=", text.strip()) for text in texts):
        found = dependency(text, Origin(source, lines.get(re.split(r"[=\s]", text)[0], 0)))
        yield replace(found, hashes=tuple(hashes))


def _excludes(wanted: Dependency, pin: Dependency) -> bool:
    is_conditional = wanted.marker or wanted.url or wanted.channel
    return not is_conditional and not wanted.specifier.contains(pin.version, prereleases=True)


def _exported(file: Path, source: str, choice: Choice) -> list[str]:
    chosen = [*(f"--extra={extra}" for extra in choice.extras), *(f"--group={group}" for group in choice.groups)]
    options = ["--frozen", "--offline", "--no-default-groups", "--no-emit-local"]
    done = uv.run("export", "--project", str(file.parent), *options, *chosen)
    if done.returncode:
        raise UserError(f"uv cannot read {source}: {uv.explanation(done.stderr)}", "Run 'uv lock' beside it.")
    return [line for _, line in pip_file.lines_of(done.stdout, source)]


def _poetry_hashes(lock: TomlFile, package: dict[str, Any]) -> list[str]:
    # Before its version 2.0, the format listed the files apart from their packages.
    files = package.get("files") or lock.get(list, "metadata", "files", str(package.get("name")))
    hashes = (str(file.get("hash")) for file in files if isinstance(file, dict))
    return [each for each in hashes if re.fullmatch(r"sha256:\w+", each)]


def _poetry_pins(source: str, text: str) -> list[str]:
    lock = TomlFile.parse(source, text)
    packages = lock.items(dict, "package")
    counts = Counter(package.get("name") for package in packages)
    return [
        " --hash=".join([f"{package.get('name')}=={package.get('version')}", *_poetry_hashes(lock, package)])
        for package in packages
        if counts[package.get("name")] == 1 and package.get("source", {}).get("type") in (None, "legacy")
    ]
