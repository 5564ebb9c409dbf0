"""Finds a user's dependency files, and reads them into one Environment."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from gpubox.core.digest import digest
from gpubox.core.errors import UserError
from gpubox.environment import finding, lock_files, logins, pip_file, pixi, pyproject, readme, screening, setup_files
from gpubox.environment.model import PROJECT, Dependency, Environment, Origin, Wish
from gpubox.environment.reading import MAX_PACKAGES, Reading, dependency
from gpubox.environment.toml_file import TomlFile
from gpubox.settings import files
from gpubox.settings.fields import own_extras
from gpubox.settings.model import Settings

_TOML = "pyproject.toml"
_LISTS = ("requirements.txt", "environment.yml", "environment.yaml")
_MAX_NAMED = 3
_SETTING = Origin("The setting requirements")
_PACKAGES = Origin("The setting packages")
_PROJECT = Origin("The setting project")


def read_environment(settings: Settings, root: Path, has_gpu: bool) -> Environment:
    project = files.project_folder(settings.project, root) if settings.project else None
    environment = Environment(project)
    reading = Reading(environment, has_gpu, project or root.resolve())
    for text in settings.packages:
        if extras := own_extras(text):
            reading.extras |= frozenset(map(canonicalize_name, extras))
        else:
            pip_file.add(reading, dependency(text, _PACKAGES), reading.base)
    if settings.requirements:
        _read_file(reading, _named_file(settings.requirements, [*filter(None, [project]), root]), _SETTING)
    elif project:
        _read_project(reading, project)
    if reading.extras:
        reading.paths.append((reading.base, Dependency(_PACKAGES, "", extras=reading.extras, is_editable=True)))
    _look_into_paths(reading)
    if project:
        _read_python_version(reading, project / ".python-version")
    if len(environment.installed) > MAX_PACKAGES:
        raise UserError(f"The dependency files list more than {MAX_PACKAGES} packages.", "List fewer.")
    logins.take_out(environment)
    environment.files, environment.digest = reading.files, _digest(environment)
    screening.screen(environment, has_gpu)
    return environment


def _named_file(name: str, folders: Sequence[Path]) -> Path:
    """The project's comes first: the requirements.txt beside Pulumi.yaml is the program's own."""
    options = [files.locate(name, folder).resolve() for folder in folders]
    if found := next((file for file in options if file.exists()), None):
        return found
    tried = " or ".join(map(str, dict.fromkeys(options)))
    raise _SETTING.refusal(f"there is no file {tried}.", "Check the name and the folder.")


def _read_project(reading: Reading, project: Path) -> None:
    package = pyproject.load_package(reading, project, _PROJECT)
    is_own_list = bool(package and package.name == _TOML and pyproject.lists_dependencies(package))
    lists = [project / name for name in (*([_TOML] if is_own_list else []), *_LISTS) if (project / name).is_file()]
    if (project / pixi.MANIFEST).is_file():
        has_other_lock = is_own_list and any((project / name).exists() for name in ("uv.lock", "poetry.lock"))
        lists.insert(int(has_other_lock), project / pixi.MANIFEST)
    others = [file for file in finding.other_lists(project, reading.has_gpu) if file not in lists]
    listed = package.items(str, "project", "dependencies") if package else []
    # A conda file is the whole environment. A further list for pip mostly adds to what the package needs.
    lists = lists or [file for file in others if file.suffix != ".txt"][:1] or ([] if listed else others[:1])
    if not lists and not listed:
        lists = readme.read(project).lists[:1]
    if not lists and not package:
        lists = finding.other_lists(project, reading.has_gpu, finding.IMAGE_FOLDERS)[:1]
    if lists:
        # An environment.yml may add Python and programs to a requirements.txt that it includes.
        including = (
            file for file in lists[1:] if re.search(rf"-r\s*(file:|\./)?{lists[0].name}", finding.start_of(file))
        )
        _read_file(reading, next(including, lists[0]), _PROJECT)
    elif package and ("project" in package.data or (project / "setup.py").is_file()):
        _read_package(reading, package, project, _PROJECT)
    else:
        remedy = "If another file lists its packages, name it in requirements."
        if below := " or ".join(map(reading.name_of, finding.lists_below(project))):
            remedy = f"To use {below}, name it in requirements, or set project to its folder."
        lack = "lists no packages in its pyproject.toml" if package else f"has no {_TOML}, {_LISTS[0]} or {_LISTS[1]}"
        reading.environment.warnings.append(f"{project} {lack}. {remedy}")
    _look_into_paths(reading)
    pipfile = [file for file in [project / "Pipfile"] if file.is_file()]
    if unread := [reading.name_of(f) for f in dict.fromkeys([*lists, *others, *pipfile]) if f not in reading.files]:
        more = [f"{len(unread) - _MAX_NAMED} other lists"] if len(unread) > _MAX_NAMED + 1 else []
        names = " or ".join([*unread[:_MAX_NAMED], *more] if more else unread)
        reading.environment.warnings.append(
            f"The packages are not taken from {names}. To use another file, name it in requirements."
        )
    if package and lists:
        _read_beside_list(reading, package, project)


def _read_beside_list(reading: Reading, package: TomlFile, project: Path) -> None:
    """A package's build may make what its code imports, such as an extension or a file with its version."""
    environment, origin = reading.environment, Origin(package.name)
    if any(found.url == PROJECT for found in environment.everything()):
        return
    names = {found.name for found in environment.everything()}
    is_setup = package.name in setup_files.NAMES
    listed = package.items(str, "project", "dependencies") if is_setup else []
    lacking = [text for text in listed if canonicalize_name(re.split(r"[^\w.-]", text)[0]) not in names]
    environment.package_lines = lacking
    is_package = is_setup or pyproject.is_package(package, "project" in package.data)
    if is_package and readme.read(project).installs(project, pyproject.own_name(package)):
        environment.advised_package = Dependency(origin, "", url=PROJECT, is_editable=True)
        # The lock takes only plain lines.
        lacking = [text for text in lacking if re.search("[@;]", text)]
    if lacking:
        what = f"its list, which also has {', '.join(lacking)},"
        reading.not_read(origin, what, " Add what you need of that to packages.")


