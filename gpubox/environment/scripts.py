"""Follows the imports of the scripts that a project's README runs, through the project's own files."""

import ast
import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from gpubox.environment.readme import Readme

_MAX_SCRIPTS, _MAX_FILES, _MAX_BYTES = 12, 400, 1024 * 1024
#: The later examples are often for an extra.
_EXAMPLE = "the README's first example"


@dataclass
class Scripts:
    #: For each script, the project's files that it loads as it starts.
    files: dict[str, list[str]] = field(default_factory=dict)
    #: The full names that those files import from other packages as they are loaded.
    needed: set[str] = field(default_factory=set)
    #: What they import later, in a function or under a condition, with no `try` around it.
    later: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class _Import:
    #: Such as a.b.c for `from a.b import c`.
    name: str
    #: The number of dots in a relative import.
    level: int
    is_at_top: bool


def follow(project: Path, readme: Readme) -> Scripts:
    found, parsed = Scripts(), dict[Path, list[_Import]]()
    roots = [each for folder in (project, *readme.folders) for each in (folder, folder / "src")]

    def load(folders: Sequence[Path], files: list[Path]) -> list[str]:
        # The list grows as it is read.
        for file in files:
            if file not in parsed:
                parsed[file] = list(_imports(_parse(file) if len(parsed) < _MAX_FILES else [], is_at_top=True))
            for each in parsed[file]:
                own = _own_files(each.name, file.parents[each.level - 1 :][:1] if each.level else folders)
                if not own and not each.level:
                    (found.needed if each.is_at_top else found.later).add(each.name)
                files += [path for path in own if each.is_at_top and path not in files and project in path.parents]
        return [file.relative_to(project).as_posix() for file in files]

    for script in readme.scripts[:_MAX_SCRIPTS]:
        found.files[script.relative_to(project).as_posix()] = load([script.parent, *roots], [script])
    examples = [each for text in readme.imports for each in _imports(_statements(text), is_at_top=True)]
    found.later.update(each.name for each in examples if not _own_files(each.name, roots))
    for each in examples:
        if own := [file for file in _own_files(each.name, roots) if project in file.parents]:
            found.files.setdefault(_EXAMPLE, load(roots, own))
    return found


def _own_files(name: str, folders: Sequence[Path]) -> list[Path]:
    """The files that Python would load for it from the first of these folders that has any."""
    parts = name.split(".")
    for folder in folders:
        paths = [folder.joinpath(*parts[: count + 1]) for count in range(len(parts))]
        files = [file for path in paths for file in (path / "__init__.py", path.with_name(f"{path.name}.py"))]
        if found := list(filter(os.path.isfile, files)):
            return found
    return []


def _parse(file: Path) -> list[ast.stmt]:
    with suppress(OSError):
        return _statements(file.read_bytes()) if file.stat().st_size < _MAX_BYTES else []
    return []


def _statements(code: str | bytes) -> list[ast.stmt]:
    # The box's Python may know a syntax that this one does not.
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(code).body
    return []


def _imports(body: Sequence[ast.stmt], is_at_top: bool) -> Iterator[_Import]:
    for node in body:
        if isinstance(node, ast.Import):
            yield from (_Import(each.name, 0, is_at_top) for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = f"{node.module}." if node.module else ""
            yield from (_Import(start + each.name, node.level, is_at_top) for each in node.names)
        elif not isinstance(node, ast.Try):
            yield from _imports([*getattr(node, "body", ()), *getattr(node, "orelse", ())], is_at_top=False)
