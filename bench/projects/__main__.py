"""Installs public repositories through gpubox and by hand, tries each on the CPU, and prints the score.

Usage: tests/rig/run.sh .venv/bin/python -m bench.projects [--results FILE] [PART_OF_A_NAME | GROUP]...
It needs the package registries and 35 GB of disk, and no account. --lock and --times install nothing.
"""

import argparse
import json
import signal
import subprocess
import tempfile
from dataclasses import asdict
from pathlib import Path

from bench.projects import locking, machine, repositories, score, verdicts
from bench.projects.repositories import Repository
from bench.projects.score import SIDES, Results
from bench.projects.verdicts import Verdict


def lock_only(repository: Repository, with_packages: bool) -> None:
    verdict = Verdict()
    with verdicts.clone_of(repository) as project:
        plan = verdicts.plan_of(project, verdict)
        print(f"{repository.name}: {verdict.software or verdict.failures['plan']} {verdict.needs or ''}", flush=True)
        for warning in plan.warnings if plan else ():
            print(f"  warning: {warning}")
        if plan and plan.lock and with_packages:
            print(" ", *(f"{name}=={version}" for name, version in plan.lock.packages.items()))


def time_locks(chosen: list[Repository]) -> None:
    timed = []
    for repository in chosen:
        with verdicts.clone_of(repository) as project:
            timed.append(locking.seconds(project))
        print(f"{repository.name}: {timed[-1]}", flush=True)
    print(*score.lock_times(timed), sep="\n")


def load(file: Path) -> Results:
    """A later line replaces an earlier one."""
    rows = map(json.loads, file.read_text().splitlines() if file.exists() else [])
    return {(name, side): Verdict(**verdict) for name, side, verdict in rows}


def run(due: list[tuple[Repository, str]], file: Path) -> None:
    commit = subprocess.check_output(["git", "describe", "--always", "--dirty"], cwd=Path(__file__).parent, text=True)
    # The guest must be removed, however the run ends.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    logs = file.with_suffix(".logs")
    logs.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, machine.started(Path(folder)) as box:
        for repository, side in due:
            if side == "gpubox":
                verdict = verdicts.through_gpubox(repository, box)
            else:
                verdict = verdicts.by_hand(repository, box)
            verdict.commit = commit.strip()
            (logs / f"{repository.name.replace('/', '--')}.{side}.log").write_text(box.log)
            with file.open("a") as results:
                print(json.dumps([repository.name, side, asdict(verdict)]), file=results)
            outcome = verdict.failures or "works"
            print(f"{repository.name}, {side}, {verdict.seconds:.0f} s: {verdict.software} {outcome}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--results", type=Path, default=Path(tempfile.gettempdir(), "gpubox-projects.jsonl"))
    parser.add_argument("--again", action="store_true", help="also try what the results file has already")
    parser.add_argument("--side", choices=SIDES, help="try only this side")
    parser.add_argument("--times", action="store_true", help="only time a cold and a warm lock")
    parser.add_argument("--lock", action="store_true", help="only lock, and print the plan")
    parser.add_argument("--packages", action="store_true", help="with --lock, print every package too")
    parser.add_argument("--clone", type=Path, metavar="FOLDER", help="only rebuild the repositories, in this folder")
    parser.add_argument("--real", type=Path, metavar="FOLDER", help="use the real repositories in FOLDER/OWNER/NAME")
    options = parser.parse_args()
    # Repositories of one age share their builds of the framework, which the cache then still has.
    chosen = sorted(repositories.load(options.names, options.real), key=lambda each: each.worked_on.split()[-8:][0])
    if not chosen:
        parser.error(f"{repositories.RECORDED} has no repository of such a name.")
    if options.times:
        time_locks(chosen)
        return
    if options.clone or options.lock:
        for each in chosen:
            if options.clone:
                print(repositories.rebuild(each, options.clone / each.name.replace("/", "--")))
            else:
                lock_only(each, options.packages)
        return
    done = {} if options.again else load(options.results)
    sides = [options.side] if options.side else SIDES
    if due := [(each, side) for side in sides for each in chosen if (each.name, side) not in done]:
        run(due, options.results)
    print(*score.report(chosen, load(options.results)), sep="\n")


if __name__ == "__main__":
    main()
