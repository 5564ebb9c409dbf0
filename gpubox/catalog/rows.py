"""The shape of each catalog row. Every row names its source."""

import datetime
import re
from typing import Literal

from pydantic import BaseModel

from gpubox.core.versions import Span


class Row(BaseModel, frozen=True, defer_build=True, extra="forbid"):
    source: str


class Gpu(Row, frozen=True):
    name: str
    architecture: str
    #: The sizes in which it is sold, smallest first.
    memory_gb: list[int]
    cc: str
    drivers: Span
    cuda: Span
    pci: list[str]
    open_module_only: bool = False
    #: Earlier CUDAs compute wrongly on it at times, so a framework's build for this one is taken if there is one.
    preferred_cuda: str = ""
    #: The first CUDA that can compile for it, where it also runs the code of earlier ones.
    native_cuda: str = "0"


class Os(Row, frozen=True):
    name: str
    glibc: str
    python: str
    #: The watcher needs systemd, so a system without it can only be the user's own machine.
    systemd: bool = True
    #: Driver branches that can run on its kernels.
    drivers: Span
    #: Driver branches that its own archive has, best first.
    packaged: list[str] = []
    #: Where each cloud keeps its image.
    images: dict[str, str] = {}


class Cuda(Row, frozen=True):
    version: str
    #: The lowest driver branch that runs it.
    driver: str
    min_cc: str
    glibc: str
    #: Versions of the wheels whose numbers do not follow the toolkit's.
    wheels: dict[str, str] = {}
    #: The newest compute capability that it compiles for, where a later card can run that code.
    max_cc: str = ""


class Defect(Row, frozen=True):
    """A part of some CUDAs that is known not to work on the cards of one compute capability."""

    cc: str
    cuda: Span
    #: The releases of PyTorch that have it, if it is PyTorch's and not CUDA's own.
    torch: Span | None = None
    what: str


class Cudnn(Row, frozen=True):
    version: str
    cuda: Span
    min_cc: str


class Variant(BaseModel, frozen=True, defer_build=True, extra="forbid"):
    """One GPU build of a framework release."""

    cuda: Span
    cudnn: Span
    #: Compute capabilities that its machine code runs on.
    cc: Span
    #: The CUDA and cuDNN that its makers tested, where those are not simply the newest.
    tested: tuple[str, str] | None = None
    #: Who supplies CUDA and cuDNN. "wheels": NVIDIA's wheels, at versions that we may choose.
    #: "own": the framework's wheel holds them or pins them. "system": we install them beside it.
    libraries: Literal["wheels", "own", "system"] = "system"
    #: What to install, if not `name==version`. May hold {version} and {cuda} (digits only).
    requires: list[str] = []
    #: PyTorch's name for a build that only its own index has.
    torch_backend: str = ""


class OnlyPtx(BaseModel, frozen=True, defer_build=True, extra="forbid"):
    """From this compute capability on, some of a release's kernels are only PTX. An older driver cannot compile it."""

    cc: str
    driver: str


class Series(Row, frozen=True):
    """Releases of a framework that share their needs."""

    versions: list[str]
    python: Span
    #: Narrower Python spans, each in force from the named release on.
    python_from: dict[str, Span] = {}
    glibc: str = "2.17"
    #: Bounds that the release's own metadata lacks. A change makes existing environments anew, so a bound that is
    #: found later is a Conflict.
    pins: list[str] = []
    #: Requirements that its metadata leaves out.
    also: list[str] = []
    variants: list[Variant]
    #: Where its Python 2.7 wheel is, if pip cannot find it by name. May hold {version} and {device}.
    wheel_url: str = ""
    #: The Bazel that builds it, for releases that `buildFromSource` can build.
    bazel: str = ""
    #: Whether it carries PTX, which a driver can compile for a newer card.
    ptx: bool = False
    only_ptx: OnlyPtx | None = None
    #: The one NVIDIA wheel whose folder is sure to be on a release's library path, for releases whose
    #: path leaves others out.
    link_into: dict[str, str] = {}


class Recipe(Row, frozen=True):
    name: str
    summary: str
    pins: dict[str, str]


