"""pip's requirements files."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from optparse import Values
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import pip_requirements_parser as pip
from packaging.utils import canonicalize_name

from gpubox.environment.model import Dependency, Index, Origin
from gpubox.environment.reading import Reading, checked, dependency, not_a_requirement

_SCHEME = r"[A-Za-z][\w+]+://"
#: What `pip freeze` gives as the address of a package that conda installed.
_CONDA_BUILD = r"/work([/#]|$)|/conda-bld/|/croot/|/feedstock_root/"


def read(reading: Reading, file: Path, named_by: Origin, are_constraints: bool = False) -> None:
    with reading.opened(file, named_by) as text:
        read_lines(reading, lines_of(text, reading.name_of(file)), file.parent, are_constraints)


def lines_of(text: str, source: str) -> list[tuple[Origin, str]]:
    """The file's lines, with comments removed and continued lines joined."""
    lines = (line for line in pip.preprocess(text) if isinstance(line, pip.TextLine))
    return [(Origin(source, line.line_number), line.line) for line in lines]


def read_lines(
    reading: Reading, lines: Iterable[tuple[Origin, str]], folder: Path, are_constraints: bool = False
) -> None:
    environment = reading.environment
    for origin, line in lines:
        text, options = _split(line, origin)
        if not text and not options.editables:
            _take_options(reading, options, origin, folder, are_constraints)
            continue
        # People paste the pins of a command onto one line.
        if re.fullmatch(r"([\w.-]+==[\w.+]+\s+)+[\w.-]+==[\w.+]+", text):
            read_lines(reading, [(origin, word) for word in text.split()], folder, are_constraints)
            _take_options(reading, options, origin, folder, are_constraints)
            continue
        found = parse(text or options.editables[0], origin, is_editable=not text)
        found = replace(found, hashes=tuple(options.hashes or ()))
        if options.index_url or options.extra_index_urls or options.find_links:
            environment.warnings.append(
                f"{origin}: an index after a package's name is ignored, as by pip. Give it a line of its own."
            )
        if are_constraints:
            environment.constraints += [replace(found, extras=frozenset())] if found.name and not found.url else []
        else:
            add(reading, found, folder)


def _split(line: str, origin: Origin) -> tuple[str, Values]:
    # It is no option of the format, though people write it. The box finds out by itself which builds need it.
    line = re.sub(r"(^|\s)--no-build-isolation(?!\S)", "", line)
    # pip on Windows takes -r .\more.txt, where the parser would take the backslash for an escape.
    if re.match(r"-[rcef]|--(requirement|constraint|editable|find-links)|\.\.?\\", line):
        line = re.sub(r"\\(?![\s'\"])", "/", line)
    try:
        text, options, rest = pip.get_line_parser()(line)
    except (pip.OptionParsingError, ValueError) as error:
        cause = str(error).rpartition("error: ")[2].strip()
        raise origin.refusal(f"pip's options cannot be read here: {cause}.", "Correct the line.") from None
    if rest:
        raise not_a_requirement(line, origin)
    return text.strip(), options


def parse(text: str, origin: Origin, is_editable: bool = False) -> Dependency:
    if not is_editable and re.match(r"[\w.-]+(\[[^]]*\])?\s*@", text):
        return dependency(text, origin)
    try:
        parsed = (pip.build_editable_req if is_editable else pip.build_install_req)(checked(text, origin))
    except Exception:  # The parser's errors have no base class of their own.
        raise not_a_requirement(text, origin) from None
    if not parsed.link:
        return dependency(text, origin)
    name = canonicalize_name(parsed.req.name) if parsed.req else ""
    url = re.sub(r"#egg=[^&]*(&?)", lambda egg: "#" if egg[1] else "", parsed.link.url)
    return Dependency(
        origin, name, extras=frozenset(parsed.extras), marker=parsed.marker, url=url, is_editable=is_editable
    )


