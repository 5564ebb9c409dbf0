"""Has uv make a lock for a plan at a date, with the pins loosened that must be and the packages that the list lacks."""

from contextlib import suppress
from dataclasses import replace

from gpubox.core.errors import UserError
from gpubox.core.versions import Span
from gpubox.environment import logins, mismatches
from gpubox.environment.lock import Lock
from gpubox.environment.solver import Solver, Unreachable
from gpubox.planning import conda_pins, dating, lock_report, old_pins, unlisted, user_packages
from gpubox.planning.dating import AsOf
from gpubox.planning.fitting import Fit, Fitting, Terms
from gpubox.planning.lock_search import LOCKABLE, Search, on_likely_python
from gpubox.planning.plan import Plan

_MAX_LOOSENINGS = 12
#: uv resolves for these too, though pip must install the result. That is worth it where there is a date to keep to.
_LOCKABLE_BY_DATE = Span("3.6")
_ON_THE_BOX = "The box will resolve them, so a version conflict will only show up there."


def solve(plan: Plan, as_of: AsOf, needs: unlisted.Needs) -> Lock:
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
        terms = Terms(
            as_of.time, as_of.time, as_of.exceptions, as_of.versions, likely=as_of.likely, bounds=as_of.bounds
        )
        fit, start = unlisted.added(Fitting(fit.plan, solver, start, terms), fit, start, needs)
        found = lock_report.lock_of(fit, replace(start, as_of=as_of.day, as_of_reason=as_of.reason), solver)
        named = [f"{name}=={v}" for name, v in as_of.advised_versions.items() if as_of.likely.get(name) == v]
        if taken := [pin for pin in named if mismatches.has(found.packages, pin)]:
            warning = f"The box gets {', '.join(taken)}, which the README or another list names."
            found = replace(found, warnings=[*found.warnings, warning])
        return replace(
            found, warnings=[*found.warnings, *conda_pins.warnings(plan, found), *old_pins.warnings(plan, found)]
        )
    except Unreachable as error:
        warning = f"The packages could not be locked here. {_ON_THE_BOX} uv said: {error}"
        start = replace(start, as_of=as_of.day, as_of_reason=as_of.reason, later=dict.fromkeys(as_of.versions, ""))
        software = on_likely_python(plan, as_of).known_software
        return replace(
            start, software=software, packages=as_of.versions, warnings=[*start.warnings, warning], is_final=False
        )


def _search(plan: Plan, solver: Solver, start: Lock, as_of: AsOf) -> tuple[Fit, AsOf, Lock]:
    """Also returns `start` with the pins that had to give way."""
    refusals: dict[str, UserError] = {}
    for _ in range(_MAX_LOOSENINGS):
        try:
            return _with_fewer_builds(plan, solver, start, as_of)
        except UserError as error:
            if (looser := conda_pins.loosened(plan, start, error)) == start:
                looser = old_pins.loosened(plan, start, error, as_of.old_lines)
                refusals = dict.fromkeys(looser.loosened.keys() - start.loosened.keys(), error) | refusals
            if looser == start:
                # The message must quote a line as the user has it.
                raise next((first for name, first in refusals.items() if f": {name}==" in error.cause), error) from None
            start = looser
    return *Search(plan, solver, start).run(as_of), start


def _with_fewer_builds(plan: Plan, solver: Solver, start: Lock, as_of: AsOf) -> tuple[Fit, AsOf, Lock]:
    """A later patch of a pinned release may have the wheel that it lacks. An old release seldom builds."""
    search = Search(plan, solver, start)
    fit, found = search.run(as_of)
    to_compile = search.to_compile(fit)
    if (looser := old_pins.with_any_patch(plan, start, to_compile, as_of.old_lines)) != start:
        with suppress(UserError):
            other, other_as_of = Search(plan, solver, looser).run(as_of)
            if len(search.to_compile(other)) < len(to_compile):
                return other, other_as_of, looser
    return fit, found, start
