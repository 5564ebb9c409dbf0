"""What the two clouds do alike: choose, tell the user, and then declare the machine."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import pulumi

from components import memory
from components.machine import Identity, Machine, Provided
from components.quota_note import QuotaNote
from gpubox.clouds.caller import caller_network
from gpubox.clouds.facts import BOX_TAG, Cloud
from gpubox.placement import Placement, place
from gpubox.settings.model import Settings

_NO_CAPACITY = re.compile(r"InsufficientInstanceCapacity|AllocationFailed|Overconstrained|SkuNotAvailable")


@dataclass(frozen=True)
class Order:
    """All that a cloud's components are built from."""

    placement: Placement
    identity: Identity
    region: str
    allow_from: tuple[str, ...]
    ports: tuple[int, ...]
    tags: dict[str, str]
    #: For the machine's own resource.
    hooks: pulumi.ResourceHookBinding


async def rent(
    name: str,
    settings: Settings,
    root: Path,
    identity: Identity,
    parent: pulumi.Resource,
    cloud: Cloud,
    account: str,
    declare: Callable[[Order], Machine],
) -> Provided:
    placement = place(settings, root, cloud, cloud.holdings(identity.box_id))
    allow_from = settings.allow_from or (caller_network(),)
    await memory.stay_in(name, f"{settings.cloud} {cloud.region} (account {account})", parent)
    placement = replace(placement, plan=await memory.settled(name, placement.plan, parent))
    note = QuotaNote(f"{name}-quota", placement, pulumi.ResourceOptions(parent=parent))
    machine = declare(
        Order(
            placement,
            identity,
            cloud.region,
            tuple(sorted(set(allow_from))),
            tuple(sorted({22, *settings.open_ports})),
            {"Name": f"gpubox-{pulumi.get_stack()}", **settings.tags, BOX_TAG: identity.box_id},
            pulumi.ResourceHookBinding(on_error=[_capacity_hook(name, placement)]),
        )
    )
    note.keep_for(machine.unique_id)
    return Provided(placement.plan, machine, note.hourly_price, note.notes)


def _capacity_hook(name: str, placement: Placement) -> pulumi.ErrorHook:
    def on_error(args: pulumi.ErrorHookArgs) -> bool:
        if _NO_CAPACITY.search(args.errors[0]):
            zone = next(iter(placement.other_zones), None) if placement.zone else None
            way = f"pulumi config set zone {zone}" if zone else "try again later, or change size or spot"
            pulumi.log.warn(f"The cloud has no such machine free at the moment. Next: {way}, then 'pulumi up'.")
        return False

    return pulumi.ErrorHook(f"{name}-capacity", on_error)
