"""Tab, in real shells that have run the line which the help gives for each."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pexpect
import pytest

from gpubox.box import readings, records
from gpubox.box.protocol import JobReport
from gpubox.cli import suggestions
from gpubox.cli.overview import EXAMPLES, SUMMARIES
from tests.rig.cache import conda

SET_UP = dict(zip(("bash", "zsh", "fish", "pwsh"), EXAMPLES["completion"].values(), strict=True))
#: What is typed before Tab, and the line after it.
LINES = {
    "gpubox sna": "gpubox snapshot",
    "gpubox run --stop": "gpubox run --stop-after",
    "gpubox up -s aws-n": "gpubox up -s aws-new",
    "gpubox stop --stack=aws-": "gpubox stop --stack=aws-gpu",
    "gpubox logs -s aws-gpu bas": "gpubox logs -s aws-gpu baseline",
    "gpubox cancel lr=": "gpubox cancel lr=0.1,seed=2",
    "gpubox logs lr=0.2,": "gpubox logs lr=0.2,seed=1",
    "gpubox logs lr=0.2,s": "gpubox logs lr=0.2,seed=1",
    "gpubox push Pulumi.aws-g": "gpubox push Pulumi.aws-gpu.yaml",
}
SPY = """import atexit, runpy, sys
sys.addaudithook(lambda event, _: event.startswith(("socket.", "subprocess.", "os.exec")) and print("CALLED", event))
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
runpy.run_module("gpubox")"""


def add_box(root, stack, box_id, jobs, **fields):
    record = records.Record(str(root), stack, box_id, "aws", "", "torch", project_name=root.name, **fields)
    records.save(record)
    listed = [{"job": number, "name": name, "state": state} for number, (name, state) in enumerate(jobs.items(), 1)]
    readings.remember(record.access, JobReport.parse({"jobs": listed}))
    return record.access.folder


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("GPUBOX_HOME", str(tmp_path / "home/.gpubox"))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    root, other = tmp_path / "lab", tmp_path / "other"
    for folder in (root, other):
        folder.mkdir()
        (folder / "Pulumi.yaml").write_text(f"name: {folder.name}\n")
    for stack in ("aws-gpu", "aws-new", "local"):
        (root / f"Pulumi.{stack}.yaml").touch()
    jobs = {"baseline": "ended", "lr=0.1,seed=1": "ended", "lr=0.2,seed=1": "ended", "lr=0.1,seed=2": "queued"}
    add_box(root, "aws-gpu", "0123456789", jobs | {"bas$(touch odd)": "running"})
    add_box(root, "local", "1111111111", {"basic": "running"}, name="notebook")
    add_box(other, "aws-far", "2222222222", {"elsewhere": "running"})
    monkeypatch.chdir(root)
    return root


def need(shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")


@pytest.mark.parametrize(
    ("shell", "options", "first"),
    [
        ("bash", ["--norc"], ""),
        ("zsh", ["-f"], "bindkey -e; autoload -U compinit; compinit -uD; "),
        ("fish", ["-N"], ""),
    ],
    ids=["bash", "zsh", "fish"],
)
def test_tab_completes_the_line(shell, options, first, tmp_path, cleanup):
    need(shell)
    terminal = pexpect.spawn(shell, options, env=os.environ | {"TERM": "vt100"}, timeout=120, dimensions=(50, 200))
    cleanup.callback(terminal.close, force=True)
    terminal.send(f"{first}{SET_UP[shell]}; echo DONE''0\r")
    terminal.expect("DONE0")
    for number, typed in enumerate(LINES, 1):
        # Ctrl-A and Ctrl-E make an echo of whatever Tab has left on the line.
        terminal.send(f"{typed}\t\x01echo \x05 >>{tmp_path}/lines; echo DONE''{number}\r")
        terminal.expect(f"DONE{number}")
    assert (tmp_path / "lines").read_text().splitlines() == list(LINES.values())


@pytest.mark.slow
def test_powershell_completes_the_line():
    pwsh = conda("powershell", "powershell=7.6.6") / "bin/pwsh"
    script = f"""{SET_UP["pwsh"]}
    foreach ($line in {", ".join(f"'{typed}'" for typed in LINES)}) {{
        $found = TabExpansion2 $line $line.Length
        $line.Substring(0, $found.ReplacementIndex) + ($found.CompletionMatches.CompletionText -join '|')
    }}"""
    variables = {
        "DOTNET_ROOT": str(pwsh.parents[1] / "lib/dotnet"),
        "POWERSHELL_TELEMETRY_OPTOUT": "1",
        "POWERSHELL_UPDATECHECK": "Off",
    }
    printed = subprocess.check_output([pwsh, "-NoProfile", "-Command", script], env=os.environ | variables, text=True)
    assert printed.replace("./Pulumi", "Pulumi").splitlines() == list(LINES.values())


def offered(line):
    *words, begun = line.split(" ")
    return " ".join(suggestions.following(words, begun))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("s", "snapshot ssh start status stop sync"),
        ("plan -s ", "aws-gpu aws-new local"),
        ("stop -s ", "aws-gpu local"),
        ("cleanup --stack a", "aws-gpu"),
        ("ssh -s local --box ", "notebook"),
        ("bench --against l", "local"),
        ("bench --on ", "cpu gpu"),
        ("bench c", "chainer-mnist cifar10 cnn"),
        ("jobs -s local ", "basic"),
        ("jobs --stack=lab/local --wait ", "basic"),
        ("jobs -s 2222222222 ", "elsewhere"),
        ("cancel l", "lr=0.1,seed=2"),
        ("pull base", "baseline"),
        ("logs dri", "driver"),
        ("logs --node ", ""),
        ("open j", "jupyter"),
        ("run --name first -d -s l", "local"),
        ("run python train.py -s ", ""),
        ("run -- ls --", ""),
        ("nothing -s ", ""),
    ],
)
def test_what_is_offered(line, words):
    assert offered(line) == words


def test_outside_a_project_every_box_is_offered_and_a_damaged_file_is_passed_over(project, monkeypatch):
    for number, text in enumerate(("", "[1]", "null", '{"jobs": [1]}')):
        (add_box(project, f"cut-{number}", f"{number}" * 10, {}) / "box.json").write_text(text[:8])
        (add_box(project, "local", f"a{number}" * 5, {}) / "jobs.json").write_text(text)
    assert offered("jobs -s local ") == "basic"
    (project / "Pulumi.yaml").write_text("name: [")
    assert offered("up -s ") == ""
    monkeypatch.chdir(project.parent)
    assert offered("stop -s ") == "aws-far aws-gpu local"


@pytest.mark.parametrize(
    ("line", "words", "is_light"),
    [
        ("sto", ["stop"], True),
        ("up -s l", ["local"], True),
        ("run -s l", ["local"], True),
        ("logs -s aws-gpu bas", ["baseline"], True),
        ("up --ye", ["--yes"], False),
        ("logs dri", ["driver"], False),
    ],
)
def test_completion_calls_nothing_and_loads_no_command_for_a_name(line, words, is_light):
    asked = {"_GPUBOX_COMPLETE": "bash_complete", "COMP_WORDS": f"gpubox {line}", "COMP_CWORD": str(len(line.split()))}
    done = subprocess.run([sys.executable, "-c", SPY], env=os.environ | asked, capture_output=True, text=True)
    assert (done.returncode, done.stdout.split()) == (0, words)
    commands = {f"gpubox.cli.{name}" for name in SUMMARIES if name != "completion"}
    assert not is_light or not set(done.stderr.split()) & {*commands, "pydantic", "rich"}
