"""The proof's imports, run on packages that are laid out as an installer leaves them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM = Path(__file__).parents[2] / "provision/proof/imports.py"
LAZY = """
import importlib
def __getattr__(name):
    if name != "Coach":
        raise AttributeError(name)
    try:
        return importlib.import_module("hub.coach").Coach
    except Exception as error:
        raise RuntimeError("Failed to import hub.coach") from error
"""


class Box:
    def __init__(self, folder):
        self.site, self.project = folder / "site-packages", folder / "project"

    def write(self, folder, files):
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)

    def install(self, name, files, *needs, source=None):
        """`files` is a table of files, or the text of the package's only module."""
        files = {f"{name}.py": files} if isinstance(files, str) else files
        about = {"METADATA": f"Name: {name}\nVersion: 1\n" + "".join(f"Requires-Dist: {need}\n" for need in needs)}
        about["RECORD"] = "".join(f"{file},,\n" for file in files)
        about |= {"direct_url.json": json.dumps({"url": "file:///a", source: {}})} if source else {}
        self.write(self.site, files | {f"{name}-1.dist-info/{file}": text for file, text in about.items()})

    def prove(self, *names, gpus=0):
        command = [sys.executable, "-S", "-B", PROGRAM, "--strict", f"--gpus={gpus}", f"--project={self.project}"]
        variables = os.environ | {"PYTHONPATH": f"{self.site}:{self.project}"}
        done = subprocess.run([*command, *names], env=variables, capture_output=True, text=True)
        assert done.stdout.startswith("failed" if done.returncode else ("note", "passed")), done.stderr
        return done.stdout


@pytest.fixture
def box(tmp_path):
    box = Box(tmp_path)
    box.install("base", "")
    return box


def test_a_broken_package_that_is_optional_gets_a_note_and_excuses_no_other(box):
    for name in ("plots", "adapters"):
        box.install(name, "from base import Cache")
    assert box.prove("--optional=plots", "plots").startswith("note: plots 1 does not import")
    assert box.prove("--optional=plots", "plots", "adapters").startswith("failed: adapters")


def test_a_broken_package_fails_although_the_project_or_another_package_requires_it(box):
    box.install("adapters", "from base import Cache")
    box.install("lab", {}, "adapters", source="dir_info")
    box.install("front", "", "adapters")
    assert box.prove("adapters", "front").startswith("failed: adapters 1 does not import: ImportError: cannot import")


@pytest.mark.parametrize("folder", ["lab", "src/lab"])
@pytest.mark.parametrize(
    ("start", "word"),
    [
        ("import base; base.Cache = dict", "passed"),
        ("", "failed"),
        ("import os; os.abort()", "failed"),
    ],
)
def test_a_package_passes_if_the_projects_own_patches_it_first(box, folder, start, word):
    box.install("adapters", "from base import Cache")
    box.write(box.project, {f"{folder}/__init__.py": start, f"{folder}/nets/coder.py": "from adapters import Cache"})
    box.write(box.project, {"train.py": "open(__file__ + '.ran', 'w')\nimport adapters"})
    assert box.prove("adapters").startswith(word) and not (box.project / "train.py.ran").exists()


def test_a_listed_package_that_nothing_uses_gets_a_note_where_the_code_uses_the_others(box):
    names = [f"part{n}" for n in range(5)]
    for name in names:
        box.install(name, {f"{name}/__init__.py": ""})
    box.install("streams", "from base import Cache")
    box.write(box.project, {"train.py": f"import {', '.join(names)}"})
    assert box.prove("streams", *names).startswith("note: streams 1 does not import")
    box.write(box.project, {"model.yaml": "_target_: streams.Model"})
    assert box.prove("streams", *names).startswith("failed: streams 1 does not import")


def test_what_only_a_freeze_lists_gets_a_note_unless_the_project_imports_it(box):
    parts = [f"part{n}" for n in range(5)]
    for name in parts:
        box.install(name, "import absent" if name == "part0" else {})
    box.install("front", {}, *parts)
    assert box.prove("front", *parts).startswith("note: part0 1 does not import")
    box.write(box.project, {"train.py": "import part0"})
    assert box.prove("front", *parts).startswith("failed: part0 1 does not import")


