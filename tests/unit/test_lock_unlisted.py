"""What the lock adds to a project's list, by its code and its README."""

# ruff: noqa: F811 (the fixtures are imported)

from dataclasses import replace

import pytest

from gpubox.core.errors import UserError
from gpubox.planning import locking
from gpubox.steps import packages as step
from tests.unit.dated_project import LINUX, LIST, index, locked, paper, versions  # noqa: F401


@pytest.mark.slow
def test_well_known_imports_that_no_file_lists_are_added_as_of_the_date(locked, index, paper):
    for year in (2023, 2024):
        index.now = f"{year}-01-01T00:00:00Z"
        for name in ("einops", "pyyaml", "datasets", "seaborn", "wandb", "strange"):
            index.wheel(name, str(year))
    index.now = "2022-01-01T00:00:00Z"
    index.wheel("timm", "1", "models<2023")
    code = "import einops\nfrom yaml import load\nimport datasets\nimport strange\nimport timm\nif 0:\n  import wandb"
    paper.commit("2023-06-02", {"train.py": code, "datasets/own.py": "", "tests/plot.py": "import seaborn"})
    plan = locked()
    assert (plan.lock.imported, versions(plan, "einops", "models")) == (["einops", "pyyaml"], ["2023", "2023"])
    assert "gets einops, pyyaml, which" in plan.warnings[0] and "need timm, which" in plan.warnings[1]
    assert "pyyaml" in step.files(plan)["requirements"].split()
    paper.commit("2026-01-01", {"README.md": "Run `pip install -i https://example.invalid strange`."})
    assert "strange" not in locked().lock.packages
    paper.commit("2026-01-02", {"README.md": "Run `pip install -U arrays 'Strange>=1'`."})
    assert versions(locked(), "strange", "arrays") == ["2023", None]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "text", "version"),
    [
        ("README.md", "Then run `pip install 'arrays==2022'`.", "2022"),
        ("README.md", "pip install arrays==1999", "2023"),
        ("requirements-train.txt", "arrays<2023  # for training\nunused", "2022"),
        ("requirements-train.txt", "--index-url https://example.invalid\narrays", None),
    ],
)
def test_an_unlisted_import_gets_the_version_that_the_authors_name_elsewhere(locked, paper, file, text, version):
    paper.commit("2023-06-02", {"train.py": "import arrays", file: text})
    assert versions(locked(), "arrays") == [version]


def test_an_import_that_only_an_extra_lists_is_added_without_the_rest_of_the_extra(locked, paper):
    manifest = '[project]\nname = "a"\ndependencies = ["torch"]\noptional-dependencies.x = ["arrays<2023", "adapters"]'
    paper.commit("2023-06-02", {"train.py": "import arrays", "pyproject.toml": manifest})
    plan = locked()
    assert versions(plan, "arrays", "adapters") == ["2022", None]
    assert step.to_import(plan)["OPTIONAL"] == "arrays"


@pytest.mark.parametrize(("code", "version"), [("import models\nimport adapters\nimport sympy", "2023"), ("", None)])
def test_a_readmes_command_is_the_list_if_the_code_imports_most_of_it(locked, index, paper, code, version):
    index.now = "2023-01-01T00:00:00Z"
    index.wheel("wandb", "2023")
    readme = "Run pip install torch models adapters sympy wandb arrays"
    paper.commit("2023-06-02", {LIST: "", "README.md": readme, "train.py": f"import torch\n{code}"})
    assert versions(locked(), "wandb", "arrays") == [version, None]


SETUP = "from setuptools import setup\nsetup(name='paper', install_requires=['torch', 'arrays<2023', 'absent'])"


@pytest.mark.parametrize("command", ["pip install -e .", "`pip install '.[all]'`", "python setup.py develop"])
def test_a_project_is_installed_beside_its_list_if_its_readme_says_so(locked, paper, command):
    paper.commit("2023-06-02", {"setup.py": SETUP, "README.md": command})
    plan = locked()
    assert step.files(plan)["itself"] == "-e ${GPUBOX_PROJECT_URL}\n"
    assert versions(plan, "models", "arrays") == ["2023", "2022"]
    assert "gets arrays, which" in plan.warnings[0] and "need absent, which" in plan.warnings[1]


@pytest.mark.parametrize(("more", "is_installed"), [("", True), ("[tool.uv]\npackage = false", False)])
def test_a_pyproject_with_no_build_system_is_installed_if_its_readme_says_so(locked, paper, more, is_installed):
    manifest = f'[project]\nname = "paper"\ndependencies = ["torch"]\n{more}'
    paper.commit("2023-06-02", {"pyproject.toml": manifest, "README.md": "python -m pip install -e ."})
    assert bool(step.files(locked())["itself"]) == is_installed


