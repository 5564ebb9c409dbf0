"""A user's dependencies, in one form for every kind of file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from packaging.markers import Marker
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from gpubox import catalog
from gpubox.core.errors import UserError

#: Stands for the project's folder in a requirement, as a file: URL. Its value on the box is not the one here.
PROJECT = "${GPUBOX_PROJECT_URL}"
_LINUX = {
    "os_name": "posix",
    "sys_platform": "linux",
    "platform_system": "Linux",
    "platform_machine": "x86_64",
    "implementation_name": "cpython",
    "platform_python_implementation": "CPython",
    "extra": "",
}


def holds_on_box(marker: Marker | None, python: str | None = None) -> bool:
    """Whether the marker holds for some patch release of `python`, or of any Python if none is given."""
    pythons = [python] if python else catalog.pythons()
    return not marker or any(
        marker.evaluate({**_LINUX, "python_version": each, "python_full_version": f"{each}.{patch}"})
        for each in pythons
        for patch in (99, 0)
    )


@dataclass(frozen=True)
class Origin:
    """Where the user wrote something: a line of a file, or a setting."""

    source: str
    line: int = 0

    def __str__(self) -> str:
        return f"{self.source}, line {self.line}" if self.line else self.source

    def refusal(self, cause: str, remedy: str) -> UserError:
        return UserError(f"{self}: {cause}", remedy)


@dataclass(frozen=True)
class Dependency:
    origin: Origin
    #: Normalized. Empty for an address or a folder that does not give it.
    name: str
    specifier: SpecifierSet = field(default_factory=SpecifierSet)
    extras: frozenset[str] = frozenset()
    marker: Marker | None = None
    url: str = ""
    hashes: tuple[str, ...] = ()
    is_editable: bool = False
    #: A conda package. The Python index may lack its version, or give that version other dependencies.
    from_conda: bool = False
    #: The conda channel of a program. It is empty for a Python package.
    channel: str = ""

    @property
    def likely_name(self) -> str:
        """The last word of an address mostly names its package."""
        last = re.split(r"[@#]|\.git\b", self.url.partition("#")[0].rstrip("/").rpartition("/")[2])[0]
        return self.name or canonicalize_name(last)

    @property
    def version(self) -> str:
        """The exact version that the dependency is pinned to, or an empty string."""
        exact = (clause.version for clause in self.specifier if clause.operator in ("==", "==="))
        return next((version for version in exact if not version.endswith("*")), "")

    @property
    def line(self) -> str:
        """The dependency as a line of a requirements file, without its hashes."""
        extras = f"[{','.join(sorted(self.extras))}]" if self.extras else ""
        if self.is_editable:
            return f"-e {self.url}{extras}"
        if self.url:
            text = f"{self.name}{extras} @ {self.url}" if self.name else f"{self.url}{extras}"
        else:
            text = f"{self.name}{extras}{self.specifier}"
        return f"{text} ; {self.marker}" if self.marker else text


@dataclass(frozen=True)
class Wish:
    """A Python or a CUDA version that a file asks for."""

    origin: Origin
    #: As the user wrote it.
    text: str
    specifier: SpecifierSet
    #: If not, it gives way to whatever is.
    is_firm: bool


@dataclass(frozen=True)
class Index:
    origin: Origin
    #: One of pip's: --index-url, --extra-index-url or --find-links.
    option: str
    url: str
    #: uv and Poetry find the index's login in variables that have this name in theirs.
    name: str = ""


@dataclass
class Environment:
    """The readers fill it. After that nothing changes it."""

    #: The folder that the box gets a copy of.
    project: Path | None = None
    dependencies: list[Dependency] = field(default_factory=list)
    constraints: list[Dependency] = field(default_factory=list)
    overrides: list[Dependency] = field(default_factory=list)
    #: What the project's own lock file pins.
    locked: list[Dependency] = field(default_factory=list)
    #: Folders of the project to install, whose own dependencies are among those above. One with no name is the
    #: project itself, which no line has asked for.
    own_packages: list[Dependency] = field(default_factory=list)
    #: The project itself, if its README says to install it and another file is its list. The lock decides on it.
    advised_package: Dependency | None = None
    #: What its setup.py lists and that other file lacks, as it is written.
    package_lines: list[str] = field(default_factory=list)
    indexes: list[Index] = field(default_factory=list)
    #: Other lines for pip, such as --pre.
    options: list[str] = field(default_factory=list)
    pythons: list[Wish] = field(default_factory=list)
    cudas: list[Wish] = field(default_factory=list)
    #: Whether a conda file asks for nvcc.
    wants_toolkit: bool = False
    #: Whether it is the output of `conda env export`, which lists every library of another system.
    is_conda_export: bool = False
    #: The extras, groups and pixi environments that are not installed.
    other_extras: list[str] = field(default_factory=list)
    #: The lines of the extras among those, as they are written.
    optional_lines: list[str] = field(default_factory=list)
    #: Logins that were written into addresses, by the variable that stands for each.
    logins: dict[str, str] = field(default_factory=dict, repr=False)
    warnings: list[str] = field(default_factory=list)
    #: The files that were read.
    files: set[Path] = field(default_factory=set, compare=False)
    #: A digest of what the files say. A comment, a moved line or a new password leaves it the same.
    digest: str = ""

    @property
    def installed(self) -> list[Dependency]:
        """The packages that are known to be installed before anything is resolved."""
        return [*self.dependencies, *self.locked]

    def everything(self) -> Iterator[Dependency]:
        yield from (*self.dependencies, *self.locked, *self.constraints, *self.overrides, *self.own_packages)
