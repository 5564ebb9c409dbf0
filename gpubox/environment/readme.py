"""What a project's README tells its readers to set up before they install its packages."""

import re
from pathlib import Path

from gpubox.environment.finding import start_of

_NEW_ENVIRONMENT = r"""(?:(?:conda|mamba) create .*\bpython *==? *|uv venv .*(?:--python|-p)[ =])["']?(3\.\d+)"""
_OWN_PACKAGE = r"""pip3? install (?:-\S+ )*["']?\./?(?:\[.*\])?(?![^\s"'`])|\bsetup\.py (?:develop|install)\b"""


def python(project: Path) -> str:
    """The Python of the first command that makes an environment, or an empty string."""
    return found[1] if (found := re.search(_NEW_ENVIRONMENT, _text(project))) else ""


def pip_commands(project: Path) -> list[list[str]]:
    """The words of each. A command with another index or a file is passed over."""
    commands = re.findall(r"\bpip3? install ([^`#&;|\n]*)", _text(project))
    plain = (each for each in commands if not re.search(r"://|(^| )(-[rcefi]|--\S*(index|links|requirement))", each))
    return [[word.strip("\"'").rstrip(".,") for word in each.split()] for each in plain]


def installs_project(project: Path) -> bool:
    """Whether it has a command such as `pip install -e .`."""
    return bool(re.search(_OWN_PACKAGE, _text(project)))


def _text(project: Path) -> str:
    files = sorted(file for file in project.glob("*") if file.stem.lower() in ("readme", "install") and file.is_file())
    return "\n".join(map(start_of, files))
