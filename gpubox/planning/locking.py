"""Resolves a plan's whole environment on this computer. The packages may change its framework and its Python."""

import os
from contextlib import suppress
from dataclasses import replace

from gpubox import __version__, catalog
from gpubox.core.digest import digest
from gpubox.core.errors import UserError
from gpubox.environment import built_for, imported, mismatches, readme, scripts
from gpubox.environment import lock as locks
from gpubox.environment.lock import Lock
from gpubox.environment.readme import Readme
from gpubox.environment.scripts import Scripts
from gpubox.planning import (
    builds,
    dating,
    install_steps,
    solving,
    unlisted,
)
from gpubox.planning.plan import Plan, replan
from gpubox.resolver.model import Clash

#: Stands for the project among the packages that need the CUDA toolkit.
_OWN_KERNELS = "your code"


def inputs(plan: Plan) -> str:
    """Changes when a box's lock must, given that its software stays."""
    choice = plan.settings
    as_of = filter(None, [choice.packages_as_of])
    return digest(plan.environment.digest, sorted(set(choice.services)), choice.nodes > 1, *as_of)


def lock(plan: Plan, previous: Lock | None = None) -> Lock:
    """The date and the versions of `previous` stay wherever they will do, unless packagesAsOf has changed."""
    if plan.container:
        return Lock(plan.known_software)
    project = plan.environment.project
    advice = readme.read(project) if project else Readme()
    code = scripts.follow(project, advice) if project else Scripts()
    # What the README adds may need the toolkit, which a box that exists may lack.
    steps = previous.advised if previous and not plan.settings.requirements else install_steps.lines(plan, advice, code)
    for lines in install_steps.attempts(steps):
        with suppress(UserError):
            found = _cached_lock(plan, previous, advice, code, lines)
            if not install_steps.has_slow_pin(with_lock(plan, found)):
                return found
    found = _cached_lock(plan, previous, advice, code, [])
    warning = f"Your README may need {install_steps.describe(steps)}, which does not go with the rest on this box."
    return replace(found, warnings=[*found.warnings, warning]) if steps else found


def _cached_lock(plan: Plan, previous: Lock | None, advice: Readme, code: Scripts, steps: list[str]) -> Lock:
    installs_project = bool(plan.environment.advised_package) and (not previous or previous.installs_project)
    plan = _with_project(plan) if installs_project else plan
    project, previous_packages = plan.environment.project, previous.packages if previous else {}
    proves_scripts = bool(code.files) and (not previous or previous.proves_scripts)
    may_compile = not previous or _OWN_KERNELS in (previous.compiled or ())
    has_kernels = bool(project and plan.gpu and may_compile and imported.compiles_cuda(project))
    if previous and previous.as_of_setting != (plan.settings.packages_as_of or ""):
        previous = None
    as_of = dating.of_lock(plan, previous) if previous else dating.as_of(plan)
    advised = replan(_with_steps(plan, steps)) if steps else plan
    as_of = replace(dating.with_advice(as_of, plan, advised), bounds=mismatches.bounds_for(code.needed))
    index = [*map(os.environ.get, ("UV_DEFAULT_INDEX", "UV_INDEX_URL"))]
    fixed = (plan.pins, plan.kept, plan.from_image, plan.gpu, plan.toolkit, plan.settings.build_from_source)
    known = (__version__, catalog.tested().model_dump(mode="json"), [row.bound for row in catalog.packages().conflicts])
    hashes = sorted(value for found in plan.environment.everything() for value in found.hashes)
    needs = unlisted.needs(advised.environment, advice, code, install_steps.folders(project, steps) if project else [])
    of_project = (bool(plan.settings.project), installs_project, steps, repr(needs), as_of.digest)
    key = digest(known, inputs(plan), hashes, plan.software, fixed, of_project, index)
    if not (found := locks.cached(key)):
        found = replace(solving.solve(advised, as_of, needs), installs_project=installs_project, advised=steps)
        if found.compiled is None:
            found = replace(found, compiled=built_for.compiled_on_box(advised.environment, found.packages))
        if steps:
            warning = f"The box also gets {install_steps.describe(steps)}, for what your README runs."
            found = replace(found, warnings=[*found.warnings, warning])
        locks.cache(key, found)
    found = replace(
        found, proves_scripts=proves_scripts, compiled=[*(found.compiled or ()), *[_OWN_KERNELS] * has_kernels]
    )
    builds.check(with_lock(plan, found), previous_packages)
    return found


def with_lock(plan: Plan, found: Lock) -> Plan:
    plan = _with_steps(_with_project(plan) if found.installs_project else plan, found.advised)
    if not plan.environment.installed and not found.compiled and found.software.items() <= plan.software.items():
        return replace(plan, lock=found)
    return replan(plan, found.software, found)


def _with_steps(plan: Plan, steps: list[str]) -> Plan:
    return replace(plan, environment=install_steps.followed(plan.environment, steps)) if steps else plan


def _with_project(plan: Plan) -> Plan:
    environment = plan.environment
    packages = dict.fromkeys([*environment.own_packages, *filter(None, [environment.advised_package])])
    return replace(plan, environment=replace(environment, own_packages=list(packages)))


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
