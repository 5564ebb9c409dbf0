"""A check that we did not write: the code that pulumi-aws wraps judges the arguments that we give it."""

import json

import pytest

from tests.rig.terraform import Terraform


@pytest.mark.slow
def test_it_makes_and_removes_what_we_declare(new_project, tmp_path):
    project = new_project("aws-p2", boot=False).init()
    cloud = project.cloud
    project.up("--exclude", "**:Software::box", "--exclude-dependents")
    resources = json.loads(project.pulumi("stack", "export", "--show-secrets"))["deployment"]["resources"]
    project.destroy()

    terraform = Terraform(tmp_path / "terraform", cloud)
    terraform.write(resources)
    terraform.run("apply", "-auto-approve")
    (instance,) = cloud.instances()
    assert (instance.instance_type, list(cloud.spot_requests.values())) == ("g4dn.xlarge", [instance.id])

    # Stopping the box replaces nothing.
    cloud.ec2.stop_instances(InstanceIds=[instance.id])
    planned = terraform.planned()
    assert planned["aws_ec2_instance_state"] == ["update"]
    assert not any("delete" in actions for actions in planned.values()), terraform.run("show", "plan")

    # Here the volume and the instance are deleted at once, which is the worst order that Pulumi could choose.
    terraform.run("destroy", "-auto-approve")
    assert cloud.leftovers() == []
