"""The steps of a README that go beyond the project's list: compiled packages, git repositories and its own folders.

Each can take long or fail, so it is followed only if the code cannot run without it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote, unquote

from gpubox import catalog
from gpubox.environment import imported, lock_files, pip_file
from gpubox.environment.finding import start_of
from gpubox.environment.model import PROJECT, Dependency, Environment, Origin
from gpubox.environment.readme import Readme
from gpubox.environment.scripts import Scripts
from gpubox.planning import builds, unlisted
from gpubox.planning.plan import Plan

_ORIGIN = Origin("The README")


def lines(plan: Plan, readme: Readme, scripts: Scripts) -> list[str]:
    """For pip. A project that has a lock file has said all that it needs, and so has a user who names the list."""
    environment = plan.environment
    if not (project := environment.project) or plan.settings.requirements or lock_files.has_one(environment):
        return []
    listed = {found.likely_name for found in environment.everything()}
    found = [
        *_repositories(project, readme, scripts, listed),
        *(_compiled(environment, readme, scripts) if plan.gpu else ()),
    ]
    by_name = {pip_file.parse(line, _ORIGIN).likely_name: line for line in reversed(found)}
    urls = {found.url for found in environment.everything()}
    folders = [f"-e {url}" for url in dict.fromkeys(_folders(project, readme)) if url not in urls]
    return [*sorted(line for name, line in by_name.items() if name not in listed), *folders]


def attempts(advised: list[str]) -> list[list[str]]:
    """The lines as they are, and then without their versions."""
    unpinned = [line if "/" in line else pip_file.parse(line, _ORIGIN).name for line in advised]
    return [advised, *([unpinned] if unpinned != advised else [])] if advised else []


def has_slow_pin(plan: Plan) -> bool:
    """Whether a version of the README's has no wheel for the plan's software. Compiling flash-attn can take hours."""
    advised = plan.lock.advised if plan.lock else []
    pinned = {found.name for found in plan.environment.dependencies if found.line in advised and found.specifier}
    misfits = builds.misfits(plan, plan.lock.packages if plan.lock else {})
    return any(target.package.name in pinned for target, _ in misfits)


def followed(environment: Environment, advised: Sequence[str]) -> Environment:
    """With these of its `lines`. A folder that has gone since is left out."""
    folders = [Dependency(_ORIGIN, "", url=line[3:], is_editable=True) for line in advised if line.startswith("-e ")]
    there = [each for each in folders if environment.project and _path(environment.project, each.url).is_dir()]
    others = [pip_file.parse(line, Origin(f"{_ORIGIN}'s {line}")) for line in advised if not line.startswith("-e ")]
    return replace(
        environment,
        dependencies=list(dict.fromkeys([*environment.dependencies, *others])),
        own_packages=list(dict.fromkeys([*environment.own_packages, *there])),
    )


def folders(project: Path, advised: Sequence[str]) -> list[Path]:
    return [_path(project, line[3:]) for line in advised if line.startswith("-e ")]


def describe(advised: Sequence[str]) -> str:
    return ", ".join(unquote(line.replace(f"-e {PROJECT}", ".")) for line in advised)


def _path(project: Path, url: str) -> Path:
    return project / unquote(url.removeprefix(PROJECT)).strip("/")


def _repositories(project: Path, readme: Readme, scripts: Scripts, listed: set[str]) -> Iterator[str]:
    """A repository's name mostly begins with its module's, as taming-transformers does."""
    needed = scripts.needed if scripts.files else imported.needed(project)
    modules = {name.partition(".")[0] for name in needed} - imported.own(project)
    for line in [*readme.repositories, *(line for name, line in catalog.repositories().items() if name in modules)]:
        if not re.fullmatch(r"([\w.-]+@)?git\+https://[\w.-]+(:\d+)?/[\w./@#=&+-]+", line):
            continue
        found = pip_file.parse(line, _ORIGIN)
        name = found.likely_name.replace("-", "_")
        is_needed = any(name == each or (name.startswith(each) and len(each) > 3) for each in map(str.lower, modules))
        # The list may have a copy from the index, such as openai-clip.
        is_listed = any(found.likely_name in name.split("-") for name in listed - {"open-clip-torch"})
        if is_needed and not is_listed and not catalog.packages().framework_of(found.likely_name):
            yield found.line


def _compiled(environment: Environment, readme: Readme, scripts: Scripts) -> Iterator[str]:
    """One that the README does not install must be needed by a script of the README's.

    One that the README pins is taken to be used, since a model's configuration can load it.
    """
    assert environment.project
    commanded = unlisted.by_name(word for words in readme.commands for word in words)
    implied = unlisted.implied(environment.project)
    well_known = {names[0]: names[0] for names in catalog.imports().values()}
    for name, line in (well_known | unlisted.advice(environment, readme)).items():
        if catalog.is_compiled(name):
            module = name.replace("-", "_")
            is_loaded = imported.is_among(module, scripts.needed)
            is_used = imported.needs(environment.project, module) or name in implied
            is_used |= "==" in commanded.get(name, "")
            if module not in imported.own(environment.project) and (is_loaded or (name in commanded and is_used)):
                yield line


def _folders(project: Path, readme: Readme) -> Iterator[str]:
    """Those that have a module which the code imports, and which the top of the project does not have."""

    def has(folder: Path, module: str) -> bool:
        return (folder / module / "__init__.py").is_file() or (folder / f"{module}.py").is_file()

    modules = {name.partition(".")[0] for name in imported.needed(project)} - {"setup"}
    lacking = [module for module in sorted(modules) if not has(project, module)]
    for folder in readme.folders:
        setup = start_of(folder / "setup.py")
        extensions = re.findall(r"""Extension\(\s*(?:name *= *)?["'](\w+)""", setup)
        is_package = folder != project and (setup or (folder / "pyproject.toml").is_file())
        if is_package and any(each in extensions or has(folder, each) or has(folder / "src", each) for each in lacking):
            yield f"{PROJECT}/{quote(folder.relative_to(project).as_posix())}"
