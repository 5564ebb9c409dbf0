"""The lock, made by the real uv from an index on loopback."""

from contextlib import closing

import pytest
import yaml

from gpubox import catalog
from gpubox.core.errors import UserError
from gpubox.planning import locking
from gpubox.planning.plan import make_plan
from gpubox.settings.parse import parse
from gpubox.steps import packages
from tests.rig.cache import ROOT
from tests.rig.package_index import PackageIndex

LINUX = "manylinux_2_17_x86_64"
AFTER_THE_TEST = f"{catalog.tested().date}T00:00:01Z"


@pytest.fixture
def index(cleanup, monkeypatch, tmp_path):
    index = cleanup.enter_context(closing(PackageIndex().add_frameworks()))
    index.use_for_locks(monkeypatch, tmp_path)
    return index


@pytest.fixture
def locked(tmp_path, index):
    def lock(text, previous=None, **more):
        (tmp_path / "list.txt").write_text(text)
        plan = make_plan(parse({"cloud": "aws", "size": "g5.xlarge", "requirements": "list.txt", **more}), tmp_path)
        return locking.with_lock(plan, locking.lock(plan, previous))

    return lock


def test_a_project_that_lists_flax_and_imports_jax_gets_it_although_it_lists_tensorflow(tmp_path):
    (tmp_path / "requirements.txt").write_text("tensorflow\nflax")
    for name, module in (("data", "tensorflow"), ("train", "jax"), ("model", "flax")):
        (tmp_path / f"{name}.py").write_text(f"import {module}")
    plan = make_plan(parse({"cloud": "aws", "size": "g6.xlarge", "project": "."}), tmp_path)
    assert plan.resolution.framework.name == "jax"


def test_a_framework_that_is_only_a_dependency_gives_way_to_the_newest_release(index, locked):
    index.wheel("server", "1", "torch")
    index.wheel("server", "2", "engine")
    index.wheel("engine", "1", "torch==2.13.0")
    for text in ("server", "torch\nserver"):
        plan = locked(text)
        assert (plan.software["framework"], plan.lock.packages["server"]) == ("torch==2.13.0", "2")
        assert plan.lock.is_complete and not plan.warnings
    (warning,) = locked("server", framework="torch==2.16.0").warnings
    assert "holds server back at 1" in warning and "framework: torch==2.13.0" in warning
    (warning,) = locked("server\ntorch==2.16.0").warnings
    assert "holds server back at 1. server 2 goes with torch==2.13.0" in warning
    with pytest.raises(UserError, match=r"(?s)list.txt, line 1: server==2.*torch==2.13.0.*server==1"):
        locked("server==2", framework="torch==2.16.0")


def test_the_framework_gives_way_to_a_pin_on_what_it_needs(index, locked):
    index.wheel("numpy", "1.26")
    assert locked("numpy<2").software["framework"] == "tensorflow==2.20.0"


def test_a_release_that_is_known_to_break_tensorflow_stays_out_only_beside_it(index, locked):
    index.wheel("numpy", "2.6.0", tag=f"py3-none-{LINUX}")
    assert locked("").lock.packages["numpy"] == "2.5.5"
    assert locked("numpy", framework="tensorflow==2.20.0").lock.packages["numpy"] == "2.5.5"
    assert locked("tensorflow", framework="torch").lock.packages["numpy"] == "2.5.5"
    assert locked("numpy", framework="torch").lock.packages["numpy"] == "2.6.0"
    with pytest.raises(UserError, match=r"(?s)line 1: numpy==2.6.0.*cannot be imported.*write numpy==2.5.5"):
        locked("numpy==2.6.0")


def test_a_bound_that_an_old_framework_needs_is_not_blamed_on_the_user(index, locked):
    index.wheel("torch", "2.0.1")
    with pytest.raises(UserError, match="gpubox itself asks for numpy<2, which this release of the framework"):
        locked("torch==2.0.1\nnumpy>=2", python="3.11")


