"""Settings in, outputs out."""

import os
import signal
from pathlib import Path
from typing import Any

import pulumi
from pulumi.runtime.config import get_config_env

from components.box import GpuBox
from gpubox.errors import UserError
from gpubox.settings.parse import from_config

#: Tells the language host that the user has already been told what went wrong.
_ALREADY_REPORTED = 32


async def main() -> dict[str, Any]:
    # When a resource fails, the engine interrupts the program. Python's traceback for that would bury the cause.
    signal.signal(signal.SIGINT, lambda *_: os._exit(_ALREADY_REPORTED))
    config = get_config_env()
    try:
        box = await GpuBox.create("box", from_config(config, pulumi.get_project()), config, Path.cwd())
    except UserError as error:
        pulumi.log.error(str(error))
        raise SystemExit(_ALREADY_REPORTED) from None
    return box.outputs
