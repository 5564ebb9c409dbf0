"""What a project's README tells its readers to install and to run. Nothing of it is run."""

import html
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from packaging.utils import canonicalize_name

from gpubox import catalog
from gpubox.environment import conda_names
from gpubox.environment.finding import start_of

_NEW_ENVIRONMENT = r"""(?:(?:conda|mamba) create .*\bpython *==? *|uv venv .*(?:--python|-p)[ =])["']?(3\.\d+)"""
_LAUNCHER = r"\b(?:python[\d.]*|torchrun|deepspeed|accelerate launch|uv run|streamlit run) (.*)"
#: pip's options that are followed by a value.
_INDEX_OPTIONS = ("-f", "-i", "--find-links", "--index-url", "--extra-index-url")
_OTHER_OPTIONS = ("-r", "-c", "--requirement", "--constraint", "--config-settings", "--python")


@dataclass
class Readme:
    #: The Python of the first command that makes an environment.
    python: str = ""
    #: The requirements of each command of conda's, and of pip's that takes them from the main index or the framework's.
    commands: list[list[str]] = field(default_factory=list)
    #: Those under a heading or a comment that calls them optional.
    optional: list[str] = field(default_factory=list)
    #: The NAME==VERSION words of its prose, and of the project's conda file and Dockerfile.
    other_pins: list[str] = field(default_factory=list)
    #: The git repositories that it installs, as lines for pip.
    repositories: list[str] = field(default_factory=list)
    #: The project's folders that it installs as packages, and the lists that it installs from.
    folders: list[Path] = field(default_factory=list)
    lists: list[Path] = field(default_factory=list)
    #: The Python files that its commands run, also by way of a shell script.
    scripts: list[Path] = field(default_factory=list)
    #: The import statements of its examples.
    imports: list[str] = field(default_factory=list)

    def installs(self, project: Path, name: str) -> bool:
        """Whether it installs the project as a package: from its folder, from the index or from git."""
        own = [*(word for command in self.commands for word in command), *self.repositories]
        names = (re.split(r"[\[@#=<>]|\.git", word.rstrip("/").rpartition("/")[2])[0] for word in own)
        return project in self.folders or any(each and canonicalize_name(each) == name for each in names)

    @property
    def pins(self) -> dict[str, str]:
        """By name, the first version that it gives for each package."""
        words = [*(word for command in self.commands for word in command), *self.other_pins]
        found = (re.fullmatch(r"([\w.-]+)(?:\[.*\])?==(\d[\w.]*?)(?:\+.*|\.\*)?", word) for word in reversed(words))
        return {canonicalize_name(pin[1]): pin[2] for pin in found if pin}


def read(project: Path) -> Readme:
    files = [*project.glob("*"), *project.glob("docs/[Ii][Nn][Ss][Tt][Aa][Ll][Ll]*")]
    named = [file for file in files if file.stem.lower() in ("readme", "install", "installation") and file.is_file()]
    text = "\n".join(map(start_of, sorted(named, key=lambda file: (file.stem.lower() != "readme", file))))
    text = html.unescape(re.sub(r"(?s)<!--.*?-->|</?(?:pre|code|br|p|li|b)\b[^<>\n]*>", "\n", text))
    text = re.sub(r"(?i)\b(do not|don't|never|avoid)\b[^\n.`]*`[^`\n]*`", "", text)
    reader = _Reader(project)
    for command in _commands(text):
        reader.follow(command)
    found = reader.found
    found.python = python[1] if (python := re.search(_NEW_ENVIRONMENT, text)) else ""
    found.other_pins += re.findall(r"`([\w.-]+==\d[\w.]*)`", text)
    for file in (
        file for pattern in ("env*.y*ml", "conda*.y*ml", "Dockerfile") for file in sorted(project.glob(pattern))
    ):
        found.other_pins += (
            re.findall(r"(?<![\w:./$-])([a-z][\w.-]*==\d[\w.]*)", start_of(file)) if file.is_file() else []
        )
    found.imports = re.findall(r"(?m)^(?:>>> )?(import [\w.]+|from [\w.]+ import \w+)(?: as \w+|,.*| *#.*)? *$", text)
    return found


def _commands(text: str) -> Iterator[str]:
    """A fence counts as a command, since each block of code tends to start in the project's folder."""
    for line in re.sub(r"\\ *\n", " ", text).splitlines():
        if line.strip() == "```" or line.lstrip().startswith("#"):
            yield line.strip()
        else:
            line = re.sub(r"^\s*\((cd .*)\)\s*$", r"\1; cd -", line)
            yield from (part.strip() for part in re.split(r"`|&&|[;|]|\s#", line))


def _words(text: str) -> list[str]:
    """Up to where a sentence goes on after the command."""
    text = re.split(r" (?:and|then|to|the|or|if|for|with|in)\b(?![-_=.])", text)[0]
    with suppress(ValueError):
        return shlex.split(text)
    return text.split()


def _of_conda(arguments: str) -> Iterator[str]:
    """The Python packages among them, as the index names them."""
    channels = re.findall(r"(?:-c|--channel) +(\S+)", arguments)
    for word in _words(re.sub(r"(-[cn]|--channel|--name) +\S+", "", arguments)):
        spec = re.fullmatch(r"(?:\S+::)?(\w[\w.-]*)(?:==?(\d[\d.]*\d)\S*|[<>]\S+)?", word)
        is_supplied = spec and re.fullmatch("|".join(catalog.packages().conda.supplied), spec[1])
        if spec and not is_supplied and (known := conda_names.look_up(spec[1], channels)) and known[0]:
            yield f"{known[0]}=={spec[2]}.*" if spec[2] else known[0]


