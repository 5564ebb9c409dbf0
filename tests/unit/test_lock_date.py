"""The date of the lock, with the real uv and git, and an index on loopback whose releases have dates."""

# ruff: noqa: F811 (the fixtures are imported)

import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from gpubox.cli.plan import plan as plan_command
from gpubox.core.errors import UserError
from gpubox.environment.lock import Lock
from gpubox.planning import dating, locking
from gpubox.planning.plan import make_plan
from gpubox.settings.parse import parse
from gpubox.steps import packages as step
from tests.unit.dated_project import LINUX, LIST, index, locked, paper, versions  # noqa: F401


def test_the_packages_the_framework_the_python_and_the_builds_follow_the_date(locked):
    plan = locked()
    assert versions(plan, "torch", "sympy", "models", "setuptools") == ["2.0.1", "2023", "2023", "63"]
    assert (plan.software["python"], plan.lock.is_complete, plan.warnings) == ("3.10", True, [])
    assert dating.describe(plan).startswith("2023-06-01 (the authors' last commit")
    assert step.transient(plan)["AS_OF"] == "2023-06-01T23:59:59Z"


@pytest.mark.slow
def test_the_setting_comes_before_exclude_newer_and_that_before_the_virtual_environment(locked, paper):
    site = paper.folder / ".venv/lib/python3.11/site-packages"
    for name in ("torch-2.2.2+cpu", "models-2025", "sympy-2026"):
        (site / f"{name}.dist-info").mkdir(parents=True)
    (paper.folder / ".venv/pyvenv.cfg").write_text("version_info = 3.11.4\n")
    plan = locked()
    assert versions(plan, "torch", "models", "sympy", "adapters") == ["2.2.2", "2025", "2026", "2025"]
    assert (plan.software["python"], plan.lock.as_of_reason) == ("3.11", "the versions in .venv")

    (paper.folder / "pyproject.toml").write_text('[tool.uv]\nexclude-newer = "2024-10-01T00:00:00Z"')
    plan = locked()
    assert (plan.lock.as_of, *versions(plan, "torch", "models")) == ("2024-10-01", "2.2.2", "2024")
    plan = locked(plan.lock, packagesAsOf="2025-03-01")
    assert (plan.lock.as_of, *versions(plan, "torch", "models")) == ("2025-03-01", "2.7.1", "2025")


@pytest.mark.slow
def test_a_lock_file_gives_its_date_to_a_package_that_it_lacks(locked, paper):
    lock = "".join(f'[[package]]\nname = "{n}"\nversion = "{v}"\n' for n, v in (("torch", "2.2.2"), ("models", "2024")))
    paper.commit("2023-06-02", {"poetry.lock": lock})
    paper.commit("2023-06-03", {"pyproject.toml": '[tool.poetry.dependencies]\ntorch = "*"\nmodels = "*"'})
    plan = locked(packages=["adapters"])
    assert (plan.lock.as_of, *versions(plan, "models", "adapters")) == ("2024-02-01", "2024", "2024")


@pytest.mark.parametrize("value", ["soon", "2024-13-01", "1999-01-01", "05/01/2024", 2024])
def test_a_setting_that_is_no_date_is_refused(value):
    with pytest.raises(UserError, match="neither latest nor a date"):
        parse({"cloud": "aws", "packagesAsOf": value})


def test_an_added_package_moves_no_other_even_if_it_is_newer_than_the_date(locked, index, paper):
    index.wheel("recent", "1", "models", "arrays>=2025")
    index.wheel("recent", "2", "models>=2026")
    before = locked().lock
    paper.commit("2026-12-01", {LIST: "recent\ntorch\nmodels\nadapters\n"})
    later = dict.fromkeys(["arrays", "recent"], "2026-02-01")
    for after in (locked().lock, locked(before).lock):
        assert after.packages == before.packages | {"recent": "1", "arrays": "2026"}
        assert (after.as_of, after.python, after.later) == (before.as_of, before.python, later)
    # This one cannot be had without another release of one package.
    assert versions(locked(before, packages=["recent==2"]), "models", "adapters", "torch") == ["2026", "2023", "2.0.1"]