def test_an_old_pin_gets_a_python_that_it_has_a_wheel_for(index, locked):
    index.wheel("numpy", "1.23", tag=f"cp310-cp310-{LINUX}")
    index.source("numpy", "1.23")
    plan = locked("numpy==1.23\ntorch==2.9.1")
    assert (plan.software["python"], plan.lock.is_complete) == ("3.10", True)
    assert 'python: "3.10"' in locked("numpy==1.23\ntorch==2.9.1", python="3.12").warnings[0]


def test_nothing_is_built_and_no_release_is_skipped_for_want_of_a_wheel(index, locked, tmp_path):
    index.wheel("options", "1")
    index.source("options", "2", before=f"open({str(tmp_path / 'built')!r}, 'w')")
    plan = locked("options")
    assert (plan.lock.packages["options"], plan.lock.is_complete) == ("2", False)
    assert "before their dependencies are known: options" in plan.warnings[0]
    assert not (tmp_path / "built").exists()


def test_torchaudio_is_paired_and_another_build_of_the_framework_stays_out(index, locked):
    index.wheel("torchaudio", "2.9.1", "torch==2.9.1")
    index.wheel("torchaudio", "2.11.0")
    assert locked("torchaudio", framework="torch==2.9.1").lock.packages["torchaudio"] == "2.9.1"
    index.wheel("models", "1", "tensorflow-cpu")
    index.wheel("tensorflow-cpu", "2.22.1")
    assert "tensorflow-cpu" not in locked("models").lock.packages


def test_only_the_frameworks_own_libraries_may_not_come_twice(index, locked):
    for name in ("nvidia-cutlass-dsl-libs-cu12", "nvidia-cutlass-dsl-libs-cu13"):
        index.wheel(name, "1")
    index.wheel("both", "1", "nvidia-cutlass-dsl-libs-cu12", "nvidia-cutlass-dsl-libs-cu13")
    assert locked("both\ntorch==2.16.0").lock.is_complete
    with pytest.raises(UserError, match=r"a second nvidia-cudnn.*\n.*Take out what asks for CUDA 12"):
        locked("nvidia-cudnn-cu12\ntorch==2.16.0")


def test_torch_as_a_second_framework_is_for_the_cpu_and_the_plan_says_so(locked):
    plan = locked("torch", framework="tensorflow")
    assert plan.lock.torch_backend == "cpu" and "nvidia-cudnn-cu13" not in plan.lock.packages
    assert "set framework: torch" in plan.warnings[0]


def test_a_wrong_name_a_clash_and_a_wrong_hash_name_their_line(index, locked):
    right = index.wheel("six", "1")
    index.wheel("six", "2")
    index.wheel("old", "1", "six<2")
    assert locked(f"six==1 --hash=sha256:{right}").lock.packages["six"] == "1"
    for text, message in (
        ("six\nsixx", r"line 2: sixx\nCheck the name"),
        ("old\nsix==2", r"write six==1 \(list.txt, line 2\)"),
        (f"six==2 --hash=sha256:{right}", "line 1: no file of six==2"),
    ):
        with pytest.raises(UserError, match=message):
            locked(text)


def test_the_lock_is_cached_and_an_added_package_moves_no_other(index, locked):
    index.wheel("six", "1")
    index.wheel("tqdm", "1")
    first = locked("six").lock
    index.wheel("six", "2")
    index.requests.clear()
    assert locked("# a comment\nsix").lock == first and not index.requests
    assert locked("six\ntqdm", previous=first).lock.packages == first.packages | {"tqdm": "1"}


