"""What is read from a README, and from the scripts that it runs."""

import pytest

from gpubox.environment import readme, scripts

CLONE = "git clone https://example.org/lab/paper.git\ncd paper\n"


@pytest.fixture
def read(tmp_path):
    def read(text, files=()):
        for name, content in {"README.md": text, "setup.py": "", "paper/__init__.py": "", **dict(files)}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content)
        return readme.read(tmp_path)

    return read


@pytest.mark.parametrize(
    ("text", "folders"),
    [
        (f"{CLONE}pip install -e '.[all]'", ["."]),
        (f"{CLONE}cd ops\npython setup.py install\ncd ..\npip install .", ["ops", "."]),
        ("```\ncd ops\n```\n```\npip install -e .\n```", ["."]),
        ("pip install ./ops ./absent ../outside", ["ops"]),
        ("# pip install -e ops\n<!--\npip install -e ops\n-->\nDo NOT run `pip install -e ops`.", []),
        ("(cd 'ops' && pip install -e .)\npushd ops\npip install .\npopd\npip install .", ["ops", "ops", "."]),
    ],
)
def test_a_command_is_followed_from_the_folder_in_which_it_is_run(read, tmp_path, text, folders):
    assert read(text, {"ops/setup.py": ""}).folders == [tmp_path / name for name in folders]


def test_another_repository_that_it_clones_is_not_the_project(read):
    found = read(f"{CLONE}git clone git@example.org:lab/kit.git\ncd kit\ngit checkout v2\npip install -e .")
    assert (found.folders, found.repositories) == ([], ["git+https://example.org/lab/kit@v2"])


def test_only_the_main_index_and_the_frameworks_count(read):
    text = "pip install a==1 \\\n  'b>2'\npip install -i https://example.org c==3\nconda install pytorch=2.1.0 -c x"
    found = read(text)
    assert (found.commands, found.pins) == ([["a==1", "b>2"], ["torch==2.1.0.*"]], {"a": "1", "torch": "2.1.0"})


def test_a_command_ends_before_its_sentence_or_its_tag(read):
    found = read(
        "pip install a and then click.\n<code>pip install &quot;b&lt;2&quot; c==1</code>\npip install git+https://a.org/d."
    )
    assert (found.commands, found.repositories) == ([["a"], ["b<2", "c==1"]], ["git+https://a.org/d"])


def test_what_it_calls_optional_is_kept_apart(read):
    found = read("## Optional: serving\npip install vllm==0.2.7\n## Training\npip install wandb")
    assert (found.commands, found.optional, found.pins) == ([["wandb"]], ["vllm==0.2.7"], {})


@pytest.mark.parametrize(
    ("words", "is_installed"), [("My_Paper[all]", True), ("git+https://example.org/my-paper.git", True), ("my", False)]
)
def test_the_project_can_be_installed_by_its_name(read, tmp_path, words, is_installed):
    assert read(f"pip install {words}").installs(tmp_path, "my-paper") == is_installed


def test_scripts_are_followed_through_launchers_and_the_projects_own_modules(read, tmp_path):
    files = {
        "run.sh": "torchrun --nproc_per_node 2 \\\n  tools/train.py --out a.py",
        "tools/train.py": "import helper\nfrom paper.nets import unet\nif 1:\n  import wandb",
        "tools/helper.py": "import numpy as np, yaml",
        "paper/nets/unet.py": "from ..layers import Block",
        "paper/layers.py": "from torch import nn\ndef (",
        "paper/__main__.py": "from torch import nn",
    }
    found = scripts.follow(tmp_path, read("`bash run.sh`, or `python -m paper`, or `python absent.py`", files))
    assert found.files == {
        "tools/train.py": [
            "tools/train.py",
            "tools/helper.py",
            "paper/__init__.py",
            "paper/nets/unet.py",
            "paper/layers.py",
        ],
        "paper/__main__.py": ["paper/__main__.py"],
    }
    assert (found.needed, found.later) == ({"numpy", "yaml", "torch.nn"}, {"wandb"})