@pytest.mark.slow
def test_a_box_of_a_release_with_no_dates_keeps_its_versions_when_a_package_is_added(locked):
    latest = locked(packagesAsOf="latest").lock
    stored = Lock(latest.software, latest.packages, is_complete=True, python=latest.python)
    after = locked(stored, packages=["arrays"]).lock
    assert (after.packages, after.as_of) == (latest.packages | {"arrays": "2026"}, "")
    assert latest.packages["models"] == "2026"


@pytest.mark.slow
def test_the_date_moves_forward_for_a_pin_and_when_nothing_resolves(locked, index, paper):
    paper.commit("2023-06-02", {LIST: "torch\nmodels>=2024\nadapters\n"})
    plan = locked()
    assert (plan.lock.as_of, *versions(plan, "adapters")) == ("2024-02-01", "2024")
    assert "the first release of models>=2024; moved on from 2023-06-02" in plan.lock.as_of_reason

    index.now = "2023-01-01T00:00:00Z"
    index.wheel("early", "1", "late")
    index.now = "2023-06-20T00:00:00Z"
    index.wheel("late", "1")
    paper.commit("2023-06-03", {LIST: "torch\nearly\nadapters\n"})
    plan = locked()
    assert (plan.lock.as_of, *versions(plan, "late", "adapters")) == ("2023-07-03", "1", "2023")


def test_a_gpu_that_is_too_new_gets_the_first_framework_that_runs_and_what_that_needs(locked):
    plan = locked(size="p6-b200.48xlarge", image="deep-learning")
    assert versions(plan, "torch", "sympy", "models", "setuptools") == ["2.7.1", "2025", "2023", "63"]
    assert any("torch 2.7.1 is newer than 2023-06-01" in warning for warning in plan.warnings)


@pytest.mark.slow
def test_jaxlib_is_no_newer_than_an_old_jax(locked, index, paper):
    index.now = "2023-01-01T00:00:00Z"
    for name, version in (("jax", "0.3.25"), ("jaxlib", "0.3.25"), ("jaxlib", "0.4.1")):
        index.wheel(name, version)
    paper.commit("2023-06-02", {LIST: "torch\njax==0.3.25\njaxlib\n"})
    assert versions(locked(), "jaxlib") == ["0.3.25"]


@pytest.mark.slow
def test_a_package_with_no_wheel_at_the_date_gets_its_first_one(locked, index, paper):
    for year in (2023, 2024, 2025):
        index.now = f"{year}-01-01T00:00:00Z"
        index.source("masks", str(year))
        if year > 2023:
            index.wheel("masks", str(year), tag=f"py3-none-{LINUX}")
    paper.commit("2023-06-02", {LIST: "torch\nmasks\nmodels\n"})
    assert versions(locked(), "masks", "models") == ["2024", "2023"]


@pytest.mark.slow
def test_a_package_whose_index_gives_no_dates_leaves_the_others_dated(locked, index, paper):
    index.now = None
    index.wheel("private", "1", "arrays")
    paper.commit("2023-06-02", {LIST: "torch\nprivate\n"})
    plan = locked()
    assert (plan.lock.as_of, plan.lock.later, *versions(plan, "arrays")) == ("2023-06-02", {"private": ""}, "2023")


@pytest.mark.slow
def test_the_services_hold_no_package_back_and_only_the_kernel_joins_the_packages(locked, index):
    index.wheel("jupyterlab", "4", "models>=2026")
    index.wheel("tensorboard", "2", "models>=2026")
    index.now = "2023-01-01T00:00:00Z"
    index.wheel("tensorboard", "1")
    index.wheel("ipykernel", "5")
    index.wheel("ipykernel", "6", "models<2023")
    plan = locked(services=["jupyter", "tensorboard"])
    assert plan.lock.packages == locked().lock.packages | {"ipykernel": "5"}
    assert step.files(plan)["requirements"].split() == ["models", "adapters", "ipykernel"]


