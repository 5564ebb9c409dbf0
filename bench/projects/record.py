"""Records the names, versions and dates of a repository's dependency files, for `python -m bench.projects`.

Usage: python -m bench.projects.record GIT_FOLDER OWNER/NAME GROUP FIELD FRAMEWORK CALL,CALL [options]
"""

import argparse
import ast
import json
import re
import shlex
import subprocess
import sys
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone
from itertools import pairwise
from typing import Any

import tomli
import yaml

from bench.projects.repositories import RECORDED, File, Repository

_DEPENDENCY_FILE = (
    r"requirements\.txt|(pyproject|pixi)\.toml|setup\.py|(uv|poetry|pixi)\.lock|\.python-version"
    r"|[^/.]*(env|conda)[^/]*\.ya?ml"
)
_CODE = ("*.py", "*.pyx", "*.ipynb", "*.cu", "*.cpp", ":!docs", ":!.github")
_DAYS, _MONTHS = 30, timedelta(days=100)
_TABLES = {
    "project": ("name", "requires-python", "dependencies", "optional-dependencies"),
    "build-system": ("requires", "build-backend"),
    "tool.poetry": ("name", "dependencies", "dev-dependencies", "group", "extras"),
    "tool.hatch.metadata.hooks.requirements_txt": ("files",),
    "tool.uv": (
        *("package", "default-groups", "conflicts", "exclude-newer", "no-build-isolation-package"),
        *("constraint-dependencies", "override-dependencies", "build-constraint-dependencies"),
    ),
}
#: How a user spells conda's packages for the Python index. Those with no name there are left out.
_BY_HAND = {"pytorch": "torch", "py-opencv": "opencv-python"}
_BY_HAND |= dict.fromkeys(("python", "pip", "cudatoolkit", "pytorch-cuda", "ffmpeg", "glew", "glib", "llvm-openmp"), "")
_BY_HAND |= dict.fromkeys(("gcc", "gxx"), "")


