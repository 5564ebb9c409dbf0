"""pyproject.toml: the standard tables, and uv's."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from packaging.markers import InvalidMarker, Marker
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from gpubox.environment import pip_file, pixi, poetry, setup_files
from gpubox.environment.model import Dependency, Index, Origin, Wish, holds_on_box
from gpubox.environment.reading import Reading, dependency
from gpubox.environment.toml_file import TomlFile

_DYNAMIC = ("tool", "setuptools", "dynamic")
_HATCH = ("tool", "hatch", "metadata", "hooks", "requirements_txt")


def load(reading: Reading, file: Path, named_by: Origin) -> TomlFile:
    with reading.opened(file, named_by) as text:
        return TomlFile.parse(reading.name_of(file), text)


def load_package(reading: Reading, folder: Path, named_by: Origin) -> TomlFile | None:
    """A folder's pyproject.toml. Where that leaves the dependencies to setup.py or setup.cfg, it is those."""
    file = folder / "pyproject.toml"
    toml = load(reading, file, named_by) if file.is_file() else None
    if (toml and is_static(toml)) or not (setup := setup_files.load(reading, folder, named_by)):
        return toml
    if not toml:
        return setup
    own = {key: value for key, value in toml.get(dict, "project").items() if key != "dynamic"}
    return replace(setup, data=toml.data | {"project": setup.data["project"] | own})


def lists_dependencies(toml: TomlFile) -> bool:
    return bool(
        toml.get(list, "project", "dependencies")
        or toml.get(dict, "tool", "poetry", "dependencies")
        or poetry.groups(toml)
        or pixi.is_manifest(toml)
        or "" in _list_files(toml)
    )


def is_static(toml: TomlFile) -> bool:
    """Whether its dependencies can be known without building it."""
    if Path(toml.name).name in setup_files.NAMES:
        return not toml.get(list, "project", "dynamic")
    is_standard = "project" in toml.data and "dependencies" not in toml.get(list, "project", "dynamic")
    return is_standard or lists_dependencies(toml)


def is_package(toml: TomlFile, by_default: bool = False) -> bool:
    """Whether uv and Poetry would install the project itself. `by_default` is for one with no build-system."""
    # pixi installs it only where the manifest lists it.
    if toml.get(dict, "tool", "poetry").get("package-mode") is False or pixi.is_manifest(toml):
        return False
    return bool(toml.get(dict, "tool", "uv").get("package", by_default or "build-system" in toml.data))


def own_name(toml: TomlFile) -> str:
    return canonicalize_name(toml.get(str, "project", "name") or toml.get(str, "tool", "poetry", "name"))


def extras_of(toml: TomlFile) -> frozenset[str]:
    tables = (("project", "optional-dependencies"), ("tool", "poetry", "extras"))
    names = [*(name for keys in tables for name in toml.get(dict, *keys)), *filter(None, _list_files(toml))]
    return frozenset(map(canonicalize_name, names))


def lines_of_extras(toml: TomlFile, extras: Sequence[str]) -> list[str]:
    """A mistake in an extra that is not installed stops nothing."""
    table = toml.get(dict, "project", "optional-dependencies")
    lists = [lines for name, lines in table.items() if canonicalize_name(name) in extras and isinstance(lines, list)]
    return [str(line) for lines in lists for line in lines]


def groups_of(toml: TomlFile) -> list[str]:
    return list(dict.fromkeys([*toml.get(dict, "dependency-groups"), *poetry.groups(toml)]))


def default_groups(toml: TomlFile) -> list[str]:
    """The dependency groups that uv or Poetry installs by default, except `dev`."""
    if toml.get(dict, "tool", "uv").get("default-groups") == "all":
        named = groups_of(toml)
    elif toml.get(dict, "tool", "poetry"):
        named = [name for name in groups_of(toml) if not poetry.is_optional(toml, name)]
    else:
        named = toml.items(str, "tool", "uv", "default-groups")
    return [name for name in named if name != "dev" and name in groups_of(toml)]


def for_machine(offered: frozenset[str], has_gpu: bool) -> frozenset[str]:
    """Projects keep the framework's builds apart under names such as cpu, gpu and cu128."""
    fitting = [name for name in offered if re.fullmatch(r"gpu|cuda-?\d*|cu\d+" if has_gpu else "cpu", name)]
    return frozenset(sorted(fitting)[-1:])


def read(reading: Reading, toml: TomlFile, folder: Path, extras: frozenset[str], groups: Sequence[str] = ()) -> None:
    if wanted := toml.get(str, "project", "requires-python"):
        origin = toml.origin("requires-python")
        try:
            reading.environment.pythons.append(Wish(origin, f"Python {wanted}", SpecifierSet(wanted), is_firm=True))
        except InvalidSpecifier:
            raise origin.refusal(f"'{wanted}' is not a range of versions.", 'Write one such as ">=3.10".') from None
    for found in _standard(toml, extras, groups):
        pip_file.add(reading, _from_source(reading, toml, found, folder, extras.union(groups)), folder)
    for extra, names in _list_files(toml).items():
        for name in names if not extra or canonicalize_name(extra) in extras else ():
            pip_file.read(reading, (folder / name).resolve(), toml.origin(name))
    poetry.read(reading, toml, folder, extras, groups)
    _read_uv_settings(reading, toml, folder)