def test_a_source_archives_dependencies_are_read_and_nothing_is_run(locked, index, paper, tmp_path):
    index.now = "2023-01-01T00:00:00Z"
    before, info = f"open({str(tmp_path / 'ran')!r}, 'w')", "Metadata-Version: 2.1\n"
    requires = 'arrays<2023\n\n[:python_version < "3"]\nabsent\n\n[more]\nmodels\n\n[dev]\nabsent\n'
    index.source("speech", "1", before=before, files={"PKG-INFO": info, "speech.egg-info/requires.txt": requires})
    index.source("poem", "1", before=before, files={"PKG-INFO": f"{info}Requires-Dist: adapters\n"})
    index.source("plain", "1", "sympy<2024", "tiny", before=before, files={"PKG-INFO": info})
    index.wheel("tiny", "1")
    paper.commit("2023-06-02", {LIST: "torch\nspeech[more]\npoem\nplain\n"})
    plan = locked()
    assert versions(plan, "arrays", "models", "adapters", "tiny") == ["2022", "2023", "2023", "1"]
    assert (plan.lock.is_complete, plan.warnings, (tmp_path / "ran").exists()) == (True, [], False)


@pytest.mark.slow
def test_a_compile_is_tried_on_each_python(locked, index, paper):
    index.wheel("molecules", "1", tag=f"cp39.cp310-none-{LINUX}")
    index.source("sequences", "1")
    index.wheel("sequences", "1", tag=f"cp38-cp38-{LINUX}")
    index.wheel("sequences", "2", tag=f"py3-none-{LINUX}")
    paper.commit("2023-06-02", {LIST: "torch==2.2.2\nmolecules==1\nsequences==1\n"})
    plan = locked(packagesAsOf="latest")
    assert (plan.software["python"], plan.lock.sources) == ("3.9", ["sequences"])


@pytest.mark.parametrize("old", ["1b1", "1"])
def test_a_listed_package_does_not_send_one_that_limits_it_back_to_an_old_release(locked, index, paper, old):
    index.wheel("jit", old, "arrays")
    index.wheel("jit", "2", "arrays<2026")
    index.wheel("audio", "1", "jit")
    paper.commit("2023-06-02", {LIST: "arrays\ntorch\naudio\n"})
    assert versions(locked(packagesAsOf="latest"), "jit", "arrays") == ["2", "2025"]


@pytest.mark.slow
def test_uvs_build_constraints_reach_the_box_and_a_wrong_time_names_its_line(locked, paper):
    (paper.folder / "uv.toml").write_text('build-constraint-dependencies = ["setuptools<81"]\n')
    plan = locked()
    assert step.transient(plan)["BUILD_CONSTRAINTS"] == ["setuptools<81"]
    (paper.folder / "uv.toml").write_text('\nexclude-newer = "last spring"\n')
    with pytest.raises(UserError, match=r"uv.toml, line 2: 'last spring' is not a time"):
        dating.as_of(replace(plan, lock=None))


@pytest.mark.slow
def test_only_the_authors_own_git_lines_with_no_commit_follow_the_date(locked, paper):
    lines = "torch\ngit+https://example.org/a/CLIP.git\nkit @ git+https://example.org/kit@main\n"
    paper.commit("2023-06-02", {LIST: f"{lines}git+https://example.org/tagged@v1\n"})
    first = locked(packages=["mine @ git+https://example.org/mine"]).lock
    assert first.repositories == ["https://example.org/a/CLIP.git", "https://example.org/kit"]
    assert locked(first, packages=["more @ git+https://example.org/more"]).lock.repositories == first.repositories


@pytest.mark.slow
def test_a_box_whose_lock_is_on_another_computer_gets_no_packages_from_before_its_framework(locked, tmp_path):
    plan = make_plan(parse({"cloud": "aws", "size": "g5.xlarge", "project": "paper"}), tmp_path)
    lock = locking.lock(locking.for_box(plan, {"framework": "torch==2.13.0"}))
    assert (lock.as_of, lock.packages["models"]) == ("2026-02-01", "2026")


