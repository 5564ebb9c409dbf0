"""Runs uv on this computer."""

import os
import re
import subprocess
import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from uv import find_uv_bin

from gpubox.core.redaction import without_logins

#: uv's variables that say how to reach the index. Any other would make one user's lock unlike another's.
_KEPT = r"UV_(CACHE_DIR|DEFAULT_INDEX|INDEX_URL|OFFLINE|NATIVE_TLS|SYSTEM_CERTS|HTTP_\w+|INSECURE_HOST|NO_CACHE)"
_MAX_EXPLANATION = 1500


def run(
    *words: str, variables: Mapping[str, str] | None = None, folder: Path | None = None
) -> subprocess.CompletedProcess[str]:
    own = {name: value for name, value in os.environ.items() if not name.startswith("UV_") or re.fullmatch(_KEPT, name)}
    quiet = {"UV_HTTP_RETRIES": "1", "UV_PYTHON_DOWNLOADS": "never", "UV_NO_WRAP": "1", "UV_NO_PROGRESS": "1"}
    return subprocess.run(
        [find_uv_bin(), "--color=never", *words],
        env={**quiet, **own, **(variables or {})},
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )


def index_settings() -> list[str]:
    """Lines for uv.toml. A proxy may drop the public index's own cache headers, and one lock runs uv many times."""
    if os.environ.get("UV_DEFAULT_INDEX") or os.environ.get("UV_INDEX_URL") or not (url := public_index()):
        return []
    ages = '{ api = "max-age=600", files = "max-age=365000000, immutable" }'
    return ["[[index]]", f'url = "{url}"', "default = true", f"cache-control = {ages}"]


@cache
def public_index() -> str:
    """The address of uv's default index, whatever mirror this computer uses. Empty if uv does not say."""
    words = ("pip", "compile", "-", "--no-config", "--emit-index-url", f"--python={sys.executable}")
    printed = run(*words, variables={"UV_DEFAULT_INDEX": "", "UV_INDEX_URL": ""}).stdout
    return found[1] if (found := re.search(r"(?m)^--index-url (\S+)", printed)) else ""


def explanation(stderr: str) -> str:
    """uv's error on one line. A long one keeps its end, which has the conclusion."""
    error = stderr[max(stderr.find("error: "), 0) :].replace("No solution found when resolving dependencies", "")
    text = without_logins(" ".join(re.sub(r"(?m)^\s*(error|cause):", "", error).split()))
    return text if len(text) <= _MAX_EXPLANATION else f"{text[:400]} ... {text[400 - _MAX_EXPLANATION :]}"