def _list_files(toml: TomlFile) -> dict[str, list[str]]:
    """The files from which setuptools or hatch-requirements-txt takes the dependencies (under "") and each extra."""

    def of_setuptools(*keys: str) -> list[str]:
        listed = toml.get(dict, *_DYNAMIC, *keys).get("file", [])
        return [listed] if isinstance(listed, str) else toml.items(str, *_DYNAMIC, *keys, "file")

    optional = "optional-dependencies"
    found = {"": of_setuptools("dependencies") or toml.items(str, *_HATCH, "files")}
    found |= {extra: of_setuptools(optional, extra) for extra in toml.get(dict, *_DYNAMIC, optional)}
    found |= {extra: toml.items(str, *_HATCH, optional, extra) for extra in toml.get(dict, *_HATCH, optional)}
    return {extra: names for extra, names in found.items() if extra or names}


def _in_groups(toml: TomlFile, groups: Sequence[str]) -> Iterator[str]:
    # The list grows where a group includes another.
    for name in (names := list(groups)):
        for entry in toml.get(list, "dependency-groups", name):
            if not isinstance(entry, dict):
                yield str(entry)
            elif (included := str(entry.get("include-group"))) not in names:
                names.append(included)


def _standard(toml: TomlFile, extras: frozenset[str], groups: Sequence[str]) -> Iterator[Dependency]:
    optional = {canonicalize_name(name): name for name in toml.get(dict, "project", "optional-dependencies")}
    texts, taken = [*toml.items(str, "project", "dependencies"), *_in_groups(toml, groups)], set[str]()

    def take(names: frozenset[str]) -> None:
        for name in sorted(set(map(canonicalize_name, names)) & optional.keys() - taken):
            taken.add(name)
            texts.extend(toml.items(str, "project", "optional-dependencies", optional[name]))

    take(extras)
    # The list grows where an extra names others of the same project.
    for text in texts:
        found = dependency(text, toml.origin(text))
        if found.name == own_name(toml):
            take(found.extras)
        else:
            yield found


def _from_source(
    reading: Reading, toml: TomlFile, found: Dependency, folder: Path, extras: frozenset[str]
) -> Dependency:
    sources = {canonicalize_name(name): value for name, value in toml.get(dict, "tool", "uv", "sources").items()}
    options = sources.get(canonicalize_name(found.name), [])
    try:
        for source in options if isinstance(options, list) else [options]:
            marker = Marker(source["marker"]) if "marker" in source else None
            if source.get("extra", source.get("group")) in (None, *extras) and holds_on_box(marker):
                return _with_source(reading, toml, found, source, folder)
    except (AttributeError, InvalidMarker, TypeError):
        cause = f"the entry of {found.name} in tool.uv.sources cannot be read."
        raise toml.origin(found.name).refusal(cause, "Check it with 'uv lock'.") from None
    return found


def _with_source(
    reading: Reading, toml: TomlFile, found: Dependency, source: dict[str, Any], folder: Path
) -> Dependency:
    if source.get("workspace"):
        return replace(found, url=str(_member(reading, toml, found, folder)), is_editable=True)
    for index in toml.items(dict, "tool", "uv", "index"):
        if index.get("name") == source.get("index"):
            _add_uv_index(reading, toml, index, folder)
    return pip_file.from_source(found, source, folder)


def _member(reading: Reading, toml: TomlFile, found: Dependency, folder: Path) -> Path:
    """The workspace's root may be above this member."""
    project = reading.environment.project or folder
    for root in (folder, *(parent for parent in folder.parents if parent.is_relative_to(project))):
        if not (root / "pyproject.toml").is_file():
            continue
        top = toml if root == folder else load(reading, root / "pyproject.toml", found.origin)
        if own_name(top) == found.name:
            return root
        for pattern in top.items(str, "tool", "uv", "workspace", "members"):
            for file in sorted(root.glob(f"{pattern}/pyproject.toml")):
                if own_name(load(reading, file, found.origin)) == found.name:
                    return file.parent
    raise found.origin.refusal(f"the workspace has no member named {found.name}.", "Check tool.uv.workspace.")


def _add_uv_index(reading: Reading, toml: TomlFile, index: dict[str, Any], folder: Path) -> None:
    url = str(index.get("url", ""))
    # As with uv itself, a name that this index has is sought in no other.
    option = "--find-links" if index.get("format") == "flat" else "--index-url"
    pip_file.add_index(reading, Index(toml.origin(url), option, url, str(index.get("name", ""))), folder)


def _read_uv_settings(reading: Reading, toml: TomlFile, folder: Path) -> None:
    environment, uv = reading.environment, ("tool", "uv")
    for key, into in (("constraint", environment.constraints), ("override", environment.overrides)):
        into += [dependency(text, toml.origin(text)) for text in toml.items(str, *uv, f"{key}-dependencies")]
    for index in toml.items(dict, *uv, "index"):
        if not index.get("explicit"):
            _add_uv_index(reading, toml, index, folder)
    for option, urls in (
        ("--index-url", [*toml.items(str, *uv, "extra-index-url"), toml.get(str, *uv, "index-url")]),
        ("--find-links", toml.items(str, *uv, "find-links")),
    ):
        for url in filter(None, urls):
            pip_file.add_index(reading, Index(toml.origin(url), option, url), folder)
    environment.options += ["--pre"] if toml.get(str, *uv, "prerelease") == "allow" else []
