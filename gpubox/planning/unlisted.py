"""Adds the packages that a project's code imports and its dependency files leave out.

Many READMEs say to install torchvision first, or give the whole list as a command.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from gpubox import catalog
from gpubox.environment import finding, imported, lock_files, readme
from gpubox.environment.lock import Lock
from gpubox.environment.model import Dependency, Environment
from gpubox.environment.solver import NoSolution
from gpubox.planning.fitting import Fit, Fitting
from gpubox.planning.plan import Plan

_LEAST_OF_A_LIST = 3


@dataclass(frozen=True)
class Needs:
    #: For each need, the packages that can meet it, best first.
    choices: list[list[str]] = field(default_factory=list)
    #: By name, the authors' requirement for each of those, where they give one.
    advice: dict[str, str] = field(default_factory=dict)


def needs(environment: Environment) -> Needs:
    """A project that has a lock file has said all that it needs."""
    project = environment.project
    if not project or any(f.origin.source.endswith(lock_files.NAMES) for f in environment.everything()):
        return Needs()
    known, commands = catalog.packages(), readme.pip_commands(project)
    advised = _advised(environment, project, commands)

    def are_plain(names: Iterable[str]) -> list[str]:
        return sorted(n for n in set(names) - {*known.misnamed, *catalog.compiled()} if not known.framework_of(n))

    # A module's name is no package's, unless the catalog or the authors say so.
    packages = {name.replace("-", "_"): [name] for name in are_plain(advised)} | known.imports
    found = [names for module, names in packages.items() if imported.needs(project, module)]
    used = {name for names in found for name in names}
    # A command whose packages are mostly imported is the project's list. The code loads the others inside functions.
    # Only well-known ones are taken, since a sentence may run on after the command.
    for command in (are_plain(_by_name(words)) for words in commands):
        if len(used.intersection(command)) >= max(_LEAST_OF_A_LIST, len(command) / 2):
            found += [names for names in known.imports.values() if names[0] in command and names not in found]
    if environment.advised_package in environment.own_packages:
        found += [[name] for name in _by_name(environment.package_lines) if not known.framework_of(name)]
    return Needs(found, {name: advised[name] for names in found for name in names if name in advised})


def from_extras(plan: Plan) -> list[str]:
    """The added packages that the authors call optional. The box is of use without them."""
    return sorted(_by_name(plan.environment.optional_lines).keys() & set(plan.lock.imported if plan.lock else ()))


def _advised(environment: Environment, project: Path, commands: list[list[str]]) -> dict[str, str]:
    """By name, what its package and its README install, and what its extras and its lists for pip have."""
    words = [*environment.package_lines, *(word for each in commands for word in each), *environment.optional_lines]
    for file in (file for file in finding.other_lists(project, has_gpu=True) if file.suffix == ".txt"):
        if not re.search(r"(?m)^(-[if]|--\S*(index|links))", text := finding.start_of(file)):
            words += [line.partition("#")[0] for line in text.splitlines()]
    return _by_name(words)


def _by_name(words: Iterable[str]) -> dict[str, str]:
    """The words that are plain requirements. The first mention of a package counts."""
    lines: dict[str, str] = {}
    for word in words:
        with suppress(InvalidRequirement):
            if not (found := Requirement(word.strip())).url and not found.marker:
                lines.setdefault(name := canonicalize_name(found.name), f"{name}{found.specifier}")
    return lines


def added(fitting: Fitting, fit: Fit, start: Lock, needed: Needs) -> tuple[Fit, Lock]:
    """A package is left out if it would bring a second framework, or move one that is listed or installed.

    Nobody has chosen the versions of the others. Holding those would push a new package back by years.
    """
    listed = set(map(_name, fit.plan.environment.everything()))
    had = {*fit.solution.packages, *listed}
    kept = {*listed, *fitting.terms.versions}
    movable = {name for name in fit.solution.packages.keys() - kept if not catalog.packages().framework_of(name)}
    missing = sorted({names[0] for names in needed.choices if had.isdisjoint(names)})
    if not missing:
        return fit, start
    advised = needed.advice
    if whole := _with(fitting, fit, [advised.get(name, name) for name in missing], movable):
        fit = whole
    else:
        # Those with a version come first, since another package may bring them along in any version.
        for name in sorted(missing, key=lambda name: advised.get(name, name) == name):
            lines = dict.fromkeys([advised.get(name, name), name])
            attempts = (_with(fitting, fit, [line], movable) for line in lines)
            fit = next(filter(None, attempts), fit)
    taken = [name for name in missing if name in fit.solution.packages]
    warnings = []
    if taken:
        warnings.append(f"The box also gets {', '.join(taken)}, which your code needs and your list lacks.")
    if left := [name for name in missing if name not in taken]:
        warnings.append(f"Your code may need {', '.join(left)}, which the box does not get. If so, list it.")
    return fit, replace(start, imported=taken, warnings=[*start.warnings, *warnings])


def _name(found: Dependency) -> str:
    """The last word of an address mostly names its package."""
    last = re.split(r"[@#]|\.git\b", found.url.rstrip("/").rpartition("/")[2])[0]
    return found.name or canonicalize_name(last)


def _with(fitting: Fitting, fit: Fit, lines: Sequence[str], movable: Collection[str]) -> Fit | None:
    """A framework that is newer than the project needs companions of its own time."""
    for until in dict.fromkeys([fitting.terms.until, fit.problem.as_of]):
        with suppress(NoSolution):
            more = fitting.beside(fit, lines, until, movable)
            new = more.solution.packages.keys() - fit.solution.packages.keys()
            return None if any(map(catalog.packages().framework_of, new)) else more
    return None
