"""What can go wrong on the box. The first test has Debian 13's Docker and buildx."""

import json
import os

import pytest

from gpubox.box.agent import AGENT
from gpubox.core.container import ENTER
from tests.rig import layers
from tests.rig.guest import wait_for
from tests.rig.registry import LOGIN

pytestmark = pytest.mark.slow

_LOOK = f"""
import sys, time
sys.path.insert(0, "{AGENT}")
from activity import Activity
from clock import Clock
activity = Activity("/home/gpubox", Clock())
time.sleep(4)
print(activity._work())
"""


def test_each_failure_has_its_remedy_and_leaves_the_container_and_its_job_alone(new_container_box, registry, tmp_path):
    def push(name, which, **more):
        registry.push(name, [busybox, layers.of_files(tmp_path, {"which": which})], **more)

    def failure(container, step="docker-image", **settings):
        return box.bring_up(container, fails_at=step, **settings)

    def build(*lines):
        (box.code / "Dockerfile").write_text("\n".join([f"FROM {image}", "USER root", *lines, ""]))
        return "Dockerfile"

    busybox, image = layers.busybox(tmp_path), f"{registry.host}/public/tiny:1"
    push("public/tiny:1", "first")
    push("lab/private:1", "private")
    push("public/arm:1", "", architecture="arm64")
    registry.push("public/bare:1", [layers.of_files(tmp_path, {"which": ""})])
    box = new_container_box(os_name="debian-13")
    assert "nothing was trained" in box.bring_up(image)
    box.gpubox("run", "-d", "--server", "--name", "long", "while sleep 1; do cat /which >~/seen; done")

    assert "has no image" in failure(f"{registry.host}/public/tiny:2")
    assert "not built for linux/amd64" in failure(f"{registry.host}/public/arm:1")
    for logins in ({}, {registry.host: "me:wrong"}):
        assert "in containerLogins" in failure(f"{registry.host}/lab/private:1", containerLogins=logins)
    assert "has no /bin/sh" in failure(f"{registry.host}/public/bare:1", "docker-start")
    assert "The build of Dockerfile failed" in (said := failure(build("RUN echo no such package && exit 9")))
    assert "no such package" in said and "exit code: 9" in said
    assert "Only synced files can be copied" in failure(build("COPY weights.bin /"))
    free = box.guest.run("df --output=avail -BM /data | tail -n 1").rstrip("M")
    assert "raise dataDiskGb" in failure(build("RUN cat /dev/zero >/all"))
    assert int(box.guest.run("df --output=avail -BM /data | tail -n 1").rstrip("M")) > int(free) - 50
    registry.push("public/large:1", [busybox, layers.of_files(tmp_path, {"large": os.urandom(40 << 20)})])
    box.guest.run(f"fallocate -l {int(free) - 50}M /data/ballast")
    assert "raise dataDiskGb" in failure(f"{registry.host}/public/large:1")
    box.guest.run("rm /data/ballast")
    assert "jupyter runs in the container, which has no jupyter-lab" in failure(image, "services", services=["jupyter"])
    assert "no python on the container's PATH has it" in failure(image, "proof", framework="torch")
    # A box that has failed its proof takes no new job.
    box.bring_up(image)

    box.guest.run(
        "systemctl daemon-reload; systemctl restart docker containerd; docker stop $(docker ps -q); rm ~gpubox/seen"
    )
    wait_for(lambda: box.ssh("cat seen").stdout == "first", "the job's next round")
    assert (box.jobs()["long"]["state"], box.inside("cat /which")) == ("running", "first")
    box.gpubox("cancel", "long")

    # The box itself has pinned the tag, also for a Dockerfile.
    push("public/tiny:1", "second")
    box.bring_up(build("RUN echo -n ', built' >>/which"))
    assert box.inside("cat /which") == "first, built"
    assert "removed the earlier container" in box.bring_up("Dockerfile", containerRevision=2)
    assert box.inside("cat /which") == "second, built"


def test_a_container_lasts_is_watched_and_can_be_left(new_container_box, registry, tmp_path):
    busybox = layers.busybox(tmp_path)
    registry.push("public/tiny:1", [busybox])
    registry.push("lab/private:1", [busybox, layers.of_files(tmp_path, {"which": "private"})])
    box = new_container_box()
    (box.code / "Dockerfile").write_text(f"FROM {registry.host}/public/tiny:1\nCOPY version /\n")
    box.bring_up("Dockerfile")
    settings = {"containerLogins": {registry.host: LOGIN}, "setup": "#!/bin/sh\ncat /which >/tmp/kept"}
    box.bring_up(f"{registry.host}/lab/private:1", **settings)
    assert "changed:" not in box.bring_up(f"{registry.host}/lab/private:1", **settings)
    box.reboot()
    assert box.inside("cat /tmp/kept; id -Gn >/dev/null") == "private"
    assert len(box.guest.run("docker ps -aq").split()) == len(set(box.guest.run("docker images -q").split())) == 1

    # The watcher sees work in the container, and none in the container itself.
    box.guest.write({"/etc/rig/look.py": _LOOK})
    wait_for(lambda: box.guest.run("python3 /etc/rig/look.py") == "None", "an idle box")
    box.gpubox("run", "-d", "--server", "--name", "busy", "cat /dev/zero >/dev/null")
    assert box.guest.run("python3 /etc/rig/look.py") != "None"
    box.gpubox("cancel", "busy")

    # A service keeps its right to port 80, and a command stays in its unit although sudo has left that.
    unit = (
        "systemd-run --quiet --wait --pipe --unit rig-probe -p User=gpubox -p AmbientCapabilities=CAP_NET_BIND_SERVICE"
    )
    box.guest.write(
        {"/usr/local/bin/sudo": '#!/bin/sh\nshift\nexec /usr/bin/sudo -n systemd-run --quiet --scope "$@"\n'}
    )
    said = box.guest.run(f"{unit} {ENTER} cat /proc/self/status /proc/self/cgroup")
    assert "CapEff:\t0000000000000400" in said and "0::/system.slice/rig-probe.service" in said
    box.guest.run("rm /usr/local/bin/sudo")

    # Without the setting, and with no framework either, the box gets a Python of its own for the user's packages.
    plan = box.plan(cloud="aws", size="m6i.large", os="debian-12", framework="none", packages=["six"])
    printed = box.up(plan)
    assert "removed the earlier container" in printed["services"]
    proof = json.loads(printed["proof"].partition("proof: ")[2].splitlines()[0])
    assert (proof["trained"], proof["software"]["framework"]) == (False, "none")
    assert box.inside("test ! -e /which && python -c 'import six; print(six.__name__)'") == "six"
