"""What can happen to one AWS box, in the order of a long week."""

from gpubox import steps
from tests.rig import ubuntu
from tests.rig.guest import wait_for

SLOW_SETUP = "echo started >> ~/starts\nuntil [ -e ~/go ]; do sleep 0.2; done\n"


def test_a_box_keeps_its_data_through_failures_stops_and_replacement(new_project):
    project = new_project("aws-cpu", systemPackages=["no-such-package"], dataDiskGb=1).init()
    cloud = project.cloud

    # The first up fails. The user is told why, and can log in.
    output = project.up(status="failure")
    assert "Could not install no-such-package" in output
    assert "still running, and billed" in output
    assert "To log in: ssh -F" in output
    project.ssh("echo thesis > ~/thesis && echo results > /data/results")

    # A connection is cut in the middle of a step, which goes on and is not started again.
    project.set(systemPackages=None, setup=SLOW_SETUP)
    with project.start("pulumi", "up", "--yes", "--skip-preview", "-s", project.stack) as running:
        wait_for(lambda: cloud.guest.run("cat /home/gpubox/starts", check=False), "the setup script")
        cloud.address.cut()
        attached = next(line for line in running.stdout if "attached: setup is still running" in line)
        cloud.guest.run("touch /home/gpubox/go")
        output = running.communicate()[0]
    assert running.returncode == 0, attached + output
    assert project.ssh("cat starts") == "started"

    # A step that failed halfway runs again, though its change is undone.
    project.set(setup="rm ~/starts\nexit 3\n")
    assert "Your setup script ended with status 3" in project.up(status="failure")
    project.set(setup=SLOW_SETUP)
    project.up()
    assert project.ssh("cat starts") == "started"

    # The box was stopped, and the user has moved. A preview starts nothing; an up reinstalls nothing.
    (instance,) = cloud.instances()
    cloud.ec2.stop_instances(InstanceIds=[instance.id])
    cloud.caller, ids = "198.51.100.9", project.step_ids()
    project.pulumi("preview")
    assert instance.state == "stopped"
    project.up()
    wait_for(lambda: cloud.guest.run("systemctl is-active ssh", check=False) == "active", "the boot")
    assert (project.step_ids(), project.ssh("cat thesis")) == (ids, "thesis")

    # Nothing may cost the user the data disk.
    project.set(**{"aws:region": "us-west-2"})
    cloud.publish_image("ubuntu-24.04", region="us-west-2")
    assert "cannot move" in project.up(status="failure")
    project.set(**{"aws:region": "us-east-1"})

    # The quota has come. The new box's driver needs a reboot, into a newer kernel.
    cloud.hardware.kernel = ubuntu.OUTDATED
    project.set(size="g4dn.xlarge", spot=True, dataDiskGb=2)
    address = project.outputs()["address"]
    assert "This replaces your m6i.large" in project.pulumi("preview")
    assert "rebooting" in project.up()
    assert [other.instance_type for other in cloud.instances()] == ["g4dn.xlarge"]
    assert set(cloud.guest.step_runs()) == set(steps.GRAPH)
    assert project.ssh("cat thesis /data/results; uname -r").split() == ["thesis", "results", ubuntu.CURRENT]
    assert project.ssh("touch /scratch/x && findmnt -no TARGET /scratch") == "/scratch"
    outputs = project.outputs()
    assert (outputs["address"], outputs["proof"]["on"]) == (address, "gpu")

    project.destroy()
    assert cloud.leftovers() == []
