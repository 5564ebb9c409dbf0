"""The date as of which a project's packages are locked, as far as that needs no index."""

import re
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from pathlib import Path

from packaging.utils import canonicalize_name

from gpubox.core.digest import digest
from gpubox.core.versions import minor
from gpubox.environment import history, lock_files, readme, uv_settings, virtual_env
from gpubox.environment.lock import Lock
from gpubox.environment.uv_settings import UvSettings, end_of
from gpubox.planning.plan import Plan
from gpubox.settings import files
from gpubox.settings.fields import LATEST

_UNDATED = "this box was locked with no date"


@dataclass(frozen=True)
class AsOf:
    #: No later release is taken. None stands for the latest, unless there are `versions` to take the time from.
    time: datetime | None
    reason: str
    #: Whether the user named the time. A later pin then leaves it as it is for the other packages.
    is_given: bool = False
    #: Whether the time is known to be too late, so that the pins tell more.
    is_too_late: bool = False
    #: The versions that the authors had, whatever their dates.
    versions: dict[str, str] = field(default_factory=dict)
    #: The releases that their pins suggest for packages that they left open.
    likely: dict[str, str] = field(default_factory=dict)
    #: What keeps to the releases that still have what their code imports.
    bounds: tuple[str, ...] = ()
    #: The Python that they had, if that is known.
    python: str = ""
    #: The Python that their README names. Every other sign of a Python comes before it.
    advised_python: str = ""
    #: The versions that it names.
    advised_versions: dict[str, str] = field(default_factory=dict)
    #: The listed packages whose lines have stood for months.
    old_lines: tuple[str, ...] = ()
    #: The listed packages that the project did not have then, and when the authors added theirs.
    added: frozenset[str] = frozenset()
    added_at: datetime | None = None
    #: The packages that have a time of their own. None stands for no limit.
    exceptions: dict[str, datetime | None] = field(default_factory=dict)
    #: The addresses of the git repositories that the project had then. None stands for all that it lists.
    repositories: tuple[str, ...] | None = None
    #: Whether the versions are those of a box that exists.
    is_of_box: bool = False

    @property
    def digest(self) -> str:
        return digest(repr(replace(self, added=frozenset())), sorted(self.added))

    @property
    def day(self) -> str:
        return str(self.time.date()) if self.time else ""


def as_of(plan: Plan) -> AsOf:
    environment, setting = plan.environment, plan.settings.packages_as_of
    locked = [f for f in (*environment.locked, *environment.constraints) if f.origin.source.endswith(lock_files.NAMES)]
    pins = {found.name: found.version for found in locked if found.version}
    if setting:
        time = None if setting == LATEST else end_of(date.fromisoformat(setting))
        return AsOf(time, "the setting packagesAsOf", is_given=True, versions=pins if time else {})
    own = settings_of_uv(plan)
    if own.exclude_newer:
        reason = f"exclude-newer in {own.file}"
        return AsOf(own.exclude_newer, reason, is_given=True, versions=pins, exceptions=own.exclude_newer_package)
    listed = frozenset(found.name for found in environment.dependencies if found.name and not found.url)
    if pins:
        return AsOf(None, f"the versions in {locked[0].origin.source}", versions=pins, added=listed.difference(pins))
    if environment.project and (venv := virtual_env.find(environment.project, listed)):
        added = listed.difference(venv.versions)
        return AsOf(None, f"the versions in {venv.folder}", versions=venv.versions, python=venv.python, added=added)
    if not (folder := _folder(plan)):
        return AsOf(None, "there is no project")
    base = environment.project or plan.root.resolve()
    paths = {base / found.origin.source for found in environment.everything()}
    names = tuple(sorted(p.relative_to(folder).as_posix() for p in paths if p.is_relative_to(folder) and p.is_file()))
    if not (work := (names or environment.project) and history.last_work(folder, names, bool(environment.project))):
        return AsOf(None, "the project has no git history")
    # A conda file has other names for some packages, so its words do not tell.
    theirs = {
        each.name
        for each in environment.dependencies
        if (base / each.origin.source).is_file() and (each.name in work.words or each.from_conda or not work.words)
    }
    # The last word of an address names its repository.
    had = tuple(a for a in _addresses(plan) if not work.words or canonicalize_name(a.rpartition("/")[2]) in work.words)
    advice = readme.read(folder) if environment.project else readme.Readme()
    return AsOf(
        end_of(work.day),
        work.reason,
        is_too_late=work.is_too_late,
        advised_python=advice.python,
        advised_versions=advice.pins,
        old_lines=tuple(each.name for each in environment.dependencies if work.has_long_had(each)),
        added=listed - theirs,
        added_at=end_of(work.added_on) if work.added_on else None,
        repositories=had,
    )


