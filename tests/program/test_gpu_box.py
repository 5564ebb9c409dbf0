"""GpuBox in a program of the user's own."""

import json
import runpy

import grpc
import pulumi
import pulumi_aws
import pytest

from gpubox import steps
from gpubox.box import records
from gpubox.components import GpuBox, GpuBoxArgs, stack_settings
from gpubox.core.errors import UserError
from gpubox.planning import plan
from gpubox.settings.project import read_config
from tests.rig.cache import ROOT
from tests.upgrades.record import FIXTURES

AWS = {"aws:region": "us-east-1"}


@pytest.fixture
def cloud(new_cloud, monkeypatch):
    def make(name):
        made = new_cloud(name)
        monkeypatch.setenv("GPUBOX_ADDRESS_URL", f"{made.url}/caller")
        return made

    return make


def of_type(stack, kind):
    return {name: found.inputs for name, found in stack.resources.items() if found.type.endswith(f":{kind}")}


@pytest.mark.parametrize("name", [path.stem[7:] for path in sorted(ROOT.glob("stacks/Pulumi.a*.yaml"))])
def test_each_cloud_stack_declares_one_machine_a_data_disk_and_every_step(stack, cloud, name):
    cloud(name.split("-")[0])
    config, _ = read_config(ROOT / f"stacks/Pulumi.{name}.yaml", "lab")
    (address,) = stack.run(lambda: [GpuBox("box", stack_settings()).address], config)
    assert address == "192.0.2.10"
    assert len(of_type(stack, "Instance") | of_type(stack, "VirtualMachine")) == 1
    assert list(of_type(stack, "Volume") | of_type(stack, "Disk")) == ["box-data"]
    assert {f"box-{step}" for step in steps.GRAPH} <= set(of_type(stack, "Command"))


@pytest.mark.parametrize("recorded", ["aws-spot", "aws-cluster", "azure-cluster"])
def test_the_names_and_types_in_the_state_of_0_2_0_are_still_declared(stack, cloud, recorded, tmp_path):
    cloud(recorded.split("-")[0])
    old = json.loads((FIXTURES / f"0.2.0/{recorded}.json").read_text())
    (tmp_path / "stack.yaml").write_text(old["stackFile"].replace("gpubox:", ""))
    stack.run(lambda: GpuBox("box", stack_settings()) and [], read_config(tmp_path / "stack.yaml", "lab")[0])
    before = {
        (resource["urn"].rpartition("::")[2], resource["type"])
        for resource in old["state"]["deployment"]["resources"]
        # A new box's role is not in the state.
        if resource["custom"]
        and not resource["type"].startswith("pulumi:providers:")
        and "stopper" not in resource["urn"]
    }
    assert before - {(name, found.type) for name, found in stack.resources.items()} == set()


def test_two_boxes_share_a_stack(stack, cloud):
    cloud("aws")

    def program():
        box = GpuBox("box", GpuBoxArgs(cloud="aws", size="m6i.large"))
        trainer = GpuBox("trainer", GpuBoxArgs(cloud="aws", size="g4dn.xlarge", data_disk_gb=100, framework="torch"))
        return [box.gpu, trainer.gpu, box.ssh_command, trainer.ssh_command]

    *gpus, first, second = stack.run(program, AWS, preview=False)
    assert gpus == ["", "T4"]
    assert (first.split()[-1], second.split()[-1]) == ("gpubox-dev", "gpubox-dev-trainer")
    assert {name: disk["size"] for name, disk in of_type(stack, "Volume").items()} == {
        "box-data": 64,
        "trainer-data": 100,
    }
    tags = [machine["tags"] for _, machine in sorted(of_type(stack, "Instance").items())]
    assert [(one["Name"], one.get("gpubox-name")) for one in tags] == [
        ("gpubox-dev", None),
        ("gpubox-dev-trainer", "trainer"),
    ]
    assert {record.name: record.box_id for record in records.everything()} == {
        "box": tags[0]["gpubox-id"],
        "trainer": tags[1]["gpubox-id"],
    }


def test_the_example_with_two_boxes(stack, cloud):
    cloud("aws")
    stack.run(lambda: runpy.run_path(ROOT / "examples/two_boxes.py") and [], AWS)
    assert sorted(of_type(stack, "Instance")) == ["notebook-instance", "trainer-instance"]


def test_the_private_key_is_secret_and_the_address_is_not(stack, cloud):
    cloud("aws")

    def program():
        box = GpuBox("box", GpuBoxArgs(cloud="aws", size="m6i.large"))
        return [pulumi.Output.from_input(output.is_secret()) for output in (box.private_key, box.address)]

    assert stack.run(program, AWS) == [True, False]


def test_a_wrong_setting_is_refused_before_any_resource(stack):
    with pytest.raises(pulumi.RunError, match="Unknown aws size"):
        stack.run(lambda: GpuBox("box", GpuBoxArgs(cloud="aws", size="g4dn.huge")), AWS)
    assert stack.resources == {}


