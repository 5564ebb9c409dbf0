"""Chooses among the builds of the framework and of compiled packages, once the packages' versions are known."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from gpubox.catalog.rows import Variant
from gpubox.core.versions import numbers
from gpubox.environment import built_for, imported, lock_files
from gpubox.environment.built_for import INDIRECT, Target
from gpubox.environment.lock import Lock
from gpubox.environment.solver import NoSolution, Problem, Solution
from gpubox.planning.plan import Plan, replan
from gpubox.resolver.candidates import candidates
from gpubox.resolver.model import Demand

_MAX_ROUNDS = 12


def misfits(plan: Plan, packages: Mapping[str, str]) -> Iterator[tuple[Target, Demand]]:
    for target in built_for.targets(plan.environment, packages):
        if target.package.name and (demand := target.objection(plan.resolution)):
            yield target, demand


def suited(plan: Plan, problem: Problem, solve: Callable[[Problem], Solution]) -> tuple[Problem, Solution]:
    """Solves the problem. A package that was built for other software gives way to a release that suits the plan."""
    solution = solve(problem)
    pinned = {found.name for found in plan.environment.installed if found.url}
    tried = set(problem.constraints)
    for _ in range(_MAX_ROUNDS):
        targets = (target for target, _ in misfits(plan, solution.packages) if target.package.name not in pinned)
        lines = (built_for.other_releases(target, plan.resolution) for target in targets)
        if not (line := next((line for line in lines if line and line not in tried), "")):
            break
        tried.add(line)
        narrower = replace(problem, constraints=[*problem.constraints, line])
        try:
            problem, solution = narrower, solve(narrower)
        except NoSolution:
            continue
    return problem, solution


def check(plan: Plan, previous: Mapping[str, str]) -> None:
    """Refuses a package that the user lists and that cannot work. One that the box has already is left alone."""
    unused = idle(plan)
    for target, demand in misfits(plan, plan.lock.packages if plan.lock else {}):
        found = target.package
        if found.name in unused:
            continue
        if target.is_binding and found.origin != INDIRECT and previous.get(found.name) != found.version:
            is_pinned = any(line.name == found.name and line.specifier for line in plan.environment.dependencies)
            raise found.origin.refusal(
                f"{target} cannot work with {demand.key} {plan.software[demand.key]}, which the GPU, a setting or "
                f"another line calls for. It {demand.text.partition(', which ')[2]}.",
                f"Ask for {found.name} with no version, to get a release that suits, or change that {demand.key}."
                if is_pinned and "+" not in found.version and built_for.other_releases(target, plan.resolution)
                else f"Ask for another build of {found.name}, as from its git repository, or change that {demand.key}.",
            )


def idle(plan: Plan) -> list[str]:
    """What the project's own lock has in a build for other software, and its code never imports."""
    environment, packages = plan.environment, plan.lock.packages if plan.lock else {}
    if not environment.project or not lock_files.has_one(environment):
        return []
    names = [target.package.name for target, _ in misfits(plan, packages) if target.is_binding]
    return [name for name in names if not imported.mentions(environment.project, name)]


def _with(plan: Plan, lock: Lock, *wishes: Demand) -> Plan | None:
    """The same release of the framework with these wishes met, if that costs nothing that the user asked for."""
    python = Demand("", "", "python", plan.resolution.python.__eq__)
    needed = [replace(wish, is_needed=True) for wish in wishes]
    other = replan(plan, {"framework": plan.software["framework"]}, lock, [python, *needed])
    before = {demand.text for demand in plan.resolution.unmet}
    is_met = all(wish.accepts(getattr(other.resolution, wish.key)) for wish in wishes)
    return other if is_met and {demand.text for demand in other.resolution.unmet} <= before else None


def from_main_index(plan: Plan, lock: Lock) -> Plan | None:
    """The plan with the main index's build of its torch, where the build from PyTorch's own index was only better."""
    gpu = plan.resolution.gpu
    if not gpu or gpu.preferred_cuda or not plan.resolution.framework.variant.torch_backend:
        return None
    return _with(plan, lock, Demand("", "", "framework", lambda build: not build.variant.torch_backend, is_firm=False))


def beside_torch(plan: Plan, lock: Lock) -> Iterator[tuple[Plan, str]]:
    """Plans of another framework, each with a release of torch that may share its CUDA and cuDNN, best first."""
    newest, gpu = lock.packages["torch"], plan.resolution.gpu
    pins = [found.specifier for found in plan.environment.everything() if found.name == "torch" and not found.marker]
    usable = (
        build
        for build in candidates("framework", "torch")
        if numbers(build.version) <= numbers(newest) and all(pin.contains(build.version) for pin in pins)
        if not build.variant.torch_backend and gpu and build.variant.cc.holds(gpu.cc)
        if build.python.holds(plan.resolution.python)
    )
    shared = next(((other, b.version) for b in usable if (other := _with_libraries(plan, lock, b.variant))), None)
    yield from sorted(filter(None, [shared, (plan, newest)]), key=lambda pair: pair[1] != newest)


def _with_libraries(plan: Plan, lock: Lock, theirs: Variant) -> Plan | None:
    ours = plan.resolution.framework.series.variants
    if not any(each.cuda.holds(theirs.cuda.first) and each.cudnn.holds(theirs.cudnn.first) for each in ours):
        return None
    return _with(
        plan,
        lock,
        Demand("", "", "cuda", lambda cuda: theirs.cuda.holds(cuda.version), is_firm=False),
        Demand("", "", "cudnn", lambda cudnn: theirs.cudnn.holds(cudnn.version), is_firm=False),
    )


def python_with_wheels(plan: Plan, packages: Mapping[str, str], pythons: Sequence[str]) -> str:
    """Another of the `pythons`, if a package has wheels for that one outside the index, and none for the plan's."""
    wanted = [demand for _, demand in misfits(plan, packages) if demand.key == "python"]
    return next((python for python in pythons if wanted and all(demand.accepts(python) for demand in wanted)), "")
