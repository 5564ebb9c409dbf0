"""What compiled packages were built for decides Python, torch, CUDA and the toolkit. The real uv makes each lock."""

import json
import os
import subprocess
from dataclasses import replace

import pytest

from gpubox.core.errors import UserError
from gpubox.environment.lock import Lock
from gpubox.planning import locking, requirements
from gpubox.planning.plan import make_plan
from gpubox.settings.parse import parse
from tests.rig.cache import ROOT
from tests.unit.test_lock import index  # noqa: F401 (a fixture)

LINUX = "linux_x86_64"
SITE = "https://wheels.example.org"


@pytest.fixture
def planned(tmp_path):
    def plan(text, **more):
        (tmp_path / "requirements.txt").write_text(text)
        settings = {"cloud": "aws", "size": "g6.xlarge", "project": ".", "packagesAsOf": "latest", **more}
        return make_plan(parse(settings), tmp_path)

    return plan


@pytest.fixture
def packages(index):  # noqa: F811
    for version in ("2.0.1", "2.3.1", "2.5.1"):
        index.wheel("torch", version)
    index.wheel("numpy", "1.26")
    index.wheel("setuptools", "69")
    return index


@pytest.fixture
def locked(planned, packages):
    def lock(text, previous=None, **more):
        plan = planned(text, **more)
        return locking.with_lock(plan, locking.lock(plan, previous))

    return lock


def software(plan):
    return " ".join(plan.software[key].removeprefix("torch==") for key in ("framework", "cuda", "python"))


@pytest.mark.parametrize(
    ("text", "expected", "has_toolkit"),
    [
        ("torch-cluster==1.6.3+pt23cu118", "2.3.1 11.8 3.12", False),
        ("torch-sparse==0.6.17+pt113cu117", "1.13.1 11.7 3.11", False),
        (f"{SITE}/flash_attn-2.7.3%2Bcu12torch2.5cxx11abiFALSE-cp310-cp310-{LINUX}.whl", "2.5.1 12.4 3.10", False),
        (f"-f {SITE}/whl/torch-2.2.0+cu121.html\ntorch-scatter", "2.2.2 12.1 3.12", False),
        (f"-f {SITE}/mmcv/dist/cu117/torch1.13/index.html\nmmcv", "1.13.1 11.7 3.11", False),
        (f"-f {SITE}/py310_cu121_pyt210/download.html\npytorch3d", "2.1.2 12.1 3.11", False),
        ("flash-attn==2.6.3", "2.4.1 12.1 3.12", True),
        ("flash-attn<2.5.9", "2.3.1 12.1 3.11", True),
        ("mamba-ssm==2.2.4\ncausal-conv1d==1.4.0", "2.3.1 12.1 3.12", True),
        ("bitsandbytes==0.43.1", "2.6.0 12.4 3.12", False),
        ("torchcodec==0.2.1", "2.6.0 12.4 3.12", False),
        ("spconv-cu118", "2.7.1 11.8 3.12", False),
        ("cupy-cuda11x", "2.7.1 11.8 3.12", True),
        ("gsplat", "2.16.0 13.2 3.12", True),
        ("git+https://git.example.org/lab/nvdiffrast.git@v1", "2.16.0 13.2 3.12", True),
    ],
)
def test_the_build_that_a_line_names_decides_the_software(planned, text, expected, has_toolkit):
    plan = planned(f"torch\n{text}")
    assert (software(plan), plan.system_toolkit, plan.resolution.unmet) == (expected, has_toolkit, ())


def test_a_folder_with_cuda_code_gets_the_toolkit_and_code_that_its_nvcc_knows(planned, tmp_path):
    (tmp_path / "kernels").mkdir()
    (tmp_path / "kernels/setup.py").write_text("from setuptools import setup\nsetup(name='k')")
    assert not planned("torch==1.13.1\n./kernels").system_toolkit
    (tmp_path / "kernels/setup.py").write_text("setup(name='k', ext_modules=[CUDAExtension('k', ['k.cu'])])")
    plan = planned("torch==1.13.1\n./kernels")
    assert (plan.system_toolkit, requirements.capability(plan)) == (True, "8.6")


