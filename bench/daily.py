"""Measures the daily commands against plain ssh and rsync, in a guest of the rig. Exits with 1 if a target is missed.

Usage, with what the tests need: tests/rig/run.sh .venv/bin/python -m bench.daily [ROUNDS]
"""

import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from bench.commands import GPUBOX, job_box, seconds_of
from gpubox.box import fingerprint, records
from gpubox.core import ssh_reuse
from gpubox.core.ssh import Remote

_ROUNDS, _FILES, _FILES_A_FOLDER = 15, 5000, 25
_EDIT = "edit, then run"
_MOST = 1.0
_CHECK_MOST_SECONDS = 0.03
#: Times all that `run` does to check an unchanged project, its imports included, in a process that has done the rest.
_CHECK = """
import time
from gpubox.box import lookup
from gpubox.cli import job_table, options
from gpubox.jobs import logs, outcomes, submission
box = lookup.find("")
began = time.perf_counter()
from gpubox.cli import submitting
revision = submitting.submit(box, lambda revision: revision, is_named=False, yes=False)
print(time.perf_counter() - began)
assert revision == "none"
"""
#: The median seconds of each side.
Row = dict[str, float]


def _compare(by_hand: Sequence[str], words: Sequence[str], rounds: int, prepare: Callable[[], str] = str) -> Row:
    """`prepare` comes before each command, and returns the line to wait for, if any."""
    config, ours = records.everything()[0].access.config, [GPUBOX, *words]
    sides = {
        "by hand": partial(seconds_of, by_hand),
        "no reuse": partial(seconds_of, ours, **{ssh_reuse.VARIABLE: "0"}),
        "first": partial(seconds_of, ours),
        "following": partial(seconds_of, ours),
    }
    samples: dict[str, list[float]] = {name: [] for name in sides}
    for _ in range(rounds + 1):
        ssh_reuse.retire(config)
        for name, side in sides.items():
            samples[name].append(side(prepare()))
    # The first round fills the caches, and sends the whole project.
    return {name: statistics.median(seconds[1:]) for name, seconds in samples.items()}


def _edit(file: Path) -> str:
    text = str(time.time_ns())
    file.write_text(f"{text}\n")
    return text


def _touch(file: Path) -> str:
    """rsync would pass over a file of the same size and second."""
    with file.open("a") as contents:
        contents.write("more\n")
    return ""


def _fill(project: Path) -> None:
    """A repository of Python files of 4 KB each."""
    for number in range(_FILES - 1):
        file = project / f"package_{number // _FILES_A_FOLDER}" / f"module_{number}.py"
        file.parent.mkdir(exist_ok=True)
        file.write_text(f"value = {number:7}\n" * 256)
    for words in (["init", "--quiet"], ["add", "."]):
        subprocess.run(["git", *words], cwd=project, check=True)
    # A sync reads a file again for as long as it is only seconds old.
    time.sleep(3)


def check_seconds(root: Path, project: Path, rounds: int) -> float:
    """The project has a lock file as large as a training project's. From here on, each `run` makes the check."""
    files = {root / "Pulumi.mine.yaml": "config:\n  cloud: host\n", root / "__main__.py": ""}
    files |= {project / "pyproject.toml": "[project]\n", project / "uv.lock": "# A line of a lock.\n" * 50_000}
    for file, text in files.items():
        file.write_text(text)
    taken = fingerprint.take([*files, root / "Pulumi.yaml", project], root)
    records.everything()[0].folder.write(fingerprint.MATCH, fingerprint.Match(taken, "none"))
    return statistics.median(float(subprocess.check_output([sys.executable, "-c", _CHECK])) for _ in range(rounds))


def compare_all(box: Any, rounds: int) -> dict[str, Row]:
    remote, note = Remote(records.everything()[0].access), box.folder / "note"
    bare = remote.command("true")
    found = {
        "run -- true": _compare(bare, ["run", "--", "true"], rounds),
        "status": _compare(bare, ["status"], rounds),
        "push": _compare(bare, ["push", str(note)], rounds, partial(_touch, note)),
    }
    _fill(box.code)
    rsync = ["rsync", "-az", "--delete", "--exclude=.git", "--modify-window=-1", "-e", shlex.join(remote.ssh)]
    steps = [[*rsync, f"{box.code}/", f"{remote.alias}:by-hand/"], remote.command("cat", "by-hand/version")]
    by_hand = ["sh", "-c", " && ".join(map(shlex.join, steps))]
    edit = partial(_edit, box.code / "version")
    return found | {_EDIT: _compare(by_hand, ["run", "--", "cat", "version"], rounds, edit)}


def measure(folder: Path, rounds: int) -> tuple[dict[str, Row], float]:
    """Also returns the seconds that the check for changed settings and dependencies adds to `run`."""
    with job_box(folder, size="g4dn.xlarge", gpu="T4", driver="580.178.04") as box:
        check = check_seconds(box.folder, box.code, rounds)
        return compare_all(box, rounds), check


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        found, check = measure(Path(folder), int(sys.argv[1]) if sys.argv[1:] else _ROUNDS)
    print(f"The check for changes adds {check * 1000:.1f} ms to run   at most {_CHECK_MOST_SECONDS * 1000:.0f}")
    is_missed = check > _CHECK_MOST_SECONDS
    for name, row in found.items():
        by_hand = row.pop("by hand")
        cells = "".join(f"   {side} {seconds:.2f} s = {seconds / by_hand:.2f}" for side, seconds in row.items())
        print(f"{name:<15} by hand {by_hand:.2f} s{cells}   following: at most {_MOST}")
        # The other two sides log in, which is all that `ssh true` does.
        is_missed |= row["following"] > _MOST * by_hand
    return int(is_missed)


if __name__ == "__main__":
    sys.exit(main())
