"""What a project's code imports. That decides where its dependency files are silent."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path

from gpubox import catalog
from gpubox.environment.finding import start_of

_MAX_FILES, _MAX_FOLDERS = 200, 200
_MARKS_OF_ENVIRONMENTS = ("pyvenv.cfg", "conda-meta")
#: Folders whose code the project's jobs do not run.
_ASIDE = r"tests?|testing|docs?|examples?|benchmarks?|third.?party|extern(al)?|vendor|legacy|deprecated|build"


@dataclass
class _Code:
    #: For each file, the top modules that it imports anywhere.
    by_file: list[set[str]] = field(default_factory=list)
    #: The modules that the main code imports unconditionally, by their full names.
    needed: set[str] = field(default_factory=set)
    #: The names under which its own files and folders can be imported.
    own: set[str] = field(default_factory=set)
    #: The text of each file of the main code.
    texts: list[str] = field(default_factory=list)


def framework(project: Path | None, allowed: Collection[str]) -> str | None:
    """The one that the most files import. A package such as transformers counts only if no file names one."""
    rows = catalog.packages().frameworks
    files = _code(project).by_file if project else []
    for signs in ({n: [*r.names, *r.users] for n, r in rows.items()}, {n: r.optional_users for n, r in rows.items()}):
        owners = {package.replace("-", "_"): name for name, packages in signs.items() for package in packages}
        counts = Counter(name for modules in files for name in {owners[each] for each in modules if each in owners})
        if found := [name for name in rows if name in allowed and counts[name]]:
            return max(found, key=counts.__getitem__)
    return None


def needs(project: Path, module: str) -> bool:
    """Whether the code cannot run without this module of another package."""
    code = _code(project)
    return module not in code.own and is_among(module, code.needed)


def is_among(module: str, names: Iterable[str]) -> bool:
    return any(f"{name}.".startswith(f"{module}.") for name in names)


def needed(project: Path) -> set[str]:
    return _code(project).needed


def own(project: Path) -> set[str]:
    return _code(project).own


def has(project: Path, pattern: str) -> bool:
    """Whether the main code has this regular expression."""
    return any(map(re.compile(pattern).search, _code(project).texts))


def compiles_cuda(project: Path) -> bool:
    """Whether it has PyTorch compile CUDA code as it runs."""
    return has(project, r"cpp_extension(\.load| import .*\bload)") and has(project, r"""\.cu["']""")


def mentions(project: Path, package: str) -> bool:
    """Whether any file imports a module that this package may have, by its name or by the catalog."""
    modules = {module.partition(".")[0] for module, names in catalog.imports().items() if package in names}
    modules |= {package.replace("-", "_"), *package.split("-")}
    return any(module.lower() in map(str.lower, modules) for found in _code(project).by_file for module in found)


@cache
def _code(project: Path) -> _Code:
    """The files nearest to the top come first, so that a folder of data does not use up the limit."""
    code, folders = _Code(), [project]
    for folder in islice(folders, _MAX_FOLDERS):
        _, inner, files = next(os.walk(folder), ("", [], []))
        if any(mark in inner or mark in files for mark in _MARKS_OF_ENVIRONMENTS):
            continue
        folders += [folder / name for name in sorted(inner) if name[0] != "."]
        sources = [folder / name for name in sorted(files) if name.endswith((".py", ".ipynb"))]
        parts = folder.relative_to(project).parts
        # A module inside a package does not hide one of its name. One in the top folder, or beside a script, does.
        code.own.update(file.stem for file in sources if not parts or "__init__.py" not in files)
        if sources and parts and (len(parts) == 1 or not (folder.parent / "__init__.py").exists()):
            code.own.add(folder.name)
        for file in filter(os.path.isfile, sources[: _MAX_FILES - len(code.by_file)]):
            text = start_of(file)
            # In a notebook, each line of code is a JSON string.
            code.by_file.append(set(re.findall(r'(?m)^[ \t]*"?(?:import|from) +(\w+)', text)))
            if not any(re.fullmatch(_ASIDE, part) for part in parts):
                start = r'^ *"' if file.suffix == ".ipynb" else "^"
                code.needed.update(re.findall(rf"(?m){start}from +([\w.]+) +import", text))
                for names in re.findall(rf"(?m){start}import +([\w., ]+)", text):
                    code.needed.update(re.findall(r"(?:^|,) *([\w.]+)", names))
                code.texts.append(text)
    return code
