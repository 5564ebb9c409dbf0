"""Finds the lists of packages that a project keeps under other names than the usual ones."""

import os
import re
from contextlib import suppress
from itertools import islice
from pathlib import Path

_FOLDERS = r"\.?conda.*|envs?|environments?|requirements|reqs|install.*|setup"
#: Words in the name of a list that is for another computer, or for something other than running the project.
_UNFIT = r"mac.*|osx|darwin|m1|mps|win(dows|32|64)?|arm.*|aarch64|rocm|amd|[txn]pu|docs?|tests?|lint|ci|build|optional"
#: A list in these is the project's only if it has no other, since an image often needs more than the project.
IMAGE_FOLDERS = r"docker.*|\.devcontainer|containers?"
_USUAL = ("pyproject.toml", "requirements.txt", "environment.yml", "environment.yaml", "pixi.toml")
_OF_CONDA = ("conda_env.yml", "conda_env.yaml", "env.yml", "env.yaml")
_MAX_FOLDERS, _MAX_NAMED = 500, 5
_START_BYTES = 64 * 1024


def start_of(file: Path) -> str:
    with suppress(OSError), file.open("rb") as opened:
        # UTF-16 has a NUL beside each of these letters.
        return opened.read(_START_BYTES).decode("ascii", "ignore").replace("\0", "").replace("\r", "\n")
    return ""


def is_conda_list(file: Path) -> bool:
    """Whether `conda list` wrote it."""
    return file.is_file() and bool(re.search(r"(?m)^(@EXPLICIT|# \$ conda create --name)", start_of(file)))


def _is_list(file: Path) -> bool:
    if file.suffix.lower() in (".yml", ".yaml"):
        # Helm's and others' lists of this name hold tables.
        return bool(re.search(r"(?m)^dependencies:(\s|#.*)*(\[|- +(?!name:))", start_of(file)))
    is_named_so = "requirements" in file.name.lower() or file.parent.name == "requirements"
    return file.suffix.lower() == ".txt" and (is_named_so or is_conda_list(file))


def lists_below(project: Path) -> list[Path]:
    """The first few files one or two folders down that may belong to a project of their own."""
    folders = (each for pattern in ("[!.]*/", "[!.]*/[!.]*/") for each in project.glob(pattern))
    files = (folder / name for folder in sorted(islice(folders, _MAX_FOLDERS)) for name in (*_USUAL, *_OF_CONDA))
    # gpubox's own project has a requirements.txt too.
    found = (file for file in files if os.path.isfile(file) and not file.with_name("Pulumi.yaml").exists())
    return list(islice(found, _MAX_NAMED))


def other_lists(project: Path, has_gpu: bool, folder_names: str = _FOLDERS) -> list[Path]:
    """Those in the project's top folder and in folders such as env, the most fitting first."""

    def words(file: Path) -> list[str]:
        return re.split(r"[\W_]+", file.relative_to(project).with_suffix("").as_posix().lower())

    def rank(file: Path) -> tuple[bool, bool, bool, bool, int]:
        is_for_gpu = any(re.fullmatch(r"gpu|cuda\d*|cu\d+", word) for word in words(file))
        is_for_cpu = "cpu" in words(file)
        is_right, is_wrong = (is_for_gpu, is_for_cpu) if has_gpu else (is_for_cpu, is_for_gpu)
        is_main = bool({"base", "main", "core", "common", "runtime", "linux"}.intersection(words(file)))
        return "dev" in words(file), is_wrong, not is_right, not is_main, len(words(file))

    folders = [project, *(each for each in sorted(project.glob("*")) if re.fullmatch(folder_names, each.name.lower()))]
    found = [file for folder in folders for file in sorted(folder.glob("*")) if file.is_file() and _is_list(file)]
    return sorted((file for file in found if not any(re.fullmatch(_UNFIT, word) for word in words(file))), key=rank)
