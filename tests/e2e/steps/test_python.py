"""How the python step gets uv on an image that has no pip, before the base step has run."""

from contextlib import closing

import pytest

from tests.rig.package_index import PackageIndex

pytestmark = pytest.mark.slow
HAS_PIP = "python3 -c 'import ensurepip' && echo yes"
AGAIN = "rm -r /opt/gpubox/{tools,envs} /var/lib/gpubox/steps/python/stamp"


def test_it_waits_for_apt_only_if_pip_has_an_index_of_its_own(new_box, cleanup):
    box = new_box(compiler=True)
    guest, plan = box.guest, box.plan(framework="none")
    guest.run("dpkg --purge python3-venv python3.11-venv python3-pip-whl")
    box.up(plan, until="disks")
    assert "installing" not in box.step(plan, "python")
    assert box.ssh("uv --version && uvx --version").returncode == 0
    assert not guest.run(HAS_PIP, check=False)

    index = cleanup.enter_context(closing(PackageIndex()))
    guest.write({"/etc/pip.conf": f"[global]\nindex-url = {index.url}\n"})
    guest.run(AGAIN)
    printed = box.step(plan, "python", ok=False)
    assert "installing python3-venv" in printed and "Could not install uv" in printed
    assert set(index.requests) == {"/simple/uv/"}