@pytest.mark.slow
def test_a_conflict_that_only_a_marker_brings_is_avoided_with_another_python(locked, index, paper):
    index.wheel("folding", "1", "arrays>=2025; python_version >= '3.12'")
    paper.commit("2026-06-02", {LIST: "torch==2.7.1\nfolding\narrays==2023\n"})
    assert locked(packagesAsOf="latest").software["python"] == "3.11"


@pytest.mark.slow
def test_the_hashes_of_a_lock_file_are_checked_here_and_given_to_the_box(locked, index, paper):
    def with_hash(value):
        lock = f'[[package]]\nname = "tiny"\nversion = "1"\nfiles = [{{file = "tiny.whl", hash = "sha256:{value}"}}]'
        manifest = '[tool.poetry.dependencies]\ntorch = "*"\ntiny = "*"'
        paper.commit("2023-06-02", {"poetry.lock": lock, "pyproject.toml": manifest})
        return locked()

    right = index.wheel("tiny", "1")
    assert f"tiny==1 --hash=sha256:{right}" in step.files(with_hash(right))["constraints"]
    with pytest.raises(UserError, match=r"poetry.lock, line 2: no file of tiny==1"):
        with_hash("0" * 64)


def test_plan_takes_a_date_with_no_quotes_and_reports_it(index, paper, monkeypatch):
    stack = "config:\n  aws:region: us-east-1\n  cloud: aws\n  size: g5.xlarge\n  project: .\n"
    (paper.folder / "Pulumi.trial.yaml").write_text(f"{stack}  packagesAsOf: 2025-03-01\n")
    monkeypatch.chdir(paper.folder)
    words = ["--config-file", "Pulumi.trial.yaml"]
    assert "as of      2025-03-01 (the setting packagesAsOf)" in CliRunner().invoke(plan_command, words).output
    printed = json.loads(CliRunner().invoke(plan_command, [*words, "--lock", "--json"]).output)
    assert (printed["packagesAsOf"], printed["packages"]["models"]) == ("2025-03-01", "2025")


@pytest.mark.parametrize(
    ("pin", "setting", "shown"),
    [
        ("torch", "", {"framework": "torch"}),
        ("models", "", {}),
        ("torch==2.0.1", "  python: '3.9'\n", {"framework": "torch==2.0.1", "python": "3.9"}),
    ],
)
def test_plan_with_no_lock_shows_no_version_that_the_lock_may_change(paper, monkeypatch, pin, setting, shown):
    stack = f"config:\n  aws:region: us-east-1\n  cloud: aws\n  size: g5.xlarge\n  project: .\n{setting}"
    paper.commit("2023-06-02", {LIST: pin, "Pulumi.trial.yaml": stack})
    monkeypatch.chdir(paper.folder)
    words = ["--config-file", "Pulumi.trial.yaml"]
    printed = json.loads(CliRunner().invoke(plan_command, [*words, "--json"]).output)
    assert {key: value for key, value in printed["software"].items() if value and key not in ("os", "driver")} == shown
    lines = CliRunner().invoke(plan_command, words).output.splitlines()
    assert [line.split()[0] for line in lines if line.endswith("--lock shows it")] == printed["leftToLock"]
    assert printed["leftToLock"] == ["cuda", "cudnn", *([] if setting else ["python", "framework"])]


def test_a_pin_for_a_later_python_does_not_take_the_project_past_the_python_of_the_os(locked, paper):
    paper.commit("2026-09-01", {LIST: "torch==2.7.1; python_version<'3.14'\ntorch>=2.9; python_version>='3.14'"})
    software = locked().software
    assert (software["python"], software["framework"]) == ("3.12", "torch==2.7.1")


def test_a_project_that_lists_nothing_gets_the_framework_that_it_imports_and_is_told_its_date(locked, paper):
    paper.commit("2023-06-02", {LIST: "", "nets/a.py": "from torch import nn", "b.ipynb": '  "import torchvision\\n",'})
    paper.commit("2023-06-02", {"convert.py": "import tensorflow", "env/pyvenv.cfg": "", "env/c.py": "import tf_keras"})
    paper.commit("2023-06-02", {"env/d.py": "import tensorflow"})
    plan = locked()
    assert (plan.software["framework"], dating.describe(plan)[:10]) == ("torch==2.0.1", "2023-06-02")
    assert "has torch, which your code imports" in plan.warnings[-1]
    assert "need torchvision, which the box does not get" in plan.warnings[0]
    assert make_plan(plan.settings, plan.root, {"framework": "tensorflow"}).resolution.framework.name == "tensorflow"