def test_a_late_refusal_fails_a_program_that_uses_no_output(stack, cloud):
    """If it passed, the engine would delete all that the box had not declared."""
    cloud("aws").publish_image("ubuntu-24.04", region="us-west-2")

    def program():
        GpuBox("box", GpuBoxArgs(cloud="aws", size="m6i.large"))

    stack.run(program, AWS)
    with pytest.raises(pulumi.RunError, match="cannot move to aws us-west-2"):
        stack.run(program, {"aws:region": "us-west-2"})


def test_a_provider_of_the_users_own_says_where_the_box_is(stack, cloud, monkeypatch):
    aws = cloud("aws")
    aws.publish_image("ubuntu-24.04", region="us-west-2")
    account = aws.client("sts").get_caller_identity()["Account"]
    monkeypatch.setattr(stack, "call", lambda args: {"accountId": account})

    def program():
        west = pulumi.ResourceOptions(providers=[pulumi_aws.Provider("west", region="us-west-2")])
        GpuBox("box", GpuBoxArgs(cloud="aws", size="m6i.large"), west)

    stack.run(program, AWS)
    assert of_type(stack, "Subnet")["box-subnet"]["availabilityZone"].startswith("us-west-2")


def test_a_skipped_choice_is_a_warning_and_the_price_is_not(stack, cloud, caplog):
    cloud("aws")
    args = GpuBoxArgs(cloud="aws", size="p2.xlarge", fallback=[{"size": "g4dn.xlarge"}])
    (notes,) = stack.run(lambda: [GpuBox("box", args).notes], AWS)
    levels = {record.message: record.levelname for record in caplog.records}
    assert [(note.split()[0], levels[note]) for note in notes[:2]] == [("Skipped", "WARNING"), ("g4dn.xlarge", "INFO")]


def test_each_choice_is_planned_once(stack, cloud, monkeypatch):
    cloud("aws")
    calls, resolve = [], plan.resolve
    monkeypatch.setattr(plan, "resolve", lambda *given, **more: calls.append(given[0]) or resolve(*given, **more))
    args = GpuBoxArgs(cloud="aws", size="g4dn.xlarge", fallback=[{"size": "g6.xlarge"}])
    stack.run(lambda: GpuBox("box", args) and [], AWS)
    assert calls == ["T4", "L4"]


@pytest.mark.parametrize("address", ["me@example.org", "slack://s3cr3t", "https://example.org/s3cr3t"])
def test_a_wrong_address_to_notify_is_refused_and_not_shown(stack, address):
    args = GpuBoxArgs(cloud="aws", size="g4dn.xlarge", notify=["ntfy://topic", address])
    with pytest.raises(UserError, match="address 2 is not one") as refusal:
        stack.run(lambda: GpuBox("box", args) and [], AWS)
    assert address not in str(refusal.value)


class BackendDown(grpc.RpcError):
    def details(self):
        return "the backend is down"


def fail_to_read_the_state(stack, monkeypatch, error, times=100):
    errors = [error] * times

    def call(args, others=stack.call):
        if args.token.endswith("readStackResourceOutputs") and errors:
            raise errors.pop()
        return others(args)

    monkeypatch.setattr(stack, "call", call)


def box_and_its_census():
    box = GpuBox("box", GpuBoxArgs(cloud="aws", size="g4dn.xlarge"))
    # The engine's language host awaits the exports, and mocks do not.
    return [pulumi.Output.from_input(pulumi.runtime.get_root_resource().outputs["gpubox:census"]), box.address]


def test_an_update_fails_if_the_engine_cannot_say_which_boxes_have_data(stack, cloud, monkeypatch):
    cloud("aws")
    fail_to_read_the_state(stack, monkeypatch, BackendDown())
    with pytest.raises(pulumi.RunError, match="the backend is down"):
        stack.run(box_and_its_census, AWS)


def test_a_read_that_meets_a_save_of_the_state_does_not_fail_the_update(stack, cloud, monkeypatch):
    cloud("aws")
    fail_to_read_the_state(stack, monkeypatch, BackendDown(), times=2)
    assert stack.run(box_and_its_census, AWS) == [None, "192.0.2.10"]


def test_a_user_s_own_mocks_need_not_know_the_state(stack, cloud, monkeypatch):
    cloud("aws")
    fail_to_read_the_state(stack, monkeypatch, KeyError("no such call"))
    args = GpuBoxArgs(cloud="aws", size="g4dn.xlarge")
    assert stack.run(lambda: [GpuBox("box", args).address], AWS) == ["192.0.2.10"]


@pytest.mark.parametrize("nodes", [1, 2])
def test_only_a_cluster_waits_for_a_subnet_that_gives_out_public_addresses(stack, cloud, nodes):
    cloud("aws")
    stack.run(lambda: GpuBox("box", GpuBoxArgs(cloud="aws", size="m6i.large", nodes=nodes)) and [], AWS)
    assert of_type(stack, "Subnet")["box-subnet"]["mapPublicIpOnLaunch"] == (nodes > 1)
