"""What the benchmarks of commands share: a guest that takes jobs, and a command's time."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

GPUBOX = str(Path(sys.executable).with_name("gpubox"))


@contextmanager
def job_box(folder: Path, **hardware: object) -> Iterator[Any]:
    """From here on, this process is in the box's project, and has the rig's environment."""
    from tests.rig.job_box import JobBox
    from tests.rig.project import sealed_environment

    sealed = sealed_environment(folder)
    os.environ.clear()
    os.environ.update(sealed)
    with closing(JobBox(folder, **hardware)) as box:
        # As a user's is, the command is run in a project, whose files it must read.
        (box.folder / "Pulumi.yaml").write_text("name: daily\nruntime: python\n")
        os.chdir(box.folder)
        yield box


def seconds_of(command: Sequence[str], expected: str = "", **variables: str) -> float:
    """To the command's end or, if a line is expected of it, to that line."""
    began = time.monotonic()
    with subprocess.Popen(
        command, env=os.environ | variables, text=True,
        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
    ) as process:  # fmt: skip
        assert process.stdout
        line = process.stdout.readline() if expected else ""
        at_line = time.monotonic()
        errors = process.communicate()[1]
    assert (process.returncode, line.strip()) == (0, expected), (command, line, errors)
    return (at_line if expected else time.monotonic()) - began
