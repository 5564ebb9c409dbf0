"""A VM that was rented elsewhere: a guest with nothing of gpubox on it, from `up --host` to a sweep's results."""

import json
import shutil
import subprocess
from contextlib import closing

import pytest

from gpubox.box import first_login
from gpubox.core import paths, ui
from gpubox.core.errors import UserError
from gpubox.core.keys import KeyPair
from gpubox.core.route import Destination
from tests.contract.lifecycle.conftest import User
from tests.e2e.test_front_door import GPUBOX, on_terminal
from tests.rig.guest import wait_for
from tests.rig.inbox import Inbox
from tests.rig.lab_network import JUMP_PORT, LabNetwork

pytestmark = pytest.mark.slow
TRAIN = """import json, os, sys
assert "," not in os.environ["CUDA_VISIBLE_DEVICES"]
json.dump({"loss": abs(float(sys.argv[1]) - 0.1)}, open("metrics.json", "w"))
open("model.txt", "w").write(sys.argv[1])
"""


def test_from_a_bare_repository_to_a_sweeps_results_and_on_to_the_next_machine(new_project, new_box, cleanup, tmp_path):
    box, inbox = new_box(gpu="T4", count=2, driver="570.124.06", compiler=True), cleanup.enter_context(closing(Inbox()))
    box.guest.run("install -d -m 700 /root/.ssh && cp ~gpubox/.ssh/authorized_keys /root/.ssh/")
    assert not box.guest.run("ls -d /var/lib/gpubox /etc/gpubox /usr/local/lib/gpubox", check=False)
    project, repository, home = new_project("host"), tmp_path / "a paper", tmp_path / "my home"
    shutil.rmtree(project.root)
    environment, project.root = project.environment, repository
    del environment["PULUMI_BACKEND_URL"], environment["PULUMI_CONFIG_PASSPHRASE"]
    environment["HOME"] = str(home)
    lines = [
        "Host rented",
        "HostName 127.0.0.1",
        f"Port {box.guest.port}",
        "User root",
        f'IdentityFile "{box.key_file}"',
    ]
    paths.write_private(home / ".ssh/config", "\n".join(lines))
    paths.write_private(repository / "requirements.txt", "tensorflow\n")
    paths.write_private(repository / "train.py", TRAIN)
    project.run("git", "init", "-q")

    def gpubox(*words, status=0):
        return project.run(GPUBOX, *words, status=status)

    status, screen = on_terminal(project, "up --host rented", ("Trust this key?", "y"), ("Go ahead?", "n"))
    assert status == 1 and "2 x Stand-in T4 with driver 570.124.06, debian-12 and Python 3.11" in screen
    assert (
        "cannot stop or remove" in screen and f"stays in {repository / 'infra'}" in screen and not box.guest.step_runs()
    )
    gpubox("config", "set", "notify", inbox.address)
    status, screen = on_terminal(project, "up --host rented", ("Go ahead?", "y"))
    assert status == 0 and "Trust" not in screen and "bill goes on" in screen.partition("has trained on")[2]
    plan = json.loads(gpubox("plan", "--lock", "--json"))
    assert (plan["software"]["driver"], plan["software"]["python"]) == ("570", "3.11")
    assert plan["warnings"] == ["notify is encrypted, and was not read."]
    installed = dict(line.lower().split("==") for line in project.ssh("pip freeze").splitlines())
    assert len(both := installed.keys() & plan["packages"].keys()) > 20
    assert {name: installed[name] for name in both} == {name: plan["packages"][name] for name in both}

    gpubox("run", "--each", "lr=1,0.1,0.01", "--", "python", "train.py", "{lr}")
    gpubox("jobs", "--wait")
    ranked = json.loads(gpubox("compare", "--min", "loss", "--json"))["jobs"]
    assert [job["values"]["lr"] for job in ranked] == ["0.1", "0.01", "1"]
    gpubox("pull", "--min", "loss")
    assert [file.read_text() for file in repository.rglob("model.txt")] == ["0.1"]

    assert "bill goes on" in gpubox("status") and "bill goes on" in gpubox("stop", status=2)
    assert "bill goes on" in (listed := gpubox("list")) and "leaves out what is unknown" in listed
    assert "terminate it" in gpubox("run", "--stop-after", "true", status=2)
    assert not any("idle" in message["title"] for message in inbox.messages)
    box.guest.run("""sed -i 's/"idleMinutes": 60/"idleMinutes": 0.05/' /etc/gpubox/reporter.json""")
    box.guest.run("systemctl restart gpubox-reporter")
    assert "terminate it" in inbox.titled("is idle")

    exports = {"PULUMI_BACKEND_URL": f"file://{project.home}/state"}
    exports["PULUMI_CONFIG_PASSPHRASE_FILE"] = str(project.home / "passphrase")
    project.root, project.environment = repository / "infra", environment | exports
    assert "bill goes on" in project.up("--expect-no-changes") and len(project.outputs()["proof"]["devices"]) == 2
    project.root, project.environment = repository, environment

    # The machine is terminated, and the next one has its address.
    box.guest.run("rm -r /var/lib/gpubox /etc/gpubox /etc/ssh/ssh_host_* && ssh-keygen -A")
    box.guest.stop()
    box.guest.start()
    wait_for(lambda: "HAS CHANGED" in box.ssh("true").stderr, "the new host key")
    for words in (("run", "true"), ("up", "--yes")):
        assert "gpubox up --host" in gpubox(*words, status=1)
    assert "--yes accepts no changed key" in gpubox("up", "--host", "rented", "--yes", status=2)
    answers = (("in its place?", "y"), ("Forget the earlier box?", "y"), ("Go ahead?", "n"))
    status, screen = on_terminal(project, "up --host rented", *answers)
    assert status == 1 and "is forgotten" in screen and screen.count("bill goes on") == 2
    assert not list(project.home.glob("boxes/*/box.json"))


