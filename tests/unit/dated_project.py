"""A project with a history, and an index on loopback whose releases have dates. The locks use the real uv and git."""

from contextlib import closing

import pytest

from gpubox.environment import imported
from gpubox.planning import locking
from gpubox.planning.plan import make_plan
from gpubox.settings.parse import parse
from tests.rig.package_index import PackageIndex
from tests.rig.repository import Repository

LIST, LINUX = "requirements.txt", "manylinux_2_17_x86_64"
TORCHES = {2022: "1.13.0", 2023: "2.0.1", 2024: "2.2.2", 2025: "2.7.1", 2026: "2.13.0"}


@pytest.fixture
def index(cleanup, monkeypatch, tmp_path):
    """Each 1 February brings a release of each package. Most have the year for their version."""
    index = cleanup.enter_context(closing(PackageIndex()))
    for year, torch in TORCHES.items():
        index.now = f"{year}-02-01T00:00:00Z"
        index.wheel("torch", torch, f"sympy>={year}")
        for name in ("pip", "sympy", "models", "adapters", "arrays"):
            index.wheel(name, str(year))
        index.wheel("setuptools", str(year - 1960))
    index.now = "2022-01-01T00:00:00Z"
    index.wheel("numpy", "1.26")
    index.now = "2026-02-01T00:00:00Z"
    index.use_for_locks(monkeypatch, tmp_path)
    return index


@pytest.fixture
def paper(tmp_path):
    return Repository(tmp_path / "paper").commit("2023-06-01", {LIST: "torch\nmodels\nadapters\n"})


@pytest.fixture
def locked(tmp_path, index, paper):
    def lock(previous=None, **more):
        imported._code.cache_clear()
        plan = make_plan(parse({"cloud": "aws", "size": "g5.xlarge", "project": "paper", **more}), tmp_path)
        return locking.with_lock(plan, locking.lock(plan, previous))

    return lock


def versions(plan, *names):
    return [plan.lock.packages.get(name) for name in names]
