"""Sweeps of real programs, on a box with several stand-in GPUs."""

import json
import re
import time
from contextlib import closing
from dataclasses import replace

import pytest

from gpubox.core.money import Budget
from tests.rig import training
from tests.rig.cache import TESTED, built, install_wheels
from tests.rig.guest import wait_for
from tests.rig.inbox import Inbox

HYDRA = """
import hydra, os, time
@hydra.main(config_path=".", config_name="config", version_base=None)
def main(config):
    rate = config.lrr
    time.sleep(1 if os.environ["GPUBOX_JOB_NAME"] == "lr=1" else 9000)
main()
"""
RANKS = """
import os, torch.distributed as dist
dist.init_process_group("gloo")
dist.barrier()
if not dist.get_rank():
    print("port", os.environ["MASTER_PORT"])
"""


@pytest.mark.slow
def test_a_mistake_in_a_hydra_program_pauses_its_sweep_through_a_stop_until_it_is_mended(new_job_box, cleanup):
    box = new_job_box("g4dn.12xlarge", gpu="T4", count=4, driver="580.178.04")
    gpubox, inbox = box.gpubox, cleanup.enter_context(closing(Inbox()))
    # The box costs a dollar a second.
    box.facts = replace(box.facts, budget=Budget(5000, 0, time.time()))
    box.install("g4dn.12xlarge", notify=[inbox.address])
    hydra = built("hydra", lambda folder: install_wheels(folder, "--python-version", "3.11", "hydra-core"), TESTED)
    box.guest.write({"/opt/gpubox/env.sh": f"export PYTHONPATH={hydra}\n"})
    (box.code / "train.py").write_text(HYDRA)
    (box.code / "config.yaml").write_text("lr: 0.1\n")

    gpubox("run", "--each", "lr=" + ",".join(map(str, range(1, 13))), "--stop-after", "python3 train.py lr={lr}")
    gpubox("run", "--each", "other=1,2", "true {other}")
    said = gpubox("jobs", "--wait", status=1)
    assert "sweep-1 is paused" in said and "Key 'lrr' is not in struct" in said
    jobs = box.jobs()
    paused = [name for name, job in jobs.items() if job.get("paused")]
    assert 6 <= len(paused) <= 8 and [jobs[f"other={n}"]["status"] for n in (1, 2)] == [0, 0]
    assert "Key 'lrr' is not in struct" in inbox.titled("sweep-1 is paused")
    wait_for(lambda: not box.guest.running, "the stop that the sweep has asked for", 90)
    assert "sweep-1 stays paused" in inbox.titled("the box is stopping")
    assert "sweep-1 is paused" in gpubox("jobs")

    box.reboot()
    gpubox("run", "--queue", "true")
    said = gpubox("status")
    assert "sweep-1 is paused" in said and "pending" not in said
    assert [name for name, job in box.jobs().items() if job.get("paused")] == paused

    (box.code / "train.py").write_text(HYDRA.replace("lrr", "lr"))
    gpubox("jobs", "--retry")
    wait_for(lambda: json.loads(gpubox("jobs", "--json"))["forecasts"], "the forecast")
    said = gpubox("jobs")
    assert "sweep-1 should end in" in said and "11 to go" in said and "is paused" not in said and "budget" not in said
    assert sum("is paused" in message["title"] for message in inbox.messages) == 1
    spent = json.loads(box.guest.run("cat /run/gpubox/watcher.json"))["meter"]["usd"]
    box.facts = replace(box.facts, budget=Budget(int(spent), 0, box.facts.budget.since))
    box.install("g4dn.12xlarge")
    wait_for(lambda: f"passes its budget of ${int(spent)}.00" in gpubox("jobs"), "the warning")
    print(gpubox("jobs"))


@pytest.mark.slow
def test_two_launches_of_accelerate_that_start_together_have_a_port_each(new_job_box):
    libraries = training.libraries()
    box = new_job_box("g4dn.12xlarge", gpu="T4", count=4, driver="580.178.04", framework_sees_gpu=False)
    command = '#!/bin/sh\nexec python3 -m accelerate.commands.accelerate_cli "$@"\n'
    box.guest.write({"/opt/gpubox/env.sh": f"export PYTHONPATH={libraries}\n", "/usr/local/bin/accelerate": command})
    box.guest.run("chmod +x /usr/local/bin/accelerate")
    (box.code / "ranks.py").write_text(RANKS)
    (box.code / "train.sh").write_text("accelerate launch --multi_gpu --num_processes 2 ranks.py\n")
    box.gpubox("run", "--each", "n=1,2", "--gpus", "2", "GLOO_SOCKET_IFNAME=lo bash train.sh {n}")
    box.gpubox("jobs", "--wait")
    # The guests share their ports, so another test's job may have the first choice.
    ports = {re.search(r"(?m)^port (\d+)$", box.gpubox("logs", job))[1] for job in "12"}
    assert len(ports - {"29500"}) == 2