def test_a_box_that_lacks_the_projects_package_does_not_get_it_later(locked, paper):
    paper.commit("2023-06-02", {"setup.py": SETUP + "  # CUDAExtension", "README.md": "pip install ./other ../x"})
    before = locked()
    assert (step.files(before)["itself"], before.system_toolkit, versions(before, "arrays")) == ("", False, [None])
    paper.commit("2023-06-03", {"README.md": "pip install -e ."})
    assert locking.inputs(locked()) == locking.inputs(before) and locked().system_toolkit
    after = locked(before.lock)
    assert (step.files(after), after.system_toolkit) == (step.files(before), False)


def test_an_unlisted_import_moves_what_nobody_chose_before_it_goes_back_itself(locked, index, paper):
    for year, needs in ((2022, []), (2023, ["arrays<2023"])):
        index.now = f"{year}-01-01T00:00:00Z"
        index.wheel("einops", str(year), *needs)
    index.wheel("tables", "1", "arrays")
    paper.commit("2023-06-02", {LIST: "torch\ntables"})
    before = locked()
    paper.commit("2023-06-03", {"train.py": "import einops"})
    assert versions(locked(), "einops", "arrays") == ["2023", "2022"]
    assert versions(locked(before.lock), "einops", "arrays") == ["2022", "2023"]


@pytest.fixture
def well_known(index):
    index.now = "2023-01-01T00:00:00Z"
    for name in ("einops", "wandb", "seaborn", "soundfile", "imageio-ffmpeg", "ninja", "strange"):
        index.wheel(name, "1")
    index.wheel("imageio", "2.9")


@pytest.mark.usefixtures("well_known")
def test_a_script_of_the_readme_gets_all_that_it_imports_and_only_that_must_work(locked, paper):
    train = "import os, einops\ndef main():\n  import wandb\n  try:\n    import strange\n  except: pass"
    files = {"examples/train.py": train, "plot.py": "import seaborn", "README.md": "`python examples/train.py -v`"}
    paper.commit("2023-06-02", files)
    plan = locked()
    assert (plan.lock.imported, step.to_import(plan)["OPTIONAL"]) == (["einops", "seaborn", "wandb"], "seaborn wandb")
    assert step.to_start(plan)["SCRIPTS"] == ["examples/train.py:examples/train.py"]
    assert step.to_start(locked(replace(plan.lock, proves_scripts=False)))["SCRIPTS"] == []


@pytest.mark.usefixtures("well_known")
@pytest.mark.parametrize(("call", "version"), [("mimwrite('a.mp4', frames)", "1"), ("imread('a.png')", None)])
def test_a_call_brings_the_package_that_it_loads(locked, paper, call, version):
    paper.commit("2023-06-02", {"train.py": f"import imageio\nimageio.{call}"})
    assert versions(locked(), "imageio-ffmpeg") == [version]


@pytest.mark.usefixtures("well_known")
def test_code_that_compiles_its_kernels_gets_the_toolkit_on_a_new_box(locked, paper):
    before = locked()
    paper.commit("2023-06-02", {"ops.py": "torch.utils.cpp_extension.load('ops', ['ops.cu'])"})
    plan = locked()
    assert (plan.system_toolkit, versions(plan, "ninja")) == (True, ["1"])
    assert locked(plan.lock).system_toolkit and not locked(before.lock).system_toolkit


def test_a_folder_that_the_readme_installs_comes_with_its_list_if_the_code_needs_it(locked, paper):
    files = {"kit/setup.py": "from setuptools import setup\nsetup(install_requires=['arrays'])", "kit/tools.py": ""}
    paper.commit("2023-06-02", files | {"README.md": "    cd paper/kit && pip install -e ."})
    before = locked()
    assert step.files(before)["itself"] == ""
    paper.commit("2023-06-03", {"train.py": "import tools"})
    plan = locked()
    assert (step.files(plan)["itself"], versions(plan, "arrays")) == ("-e ${GPUBOX_PROJECT_URL}/kit\n", ["2023"])
    assert plan.warnings[-1] == "The box also gets ./kit, for what your README runs."
    assert locked(before.lock).lock.advised == locked(requirements=LIST).lock.advised == []
    assert locked(plan.lock).lock.advised == plan.lock.advised


def test_a_repository_that_the_readme_installs_is_taken_at_the_date_if_a_script_needs_it(locked, paper):
    readme = "pip install git+https://example.org/a/CLIP.git git+https://example.org/a/demo\npython train.py"
    paper.commit("2023-06-02", {"train.py": "import clip", "show.py": "import demo", "README.md": readme})
    plan = locked()
    assert step.files(plan)["requirements"].split() == ["models", "adapters", "git+https://example.org/a/CLIP.git"]
    assert step.transient(plan)["REPOSITORIES"] == ["https://example.org/a/CLIP.git"]


