"""Azure refuses many changes to a VM, so gpubox replaces it and keeps the rest."""

import pytest

from tests.rig.guest import wait_for


@pytest.mark.slow
def test_a_new_image_or_market_replaces_the_vm_and_keeps_the_disk_and_the_address(new_project):
    project = new_project("azure-gpu", size="Standard_D2s_v5", spot=False, os="debian-12").init()
    cloud = project.cloud

    def vm():
        (only,) = cloud.all_of("virtualMachines")
        return only

    project.up()
    project.ssh("echo thesis > ~/thesis && echo results > /data/results")
    address, machines = project.outputs()["address"], {vm()["properties"]["vmId"]}

    for change in ({"spot": True}, {"os": None, "image": "Canonical:ubuntu-24_04-lts:server:latest"}):
        project.set(**change)
        project.up()
        assert vm()["properties"]["vmId"] not in machines
        machines.add(vm()["properties"]["vmId"])
        assert project.outputs()["address"] == address
        assert project.ssh("cat thesis /data/results").split() == ["thesis", "results"]
    assert (vm()["properties"]["priority"], project.outputs()["software"]["os"]) == ("Spot", "ubuntu-24.04")
    assert [change for change in project.provider.changes if change[1] == "box-data"] == [("create", "box-data")]

    # Evicted. A preview leaves it so, and an up starts it.
    cloud.power(vm()["id"], on=False)
    assert "The box is stopped" in project.pulumi("preview")
    assert not cloud.guest.running
    project.up("--expect-no-changes")
    wait_for(lambda: cloud.guest.run("systemctl is-active ssh", check=False) == "active", "the boot")
    assert project.ssh("cat thesis") == "thesis"

    project.destroy()
    assert cloud.leftovers() == []
