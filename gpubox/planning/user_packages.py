"""The lists that are resolved beside a plan's framework, here or on the box."""

from dataclasses import replace

from packaging.specifiers import SpecifierSet

from gpubox import catalog
from gpubox.core.versions import Span
from gpubox.environment import frameworks, logins
from gpubox.environment.demands import companions_of
from gpubox.environment.lock import Lock
from gpubox.environment.model import Dependency, Origin
from gpubox.planning import services
from gpubox.planning.plan import Plan


def wanted(plan: Plan, lock: Lock | None) -> list[Dependency]:
    """The user's own, less the framework and conda's programs."""
    listed = frameworks.beside(plan.environment.dependencies, plan.resolution.framework.name)
    loosened, kept = lock.loosened if lock else {}, []
    for found in (found for found in listed if not found.channel):
        if found.name not in loosened:
            kept.append(found)
        elif (wider := loosened[found.name]) is not None:
            kept.append(replace(found, specifier=SpecifierSet(wider)))
    return [*kept, *(Dependency(Origin("Your code"), name) for name in (lock.imported if lock else ()))]


def for_gpubox(plan: Plan) -> list[str]:
    ray = [f"ray[default]=={catalog.ray().version}"] if plan.settings.nodes > 1 else []
    return [*services.requirements(plan.settings), *ray]


def constraints(plan: Plan) -> list[Dependency]:
    environment = plan.environment
    # The index's copy of a conda package can have other dependencies, so pixi's pins of those are only preferred.
    firm = [found for found in environment.constraints if not found.from_conda]
    if not Span("3.8").holds(plan.resolution.python):
        # pip installs for such a Python, and one hash makes it demand a hash for every package.
        firm = [replace(found, hashes=()) if found.origin.source.endswith(".lock") else found for found in firm]
    return frameworks.beside([*firm, *environment.locked], plan.resolution.framework.name)


def overrides(plan: Plan) -> list[str]:
    return [found.line for found in frameworks.beside(plan.environment.overrides, plan.resolution.framework.name)]


def companions(plan: Plan) -> list[str]:
    """A newer torchaudio names no torch, so uv would take it for any."""
    build, lines = plan.resolution.framework, []
    for name, row in catalog.packages().companions.items() if build.name == "torch" and build.known else ():
        if fitting := companions_of(name, build):
            is_newest = fitting[-1] == list(row.torch)[-1]
            lines.append(f"{name}>={fitting[0]}" if is_newest else f"{name}>={fitting[0]},<={fitting[-1]}")
    return lines


def excludes(plan: Plan) -> list[str]:
    """A package that asks for another build of the framework gets the planned one."""
    return frameworks.packages_of(plan.resolution.framework.name).rivals


def index_options(plan: Plan) -> tuple[list[str], dict[str, str]]:
    """Lines for pip, and the variables that go with them. Only the variables hold secrets."""
    environment = plan.environment
    lines, variables = logins.index_lines(environment, plan.settings.env)
    # pip takes a release from any index. uv, left alone, seeks a name only in the first that has it, which is what
    # the user of a private --index-url relies on.
    if {index.option for index in environment.indexes} - {"--find-links"} == {"--extra-index-url"}:
        variables["UV_INDEX_STRATEGY"] = "unsafe-first-match"
    if "--pre" in environment.options:
        variables["UV_PRERELEASE"] = "allow"
    if hosts := [line.split()[-1] for line in environment.options if line.startswith("--trusted-host")]:
        variables["UV_INSECURE_HOST"] = " ".join(hosts)
    return lines, variables