def test_a_container_with_no_systemd_runs_a_sweep_and_is_set_up_anew_after_a_restart(new_project, new_box, tmp_path):
    box = new_box(gpu="H100", nvswitch=True, driver="570.124.06", compiler=True)
    box.guest.run("mv /run/systemd/system /run/systemd/hidden")
    project = new_project("host", framework="none", sshKeyFile=str(box.key_file), services=["jupyter"])
    project.environment["HOME"] = str(tmp_path)
    up = ("up", "--host", f"gpubox@127.0.0.1:{box.guest.port}", "--yes")
    assert "no systemd, which the setting services needs" in project.gpubox(*up, status=2)
    assert not box.guest.step_runs()
    project.set(services=None)
    project.gpubox(*up)
    project.gpubox("run", "--each", "n=1,2", "--", "echo", "seen-{n}")
    project.gpubox("jobs", "--wait")
    assert "seen-2" in project.gpubox("logs", "2")

    box.guest.run("rm -r /var/lib/gpubox /etc/gpubox")
    assert "no longer has what gpubox installed" in project.gpubox("up", "--yes", status=1)
    assert "is forgotten" in project.gpubox(*up) and box.guest.run("ls /var/lib/gpubox/steps/proof/stamp")
    assert "bill goes on" in project.gpubox("destroy", "--yes")


def test_the_first_login_takes_what_plain_ssh_would_and_names_each_obstacle(new_box, cleanup, tmp_path, monkeypatch):
    box, home, user = new_box(gpu="A100"), tmp_path / "my home", User()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setattr(ui, "_interface", user)
    name, key = f"gpubox@127.0.0.1:{box.guest.port}", home / ".ssh/id_ed25519"

    def visit(name=name, yes=False):
        return first_login.visit(Destination.parse(name), [], tmp_path, yes)

    def refusal(*words, **more):
        with pytest.raises(UserError) as caught:
            visit(*words, **more).survey.settings()
        return str(caught.value)

    assert "Connection refused" in refusal("gpubox@127.0.0.1:9")
    paths.write_private(home / "host.pub", box.host_key.public)
    fingerprint = subprocess.check_output(["ssh-keygen", "-lf", home / "host.pub"], text=True).split()[1]
    assert "Trust this key?" in refusal() and fingerprint in user.said
    assert "accepts no key" in refusal(yes=True)
    paths.write_private(home / ".ssh/known_hosts", f"[127.0.0.1]:{box.guest.port} {box.host_key.public}\n")
    paths.write_private(home / ".ssh/id_ecdsa", KeyPair.new().private)
    paths.write_private(key, box.key_file.read_text())
    found = visit()
    assert found.settings()["sshKeyFile"] == "~/.ssh/id_ed25519"
    assert found.survey.settings() == {"gpu": "A100", "driver": None, "os": "debian-12"}
    key.chmod(0o644)
    assert "chmod 600" in refusal()
    key.chmod(0o600)

    lab = cleanup.enter_context(closing(LabNetwork(tmp_path)))
    lab.forward = lambda source, address: box.guest.port
    paths.write_private(home / ".ssh/gate", lab.user_key.private)
    with (home / ".ssh/known_hosts").open("a") as file:
        file.write(f"[{lab.jump_address}]:{JUMP_PORT} {lab.host_key.public}\n")
    lines = ["Host gate", f"HostName {lab.jump_address}", f"Port {JUMP_PORT}", "User ada", "IdentityFile ~/.ssh/gate"]
    lines += ["Host inner", f"HostName {lab.jump_inside[:-3]}7", "User gpubox", "ProxyJump gate"]
    paths.write_private(home / ".ssh/config", "\n".join([*lines, "Host tunnel", "ProxyCommand false"]))
    settings = visit("inner", yes=True).settings()
    assert (settings["jumpHost"], settings["jumpHostKey"]) == ("gate", lab.host_key.public)
    assert settings["hostKey"] == box.host_key.public and "through a ProxyCommand" in refusal("tunnel")

    subprocess.run(["ssh-keygen", "-qpN", "a passphrase", "-P", "", "-f", key], check=True)
    assert f"ssh-add '{key}'" in refusal()
    monkeypatch.setenv("SSH_AUTH_SOCK", path := f"/tmp/gpubox-agent-{box.guest.port}")
    agent = cleanup.enter_context(subprocess.Popen(["ssh-agent", "-Da", path], stdout=subprocess.PIPE))
    cleanup.callback(agent.terminate)
    agent.stdout.readline()
    subprocess.run(["ssh-add", "-q", "-"], input=box.key_file.read_text(), text=True, check=True)
    assert visit().route.key_file == key
    key.unlink()
    assert visit().route.key_file is None

    box.guest.run("rm /etc/sudoers.d/*")
    assert "cannot use sudo without a password" in refusal()
    assert not box.guest.run("ls -d /var/lib/gpubox", check=False)
