"""Settings in, outputs out."""

from pathlib import Path
from typing import Any

import pulumi
from pulumi.runtime.config import get_config_env

from components.box import GpuBox
from gpubox.errors import UserError
from gpubox.settings.parse import from_config


async def main() -> dict[str, Any]:
    config = get_config_env()
    try:
        box = await GpuBox.create("box", from_config(config, pulumi.get_project()), config, Path.cwd())
    except UserError as error:
        # Pulumi shows a RunError with no traceback.
        raise pulumi.RunError(str(error)) from None
    return box.outputs
