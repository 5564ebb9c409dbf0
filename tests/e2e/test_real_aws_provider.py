"""A check that we did not write: the code that pulumi-aws wraps judges our arguments, and the stand-in's rules."""

import json

import pytest

from tests.rig.aws_cloud import OTHER_ACCOUNT
from tests.rig.aws_policy import not_permitted, tags_asked
from tests.rig.aws_provider import AwsProvider
from tests.rig.borrowed import ON_PAPER, borrow
from tests.rig.cache import ROOT
from tests.rig.paper import leave_steps_out
from tests.rig.project import MACHINE_ONLY
from tests.rig.provider import kind_of
from tests.rig.terraform import TYPES, Terraform, snake

STACKS = sorted(file.stem.removeprefix("Pulumi.") for file in ROOT.glob("stacks/Pulumi.aws-*.yaml"))
#: Another valid value for each input whose text cannot simply be added to.
OTHER = {
    "cidrBlock": "10.43.0.0/24",
    "availabilityZone": "us-east-1d",
    "instanceType": "g4dn.2xlarge",
    "type": "gp2",
    "state": "stopped",
    "deviceName": "/dev/sdg",
    "tags": {"another": "tag"},
    "ingress": [{"protocol": "tcp", "fromPort": 80, "toPort": 80, "cidrBlocks": ["198.51.100.0/24"]}],
    "instanceMarketOptions": {"marketType": "spot", "spotOptions": {"spotInstanceType": "one-time"}},
    "rootBlockDevice": {"volumeSize": 100},
    "metadataOptions": {"httpTokens": "optional"},
    "userData": "#cloud-config",
    "vpcSecurityGroupIds": ["sg-0"],
}
_LEFT_AS_IS = ("domain", "egress", "routes", "policy", "assumeRolePolicy")


def applied(project, folder):
    project.init().up(*MACHINE_ONLY)
    resources = json.loads(project.pulumi("stack", "export", "--show-secrets"))["deployment"]["resources"]
    project.destroy()
    terraform = Terraform(folder / "terraform", project.cloud)
    terraform.write(resources)
    project.cloud.calls.clear()
    terraform.run("apply", "-auto-approve")
    return terraform, [resource for resource in resources if resource["type"].startswith("aws:")]


def as_a_policy_sees(launch):
    """The dry run has no subnet, firewall or key of the box's own, and only the names of the tags of its choice."""
    groups = ("ImageId", "InstanceType", "BlockDeviceMapping", "InstanceMarketOptions", "MetadataOptions.HttpTokens")
    tags = {kind: tags_asked(launch, kind) for kind in ("instance", "volume")}
    tags["instance"] |= {key: "" for key in ("gpubox-choice", "gpubox-image") if key in tags["instance"]}
    return {key: value for key, value in launch.items() if key.startswith(groups)} | {"tags": tags}


@pytest.mark.parametrize("stack", [pytest.param(s, marks=() if s == "aws-p2" else pytest.mark.slow) for s in STACKS])
def test_it_makes_and_removes_what_we_declare(stack, new_project, tmp_path):
    project = new_project(stack, boot=False)
    cloud, launches = project.cloud, []
    cloud.after = lambda call, request, _: call == "RunInstances" and launches.append(request.values.to_dict())
    terraform, _ = applied(project, tmp_path)
    dry_run, stand_in, real = map(as_a_policy_sees, launches)
    assert dry_run == real
    assert stand_in["tags"] == real["tags"]
    # The provider would wait ten seconds after this call.
    assert "CreateSubnet" in cloud.calls and "ModifySubnetAttribute" not in cloud.calls
    (instance,) = cloud.instances()
    assert list(cloud.spot_requests.values()) == [instance.id] * (
        "spot: true" in project.file.read_text().replace('"', "")
    )

    # Stopping the box replaces nothing.
    cloud.ec2.stop_instances(InstanceIds=[instance.id])
    planned = terraform.planned()
    assert planned["aws_ec2_instance_state"]["actions"] == ["update"]
    assert not any("delete" in change["actions"] for change in planned.values()), terraform.run("show", "plan")

    # Here the volume and the instance are deleted at once, which is the worst order that Pulumi could choose.
    terraform.run("destroy", "-auto-approve")
    assert not_permitted(cloud.calls, "Box") == set()
    assert cloud.leftovers() == []


