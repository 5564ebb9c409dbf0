"""Which framework a user's packages call for, and which of their lines are the plan's to install."""

import re
from collections.abc import Collection
from dataclasses import replace

from packaging.specifiers import SpecifierSet

from gpubox import catalog
from gpubox.catalog.rows import FrameworkPackages
from gpubox.environment import imported
from gpubox.environment.model import Dependency, Environment
from gpubox.resolver.model import NO_FRAMEWORK

#: Extras that choose a device. The plan does that.
_DEVICE_EXTRA = r"(and-)?cuda.*|cpu|tpu|rocm"


def packages_of(framework: str) -> FrameworkPackages:
    if framework == NO_FRAMEWORK:
        return FrameworkPackages(names=[], source="")
    return catalog.packages().frameworks[framework]


def called_for(environment: Environment, allowed: Collection[str], resolved: Collection[str] = ()) -> str | None:
    """`resolved` are the names of all that the packages bring with them, where that is known."""
    known, listed = catalog.packages(), environment.dependencies
    for_gpu = [found.name for found in listed if _asks_for_gpu(found)]
    plain = {known.framework_of(found.name) for found in listed if not _asks_for_gpu(found)}
    # A framework that is also listed with no device has its GPU build only as an option, so the code says more.
    is_optional = for_gpu and plain.issuperset(map(known.framework_of, for_gpu))
    if is_optional and (most := imported.framework(environment.project, [name for name in allowed if name in plain])):
        return most
    by_users = [name for name, row in known.frameworks.items() if any(found.name in row.users for found in listed)]
    # A JAX project may list flax and leave JAX to its README, and list TensorFlow only to load its data.
    both = [name for name in allowed if name in {*plain, *by_users}]
    if not for_gpu and both[1:] and (most := imported.framework(environment.project, both)):
        return most
    for names in (
        for_gpu,
        [found.name for found in listed],
        by_users,
        [*(found.name for found in environment.locked), *resolved],
    ):
        present = set(map(known.framework_of, names))
        if several := [name for name in known.frameworks if name in present and name in allowed]:
            return (imported.framework(environment.project, several) if several[1:] else None) or several[0]
    return None


def implied(environment: Environment, allowed: Collection[str]) -> str | None:
    """The framework that the packages' models use, although none of the packages depends on it."""
    names = {found.name for found in environment.dependencies}
    rows = catalog.packages().frameworks.items()
    return next((name for name, row in rows if name in allowed and names.intersection(row.optional_users)), None)


def _asks_for_gpu(found: Dependency) -> bool:
    return any("cuda" in word or word.endswith("-gpu") for word in (found.name, *found.extras))


def check(environment: Environment, framework: str, has_gpu: bool) -> None:
    row = packages_of(framework)
    for found in environment.dependencies:
        is_same_here = found.name.endswith("flow-cpu") and not has_gpu
        if (found.name in row.rivals and not is_same_here) or (row.has(found.name) and found.url):
            raise found.origin.refusal(
                f"{found.line} would overwrite the files of {framework}, which is this box's framework.",
                f"Write {framework} there, with a released version or none.",
            )


def is_planned(name: str, framework: str) -> bool:
    return catalog.packages().framework_of(name) == framework or name in packages_of(framework).rivals


def beside(group: list[Dependency], framework: str) -> list[Dependency]:
    """The dependencies other than the framework itself, whose version the resolver chooses."""
    kept = []
    for found in group:
        if not is_planned(found.name, framework):
            kept.append(found)
        elif extras := frozenset(extra for extra in found.extras if not re.fullmatch(_DEVICE_EXTRA, extra)):
            kept.append(replace(found, name=framework, specifier=SpecifierSet(), extras=extras, hashes=()))
    return kept


def second_frameworks(names: Collection[str], framework: str) -> list[str]:
    """The other frameworks among `names`, which get no GPU build. Only the lock can judge PyTorch's build."""
    has_plugin = any(name.startswith("jax-cuda") for name in names)
    return [
        name
        for name in ("jax", "tensorflow")
        if name in names and name != framework and not (name == "jax" and has_plugin)
    ]
