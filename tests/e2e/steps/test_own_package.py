"""A project that installs itself, from its own lock file, on a real guest."""

import subprocess
from contextlib import closing

import pytest
from uv import find_uv_bin

from gpubox.planning import locking
from tests.rig.package_index import PackageIndex

pytestmark = pytest.mark.slow

_PYPROJECT = """
[build-system]
requires = ["setuptools"]
build-backend = "{}"
[project]
name = "lab"
version = "1"
requires-python = ">=3.11"
dependencies = ["rig-adapters=={}"]
[[tool.uv.index]]
url = "{}"
"""


def test_it_must_build_and_its_dependencies_must_import(new_box, cleanup):
    index, box = cleanup.enter_context(closing(PackageIndex())), new_box()
    index.wheel("rig-adapters", "1", files={"rig_adapters.py": "from json import Cache"})
    index.wheel("rig-adapters", "2")
    (project := box.folder / "project").mkdir()

    def plan(version, backend="setuptools.build_meta"):
        (project / "pyproject.toml").write_text(text := _PYPROJECT.format(backend, version, index.url))
        subprocess.run([find_uv_bin(), "lock", "-q", "--no-cache"], cwd=project, check=True)
        box.ssh("mkdir -p project/src/lab && touch project/src/lab/__init__.py && cat >project/pyproject.toml", text)
        plan = box.plan(os="debian-12", python="3.11", framework="none", project="project")
        return locking.with_lock(plan, locking.lock(plan))

    assert "passed: your packages import" in box.up(plan(2))["proof"]
    assert "--hash=sha256:" in box.ssh("cat /opt/gpubox/env/gpubox/hashes.txt").stdout
    box.step(broken := plan(1), "packages")
    assert "failed: rig-adapters 1 does not import: ImportError" in box.step(broken, "proof", ok=False)
    assert "its jobs could not import it" in box.step(plan(2, backend="absent"), "packages", ok=False)


def test_the_readmes_folder_is_installed_and_its_script_must_start(new_box):
    box = new_box()

    def plan(**files):
        for name, text in files.items():
            (file := box.folder / "project" / name).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
            box.ssh(f"mkdir -p project/kit && cat >project/{name}", text)
        plan = box.plan(os="debian-12", python="3.11", framework="none", project="project")
        return locking.with_lock(plan, locking.lock(plan))

    setup = "from setuptools import setup\nsetup(name='kit', py_modules=['lab_tools'])"
    files = {"README.md": "pip install -e kit\npython train.py", "kit/setup.py": setup, "kit/lab_tools.py": ""}
    first = plan(**files, **{"requirements.txt": "", "train.py": "import lab_tools, simulator"})
    box.up(first, until="packages")
    assert box.ssh("python -c 'import lab_tools; print(lab_tools.__file__)'").stdout.endswith("kit/lab_tools.py\n")
    assert "failed: train.py cannot start: train.py imports simulator," in box.step(first, "proof", ok=False)
    assert "passed: your packages import" in box.step(plan(**{"train.py": "import lab_tools"}), "proof")
