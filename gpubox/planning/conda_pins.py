"""Loosens a conda file's pins where the Python index cannot meet them.

The index may lack a release of conda's, or give it other dependencies. And conda runs pip last, which replaces any
package that does not suit the pip: list.
"""

import re
from dataclasses import replace

from gpubox import catalog
from gpubox.core.errors import UserError
from gpubox.environment.lock import Lock
from gpubox.planning import user_packages
from gpubox.planning.plan import Plan


def loosened(plan: Plan, lock: Lock, error: UserError) -> Lock:
    """The lock with a wider range for each conda pin that the conflict names. It is the same if there is none."""
    is_export, changes = plan.environment.is_conda_export, dict(lock.loosened)
    for found in user_packages.wanted(plan, lock):
        is_named = f"  {found.origin}: {found.line}" in error.cause.splitlines()
        if not is_named or not found.from_conda or found.name in catalog.packages().companions:
            continue
        pin = re.fullmatch(r"==(\d+)\.(\d+).*", str(found.specifier))
        # An export also pins what only conda's own builds needed.
        if is_export and f"{found.name} was not found in the package registry" in error.cause:
            changes[found.name] = None
        elif pin and found.name not in changes:
            changes[found.name] = f"~={pin[1]}.{pin[2]}"
        elif found.specifier and (is_export or re.search(rf"only {found.name}>=\S+ is available", error.cause)):
            changes[found.name] = ""
    return replace(lock, loosened=changes)


def warnings(plan: Plan, lock: Lock) -> list[str]:
    return [
        f"{found.origin}: conda's {found.line} cannot be had from the Python index with your other packages. "
        + (f"The box gets {lock.packages[found.name]}." if found.name in lock.packages else "It is left out.")
        for found in plan.environment.dependencies
        if found.from_conda and found.name in lock.loosened and found.version != lock.packages.get(found.name)
    ]