class _Reader:
    def __init__(self, project: Path) -> None:
        self.found, self._project = Readme(), project
        #: A folder of the project, or the address of another repository.
        self._place: Path | str = project
        #: By the name of its folder, what each `git clone` has made.
        self._clones: dict[str, Path | str] = {}
        self._is_optional = False

    def follow(self, command: str) -> None:
        if command in ("```", "cd -", "popd"):
            self._place = self._project
        elif command.startswith("#"):
            self._is_optional = bool(re.search(r"(?i)optional|unrecommended|do not install", command))
        elif found := re.fullmatch(r"""[$%!>\s]*(?:cd|pushd) +["']?(.+?)["']?""", command):
            self._change_folder(found[1].removeprefix("./").rstrip("/"))
        elif found := re.search(
            r"\bgit clone .*?((?:https://|git@)\S+?)(?:\.git)?/?(?: +(\w\S*))?(?: +-.*)?$", command
        ):
            # The first that it clones is the project itself.
            address = re.sub(r"^git@([^:]+):", r"https://\1/", found[1])
            name = found[2] or address.rpartition("/")[2]
            self._clones.setdefault(name, f"git+{address}" if self._clones else self._project)
        elif (found := re.search(r"\bgit checkout (\w[\w./-]*)$", command)) and isinstance(self._place, str):
            self._place = f"{self._place.partition('@')[0]}@{found[1]}"
        elif found := re.search(r"\bpip3? install (.*)", command):
            self._pip(found[1])
        elif re.search(r"(^| |\./)setup\.py (develop|install)\b", command):
            self._install(".")
        elif found := re.search(r"\b(?:conda|mamba) env (?:create|update) .*?(\S+\.ya?ml)", command):
            self.found.lists += self._files(found[1])
        elif found := re.search(r"\b(?:conda|mamba) install (.*)", command):
            self._take(list(_of_conda(found[1])))
        elif found := re.search(r"(?:\b(?:ba)?sh +|^\./)([\w./-]+\.sh)\b", command):
            for file in self._files(found[1]):
                for inner in _commands(start_of(file)):
                    self._run(inner)
        else:
            self._run(command)

    def _change_folder(self, name: str) -> None:
        first, _, rest = name.partition("/")
        if start := self._clones.get(first):
            self._place = start if isinstance(start, str) else self._path(rest or ".", start) or start
        else:
            # The first part may be the clone's own name.
            self._place = self._path(name) or self._path(rest, self._project) or self._project

    def _path(self, name: str, start: Path | None = None) -> Path | None:
        """What the project has under this name, from the current folder or else from its top."""
        here = start or (self._place if isinstance(self._place, Path) else self._project)
        paths = (Path(os.path.realpath(folder / name)) for folder in (here, self._project))
        return next((path for path in paths if path.is_relative_to(self._project) and os.path.exists(path)), None)

    def _files(self, *names: str) -> list[Path]:
        paths = map(self._path, names if isinstance(self._place, Path) else ())
        return [path for path in paths if path and path.is_file()][:1]

    def _install(self, name: str) -> None:
        if isinstance(self._place, str):
            self.found.repositories += [self._place] if name in (".", "./") else []
        elif isinstance(clone := self._clones.get(name.removeprefix("./").rstrip("/")), str):
            self.found.repositories.append(clone)
        elif (folder := self._path(name)) and folder.is_dir():
            is_package = any((folder / each).is_file() for each in ("setup.py", "pyproject.toml"))
            # In "cd paper; pip install .", paper may be the clone, and also the name of its Python package.
            self.found.folders.append(folder if is_package or name not in (".", "./") else self._project)

    def _pip(self, text: str) -> None:
        words = _words(re.sub(r" *@ +(?=git\+)", "@", text))
        requirements, is_elsewhere = [], False
        for before, word in zip(["", *words], words, strict=False):
            if before in _INDEX_OPTIONS or (word.partition("=")[0] in _INDEX_OPTIONS and "=" in word):
                is_elsewhere |= not any(part in word for part in catalog.packages().framework_indexes.addresses)
            elif before in _OTHER_OPTIONS:
                self.found.lists += self._files(word) if before in ("-r", "--requirement") else []
            elif "git+https://" in word:
                self.found.repositories.append(word.rstrip(".,"))
            elif "://" not in word and (re.match(r"\.|[\w. -]+/", word) or before in ("-e", "--editable")):
                self._install(word.partition("[")[0])
            elif not word.startswith("-"):
                requirements.append(word.rstrip(".,"))
        self._take([] if is_elsewhere else requirements)

    def _take(self, requirements: list[str]) -> None:
        if self._is_optional:
            self.found.optional += requirements
        elif requirements:
            self.found.commands.append(requirements)

    def _run(self, command: str) -> None:
        if not (launch := re.search(_LAUNCHER, command)):
            return
        names = re.findall(r"[\w./-]+\.py\b", launch[1])[:1]
        for module in re.findall(r"(?:^| )-m +([\w.]+)", launch[1]):
            stem = module.replace(".", "/")
            names += [f"{start}{stem}{end}" for start in ("", "src/") for end in (".py", "/__main__.py")]
        known = self.found.scripts
        known += [file for file in self._files(*names) if file not in known and file.name != "setup.py"]
