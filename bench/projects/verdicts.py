"""Tries one repository through gpubox or by hand."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from unittest.mock import patch

from bench.projects import locking
from bench.projects.machine import Failed, Machine
from bench.projects.repositories import Repository, clone
from gpubox.core.errors import UserError
from gpubox.planning.plan import Plan


@dataclass
class Verdict:
    #: The reason for each stage that failed: plan, install, call, soundness or proof.
    failures: dict[str, str] = field(default_factory=dict)
    #: What the plan needs from a host that is no package registry.
    needs: list[str] = field(default_factory=list)
    software: str = ""
    seconds: float = 0
    #: The commit of gpubox.
    commit: str = ""

    @property
    def is_undetected(self) -> bool:
        """Whether it is broken, and yet passes both the plan and the proof."""
        return bool(self.failures) and not self.failures.keys() & {"plan", "install", "proof"}

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        start = time.monotonic()
        try:
            yield
        except (Failed, UserError) as error:
            self.failures[name] = " ".join(str(error).split())
        self.seconds = round(self.seconds + time.monotonic() - start, 1)


@contextmanager
def clone_of(repository: Repository) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, GPUBOX_HOME=f"{folder}/home"):
        yield clone(repository, Path(folder))


def plan_of(project: Path, verdict: Verdict) -> Plan | None:
    with verdict.stage("plan"):
        plan = locking.locked(project)
        if build := locking.torch_index(plan):
            verdict.needs.append(f"PyTorch's index, for {build}")
            plan = locking.with_public_build(project, plan)
        if plan.system_toolkit:
            verdict.needs.append("NVIDIA's toolkit")
        verdict.software = "{framework}, CUDA {cuda}, Python {python}".format(**plan.software)
        assert plan.lock
        verdict.software += f", as of {plan.lock.as_of or 'today'}" + (
            "" if plan.lock.is_complete else ", partly locked"
        )
        return plan
    return None


def through_gpubox(repository: Repository, machine: Machine) -> Verdict:
    verdict, machine.log = Verdict(), ""
    with clone_of(repository) as project:
        if not (plan := plan_of(project, verdict)):
            return verdict
        with verdict.stage("install"):
            if hosts := locking.other_hosts(plan):
                verdict.needs += hosts
                raise Failed(f"It was not tried, since it needs {', '.join(hosts)}.")
            machine.install(plan, project)
        if not verdict.failures:
            assert plan.resolution.gpu
            _try_out(repository, machine, verdict, plan.resolution.gpu.cc)
            with verdict.stage("proof"):
                machine.prove(plan)
    return verdict


def by_hand(repository: Repository, machine: Machine) -> Verdict:
    with clone_of(repository) as project:
        for python in repository.pythons:
            verdict = Verdict(software=f"Python {python}")
            with verdict.stage("install"):
                machine.install_by_hand(repository, project, python)
            if not verdict.failures:
                break
    if not verdict.failures:
        _try_out(repository, machine, verdict, "8.9")
    return verdict


def _try_out(repository: Repository, machine: Machine, verdict: Verdict, capability: str) -> None:
    with verdict.stage("call"):
        machine.call(repository)
    with verdict.stage("soundness"):
        machine.check_soundness(repository, capability)