@pytest.mark.slow
def test_a_python_that_is_too_old_for_uv_is_locked_where_there_is_a_date(locked):
    plan = locked(python="3.7", framework="torch==1.13.0")
    assert (plan.lock.as_of, plan.lock.python, *versions(plan, "models")) == ("2023-06-01", "3.7.12", "2023")


@pytest.mark.slow
def test_a_package_that_the_authors_added_after_a_pause_is_of_that_day_and_moves_no_other(locked, paper, tmp_path):
    paper.commit("2025-03-01", {LIST: "torch\nmodels\nadapters\narrays\n"})
    plan = locked()
    assert (plan.lock.as_of, versions(plan, "models", "arrays")) == ("2023-06-01", ["2023", "2025"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("lines", "version"),
    [
        ("numpy\nmodels==2023\nadapters==2024\narrays==2025", "1.26.4"),
        ("numpy>=2\nmodels==2023\nadapters==2024", "2.0.0"),
        ("numpy\nmodels==2023\nadapters==2025\narrays==2025", "2.0.0"),
        ("numpy\nmodels==2023\nadapters", "2.0.0"),
    ],
)
def test_pins_from_before_numpy_2_get_numpy_1_in_a_later_project(locked, index, paper, lines, version):
    for day, release in (("2024-02-05", "1.26.4"), ("2024-06-16", "2.0.0")):
        index.now = f"{day}T00:00:00Z"
        index.wheel("numpy", release)
    paper.commit("2023-06-02", {LIST: "sympy"}).commit("2025-06-02", {LIST: f"torch\n{lines}"})
    assert versions(locked(), "numpy") == [version]


@pytest.mark.slow
@pytest.mark.parametrize(("advised", "python"), [("3.9", "3.9"), ("3.7", "3.8"), ("3.12", "3.10")])
def test_the_python_of_the_readme_is_taken_if_it_had_been_released(locked, paper, advised, python):
    paper.commit("2026-01-01", {"README.md": f"Run `conda create -n paper python={advised} -y` first."})
    assert locked().software["python"] == python


@pytest.mark.slow
@pytest.mark.parametrize(
    ("lines", "day", "expected"),
    [
        ("torch\nmodels==2023\nadapters==2023", "2026-06-01", "2023-07-31"),
        ("torch\nmodels==2023\nadapters==2023", "2024-03-01", "2024-03-01"),
        ("torch\nmodels==2023\nadapters\narrays", "2026-06-01", "2026-06-01"),
    ],
)
def test_a_shallow_clone_is_dated_by_its_pins_only_if_most_are_pinned_and_long_ago(
    locked, paper, tmp_path, lines, day, expected
):
    paper.commit("2023-06-02", {LIST: lines}).commit(day, {"README.md": "New"}, "Update README.md")
    paper.clone(tmp_path / "cut", "--depth=1")
    assert locked(project="cut").lock.as_of == expected


@pytest.mark.slow
def test_a_project_from_before_the_oldest_jax_is_locked_as_of_that_release(locked, index, paper):
    for day, version in (("2023-01-01", "0.4.1"), ("2024-02-02", "0.4.22"), ("2025-01-01", "0.4.38")):
        index.now = f"{day}T00:00:00Z"
        index.wheel("jax", version)
    paper.commit("2023-06-02", {LIST: "jax\nmodels\n"})
    plan = locked()
    assert (plan.lock.as_of, versions(plan, "jax", "models")) == ("2024-02-02", ["0.4.22", "2024"])


@pytest.mark.parametrize(
    ("line", "code", "said"),
    [
        ("sympy==2022", "", "sympy==2022 cannot be installed as it stands. The box gets 2023."),
        ("arrays==1.0", "", "arrays==1.0 cannot be installed as it stands. It is left out."),
        ("absent", "", "absent cannot be installed as it stands. It is left out."),
        ("torchvision==0.14.0", "", "torchvision==0.14.0 is taken as 0.15.2, which is for its torch."),
        ("arrays==1.0", "import arrays", ""),
    ],
)
def test_a_line_that_the_authors_left_gives_way_and_a_new_one_is_refused(locked, index, paper, line, code, said):
    index.now = "2023-01-01T00:00:00Z"
    index.wheel("torchvision", "0.15.2", "torch==2.0.1")
    files = {LIST: f"torch==2.0.1\n{line}", "train.py": code}
    (paper.folder / LIST).write_text(files[LIST])
    with pytest.raises(UserError, match=line):
        locked()
    paper.commit("2023-06-02", files)
    if not said:
        with pytest.raises(UserError, match=f"line 2: {line}\n"):
            locked()
        return
    plan = locked()
    assert plan.warnings == [f"{LIST}, line 2: {said}"]
    assert locked(plan.lock, packages=["models"]).lock.packages.items() > plan.lock.packages.items()


def test_a_late_commit_that_imports_a_new_model_moves_the_date(locked, paper):
    paper.commit("2023-06-02", {"opt.py": "from transformers import OPTModel"})
    paper.commit("2024-03-01", {"demo.py": "import gradio\nfrom transformers import OPTModel"})
    assert dating.describe(locked()).startswith("2023-06-02")
    paper.commit("2024-03-02", {"llama.py": "from transformers import LlamaModel"})
    assert dating.describe(locked()).startswith("2024-03-02")


@pytest.mark.parametrize(
    ("line", "code", "version"),
    [
        ("moviepy", "from moviepy.editor import A", "1"),
        ("moviepy", "import moviepy", "2"),
        ("moviepy==2", "import moviepy.editor", "2"),
    ],
)
def test_a_package_keeps_what_a_script_imports_unless_it_is_pinned(locked, index, paper, line, code, version):
    index.now = "2023-01-01T00:00:00Z"
    for release in "12":
        index.wheel("moviepy", release)
    paper.commit("2023-06-02", {LIST: f"torch\n{line}", "train.py": code, "README.md": "python train.py"})
    assert versions(locked(), "moviepy") == [version]


def test_a_release_that_is_known_to_break_a_pinned_one_is_avoided(locked, index, paper):
    index.now = "2023-01-01T00:00:00Z"
    for name, release in (("transformers", "4.40"), ("transformers", "4.60"), ("peft", "0.13"), ("peft", "0.14")):
        index.wheel(name, release)
    assert versions(locked(packages=["transformers==4.40", "peft"]), "peft") == ["0.13"]
    assert versions(locked(packages=["transformers", "peft"]), "peft") == ["0.14"]


def test_an_old_pin_with_no_wheel_gets_the_patch_that_has_one(locked, index, paper):
    index.now = "2023-01-01T00:00:00Z"
    index.source("frames", "1.0.1")
    for release in ("1.0.2", "1.1.0"):
        index.wheel("frames", release, tag=f"py3-none-{LINUX}")
    paper.commit("2023-06-02", {LIST: "torch\nframes==1.0.1"})
    assert versions(locked(), "frames") == ["1.0.2"]
    paper.commit("2023-06-03", {LIST: "torch==2.0.1\nframes==1.0.1\nsympy==2022"})
    assert versions(locked(), "frames") == ["1.1.0"]


@pytest.mark.parametrize(("count", "day"), [(9, "2023-06-01"), (10, "2024-03-01")])
def test_a_late_release_of_much_new_code_moves_the_date(locked, paper, count, day):
    paper.commit("2024-03-01", {f"v2/part{number}.py": "" for number in range(count)})
    assert dating.describe(locked()).startswith(day)


def test_the_pins_of_a_command_may_stand_on_one_line(locked, paper):
    paper.commit("2023-06-02", {LIST: "torch==1.13.0 models==2022"})
    assert versions(locked(), "torch", "models") == ["1.13.0", "2022"]