def with_advice(as_of: AsOf, plan: Plan, advised: Plan) -> AsOf:
    """The git repositories that only the README names follow the date too."""
    if as_of.repositories is None or as_of.is_of_box:
        return as_of
    more = [address for address in _addresses(advised) if address not in _addresses(plan)]
    return replace(as_of, repositories=(*as_of.repositories, *more))


def repositories(plan: Plan, as_of: AsOf) -> list[str]:
    """The addresses of the git repositories that follow the date. One that the user has added since does not."""
    return [address for address in _addresses(plan) if as_of.repositories is None or address in as_of.repositories]


def _addresses(plan: Plan) -> list[str]:
    """Of the lines that name no commit and no tag. An address with a login in it is never put on a command line."""
    pattern = r"git\+([^@#$]+)(@main|@master)?(#.*)?"
    return sorted({found[1] for each in plan.environment.dependencies if (found := re.fullmatch(pattern, each.url))})


def of_lock(plan: Plan, lock: Lock) -> AsOf:
    """A box keeps its date, whatever has been committed since."""
    return AsOf(
        end_of(date.fromisoformat(lock.as_of)) if lock.as_of else None,
        lock.as_of_reason or _UNDATED,
        is_given=bool(lock.as_of_setting),
        versions=lock.packages,
        python=lock.python and minor(lock.python),
        added=frozenset(found.name for found in plan.environment.dependencies if lock.packages).difference(
            lock.packages
        ),
        repositories=tuple(lock.repositories),
        old_lines=tuple(lock.loosened),
        is_of_box=True,
    )


def settings_of_uv(plan: Plan) -> UvSettings:
    folder = _folder(plan)
    is_beside_program = not plan.environment.project and not (plan.settings.requirements or "").endswith(("ml", "lock"))
    return uv_settings.read(folder) if folder and not is_beside_program else UvSettings()


def describe(plan: Plan) -> str:
    """Such as "2023-07-24 (the setting packagesAsOf)". Empty if the user has no packages and there is no date."""
    if plan.container:
        return ""
    has_own = plan.environment.installed or plan.settings.packages_as_of
    if lock := plan.lock:
        return f"{lock.as_of or LATEST} ({lock.as_of_reason or _UNDATED})" if has_own or lock.as_of else ""
    found = as_of(plan)
    if not has_own and not found.time:
        return ""
    return found.reason if found.versions and not found.time else f"{found.day or LATEST} ({found.reason})"


def left_to_lock(plan: Plan) -> list[str]:
    """The software keys whose versions the date or the user's packages may still change, since there is no lock."""
    if plan.lock or not describe(plan):
        return []
    software = plan.known_software
    settled = {key for key, value in {**plan.pins, **plan.from_image}.items() if software.get(key) == value}
    own = plan.resolution.framework.name
    pinned = [f"{own}=={found.version}" for found in plan.environment.installed if found.name == own]
    is_without = not plan.has_framework and "framework" in {*plan.pins, *plan.kept}
    if is_without or software.get("framework") in pinned:
        settled.add("framework")
    # The packages may yet turn out to need a framework, which brings its own CUDA.
    keys = {*software, *(("cuda", "cudnn") if plan.gpu and "framework" not in settled else ())}
    return [key for key in ("cuda", "cudnn", "python", "framework") if key in keys - settled]


def _folder(plan: Plan) -> Path | None:
    named = plan.settings.requirements
    return plan.environment.project or (files.locate(named, plan.root).resolve().parent if named else None)