def add(reading: Reading, found: Dependency, folder: Path) -> None:
    """Adds a requirement from any kind of file, and checks its path if it names one."""
    environment, is_file_url = reading.environment, found.url.startswith("file:")
    if found.url.startswith("git+git@"):
        found = replace(found, url="git+ssh://" + found.url.removeprefix("git+").replace(":", "/", 1))
    # GitHub no longer serves git's own protocol.
    found = replace(found, url=found.url.replace("git+git://github.com/", "git+https://github.com/"))
    if not found.url or (re.match(_SCHEME, found.url) and not is_file_url):
        # uv makes nothing editable but a folder.
        environment.dependencies.append(replace(found, is_editable=False))
        return
    path = _locate(reading, _path_in(found.url) if is_file_url else found.url, folder)
    if not is_file_url or not found.name or (environment.project and path.is_relative_to(environment.project)):
        reading.paths.append((path, found))
    elif re.search(_CONDA_BUILD, found.url):
        environment.dependencies.append(replace(found, url="", is_editable=False, from_conda=True))
        environment.warnings.append(
            f"{found.origin.source} has conda's build folders in the place of versions. Those packages are taken "
            "from the index. 'pip list --format=freeze' would keep their versions."
        )
    else:
        environment.dependencies.append(found)
        environment.warnings.append(f"{found.origin}: {found.url} is not in project, so the box must have it already.")


def from_source(found: Dependency, source: Mapping[str, Any], folder: Path) -> Dependency:
    """Adds the address that a table of uv's or pixi's gives, if it gives one."""
    part = f"#subdirectory={source['subdirectory']}" if "subdirectory" in source else ""
    if "git" in source:
        revision = next((f"@{source[key]}" for key in ("rev", "tag", "branch") if key in source), "")
        return replace(found, url=f"git+{source['git'].removeprefix('git+')}{revision}{part}")
    if "url" in source:
        return replace(found, url=source["url"] + part)
    if "path" in source:
        return replace(found, url=str(folder / source["path"]), is_editable=bool(source.get("editable")))
    return found


def _path_in(url: str) -> str:
    """Windows' own url2pathname fails on a colon that is not a drive's."""
    path = unquote(urlsplit(url).path)
    return path[1:] if os.name == "nt" and re.match(r"/[A-Za-z]:", path) else path


def _locate(reading: Reading, name: str, folder: Path) -> Path:
    """pip starts from the folder in which it is run. That is mostly the project's, and else the file's."""
    options = [(start / name).resolve() for start in (reading.environment.project or folder, folder)]
    return next((path for path in options if path.exists()), options[0])


def _take_options(reading: Reading, options: Values, origin: Origin, folder: Path, are_constraints: bool) -> None:
    environment = reading.environment
    for names, constrains in ((options.requirements, are_constraints), (options.constraints, True)):
        for name in names or ():
            if re.match(_SCHEME, name):
                raise origin.refusal(
                    "a requirements file on the web could change without your knowing.", "Save it beside this file."
                )
            read(reading, (folder / name).resolve(), origin, constrains)
    for option, urls in (
        ("--index-url", [options.index_url] if options.index_url else []),
        ("--extra-index-url", options.extra_index_urls),
        ("--find-links", options.find_links),
    ):
        for url in urls or ():
            add_index(reading, Index(origin, option, url), folder)
    for option, values in (
        ("--trusted-host", options.trusted_hosts),
        ("--no-binary", options.no_binary),
        ("--only-binary", options.only_binary),
    ):
        environment.options += [f"{option} {value}" for value in values or ()]
    environment.options += ["--pre"] if options.pre else []


def add_index(reading: Reading, index: Index, folder: Path) -> None:
    """An absolute path is taken for one on the box."""
    if not index.url.startswith(("http://", "https://", "${", "/", "file:///")):
        name = index.url.removeprefix("file:")
        index = replace(index, url=reading.box_url(_locate(reading, name, folder), index.origin))
    reading.environment.indexes.append(index)
