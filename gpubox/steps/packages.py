"""What the steps are told of the user's packages."""

from collections.abc import Iterable

from packaging.specifiers import SpecifierSet

from gpubox import catalog
from gpubox.environment import frameworks, readme, scripts, uv
from gpubox.environment.lock import Lock
from gpubox.environment.model import Dependency
from gpubox.planning import builds, dating, interpreter, requirements, services, tested, unlisted, user_packages
from gpubox.planning.plan import Plan
from gpubox.steps.common import Values, flag

_MAX_FILES_OF_SCRIPT = 80


def files(plan: Plan) -> dict[str, str]:
    """The files that describe the user's packages. The step runs again when one of them changes."""
    environment = plan.environment
    builds = [option for option in environment.options if option.startswith(("--no-binary", "--only-binary"))]
    wanted = [*map(_with_hashes, user_packages.wanted(plan, plan.lock)), *_tools(plan), *builds]
    return {
        "requirements": _text(wanted),
        "constraints": _text(map(_with_hashes, user_packages.constraints(plan))),
        "overrides": _text(user_packages.overrides(plan)),
        "own": _text(found.line for found in environment.own_packages if found.name),
        "itself": _text(found.line for found in environment.own_packages if not found.name),
        "indexes": _text(f"{index.option} {index.url}" for index in environment.indexes),
    }


def values(plan: Plan) -> Values:
    environment, lock = plan.environment, plan.lock
    # An export lists every library that conda's own builds needed. The wheels bring theirs.
    programs = [] if environment.is_conda_export or not lock else lock.programs
    return {
        "SYSTEM_PACKAGES": list(plan.settings.system_packages),
        "PROJECT": flag(environment.project),
        "PROGRAMS": [_for_conda(d) for d in environment.dependencies if d.channel and d.name in programs],
        "CUDA_CAPABILITY": requirements.capability(plan),
        "BOUNDS": bounds(plan),
    }


def transient(plan: Plan) -> Values:
    """What follows from the lists, or differs between computers. None of it is a reason to install anything."""
    options, variables = user_packages.index_options(plan)
    locked = plan.lock.packages if plan.lock else {}
    listed = {found.name for found in plan.environment.dependencies}
    if (lock := plan.lock or Lock({})).torch_backend:
        variables["UV_TORCH_BACKEND"] = lock.torch_backend
    return {
        **_lock(plan),
        "OURS": [*tested.beside_framework(plan), *_tools(plan)],
        "LATER": [f"{name}={_end_of(day) or 'false'}" for name, day in lock.later.items()],
        "REPOSITORIES": lock.repositories if lock.as_of else [],
        "SERVERS": services.servers(plan.settings),
        "SOURCES": lock.sources,
        "BUILD_CONSTRAINTS": dating.settings_of_uv(plan).build_constraints,
        "INDEXES": options,
        "PIP_OPTIONS": [option for option in plan.environment.options if option.startswith(("--pre", "--trusted"))],
        "VARIABLES": [f"{name}={value}" for name, value in variables.items()],
        "COMPANIONS": user_packages.companions(plan),
        "EXCLUDES": user_packages.excludes(plan),
        "FRAMEWORK_NAMES": frameworks.packages_of(plan.resolution.framework.name).names,
        "LIBRARIES": [
            f"{name} {row.library} {row.apt} {row.yum}"
            for row in catalog.packages().system_libraries
            for name in row.packages
            if name not in locked or SpecifierSet(row.releases).contains(locked[name], prereleases=True)
        ],
        "SAME_MODULES": [
            " ".join([module, *sorted(row.names, key=lambda name: name not in listed)])
            for module, row in catalog.packages().same_module.items()
        ],
        "BUILD_NEEDS": [" ".join([name, *row.apt]) for row in catalog.packages().build_needs for name in row.packages],
    }


def for_python(plan: Plan) -> Values:
    """What a new environment is made from. None of it is a reason to make an existing one anew."""
    least = [interpreter.least(plan, python) for python in catalog.pythons()]
    return {**_lock(plan), "BOUNDS": bounds(plan), "LEAST_PYTHONS": least, "INDEX": uv.public_index()}


def _lock(plan: Plan) -> Values:
    lock = plan.lock or Lock({})
    return {
        "LOCK": [f"{name}=={version}" for name, version in lock.packages.items()],
        "LOCK_IS_COMPLETE_FOR": lock.python if lock.is_complete else "",
        "AS_OF": _end_of(lock.as_of),
    }


def _end_of(day: str) -> str:
    return day and f"{day}T23:59:59Z"


def _tools(plan: Plan) -> list[str]:
    """What gpubox adds to the user's packages. The lock has a service's own package only where that moves nothing."""
    locked = plan.lock.packages if plan.lock else {}
    servers = [name for name in services.servers(plan.settings) if name in locked]
    return [*user_packages.for_gpubox(plan), *servers]


def bounds(plan: Plan) -> list[str]:
    return requirements.conflict_bounds(plan, plan.lock.packages if plan.lock else {})


def to_import(plan: Plan) -> Values:
    """A box of a release that imported nothing is only told of what fails."""
    names = [found.name for found in user_packages.wanted(plan, plan.lock) if found.name]
    values: Values = {"IMPORTS": list(dict.fromkeys(names)), "MUST_IMPORT": flag(plan.lock)}
    optional = [*unlisted.optional(plan), *builds.idle(plan)]
    return {**values, "OPTIONAL": " ".join(optional)} if optional else values


def to_start(plan: Plan) -> Values:
    """The README's scripts, each with the files that it loads."""
    project = plan.environment.project if plan.lock and plan.lock.proves_scripts else None
    found = scripts.follow(project, readme.read(project)).files if project else {}
    return {"SCRIPTS": [":".join([script, *files[:_MAX_FILES_OF_SCRIPT]]) for script, files in found.items()]}


def _for_conda(program: Dependency) -> str:
    channel = "" if program.channel in ("", "conda-forge") else f"{program.channel}::"
    return f"{channel}{program.name}{program.specifier}"


def _with_hashes(found: Dependency) -> str:
    return " ".join([found.line, *(f"--hash={value}" for value in found.hashes)])


def _text(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
