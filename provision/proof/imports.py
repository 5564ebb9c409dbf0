"""Imports the user's packages, each in a process of its own, and looks for the CUDA libraries that they load.

Usage: python imports.py [--gpus N] [--strict] [--project FOLDER] [--only 'PACKAGE...'] [--optional 'PACKAGE...']
       [--script 'SCRIPT:FILE:FILE...']... [PACKAGE...]
It also imports the packages that came from a folder or an address, and runs the project's own import statements.
A script is one that the README runs, with the project's files that it loads. At least one must be able to start.
A package that fails gets only a note if it is optional, or without --strict. It needs Python 3.8.
"""

from __future__ import annotations

import argparse
import ctypes
import mmap
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Iterator, NamedTuple

import answer
import project_imports

_SECONDS = 300
_TRIAL = str(Path(__file__).with_name("import_trial.py"))
#: Folders that wheels ship by mistake.
_STRAY = r"tests?|testing|docs?|examples?|benchmarks?|scripts|setup|_.*"
#: A package's way to ask for a display, a key, a file or the network, which a job may well give it.
_ASKING = (
    r"(KeyError|SystemExit|FileNotFoundError|PermissionError|\w*(Connection|Display|URL|HTTP|Timeout)\w*):|it took more"
    r"|.*\bX (server|connection)"
    r"|(?!(Import|ModuleNotFound|Attribute)Error).*"
    r"(?i:display|api.?key|token\b|credential|log ?in\b|environment variable|\.json|licen[cs]e)"
)
#: These load their modules at the first use, so that importing the package alone shows nothing.
_LAZY = {"transformers": "PreTrainedModel", "diffusers": "DiffusionPipeline"}
#: Many projects use only its models, which may work beside a transformers that its pipelines do not.
_LAZY_BESIDE_USES = {**_LAZY, "diffusers": "ModelMixin"}
_LIBRARY = r"cannot open shared object|undefined symbol|binary incompatibility|it crashed"
_CUDA_LIBRARY = re.compile(rb"lib(?:cudart|cublas|cudnn)\.so\.\d+")
#: The proof has trained with these, or a warning has said that they may use the CPU.
_FRAMEWORKS = r"nvidia-|cuda-|triton$|torch$|jax|tensorflow(-cpu|-gpu)?$"