@pytest.mark.parametrize(
    ("error", "gpus", "word"),
    [
        ("RuntimeError('operator vision::nms does not exist')", 0, "failed"),
        ("TypeError('Descriptors cannot be created directly.')", 0, "failed"),
        ("RuntimeError('CUDA Setup failed')", 1, "failed"),
        ("RuntimeError('CUDA Setup failed')", 0, "note"),
        ("OSError('Could not find service.json')", 0, "note"),
        ("KeyError('DISPLAY')", 0, "note"),
        ("ImportError('failed to acquire X connection')", 0, "note"),
    ],
)
def test_any_error_fails_but_one_that_asks_for_what_a_job_may_bring(box, error, gpus, word):
    box.install("tool", f"raise {error}", source="vcs_info")
    assert box.prove(gpus=gpus).startswith(f"{word}: tool 1 does not import: {error.partition('(')[0]}")


@pytest.mark.parametrize(
    ("code", "coach", "said"),
    [
        (
            "from hub import Coach",
            "from base import Cache",
            "failed: 'from hub import Coach' of train.py fails with hub",
        ),
        ("from hub import Coach", "Coach = 1", "passed"),
        ("from hub import Coach", "import an_extra", "note"),
        ("from hub import OfAnotherRelease", "", "note"),
        ("try:\n from hub import Coach\nexcept Exception:\n pass", "from base import Cache", "passed"),
    ],
)
def test_the_projects_own_statements_reach_into_a_lazy_package(box, code, coach, said):
    box.install("hub", {"hub/__init__.py": LAZY, "hub/coach.py": coach})
    box.write(box.project, {"train.py": code, "tests/test_a.py": "from hub import Coach", "draft.py": "def ("})
    assert box.prove("hub").startswith(said)


@pytest.mark.parametrize(
    ("code", "word"),
    [
        ("from diffusers import ModelMixin", "passed"),
        ("from diffusers import DiffusionPipeline", "failed"),
        ("import diffusers", "failed"),
        ("", "failed"),
    ],
)
def test_broken_pipelines_do_not_fail_a_project_that_names_only_models(box, code, word):
    lazy = "ModelMixin = 1" + LAZY.replace("Coach", "DiffusionPipeline").replace("hub.", "diffusers.")
    box.install("diffusers", {"diffusers/__init__.py": lazy, "diffusers/coach.py": "from base import Cache"})
    box.write(box.project, {"train.py": code})
    assert box.prove("diffusers").startswith(word)


@pytest.mark.parametrize(
    ("code", "word"),
    [("from base import Cache", "failed"), ("import unlisted", "failed"), ("def (", "note"), ("import base", "passed")],
)
def test_the_installed_project_must_import_unless_its_own_code_is_at_fault(box, code, word):
    box.install("lab", {}, "base", source="dir_info")
    box.write(box.project, {"lab/__init__.py": code})
    assert box.prove("base").startswith(word)


@pytest.mark.parametrize(
    ("model", "demo", "said"),
    [
        ("import base, json, helpers", "", "passed"),
        ("import absent", "", "note: train.py cannot start: examples/model.py imports absent, which the box does not"),
        ("import absent", "import absent", "failed: train.py, demo.py cannot start: examples/model.py imports absent"),
        ("from base import Cache", "import other", "failed: train.py cannot start: examples/model.py fails at 'from"),
        ("try:\n import absent\nexcept ImportError:\n pass", "import other", "note: demo.py cannot start"),
    ],
)
def test_one_of_the_readmes_scripts_at_least_must_be_able_to_start(box, model, demo, said):
    box.write(box.project, {"train.py": "", "examples/model.py": model, "demo.py": demo, "vendor/helpers.py": ""})
    assert box.prove("--script=train.py:train.py:examples/model.py", "--script=demo.py:demo.py").startswith(said)


@pytest.mark.parametrize(("file", "word"), [("libcudart.so.11.0", "passed"), ("libcudart.so.12", "note")])
def test_a_package_gets_a_note_if_the_cuda_that_it_names_is_missing(box, file, word):
    box.install("vision", {"vision/__init__.py": "", "vision/ops.so": "libcudart.so.11.0"})
    box.install("nvidia-runtime", {f"nvidia/{file}": ""})
    assert box.prove("vision", gpus=1).startswith(word)


def test_the_projects_package_may_need_a_folder_that_only_a_job_finds(box, tmp_path):
    box.install("run_lab", "import lab.nets", source="dir_info")
    box.write(tmp_path / "elsewhere", {"lab/nets.py": ""})
    assert box.prove().startswith("failed")
    assert box.prove(f"--project={tmp_path / 'elsewhere'}").startswith("passed")
