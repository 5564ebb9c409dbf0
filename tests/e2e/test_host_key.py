"""The host key reaches a new machine over SSH, and no failure on the way shuts the user out."""

import subprocess

import pytest
import yaml

FIRST_STEP = (
    "--exclude",
    "**::box-disks",
    "--exclude",
    "**::box-base",
    "--exclude",
    "**::box-python",
    "--exclude-dependents",
)
#: The step has then installed the key, and Pulumi takes it for failed.
BROKEN_SYNC = {"/usr/local/bin/sync": "#!/bin/sh\nexit 1\n"}
OTHER_SIZE = {"aws": "m6i.xlarge", "azure": "Standard_D4s_v5"}


@pytest.mark.slow
@pytest.mark.parametrize(("stack", "size"), [("aws-gpu", "m6i.large"), ("azure-gpu", "Standard_D2s_v5")])
def test_the_key_in_the_user_data_is_used_once(new_project, stack, size):
    project = new_project(stack, size=size, spot=False, os="debian-12", dataDiskGb=1).init()
    cloud = project.cloud

    def in_user_data():
        keys = yaml.safe_load(cloud.user_data(cloud.machine))["ssh_keys"]
        return {key.split()[1] for name, key in keys.items() if name.endswith("_public")}

    def in_use():
        scan = ["ssh-keyscan", "-p", str(cloud.guest.port), "127.0.0.1"]
        shown = subprocess.run(scan, capture_output=True, text=True, check=True).stdout
        (pinned,) = project.home.glob("boxes/*/known_hosts")
        assert project.ssh("whoami") == "gpubox"
        return {line.split()[2] for line in (shown + pinned.read_text()).splitlines() if not line.startswith("#")}

    cloud.prepare = lambda guest: guest.write(BROKEN_SYNC)
    assert "To log in: ssh" in project.up(*FIRST_STEP, status="failure")
    project.ssh("sudo rm /usr/local/bin/sync")
    cloud.prepare = lambda guest: None
    project.up(*FIRST_STEP)
    first = in_user_data()
    assert not first & in_use()

    # The step is due again, on a machine that no longer has the key which it trusts.
    project.up("--replace", "**::box-host-key", *FIRST_STEP)
    assert not first & in_use()

    project.set(size=OTHER_SIZE[cloud.name])
    project.up(*FIRST_STEP)
    assert not in_user_data() & (first | in_use())
    project.up("--expect-no-changes", *FIRST_STEP)
