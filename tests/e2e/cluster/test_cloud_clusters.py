"""Clusters on the stand-in clouds. Their machines exist only on paper, so no step runs."""

import json
import subprocess

import pytest

from gpubox.box.boxes import Box
from gpubox.box.records import Record
from gpubox.core.errors import UserError
from gpubox.settings.project import Project
from tests.contract.conftest import (
    aws,  # noqa: F401
    azure,  # noqa: F401
)
from tests.rig.address import CALLER
from tests.rig.project import MACHINE_ONLY


def machines(cloud):
    """Each node's id, by its number."""
    if cloud.name == "aws":
        return {
            int({t["key"]: t["value"] for t in i.get_tags()}.get("gpubox-node", 0)): i.id for i in cloud.instances()
        }
    return {int(vm["tags"].get("gpubox-node", 0)): vm["id"] for vm in cloud.all_of("virtualMachines")}


def card_of(cloud, id):
    return cloud.resources[cloud.resources[id]["properties"]["networkProfile"]["networkInterfaces"][0]["id"]][
        "properties"
    ]


def private_address(cloud, id):
    if cloud.name == "aws":
        return cloud.backend.get_instance(id).private_ip
    return card_of(cloud, id)["ipConfigurations"][0]["properties"]["privateIPAddress"]


def ports_open_to_outside(cloud, id):
    if cloud.name == "aws":
        (instance,) = cloud.ec2.describe_instances(InstanceIds=[id])["Reservations"][0]["Instances"]
        groups = cloud.ec2.describe_security_groups(GroupIds=[g["GroupId"] for g in instance["SecurityGroups"]])
        rules = [rule for group in groups["SecurityGroups"] for rule in group["IpPermissions"]]
        assert len([rule for rule in rules if rule["UserIdGroupPairs"] and rule["IpProtocol"] == "-1"]) == 1
        return [(str(rule["FromPort"]), source["CidrIp"]) for rule in rules for source in rule["IpRanges"]]
    rules = cloud.resources[card_of(cloud, id)["networkSecurityGroup"]["id"]]["properties"]["securityRules"]
    return [
        (r["properties"]["destinationPortRange"], s) for r in rules for s in r["properties"]["sourceAddressPrefixes"]
    ]


def as_the_verbs_see_it(project, nodes):
    (id,) = (r["outputs"]["output"] for r in project.resources() if r["urn"].endswith("::box-id"))
    record = Record(str(project.root), project.stack, id, project.cloud.name, "", "tensorflow", nodes=nodes)
    return Box(Project.find(project.root), record)


def with_room(project):
    project.cloud.set_every_quota(12)
    return project.init()


@pytest.mark.slow
@pytest.mark.parametrize("stack", ["aws-gpu", "azure-gpu"])
def test_one_to_three_and_back_keeps_the_head(stack, new_project):
    project = with_room(new_project(stack, boot=False))
    cloud = project.cloud
    project.up(*MACHINE_ONLY)
    alone = set(cloud.leftovers())
    project.provider.changes.clear()

    project.set(nodes=4, fallback=[{"spot": False}])
    assert "needs 16 vCPUs for 4 nodes" in project.pulumi("preview", status="failure")
    project.set(nodes=3)
    assert "this cluster takes 12 of 12 free vCPUs" in project.up(*MACHINE_ONLY)
    if cloud.name == "aws":
        # The workers have no other way out than the public address that the subnet now gives them.
        changes = project.provider.changes
        assert changes.index(("update", "box-subnet")) < changes.index(("create", "box-node2"))
    first = machines(cloud)
    assert [ports_open_to_outside(cloud, first[node]) for node in range(3)] == [[("22", f"{CALLER}/32")], [], []]

    assert project.report("cleanup")["strays"] == []

    box = as_the_verbs_see_it(project, 3)
    box.switch(on=False)
    assert box.look().powers == ["stopped"] * 3
    box.switch(on=True)
    assert box.look().powers == ["running"] * 3
    cloud.lose(first[2])
    assert box.look().powers == ["running", "running", "gone"]
    box.switch(on=False)
    assert box.look().powers == ["stopped", "stopped", "gone"]
    project.up(*MACHINE_ONLY)
    assert box.look().powers == ["running"] * 3

    if cloud.name == "aws":
        cloud.relaunch(first[1])
        assert "its spot request" in project.pulumi("preview", status="failure")
        project.gpubox("cleanup", "--yes")

    project.set(nodes=1)
    project.up(*MACHINE_ONLY)
    assert set(cloud.leftovers()) == alone
    assert not {name for change, name in project.provider.changes if change != "update"} & {
        "box-instance",
        "box-vm",
        "box-data",
    }
    project.destroy()
    assert cloud.leftovers() == []


@pytest.mark.parametrize("stack", ["aws-gpu", pytest.param("azure-gpu", marks=pytest.mark.slow)])
def test_workers_are_closed_and_reached_through_the_head(stack, new_project):
    project = with_room(new_project(stack, boot=False, nodes=2))
    cloud = project.cloud
    project.up(*MACHINE_ONLY)
    head, worker = (ports_open_to_outside(cloud, id) for _, id in sorted(machines(cloud).items()))
    assert (head, worker) == ([("22", f"{CALLER}/32")], [])

    config = project.home / "ssh" / f"gpubox-{stack}"
    said = subprocess.check_output(["ssh", "-F", config, "-G", f"gpubox-{stack}-node1"], text=True)
    options = dict(line.partition(" ")[::2] for line in said.splitlines())
    assert options["hostname"] == private_address(cloud, machines(cloud)[1])
    assert options["proxycommand"].endswith(f' gpubox-{stack} -W "[%h]:%p"')

    output = project.pulumi("preview", "--json")
    steps = json.JSONDecoder().raw_decode(output[output.index("{\n") :])[0]["steps"]
    due = {step["urn"].rpartition("::box-")[2]: step["newState"] for step in steps if step["op"] == "create"}
    assert {urn.rpartition("::box-")[2] for urn in due["cluster"]["dependencies"]} >= {"ray", "node1-ray"}
    project.destroy()
    assert cloud.leftovers() == []


@pytest.mark.parametrize("name", ["aws", "azure"])
def test_quota_and_price_count_every_node(name, request):
    cloud = request.getfixturevalue(name)
    one = cloud.place(spot=False)
    assert f"${2 * one.hourly_price:.2f} an hour" in cloud.place(spot=False, nodes=2).notes[0].text
    with pytest.raises(UserError, match=r"needs 12 vCPUs for 3 nodes(?s:.*)(value=|desired-value )12"):
        cloud.place(spot=False, nodes=3)
    with pytest.raises(UserError, match="an hour for 2 nodes, over maxPrice"):
        cloud.place(spot=False, nodes=2, maxPrice=1.5 * one.hourly_price)
