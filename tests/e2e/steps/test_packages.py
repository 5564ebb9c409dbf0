"""The user's packages on a real guest, beside the real JAX. Those that are made up come from an index on loopback."""

from contextlib import closing
from dataclasses import replace

import pytest

from gpubox.planning import locking
from tests.rig.package_index import PackageIndex
from tests.rig.spoiled_index import SpoiledIndex

PYPROJECT = """
[build-system]
requires = ["setuptools", "setuptools-scm"]
[tool.setuptools_scm]
[project]
name = "lab"
dynamic = ["version"]
dependencies = ["tools"]
"""


def test_the_lock_is_installed_and_imports(new_box, cleanup, monkeypatch):
    index, box = cleanup.enter_context(closing(PackageIndex("me:s3cret"))), new_box()
    monkeypatch.setenv("TOKEN", "s3cret")
    project = box.folder / "project"
    project.mkdir()

    def plan(*lines, lock=True):
        (project / "list.txt").write_text("\n".join([f"-i http://me:${{TOKEN}}@{index.host}/simple", *lines]))
        plan = box.plan(os="debian-12", python="3.11", framework="jax", project="project", requirements="list.txt")
        return locking.with_lock(plan, locking.lock(plan)) if lock else plan

    def version(module):
        return box.ssh(f"python -c 'import {module}; print({module}.VERSION)'").stdout.strip()

    index.wheel("tools", "1")
    (project / "pyproject.toml").write_text(PYPROJECT)
    box.ssh("mkdir project && echo VERSION = 7 >project/lab.py && cat >project/pyproject.toml", PYPROJECT)
    first = plan("-e .", "opencv-python")
    assert first.lock.is_complete
    index.wheel("tools", "2")
    assert "passed: your packages import" in box.up(first)["proof"]
    assert (version("tools"), version("lab")) == ("1", "7")
    assert box.ssh("python -c 'import cv2'").returncode == 0

    # It must be built to be read, and its build imports the framework.
    index.source("kernels", "1", "tools", before="import jax")
    assert "against the installed jax" in box.step(plan("kernels"), "packages")
    assert (box.ssh("python -c 'import kernels'").returncode, box.ssh("python -c 'import cv2'").returncode) == (0, 1)

    index.wheel("broken", "1", files={"broken.py": "import ctypes; ctypes.CDLL('libnowhere.so.1')"})
    box.step(broken := plan("broken"), "packages")
    assert "broken 1 does not import: OSError: libnowhere.so.1" in box.step(broken, "proof", ok=False)

    wrong_hash = plan(f"tools==2 --hash=sha256:{'0' * 64}", lock=False)
    assert "does not have the hash" in box.step(wrong_hash, "packages", ok=False)

    index.wheel("jax-nightly", "1", files={"jax/__init__.py": "VERSION = 'nightly'"})
    assert "jax_nightly overwrote the files of jax" in box.step(plan("jax-nightly"), "packages", ok=False)
    # The lock is for a later patch release than this box has, as on a machine whose Python was not known.
    index.wheel("sieve", "1")
    index.wheel("sieve", "2", python=">=3.11.5")
    last = plan("tools", "sieve")
    last = replace(last, lock=replace(last.lock, python="3.11.9", packages=last.lock.packages | {"sieve": "2"}))
    index.wheel("tools", "3")
    box.step(last, "packages")
    assert (version("sieve"), version("tools")) == ("1", "2")
    assert "passed: trained" in box.step(last, "proof")
    assert not box.guest.run("grep -rl s3cret /opt/gpubox /var/log /var/lib/gpubox /root /home /data", check=False)


@pytest.mark.slow
def test_builds_and_git_lines_follow_the_date_and_an_old_build_gets_an_older_setuptools(new_box, cleanup):
    index, box = cleanup.enter_context(closing(PackageIndex())), new_box()

    def plan(*lines, **more):
        (box.folder / "list.txt").write_text("\n".join([f"--extra-index-url {index.url}", *lines]))
        plan = box.plan(os="debian-12", python="3.11", framework="none", requirements="list.txt", **more)
        return locking.with_lock(plan, locking.lock(plan))

    def built_with(name):
        return box.ssh(f"grep Generator /opt/gpubox/env/lib/*/site-packages/{name}-*.dist-info/WHEEL").stdout

    # Its archive lists no dependency, and its build finds one.
    index.source("rig-speech", "1", "rig-tools", files={"PKG-INFO": "", "rig_speech.egg-info/PKG-INFO": ""})
    index.wheel("rig-tools", "1")
    index.now = "2025-01-01T00:00:00Z"
    index.wheel("rig-tools", "2")
    first = plan("rig-speech", packagesAsOf="2023-06-01")
    assert first.lock.is_complete and "rig-tools" not in first.lock.packages
    box.up(first)
    assert "bdist_wheel (0.40.0)" in built_with("rig_speech")
    assert box.ssh("python -c 'import rig_tools; print(rig_tools.VERSION)'").stdout == "1\n"

    script = """git init -q -b main /tmp/kit && cd /tmp/kit
    echo 'import setuptools; setuptools.setup(name="kit", py_modules=["kit"])' >setup.py
    for year in 2022 2023 2024; do
      echo "print($year)" >kit.py && git add .
      GIT_COMMITTER_DATE=$year-01-01T00:00Z git -c user.name=A -c user.email=a@example.org commit -qm Work
    done"""
    box.ssh("bash", script)
    printed = box.step(plan("kit @ git+file:///tmp/kit@main", packagesAsOf="2023-06-01"), "packages")
    assert "as it was on 2023-06-01" in printed and box.ssh("python -m kit").stdout == "2023\n"

    index.source("rig-listener", "1", before="import pkg_resources")
    assert "building again with setuptools<81" in box.step(plan("rig-listener"), "packages")
    assert "setuptools (80." in built_with("rig_listener")

    # It has the bound opencv-python>=3., which uv refuses in the wheel that it has built.
    box.step(plan("gym==0.21.0", packagesAsOf="2022-12-31"), "packages")
    assert "bdist_wheel" in built_with("gym")

    index.source("rig-boxes", "1", before="import Cython")
    assert "building rig-boxes against the installed cython" in box.step(plan("rig-boxes"), "packages")

    index.source("box2d-kengz", "99", before="import subprocess; subprocess.run(['swig', '-version'], check=True)")
    assert "installing swig" in box.step(plan("box2d-kengz==99"), "packages")
    assert "setuptools" in built_with("box2d_kengz")


