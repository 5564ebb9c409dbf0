"""The values that gpubox and a provider's client exchange."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from gpubox.core import threads
from gpubox.core.errors import Failure, UserError

if TYPE_CHECKING:
    from gpubox.catalog.rows import Os, Size
    from gpubox.settings.model import Settings

_T = TypeVar("_T")
HOURS_A_MONTH = 730
CopyKind = Literal["image", "snapshot"]
Power = Literal["running", "stopped", "gone", "interrupted", "off, but billed"]

# Tags on the cloud's resources. Existing boxes are found by them, so they never change.
BOX_TAG = "gpubox-id"
PROJECT_TAG = "gpubox-project"
STACK_TAG = "gpubox-stack"
#: The box's name in its program, unless that is "box".
NAME_TAG = "gpubox-name"
ROLE_TAG = "gpubox-role"
#: The value of ROLE_TAG on a stack's own bucket.
RESULTS_ROLE = "results"
CHOICE_TAG = "gpubox-choice"
OS_TAG = "gpubox-os"
IMAGE_TAG = "gpubox-image"
#: On a machine in a borrowed subnet: that subnet's name, and "yes" if the machine has no public address.
SUBNET_TAG, PRIVATE_TAG = "gpubox-subnet", "gpubox-private"
NETWORK_TAGS = (SUBNET_TAG, PRIVATE_TAG)
#: A worker's number. The head has none.
NODE_TAG = "gpubox-node"
#: The software on a baked image. A machine that was made from that image has the tag too.
SOFTWARE_TAG = "gpubox-software"
#: Marks an image or a snapshot. Those lack BOX_TAG, since they outlive the box on purpose.
COPY_TAG = "gpubox-kept"
#: A data disk that a move is leaving has the move's token, which its snapshot has too, and the destination.
MOVE_TAG, DESTINATION_TAG = "gpubox-move", "gpubox-move-to"
#: The copy that a move makes has the number of disks before it, and the first disk's date and source.
DISK_TAG, BEGAN_TAG, SOURCE_TAG = "gpubox-disk", "gpubox-began", "gpubox-source"
MOVE_TAGS = (MOVE_TAG, DESTINATION_TAG, DISK_TAG, BEGAN_TAG, SOURCE_TAG)


class Unknown(Exception):
    """The cloud gave no answer: the user lacks a permission, or the service is down."""


class Unlisted(Unknown):
    """The cloud has answered, but its list has no entry for this one size."""


def run_checks(*checks: Callable[[], str | None]) -> str | None:
    """Runs the checks in parallel, and returns the first reason that one gives.

    A check that raises Unknown does not keep the others from refusing.
    """
    with threads.pool(len(checks)) as pool:
        runs = [pool.submit(check) for check in checks]
    answered = [run for run in runs if not isinstance(run.exception(), Unknown)]
    if reason := next(filter(None, (run.result() for run in answered)), None):
        return reason
    if unanswered := [str(run.exception()) for run in runs if run not in answered]:
        raise Unknown("; ".join(dict.fromkeys(unanswered)))
    return None


class PartlySearched(Failure):
    """Some regions of an account did not answer. `found` is what the others have."""

    def __init__(self, found: list[Any], errors: Mapping[str, Exception]) -> None:
        first = next(iter(errors.values()))
        super().__init__(
            f"Cannot search {', '.join(errors)}, so what is billed there is left out: {first}", "Try again."
        )
        self.found, self.regions = found, list(errors)


def as_far_as_possible(search: Callable[[], list[_T]], problems: list[UserError]) -> list[_T]:
    """Runs a search of every region. Those that do not answer are added to `problems`, unless it names them already."""
    try:
        return search()
    except PartlySearched as partly:
        if not any(isinstance(known, PartlySearched) and known.regions == partly.regions for known in problems):
            problems.append(partly)
        return partly.found


class RestartsUnasked(Failure):
    """The cloud has interrupted the machine, and starts it again unless it is removed."""


class NoCapacity(Failure):
    """The cloud has no such machine free at the moment."""

    def __init__(self, cause: str) -> None:
        super().__init__(
            f"{cause} Your data is safe.",
            "Wait, or take another machine with the same /data: set spot: false or another size, then 'pulumi up'. "
            "If the stack has a fallback, 'gpubox up' tries it. "
            "On AWS, 'gpubox move' takes the box to another zone.",
        )


class SizeRefused(NoCapacity):
    """The account may not have such a machine in any zone of the region. Another choice may do."""

    def __init__(self, reason: str, remedy: str) -> None:
        Failure.__init__(self, f"The cloud has refused this machine: {reason}.", remedy)
        self.reason = reason


@dataclass(frozen=True)
class Launch:
    """One choice of a stack, as far as a cloud needs to know it."""

    settings: Settings
    size: Size
    os: Os
    #: The sizes of new disks, unless their image or snapshot is larger.
    boot_gb: int
    data_gb: int


@dataclass(frozen=True)
class Instance:
    """One machine, as the cloud has it."""

    id: str
    size: str
    vcpus: int
    spot: bool
    #: Empty for an Azure resource that has no zone.
    zone: str
    image: str
    boot_gb: int
    running: bool
    tags: dict[str, str]
    #: Azure keeps a VM whose launch, or last start, failed.
    failed: bool = False
    #: AWS has stopped this spot instance, and only AWS can start it.
    reclaimed: bool = False
    #: An Azure VM that was shut down from inside, and not deallocated.
    billed_while_off: bool = False
    #: The machine has the instance profile or managed identity that gpubox makes.
    has_role: bool = False
    #: The machine's name in the cloud's API.
    handle: str = ""
    #: Empty on a cloud where a new machine gets the address of the one before it.
    private_address: str = ""


def power_of(instance: Instance | None) -> Power:
    if not instance or instance.running:
        return "running" if instance else "gone"
    return "interrupted" if instance.reclaimed else "off, but billed" if instance.billed_while_off else "stopped"


@dataclass(frozen=True)
class Disk:
    zone: str
    gb: int
    type: str
    #: The snapshot that the disk was made from.
    source: str = ""
    created: datetime | None = None
    id: str = ""
    #: The disk's tags that are among MOVE_TAGS.
    marks: dict[str, str] = field(default_factory=dict)
    #: Set only while a place is sought for its copy: the zone, or "" for any but its own.
    destination: str | None = None

    @property
    def number(self) -> int:
        return number_in(self.marks)


def number_in(marks: dict[str, str]) -> int:
    """How often a disk with these tags has been moved."""
    return int(marks.get(DISK_TAG, 0))


@dataclass(frozen=True)
class Move:
    """A move to another zone that has not finished."""

    #: The disk that is being left.
    old: Disk
    #: Empty for any other zone.
    destination: str
    #: Empty until the snapshot is complete.
    snapshot: str = ""
    #: Once there is a copy, that is the box's disk.
    has_copy: bool = False


@dataclass(frozen=True)
class BoxResources:
    """What the cloud has of one stack's box."""

    head: Instance | None = None
    disk: Disk | None = None
    #: A cluster's other machines, by their numbers.
    workers: dict[int, Instance] = field(default_factory=dict)
    #: The box that was asked for. Its network may exist while it has no machine.
    box_id: str = field(default="", compare=False)
    move: Move | None = None

    def node(self, number: int) -> Instance | None:
        return self.workers.get(number) if number else self.head

    def powers(self, nodes: int) -> list[Power]:
        """The power of at least this many nodes, the head first. A failed `up` may have left more workers."""
        return [power_of(self.node(node)) for node in range(max([nodes, *(node + 1 for node in self.workers)]))]

    def first(self, nodes: int) -> list[Instance]:
        """The machines that a cluster of this many nodes keeps or replaces. Any others go only after the launches."""
        return [box for number in range(nodes) if (box := self.node(number))]