@pytest.mark.parametrize(
    ("condition", "compiled"),
    [("torch", ["kernels"]), ("1: environ['A'] = 'b'\nif 1", ["kernels"]), ("os.getenv('WITH_CUDA')", [])],
)
def test_a_source_archive_with_cuda_code_gets_the_toolkit_unless_that_is_optional(
    packages, locked, condition, compiled
):
    packages.source("kernels", "1", before=f"if {condition}: modules = [CUDAExtension('k', ['k.cu'])]")
    plan = locked("torch\nkernels")
    assert (plan.lock.compiled, plan.system_toolkit) == (compiled, bool(compiled))


def test_a_wheel_that_the_lock_finds_decides_torch_or_gives_way_to_a_pin(packages, locked):
    for build in ("pt23cu121", "pt25cu124"):
        packages.wheel("torch-cluster", f"1.6+{build}", tag=f"cp312-cp312-{LINUX}")
    plan = locked("torch\ntorch-cluster")
    assert (software(plan), plan.system_toolkit, plan.warnings) == ("2.5.1 12.4 3.12", False, [])
    plan = locked("torch==2.3.1\ntorch-cluster")
    assert (plan.lock.packages["torch-cluster"], plan.warnings) == ("1.6+pt23cu121", [])
    with pytest.raises(UserError, match=r"line 2: torch-cluster 1.6\+pt25cu124 cannot work with framework torch==2.8"):
        locked("torch==2.8.0\ntorch-cluster==1.6+pt25cu124")


def test_a_package_gets_the_release_that_was_built_for_the_pinned_torch(packages, locked):
    for version in ("0.1.1", "0.7.0", "0.14.0"):
        packages.wheel("torchcodec", version)
    packages.wheel("player", "1", "torchcodec")
    plan = locked("torch==2.8.0\nplayer")
    assert (plan.lock.packages["torchcodec"], plan.warnings) == ("0.7.0", [])
    clash = "torch==2.8.0\ntorchcodec==0.14.0"
    with pytest.raises(UserError, match=r"is built for torch>=2\.11"):
        locked(clash)
    assert locked(clash, Lock({}, {"torchcodec": "0.14.0"})).lock.packages["torchcodec"] == "0.14.0"


def test_what_must_be_compiled_anyway_has_no_say_in_the_cuda(planned):
    plan = planned("torch==2.13.0\nflash-attn")
    assert (plan.software["cuda"], [demand.key for demand in plan.resolution.unmet]) == ("13.0", ["framework"])


def test_a_package_that_cannot_work_with_another_cuda_beats_one_that_may(planned):
    assert planned("torch==2.13.0\nspconv-cu126\nvllm").software["cuda"] == "13.0"


def test_a_pinned_package_keeps_its_wheel_and_an_open_one_follows_it(packages, locked):
    packages.wheel("mamba-ssm", "2.2.2", "torch")
    for version in ("1.4.0", "1.6.1"):
        packages.wheel("causal-conv1d", version, "torch")
    plan = locked("causal-conv1d\nmamba-ssm==2.2.2")
    assert (software(plan), plan.lock.packages["causal-conv1d"], plan.warnings) == ("2.3.1 12.1 3.12", "1.4.0", [])


def test_a_dependency_decides_the_python_too(packages, locked):
    packages.wheel("flash-attn", "2.5.8", "torch")
    packages.wheel("model", "1", "flash-attn==2.5.8")
    assert software(locked("model")) == "2.3.1 12.1 3.11"


