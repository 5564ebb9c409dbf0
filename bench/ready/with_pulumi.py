"""`pulumi up` of aws-gpu, against the stand-in cloud."""

import os
import statistics
import time
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from bench.ready import critical_path, disks
from bench.ready.figure import Figure
from bench.ready.plain import VERSION, boot_and_proof
from tests.rig import prebuilt
from tests.rig.cold import ColdCloud
from tests.rig.disks import Image
from tests.rig.project import Project

#: The same wheels as the yardsticks get.
_SOFTWARE = {"framework": f"tensorflow=={VERSION}", "python": "3.11"}
_SHORT_RUNS = 5
#: Goes before the program in the bench's copy of the project.
_NOTE_MEMORY = """import atexit, pathlib
atexit.register(lambda: pathlib.Path("status").write_text(pathlib.Path("/proc/self/status").read_text()))
"""


@contextmanager
def _project(folder: Path, cloud: ColdCloud, **settings: str) -> Iterator[Project]:
    with closing(Project(folder, "aws-gpu", cloud)) as project:
        project.set(**_SOFTWARE, **settings)
        program = project.root / "__main__.py"
        program.write_text(_NOTE_MEMORY + program.read_text())
        # Leaves the program compiled, as it is from its second run on.
        project.init().pulumi("preview")
        yield project


def _seconds_of_up(project: Project) -> float:
    start = time.monotonic()
    project.up()
    return time.monotonic() - start


def _program_mb(project: Project) -> float:
    status = dict(line.split(":", 1) for line in (project.root / "status").read_text().splitlines())
    return round(int(status["VmHWM"].split()[0]) * 1024 / 1e6)


def _first_up(key: str, project: Project) -> Figure:
    os.sync()
    began = time.time()
    seconds = _seconds_of_up(project)
    outputs = project.outputs()
    if outputs["proof"].get("on") != "gpu":
        raise RuntimeError(f"{key} ended without a passed proof: {outputs['proof']}")
    parts = critical_path.of(project.resources(), began, began + seconds)
    parts["instance"] = round(parts["instance"] - project.cloud.making_s, 1)
    return Figure(key, seconds - project.cloud.making_s, parts, _program_mb(project))


def _nothing_to_do(folder: Path, project: Project) -> Iterator[Figure]:
    """The two programs take turns, so that both meet the same load."""
    with closing(Project(folder, "local")) as empty:
        (empty.root / "__main__.py").write_text("import pulumi\n")
        empty.init().up()
        os.sync()
        steps = project.step_ids()
        noops, empties = zip(
            *((_seconds_of_up(project), _seconds_of_up(empty)) for _ in range(_SHORT_RUNS)), strict=True
        )
    if project.step_ids() != steps:
        raise RuntimeError("An up with nothing to change ran a step.")
    yield Figure("noop_s", statistics.median(noops), program_mb=_program_mb(project))
    yield Figure("empty_s", statistics.median(empties))


def _baked(folder: Path, project: Project) -> Iterator[Figure]:
    image = project.report("bake")["id"]
    (copy,) = (disk for disk in project.cloud.disks.values() if isinstance(disk, Image))
    if not (copy.root / "etc/gpubox/scrubbed").exists():
        raise RuntimeError("The image has the box's identity, so its boot would wait for that box's data disk.")
    project.destroy()
    project.switch_to("baked", image=image)
    yield _first_up("baked_s", project.init())
    project.destroy()
    yield from boot_and_proof(folder, copy)


def with_dkms(folder: Path) -> Iterator[Figure]:
    with closing(ColdCloud()) as cloud, _project(folder, cloud, os="debian-12") as project:
        yield _first_up("dkms_s", project)


def with_prebuilt(folder: Path, keys: Collection[str]) -> Iterator[Figure]:
    """The box with prebuilt modules is also the one that is left unchanged, and the one that is baked."""
    prebuilt.archive()
    with closing(ColdCloud()) as cloud, _project(folder / "first", cloud, os="ubuntu-22.04") as project:
        cloud.prepare = prebuilt.offer
        yield _first_up("prebuilt_s", project)
        yield from disks.modelled(int(project.ssh("sudo du -sxB1 /opt/gpubox").split()[0]))
        if "noop_s" in keys or "empty_s" in keys:
            yield from _nothing_to_do(folder / "empty", project)
        if "baked_s" in keys or "boot_and_proof_s" in keys:
            yield from _baked(folder, project)