@pytest.mark.slow
def test_pip_installs_the_dated_lock_on_a_python_that_is_too_old_for_uv(new_box):
    box = new_box()
    plan = box.plan(os="debian-12", python="3.7", framework="none", packages=["requests"], packagesAsOf="2021-06-01")
    box.up(locking.with_lock(plan, locking.lock(plan)))
    assert {"requests==2.25.1", "idna==2.10"} <= set(box.ssh("pip freeze").stdout.split())


@pytest.mark.slow
def test_a_package_with_gpu_code_for_another_cuda_is_named(new_box, cleanup):
    index, box = cleanup.enter_context(closing(PackageIndex())), new_box("ubuntu-24.04", gpu="T4")
    index.wheel("decoder", "1", files={"decoder.py": "", "decoder.libs/kernels.so": "\0libcublas.so.11\0"})
    (box.folder / "list.txt").write_text(f"--extra-index-url {index.url}\ndecoder")
    printed = box.up(box.plan(os="ubuntu-24.04", gpu="T4", framework="jax", requirements="list.txt"))
    assert "decoder 1 may not use the GPU: it names libcublas.so.11" in printed["proof"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("gives_times", "settings"),
    [
        (True, {"framework": "jax", "services": ["tensorboard"]}),
        (False, {"framework": "jax", "services": ["tensorboard"]}),
        (True, {"framework": "chainer"}),
        (True, {"framework": "tensorflow==1.15.5"}),
    ],
    ids=["with times", "without times", "from source", "with pip"],
)
def test_a_box_with_no_lock_takes_no_release_from_after_the_tested_date(new_box, cleanup, gives_times, settings):
    index = cleanup.enter_context(closing(SpoiledIndex(gives_times)))
    box = new_box(before_boot=lambda guest: guest.write(index.settings))
    assert "passed: trained" in box.up(box.plan(**settings))["proof"]
    assert any(path.startswith("/simple/numpy") for path in index.requests)
    assert not any(path.startswith("/files/") for path in index.requests if not path.endswith(".metadata"))


@pytest.mark.slow
def test_of_packages_that_write_one_module_the_listed_one_has_it_alone(new_box, cleanup):
    index, box = cleanup.enter_context(closing(PackageIndex())), new_box(compiler=True)
    index.wheel("opencv-python-headless", "99", files={"cv2/__init__.py": "BUILD = 'listed'"})
    index.wheel("opencv-contrib-python-headless", "99", files={"cv2/__init__.py": "BUILD = 'other'", "cv2/more.py": ""})
    index.wheel("rig-eyes", "1", "opencv-contrib-python-headless==99")

    def plan(*lines):
        (box.folder / "list.txt").write_text("\n".join([f"--extra-index-url {index.url}", *lines]))
        plan = box.plan(os="debian-12", python="3.11", framework="none", requirements="list.txt")
        return locking.with_lock(plan, locking.lock(plan))

    look = "python -c 'import cv2, pkgutil; print(cv2.BUILD, *pkgutil.iter_modules(cv2.__path__))'"
    box.up(plan("opencv-python-headless==99", "rig-eyes"), until="packages")
    assert box.ssh(look).stdout == "listed\n"
    box.step(plan("opencv-python-headless==99"), "packages")
    assert box.ssh(look).stdout == "listed\n"


@pytest.mark.slow
def test_wheels_get_the_libraries_of_the_system_that_they_link_and_no_others(new_box, cleanup):
    index, box = cleanup.enter_context(closing(PackageIndex())), new_box(compiler=True)
    index.wheel("rig-draws", "1", files={"rig_draws.libs/libcairo-0.so.2": "\0libXrender.so.1\0"})
    (box.folder / "list.txt").write_text(f"--extra-index-url {index.url}\nrig-draws\npyqt5==5.15.11")
    plan = box.plan(os="debian-12", python="3.11", framework="none", requirements="list.txt")
    box.up(locking.with_lock(plan, locking.lock(plan)), until="packages")
    libraries = box.guest.run("ldconfig -p")
    assert "libXrender.so.1" in libraries and "libSM.so.6" not in libraries
    assert box.ssh("python -c 'import PyQt5.QtWidgets'").returncode == 0