class Recorder:
    def __init__(self, folder: str, commit: str) -> None:
        self.folder, self.commit, self.left_out = folder, commit, list[str]()
        #: The name of the Python package, and what a user would install in place of a conda file.
        self.package, self.translated = "", list[str]()

    def git(self, *words: str) -> str:
        return subprocess.run(["git", "-C", self.folder, *words], capture_output=True, text=True, check=True).stdout

    def days(self, *paths: str) -> dict[date, str]:
        """The days on which people changed these paths, oldest first, each with its last commit."""
        log = self.git("log", "--no-merges", "--format=%at %H %ae", self.commit, "--", *paths)
        rows = sorted(line.split() for line in log.splitlines() if "[bot]" not in line)
        return {datetime.fromtimestamp(int(row[0]), timezone.utc).date(): row[1] for row in rows}

    def file(self, name: str, since: date) -> File | None:
        days = self.days(name)
        if name.endswith(".lock"):
            pins = _pixi_pins if name == "pixi.lock" else _pins
            return File(changed=str(max(days)), pins=pins(self.git("show", f"{self.commit}:{name}")))
        earlier = {}
        for day, until in pairwise(days):
            if until > since and until - day > _MONTHS:
                # The file may have been missing then, or broken.
                with suppress(Exception):
                    earlier[str(day)] = Recorder(self.folder, days[day]).text(name)
        text = self.text(name)
        return File(changed=str(max(days)), text=text, earlier=earlier) if text else None

    def imports(self) -> str:
        """Outside the tests, the docs and the examples. A name that one of its files or folders has is its own."""
        files = self.git("ls-tree", "-r", "--name-only", self.commit).splitlines()
        own = {part for file in files if file.endswith(".py") for part in file.removesuffix(".py").split("/")[:2]}
        aside = [f":(exclude,glob)**/{name}/**" for name in ("test", "tests", "docs", "examples", "third_party")]
        with suppress(subprocess.CalledProcessError):
            lines = self.git("grep", "-hIE", "^(import|from) ", self.commit, "--", "*.py", ":!setup.py", *aside)
            found = set(re.findall(r"(?m)^(?:import|from(?= \S+ import)) (\w[\w.]*)", lines))
            theirs = {name for name in found if name.partition(".")[0] not in {*own, *sys.stdlib_module_names}}
            return " ".join(sorted(name for name in theirs if not any(o.startswith(f"{name}.") for o in theirs)))
        return ""

    def readme(self) -> str:
        """The Python of its first environment, its plain pip commands, and whether it installs itself."""
        kept = []
        with suppress(subprocess.CalledProcessError):
            commands = r"conda create|uv venv|pip3? install|setup\.py"
            lines = self.git("grep", "-hE", commands, self.commit, "--", ":(icase)readme.md")
            if found := re.search(r"(conda create|uv venv).*?(python\W+3\.\d+)", lines):
                kept.append(f"{found[1]} {'--' if found[1] == 'uv venv' else ''}{found[2]}")
            kept += dict.fromkeys(re.findall(r"(?m)pip3? install(?: +\w[\w.=<>-]*)+(?=`| *$)", lines))
            if re.search(r"install (-e )?[\"']?\.([\s`\[]|$)|setup\.py (develop|install)", lines):
                kept.append("pip install -e .")
        return "\n".join(kept)

    def text(self, name: str) -> str:
        readers = {"txt": self._list, "in": self._list, "toml": self._pyproject, "py": self._setup, "yml": self._conda}
        reader = _pixi if name == "pixi.toml" else readers.get(name.rpartition(".")[2].replace("yaml", "yml"), str)
        return reader(self.git("show", f"{self.commit}:{name}"))

    def _reachable(self, lines: list[str]) -> list[str]:
        kept = []
        for line in lines:
            if url := re.search(r"://(?:\w+@)?([^/\s]+)(/[^@#\s]*)?", line):
                self.left_out.append(url[1] + (url[2] or "").removesuffix(".git"))
                line = "" if " -f " not in line else line.partition(" -f ")[0]
            elif re.match(r"flash[-_]attn\b", line):
                # Its build downloads a wheel from there.
                self.left_out.append("github.com/Dao-AILab/flash-attention")
                line = ""
            kept.append(line)
        return [line for line in kept if line]

    def _list(self, text: str) -> str:
        lines = [re.sub(r"(^|\s)#.*", "", line).strip() for line in text.splitlines()]
        return "".join(f"{line}\n" for line in self._reachable(lines))

    def _conda(self, text: str) -> str:
        loaded = yaml.safe_load(text)
        for entry in loaded["dependencies"]:
            if isinstance(entry, dict):
                entry["pip"] = self._reachable(entry["pip"])
                self.translated += [word for line in entry["pip"] for word in _words(line)]
            elif spec := re.fullmatch(r"(?:.*::)?([\w.-]+)([<>=]*)([^=]*).*", entry.replace(" ", "")):
                name, bound = _BY_HAND.get(spec[1], spec[1]), spec[2] + spec[3]
                self.translated += [name + (f"={bound.rstrip('.*')}.*" if spec[2] == "=" else bound)] if name else []
        return yaml.safe_dump({key: loaded[key] for key in ("channels", "dependencies") if key in loaded})

    def _setup(self, text: str) -> str:
        """Keeps a literal list as one, and a list that is read from requirements.txt as code that reads it."""
        tree, kept = ast.parse(text), {}
        assignments = (node for node in tree.body if isinstance(node, ast.Assign))
        names = {ast.unparse(node.targets[0]): node.value for node in assignments}
        for keyword in (node for node in ast.walk(tree) if isinstance(node, ast.keyword)):
            if keyword.arg in ("name", "python_requires", "install_requires"):
                try:
                    value = ast.literal_eval(names.get(ast.unparse(keyword.value), keyword.value))
                    kept[keyword.arg] = repr(self._reachable(value) if isinstance(value, list) else value)
                except ValueError:
                    if keyword.arg == "install_requires":
                        assert "requirements.txt" in text, "setup.py computes its list in a way that is not known."
                        kept[keyword.arg] = 'open("requirements.txt").read().splitlines()'
        arguments = "".join(f"    {key}={value},\n" for key, value in {**kept, "packages": "[]"}.items())
        return f"from setuptools import setup\n\nsetup(\n{arguments if kept else ''})\n"

    def _pyproject(self, text: str) -> str:
        data = tomli.loads(text)
        tables = {"dependency-groups": data.get("dependency-groups", {})}
        tables["tool.pixi"] = _pixi_lists(data.get("tool", {}).get("pixi", {}))
        for path, keys in _TABLES.items():
            table = data
            for part in path.split("."):
                table = table.get(part, {})
            tables[path] = {key: table[key] for key in keys if key in table}
        self._reachable([index["url"] for index in data.get("tool", {}).get("uv", {}).get("index", [])])
        sources = data.get("tool", {}).get("uv", {}).get("sources", {})
        assert "git" not in json.dumps(sources), "A package comes from git, which cannot be recorded."
        if "dependencies" in tables["project"]:
            tables["project"]["dependencies"] = self._reachable(tables["project"]["dependencies"])
        elif "dependencies" in data.get("project", {}).get("dynamic", []):
            tables["project"]["dynamic"] = ["dependencies"]
            if dynamic := data.get("tool", {}).get("setuptools", {}).get("dynamic", {}).get("dependencies"):
                tables["tool.setuptools.dynamic"] = {"dependencies": dynamic}
        for own in (tables["project"], tables["tool.poetry"]):
            if "name" in own:
                own["version"], self.package = "1.0.0", re.sub(r"\W", "_", own["name"]).lower()
        if tables["build-system"].get("build-backend") == "uv_build":
            self.package = f"src/{self.package}"
        if "name" in tables["tool.poetry"]:
            tables["tool.poetry"] |= {"description": "", "authors": []}
        return "".join(
            f"[{path}]\n" + "".join(f"{key} = {_toml(value)}\n" for key, value in table.items())
            for path, table in tables.items()
            if table
        )