@pytest.mark.parametrize("way", ["inline", "variable", "setting", "netrc"])
def test_a_private_index_is_used_beside_the_main_one(index, locked, cleanup, monkeypatch, tmp_path, way):
    private = cleanup.enter_context(closing(PackageIndex("me:s3cret")))
    private.wheel("lab-tools", "1", "numpy")
    index.wheel("lab-tools", "2")
    login, more = {"inline": "me:s3cret@", "netrc": ""}.get(way, "me:${TOKEN}@"), {}
    text = f"--index-url http://{login}{private.host}/simple\nlab-tools"
    if way == "variable":
        with pytest.raises(UserError, match="line 1: the variable TOKEN is not set"):
            locked(text)
        monkeypatch.setenv("TOKEN", "wr0ng")
        with pytest.raises(UserError, match="login") as refusal:
            locked(text)
        assert "wr0ng" not in str(refusal.value)
        monkeypatch.setenv("TOKEN", "s3cret")
    elif way == "setting":
        more = {"env": {"TOKEN": "s3cret"}}
    elif way == "netrc":
        (tmp_path / "netrc").write_text("machine 127.0.0.1 login me password s3cret")
        monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    lock = locked(text, **more).lock
    assert (lock.packages["lab-tools"], lock.is_complete) == ("1", True)
    assert not any("s3cret" in file.read_text() for file in (tmp_path / "home").rglob("*") if file.is_file())


def test_what_cannot_be_locked_gets_a_warning_and_is_tried_again(index, locked):
    assert "could not be locked" in locked("--extra-index-url http://127.0.0.1:9/simple\nsix").warnings[0]
    assert "Python is 2.7" in locked("six", size="p2.xlarge", framework="tensorflow==0.12.1", python="2.7").warnings[-1]
    index.wheel("six", "1")
    lock = locked("six\ntorch==2.9.1+cu126").lock
    assert (lock.packages["six"], lock.is_complete, lock.is_final) == ("1", False, False)


def test_a_pin_of_a_constraints_file_that_is_in_the_way_is_named(index, locked, tmp_path):
    index.wheel("six", "1")
    index.wheel("six", "2")
    index.wheel("new", "1", "six>=2")
    (tmp_path / "pins.txt").write_text("six==1")
    with pytest.raises(UserError, match=r"pins.txt, line 1: six==1"):
        locked("-c pins.txt\nnew")


@pytest.mark.parametrize(
    ("os", "python", "expected"),
    [("debian-12", "3.11", "1"), ("ubuntu-24.04", "3.12", "3"), ("ubuntu-24.04", "3.11", "2")],
)
def test_the_lock_is_for_the_patch_release_that_the_box_gets(index, locked, os, python, expected):
    for version, needed in enumerate(("3.11.2", "3.11.5", "3.12.3", "3.12.4"), start=1):
        index.wheel("sieve", str(version), python=f">={needed}")
    index.wheel("client", "1", "backport; python_full_version < '3.11.3'")
    index.wheel("backport", "1")
    packages = locked("sieve\nclient", os=os, python=python).lock.packages
    assert (packages["sieve"], "backport" in packages) == (expected, os == "debian-12")


def test_a_project_that_needs_a_later_patch_than_the_os_has_is_locked_for_one(index, locked, tmp_path):
    index.wheel("sieve", "1")
    index.wheel("sieve", "2", python=">=3.11.5")
    (tmp_path / "pyproject.toml").write_text(
        '[project]\nname = "lab"\nversion = "1"\nrequires-python = ">=3.11.4,<3.12"\ndependencies = ["sieve"]'
    )
    assert locked("", requirements="pyproject.toml", os="debian-12").lock.packages["sieve"] == "2"


@pytest.mark.parametrize("gives_times", [True, False])
def test_what_gpubox_chooses_takes_no_later_release_and_the_users_own_packages_do(index, locked, gives_times):
    ours = ("numpy", "pip", "ipykernel", "soupsieve", "tensorboard", "aiohttp")
    index.wheel("ipykernel", "4", "soupsieve")
    index.wheel("ray", catalog.ray().version, "aiohttp; extra == 'default'")
    for name in ("soupsieve", "tensorboard", "aiohttp", "mine", "helper"):
        index.wheel(name, "1")
    settings = {"services": ["jupyter", "tensorboard"], "nodes": 2}
    before = locked("", **settings).lock.packages

    index.now = AFTER_THE_TEST
    for name in (*ours, "helper"):
        index.wheel(name, "900")
    index.wheel("mine", "2", "helper", "soupsieve")
    if not gives_times:
        index.times = dict.fromkeys(index.times)
    plan = locked("soupsieve\nmine", **settings)
    assert plan.lock.packages == before | {"mine": "2", "helper": "900", "soupsieve": "900"}
    assert plan.lock.is_complete and not plan.warnings


