"""What gpubox does with a box outside Pulumi. A method raises UserError when it fails."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from gpubox.core import threads
from gpubox.core.errors import Failure, UserError
from gpubox.providers.abilities import (
    Ability,
    Control,
    Facts,
    Inventory,
    OwnBuckets,
    RegionalStores,
    Session,
    Store,
    Subnets,
)
from gpubox.providers.resources import BoxResources, CloudResource, Instance, PartlySearched, Power, Unknown, power_of

if TYPE_CHECKING:
    from gpubox.catalog.rows import Size
    from gpubox.providers.subnets import Subnet

_A = TypeVar("_A", bound=Ability)
#: For a moment after a removal, a cloud may still refuse to remove what the removed resource was using.
_REMOVAL_TRIES, _PAUSE_SECONDS = 3, 2


class Client(Protocol):
    """What a provider that makes its machines can do with a box."""

    def powers(self, box_id: str, nodes: int) -> list[Power]:
        """The power of at least this many nodes, the head first."""

    def switch(self, box_id: str, on: bool) -> None:
        """Starts or stops all the box's nodes. Returns once a stopped node is no longer billed for compute."""

    def exists(self, box_id: str) -> bool:
        """Whether anything is left that gpubox has made for the box."""

    def remove(self, box_id: str) -> None:
        """Returns only once nothing of the box is left."""


class CloudClient:
    """One account of a cloud, in one region, with the cloud's abilities."""

    def __init__(self, title: str, abilities: Mapping[type[Ability], str], session: Session) -> None:
        self._title, self._abilities, self._session = title, abilities, session
        self._made: dict[object, Any] = {}
        self.account, self.region = session.account, session.region
        self.facts, self.control, self.inventory = self.require(Facts), self.require(Control), self.require(Inventory)

    def get(self, ability: type[_A], *names: str) -> _A | None:
        """None if the cloud lacks the ability. `names` are for one that is constructed with more than the session."""
        if ability in self._abilities and (ability, names) not in self._made:
            self._made[ability, names] = resolve_name(self._abilities[ability])(self._session, *names)
        return self._made.get((ability, names))

    def require(self, ability: type[_A], *names: str) -> _A:
        if not (found := self.get(ability, *names)):
            raise UserError(f"gpubox cannot {ability.purpose} on {self._title}.", "Use a stack on another cloud.")
        return found

    @property
    def store(self) -> Store:
        return self.require(Store)

    def price_of(self, machine: Instance, size: Size) -> float | None:
        """What this machine costs now, in USD an hour. None if the cloud gives no price."""
        prices = self.facts.survey([size], [machine.spot], [])[size.name, machine.spot].prices
        return None if isinstance(prices, Unknown) else prices.get(machine.zone, prices.get(""))

    def stopped_price(self, boot_gb: int, data_gb: int, disk_type: str, workers: int, public_ip: bool) -> float:
        """USD a month for the disks, and for the public addresses if there are any. May raise Unknown."""
        whole = self.facts.stopped_price(boot_gb, data_gb, disk_type, workers)
        return whole if public_ip else whole - self.require(Subnets).address_price(workers)

    def subnets(self, names: Sequence[str]) -> list[Subnet]:
        """The cloud is asked only once."""
        if (key := (Subnets, "read", *names)) not in self._made:
            self._made[key] = self.require(Subnets).read(names)
        return list(self._made[key])

    def in_region(self, region: str) -> CloudClient:
        if region == self.region:
            return self
        return CloudClient(self._title, self._abilities, self._session.in_region(region))

    def in_every_region(self) -> list[CloudClient]:
        """The clients whose stores together hold all of the account's images and snapshots."""
        if not (stores := self.get(RegionalStores)):
            return [self] if self.get(Store) else []
        try:
            return [self.in_region(region) for region in stores.regions_with_copies()]
        except PartlySearched as partly:
            partly.found = [self.in_region(region) for region in partly.found]
            raise

    def powers(self, box_id: str, nodes: int) -> list[Power]:
        return self.facts.find_box(box_id).powers(nodes)

    def switch(self, box_id: str, on: bool) -> None:
        self.switch_machines(self.facts.find_box(box_id), on)

    def switch_machines(self, found: BoxResources, on: bool) -> None:
        # Workers are of no use without the head, so they do not start unless it does.
        if on and not found.head:
            raise UserError("The box has no machine to start.", "'gpubox up' makes one.")
        if on and found.head and not found.head.running:
            self.control.start(found.head)
        machines = [*found.workers.values(), *([found.head] if found.head and not on else [])]
        due = [machine for machine in machines if power_of(machine) != ("running" if on else "stopped")]
        # A machine that fails does not hold up the others.
        with threads.pool(16) as pool:
            switching = [pool.submit(self.control.start if on else self.control.stop, machine) for machine in due]
        for outcome in switching:
            outcome.result()

    def remove_interrupted(self, box_id: str) -> None:
        """Removes the machines that the cloud would start again, and stops the others. The data disk stays."""
        found = self.facts.find_box(box_id)
        ids = {machine.id for machine in (found.head, *found.workers.values()) if machine and machine.reclaimed}
        for resource in self.inventory.resources_of(box_id):
            if (resource.owner or resource.id) in ids:
                self.inventory.remove(resource)
        self.switch(box_id, on=False)

    def exists(self, box_id: str) -> bool:
        # Two machines under one tag, or an open spot request, make the first question fail.
        with suppress(UserError):
            if self.facts.find_box(box_id) != BoxResources():
                return True
        return bool(self.inventory.resources_of(box_id))

    def remove(self, box_id: str, keep_results: bool = False) -> None:
        spared = self.require(OwnBuckets).resources_of(box_id) if keep_results else []
        removed = {resource.id for resource in spared}

        def remaining() -> list[CloudResource]:
            """A deletion that the cloud has accepted is final, though it may list the resource for minutes more."""
            return [resource for resource in self.inventory.resources_of(box_id) if resource.id not in removed]

        left, failure = remaining(), None
        for attempt in range(_REMOVAL_TRIES):
            if left and attempt:
                time.sleep(_PAUSE_SECONDS)
                left = remaining()
            if not left:
                return
            try:
                for resource in left:
                    self.inventory.remove(resource)
                    removed.add(resource.id)
            except UserError as error:
                failure = error
            left = remaining()
        if left:
            raise Failure(
                f"These are left, and may still be billed: {', '.join(f'{one.kind} {one.id}' for one in left)}. "
                f"{failure.cause if failure else ''}".strip(),
                failure.remedy if failure else f"Run this again: gpubox destroy -s {box_id}",
            )
