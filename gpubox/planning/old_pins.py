"""Loosens the pins that a project's authors left in a list which pip cannot install as a whole.

They installed one package after another, and pip let each replace what an earlier one needed. Their list may also
name what they had from elsewhere. A pin that is new gets no such benefit of the doubt.
"""

import re
from collections.abc import Collection
from dataclasses import replace

from gpubox import catalog
from gpubox.core.errors import UserError
from gpubox.core.versions import minor
from gpubox.environment import imported
from gpubox.environment.lock import Lock
from gpubox.planning import user_packages
from gpubox.planning.plan import Plan


def loosened(plan: Plan, lock: Lock, error: UserError, old: Collection[str]) -> Lock:
    """The lock with a wider range for one of the `old` pins that the conflict names. It is the same if there is none.

    What asks for another version of a package never gives way itself, since the code was written for it.
    """
    environment, cause = plan.environment, error.cause
    for found in user_packages.wanted(plan, lock):
        is_named = f"  {found.origin}: {found.line}" in cause.splitlines()
        if not is_named or found.name not in old or found.hashes or found.name in catalog.packages().companions:
            continue
        name = rf"{re.escape(found.name)}(\[[^]]*\])?"
        gone = rf"(no versions? of|only) {name}[=<>~]|only the following versions of {name} | {name} was not found in"
        if re.search(gone, cause) and not environment.indexes:
            # Another series under that name may be a stranger's project.
            if (pin := re.match(r"\d+\.\d+", found.version)) and found.name not in lock.loosened:
                return replace(lock, loosened={**lock.loosened, found.name: f"=={pin[0]}.*"})
            if environment.project and not imported.mentions(environment.project, found.name):
                return replace(lock, loosened={**lock.loosened, found.name: None})
        elif found.specifier and re.search(rf"(depends? on|gpubox itself asks for) {name}[=<>~!{{]", cause):
            return replace(lock, loosened={**lock.loosened, found.name: ""})
    return lock


def with_any_patch(plan: Plan, lock: Lock, pins: Collection[str], old: Collection[str]) -> Lock:
    """The lock with these NAME==VERSION loosened, if they are `old` or conda's. What must suit torch stays.

    In a list that has had a conflict already, the pin is not what the authors use, so any later release will do.
    """
    is_stale = any(not found.from_conda and found.name in lock.loosened for found in plan.environment.dependencies)
    wider = {
        found.name: f">={found.version}" if is_stale else f"=={minor(found.version)}.*"
        for found in user_packages.wanted(plan, lock)
        if f"{found.name}=={found.version}" in pins and (found.from_conda or found.name in old)
        if not found.hashes and not catalog.is_compiled(found.name)
    }
    return replace(lock, loosened={**lock.loosened, **wider})


def warnings(plan: Plan, lock: Lock) -> list[str]:
    return [
        f"{found.origin}: {found.line} cannot be installed as it stands. "
        + (f"The box gets {lock.packages[found.name]}." if found.name in lock.packages else "It is left out.")
        for found in plan.environment.dependencies
        if not found.from_conda and found.name in lock.loosened
        if found.name not in lock.packages or not found.specifier.contains(lock.packages[found.name])
    ]
