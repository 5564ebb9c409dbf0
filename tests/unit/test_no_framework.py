"""`framework: none`."""

from contextlib import closing

import pytest

from gpubox import steps
from gpubox.core.errors import UserError
from gpubox.planning import locking
from gpubox.planning.plan import make_plan
from gpubox.settings.parse import parse
from tests.rig.package_index import PackageIndex


@pytest.fixture
def plan(tmp_path):
    return lambda **more: make_plan(parse({"cloud": "aws", "size": "g5.xlarge", "framework": "none"} | more), tmp_path)


def test_it_has_a_driver_and_a_python_and_cuda_only_on_request(plan):
    bare = plan()
    assert bare.describe() == "on-demand g5.xlarge (A10G) with ubuntu-24.04, driver 580, Python 3.12, no framework"
    assert set(steps.GRAPH) - set(steps.graph(bare)) == {"cuda", "cudnn"}
    for asking in ({"toolkit": True}, {"cuda": "12.8"}):
        assert steps.step("cuda", plan(**asking), steps.MachineFacts("me")).values["TOOLKIT_URL"]
        assert steps.graph(plan(**asking))["framework"] == ("cuda", "base", "disks")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"cudnn": "9.10"}, "no cuDNN is installed"),
        ({"framework": "none==1"}, "has a version"),
        ({"services": ["digits"]}, "digits trains a net"),
        ({"nodes": 2}, "A cluster's proof"),
        ({"buildFromSource": True}, "build framework none from source"),
    ],
)
def test_what_needs_a_framework_is_refused(plan, settings, message):
    with pytest.raises(UserError, match=message):
        plan(**settings)


def test_packages_are_locked_and_a_framework_among_them_is_left_unproven(plan, cleanup, monkeypatch, tmp_path):
    index = cleanup.enter_context(closing(PackageIndex().add_frameworks()))
    monkeypatch.setenv("UV_DEFAULT_INDEX", index.url)
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv"))
    monkeypatch.setenv("GPUBOX_HOME", str(tmp_path / "home"))
    index.wheel("server", "1", "torch==2.13.0")
    wanted = plan(packages=["server"])
    locked = locking.with_lock(wanted, locking.lock(wanted))
    assert (locked.software["framework"], locked.lock.packages["torch"]) == ("none", "2.13.0")
    (warning,) = locked.warnings
    assert "To have it set up and proven, set framework: torch" in warning
    assert locking.for_box(wanted, locked.lock.software).software == locked.software
