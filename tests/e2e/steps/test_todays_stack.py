"""Every step of a GPU box, with the real TensorFlow and CUDA wheels."""

from dataclasses import replace

import pytest

from tests.rig import ubuntu
from tests.rig.disks import Disk

AWKWARD = """printf '%s' 'it'"'"'s $(touch ~/ran) `touch ~/ran` "quoted"' > ~/text\n"""
LISTED = "import tensorflow as tf; print(len(tf.config.list_physical_devices('GPU')))"


def with_driver_library(box):
    """From here on TensorFlow is left alone, and finds the T4s if it can load all of its libraries."""
    box.guest.write(ubuntu.libcuda("libnvidia-ml.so.1") | {"/etc/rig/cuda-for-frameworks": ""})
    box.guest.run("rm -f /etc/rig/framework-sees-gpu; ldconfig")


@pytest.mark.slow
def test_every_step_twice_and_then_without_the_stand_in_device(new_box, cleanup):
    disk = Disk(1)
    cleanup.callback(disk.remove)
    box = new_box("ubuntu-24.04", gpu="T4", count=4)
    box.guest.plug(disk.device, "/dev/data")
    box.facts = replace(box.facts, data_devices=("/dev/data",))
    plan = box.plan(cloud="aws", size="g4dn.12xlarge", packages=["tqdm"], systemPackages=["tree"], setup=AWKWARD)
    printed = box.up(plan)
    site = box.guest.root / "opt/gpubox/envs/tensorflow/lib/python3.12/site-packages"
    stamp = box.guest.root / "var/lib/gpubox/steps/framework/stamp"
    by_the_proof = [file.stat().st_mtime > stamp.stat().st_mtime for file in site.rglob("*.pyc")]
    assert sum(by_the_proof) < len(by_the_proof) / 10
    assert printed["proof"].count("passed: trained on") == 4
    assert printed["proof"].count("has the same Python, libraries and devices") == 2
    assert box.ssh("cat text; ls ran").stdout == """it's $(touch ~/ran) `touch ~/ran` "quoted\""""
    # Only the user's own script, which rewrites its file, changes anything.
    assert {line.split()[0] for line in box.changes_on_second_run(plan)} == {"/data/home/gpubox/text"}
    assert "already done" in box.step(plan, "framework")
    headers = "$(python -c 'import sysconfig; print(sysconfig.get_path(\"include\"))')"
    assert box.ssh(f"g++ -fsyntax-only -x c++ -I{headers} -", "#include <Python.h>").returncode == 0

    # The user's packages cannot change the stack.
    older = box.plan(cloud="aws", size="g4dn.12xlarge", packages=["nvidia-cudnn-cu12<9.11"])
    assert "do not resolve" in box.step(older, "packages", ok=False)
    second = box.plan(cloud="aws", size="g4dn.12xlarge", packages=["nvidia-cudnn-cu13"])
    assert "a second nvidia-cudnn" in box.step(second, "packages", ok=False)
    assert "conflict" in box.ssh("pip install tensorflow==2.20.0").stderr.lower()
    assert "conflict" in box.ssh("pip install tensorflow-cpu").stderr.lower()
    assert "conflict" in box.ssh("pip install numpy==2.6.0").stderr.lower()

    # The framework sees no GPU, and the plan has one. The failed steps above have made the proof run again.
    box.guest.run("rm /etc/rig/framework-sees-gpu")
    assert "sees 0 of 4 GPU(s): the driver works, so the framework" in box.step(plan, "proof", ok=False)

    # The real loader finds every library: from a plain command, a login shell and a service.
    with_driver_library(box)
    service = "sudo systemd-run -q --pipe --uid=gpubox /opt/gpubox/env/bin/python"
    assert box.ssh(f'python -; {service} -c "{LISTED}"', LISTED).stdout.split() == ["4", "4"]
    assert box.ssh("sudo -iu gpubox python -", LISTED).stdout.split() == ["4"]
    # A GPU that is listed and cannot compute does not pass.
    assert "failed:" in box.step(box.plan(cloud="aws", size="g4dn.xlarge"), "proof", ok=False)


@pytest.mark.slow
@pytest.mark.parametrize("release", ["2.21.0", "2.16.1"])
def test_a_release_that_cannot_find_its_own_wheels_is_repaired(new_box, release):
    box = new_box("ubuntu-22.04", gpu="T4")
    plan = box.plan(gpu="T4", framework=f"tensorflow=={release}")
    box.up(plan, until="framework")
    with_driver_library(box)
    assert box.ssh("python -", LISTED).stdout.split() == ["1"]
    box.guest.run("find /opt/gpubox/env/lib/python*/site-packages/nvidia -type l -delete")
    assert box.ssh("python -", LISTED).stdout.split() == ["0"]
