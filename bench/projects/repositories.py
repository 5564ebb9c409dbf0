"""What is recorded of a public repository, and the small git repository that is rebuilt from that."""

import json
import re
import subprocess
import tempfile
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from typing import Literal

import yaml
from pydantic import BaseModel

from gpubox.environment import uv
from gpubox.environment.solver import Problem, Solver
from tests.rig.cache import conda

RECORDED = Path(__file__).with_name("recorded")


class File(BaseModel, extra="forbid"):
    #: The day of its last commit.
    changed: str
    #: The file, less all that says nothing of packages.
    text: str = ""
    #: For a lock file, its NAME==VERSION words in place of a text.
    pins: str = ""
    #: The earlier texts that stood for months, by the day on which each was written.
    earlier: dict[str, str] = {}


class Repository(BaseModel, extra="forbid"):
    name: str
    commit: str
    field: str
    group: Literal["tuning", "held-out"]
    #: What its code trains with, and the functions of on_box/calls.py that use its packages as that code does.
    framework: str
    calls: list[str]
    #: Its own modules that training or inference loads. They are imported only in a real clone.
    own_modules: list[str] = []
    #: The Python that its files or its README name.
    python: str = ""
    #: The arguments of `uv pip install` that install it by hand.
    by_hand: str
    #: What its files have that needs a host other than the package registries. It is left out of `files`.
    left_out: list[str] = []
    #: Why no L4 could run it as its authors pinned it.
    not_for_l4: str = ""
    #: The last days with a commit to its code or its dependency files, as words, and the day of its very last commit.
    worked_on: str
    last_changed: str
    #: The folder of its Python package.
    package: str = "model"
    #: The modules that its code imports unconditionally, less its own and Python's, as words.
    imports: str = ""
    #: The commands with which its README makes an environment and installs packages by name.
    readme: str = ""
    files: dict[str, File] = {}
    #: The real repository, if this computer has it. It is then cloned in place of a rebuilt one.
    origin: Path | None = None

    @property
    def pins(self) -> list[str]:
        """Those that uv can follow by hand."""
        return [pin for name, file in self.files.items() if name != "pixi.lock" for pin in file.pins.split()]

    @property
    def pythons(self) -> list[str]:
        """What a user tries: the Python that it names, or else Ubuntu 24.04's and then Ubuntu 22.04's."""
        return [self.python] if self.python else ["3.12", "3.10"]


def interpreter(version: str) -> str:
    return str(conda(f"python{version}", f"python={version}") / "bin/python")


def load(parts_of_names: list[str], origins: Path | None = None) -> list[Repository]:
    """`origins` may have real repositories, each as OWNER/NAME."""
    found = [Repository(**yaml.safe_load(file.read_text(encoding="utf-8"))) for file in sorted(RECORDED.glob("*.yaml"))]
    for each in found:
        if origins and (origins / each.name).exists():
            each.origin = origins / each.name
    return [
        each
        for each in found
        if not parts_of_names or any(part in each.name or part == each.group for part in parts_of_names)
    ]


def clone(repository: Repository, folder: Path) -> Path:
    """A user's clone, at the recorded commit."""
    if not repository.origin:
        return rebuild(repository, folder)
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", repository.origin, folder / "project"], check=True)
    subprocess.run(["git", "reset", "--quiet", repository.commit], cwd=folder / "project", check=True)
    # A mirror may lack the largest files, such as videos and weights.
    subprocess.run(["git", "checkout-index", "--all", "--quiet"], cwd=folder / "project", stderr=subprocess.DEVNULL)
    return folder / "project"


