"""Finds the date and the Python at which a plan's packages resolve, as near as can be to those of their authors."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta, timezone

from gpubox import catalog
from gpubox.core.errors import UserError
from gpubox.core.versions import Span, minor, numbers
from gpubox.environment import frameworks
from gpubox.environment.lock import Lock
from gpubox.environment.solver import NoSolution, Problem, Solver
from gpubox.environment.uv_settings import end_of
from gpubox.planning import builds, interpreter
from gpubox.planning.dating import AsOf
from gpubox.planning.fitting import Fit, Fitting, Terms
from gpubox.planning.plan import Plan, replan
from gpubox.resolver.candidates import candidates

#: uv installs for no older Python.
LOCKABLE = Span("3.8")
#: By how many days the date moves forward when nothing resolves.
_STEPS = (7, 30, 90, 180, 365, 730, 1095)
#: After a Python's release, how long the packages take to support it, and how long projects take to adopt it.
_SUPPORTED, _ADOPTED = timedelta(days=90), timedelta(days=540)
#: How long work on a project is taken to have gone on after its newest pin, where nothing better is known.
_AFTER_PINS = timedelta(days=180)
#: Work may well go on for this long with no new pin.
_SAME_PINS = timedelta(days=540)


class Search:
    def __init__(self, plan: Plan, solver: Solver, start: Lock) -> None:
        self._plan, self._solver, self._start = plan, solver, start

    def run(self, as_of: AsOf) -> tuple[Fit, AsOf]:
        """Also returns the date as it turned out."""
        if as_of.versions and not as_of.time and not as_of.is_of_box:
            as_of = replace(as_of, time=self._time_of_versions(as_of))
        firsts = self._first_releases(as_of) if as_of.time else {}
        as_of = self._not_before_pins(as_of, firsts)
        lines = self._plan.environment.dependencies
        theirs = [found for found in lines if found.name not in as_of.added]
        if not as_of.versions and not as_of.is_given:
            pins = [firsts[found.name] for found in theirs if found.version and found.name in firsts]
            as_of = replace(as_of, likely=_before_breaks(pins) | self._advised(as_of, pins))
        if as_of.time and not as_of.is_of_box and len(lines) > len(theirs) >= len(lines) - len(theirs):
            # The project is locked as its authors had it, and the rest is added to that as it would be to a box.
            environment = replace(self._plan.environment, dependencies=theirs)
            with suppress(UserError):
                without = Search(replan(replace(self._plan, environment=environment)), self._solver, self._start)
                fit, as_of = without._soonest(as_of, as_of.time)
                python, versions = fit.plan.resolution.python, fit.solution.packages
                as_of = replace(as_of, versions=versions, python=python, is_of_box=True)
        pinned = [firsts[found.name] for found in lines if found.specifier and found.name in firsts]
        until = as_of.time and max([as_of.time, *pinned])
        added_until = until and max(until, as_of.added_at or until)
        if as_of.is_of_box and (fit_with_all := self._moving_nothing(as_of, added_until)):
            return fit_with_all, as_of
        return self._soonest(as_of, until)

    def _advised(self, as_of: AsOf, pins: list[datetime]) -> dict[str, str]:
        """The README's versions of the framework and of what the list leaves open, unless the work has long gone on."""
        lines, name = self._plan.environment.dependencies, self._plan.resolution.framework.name
        names = {name, *(found.name for found in lines)} - {found.name for found in lines if found.version}
        python, found = interpreter.expected(self._plan, _pythons(self._plan, as_of)[0]), {}
        # A list that is mostly pinned tells when the environment was made.
        time = as_of.time and min(as_of.time, max(pins) if len(pins) > max(2, len(lines) / 2) else as_of.time)
        for name in sorted(names & as_of.advised_versions.keys()):
            problem = Problem([f"{name}=={as_of.advised_versions[name]}"], python, self._plan.resolution.os.glibc)
            with suppress(NoSolution):
                released = self._solver.first_releases(problem).get(name)
                if released and time and time < released + _SAME_PINS:
                    found[name] = as_of.advised_versions[name]
        return found

    def _fitting(self, as_of: AsOf, until: datetime | None, are_firm: bool = False) -> Fitting:
        terms = Terms(as_of.time, until, as_of.exceptions, as_of.versions, are_firm, as_of.likely, as_of.bounds)
        return Fitting(self._plan, self._solver, self._start, terms)

    def _time_of_versions(self, as_of: AsOf) -> datetime | None:
        """When the newest of the listed packages appeared, in the version that the authors had."""
        for problem in self._listed(as_of):
            with suppress(NoSolution):
                found = self._solver.alone(problem)
                times = [
                    time for name, time in found.released.items() if as_of.versions.get(name) == found.packages[name]
                ]
                return end_of(max(times).date()) if times else None
        return None

    def _first_releases(self, as_of: AsOf) -> dict[str, datetime]:
        for problem in self._listed(as_of):
            with suppress(NoSolution):
                return {name: end_of(time.date()) for name, time in self._solver.first_releases(problem).items()}
        return {}

    def _listed(self, as_of: AsOf) -> Iterator[Problem]:
        """The listed packages with the framework among them, for each Python in turn."""
        fitting, name = self._fitting(as_of, None), self._plan.resolution.framework.name
        own = [f"{name}{found.specifier}" for found in fitting.own_pins()]
        own += [self._plan.kept["framework"]] if self._plan.has_framework and "framework" in self._plan.kept else []
        if frameworks.packages_of(name).moves_date:
            own.append(f"{name}>={candidates('framework', name)[-1].version}")
        for python in _pythons(self._plan, as_of):
            problem = fitting.users_problem(self._plan, python, may_compile=True)
            yield replace(problem, requirements=[*problem.requirements, *own])

    def _not_before_pins(self, as_of: AsOf, firsts: dict[str, datetime]) -> AsOf:
        """A pin that is newer than the date moves it. If the user named the date, the package counts as added."""
        if not (time := as_of.time):
            return as_of
        lines = [found for found in self._plan.environment.dependencies if found.name in firsts.keys() - as_of.added]
        pins = [firsts[found.name] for found in lines if found.version]
        # A few old pins among open lines are usual in a live project, and say nothing of its age.
        if as_of.is_too_late and pins and len(pins) >= len(lines) / 2 and max(pins) + _SAME_PINS < time:
            reason = (
                "the project's pins, since this shallow clone has only a late edit; 'git fetch --unshallow' would tell"
            )
            time = max(pins) + _AFTER_PINS
            as_of = replace(as_of, time=time, reason=reason)
        late = [found for found in lines if firsts[found.name] > time and found.name not in as_of.exceptions]
        build = self._plan.resolution.framework
        moves_date = frameworks.packages_of(build.name).moves_date
        late = [found for found in late if found.version or not (moves_date and found.name == build.name)]
        binding = [] if as_of.is_given else [found for found in late if found.specifier]
        as_of = replace(as_of, added=as_of.added | {found.name for found in late if found not in binding})
        if last := max(binding, key=lambda found: firsts[found.name], default=None):
            as_of = _moved(as_of, firsts[last.name], f"the first release of {last.line}")
        # The lock of a box that was made on another computer is not known here. Its framework tells how old it can be.
        is_open = not as_of.is_of_box and not as_of.is_given
        if is_open and as_of.time and firsts.get(build.name, as_of.time) > as_of.time:
            if "framework" in self._plan.kept:
                as_of = _moved(as_of, firsts[build.name], f"the release of this box's {build}")
            elif moves_date:
                as_of = _moved(as_of, firsts[build.name], f"the first release of {build.name} that gpubox can install")
        oldest = min(_pythons(self._plan, as_of), key=numbers)
        if as_of.time and as_of.time < _release_of(oldest) + _SUPPORTED and not as_of.is_given:
            as_of = _moved(as_of, _release_of(oldest) + _SUPPORTED, f"when packages supported Python {oldest}")
        return as_of

    def _moving_nothing(self, as_of: AsOf, until: datetime | None) -> Fit | None:
        """An added package is of the project's date if it can be, and else the newest that goes with the others."""
        for limit in dict.fromkeys([until, None]):
            with suppress(UserError):
                fitting = self._fitting(as_of, limit, are_firm=True)
                return fitting.fit(_pythons(self._plan, as_of)[0])
        return None

    def _soonest(self, as_of: AsOf, until: datetime | None) -> tuple[Fit, AsOf]:
        if until and (fit := self._attempt(as_of, until)):
            return fit, as_of
        # This finds the true conflict, if there is one.
        undated = as_of if as_of.is_of_box else replace(as_of, time=None)
        fitting = self._fitting(undated, None)
        try:
            latest = fitting.against_no_pins(self._on_some_python(fitting, _pythons(self._plan, undated)))
        except NoSolution as error:
            raise fitting.explained(error) from None
        if not until:
            return latest, as_of
        if not latest.solution.released:
            return latest, replace(as_of, time=None, reason=f"the index gives no dates, so {as_of.day} cannot be used")
        untimed = dict.fromkeys(latest.solution.packages.keys() - latest.solution.released.keys())
        as_of = replace(as_of, exceptions={**as_of.exceptions, **untimed})
        for days in (*([0] if untimed else []), *_STEPS):
            if (time := until + timedelta(days)) > datetime.now(timezone.utc):
                break
            then = as_of if as_of.is_of_box or not days else _moved(as_of, time, "the first date found to resolve")
            if fit := self._attempt(then, time):
                return fit, then
        return latest, as_of if as_of.is_of_box else _moved(as_of, None, "nothing resolves at an earlier date")

    def _attempt(self, as_of: AsOf, until: datetime) -> Fit | None:
        first, *others = _pythons(self._plan, as_of)
        with suppress(UserError):
            pythons = [first, *(python for python in others if _release_of(python) < until)]
            return self._on_some_python(self._fitting(as_of, until), pythons)
        return None

    def _on_some_python(self, fitting: Fitting, pythons: list[str]) -> Fit:
        """The first Python for which every compiled package has a wheel, or else one on which the box compiles some."""
        errors: list[UserError] = []
        lacking: list[str] = []
        for python in pythons:
            try:
                return _with_wheels(fitting, fitting.fit(python), pythons)
            except NoSolution as error:
                # Any other conflict can come from a marker on the version of Python, which uv does not mention.
                if error.is_about_name:
                    raise
                errors.append(error)
                lacking += [python] if error.is_about_python else []
            except UserError as error:
                errors.append(error)
        for python in lacking:
            try:
                return self._easiest_to_compile(fitting, fitting.fit(python, may_compile=True), lacking)
            except UserError as error:
                errors.append(error)
        # A Python that lacks a wheel can hide a conflict that all of them have.
        raise min(errors, key=lambda error: error.is_about_python if isinstance(error, NoSolution) else 2)

    def _easiest_to_compile(self, fitting: Fitting, fit: Fit, pythons: list[str]) -> Fit:
        """A release whose wheels end before this Python is likeliest to compile on the oldest that the others take."""
        own, wanted = fit.plan.resolution.python, self.to_compile(fit)
        older = [v for v in catalog.pythons() if LOCKABLE.holds(v) and numbers(v) < numbers(own)]
        problems = [replace(fit.problem, python=interpreter.expected(fit.plan, python)) for python in older]
        if any(self._solver.newest_wheel(problem, pin) for problem in problems for pin in wanted):
            for python in (python for python in older if python in pythons):
                with suppress(UserError):
                    if len(self.to_compile(other := fitting.fit(python, may_compile=True))) <= len(wanted):
                        return other
        return fit

    def to_compile(self, fit: Fit) -> list[str]:
        sources = {name: fit.solution.packages[name] for name in fit.solution.sources}
        return [f"{name}=={sources[name]}" for name in sorted(self._solver.compiled(fit.problem, sources))]


