"""Times `push` and `pull` beside `rsync -a`, in a guest of the rig. Exits with 1 if the target is missed.

Usage, with what the tests need: tests/rig/run.sh .venv/bin/python -m bench.transfers [OPTIONS]
It needs free space for the data twice.
"""

import argparse
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from statistics import median

from bench.commands import GPUBOX, job_box, seconds_of
from gpubox.box import records
from gpubox.core import ssh_reuse
from gpubox.core.ssh import Remote

_MOST = 1.1
_LARGE_FILES, _SMALL_BYTES, _FILES_A_FOLDER, _BLOCK = 5, 4096, 100, 10**6
_THERE = "/data/set"


def _write_large(top: Path, gigabytes: float) -> None:
    """Like checkpoints, they do not compress."""
    top.mkdir()
    for number in range(_LARGE_FILES):
        with (top / f"{number}.pt").open("wb") as file:
            file.writelines(random.randbytes(_BLOCK) for _ in range(round(gigabytes * 1e9 / _BLOCK / _LARGE_FILES)))


def _write_small(top: Path, count: int) -> None:
    for number in range(count):
        file = top / f"class_{number // _FILES_A_FOLDER}" / f"{number}.jpg"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(random.randbytes(_SMALL_BYTES))


@contextmanager
def _own_disk(place: Path, gigabytes: int) -> Iterator[None]:
    """A virtual machine's disk may discard each deleted file's blocks, which takes minutes for the small files."""
    from tests.rig.disks import Disk

    with ExitStack() as stack:
        stack.callback((disk := Disk(gigabytes)).remove)
        subprocess.run(["mkfs.ext4", "-q", "-E", "lazy_itable_init=0", disk.device], check=True)
        subprocess.run(["mount", disk.device, place], check=True)
        stack.callback(subprocess.check_call, ["umount", place])
        yield


def _compare(here: Path, rounds: int) -> Iterator[tuple[str, float, float]]:
    """Yields the median seconds of rsync and of gpubox. Each starts with no open connection."""
    access = records.everything()[0].access
    remote = Remote(access)
    rsync, there = ["rsync", "-a", "-e", shlex.join(remote.ssh)], f"{remote.alias}:{_THERE}"
    listing = ["sh", "-c", 'find "$0" -type f -printf "%P %s %Ts\\n" | LC_ALL=C sort | md5sum']
    listed_here = partial(subprocess.check_output, [*listing, str(here)], text=True)
    expected = listed_here()

    def timed(command: list[str]) -> float:
        ssh_reuse.retire(access.config)
        # What one side has written must not slow the next down.
        remote.output("sync", seconds=600)
        return seconds_of(command)

    ways: dict[str, tuple[list[str], list[str], Callable[[], object]]] = {
        "push": (
            [*rsync, f"{here}/", there],
            [GPUBOX, "push", f"{here}/", _THERE],
            partial(remote.output, "rm", "-rf", _THERE, seconds=600),
        ),
        "pull": (
            [*rsync, f"{there}/", str(here)],
            [GPUBOX, "pull", f"{_THERE}/", str(here)],
            partial(shutil.rmtree, here),
        ),
    }
    for name, (by_hand, ours, empty) in ways.items():
        for label, prepare in ((name, empty), (f"{name} again", str)):
            sides: list[tuple[list[str], list[float]]] = [(by_hand, []), (ours, [])]
            for number in range(rounds):
                for command, samples in reversed(sides) if number % 2 else sides:
                    prepare()
                    samples.append(timed(command))
                    assert remote.output(*listing, _THERE) == listed_here() == expected
            yield label, median(sides[0][1]), median(sides[1][1])
    shutil.rmtree(here)


def _report(shape: str, here: Path, rounds: int) -> bool:
    """Returns whether the target is missed. With nothing to copy, the ratio is shown and has no target."""
    is_missed = False
    for name, by_hand, ours in _compare(here, rounds):
        target = "" if name.endswith("again") else f"   at most {_MOST}"
        times = f"rsync {by_hand:6.2f} s   gpubox {ours:6.2f} s = {ours / by_hand:.2f}"
        print(f"{shape:<14}{name:<12}{times}{target}", flush=True)
        is_missed |= bool(target) and ours > _MOST * by_hand
    return is_missed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gigabytes", type=float, default=5, help=f"in {_LARGE_FILES} files; 0 leaves them out")
    parser.add_argument("--files", type=int, default=50_000, help=f"of {_SMALL_BYTES} bytes; 0 leaves them out")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    # ext4 has one inode for each 16 kB.
    large_gb, small_gb, is_missed = int(1.1 * options.gigabytes) + 2, int(options.files * 20e-6) + 2, False
    with tempfile.TemporaryDirectory() as folder, job_box(Path(folder), data_gb=max(large_gb, small_gb)) as box:
        (place := box.folder / "laptop").mkdir()
        if options.gigabytes:
            _write_large(place / "set", options.gigabytes)
            is_missed |= _report(f"{options.gigabytes:g} GB", place / "set", options.rounds)
        if options.files:
            with _own_disk(place, small_gb):
                _write_small(place / "set", options.files)
                is_missed |= _report(f"{options.files:,} files", place / "set", options.rounds)
    return int(is_missed)


if __name__ == "__main__":
    sys.exit(main())