def rebuild(repository: Repository, folder: Path) -> Path:
    """Makes a repository with the same dependency files and dates, and returns a user's clone of it."""
    origin, clone, code = folder / "origin", folder / "project", f"{repository.package}/__init__.py"
    readme = f"Read this.\n{repository.readme}\n"
    commits: dict[str, dict[str, str]] = defaultdict(dict, {repository.last_changed: {"README.md": readme}})
    imports = "".join(f"import {module}\n" for module in repository.imports.split())
    commits[repository.worked_on.split()[0]]["scripts/main.py"] = imports
    for day in repository.worked_on.split():
        commits[day][code] = f"# {day}\n"
    for name, file in repository.files.items():
        for day, text in file.earlier.items():
            commits[day][name] = text
        locks = {"uv.lock": _uv_lock, "poetry.lock": _poetry_lock, "pixi.lock": _pixi_lock}
        commits[file.changed][name] = file.text or locks[name](repository, file.pins.split())
    stream = ""
    for day, files in sorted(commits.items()):
        seconds = int(datetime.fromisoformat(f"{day}T12:00+00:00").timestamp())
        stream += f"commit refs/heads/main\ncommitter Author <author@example.org> {seconds} +0000\ndata 7\nChange\n"
        stream += "".join(f"M 644 inline {name}\ndata {len(text.encode())}\n{text}\n" for name, text in files.items())
    subprocess.run(["git", "init", "--quiet", "--bare", "--initial-branch=main", origin], check=True)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=origin, input=stream.encode(), check=True)
    subprocess.run(["git", "clone", "--quiet", origin, clone], check=True)
    return clone


def _newest(pins: list[str]) -> list[str]:
    """A lock can hold a package in several versions, in rising order. The last is then its ceiling."""
    versions: dict[str, list[str]] = defaultdict(list)
    for pin in pins:
        versions[pin.partition("==")[0]].append(pin.partition("==")[2])
    return [f"{name}{'<=' if older else '=='}{last}" for name, (*older, last) in versions.items()]


def _uv_lock(repository: Repository, pins: list[str]) -> str:
    if any("download.pytorch.org" in address for address in repository.left_out):
        # They are the libraries of that index's build.
        pins = [pin for pin in pins if not pin.startswith(("nvidia-", "cuda-"))]
    options = [f"--python={interpreter(repository.pythons[0])}", *(f"--upgrade-package={p}" for p in _newest(pins))]
    text = repository.files["pyproject.toml"].text
    # A lock that is out of date was made before the project raised its bounds.
    for manifest in (text, re.sub(r'(?<=[a-z\]])>=[\d.]+(?=")', "", text)):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "pyproject.toml").write_text(manifest, encoding="utf-8")
            if not (done := uv.run("lock", *options, folder=Path(folder))).returncode:
                return Path(folder, "uv.lock").read_text(encoding="utf-8")
    raise RuntimeError(f"The uv.lock of {repository.name} could not be rebuilt: {done.stderr}")


def _poetry_lock(repository: Repository, pins: list[str]) -> str:
    packages = (pin.split("==") for pin in pins)
    tables = [f'[[package]]\nname = "{name}"\nversion = "{version}"\n' for name, version in packages]
    return "\n".join([*tables, '[metadata]\nlock-version = "2.0"\n'])


def _pixi_lock(repository: Repository, pins: list[str]) -> str:
    """The hashes are the index's, of a file for the lock's Python."""
    python = next(pin.partition("==")[2] for pin in pins if "::python==" in pin)
    problem = Problem([pin for pin in pins if "::" not in pin], python, "2.39")
    hashes = {name: min(found).removeprefix("sha256:") for name, found in Solver([], {}).alone(problem).hashes.items()}
    host, entries = "https://example.invalid", []
    for name, version in (pin.split("==") for pin in pins):
        channel, _, name = name.rpartition("::")
        if channel:
            entries.append({"conda": f"{host}/{channel}/linux-64/{name}-{version}-h0_0.conda"})
        else:
            entries.append({"pypi": f"{host}/{name}.whl", "name": name, "version": version, "sha256": hashes[name]})
    listed = [dict([next(iter(entry.items()))]) for entry in entries]
    environment = {"channels": [{"url": f"{host}/conda-forge/"}], "packages": {"linux-64": listed}}
    return json.dumps({"version": 6, "environments": {"default": environment}, "packages": entries}, indent=1)
