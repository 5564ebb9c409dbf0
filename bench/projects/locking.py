"""Locks a project as `gpubox plan --lock` does. Run as a program, it does that once, so that it can be timed."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from gpubox import catalog
from gpubox.core.errors import UserError
from gpubox.planning import locking
from gpubox.planning.plan import Plan, make_plan
from gpubox.settings.parse import parse

L4, T4 = "g6.xlarge", "g4dn.xlarge"


def locked(project: Path, size: str = L4, **settings: str) -> Plan:
    plan = make_plan(parse({"cloud": "aws", "size": size, "project": str(project), **settings}), project)
    return locking.with_lock(plan, locking.lock(plan))


def torch_index(plan: Plan) -> str:
    """The build, such as cu113, if the plan takes PyTorch from PyTorch's own index."""
    return plan.resolution.framework.variant.torch_backend


def other_hosts(plan: Plan) -> list[str]:
    """What the box would fetch from elsewhere, and for which the benchmark has no substitute."""
    found = [each.url for each in plan.environment.dependencies if each.url.startswith("git+")]
    # These download a wheel from their project's releases as they are built.
    fetching = [name for name, row in catalog.compiled().items() if row.toolkit == "build" and row.builds]
    found += [f"the releases of {name}" for name in fetching if plan.lock and name in plan.lock.sources]
    found += ["NVIDIA's cuDNN archive"] if plan.resolution.framework.variant.libraries == "system" else []
    return found + (["PyTorch's index, for cpu"] if plan.lock and plan.lock.torch_backend == "cpu" else [])


def with_public_build(project: Path, plan: Plan) -> Plan:
    """The same release as the Python index has it, for a T4 if that build does not run on an L4."""
    build = plan.resolution.framework
    public = build.series.variants[0]
    size = L4 if plan.resolution.gpu and public.cc.holds(plan.resolution.gpu.cc) else T4
    return locked(project, size, framework=f"torch=={build.version}", cuda=public.cuda.first)


def seconds(project: Path) -> dict[str, float]:
    """Times a lock with every cache empty, and then the same again. Each is a new process."""
    found: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as empty:
        variables = os.environ | {"UV_CACHE_DIR": f"{empty}/uv", "XDG_CACHE_HOME": empty}
        for kind in ("cold", "warm"):
            start, cpu = time.monotonic(), _cpu_seconds()
            subprocess.run([sys.executable, "-m", __name__, project], env=variables, check=True)
            found |= {kind: round(time.monotonic() - start, 1), f"{kind} CPU": round(_cpu_seconds() - cpu, 1)}
    return found


def _cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


if __name__ == "__main__":
    with suppress(UserError):
        locked(Path(sys.argv[1]))