class Size(Row, frozen=True):
    name: str
    vcpus: int
    gpus: int
    #: Its RAM, in GiB. 0 if its provider does not say.
    memory_gb: float = 0
    gpu: str | None = None
    #: The advertised memory of one GPU, or of the slice if the size has only a part of one. 0 with no GPU.
    gpu_memory_gb: int = 0
    gpu_vendor: str = "NVIDIA"
    #: The architecture of the size's CPU.
    architecture: str = "x86_64"
    #: The family of AWS vCPU quotas that it counts against.
    quota: str = ""
    retired: str = ""
    successor: str = ""
    nvswitch: bool = False
    #: Whether it has only a part of a GPU. `gpus` is then 1.
    fractional: bool = False
    #: Whether its GPU is virtual, and runs only with Microsoft's GRID driver.
    needs_grid: bool = False
    #: False if Azure refuses that security type for it.
    trusted_launch: bool = True
    #: Why gpubox does not launch it, as the rest of a sentence that begins with its name.
    refused: str = ""
    hdd_only: bool = False
    regions: list[str] = []

    @property
    def unsupported(self) -> str:
        """What it has that gpubox cannot install for, if anything."""
        if self.architecture != "x86_64":
            return f"has an {self.architecture} CPU, and gpubox installs only for x86_64"
        if self.gpu_vendor != "NVIDIA":
            return f"has a GPU from {self.gpu_vendor}, and gpubox installs only NVIDIA's software"
        return self.refused

    @property
    def is_on_sale(self) -> bool:
        return not self.retired and not self.unsupported


class Download(Row, frozen=True):
    url: str
    sha256: list[str]


class Toolkit(Download, frozen=True):
    cuda: str
    method: Literal["runfile", "deb"]
    driver: str
    #: The only OS that it suits, if it does not suit all.
    os: str | None = None


class GridDriver(Download, frozen=True):
    driver: str
    #: The cards and the systems that Microsoft supports it for.
    gpus: list[str]
    systems: list[str]


class CudnnDownload(Download, frozen=True):
    cudnn: str
    cuda: Span


class Ray(Row, frozen=True):
    version: str
    python: Span
    #: The oldest release of each framework that a cluster can have.
    frameworks: dict[str, str]


class Names(Row, frozen=True):
    names: list[str]

    def has(self, name: str) -> bool:
        return bool(self.names and re.fullmatch("|".join(self.names), name))


class FrameworkPackages(Names, frozen=True):
    #: Packages that come with it, at its version.
    parts: list[str] = []
    #: Other builds, which write the same files.
    rivals: list[str] = []
    #: Well-known packages that depend on it. The lock finds the rest.
    users: list[str] = []
    #: Packages whose models need this framework, although they do not depend on it.
    optional_users: list[str] = []
    #: Whether its users break on its later releases, so that they must be as new as the oldest that can be installed.
    moves_date: bool = False

    def has_part(self, name: str) -> bool:
        return any(re.fullmatch(part, name) for part in self.parts)


class Addresses(Row, frozen=True):
    addresses: list[str]


class Built(BaseModel, frozen=True, defer_build=True, extra="forbid"):
    """What the wheels of some releases were built for. An empty value sets no condition."""

    #: These two are version specifiers.
    torch: str = ""
    python: str = ""
    #: Whether they link the major CUDA of the main index's torch, for a package that pins its torch.
    usual_torch: bool = False
    #: A major version stands for all of its minor versions.
    cuda: list[str] = []
    cudnn: str = ""
    #: Whether they load their libraries from the system's toolkit.
    needs_toolkit: bool = False


class Compiled(Names, frozen=True):
    """A package with GPU code, or with `names` several that are alike."""

    names: list[str] = []
    #: By the first release that each holds for, oldest first.
    builds: dict[str, Built] = {}
    #: Whether it is of no use with other software than that of its builds.
    is_binding: bool = False
    #: When it needs nvcc: to be built where it has no wheel, or as it runs.
    toolkit: Literal["", "build", "run"] = ""
    min_cc: str = "0"
    #: The newest release whose builds are known, which is preferred to later ones.
    newest: str = ""


class Break(Row, frozen=True):
    """A release that broke many of the packages that use it, few of which had a bound against it."""

    package: str
    day: datetime.date
    #: The last release before it.
    last: str


