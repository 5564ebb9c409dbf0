"""Finds what the project's code imports from other packages, whenever one of its files is loaded."""

from __future__ import annotations

import ast
import os
import re
import sys
import warnings
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Iterable, Iterator

#: Folders whose code the project's jobs do not run.
ASIDE = r"tests?|testing|docs?|examples?|benchmarks?|third.?party|extern(al)?|vendor|legacy|deprecated|build|\..*"
_MAX_FILES, _MAX_BYTES = 2000, 1024 * 1024


def _files(project: Path, *endings: str, aside: str = ASIDE) -> Iterator[Path]:
    for folder, inner, names in os.walk(project):
        if "pyvenv.cfg" in names or "conda-meta" in inner:
            inner.clear()
            continue
        inner[:] = sorted(name for name in inner if not re.fullmatch(aside, name))
        yield from (Path(folder, name) for name in sorted(names) if name.endswith((".py", *endings)))


def _statements(file: Path) -> Iterator[tuple[str, str]]:
    """Each with its module. One inside a `try`, an `if` or a function may be meant to fail."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            body = ast.parse(file.read_bytes()).body if file.is_file() and file.stat().st_size < _MAX_BYTES else []
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        return
    for node in body:
        if isinstance(node, ast.Import):
            yield from ((each.name, f"import {each.name}") for each in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield from ((node.module, f"from {node.module} import {each.name}") for each in node.names)


def by_module(project: Path, more: Iterable[str] = ()) -> dict[str, dict[str, str]]:
    """By top module, each statement and the first file that has it. `more` are files that count wherever they are."""
    found: dict[str, dict[str, str]] = {}
    for file in dict.fromkeys([*islice(_files(project), _MAX_FILES), *(project / name for name in more)]):
        for module, statement in _statements(file) if file.name not in ("setup.py", "conftest.py") else ():
            top = module.partition(".")[0]
            if not any((near / name).exists() for near in (project, file.parent) for name in _own_files(top)):
                found.setdefault(top, {}).setdefault(statement, file.relative_to(project).as_posix())
    return found


def obstacles(project: Path, scripts: dict[str, list[str]], failures: dict[str, str]) -> dict[str, tuple[str, str]]:
    """For each script that cannot start, one of the files that it loads and what that does.

    `failures` are the statements that are known to fail.
    """
    # A script may put any folder on its path.
    every = islice(_files(project, ".pyx", ".so", aside=r"\..*"), 10 * _MAX_FILES)
    own = {part.partition(".")[0] for file in every for part in file.relative_to(project).parts}

    @lru_cache(maxsize=None)
    def obstacle(name: str) -> str:
        for module, statement in _statements(project / name):
            top = module.partition(".")[0]
            if top not in own and top not in sys.modules and not find_spec(top):
                return f"imports {top}, which the box does not have"
            if statement in failures:
                return f"fails at '{statement}': {failures[statement]}"
        return ""

    firsts = {script: next(filter(obstacle, files), "") for script, files in scripts.items()}
    return {script: (file, obstacle(file)) for script, file in firsts.items() if file}


def own_imports(project: Path, files: list[str]) -> list[str]:
    """Statements that import the top packages of these files. A script is never run, since it may begin to train."""
    above = (list(Path(file).parents)[:-1] for file in files)
    homes = ([each for each in folders if (project / each / "__init__.py").is_file()] for folders in above)
    tops = sorted({project / folders[-1] for folders in homes if folders and folders[-1].name.isidentifier()})
    return [f"import sys; sys.path.insert(0, {str(top.parent)!r}); import {top.name}" for top in tops]


def words(project: Path) -> set[str]:
    """All that its code and its configuration mention, since either can load a module by its name."""
    found: set[str] = set()
    for file in islice(_files(project, ".yaml", ".yml", ".sh", ".ipynb"), _MAX_FILES):
        with suppress(OSError):
            if file.name != "setup.py" and file.is_file() and file.stat().st_size < _MAX_BYTES:
                found.update(re.findall(r"\w+", file.read_text(errors="replace")))
    return found


def _own_files(module: str) -> tuple[str, str]:
    """What would take the place of an installed package. A folder with no __init__.py does not."""
    return f"{module}.py", f"{module}/__init__.py"
