"""The step graph: which step waits for which."""

from gpubox.planning.plan import Plan
from gpubox.settings import data
from gpubox.steps import cluster, container, driver

#: Each step, and the steps that it waits for.
GRAPH: dict[str, tuple[str, ...]] = {
    "ready": (),
    "disks": ("ready",),
    "base": ("ready",),
    "driver": ("base",),
    "python": ("ready",),
    "cuda": ("python",),
    "cudnn": ("cuda",),
    "framework": ("cudnn", "base", "disks"),
    "packages": ("framework",),
    "reboot": ("driver", "packages"),
    "rebooted": ("reboot",),
    "setup": ("rebooted",),
    "proof": ("setup",),
    "services": ("proof",),
}
#: Steps that look at the box every time, rather than trust a stamp.
AFRESH: tuple[str, ...] = ("agent", "ready", "disks", "fetch", "reboot", "rebooted", "proof", "services")
AFRESH += (*cluster.STEPS, *container.STEPS)
#: The steps that make the box's driver, environment or image. `gpubox run` changes none of them.
BUILDS = ("driver", "python", "cuda", "cudnn", "framework", "docker-install", "docker-image")
#: The steps that any box can have.
NAMES = (*list(GRAPH)[:4], "fetch", *container.STEPS, *list(GRAPH)[4:], *cluster.STEPS)


def graph(plan: Plan) -> dict[str, tuple[str, ...]]:
    whole = cluster.graph(_alone(plan)) if plan.settings.nodes > 1 else _alone(plan)
    if not data.fetched(plan.settings.data):
        return whole
    # It only starts the fetch. The jobs that the last step resumes must find the sources noted.
    first = {step: whole[step] for step in ("ready", "disks", "base")} | {"fetch": ("base", "disks")}
    return first | whole | {"services": (*whole["services"], "fetch")}


def _alone(plan: Plan) -> dict[str, tuple[str, ...]]:
    if plan.container:
        return container.GRAPH
    # NVIDIA's installers hold the driver too, and must not run beside its installation.
    # Nor must the user's packages that belong to the driver.
    first = ("python", "driver") if plan.system_toolkit or driver.named_libraries(plan) else ("python",)
    whole = {**GRAPH, "cuda": first}
    if plan.has_framework:
        return whole
    left_out = ("cudnn",) if plan.system_toolkit else ("cuda", "cudnn")
    rest = {step: before for step, before in whole.items() if step not in left_out}
    return rest | {"framework": (*(("cuda",) if plan.system_toolkit else first), "base", "disks")}


def followers(plan: Plan, name: str) -> list[str]:
    """The steps whose stamps this one voids. One that only looks voids none, or a baked image would have none left."""
    if name in AFRESH:
        return []
    found = [name]
    for step, before in _alone(plan).items():
        if any(earlier in found for earlier in before):
            found.append(step)
    return found[1:]