@dataclass(frozen=True)
class Image:
    id: str
    least_gb: int = 0
    #: What `gpubox bake` recorded.
    software: str = ""


@dataclass(frozen=True)
class Quota:
    """A limit on vCPUs. `used` leaves out our own machines."""

    name: str
    code: str
    limit: int
    used: int

    @property
    def free(self) -> int:
        return max(0, self.limit - self.used)


@dataclass(frozen=True)
class Listing:
    """What a region says of one size in one market."""

    #: Where the account is offered the size. "" stands for the whole region.
    zones: list[str] | Unknown
    #: USD an hour by zone, or under "" for all zones.
    prices: dict[str, float] | Unknown
    #: Every quota that the size counts against.
    quotas: list[Quota] | Unknown


#: The listings by a size's name and by whether it is spot.
Survey = dict[tuple[str, bool], Listing]


def survey_from(
    sizes: Sequence[Size],
    markets: Sequence[bool],
    zones: Callable[[Size, bool], list[str]],
    prices: Callable[[Size, bool], dict[str, float]],
    quotas: Callable[[Size, bool], list[Quota]],
) -> Survey:
    """Each function is called with a size and a value of `spot`, and may raise Unknown."""

    def answer(question: Callable[[Size, bool], _T], size: Size, spot: bool) -> _T | Unknown:
        try:
            return question(size, spot)
        except Unknown as error:
            return error

    return {
        (size.name, spot): Listing(answer(zones, size, spot), answer(prices, size, spot), answer(quotas, size, spot))
        for size in sizes
        for spot in markets
    }


@dataclass(frozen=True)
class DiskCopy:
    """An image or a snapshot."""

    #: What `image` or `dataFrom` is set to.
    id: str
    stack: str
    gb: int
    created: str
    ready: bool
    software: str = ""
    region: str = ""


@dataclass(frozen=True)
class CloudResource:
    """One resource of a box, as the cloud has it."""

    kind: str
    id: str
    #: The resource that this one is created and deleted with. Pulumi's state names only that owner.
    owner: str = ""


#: The kind of a stack's own bucket. The kinds of the resources that only hold it begin with "results" too.
RESULTS_BUCKET = "results bucket"


@dataclass(frozen=True)
class OwnBucket:
    name: str
    box_id: str
    region: str


@dataclass(frozen=True)
class TaggedBox:
    """A box of which the account holds something, even if it is only a disk, an address or a spot request."""

    box_id: str
    region: str
    tags: dict[str, str]


@dataclass(frozen=True)
class StoredFile:
    key: str
    size: int
    #: In seconds since the epoch.
    modified: float


@dataclass(frozen=True)
class Rclone:
    """What rclone needs to write to one folder of a bucket."""

    remote: str
    variables: dict[str, str]


def results_folder(box_id: str) -> str:
    return f"gpubox/{box_id}"