class Conflict(Row, frozen=True):
    """A dependency's later release breaks these releases, and their metadata does not exclude it."""

    packages: list[str]
    releases: str
    bound: str
    reason: str


class SystemLibrary(Row, frozen=True):
    #: The Python packages that need it. * stands for any whose bundled libraries link it.
    packages: list[str]
    library: str
    apt: str
    yum: str = ""
    #: Those of their releases that need it.
    releases: str = ""


class BuildNeeds(Row, frozen=True):
    #: The Python packages whose builds need these packages of the OS.
    packages: list[str]
    apt: list[str]


class GitReleases(Row, frozen=True):
    address: str
    #: Each is a letter and a version.
    tags: list[str]


class CondaNames(Row, frozen=True):
    cuda: list[str]
    toolkit: list[str]
    supplied: list[str]
    only_in_exports: list[str]
    on_index: dict[str, str]
    from_git: dict[str, GitReleases]

    def project_of(self, name: str) -> str | None:
        return next((project for names, project in self.on_index.items() if re.fullmatch(names, name)), None)


class Companion(Row, frozen=True):
    torch: dict[str, str]
    #: Releases that give way to a later one for the same torch.
    twins: dict[str, str]


class Use(Row, frozen=True):
    """A use of one package that needs another, on which the first does not depend."""

    #: A regular expression for the project's code.
    code: str
    #: The first package, with the releases for which this holds.
    of: str
    package: str


class Pair(Row, frozen=True):
    #: Where the lock has these releases of one package, another should keep to the bound.
    beside: str
    bound: str


class Removed(Row, frozen=True):
    #: The full names that the releases outside the bound lack.
    names: list[str]
    bound: str


class Mismatches(BaseModel, frozen=True, defer_build=True, extra="forbid"):
    pairs: list[Pair]
    removed: list[Removed]


class Packages(BaseModel, frozen=True, defer_build=True, extra="forbid"):
    frameworks: dict[str, FrameworkPackages]
    framework_indexes: Addresses
    other_systems: Names
    standard_library: Names
    nightly: Names
    #: Names that people write for a package, and that package.
    misnamed: dict[str, str]
    #: The releases that a project from before the tested date gets, unless it needs others.
    for_old_code: dict[str, str]
    cuda_libraries: Names
    unrecorded_toolkit: Names
    breaks: list[Break]
    conflicts: list[Conflict]
    system_libraries: list[SystemLibrary]
    build_needs: list[BuildNeeds]
    #: By the name of a module, the packages that each write it, best first.
    same_module: dict[str, Names]
    #: The packages that use the driver's libraries for video, and those for graphics.
    driver_libraries: dict[str, Names]
    conda: CondaNames
    companions: dict[str, Companion]

    def framework_of(self, package: str) -> str | None:
        """If the package is one, or a part of one."""
        return next((name for name, row in self.frameworks.items() if row.has(package) or row.has_part(package)), None)


class ContainerToolkit(Row, frozen=True):
    """Where NVIDIA's container toolkit is published, and the key that signs it."""

    key: str
    fingerprint: str
    apt: str
    yum: str


class DriverCudas(Row, frozen=True):
    cuda: dict[int, str]

    def of(self, branch: int) -> str | None:
        """The newest CUDA that this driver branch supports, or None if the branch is newer than the table."""
        if branch > max(self.cuda):
            return None
        return self.cuda.get(max((known for known in self.cuda if known <= branch), default=0), "0")


class Containers(BaseModel, frozen=True, defer_build=True, extra="forbid"):
    systems: list[str]
    toolkit: ContainerToolkit
    drivers: DriverCudas


class Tested(Row, frozen=True):
    """What gpubox itself chooses to install is taken as the indexes stood when this date began, in UTC.

    tools/tested_date.py writes this row.
    """

    date: datetime.date
    #: The `packages` of each shipped stack that has some.
    stack_packages: list[list[str]]
    #: conda-forge's newest patch release of each Python.
    pythons: list[str]
    #: The newest release of each package on that date. It stands in for the date where an installer cannot use one.
    conda: dict[str, str]
    index: dict[str, str]

    @property
    def cutoff(self) -> str:
        """Given a bare date, uv would take the end of that day in the local time zone."""
        return f"{self.date}T00:00:00Z"