def test_a_users_package_gets_the_later_release_that_it_needs_and_the_box_then_keeps_it(index, locked):
    index.wheel("mine", "1", "numpy")
    index.now = AFTER_THE_TEST
    index.wheel("mine", "2", "tensorboard>=2", "setuptools>=900")
    for name, version in (("setuptools", "900"), ("pip", "900"), ("tensorboard", "2")):
        index.wheel(name, version)
    first = locked("setuptools\nmine", framework="torch").lock
    assert [first.packages[name] for name in ("mine", "setuptools", "pip")] == ["2", "900", "25"]
    index.wheel("setuptools", "901")
    assert locked("", first, framework="torch").lock.packages["setuptools"] == "900"


def test_a_kept_version_that_no_longer_fits_gives_way_to_the_tested_one(index, locked):
    index.wheel("pip", "26", python=">=3.12")
    first = locked("").lock
    index.now = AFTER_THE_TEST
    index.wheel("pip", "900")
    assert (first.packages["pip"], locked("", first, python="3.11").lock.packages["pip"]) == ("26", "25")


def test_a_framework_that_is_newer_than_the_date_leaves_the_rest_as_tested(index, locked):
    index.wheel("pip", tested := catalog.tested().index["pip"])
    index.now = AFTER_THE_TEST
    index.wheel("pip", "900")
    index.wheel("torch", "2.90.0")
    packages = locked("", framework="torch==2.90.0").lock.packages
    assert (packages["torch"], packages["pip"]) == ("2.90.0", tested)


def test_a_shipped_stacks_packages_are_as_tested_while_the_user_keeps_them_all(index, locked):
    shipped = yaml.safe_load((ROOT / "stacks/Pulumi.aws-p2.yaml").read_text())["config"]["packages"]
    for version in ("1", "900"):
        for name in (*shipped, "mine"):
            index.wheel(name, version)
        index.now = AFTER_THE_TEST
    packages = locked("mine", packages=shipped).lock.packages
    assert ({packages[name] for name in shipped}, packages["mine"]) == ({"1"}, "900")
    assert locked("", packages=shipped[:1]).lock.packages[shipped[0]] == "900"


def test_condas_programs_are_told_from_its_python_packages(index, locked, tmp_path):
    for name in ("muscle", "huggingface-hub"):
        index.wheel(name, "1")

    def lock(channel):
        (tmp_path / "a.yml").write_text(f"channels: [{channel}]\ndependencies:\n- sox\n- huggingface_hub\n- muscle")
        return locked("", requirements="a.yml")

    plan = lock("conda-forge, bioconda")
    assert packages.values(plan)["PROGRAMS"] == ["sox", "bioconda::muscle"]
    assert plan.lock.packages["huggingface-hub"] == "1" and "muscle" not in plan.lock.packages
    with pytest.raises(UserError, match=r"line 5: .*conda's muscle"):
        lock("conda-forge")


def test_a_conda_pin_gives_way_to_the_pip_list_within_its_major_release(index, locked, tmp_path):
    for version in ("1.2.0", "1.4.0", "2.0.0"):
        index.wheel("scipy", version)
    index.wheel("fitter", "1", "scipy>=1.3")
    index.wheel("fitter", "2", "scipy>=2")
    (tmp_path / "a.yml").write_text("dependencies: [pytorch, scipy=1.2.0, pip: [fitter==1]]")
    plan = locked("", requirements="a.yml")
    assert plan.lock.packages["scipy"] == "1.4.0" and "scipy~=1.2\n" in packages.files(plan)["requirements"]
    assert ["conda's scipy==1.2.0.*" in text and "gets 1.4.0" in text for text in plan.warnings] == [True]
    (tmp_path / "a.yml").write_text("dependencies: [pytorch, scipy=1.2.0, pip: [fitter==2]]")
    with pytest.raises(UserError, match="do not resolve"):
        locked("", requirements="a.yml")
