"""Runs git on one folder of this computer."""

import os
import subprocess
from pathlib import Path
from typing import Any

#: Git sets these for a hook or an alias. They would point every call at one repository.
_PLACE_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


def run_git(folder: Path, *words: str, stdin: bytes = b"", **variables: str) -> subprocess.CompletedProcess[bytes]:
    """Its messages are in English."""
    own = {name: value for name, value in os.environ.items() if name not in _PLACE_VARIABLES}
    environment = own | {"LC_ALL": "C"} | variables
    source: dict[str, Any] = {"input": stdin} if stdin else {"stdin": subprocess.DEVNULL}
    return subprocess.run(["git", *words], cwd=folder, env=environment, capture_output=True, **source)
