"""A resolved environment, and the copies that this computer keeps of it."""

import json
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from pydantic import TypeAdapter

from gpubox.core import paths

#: A new box gets today's releases, and a preview's lock is still there for its `up`.
_FRESH_SECONDS = 24 * 3600
#: How soon PyTorch's own index is asked again, once it has not answered.
_RETRY_SECONDS = 300


@dataclass(frozen=True)
class Lock:
    """The resolved packages. Pulumi's state stores this, so a new field needs a default."""

    #: The plan's software that it is for.
    software: dict[str, str]
    packages: dict[str, str] = field(default_factory=dict)
    #: If not, the box resolves the user's lists itself, and keeps these versions wherever they will do.
    is_complete: bool = False
    #: The user's conda packages that are not for Python.
    programs: list[str] = field(default_factory=list)
    #: "cpu" if torch is a second framework that cannot have its own CUDA.
    torch_backend: str = ""
    warnings: list[str] = field(default_factory=list)
    #: False if an index did not answer, so that another try may get further.
    is_final: bool = True
    #: Whether that index was PyTorch's own, so that the rest is locked.
    lacks_only_torch_index: bool = False
    #: The patch release that it is for. A box that has another resolves as if the lock were not complete.
    python: str = ""
    #: The day as of which the packages are taken. Empty for the latest releases.
    as_of: str = ""
    as_of_reason: str = ""
    #: What packagesAsOf was set to.
    as_of_setting: str = ""
    #: The packages that are newer than that day, each with its own. That is empty if its index gives no dates.
    later: dict[str, str] = field(default_factory=dict)
    #: The addresses of the git repositories whose main branch is taken as it was on that day.
    repositories: list[str] = field(default_factory=list)
    #: The packages that have no wheel. A build on the box may find more dependencies than their archives list.
    sources: list[str] = field(default_factory=list)
    #: The packages that need the CUDA toolkit. None in a lock that does not record them.
    compiled: list[str] | None = None
    #: The range that takes the place of a pin which the index cannot meet. None leaves the package out.
    loosened: dict[str, str | None] = field(default_factory=dict)
    #: The packages that the project's code imports, and that nothing else would have brought.
    imported: list[str] = field(default_factory=list)
    #: Whether the box gets the project as a package because its README says so.
    installs_project: bool = False
    #: The README's other steps that are followed, as lines for pip.
    advised: list[str] = field(default_factory=list)
    #: Those of `imported` that only some of the code needs, so that the box is of use without them.
    optional: list[str] = field(default_factory=list)
    #: Whether the proof demands that a script of the README's can start. A box that passed without that goes on so.
    proves_scripts: bool = False

    def as_text(self) -> str:
        return json.dumps(asdict(self), sort_keys=True)

    @classmethod
    def from_text(cls, text: str) -> "Lock":
        return TypeAdapter(cls).validate_json(text)


def cache(key: str, lock: Lock) -> None:
    if lock.is_final or lock.lacks_only_torch_index:
        with suppress(OSError):
            paths.write_private(_cache_file(key), lock.as_text())


def cached(key: str) -> Lock | None:
    with suppress(OSError, ValueError):
        lock = Lock.from_text(_cache_file(key).read_text(encoding="utf-8"))
        if time.time() - _cache_file(key).stat().st_mtime < (_FRESH_SECONDS if lock.is_final else _RETRY_SECONDS):
            return lock
    return None


def _cache_file(key: str) -> Path:
    return paths.home() / "cache" / "locks" / key
