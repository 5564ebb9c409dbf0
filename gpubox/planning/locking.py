"""Resolves a plan's whole environment on this computer. The packages may change its framework and its Python."""

import os
from dataclasses import replace

from gpubox import __version__, catalog
from gpubox.core.digest import digest
from gpubox.core.errors import UserError
from gpubox.core.versions import Span
from gpubox.environment import built_for, logins
from gpubox.environment import lock as locks
from gpubox.environment.lock import Lock
from gpubox.environment.solver import Solver, Unreachable
from gpubox.planning import builds, conda_pins, dating, lock_report, unlisted, user_packages
from gpubox.planning.dating import AsOf
from gpubox.planning.fitting import Fit, Fitting, Terms
from gpubox.planning.lock_search import LOCKABLE, Search
from gpubox.planning.plan import Plan, replan
from gpubox.resolver.model import Clash

_MAX_LOOSENINGS = 12
#: uv resolves for these too, though pip must install the result. That is worth it where there is a date to keep to.
_LOCKABLE_BY_DATE = Span("3.6")
_ON_THE_BOX = "The box will resolve them, so a version conflict will only show up there."


def inputs(plan: Plan) -> str:
    """Changes when a box's lock must, given that its software stays."""
    choice = plan.settings
    as_of = filter(None, [choice.packages_as_of])
    return digest(plan.environment.digest, sorted(set(choice.services)), choice.nodes > 1, *as_of)


def lock(plan: Plan, previous: Lock | None = None) -> Lock:
    """The date and the versions of `previous` stay wherever they will do, unless packagesAsOf has changed."""
    if plan.container:
        return Lock(plan.known_software)
    # The project's own build may need the toolkit, which a box that exists may lack.
    installs_project = bool(plan.environment.advised_package) and (not previous or previous.installs_project)
    plan = _with_project(plan) if installs_project else plan
    previous_packages = previous.packages if previous else {}
    if previous and previous.as_of_setting != (plan.settings.packages_as_of or ""):
        previous = None
    as_of = dating.of_lock(plan, previous) if previous else dating.as_of(plan)
    index = [*map(os.environ.get, ("UV_DEFAULT_INDEX", "UV_INDEX_URL"))]
    fixed = (plan.pins, plan.kept, plan.from_image, plan.gpu, plan.toolkit, plan.settings.build_from_source)
    known = (__version__, catalog.tested().model_dump(mode="json"), [row.bound for row in catalog.packages().conflicts])
    hashes = sorted(value for found in plan.environment.everything() for value in found.hashes)
    needs = unlisted.needs(plan.environment)
    project = (bool(plan.settings.project), installs_project, repr(needs), as_of.digest)
    key = digest(known, inputs(plan), hashes, plan.software, fixed, project, index)
    if not (found := locks.cached(key)):
        found = replace(_lock(plan, as_of, needs), installs_project=installs_project)
        if found.compiled is None:
            found = replace(found, compiled=built_for.compiled_on_box(plan.environment, found.packages))
        locks.cache(key, found)
    builds.check(with_lock(plan, found), previous_packages)
    return found


def with_lock(plan: Plan, found: Lock) -> Plan:
    plan = _with_project(plan) if found.installs_project else plan
    if not plan.environment.installed and found.software.items() <= plan.software.items():
        return replace(plan, lock=found)
    return replan(plan, found.software, found)


def _with_project(plan: Plan) -> Plan:
    environment = plan.environment
    packages = dict.fromkeys([*environment.own_packages, *filter(None, [environment.advised_package])])
    return replace(plan, environment=replace(environment, own_packages=list(packages)))


def _lock(plan: Plan, as_of: AsOf, needs: unlisted.Needs) -> Lock:
    options, variables = user_packages.index_options(plan)
    logins.require(plan.environment, variables)
    if project := plan.environment.project:
        variables["GPUBOX_PROJECT_URL"] = project.as_uri()
    programs = sorted({found.name for found in plan.environment.dependencies if found.channel})
    start = Lock(plan.known_software, programs=programs, as_of_setting=plan.settings.packages_as_of or "")
    has_packages = bool(user_packages.wanted(plan, start))
    lockable = _LOCKABLE_BY_DATE if as_of.time else LOCKABLE
    if not lockable.holds(plan.resolution.python) or plan.settings.build_from_source:
        cause = "buildFromSource is set" if plan.settings.build_from_source else f"Python is {plan.resolution.python}"
        warnings = [f"Your packages cannot be locked, since {cause}. {_ON_THE_BOX}"] if has_packages else []
        return replace(start, warnings=[*start.warnings, *warnings], as_of_reason=f"no date applies, since {cause}")
    solver, start = Solver(options, variables), replace(start, repositories=dating.repositories(plan, as_of))
    try:
        fit, as_of, start = _search(plan, solver, start, as_of)
        terms = Terms(as_of.time, as_of.time, as_of.exceptions, as_of.versions, likely=as_of.likely)
        fit, start = unlisted.added(Fitting(fit.plan, solver, start, terms), fit, start, needs)
        found = lock_report.lock_of(fit, replace(start, as_of=as_of.day, as_of_reason=as_of.reason), solver)
        return replace(found, warnings=[*found.warnings, *conda_pins.warnings(plan, found)])
    except Unreachable as error:
        warning = f"The packages could not be locked here. {_ON_THE_BOX} uv said: {error}"
        start = replace(start, as_of=as_of.day, as_of_reason=as_of.reason, later=dict.fromkeys(as_of.versions, ""))
        return replace(start, packages=as_of.versions, warnings=[*start.warnings, warning], is_final=False)


def _search(plan: Plan, solver: Solver, start: Lock, as_of: AsOf) -> tuple[Fit, AsOf, Lock]:
    """Also returns `start` with the conda pins that had to give way."""
    for _ in range(_MAX_LOOSENINGS):
        try:
            return *Search(plan, solver, start).run(as_of), start
        except UserError as error:
            if (looser := conda_pins.loosened(plan, start, error)) == start:
                raise _with_other_list(plan, error) from None
            start = looser
    return *Search(plan, solver, start).run(as_of), start


def _with_other_list(plan: Plan, error: UserError) -> UserError:
    """A list that nobody installs any more can go on for years with pins that conflict."""
    if not (package := plan.environment.advised_package):
        return error
    other = f"The README installs the project by its {package.origin}. To do so, set requirements: {package.origin}."
    return UserError(error.cause, f"{error.remedy} {other}")


def for_box(plan: Plan, kept: dict[str, str]) -> Plan:
    """`plan` is what a new box would get. This one has `kept` already."""
    try:
        return replan(plan, kept)
    except Clash as clash:
        raise would_change_box(clash, plan.known_software, kept) from None


def would_change_box(error: UserError, fresh: dict[str, str], kept: dict[str, str]) -> UserError:
    changes = [
        f"{key}: {fresh[key]}" for key in ("framework", "python", "cuda") if fresh.get(key) not in (None, kept.get(key))
    ]
    if not changes or "framework" not in kept:
        return error
    return UserError(
        f"{error.cause}\nA box keeps its software, and this one has {kept['framework']}.",
        f"Undo the change, or set {changes[0]}. That rebuilds the environment, without what you installed by hand.",
    )
