"""Compiles the modules that a framework loads, so that its first import does not have to. It runs none of their code.

Usage: python precompile.py FOLDER FRAMEWORK
FOLDER has hard links to the files that this Python's environment is about to get. The bytecode goes there.
Compiling every module would take several times as long, so this follows the import statements outside functions.
"""

from __future__ import annotations

import dis
import marshal
import py_compile
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import cache_from_source, resolve_name
from pathlib import Path
from types import CodeType

#: What a framework loads only once it trains.
_LATER = {"tensorflow": ["keras"], "torch": ["torch._dynamo", "torch._inductor.compile_fx"]}
#: The bytes of a .pyc file that come before its code, by PEP 552.
_HEADER = 16


def imports_of(code: CodeType, package: str) -> Iterator[str]:
    """Each name that a module's own statements import. Some are not those of modules."""
    pushed: list[object] = []
    for instruction in dis.get_instructions(code):
        if instruction.opname == "IMPORT_NAME":
            dots, members = pushed[-2:]
            with suppress(ImportError, ValueError):
                name = resolve_name("." * (dots if isinstance(dots, int) else 0) + instruction.argval, package)
                yield name
                yield from (f"{name}.{member}" for member in (members if isinstance(members, tuple) else ()))
        elif instruction.opname != "EXTENDED_ARG":
            pushed.append(instruction.argval)


def precompile(folder: Path, goal: Path, wanted: list[str]) -> int:
    """Returns the number of modules."""
    seen, count = {""}, 0
    while wanted:
        if (name := wanted.pop()) in seen:
            continue
        seen.add(name)
        parent, path = name.rpartition(".")[0], name.replace(".", "/")
        wanted.append(parent)
        for file, package in ((f"{path}/__init__.py", name), (f"{path}.py", parent)):
            source, compiled = folder / file, cache_from_source(str(goal / file))
            if source.is_file() and py_compile.compile(str(source), compiled, str(goal / file), quiet=2):
                wanted += imports_of(marshal.loads(Path(compiled).read_bytes()[_HEADER:]), package)
                count += 1
                break
    return count


if __name__ == "__main__":
    fetched, framework = sys.argv[1:]
    site = Path(sysconfig.get_path("purelib"))
    print(f"compiled {precompile(Path(fetched), site, [*_LATER.get(framework, []), framework])} modules")