def on_likely_python(plan: Plan, as_of: AsOf) -> Plan:
    """For packages that cannot be resolved here."""
    if (python := _pythons(plan, as_of)[0]) != plan.resolution.python:
        with suppress(UserError):
            return replan(plan, {"python": python})
    return plan


def _before_breaks(pins: list[datetime]) -> dict[str, str]:
    """Authors whose pins are mostly from before NumPy 2 made their environment then, however long they used it."""
    return {
        row.package: row.last
        for row in catalog.packages().breaks
        if sum(time.date() < row.day for time in pins) > max(1, len(pins) / 2)
    }


def _with_wheels(fitting: Fitting, fit: Fit, pythons: list[str]) -> Fit:
    if python := builds.python_with_wheels(fit.plan, fit.solution.packages, pythons):
        with suppress(UserError):
            return fitting.fit(python)
    return fit


def _moved(as_of: AsOf, time: datetime | None, why: str) -> AsOf:
    return replace(as_of, time=time, reason=f"{why}; moved on from {as_of.day}, {as_of.reason}")


def _release_of(python: str) -> datetime:
    """From 3.8 on, there has been one each October (PEP 602)."""
    return end_of(date(2011 + numbers(python)[1], 10, 15))


def _pythons(plan: Plan, as_of: AsOf) -> list[str]:
    """Those to try, in order: the authors' own or that of their time, then older ones, then newer ones."""
    own = plan.resolution.python
    if "python" in {*plan.pins, *plan.kept, *plan.from_image} or not LOCKABLE.holds(own):
        return [own]
    demands = [demand for demand in plan.demands if demand.key == "python"]
    usable = [v for v in catalog.pythons() if LOCKABLE.holds(v) and all(d.accepts(v) for d in demands if d.is_firm)]
    wished = [v for v in usable if all(demand.accepts(v) for demand in demands if demand.accepts(own))] or [own]
    # Pins with markers can lead to a later Python than the OS has, for the sake of a later framework.
    if as_of.time and (of_os := minor(plan.resolution.os.python)) in wished and numbers(of_os) < numbers(own):
        own = of_os
    first, advised = own, as_of.advised_python and max(as_of.advised_python, LOCKABLE.first, key=numbers)
    if as_of.python in usable:
        first = as_of.python
    elif advised in wished and as_of.time and _release_of(advised) + _SUPPORTED <= as_of.time:
        first = advised
    elif as_of.time and _release_of(own) + _ADOPTED > as_of.time:
        first = next((v for v in reversed(wished) if _release_of(v) + _ADOPTED <= as_of.time), wished[0])
    older = [version for version in reversed(usable) if numbers(version) < numbers(first)]
    return [first, *older, *(version for version in usable if numbers(version) > numbers(first))]
