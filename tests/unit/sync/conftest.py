"""A repository, and a box whose real agent runs in a folder. In the place of ssh, a script runs the command there."""

import os
import shutil
import subprocess

import pytest
from click.testing import CliRunner

from gpubox.box import records
from gpubox.box.agent import AGENT
from gpubox.box.records import Record
from gpubox.cli.main import app
from gpubox.core.route import Route
from tests.rig.cache import ROOT
from tests.rig.windows import IS_WINDOWS, LINUX_PYTHON, as_linux, run_on_linux, write_program

PROGRAMS = ROOT / "provision/agent"
#: As sshd does, it hands the words after the host to a shell in the home folder. `through` stands for the network.
SSH = """#!/bin/bash
while [[ $1 == -* ]]; do shift 2; done
echo "$1" >>'{place}/logins'
export HOME='{place}'/"$1" PATH='{place}/bin':$PATH
[[ -d $HOME ]] || {{ echo 'Connection timed out' >&2; exit 255; }}
cd && shift
words=$*
# The real installer would change this computer.
[[ $words != 'bash -s' ]] || exec sh -c '{installer}'
[[ $words == *{agent}/* ]] || exec sh -c "$words"
[[ $words != *' attach terminal '* ]] || exec sh -c "${{words//'{agent}'/'{place}/installed'}}"
echo 'A start-up file says this.'
exec sh -c "${{words//'{agent}'/'{place}/installed'}}" < <({through})
"""


class Desk:
    def __init__(self, place):
        self.place, self.repository, self.box = place, place / "my research", place / "gpubox-local/project"
        self.record = Record(
            str(self.repository / "infra"), "local", "0123456789", "local", "127.0.0.1", "torch",
            project_name="research", synced_folder="..",
        )  # fmt: skip
        self.box.parent.mkdir()
        self.write({"infra/Pulumi.yaml": "name: research\nconfig:\n  project: ..\n"})
        self.git("init", "-q")
        self.remember()
        self.connect()

    def remember(self, **changes):
        records.save(self.record, **changes)
        self.record.folder.write_login(Route("127.0.0.1", 22, "gpubox", "ssh-ed25519 key", "private"))

    def connect(self, through="exec cat", python=LINUX_PYTHON, programs=PROGRAMS, installer="exit 1"):
        """`installer` stands for the step that updates the agent."""
        self.install(self.place / "installed", programs, python)
        script = SSH.format(place=as_linux(self.place), agent=AGENT, through=through, installer=installer)
        write_program(self.place / "bin/ssh", script)

    def install(self, folder, programs=PROGRAMS, python=LINUX_PYTHON):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        if IS_WINDOWS:
            write_program(folder / "python3", f'#!/bin/sh\nexec {python} "$@"\n')
            shutil.copytree(programs, folder, dirs_exist_ok=True)
        else:
            (folder / "python3").symlink_to(python)
            for program in programs.glob("*.py"):
                (folder / program.name).symlink_to(program)
        write_program(folder / "agent.sh", (programs / "agent.sh").read_text("utf-8"))

    def git(self, *words, cwd="."):
        settings = ["-c", "user.name=a", "-c", "user.email=a@localhost", "-c", "protocol.file.allow=always"]
        if words[0] == "submodule":  # It is a shell script, and the rig's git for Windows comes with no shell.
            run_on_linux("git", *settings, *words, cwd=self.repository / cwd)
        else:
            subprocess.run(["git", *settings, *words], cwd=self.repository / cwd, check=True, capture_output=True)

    def agent(self, *words):
        """What the agent prints when it is called on the box itself."""
        home, program = as_linux(self.box.parent), self.place / "installed/agent.sh"
        return run_on_linux(program, *words, cwd=home, HOME=home, PATH="/usr/bin:/bin")

    def write(self, files, top=None):
        for name, text in files.items() if isinstance(files, dict) else zip(files, files, strict=True):
            path = (top or self.repository) / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(os.fsencode(text))

    def remove(self, *names):
        for path in (self.repository / name for name in names):
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()

    def gpubox(self, *words):
        return CliRunner().invoke(app, words, catch_exceptions=False).output

    def sync(self, *words):
        return self.gpubox("sync", *words)

    def on_the_box(self):
        return {
            path.relative_to(self.box).as_posix(): f"-> {os.readlink(path)}" if path.is_symlink() else text_of(path)
            for path in self.box.rglob("*")
            if path.is_symlink() or (path.is_file() and not is_git_of_the_sync(path))
        }

    def logins(self):
        """Since it was last asked."""
        found = (self.place / "logins").read_text().split()
        (self.place / "logins").write_text("")
        return found


def is_git_of_the_sync(path):
    return path.name == ".git" and "/git/gpubox-" in text_of(path)


def text_of(path):
    return os.fsdecode(path.read_bytes())


@pytest.fixture
def desk(tmp_path, monkeypatch):
    for name, value in {"HOME": "home", "XDG_CONFIG_HOME": "home/.config", "GPUBOX_HOME": "home/.gpubox"}.items():
        monkeypatch.setenv(name, str(tmp_path / value))
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("USERPROFILE", str(tmp_path / "home"))
    desk = Desk(tmp_path)
    monkeypatch.chdir(desk.repository)
    return desk
