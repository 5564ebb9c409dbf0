"""Finds the release of the framework that lets the user's packages have their newest releases, for one Python."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path

from packaging.version import Version

from gpubox import catalog
from gpubox.core.errors import UserError
from gpubox.core.versions import minor
from gpubox.environment import frameworks, lock_files, mismatches
from gpubox.environment.lock import Lock
from gpubox.environment.model import Dependency
from gpubox.environment.solver import NoSolution, Problem, Solution, Solver, Unreachable, with_line
from gpubox.planning import builds, interpreter, requirements, services, tested, user_packages
from gpubox.planning.plan import Plan, make_plan, replan
from gpubox.resolver.candidates import candidates
from gpubox.resolver.model import Demand

_MAX_SUSPECTS = 4
#: A framework's companions and plugins appear within this time of its own release.
_RELEASE_SPAN = timedelta(days=14)
#: The names that uv may look up in PyTorch's own index, which need not give upload times.
_ON_TORCH_INDEX = r"torch\w*|(pytorch-)?triton|xformers|fbgemm-gpu"


@dataclass(frozen=True)
class Terms:
    """Which releases a search may take."""

    #: The project's time. None stands for the latest releases.
    time: datetime | None = None
    #: No later release is taken. It is after `time` while a package is being added.
    until: datetime | None = None
    #: The packages that have a time of their own instead. None stands for no limit.
    exceptions: Mapping[str, datetime | None] = field(default_factory=dict)
    #: Versions to keep wherever they will do, whatever their dates.
    versions: Mapping[str, str] = field(default_factory=dict)
    #: Whether those versions must stay.
    are_firm: bool = False
    #: Versions to prefer for the packages that `versions` lacks.
    likely: Mapping[str, str] = field(default_factory=dict)
    #: What the project's code needs of its packages, to be met if that can be.
    bounds: Sequence[str] = ()

    @property
    def is_old(self) -> bool:
        """Whether it is before the date on which gpubox's own choices were tested."""
        return self.time is not None and self.time < tested.time()


@dataclass(frozen=True)
class Fit:
    plan: Plan
    problem: Problem
    solution: Solution
    #: What the user's packages would be with any framework.
    free: Mapping[str, str]
    #: Why the packages are not those of PyTorch's own index, which the box will use.
    unreachable: str = ""
    #: The index of PyTorch's that the box will use. The problem has none if that could not be reached.
    torch_backend: str = ""

    @property
    def misfits(self) -> int:
        """How many of the packages were built for other software."""
        return len(list(builds.misfits(self.plan, self.solution.packages)))

    @property
    def held_back(self) -> list[str]:
        """The user's packages that this release of the framework costs their newest release."""
        build, locked = self.plan.resolution.framework, self.solution.packages
        if self.free.get(build.name, build.version) == build.version:
            return []
        names = {found.name for found in user_packages.wanted(self.plan, None)} - catalog.packages().companions.keys()
        # Which torch these take is not in their metadata, so `free` says nothing of it.
        names -= {target.package.name for target, _ in builds.misfits(self.plan, self.free)}
        both = sorted(names & locked.keys() & self.free.keys())
        behind = [name for name in both if Version(locked[name]) < Version(self.free[name])]
        return [name for name in behind if locked[name] != self.problem.tested.get(name)]