def test_what_compiles_as_it_runs_gets_the_toolkit_but_not_on_a_box_that_had_none(packages, locked):
    packages.wheel("deepspeed", "0.16.0")
    packages.wheel("trainer", "1", "deepspeed")
    plan = locked("torch==2.5.1\ntrainer")
    assert (plan.system_toolkit, plan.lock.compiled) == (True, ["deepspeed"])
    stored = {key: value for key, value in json.loads(plan.lock.as_text()).items() if key != "compiled"}
    old = Lock.from_text(json.dumps(stored))
    assert not locking.with_lock(plan, old).system_toolkit
    assert locking.with_lock(plan, replace(old, packages={"flash-attn": "2.8.3"})).system_toolkit


def test_a_lock_from_pytorchs_own_index_keeps_its_build_and_its_versions(packages, locked, tmp_path):
    packages.wheel("torch", "2.12.0", "bindings>=13")
    for version in ("12.1", "12.2", "13"):
        packages.wheel("bindings", version)
    source = 'source = { registry = "https://download.pytorch.org/whl/cu126" }'
    (tmp_path / "pyproject.toml").write_text('[project]\nname = "p"\nversion = "1"\ndependencies = ["torch", "numpy"]')
    (tmp_path / "uv.lock").write_text(
        'version = 1\nrequires-python = ">=3.12"\n'
        '[[package]]\nname = "p"\nversion = "1"\nsource = { virtual = "." }\ndependencies = [{ name = "torch" }]\n'
        f'[[package]]\nname = "bindings"\nversion = "12.1"\n{source}\n'
        f'[[package]]\nname = "torch"\nversion = "2.12.0+cu126"\n{source}\ndependencies = [{{ name = "bindings" }}]\n'
    )
    plan = locked("")
    assert (software(plan), plan.lock.packages["bindings"]) == ("2.12.0 12.6 3.12", "12.1")


def test_the_main_indexs_build_stands_in_for_a_better_one_only_if_nothing_asks_for_that(locked):
    plan = locked("torch==2.0.1")
    assert (plan.software["cuda"], plan.lock.is_complete) == ("11.7", True)
    assert "CUFFT_INTERNAL_ERROR" in plan.warnings[0]
    assert locked("torch==2.0.1+cu118").software["cuda"] == "11.8"


@pytest.mark.parametrize("torch", ["torch==2.6.0", "torch!=2.7.*,!=2.8.*,!=2.9.*,!=2.10.*"])
def test_jax_takes_the_libraries_that_torch_pins_so_that_both_have_the_gpu(packages, locked, torch):
    packages.wheel("torch", "2.6.0", "nvidia-cudnn-cu12==9.1.0")
    packages.wheel("nvidia-cudnn-cu12", "9.1.0")
    packages.wheel("jax", "0.4.38", "nvidia-cudnn-cu12; extra == 'cuda12'")
    plan = locked(f"jax[cuda12]==0.4.38\n{torch}")
    assert [plan.software[key] for key in ("framework", "cuda", "cudnn")] == ["jax==0.4.38", "12.4", "9.1"]
    assert (plan.lock.torch_backend, plan.warnings) == ("", [])


@pytest.mark.parametrize(("newest", "linked"), [(13, None), (12, "/usr/bin/g++-11"), (9, None)])
def test_nvcc_gets_a_gcc_that_it_accepts(tmp_path, newest, linked):
    """The line is as in crt/host_config.h of CUDA 11.7 to 13.5. This system has GCC 13, and can install only 11."""
    for folder in ("bin", "include/crt"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "include/crt/host_config.h").write_text(f"#if __GNUC__ > {newest}\n")
    script = f"""set -euo pipefail; source '{ROOT}/provision/lib/toolkit.sh'
        gcc() {{ echo 13; }}; refresh_lists() {{ :; }}; can_install() {{ [[ $1 == g++-11 ]]; }}
        install_packages() {{ :; }}; say() {{ echo "$1"; }}; CUDA=12.1 CUDA_HOME=$PWD install_host_compiler"""
    said = subprocess.run(["bash", "-c", script], cwd=tmp_path, check=True, capture_output=True, text=True).stdout
    link = tmp_path / "bin/c++"
    assert (os.readlink(link) if link.is_symlink() else None, "GCC 9 or older" in said) == (linked, newest == 9)