@pytest.mark.slow
def test_it_makes_the_fast_copy_that_a_move_declares(new_project, tmp_path):
    project = leave_steps_out(new_project("aws-gpu", boot=False, diskType="fast").init())
    project.up()
    project.gpubox("move", "--yes")
    terraform, _ = applied(project, tmp_path)
    cloud = project.cloud
    (copy,) = (volume for volume in cloud.backend.volumes.values() if "gpubox-disk" in str(volume.get_tags()))
    assert (copy.throughput, copy.attachment.instance.id) == (500, cloud.machine)
    assert "aws_ebs_volume" not in terraform.planned()
    terraform.run("destroy", "-auto-approve")
    assert (not_permitted(cloud.calls, "Box"), cloud.leftovers()) == (set(), [copy.snapshot_id])


@pytest.mark.slow
def test_the_manuals_policy_lets_it_give_the_box_its_role_in_place_of_another(new_project, tmp_path):
    project = new_project("aws-gpu", boot=False, buckets=["lab-data"])
    terraform, _ = applied(project, tmp_path)
    cloud, calls = project.cloud, []
    cloud.iam.create_instance_profile(InstanceProfileName="other")
    for is_stopped in (False, True):
        (own,) = cloud.ec2.describe_iam_instance_profile_associations()["IamInstanceProfileAssociations"]
        other = {"AssociationId": own["AssociationId"], "IamInstanceProfile": {"Name": "other"}}
        cloud.ec2.replace_iam_instance_profile_association(**other)
        if is_stopped:
            cloud.ec2.stop_instances(InstanceIds=[cloud.machine])
        cloud.calls.clear()
        terraform.run("apply", "-auto-approve")
        calls += cloud.calls
    terraform.run("destroy", "-auto-approve")
    assert {"ReplaceIamInstanceProfileAssociation", "DisassociateIamInstanceProfile"} <= set(calls)
    assert not_permitted([*calls, *cloud.calls], "Box", "Role", "Profile") == set()


@pytest.mark.slow
def test_it_makes_the_stacks_bucket_and_removes_it_with_its_files(new_project, tmp_path):
    project, asked = new_project("aws-gpu", boot=False, results="auto"), set()
    terraform, resources = applied(project, tmp_path)
    cloud, (bucket,) = project.cloud, (one["id"] for one in resources if kind_of(one["urn"]) == "Bucket")
    cloud.client("s3").put_object(Bucket=bucket, Key="gpubox/jobs/1/log", Body=b"text")
    cloud.after = lambda call, request, _: call.isupper() and asked.add(request.path)
    assert "aws_s3_bucket" not in terraform.planned()
    terraform.run("destroy", "-auto-approve")
    # The manual's policy allows every S3 action on that bucket, and none on any other.
    assert asked and all(bucket in path for path in asked)
    assert not_permitted([call for call in cloud.calls if not call.isupper()], "Box", "Role", "Profile") == set()
    assert cloud.leftovers() == []


@pytest.mark.slow
def test_it_leaves_the_request_of_a_launch_that_fails_late(new_project, tmp_path):
    project = new_project("aws-gpu", boot=False)
    terraform, _ = applied(project, tmp_path)
    cloud = project.cloud
    cloud.lose(cloud.machine)
    cloud.fails_late, cloud.calls_to_stop = "Server.InsufficientInstanceCapacity", 3
    with pytest.raises(AssertionError, match=r"(?s)unexpected state 'shutting-down'.*InsufficientInstanceCapacity"):
        terraform.run("apply", "-auto-approve")
    assert "(tainted)" in terraform.run("show")
    cloud.settle()
    terraform.run("destroy", "-auto-approve")
    assert cloud.leftovers() == list(cloud.spot_requests) != []


