"""Where gpubox keeps a user's private files. None of them is in the project."""

import os
from pathlib import Path


def home() -> Path:
    return Path(os.environ.get("GPUBOX_HOME") or Path.home() / ".gpubox").absolute()


def write_private(path: Path, text: str) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)
    path.write_text(text, encoding="utf-8", newline="\n")
