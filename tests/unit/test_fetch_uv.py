"""The box's Python fetches uv from an index on loopback."""

import os
import subprocess
import sys
from contextlib import closing

import pytest

from gpubox.core import paths
from tests.rig.package_index import PackageIndex

PROGRAMS = {f"uv-1.2.3.data/scripts/{name}": f"#!/bin/sh\necho {name}\n" for name in ("uv", "uvx")}


@pytest.fixture
def index():
    with closing(PackageIndex()) as index:
        index.wheel("uv", "1.2.30", tag="py3-none-manylinux_2_17_x86_64")
        index.wheel("uv", "1.2.3", tag="py3-none-manylinux_2_17_aarch64")
        index.wheel("uv", "1.2.3", tag="py3-none-musllinux_1_1_x86_64")
        index.sha256 = index.wheel("uv", "1.2.3", tag="py3-none-manylinux_2_17_x86_64", files=PROGRAMS)
        yield index


@pytest.fixture
def fetch(index, tmp_path):
    # This computer's own pip may have settings, which are not those of the box.
    script = (paths.provision() / "fetch_uv.py").read_text().replace('"/etc/', f'"{tmp_path}/etc/')

    def run(url=index.url, sha256=index.sha256, **variables):
        words = [sys.executable, "-I", "-", url, "1.2.3", sha256, tmp_path / "tools/bin"]
        environment = {"HOME": str(tmp_path), "PIP_NO_CACHE_DIR": "1", "PIP_CERT": os.devnull, **variables}
        return subprocess.run(words, input=script, env=environment, text=True, capture_output=True).returncode

    return run


def test_it_unpacks_the_programs_of_this_release_for_this_machine(fetch, tmp_path):
    assert fetch() == 0
    assert [subprocess.check_output([tmp_path / "tools/bin" / name]) for name in ("uv", "uvx")] == [b"uv\n", b"uvx\n"]


def test_a_wheel_with_another_checksum_is_not_unpacked_and_not_left_to_pip(fetch, tmp_path):
    assert fetch(sha256="0" * 64) == 3
    assert not (tmp_path / "tools").exists()


def test_an_index_that_lacks_it_is_left_to_pip(fetch, index):
    index.files.clear()
    assert fetch() == 1


def test_it_goes_through_the_proxy(fetch, index):
    fetch(url="http://127.0.0.1:9/simple", http_proxy=f"http://{index.host}")
    assert index.requests == ["http://127.0.0.1:9/simple/uv/"]


@pytest.mark.parametrize("file", ["etc/pip.conf", "etc/xdg/pip/pip.conf", ".pip/pip.conf", ".config/pip/pip.conf"])
@pytest.mark.parametrize("key", ["index-url", "proxy", "timeout"])
def test_a_pip_that_is_told_where_to_go_is_not_passed_over(fetch, index, tmp_path, file, key):
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_text(f"[global]\n{key} = 9\n")
    assert (fetch(), bool(index.requests)) == ((0, True) if key == "timeout" else (1, False))


def test_nor_is_one_that_is_told_by_a_variable(fetch, index):
    assert (fetch(PIP_INDEX_URL="http://127.0.0.1:9"), index.requests) == (1, [])