def _read_file(reading: Reading, file: Path, named_by: Origin) -> None:
    suffix = file.suffix.lower()
    if suffix in (".yml", ".yaml") or finding.is_conda_list(file):
        # rattler is slow to import.
        from gpubox.environment import conda

        (conda.read if suffix in (".yml", ".yaml") else conda.read_list)(reading, file, named_by)
    elif file.name in lock_files.NAMES:
        is_pixis = file.name == pixi.LOCK and file.with_name(pixi.MANIFEST).exists()
        toml = pyproject.load(reading, file.with_name(pixi.MANIFEST if is_pixis else _TOML), named_by)
        _read_package(reading, toml, file.parent, named_by, file)
    elif file.name in (_TOML, *setup_files.NAMES) and (
        package := pyproject.load_package(reading, file.parent, named_by)
    ):
        _read_package(reading, package, file.parent, named_by)
    elif suffix == ".toml":
        _read_package(reading, pyproject.load(reading, file, named_by), file.parent, named_by)
    elif file.name.startswith("Pipfile"):
        raise named_by.refusal(
            "Pipenv's files are not read.", "Run 'pipenv requirements > requirements.txt', and name that."
        )
    else:
        pip_file.read(reading, file, named_by)


def _read_package(reading: Reading, toml: TomlFile, folder: Path, named_by: Origin, lock: Path | None = None) -> None:
    """Reads the project's own manifest, with the extras, groups and lock that go with it."""
    environment = reading.environment
    is_setup = Path(toml.name).name in setup_files.NAMES
    if not pyproject.is_static(toml):
        if not is_setup and "project" not in toml.data:
            remedy = "Add them under [project], or name another file in requirements."
            raise Origin(toml.name).refusal("it lists no dependencies.", remedy)
        reading.paths.append((folder, Dependency(Origin(toml.name), "", is_editable=True)))
        return
    groups: dict[str, str] = {canonicalize_name(name): name for name in pyproject.groups_of(toml)}
    environments = frozenset(map(canonicalize_name, pixi.environments(toml)))
    offered = pyproject.extras_of(toml).union(groups, environments)
    if unknown := sorted(reading.extras - offered):
        raise _PACKAGES.refusal(
            f"{toml.name} has no extra {unknown[0]}.", f"It has: {', '.join(sorted(offered)) or 'none'}."
        )
    asked = reading.extras or pyproject.for_machine(environments or offered, reading.has_gpu)
    extras, reading.extras = asked | pixi.features(toml, asked), frozenset()
    chosen = list(
        dict.fromkeys([*pyproject.default_groups(toml), *(groups[n] for n in sorted(extras & groups.keys()))])
    )
    environment.other_extras = sorted(offered - extras - {"default", *map(canonicalize_name, chosen)})
    environment.optional_lines = pyproject.lines_of_extras(toml, environment.other_extras)
    pyproject.read(reading, toml, folder, extras, chosen)
    if pixi.is_manifest(toml):
        pixi.read(reading, toml, folder, asked)
    if environment.project and folder.is_relative_to(environment.project) and (is_setup or pyproject.is_package(toml)):
        url = reading.box_url(folder, named_by)
        name = pyproject.own_name(toml) if is_setup else ""
        environment.own_packages.append(Dependency(Origin(toml.name), name, url=url, is_editable=True))
    _look_into_paths(reading)
    if pixi.is_manifest(toml):
        pixi.let_conda_win(reading)
    names = [] if is_setup else [pixi.LOCK] if pixi.is_manifest(toml) else ["uv.lock", "poetry.lock"]
    if lock := lock or next((folder / name for name in names if (folder / name).exists()), None):
        choice = lock_files.Choice(extras & pyproject.extras_of(toml), chosen, pixi.chosen(toml, asked))
        lock_files.read(reading, lock, named_by, choice)


