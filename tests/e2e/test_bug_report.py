"""`gpubox doctor --report`, when little else works."""

import json
import re
import shlex
from pathlib import Path

import pytest

from gpubox.box import records
from gpubox.box.folder import BoxFolder
from gpubox.box.records import Record
from gpubox.core.route import Route
from gpubox.core.ssh_config import Access
from gpubox.doctor import bug_report
from gpubox.settings.project import Project

PRIVATE = ("open sesame", "jupyters-own", "203.0.113.7", "111122223333", "ada@example.org", "adas-project")
#: The runner starts each step through timeout.
BREAKS_BASE = """#!/bin/sh
case $STEP_LOG in */base.log) echo no mirror && exit 1 ;; esac
exec /usr/bin/timeout "$@"
"""


def test_after_a_failed_step_and_once_the_box_is_stopped_or_gone(new_project):
    project = new_project("aws-gpu", os="debian-12", spot=False, tags={"for": "adas-project"}).init()
    project.pulumi("config", "set", "--secret", "--path", "env.WORD", "open sesame")
    cloud = project.cloud
    cloud.hardware.rival = "nova_core"
    cloud.prepare = lambda guest: guest.write({"/usr/local/bin/timeout": BREAKS_BASE})
    (command,) = set(re.findall(r"for a bug report: (gpubox .*)", project.up(status="failure")))
    guest = cloud.guest
    guest.run(f"echo 'it said: {' '.join(PRIVATE[:-1])} cudnn==9.10.2.21' >>/var/log/gpubox/base.log")
    guest.run("echo 'one reboot' >/var/lib/gpubox/driver-attempts")
    project.ssh("echo jupyters-own >~/.config/gpubox/jupyter-token")

    output = project.run(*shlex.split(f".venv/bin/{command}"), status=1)
    assert re.findall("problem: (.*)", output) == ["Step base failed."]
    text = Path(re.search("The report is in (.*)", output)[1]).read_text()
    assert [word for word in (*PRIVATE, cloud.backend.addresses[0].public_ip, str(project.root)) if word in text] == []
    for fact in ("Step base failed with status 1", "no mirror", "Step disks passed", "one reboot", "env: (secret)"):
        assert fact in text
    assert "it said: $WORD $JUPYTER_TOKEN (hidden) (hidden) (hidden) cudnn==9.10.2.21" in text
    assert re.search(r"class 0x030200: (?i:nova)", text)

    # Once the steps have passed, the same machine has a fault of its own.
    guest.run("cd /var/lib/gpubox/steps && mkdir rebooted && echo 0 | tee base/status rebooted/status")
    causes = [problem["cause"] for problem in project.report("doctor", status=1)["problems"]]
    assert causes == ["The install has not got as far as the proof.", "nova_core holds the GPU."]

    python = "#!/bin/sh\necho 'note: a remark'\necho 'it broke on open sesame' >&2\nexit 3\n"
    # The python step does not wait for base, so it may have made this link.
    guest.run("rm -f /opt/gpubox/env")
    guest.write({"/opt/gpubox/proof/proof.py": "", "/opt/gpubox/env/bin/python": python})
    text = Path(project.report("doctor", "--report", status=1)["report"]).read_text()
    assert "The proof ended with status 3: it broke on $WORD" in text and "note: a remark" in text

    guest.run("rm -r /usr/local/lib/gpubox /var/lib/gpubox/steps")
    assert "## Disks" in Path(project.report("doctor", "--report", "--node", "0", status=1)["report"]).read_text()
    for change, cause in ((cloud.powered_off, "is stopped"), (cloud.lose, "has no machine")):
        change(cloud.machine)
        answer = project.report("doctor", "--report", status=2)
        text = Path(answer["report"]).read_text()
        assert cause in answer["error"] and cause in text and "size: g" in text


def test_for_a_stack_that_never_came_up(new_project):
    project = new_project("host", address="lab7.example.org", user="ada", setup="echo adas-project", gpu="K80")
    answer = project.report("doctor", "--report", status=2)
    text = Path(answer["report"]).read_text()
    assert "is not up" in text and "gpu: K80" in text and "setup: (set)" in text
    assert "lab7" not in text and "adas-project" not in text

    project.file.write_text("config: [open sesame")
    text = Path(project.report("doctor", "--report", status=2)["report"]).read_text()
    assert "Python 3" in text and "open sesame" not in text

    project.stack = "mistyped"
    assert "report" not in json.loads(project.gpubox("doctor", "--report", "--json", status=2))


def test_for_a_box_that_does_not_answer(new_project, monkeypatch):
    project = new_project("host")
    monkeypatch.setenv("GPUBOX_HOME", str(project.home))
    access = Access("host", "id")
    BoxFolder(access).write_login(Route("localhost", 9, "ada", "ssh-ed25519 key"))
    records.save(Record(str(project.root.resolve()), "host", "id", "host", "localhost", "torch"))
    output = project.run(".venv/bin/gpubox", "doctor", "--report", status=1)
    text = Path(re.search("The report is in (.*)", output)[1]).read_text()
    assert "SSH cannot reach localhost" in output
    assert "SSH cannot reach (hidden)" in text and "framework: torch" in text and "localhost" not in text


@pytest.fixture
def report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(bug_report, "versions", lambda: "")
    return bug_report.BugReport(Project(tmp_path, "gpubox", tmp_path), "mine", None)


def test_it_keeps_to_its_size_and_to_the_ends_of_logs(report):
    for number in range(30):
        report.add_obstacle("é and more\n" * 3000 + f"```\nend {number}")
    text = report.text()
    assert bug_report.MOST_BYTES / 2 < len(text.encode()) <= bug_report.MOST_BYTES
    assert all(f"```\nend {number}\n````\n" in text for number in range(30))


def test_it_overwrites_nothing(report, monkeypatch):
    monkeypatch.setattr(bug_report.time, "strftime", lambda *_: "now")
    first = report.write()
    first.write_text("my notes")
    assert report.write() != first
    assert first.read_text() == "my notes"
