"""Prints the critical path of a first `pulumi up`, on a stand-in cloud that has a real cloud's waits.

Usage, with what the tests need: tests/rig/run.sh .venv/bin/python -m bench.cloud_waits [aws-gpu | azure-gpu]
"""

import os
import shutil
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from bench.ready import critical_path

#: Release 0.4.0 runs against the same stand-in AWS, and today's program may take this share of its time.
_RELEASE, _TARGET = "b9b40cb", 0.7


def measure(folder: Path, stack: str, commit: str) -> dict[str, float]:
    """With no `commit`, the program is that of the working tree."""
    from tests.rig import delays
    from tests.rig.installs import unpack_release
    from tests.rig.project import Project, sealed_environment

    sealed = sealed_environment(folder)
    os.environ.clear()
    os.environ.update(sealed)

    from tests.rig.aws_cloud import AwsCloud
    from tests.rig.azure_cloud import AzureCloud

    with (
        closing(AwsCloud() if stack.startswith("aws") else AzureCloud()) as cloud,
        closing(Project(folder, stack, cloud)) as project,
    ):
        if commit:
            for name in ("components", "gpubox", "provision"):
                shutil.rmtree(project.root / name)
            unpack_release(project.root, commit)
        cloud.warm_up("ubuntu-24.04")
        # The framework's download has a benchmark of its own.
        project.set(framework="none")
        delays.add(project)
        project.init().pulumi("preview")
        began = time.time()
        project.up()
        ended = time.time()
        return critical_path.of(project.resources(), began, ended)


def report(stack: str, commit: str = "") -> float:
    with tempfile.TemporaryDirectory() as folder:
        path = measure(Path(folder), stack, commit)
    parts = ", ".join(f"{name} {seconds:g}" for name, seconds in path.items())
    print(f"{stack:<10}{commit:<8}{sum(path.values()):6.1f}  {parts}", flush=True)
    return sum(path.values())


def main() -> None:
    for stack in sys.argv[1:] or ("aws-gpu", "azure-gpu"):
        seconds = report(stack)
        if stack.startswith("aws"):
            ratio = seconds / report(stack, _RELEASE)
            print(f"{stack} / {_RELEASE} {ratio:.3f}  at most {_TARGET}: {'holds' if ratio <= _TARGET else 'MISSED'}")


if __name__ == "__main__":
    main()
