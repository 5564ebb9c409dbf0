"""`cloud: local`: a systemd-nspawn container on this Linux machine."""

from collections.abc import Mapping
from pathlib import Path

import pulumi

from components import memory
from components.local.container import Container
from components.machine import Identity, Provided
from gpubox import local
from gpubox.plan import make_plan
from gpubox.settings.model import Settings


async def provide(
    name: str,
    settings: Settings,
    config: Mapping[str, str],
    root: Path,
    identity: Identity,
    parent: pulumi.Resource,
) -> Provided:
    local.require_support()
    await memory.stay_in(name, "local", parent)
    plan = await memory.settled(name, make_plan(settings, root), parent)
    port = await memory.stash(f"{name}-port", local.free_port(), parent).future()
    container = Container(name, plan, identity, int(port or 0), pulumi.ResourceOptions(parent=parent))
    return Provided(plan, container.machine)