def _look_into_paths(reading: Reading) -> None:
    environment, seen = reading.environment, set()
    while reading.paths:
        path, found = reading.paths.pop(0)
        if (path, found.extras) in seen:
            continue
        seen.add((path, found.extras))
        found = replace(found, url=reading.box_url(path, found.origin))
        toml = pyproject.load_package(reading, path, found.origin)
        if toml:
            pyproject.read(reading, toml, path, found.extras)
        if toml and pyproject.is_static(toml):
            environment.own_packages.append(replace(found, name=pyproject.own_name(toml), extras=frozenset()))
        elif path.is_dir() and not toml:
            raise found.origin.refusal(
                f"{path} has no pyproject.toml and no setup.py.",
                "If it is a git submodule, run 'git submodule update --init --recursive'. If not, take the line out.",
            )
        else:
            environment.dependencies.append(found)
            if toml and toml.text.strip():
                remedy = " The box installs it. If it has the framework, set framework."
                reading.not_read(Origin(toml.name), "the part of its list that only a build can tell", remedy)


def _read_python_version(reading: Reading, file: Path) -> None:
    if file.is_file():
        with reading.opened(file, _PROJECT) as text:
            if found := re.match(r"\s*(3\.\d+)", text):
                wish = Wish(Origin(file.name, 1), f"Python {found[1]}", SpecifierSet(f"=={found[1]}.*"), is_firm=False)
                reading.environment.pythons.append(wish)


def _digest(environment: Environment) -> str:
    groups = (environment.installed, environment.constraints, environment.overrides, environment.own_packages)

    def text(found: Dependency) -> str:
        # A lock file lists more hashes whenever a release gets a wheel for another platform.
        return " ".join([found.line, *([] if found.origin.source.endswith(lock_files.NAMES) else sorted(found.hashes))])

    return digest(
        [sorted(set(map(text, group))) for group in groups],
        [(index.option, index.url) for index in environment.indexes],
        sorted(environment.options),
        [str(wish.specifier) for wish in (*environment.pythons, *environment.cudas)],
    )