class Fitting:
    def __init__(self, plan: Plan, solver: Solver, start: Lock, terms: Terms) -> None:
        self.plan, self.terms, self._solver, self._start = plan, terms, solver, start
        newest = {name: row.newest for name, row in catalog.compiled().items() if row.newest}
        usual = catalog.packages().for_old_code if terms.is_old else newest
        self._preferences = {**usual, **terms.likely, **terms.versions}
        #: What led to each failure, and the user's packages as they resolved without the framework.
        self._failures: dict[NoSolution, tuple[Problem, Mapping[str, str]]] = {}

    def fit(self, python: str, may_compile: bool = False) -> Fit:
        problem = self.users_problem(self.plan, python, may_compile)
        # The framework is only bounded here. As a requirement it would be chosen first, and the packages go back.
        own = [f"{self.plan.resolution.framework.name}{found.specifier}" for found in self.own_pins()]
        bounded = replace(problem, constraints=[*problem.constraints, *own])
        free = self._freely(bounded).packages if problem.requirements else {}
        fits: list[Fit] = []
        failure = None
        for plan in self._plans(problem, free):
            try:
                fits.append(self._exactly(plan, python, may_compile, free))
            except NoSolution as error:
                failure = failure or error
                continue
            if not fits[-1].held_back:
                break
        if fits:
            return self._with_tools(self._within_reach(min(fits, key=lambda fit: (fit.misfits, len(fit.held_back)))))
        assert failure
        raise failure

    def _within_reach(self, fit: Fit) -> Fit:
        """Where only the date chose a build from an index that is out of reach, the main index's next one is better."""
        build, python = fit.plan.resolution.framework, fit.plan.resolution.python
        if not fit.unreachable or not self.terms.is_old or not build.variant.torch_backend or self.terms.versions:
            return fit
        on_main = Demand("", "", "framework", lambda each: not each.variant.torch_backend, is_firm=False)
        known = replace(self._start, packages=dict(fit.free))
        plan = self._nearest(build.name, build.version, known, [_on_python(python), on_main])
        # What the user's files ask for, such as an older CUDA, comes before that.
        before, after = (replan(self.plan, each.known_software, known).resolution.unmet for each in (fit.plan, plan))
        if on_main.accepts(plan.resolution.framework) and len(after) <= len(before):
            with suppress(NoSolution):
                return self._exactly(plan, python, fit.problem.may_compile, fit.free)
        return fit

    def _freely(self, problem: Problem) -> Solution:
        """The main index's torch can clash with the pins of a project that has its own from PyTorch's index."""
        try:
            return self._solve(problem, {}, self._solver.solve_dependents_first)
        except NoSolution as error:
            if not (backend := self.plan.gpu and self.plan.resolution.framework.variant.torch_backend):
                raise
            if "+cu" in error.explanation:
                return self._solve(_with_backend(replace(problem, torch_backend=backend), _names(problem)), {})
            return self._solve(replace(problem, unread=frozenset(["torch"])), {})

    def against_no_pins(self, fit: Fit) -> Fit:
        """Resolves without the user's pins on the framework, so that `held_back` shows what those pins cost."""
        pins = [found for found in self.plan.environment.dependencies if found.name in catalog.packages().companions]
        problem = self.users_problem(self.plan, fit.plan.resolution.python, fit.problem.may_compile)
        if not problem.requirements or not any(found.specifier for found in (*pins, *self.own_pins())):
            return fit
        for found in pins:
            problem = with_line(problem, found.line, found.name)
        with suppress(NoSolution, Unreachable):
            return replace(fit, free=self._solver.solve_dependents_first(problem).packages)
        return fit

    def own_pins(self) -> list[Dependency]:
        environment, row = self.plan.environment, frameworks.packages_of(self.plan.resolution.framework.name)
        return [f for f in (*environment.installed, *environment.constraints) if row.has(f.name) and not f.marker]

    def _solve(
        self, problem: Problem, free: Mapping[str, str], solve: Callable[[Problem], Solution] | None = None
    ) -> Solution:
        try:
            return mismatches.solve_around(problem, self.terms.bounds, self.terms.versions, solve or self._solver.solve)
        except NoSolution as error:
            self._failures[error] = (problem, free)
            raise

    def users_problem(self, plan: Plan, python: str, may_compile: bool) -> Problem:
        """The user's packages, except those given by URL, which uv would have to download in full to read."""
        wanted = user_packages.wanted(plan, self._start)
        by_url = [found.name for found in (*wanted, *plan.environment.own_packages) if found.url and found.name]
        kept = _pins(self.terms.versions) if self.terms.are_firm else []
        return Problem(
            [found.line for found in wanted if not found.url],
            interpreter.expected(plan, python),
            plan.resolution.os.glibc,
            [*(found.line for found in user_packages.constraints(plan)), *kept],
            user_packages.overrides(plan),
            [*user_packages.excludes(plan), *by_url],
            self._preferences,
            as_of=self.terms.until,
            exceptions={**self.terms.exceptions, **dict.fromkeys(self.terms.versions)},
            may_compile=may_compile,
        )

    def _plans(self, problem: Problem, free: Mapping[str, str]) -> Iterator[Plan]:
        """First with the release that the packages chose, or an older one that the user's files would rather have.

        Then with the newest that both the stack and the packages take.
        """
        known = replace(self._start, packages=dict(free))
        tried = minor(problem.python)
        python = _on_python(tried)
        is_settled = not free and tried == self.plan.resolution.python
        best = self.plan if is_settled else replan(self.plan, lock=known, demands=[python])
        name = best.resolution.framework.name
        wanted = free.get(name) or self._release_then(best, problem)
        first = self._nearest(name, wanted, known, [python]) if wanted else best
        yield first
        if not first.has_framework:
            return
        releases = dict.fromkeys(build.version for build in candidates("framework", name))
        usable = [version for version in releases if _can_have(self.plan, version, known, python)]
        if len(usable) < 2:
            return
        bounded = f"{name}>={usable[-1]},<={usable[0]}"
        with suppress(NoSolution):
            chosen = self._solver.solve(
                replace(problem, requirements=[*problem.requirements, bounded], preferences=free)
            )
            newest = next(version for version in usable if Version(version) <= Version(chosen.packages[name]))
            if newest != first.resolution.framework.version:
                yield replan(self.plan, {"framework": f"{name}=={newest}"}, known, [python])

    def _release_then(self, plan: Plan, problem: Problem) -> str:
        """The framework's release that the project had, where none of its packages depends on the framework."""
        name = plan.resolution.framework.name
        if plan.has_framework and (self.terms.is_old or name in self.terms.versions):
            lines = [name, *(f"{name}{found.specifier}" for found in self.own_pins())]
            with suppress(NoSolution):
                return self._solver.alone(replace(problem, requirements=lines)).packages[name]
            return "0"
        return ""

    def _nearest(self, name: str, wanted: str, known: Lock, first: Sequence[Demand]) -> Plan:
        """With the newest release up to the wanted one. If the GPU is too new for those, with the first after it."""
        plan = replan(self.plan, lock=known, demands=[*first, _up_to(name, wanted)])
        newest = Version(plan.resolution.framework.version or "0")
        oldest_first = reversed(candidates("framework", name) if self.terms.is_old else [])
        between = [build for build in oldest_first if Version(wanted) < Version(build.version) < newest]
        last_of_series = {(minor(build.version), build.series.versions[0]): build.version for build in between}
        # A demand that cannot be met gives way, so the first of these that can be met decides.
        limits = [_up_to(name, version) for version in last_of_series.values()]
        return replan(self.plan, lock=known, demands=[*first, *limits]) if limits else plan

    def _whole_problem(self, plan: Plan, python: str, may_compile: bool, free: Mapping[str, str]) -> Problem:
        """What gpubox chooses keeps its tested version, unless the user's packages need another."""
        users = self.users_problem(plan, python, may_compile)
        own = replace(
            users,
            requirements=[*requirements.requirements(plan), *tested.beside_framework(plan)],
            constraints=[*requirements.constraints(plan), *requirements.conflict_bounds(plan, free)],
            overrides=requirements.overrides(plan),
        )
        versions = {} if self.terms.is_old else tested.versions(self._solver, own)
        # What the user's packages need an older release of, or the user has already, is no longer gpubox's choice.
        versions = {
            name: version
            for name, version in versions.items()
            if Version(free.get(name, version)) >= Version(version)
            and not (name in self.terms.versions and free.get(name) == self.terms.versions[name])
        }
        # Environments used to come with setuptools, so old packages import it without asking for it.
        ours = [*own.requirements, *(["setuptools"] if self.terms.is_old else [])]
        # uv settles packages in the order given. A tested version that came first would hold a user's package back.
        wanted = sorted(user_packages.wanted(plan, self._start), key=lambda found: found.name in versions)
        whole = replace(
            users,
            requirements=list(dict.fromkeys([*(found.line for found in wanted if not found.url), *ours])),
            constraints=[*own.constraints, *user_packages.companions(plan), *_parts(plan, free), *users.constraints],
            overrides=[*own.overrides, *users.overrides],
            preferences=self._preferences | {name: version for name, version in free.items() if name not in versions},
            tested=versions,
            torch_backend=plan.resolution.framework.variant.torch_backend if plan.gpu else "",
        )
        return self._in_time_for_framework(plan, whole) if whole.as_of and plan.has_framework else whole

    def _in_time_for_framework(self, plan: Plan, problem: Problem) -> Problem:
        """What the framework needs may be as new as it is. The user's packages stay, since they are preferred."""
        assert problem.as_of
        build, is_library = plan.resolution.framework, catalog.packages().cuda_libraries.has
        time, then = problem.as_of, {}
        with suppress(NoSolution):
            alone = Problem([f"{build.name}=={build.version}"], problem.python, problem.glibc)
            if (released := self._solver.first_releases(alone).get(build.name, time)) > time:
                time = released + _RELEASE_SPAN
                beside = [*build.series.also, "setuptools"]
                then = self._solver.alone(
                    replace(problem, requirements=beside, constraints=[], torch_backend="")
                ).packages
        # The plan has chosen the CUDA and the cuDNN.
        named = {re.split(r"[^\w-]", line)[0] for line in (*problem.constraints, *catalog.tested().index)}
        libraries = dict.fromkeys(filter(is_library, sorted(named)), max(time, tested.time()))
        exceptions, preferences = {**libraries, **problem.exceptions}, {**problem.preferences, **then}
        return replace(problem, as_of=time, exceptions=exceptions, preferences=preferences)

    def _with_tools(self, fit: Fit) -> Fit:
        """Adds what gpubox needs in the user's own environment. That moves a package only if it has to."""
        if needed := user_packages.for_gpubox(fit.plan):
            for until in dict.fromkeys([fit.problem.as_of, None]):
                with suppress(NoSolution):
                    return self._with_servers(self.beside(fit, needed, until))
            fit = self.beside(fit, needed, None, movable=fit.solution.packages)
        return self._with_servers(fit)

    def _with_servers(self, fit: Fit) -> Fit:
        """A script writes its events with TensorBoard's package, so it is added if its tested release moves nothing.

        A server that a box has among its packages stays there.
        """
        for name in services.servers(fit.plan.settings):
            version = self.terms.versions.get(name) if self.terms.are_firm else None
            if name == "tensorboard" and not version:
                version = tested.versions(self._solver, Problem([name], fit.problem.python, fit.problem.glibc)).get(
                    name
                )
            if version and name not in fit.solution.packages:
                with suppress(NoSolution):
                    fit = self.beside(fit, [f"{name}=={version}"], None)
        return fit

    def beside(self, fit: Fit, lines: Sequence[str], until: datetime | None, movable: Collection[str] = ()) -> Fit:
        """Adds these requirements, in no release after `until`. Of the others, only the `movable` may move."""
        had = fit.solution.packages
        own = Problem(lines, fit.problem.python, fit.problem.glibc)
        versions = {} if until and self.terms.is_old else tested.versions(self._solver, own)
        problem = replace(
            fit.problem,
            requirements=[*fit.problem.requirements, *lines],
            constraints=[*fit.problem.constraints, *_pins({n: v for n, v in had.items() if n not in movable})],
            preferences={**self._preferences, **had},
            tested={name: v for name, v in versions.items() if name not in had and name not in self._preferences},
            as_of=until,
            exceptions={**fit.problem.exceptions, **dict.fromkeys(had)},
        )
        more = self._suited(fit.plan, problem, fit.free)
        return replace(fit, problem=replace(more.problem, tested=fit.problem.tested), solution=more.solution)

    def _exactly(self, plan: Plan, python: str, may_compile: bool, free: Mapping[str, str]) -> Fit:
        problem, known = self._whole_problem(plan, python, may_compile, free), replace(self._start, packages=dict(free))
        if plan.gpu and plan.has_framework and plan.resolution.framework.name != "torch" and "torch" in free:
            for shared, torch in builds.beside_torch(plan, known):
                both = self._whole_problem(shared, python, may_compile, free)
                with suppress(NoSolution):
                    fit = self._suited(shared, replace(both, constraints=[*both.constraints, f"torch=={torch}"]), free)
                    if not doubled_libraries(fit.solution):
                        return fit
            problem = replace(problem, torch_backend="cpu")
        if not (backend := problem.torch_backend):
            return self._suited(plan, problem, free)
        problem = _with_backend(problem, free)
        try:
            return replace(self._suited(plan, problem, free), torch_backend=backend)
        except (NoSolution, Unreachable) as error:
            unreachable = error.explanation if isinstance(error, NoSolution) else str(error)
        if other := builds.from_main_index(plan, known):
            with suppress(NoSolution):
                return self._exactly(other, python, may_compile, free)
        # If it resolves with the main index alone, PyTorch's own was at fault.
        problem = replace(problem, torch_backend="")
        with suppress(NoSolution):
            if backend != "cpu":
                return replace(self._suited(plan, problem, free), unreachable=unreachable, torch_backend=backend)
        # That index's build of torch has other dependencies, which the project's own lock may list.
        theirs = [found.line for found in user_packages.constraints(plan) if found in plan.environment.locked]
        problem = replace(problem, requirements=[*problem.requirements, *theirs], unread=frozenset(["torch"]))
        return replace(self._suited(plan, problem, free), unreachable=unreachable, torch_backend=backend)

    def _suited(self, plan: Plan, problem: Problem, free: Mapping[str, str]) -> Fit:
        problem, solution = builds.suited(plan, problem, lambda each: self._solve(each, free))
        return Fit(plan, problem, solution, free)

    def explained(self, error: NoSolution) -> UserError:
        """The error for a conflict, with the user's lines that uv names and a change that works."""
        problem, free = self._failures[error]
        build, changes = self.plan.resolution.framework, []
        constraints = user_packages.constraints(self.plan)
        lines = [*user_packages.wanted(self.plan, self._start), *constraints, *self.own_pins()]
        named = [
            f
            for f in lines
            if f.name and re.search(rf"you require .*?(?<![\w-]){re.escape(f.name)}(?![\w-])", error.explanation)
        ]
        # uv gives a constraint as if a package had asked for it.
        named += [f for f in constraints if f not in named and _has_pin(error.explanation, f)]
        cause = "\n".join([error.cause, *(f"  {found.origin}: {found.line}" for found in named[:_MAX_SUSPECTS])])
        for row in catalog.packages().conflicts:
            if row.bound in problem.constraints and row.bound in error.explanation:
                cause += f"\n{row.reason}"
        for pin in sorted({pin for each in candidates("framework", build.name) for pin in each.series.pins}):
            if pin in problem.constraints and pin in error.explanation:
                cause += f"\ngpubox itself asks for {pin}, which this release of the framework needs."
        if lock := next((Path(f.origin.source) for f in named if f.origin.source.endswith(lock_files.NAMES)), None):
            return UserError(cause, f"If {lock} is out of date, run '{lock.stem} lock'. Or delete it.")
        was_tried = f"{build.name}=={free.get(build.name)}" in problem.requirements
        if free.get(build.name, build.version) != build.version and not was_tried:
            theirs = f"{build.name}=={free[build.name]}"
            try:
                make_plan(self.plan.settings.model_copy(update={"framework": theirs}), self.plan.root)
                changes.append(f"set framework: {theirs}")
            except UserError as obstacle:
                cause += f"\nThey would resolve with {theirs}. {obstacle.cause}"
        for found in [found for found in named if found.specifier][:_MAX_SUSPECTS]:
            with suppress(NoSolution, Unreachable, KeyError):
                version = self._solver.solve(with_line(problem, found.line, found.name)).packages[found.name]
                changes.append(f"write {found.name}=={version} ({found.origin})")
        if changes:
            return UserError(cause, f"To fix this, {', or '.join(changes)}.")
        if any(found.from_conda for found in named):
            return UserError(
                cause,
                "conda's Python packages are taken from the Python index, where a name or a version can differ. "
                "Write it under pip: as that index has it, or take it out.",
            )
        if "package registry" in error.explanation:
            return UserError(cause, "Check the name. For a private package, check its index and the login for that.")
        return UserError(cause, f"Relax the versions on those lines. This was tried for Python {problem.python}.")