@pytest.mark.parametrize(
    ("line", "code", "size", "version"),
    [
        ("flash-attn", "import flash_attn", "g5.xlarge", "2.0.8"),
        ("flash-attn", "", "g5.xlarge", None),
        # That release has no wheel for this torch.
        ("flash-attn==2.7.0", "", "g5.xlarge", "2.0.8"),
        ("flash-attn==9", "", "m6i.large", None),
    ],
)
def test_a_compiled_package_of_the_readmes_is_taken_if_it_is_used_or_pinned(
    locked, index, paper, line, code, size, version
):
    for day, release in (("2023-01-01", "2.0.8"), ("2023-05-01", "2.7.0")):
        index.now = f"{day}T00:00:00Z"
        index.source("flash-attn", release, "torch")
    readme = f"pip install {line} --no-build-isolation"
    paper.commit("2023-06-02", {LIST: "torch==2.0.1", "train.py": code, "README.md": readme})
    plan = locked(size=size)
    assert (versions(plan, "flash-attn"), plan.system_toolkit) == ([version], bool(version))


def test_a_step_that_cannot_be_followed_leaves_the_rest(locked, paper):
    paper.commit("2023-06-02", {"train.py": "import xformers", "README.md": "pip install xformers"})
    plan = locked()
    assert plan.lock.is_complete and plan.warnings[-1].startswith("Your README may need xformers, which does not")


@pytest.mark.parametrize(("day", "expected"), [("2024-03-01", ["2.0.1", "2023"]), ("2025-03-01", ["2.7.1", "2025"])])
def test_the_readmes_versions_are_preferred_unless_the_work_has_long_gone_on(locked, paper, day, expected):
    readme = "pip install torch==2.0.1+cu118 \\\n  -f https://download.pytorch.org/whl/cu118\nUse `models==2023`."
    paper.commit(day, {LIST: "torch\nmodels", "README.md": readme})
    assert versions(locked(), "torch", "models") == expected


def test_a_list_in_an_inner_folder_is_read_if_the_readme_installs_it(locked, paper):
    paper.git("rm", LIST)
    paper.commit(
        "2023-06-02", {"code/needs.txt": "torch\narrays", "README.md": "`cd code`, `pip install -r needs.txt`"}
    )
    assert versions(locked(), "arrays") == ["2023"]


def test_a_conda_file_that_is_not_the_list_gives_its_versions_to_what_is_open(locked, paper):
    paper.commit("2023-06-02", {"environment.yml": "dependencies:\n- pip:\n  - models==2022"})
    assert versions(locked(), "models", "adapters") == ["2022", "2023"]


@pytest.mark.parametrize(("script", "version"), [("plot.py", "1"), ("train.py", None)])
def test_nothing_is_compiled_for_code_that_the_readme_does_not_run(locked, index, paper, script, version):
    index.now = "2023-01-01T00:00:00Z"
    index.source("lmdb", "1", before="ext_modules = []")
    paper.commit("2023-06-02", {"plot.py": "import lmdb", "train.py": "", "README.md": f"python {script}"})
    assert versions(locked(), "lmdb") == [version]


def locked_by_poetry(paper, **pins):
    lock = "".join(f'[[package]]\nname = "{name}"\nversion = "{version}"\n' for name, version in pins.items())
    manifest = "[tool.poetry.dependencies]\n" + "".join(f'{name} = "*"\n' for name in pins)
    paper.commit("2023-06-02", {"poetry.lock": lock, "pyproject.toml": manifest})


@pytest.mark.usefixtures("well_known")
def test_beside_a_lock_file_only_what_a_script_starts_with_is_added(locked, paper):
    locked_by_poetry(paper, torch="2.0.1")
    paper.commit("2023-06-02", {"a.py": "import einops", "b.py": "import seaborn", "README.md": "python a.py"})
    assert locked().lock.imported == ["einops"]


def test_a_lock_file_may_have_a_build_for_another_torch_that_the_code_never_imports(locked, index, paper):
    index.wheel("torchtext", "0.18.0")
    locked_by_poetry(paper, torch="2.7.1", torchtext="0.18.0")
    assert step.to_import(locked())["OPTIONAL"] == "torchtext"
    paper.commit("2023-06-02", {"a.py": "import torchtext"})
    with pytest.raises(UserError, match=r"torchtext 0\.18\.0 cannot work"):
        locked()


def test_a_script_gets_conda_forges_project_of_a_distinctive_name(locked, index, paper):
    index.now = "2023-01-01T00:00:00Z"
    for name in ("local-attention", "config", "my-own-helpers"):
        index.wheel(name, "1")
    paper.commit("2023-06-02", {"a.py": "import local_attention, config, my_own_helpers", "README.md": "python a.py"})
    assert locked().lock.imported == ["local-attention"]
