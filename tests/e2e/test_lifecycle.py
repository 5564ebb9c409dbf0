"""One life, on every kind of machine, through the real engine."""

import subprocess
from contextlib import closing
from functools import partial
from pathlib import Path

import httpx
import pytest

from gpubox import steps
from gpubox.providers.local import containers
from tests.rig.address import PublicAddress
from tests.rig.guest import wait_for

AFTER_PACKAGES = {"packages", "reboot", "rebooted", "setup", "proof", "services"}
OUTPUTS = {
    "address",
    "user",
    "sshCommand",
    "hostKey",
    "privateKey",
    "size",
    "gpu",
    "software",
    "proof",
    "hourlyPrice",
    "digitsUrl",
    "notes",
    "stepSeconds",
}
#: For each stack: the size, the GPU, and what the preview must say.
EXPECTED = {
    "aws-p2": ("g4dn.xlarge", "T4", "Skipped spot p2.xlarge: it is retired"),
    "azure-nc6": ("Standard_NC4as_T4_v3", "T4", "Skipped on-demand Standard_NC6: it is retired"),
    "azure-cpu": ("Standard_D8s_v5", "", "Skipped on-demand Standard_DS4_v2: it is retired"),
    "host": ("", "", "Plan: host (no GPU)"),
    "local": ("", "", "Plan: local (no GPU)"),
}


def traces_of(box_id):
    processes = subprocess.run(["pgrep", "-af", box_id], capture_output=True, text=True).stdout.splitlines()
    mounts = [line for line in Path("/proc/mounts").read_text().splitlines() if box_id in line]
    places = (containers.BOXES, containers.RUNNING, Path("/run/systemd/nspawn"), Path("/sys/fs/cgroup"))
    return [
        *processes,
        *mounts,
        *(path for place in places for pattern in ("*{}*", "*/*{}*") for path in place.glob(pattern.format(box_id))),
    ]


def hold_back_the_data_disk(cloud, operation, name):
    """The driver and the wheels must begin without it."""
    if name == "box-attached":
        wait_for(lambda: cloud.guest.step_runs().keys() >= {"driver", "cuda"}, "the driver and the wheels", 300)


@pytest.mark.parametrize("stack", [pytest.param(s, marks=() if s == "aws-p2" else pytest.mark.slow) for s in EXPECTED])
def test_up_again_change_destroy(stack, new_project, new_box, cleanup):
    size, gpu, announcement = EXPECTED[stack]
    project = new_project(stack).init()
    cloud, door = project.cloud, None
    if stack == "host":
        box = new_box("debian-13")
        door = cleanup.enter_context(closing(PublicAddress("127.0.0.1", lambda: box.guest.port, port=0)))
        project.set(
            address="127.0.0.1",
            port=door.port,
            user="gpubox",
            sshKeyFile=str(box.key_file),
            hostKey=box.host_key.public,
        )
    elif stack == "local":
        cleanup.callback(project.destroy)

    assert announcement in project.pulumi("preview")
    assert not (cloud and cloud.leftovers())

    if stack == "aws-p2":
        project.provider.before = partial(hold_back_the_data_disk, cloud)
    project.up()
    outputs = project.outputs()
    assert set(outputs) == OUTPUTS
    assert (outputs["size"], outputs["gpu"], outputs["proof"]["on"]) == (size, gpu, "gpu" if gpu else "cpu")
    assert outputs["proof"]["devices"][0]["lastLoss"] < outputs["proof"]["devices"][0]["firstLoss"] / 2
    assert outputs["proof"]["devices"][0]["compiled"]
    if gpu:
        assert [outputs["software"][key].split(".")[:2] for key in ("driver", "cuda")] == [["580", "178"], ["12", "9"]]
    found = subprocess.check_output(
        f"{outputs['sshCommand']} pip show tensorflow", shell=True, text=True, stdin=subprocess.DEVNULL
    )
    assert outputs["software"]["framework"].removeprefix("tensorflow==") in found
    if stack == "aws-p2":
        project.ssh("pip show -q keras scikit-learn matplotlib scipy librosa boto3")
        assert cloud.spot_requests

    if stack == "azure-nc6":
        public = cloud.guest.run(". /etc/default/gpubox && echo $GPUBOX_PUBLIC_ADDRESS")
        assert httpx.get(f"http://{public}:80/state").status_code == 403
        page, _, token = project.pulumi("stack", "output", "digitsUrl", "--show-secrets").strip().partition("?")
        assert page == f"http://{outputs['address']}/"
        assert httpx.get(f"http://{public}:80/state?{token}").json()["run"] is None
        with project.start(".venv/bin/gpubox", "open", "digits", "--no-browser") as tunnel:
            opened = tunnel.stdout.readline().strip()
            tunnel.terminate()
        assert opened.endswith(f"/?{token}")
        assert cloud.guest.run("ps -o user= -p $(systemctl show -P MainPID gpubox-digits)") == "gpubox"

    # The world moves on, and a second up takes no notice.
    if stack == "aws-p2":
        cloud.publish_image("ubuntu-24.04")
        cloud.market.spot_prices["us-east-1a"] = 0.01
    elif cloud:
        cloud.market.hourly["eastus"] = 9
    if cloud:
        cloud.set_every_quota(0)
        door = cloud.address
    ids, connections = project.step_ids(), door and door.connections
    project.up("--expect-no-changes")
    assert (project.outputs(), door and door.connections) == (outputs, connections)

    if stack in ("aws-p2", "local"):
        project.set(packages=["tqdm"])
        project.up()
        now = project.step_ids()
        assert set(now) - {"host-key"} == set(steps.GRAPH)
        # On a box that exists, a root disk that is full must grow before anything is installed.
        for step in ("base", "python"):
            (first,) = (resource for resource in project.resources() if resource["urn"].endswith(f"::box-{step}"))
            assert any(urn.endswith("::box-disks") for urn in first["dependencies"])
        assert {step for step in now if now[step] != ids[step]} == AFTER_PACKAGES
        assert project.ssh("pip list 2>/dev/null | grep -oE '^(tqdm|librosa)'") == "tqdm"

    (box_id,) = (path.name.rpartition("-")[2] for path in project.home.glob("boxes/*"))
    assert stack != "local" or traces_of(box_id)
    connections = door and door.connections
    if stack in ("local", "azure-cpu"):
        project.gpubox("destroy", "--yes")
        assert not list(project.home.glob("boxes/*"))
    else:
        project.destroy()
        assert (door and door.connections) == connections
    assert project.resources() == []
    assert not (cloud.leftovers() if cloud else traces_of(box_id))
    if stack == "host":
        assert box.ssh("pip show -q tensorflow").returncode == 0
