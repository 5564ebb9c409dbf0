"""Adds the packages that a project's code imports and its dependency files leave out.

Many READMEs say to install torchvision first, or give the whole list as a command.
"""

import re
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from gpubox import catalog
from gpubox.core.errors import UserError
from gpubox.environment import conda_names, finding, imported, lock_files, mismatches, pyproject, sdists
from gpubox.environment.lock import Lock
from gpubox.environment.model import Environment, Origin
from gpubox.environment.reading import Reading
from gpubox.environment.readme import Readme
from gpubox.environment.scripts import Scripts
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
    #: Those of the best that no script of the README's needs in order to start.
    optional: list[str] = field(default_factory=list)
    #: The packages that the code needs beside certain releases of another, each with those releases.
    implied: dict[str, str] = field(default_factory=dict)


def needs(environment: Environment, readme: Readme, scripts: Scripts, folders: Sequence[Path]) -> Needs:
    """`folders` are installed as the README says. A lock file has all, but for the extras that the scripts need."""
    if not (project := environment.project):
        return Needs()
    known = catalog.packages()
    well_known = {module: names for module, names in catalog.imports().items() if not catalog.is_compiled(names[0])}
    of_folders = [line for folder in folders for line in _list_of(project, folder)]
    advised = by_name(of_folders) | advice(environment, readme)

    def are_plain(names: Iterable[str]) -> list[str]:
        return sorted(
            n for n in set(names) - {*known.misnamed} if not (known.framework_of(n) or catalog.is_compiled(n))
        )

    def used_by(*imports: Collection[str]) -> list[list[str]]:
        theirs = ((module, names) for module, names in packages.items() if module not in imported.own(project))
        return [names for module, names in theirs if any(imported.is_among(module, each) for each in imports)]

    # A module's name is no package's, unless the catalog, conda-forge or the authors say so.
    on_conda_forge = _on_conda_forge(project, scripts.needed)
    packages = {name.replace("-", "_"): [name] for name in are_plain([*on_conda_forge, *advised])} | well_known
    if lock_files.has_one(environment):
        of_scripts = used_by(scripts.needed)
        return Needs(of_scripts, optional=[names[0] for names in of_scripts])
    found = used_by(imported.needed(project), scripts.needed, scripts.later)
    used = {name for names in found for name in names}
    best = {names[0]: names for names in well_known.values()}
    # A command whose packages are mostly imported is the project's list, and so is any if there is no other.
    # Only well-known and pinned ones are taken, since a sentence may run on after the command.
    for command in map(by_name, readme.commands):
        plain = are_plain(command)
        if len(used.intersection(plain)) >= (max(_LEAST_OF_A_LIST, len(plain) / 2) if environment.files else 1):
            found += [best.get(name, [name]) for name in plain if name in best or "==" in command[name]]
    declared = environment.package_lines if environment.advised_package in environment.own_packages else []
    found += [[name] for name in by_name([*declared, *of_folders]) if not known.framework_of(name)]
    at_start = used_by(scripts.needed if scripts.files else imported.needed(project))
    # One that is compiled on the box is a step of the README's.
    built = {name for name, row in catalog.compiled().items() if row.toolkit}
    uses = {name: of for name, of in implied(project).items() if name not in built}
    return Needs(
        found,
        {name: line for name, line in advised.items() if name in uses or any(name in names for names in found)},
        sorted({*uses, *(names[0] for names in found)} - {names[0] for names in at_start}),
        uses,
    )


def implied(project: Path) -> dict[str, str]:
    return {row.package: row.of for row in catalog.uses() if imported.has(project, row.code)}


def optional(plan: Plan) -> list[str]:
    """The added packages without which the box is of use: an extra's, and those that only some of the code needs."""
    if not plan.lock:
        return []
    return sorted({*by_name(plan.environment.optional_lines), *plan.lock.optional}.intersection(plan.lock.imported))


def advice(environment: Environment, readme: Readme) -> dict[str, str]:
    """By name, what its package and its README install, and what its extras and its lists for pip have."""
    assert environment.project
    commanded = [word for words in readme.commands for word in words]
    # An extra's own extras are mostly for one example.
    optional = [re.sub(r"\[.*\]", "", line) for line in (*environment.optional_lines, *readme.optional)]
    words = [*environment.package_lines, *commanded, *optional]
    files = [*readme.lists, *finding.other_lists(environment.project, has_gpu=True)]
    below = [] if environment.files else finding.lists_below(environment.project)
    files += below if len(below) == 1 else []
    for file in (file for file in files if file.suffix == ".txt"):
        if not re.search(r"(?m)^(-[if]|--\S*(index|links))", text := finding.start_of(file)):
            words += [line.partition("#")[0] for line in text.splitlines()]
    return by_name([*words, *readme.other_pins])