def on_torch_index(names: Iterable[str]) -> list[str]:
    return [name for name in names if re.fullmatch(_ON_TORCH_INDEX, name)]


def _with_backend(problem: Problem, names: Iterable[str]) -> Problem:
    undated = on_torch_index(["torch", "triton", *names])
    return replace(problem, exceptions={**problem.exceptions, **dict.fromkeys(undated)})


def _names(problem: Problem) -> list[str]:
    return [re.split(r"[^\w-]", line)[0] for line in problem.requirements]


def _pins(versions: Mapping[str, str]) -> list[str]:
    return [f"{name}=={Version(version).public}" for name, version in versions.items()]


def _parts(plan: Plan, free: Mapping[str, str]) -> list[str]:
    """jax refuses a jaxlib that is newer than itself, and its older releases do not declare that."""
    versions = {**free, plan.resolution.framework.name: plan.resolution.framework.version}
    rows = catalog.packages().frameworks.items()
    return [
        f"{part}<={versions[name]}" for name, row in rows if name in versions for part in free if row.has_part(part)
    ]


def _has_pin(text: str, found: Dependency) -> bool:
    return bool(found.version and re.search(rf"(?<![\w-]){re.escape(found.name)}=={re.escape(found.version)}", text))


def _on_python(version: str) -> Demand:
    return Demand("The search for wheels", f"Python {version}", "python", version.__eq__)


def _up_to(name: str, version: str) -> Demand:
    return Demand(
        "Your packages' newest release",
        f"{name}<={version}",
        "framework",
        lambda build: Version(build.version) <= Version(version),
        is_firm=False,
    )


def _can_have(plan: Plan, version: str, known: Lock, python: Demand) -> bool:
    exactly = Demand("", "", "framework", lambda build: bool(build.version == version), is_firm=False)
    return replan(plan, lock=known, demands=[python, exactly]).resolution.framework.version == version


def doubled_libraries(solution: Solution) -> list[str]:
    """The cu12 and cu13 wheels of one library have different names, and write the same files."""
    libraries = filter(catalog.packages().cuda_libraries.has, solution.packages)
    names = [found[1] for name in libraries if (found := re.fullmatch(r"(.*)-cu\d+", name))]
    return sorted({name for name in names if names.count(name) > 1})
