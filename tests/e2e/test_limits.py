"""`maxHours` and `budget` from the stack file to a real watcher, on a box that has had only its first two steps."""

import json

from tests.rig.guest import wait_for

FIRST_STEPS = ("--exclude", "**::box-base", "--exclude", "**::box-python", "--exclude-dependents")


def test_the_limits_reach_the_box_and_up_says_what_they_do(new_project):
    project = new_project("aws-cpu", dataDiskGb=1, budget=50).init()
    assert "go on costing money" in project.up(*FIRST_STEPS)
    cloud, guest = project.cloud, project.cloud.guest
    (instance,) = cloud.instances()
    project.ssh("echo thesis >thesis")

    project.set(maxHours=0.001)
    assert "stops as soon as it has this setting" in project.pulumi("preview", *FIRST_STEPS)
    # The shutdown may leave time for both steps, so a third follows them.
    output = project.up(
        "--exclude", "**::box-python", "--exclude", "**::box-driver", "--exclude-dependents", status="failure"
    )
    assert "The box has stopped" in output and "SSH got no answer" not in output
    settings = guest.root / "etc/gpubox/watcher.json"
    assert json.loads(settings.read_text())["budget"]["usd"] == 50

    # A limit of seconds leaves no time to take it back. Then the box spends its budget, unseen by this computer.
    project.set(maxHours=None)
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"maxHours": None}))
    (reading,) = project.home.glob("boxes/*/meter.json")
    box_id = reading.parent.name.rpartition("-")[2]
    (guest.root / f"var/lib/gpubox/meter-{box_id}.json").write_text('{"hours": 900, "usd": 60}')
    last = json.loads(reading.read_text())
    reading.write_text(json.dumps(last | {"at": last["at"] - 900 * 3600}))
    output = project.up(*FIRST_STEPS, status="failure")
    assert "may have spent its budget" in output and "until ten minutes after its boot" in output

    project.gpubox("stop")
    assert "reaches its budget of $50.00" in project.gpubox("start", status=2)
    assert "--over-budget" in project.up(*FIRST_STEPS, status="failure")
    assert instance.state == "stopped"
    assert "stops itself ten minutes after" in project.gpubox("start", "--over-budget")
    project.gpubox("pull", "thesis")
    assert (project.root / "thesis").read_text() == "thesis\n"

    project.gpubox("stop")
    project.set(budget=100)
    project.up(*FIRST_STEPS)
    wait_for(lambda: project.report("status")["watcher"]["meter"]["budget"]["usd"] == 100, "the raised budget")
    assert 60 < project.report("status")["budget"]["spent"] < 61