def _words(line: str) -> list[str]:
    return line.split() if line.startswith("-") else [line]


def _pins(text: str) -> str:
    packages = tomli.loads(text)["package"]
    from_index = (p for p in packages if "registry" in p.get("source", {"registry": ""}))
    return " ".join(dict.fromkeys(f"{p['name']}=={p['version'].partition('+')[0]}" for p in from_index))


def _pixi_lists(table: dict[str, Any]) -> dict[str, Any]:
    kept: dict[str, Any] = {
        key: table[key] for key in ("dependencies", "pypi-dependencies", "environments") if key in table
    }
    for key in table.keys() & {"project", "workspace"}:
        kept[key] = {name: table[key][name] for name in ("name", "channels", "platforms") if name in table[key]}
    if "feature" in table:
        kept["feature"] = {name: _pixi_lists(feature) for name, feature in table["feature"].items()}
    return kept


def _pixi(text: str) -> str:
    return "".join(f"{key} = {_toml(value)}\n" for key, value in _pixi_lists(tomli.loads(text)).items())


def _pixi_pins(text: str) -> str:
    """Those of its default environment for Linux. A conda package has its channel before it."""
    lock, pins = yaml.safe_load(text), []
    by_address = {each.get("url", each.get("pypi")): each for each in lock["packages"]}
    for entry in lock["environments"]["default"]["packages"]["linux-64"]:
        if "conda" in entry:
            channel, _, file = entry["conda"].split("/")[-3:]
            pins.append("{}::{}=={}".format(channel, *file.rsplit("-", 2)))
        elif entry["pypi"].startswith("http"):
            pins.append("{name}=={version}".format(**by_address[entry["pypi"]]))
    return " ".join(pins)


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {_toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(_toml(each) for each in value if "://" not in str(each)) + "]"
    return json.dumps(value)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("folder", "name", "group", "field", "framework", "calls"):
        parser.add_argument(name)
    parser.add_argument("--commit", default="HEAD")
    parser.add_argument("--python", default="", help="the Python that the repository names")
    parser.add_argument("--by-hand", default="", help="the arguments of `uv pip install`, if its README has others")
    parser.add_argument("--not-for-l4", default="", help="why no L4 could run it")
    parser.add_argument("--own-modules", nargs="*", default=[], help="its modules that training or inference loads")
    parser.add_argument("--also", nargs="*", default=[], help="dependency files under other names")
    options = parser.parse_args()
    recorder = Recorder(options.folder, options.commit)
    names = recorder.git("ls-tree", "--name-only", options.commit).splitlines()
    names = [name for name in names if re.fullmatch(_DEPENDENCY_FILE, name)] + options.also
    days = list(recorder.days(*_CODE, *names))[-_DAYS:]
    files = {name: file for name in names if (file := recorder.file(name, days[0]))}
    is_list = "requirements.txt" in files and not re.search(
        "(?m)^dependencies", files.get("pyproject.toml", File(changed="")).text
    )
    usual = "-r requirements.txt" if is_list else shlex.join(recorder.translated) or "-e ."
    repository = Repository(
        **{key: getattr(options, key) for key in ("name", "group", "field", "framework", "python", "not_for_l4")},
        commit=recorder.git("rev-parse", "--short=12", options.commit).strip(),
        calls=options.calls.split(","),
        own_modules=options.own_modules,
        by_hand=options.by_hand or usual,
        left_out=list(dict.fromkeys(recorder.left_out)),
        worked_on=" ".join(map(str, days)),
        last_changed=str(max(recorder.days())),
        package=recorder.package or "model",
        imports=recorder.imports(),
        readme=recorder.readme(),
        files=files,
    )
    save(repository)


def save(repository: Repository) -> None:
    yaml.SafeDumper.add_representer(
        str, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)
    )
    text = yaml.safe_dump(repository.model_dump(exclude_defaults=True), sort_keys=False, width=116)
    (RECORDED / f"{repository.name.replace('/', '--')}.yaml").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