def normalized(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


class Failure(NamedTuple):
    text: str
    #: The module that was not found, if that is the cause.
    missing: str = ""
    #: The last module that was being loaded. It is empty if the statement asks for a name that is not there.
    file: str = ""


def is_from_folder(package: metadata.Distribution) -> bool:
    return '"dir_info"' in (package.read_text("direct_url.json") or "")


def modules_of(package: metadata.Distribution) -> list[str]:
    """The top of each tree of modules. In a namespace, such as pyannote, that is a level down."""
    found, name = set(), normalized(package.metadata["Name"])
    files = {file.as_posix() for file in package.files or []}
    for parts in (file.split("/") for file in files if file.endswith((".py", ".so"))):
        depth = next((n for n in range(1, len(parts)) if "/".join([*parts[:n], "__init__.py"]) in files), 0)
        words = parts[:depth] if depth else [parts[0].partition(".")[0]] if len(parts) == 1 else []
        if words and all(word.isidentifier() for word in words):
            found.add(".".join(words))
    # An editable package lists none of its files.
    if is_from_folder(package):
        found.update((package.read_text("top_level.txt") or name.replace("-", "_")).split())
    kept = [module for module in found if not re.fullmatch(_STRAY, module.partition(".")[0])]
    own = [module for module in kept if normalized(module) == name]
    return own or sorted(kept, key=lambda module: (module.count("."), module))[:3]


def tried(statements: list[str]) -> dict[str, Failure]:
    """Runs them in one process, and returns those that fail."""
    try:
        done = subprocess.run(
            [sys.executable, "-B", _TRIAL, *statements],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            timeout=_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return {statements[0]: Failure(f"it took more than {_SECONDS} seconds")}
    failures = answer.take(done.stdout)[0]
    if failures is None:
        return {statements[0]: Failure("it crashed" if done.returncode < 0 else "SystemExit: it ended the process")}
    return {statement: Failure(**failure) for statement, failure in failures.items()}


def failures_of(
    package: metadata.Distribution, uses: list[str], *before: str
) -> tuple[Failure | None, dict[str, Failure]]:
    """Why none of its modules imports, or else which of the statements in `uses` fail. Those `before` must work."""
    errors = []
    for module in modules_of(package):
        lazy = _LAZY_BESIDE_USES if uses and f"import {module}" not in uses else _LAZY
        first = f"import {module}" + (f"; {module}.{lazy[module]}" if module in lazy else "")
        statements = list(dict.fromkeys([*before, first, *uses]))
        failures = tried(statements)
        # An extension of torch finds its libraries only once torch is loaded.
        if first in failures and "cannot open shared object" in failures[first].text and find_spec("torch"):
            failures = tried(["import torch", *statements])
        failure = next((failures[each] for each in (*before, first, "import torch") if each in failures), None)
        # An editable package may have no module of its own name, and a lazy one may lack the name that is tried.
        if not failure or failure.missing == module or (module in _LAZY and not failure.file):
            return None, {statement: each for statement, each in failures.items() if statement in uses}
        errors.append(failure)
    return (errors[0] if errors else None), {}


def failures_in_project(
    package: metadata.Distribution, uses: dict[str, str], project: Path
) -> tuple[Failure | None, dict[str, Failure]]:
    """`uses` has each statement's file. A project's own package may patch an old one before it imports that."""
    failure, others = failures_of(package, list(uses))
    files = [file for statement, file in uses.items() if failure or statement in others]
    before = project_imports.own_imports(project, files)
    # A job starts in the project's folder, so it finds a module that the project's package leaves out.
    if failure and failure.missing and is_from_folder(package) and (project / failure.missing).is_dir():
        before = [f"import sys; sys.path.insert(0, {str(project)!r})"]
    if before:
        patched, fewer = failures_of(package, list(uses), *before)
        if not patched:
            return None, fewer
    return failure, others


def needs_of(package: metadata.Distribution) -> set[str]:
    return {normalized(re.split(r"[^\w.-]", line)[0]) for line in package.requires or [] if "extra" not in line}


def only_frozen(listed: list[str], packages: dict[str, metadata.Distribution]) -> set[str]:
    """A freeze also lists what only other packages use, and some of that was never meant to be imported alone."""
    own = {name for package in packages.values() if is_from_folder(package) for name in needs_of(package)}
    needed = {name for each in listed if not is_from_folder(packages[each]) for name in needs_of(packages[each])}
    needed = {name for name in needed & packages.keys() if not re.match(_FRAMEWORKS, name)}
    is_freeze = len(needed.intersection(listed)) >= max(5, len(needed) / 2)
    return needed - own if is_freeze else set()


def is_left_over(name: str, listed: list[str], packages: dict[str, metadata.Distribution], project: Path) -> bool:
    """Whether nothing would load it, in a project whose code does use most of its list."""
    others = (package for package in packages.values() if not is_from_folder(package))
    wanted = {normalized(re.split(r"[^\w.-]", line)[0]) for package in others for line in package.requires or []}
    if name in wanted or packages[name].entry_points or is_from_folder(packages[name]):
        return False
    words = project_imports.words(project)
    used = [each for each in listed if words & {module.partition(".")[0] for module in modules_of(packages[each])}]
    return name not in used and len(used) >= max(5, len(listed) / 2)


def is_broken(failure: Failure, has_gpu: bool) -> bool:
    # With no GPU there is no driver, and such a box is a rehearsal.
    driver = r"lib(cuda|nvidia-ml)\.so|^(?!Import|Module|Attribute|OSError).*(?i:cuda|driver|gpu)"
    if not has_gpu and re.search(driver, failure.text):
        return False
    return bool(re.search(_LIBRARY, failure.text) or not re.match(_ASKING, failure.text))


def is_users_own_fault(failure: Failure, package: metadata.Distribution) -> bool:
    """A mistake in the project's code, which an edit puts right with no `up`."""
    if not is_from_folder(package) or "-packages/" in failure.file or re.search(_LIBRARY, failure.text):
        return False
    if failure.missing:
        return failure.missing.partition(".")[0] in modules_of(package)
    return not re.match(r"ImportError.*-packages/|AttributeError: module", failure.text)


def import_findings(
    packages: dict[str, metadata.Distribution],
    names: list[str],
    project: Path,
    has_gpu: bool,
    only: set[str],
    scripts: dict[str, list[str]],
) -> Iterator[tuple[str, bool, str]]:
    """Each with its package, and whether it is fatal."""
    # An image's packages are not the user's choice, so only those that the project imports are tried.
    is_ours = "GPUBOX_CONTAINER" not in os.environ
    by_address = [name for name, package in packages.items() if is_ours and package.read_text("direct_url.json")]
    listed = [name for name in dict.fromkeys([*names, *by_address]) if name in packages]
    frozen, broken = only_frozen(listed, packages), {}
    by_module = project_imports.by_module(project, [file for files in scripts.values() for file in files])
    uses = {
        name: {
            statement: file
            for module in ([] if is_from_folder(package) or not by_module else modules_of(package))
            for statement, file in by_module.get(module.partition(".")[0], {}).items()
            if "." not in module or f"{statement.split()[1]}.".startswith(f"{module}.")
        }
        for name, package in packages.items()
        if name in only
    }
    chosen = [name for name in packages if name in only and (name in listed or uses[name])]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        results = pool.map(lambda name: failures_in_project(packages[name], uses[name], project), chosen)
        for name, (failure, others) in zip(chosen, results):
            package = packages[name]
            failed = dict.fromkeys(uses[name], failure) if failure else others
            broken.update({statement: each.text for statement, each in failed.items() if is_broken(each, has_gpu)})
            if failure:
                is_idle = name in frozen or is_left_over(name, listed, packages, project)
                matters = not is_idle or uses[name] or re.search(_LIBRARY, failure.text)
                is_fatal = matters and is_broken(failure, has_gpu) and not is_users_own_fault(failure, package)
                yield name, bool(is_fatal), f"{name} {package.version} does not import: {failure.text}"
            # Repositories keep scripts that are for another release, or for an extra. So a statement is fatal only if
            # the installed packages fail among themselves.
            judged = [
                (bool(each.file) and is_broken(each, has_gpu) and not _lacks_an_extra(each), statement)
                for statement, each in others.items()
            ]
            for is_fatal, statement in sorted(judged, key=lambda pair: not pair[0])[:1]:
                where = f"'{statement}' of {uses[name][statement]}"
                yield name, is_fatal, f"{where} fails with {name} {package.version}: {others[statement].text}"
    yield from script_findings(project, scripts, broken)


def script_findings(
    project: Path, scripts: dict[str, list[str]], broken: dict[str, str]
) -> Iterator[tuple[str, bool, str]]:
    """A README also runs demos and converters, which few of its readers need."""
    present = {script: files for script, files in scripts.items() if (project / files[0]).is_file()}
    obstacles = project_imports.obstacles(project, present, broken) if present else {}
    # The first file with each obstacle
    for why, file in reversed({why: file for file, why in reversed(obstacles.values())}.items()):
        stopped = ", ".join(script for script in obstacles if obstacles[script][1] == why)
        yield "", len(obstacles) == len(present), f"{stopped} cannot start: {file} {why}"


def _lacks_an_extra(failure: Failure) -> bool:
    is_whole_package = bool(failure.missing) and "." not in failure.missing and failure.missing != "pkg_resources"
    return is_whole_package or bool(re.search(r"(?i)\binstall", failure.text.partition("(/")[0]))


def libraries_named_by(package: metadata.Distribution) -> set[str]:
    """Whether it links them or opens them as it runs, their names are in its own libraries."""
    found: set[str] = set()
    for path in (str(file.locate()) for file in package.files or [] if re.search(r"\.so(\.|$)", file.name)):
        if os.path.isfile(path) and os.path.getsize(path):
            with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                found.update(name.decode() for name in _CUDA_LIBRARY.findall(content))
    return found


def is_there(library: str, installed: set[str]) -> bool:
    try:
        return library in installed or bool(ctypes.CDLL(library))
    except OSError:
        return False


def missing_library(package: metadata.Distribution, installed: set[str]) -> str | None:
    """A package may have code for several CUDA releases. One of each library will do."""
    named = libraries_named_by(package)
    found = {name.partition(".")[0] for name in named if is_there(name, installed)}
    return next((name for name in sorted(named) if name.partition(".")[0] not in found), None)


def findings(
    names: list[str], project: Path, has_gpu: bool, only: str, optional: str, scripts: dict[str, list[str]]
) -> Iterator[tuple[bool, str]]:
    """Each with whether it is fatal. `only` names the packages to try, if not all."""
    packages: dict[str, metadata.Distribution] = {
        normalized(p.metadata["Name"]): p for p in reversed(list(metadata.distributions())) if p.metadata["Name"]
    }
    due = set(map(normalized, only.split())) or set(packages)
    for name, is_fatal, text in import_findings(packages, names, project, has_gpu, due, scripts):
        yield is_fatal and name not in optional.split(), text
    if only:  # They are pure Python, and load no library.
        return
    files = " ".join(file.name for package in packages.values() for file in package.files or [] if ".so" in file.name)
    # CUDA 11's runtime is libcudart.so.11.0.
    installed = {name.decode() for name in _CUDA_LIBRARY.findall(files.encode())}
    for name, package in packages.items() if has_gpu and names else ():
        library = None if re.match(_FRAMEWORKS, name) else missing_library(package, installed)
        if library:
            # The name may also stand in code that never runs here.
            cause = f"it names {library}, which this box lacks"
            yield False, f"{name} {package.version} may not use the GPU: {cause}. Set cuda to its release"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", nargs="*")
    parser.add_argument("--project", type=Path, default=Path.home() / "project")
    parser.add_argument("--gpus", type=int, default=0)
    parser.add_argument("--only", default="")
    parser.add_argument("--optional", default="")
    parser.add_argument("--script", action="append", default=[])
    parser.add_argument("--strict", action="store_true")
    options = parser.parse_args()
    scripts = {script: files for script, *files in (each.split(":") for each in options.script)}
    every = findings(options.packages, options.project, options.gpus > 0, options.only, options.optional, scripts)
    found = [(is_fatal and options.strict, text) for is_fatal, text in every]
    for is_fatal, text in sorted(found, key=lambda finding: not finding[0]):
        print(f"{'failed' if is_fatal else 'note'}: {text}")
    if any(is_fatal for is_fatal, _ in found):
        print("remedy: Add a missing library to systemPackages, a missing module to your list, or change the version.")
        return 1
    if not found:
        print("passed: your packages import")
    return 0


if __name__ == "__main__":
    sys.exit(main())
