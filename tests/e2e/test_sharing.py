"""Two people on two computers use one box, whose state is in a bucket."""

import copy

import boto3
import pytest
from moto.server import ThreadedMotoServer

from gpubox.core import paths
from gpubox.core.keys import KeyPair
from tests.rig.address import CALLER
from tests.rig.project import MACHINE_ONLY

FIRST_STEPS = ("--exclude", "**::box-base", "--exclude", "**::box-python", "--exclude-dependents")
BOBS_ADDRESS = "198.51.100.9"


def admitted(cloud):
    rules = [
        rule for group in cloud.ec2.describe_security_groups()["SecurityGroups"] for rule in group["IpPermissions"]
    ]
    return {source["CidrIp"].removesuffix("/32") for rule in rules for source in rule["IpRanges"]}


@pytest.mark.slow
def test_a_shared_backend(new_project, cleanup, tmp_path):
    alice = new_project("aws-cpu", os="debian-12")
    cloud, server = alice.cloud, ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    cleanup.callback(server.stop)
    endpoint = "http://{}:{}".format(*server.get_host_and_port())
    boto3.client("s3", "us-east-1", endpoint_url=endpoint).create_bucket(Bucket="lab-state")
    alice.environment["PULUMI_BACKEND_URL"] = f"s3://lab-state?region=us-east-1&endpoint={endpoint}&use_path_style=true"
    alice.init().up(*FIRST_STEPS)
    steps, runs = alice.step_ids(), cloud.guest.step_runs()

    bob = copy.copy(alice)
    bob.home = tmp_path / "bob"
    bob.environment = alice.environment | {"GPUBOX_HOME": str(bob.home)}
    cloud.caller = BOBS_ADDRESS
    assert "It still allows" in bob.run(".venv/bin/gpubox", "allow", "--add")
    assert bob.gpubox("ssh", "whoami").endswith("gpubox\n")

    keys = [KeyPair.new(), KeyPair.new()]
    bob.set(sshPublicKey=[key.public for key in keys])
    assert f"still allows {CALLER}/32" in bob.up(*FIRST_STEPS)
    assert admitted(cloud) == {CALLER, BOBS_ADDRESS}
    assert bob.step_ids() == steps
    assert {step for step, count in cloud.guest.step_runs().items() if count != runs[step]} == {"ready"}
    # With the stack's own key gone from this computer, only the added one can log in.
    paths.write_private(next(bob.home.glob("boxes/*/id_ed25519")), keys[1].private)
    assert bob.ssh("whoami") == "gpubox"

    # Alice's record is of the box that Bob removes, and she still stops the one that he makes next.
    cloud.caller = CALLER
    bob.gpubox("destroy", "--yes")
    assert cloud.leftovers() == []
    cloud.boot = False
    bob.up(*MACHINE_ONLY)
    alice.gpubox("stop")
    assert not cloud.is_billed(cloud.machine)