def by_name(words: Iterable[str]) -> dict[str, str]:
    """The words that are plain requirements. The first mention of a package counts."""
    lines: dict[str, str] = {}
    for word in words:
        with suppress(InvalidRequirement):
            if not (found := Requirement(word.strip())).url and not found.marker:
                found.name = canonicalize_name(found.name)
                lines.setdefault(found.name, str(found))
    return lines


def _on_conda_forge(project: Path, needed: Iterable[str]) -> Iterator[str]:
    """The projects that conda-forge has under these modules' names. A name of one word could be anyone's."""
    for module in {name.partition(".")[0] for name in needed} - {*sys.stdlib_module_names, *catalog.imports()}:
        name = canonicalize_name(module)
        if "_" in module and not (project / module).exists() and conda_names.look_up(name, []) == (name, ""):
            yield name


def _list_of(project: Path, folder: Path) -> list[str]:
    with suppress(UserError):
        if package := pyproject.load_package(Reading(Environment(project), True, project), folder, Origin(folder.name)):
            return package.items(str, "project", "dependencies")
    return []


def added(fitting: Fitting, fit: Fit, start: Lock, needed: Needs) -> tuple[Fit, Lock]:
    """A package is left out if it would bring a second framework, or move one that is listed or installed."""
    fit, missing = _add(fitting, fit, needed.choices, needed)
    wanted = [[name] for name, line in needed.implied.items() if mismatches.has(fit.solution.packages, line)]
    fit, more = _add(fitting, fit, wanted, needed)
    missing = sorted({*missing, *more})
    taken = [name for name in missing if name in fit.solution.packages]
    warnings = []
    if taken:
        warnings.append(f"The box also gets {', '.join(taken)}, which your code needs and your list lacks.")
    if left := [name for name in missing if name not in taken]:
        warnings.append(f"Your code may need {', '.join(left)}, which the box does not get. If so, list it.")
    spare = [name for name in taken if name in needed.optional]
    return fit, replace(start, imported=taken, optional=spare, warnings=[*start.warnings, *warnings])


def _add(fitting: Fitting, fit: Fit, choices: list[list[str]], needed: Needs) -> tuple[Fit, list[str]]:
    """Also returns the packages that were missing.

    Nobody has chosen the versions of those that are not listed. Holding them would push a new one back by years.
    """
    listed = {found.likely_name for found in fit.plan.environment.everything()}
    had = {*fit.solution.packages, *listed}
    kept = {*listed, *fitting.terms.versions}
    movable = {name for name in fit.solution.packages.keys() - kept if not catalog.packages().framework_of(name)}
    missing = sorted({names[0] for names in choices if had.isdisjoint(names)})
    if not missing:
        return fit, []
    advised = needed.advice
    if whole := _with(fitting, fit, [advised.get(name, name) for name in missing], movable, may_build=False):
        return whole, missing
    # Those with a version come first, since another package may bring them along in any version.
    for name in sorted(missing, key=lambda name: advised.get(name, name) == name):
        lines = dict.fromkeys([advised.get(name, name), name])
        attempts = (_with(fitting, fit, [line], movable, name not in needed.optional) for line in lines)
        fit = next(filter(None, attempts), fit)
    return fit, missing


def _with(fitting: Fitting, fit: Fit, lines: Sequence[str], movable: Collection[str], may_build: bool) -> Fit | None:
    """A framework that is newer than the project needs companions of its own time."""
    for until in dict.fromkeys([fitting.terms.until, fit.problem.as_of]):
        with suppress(NoSolution):
            more = fitting.beside(fit, lines, until, movable)
            new = more.solution.packages.keys() - fit.solution.packages.keys()
            # A build that fails would fail the whole box.
            sources = {name: more.solution.packages[name] for name in more.solution.sources if name in new}
            is_risky = not may_build and sdists.has_extension(sources)
            return None if is_risky or any(map(catalog.packages().framework_of, new)) else more
    return None
