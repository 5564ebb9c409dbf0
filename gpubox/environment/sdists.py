"""Reads a source distribution's dependencies from the files that its author's build left in it. Nothing is run."""

import re
from collections.abc import Mapping
from contextlib import suppress
from email import message_from_string
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from gpubox.core.errors import UserError
from gpubox.environment import pyproject, uv
from gpubox.environment.model import Environment, Origin
from gpubox.environment.reading import Reading, checked

_READS_VARIABLE = r"\bgetenv\(|\benviron(\.get|\[[^]]*\](?! *=[^=]))|\bin (os\.)?environ\b"


def requirements(name: str, version: str) -> list[str] | None:
    """Of a release that uv has unpacked in order to build it. None if only a build would tell them."""
    folders = _unpacked(_cache(), name, version)
    with suppress(OSError, InvalidRequirement, UserError):
        # Two indexes may have different packages under one name.
        first, *others = [_declared(folder) for folder in folders] or [None]
        if first is not None and all(other == first for other in others):
            return [str(Requirement(checked(line, Origin(name)))) for line in first]
    return None


def with_cuda_code(versions: Mapping[str, str]) -> list[str]:
    """The names of those releases whose setup.py builds a CUDA extension."""
    if not versions:
        return []
    cache = _cache()
    return [name for name, version in versions.items() if _compiles_cuda(_unpacked(cache, name, version))]


def has_extension(versions: Mapping[str, str]) -> bool:
    """Whether the setup.py of any of these releases compiles something, or has build commands of its own."""
    folders = [folder for name, version in versions.items() for folder in _unpacked(_cache(), name, version)]
    return any(re.search("ext_modules|cmdclass|skbuild", _text(folder / "setup.py")) for folder in folders)


def _compiles_cuda(folders: list[Path]) -> bool:
    """A setup.py that reads a variable mostly does so only on request."""
    with suppress(OSError):
        scripts = [_text(folder / "setup.py") for folder in folders]
        return any("CUDAExtension(" in text and not re.search(_READS_VARIABLE, text) for text in scripts)
    return False


def _cache() -> Path:
    return Path(uv.run("cache", "dir", "--no-config").stdout.strip())


def _unpacked(cache: Path, name: str, version: str) -> list[Path]:
    return [each for index in ("pypi", "index/*") for each in cache.glob(f"sdists-v*/{index}/{name}/{version}/*/src")]


def _declared(source: Path) -> list[str] | None:
    if listed := message_from_string(_text(source / "PKG-INFO")).get_all("Requires-Dist"):
        return listed
    for pattern in ("*.egg-info", "*/*.egg-info"):
        if len(found := list(source.glob(pattern))) == 1:
            return _from_egg_info(_text(found[0] / "requires.txt"))
    return _from_setup(source) if (source / "PKG-INFO").is_file() else None


def _from_setup(source: Path) -> list[str] | None:
    """For an archive that distutils made, since that wrote no egg-info."""
    reading = Reading(Environment(source.resolve()), False, source.resolve())
    package = pyproject.load_package(reading, reading.base, Origin(source.name))
    if not package or not pyproject.is_static(package) or package.get(dict, "project", "optional-dependencies"):
        return None
    return package.items(str, "project", "dependencies") if "project" in package.data else None


def _from_egg_info(text: str) -> list[str]:
    """A section of requires.txt is headed [extra], [:marker] or [extra:marker]."""
    lines, marker = [], ""
    for line in filter(None, map(str.strip, text.splitlines())):
        if line.startswith("["):
            extra, _, condition = line[1:-1].partition(":")
            marker = " and ".join(filter(None, [condition and f"({condition})", extra and f'extra == "{extra}"']))
        else:
            lines.append(f"{line} ; {marker}" if marker else line)
    return lines


def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace") if file.is_file() else ""