@pytest.mark.slow
@pytest.mark.parametrize("public", [False, True])
def test_it_launches_in_a_borrowed_subnet_and_leaves_that_alone(public, new_project, tmp_path):
    project, launches = new_project("aws-gpu", boot=False, zone=None, fallback=None, publicIp=public), []
    cloud, network = project.cloud, borrow(project.cloud)
    project.set(subnet=network.public if public else network.private, allowFrom=[cloud.caller, ON_PAPER])
    before = network.description()
    cloud.after = lambda call, request, _: call == "RunInstances" and launches.append(request.values.to_dict())
    terraform, resources = applied(project, tmp_path)
    dry_run, _, real = launches
    assert as_a_policy_sees(dry_run) | {"tags": 0} == as_a_policy_sees(real) | {"tags": 0}
    card = [f"NetworkInterface.1.{key}" for key in ("SubnetId", "AssociatePublicIpAddress")]
    assert [real[key] for key in card] == [dry_run[key] for key in card] == [cloud.instances()[0].subnet_id, "false"]
    assert list(network.addresses().values()) == [public]

    # The provider would replace a machine whose public address has come or gone, so that input is ignored.
    (instance,) = (resource for resource in resources if kind_of(resource["urn"]) == "Instance")
    replaced = [path[0] for path in terraform.planned().get("aws_instance", {}).get("replace_paths", [])]
    assert replaced == ["associate_public_ip_address"] * public
    assert "associatePublicIpAddress" in instance["ignoreChanges"]
    terraform.run("destroy", "-auto-approve")
    assert not_permitted(cloud.calls, "Box") == set()
    assert (cloud.leftovers(), network.description()) == ([], before)


def changed(key, value):
    if key in OTHER:
        return OTHER[key]
    return not value if isinstance(value, bool) else value + 1 if isinstance(value, int) else f"{value}0"


@pytest.mark.slow
def test_the_stand_in_replaces_for_the_same_inputs(new_project, tmp_path):
    terraform, resources = applied(new_project("aws-gpu", boot=False, buckets=["lab-data"]), tmp_path)
    expected = {}
    for resource in resources:
        kind, inputs = kind_of(resource["urn"]), resource["inputs"]
        keys = [key for key in inputs if key[0] != "_" and key not in _LEFT_AS_IS]
        inputs |= {key: changed(key, inputs[key]) for key in keys}
        expected[TYPES[kind]] = {snake(key) for key in keys if key in AwsProvider.replaces.get(kind, ())}
    terraform.write(resources, linked=False)
    planned = terraform.planned()
    assert {kind: {path[0] for path in planned[kind].get("replace_paths", [])} for kind in expected} == expected


@pytest.mark.slow
def test_it_gives_a_full_zone_up_after_our_few_tries(new_project, tmp_path):
    project = new_project("aws-gpu", boot=False)
    terraform, _ = applied(project, tmp_path)
    cloud = project.cloud
    cloud.lose(cloud.machine)
    cloud.spot_is_full, cloud.calls[:] = True, []
    with pytest.raises(AssertionError, match="InsufficientInstanceCapacity"):
        terraform.run("apply", "-auto-approve")
    assert cloud.calls.count("RunInstances") == 8


@pytest.mark.slow
def test_it_launches_and_removes_64_nodes_within_ec2s_limits(new_project, tmp_path):
    project = new_project("aws-gpu", boot=False)
    terraform, resources = applied(project, tmp_path)
    cloud = project.cloud
    terraform.write(resources, account=OTHER_ACCOUNT)
    with pytest.raises(AssertionError, match="AWS account ID not allowed"):
        terraform.run("plan")

    cloud.set_every_quota(64 * 4)
    terraform.write(resources, workers=63)
    cloud.throttle(True)
    terraform.run("apply", "-auto-approve", "-parallelism=64")
    assert (len(cloud.instances()), cloud.buckets.refused > 0) == (64, True)
    terraform.run("destroy", "-auto-approve", "-parallelism=64")
    assert cloud.leftovers() == []
