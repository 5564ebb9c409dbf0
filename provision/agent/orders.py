"""Takes the jobs of one `gpubox run`, and prints their numbers with a report.

Usage: orders.py <ORDERS, a JSON list. gpubox/box/protocol.py describes an order.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import sys
import time
from typing import TYPE_CHECKING

import batches
import code_store
import dispatcher
import environments
import git_store
import gpu_pool
import health
import job_files
import job_processes
import job_report
import job_store
import job_variables
import nvidia
import paths
import revision
import sealing
import sync
import sync_manifest
import textfiles
import trees
from job_store import Job
from masking import Masks
from paths import HOME
from refusal import refuse

if TYPE_CHECKING:
    from records import Order, State

MAX_QUEUED = 2000


def _normalized(folder: str) -> str:
    """A folder in the project has one spelling, however the user has reached it."""
    whole = os.path.normpath(os.path.join(HOME, folder))
    for path, top in ((whole, paths.PROJECT), (os.path.realpath(whole), os.path.realpath(paths.PROJECT))):
        if f"{path}/".startswith(f"{top}/"):
            return "project" + path[len(top) :]
    return folder


def _is_in_project(order: Order) -> bool:
    return f"{order['folder']}/".startswith("project/")


def _check(order: Order) -> None:
    if order["stopAfter"] and not os.path.isdir(paths.STOP_REQUESTS):
        remedy = "docs/guides/control-costs.md says which boxes can."
        if not os.path.exists(paths.WATCHER_STATE):
            remedy = "To end its bill, terminate it at its provider. The setting notify tells you when it is idle."
        refuse(f"This box cannot stop itself.\nLeave --stop-after out. {remedy}")
    if order.get("input") and order.get("queue") and os.path.exists(paths.CLUSTER_NODES):
        refuse(
            "Ray runs a cluster's queued jobs, and gives them no input.\nLeave the queue out, to run it on the head."
        )
    if order.get("rehearse"):
        import rehearsal  # Other jobs start faster without it.

        rehearsal.check()
    order["folder"] = _normalized(order["folder"])
    inner = (order["folder"] + "/").encode().decode("latin-1").partition("project/")[2]
    is_pending = _is_in_project(order) and any(name.startswith(inner) for name in sync_manifest.pending())
    if not os.path.isdir(order["folder"].encode()) and not is_pending:
        refuse("The box has no such folder.\nCheck --cwd, which starts from the home folder, as in project/src.")


def _check_queue(orders: list[Order], states: dict[Job, State]) -> str:
    """Returns what the first job will wait for, unless that is the queue itself."""
    if job_processes.has_units() and not os.path.exists("/etc/gpubox/proven"):
        refuse("This box has not passed its proof, so its queue is closed.\nRun 'gpubox up' first.")
    if os.path.exists(paths.CLUSTER_NODES) and not os.path.exists(paths.JOB_SETTINGS):
        refuse("This cluster has no queue yet.\nRun 'gpubox up' first.")
    if textfiles.read_json(paths.JOB_SETTINGS).get("box") not in (None, orders[0]["box"]):
        refuse("This machine's queue belongs to the stack that was last brought up on it.\nRun 'gpubox up' first.")
    if len(orders) + list(states.values()).count("queued") > MAX_QUEUED:
        refuse(f"The queue takes {MAX_QUEUED} jobs.\nLet some of them run, or cancel them.")
    try:
        pool = gpu_pool.of_the_box()
        most, wanted = pool.most if pool.has_gpus else 0, max(order.get("gpus") or 0 for order in orders)
        if wanted > most:
            where = "a node of this cluster" if pool.nodes else "this box"
            refuse(f"--gpus is {wanted}, and {where} has {most or 'none'}.\nAsk for fewer, or set a larger size.")
        return pool.take(wanted or 1, [job for job, state in states.items() if state == "running"])[1]
    except nvidia.NoAnswer:
        refuse("The NVIDIA driver does not answer, so nothing was queued.\nRun 'gpubox doctor'.")


def _named(order: Order, number: int, taken: dict[str, int], masks: Masks) -> Order:
    """A name refers to the latest job that has it, so two unfinished jobs may not share a name."""
    name = masks.in_name(order.get("name") or "")
    if name in taken and order.get("ownName"):
        refuse(f"Job {taken[name]} has that name, and has not ended.\nChoose another --name, or cancel it.")
    name = f"{name}_job{number}" if name in taken else name
    if name:
        taken[name] = number
    values = {key: masks.in_all(value) for key, value in order.get("values", {}).items()}
    return {**order, "name": name or None, "values": values, "started": int(time.time())}


def _check_predecessors(order: Order) -> None:
    for number in order.get("after", []):
        if not job_store.find(HOME, str(number)):
            refuse(f"The box has no job {number}.\n'gpubox jobs' lists the jobs.")
    if "filesOf" in order:
        job = job_store.find(HOME, str(order["filesOf"]))
        if not order.get("copy") and order["filesOf"] == order.get("retryOf"):
            # A plain job finds its files where it left them, unless some had to stay in its copy.
            if not job or not job_files.is_in_a_copy(job):
                del order["filesOf"]
            return
        if not job or job.has("removed"):
            refuse(f"The files of job {order['filesOf']} have been removed.\nRun that job again.")
        if not order.get("copy") or job_files.folder_in_project(job) is None:
            refuse(f"Job {job.number}'s files can be passed on only within the project.\nUse --after, and their path.")


def _replaced(orders: list[Order], states: dict[Job, State]) -> list[Job]:
    """The retry of a paused job takes its place."""
    retried = {order.get("retryOf") for order in orders}
    for job in (job for job, state in states.items() if job.number in retried and state == "running"):
        refuse(f"Job {job.number} has begun meanwhile, so nothing was queued.\nLook at 'gpubox jobs', and try again.")
    return [job for job, state in states.items() if job.number in retried and state == "queued"]


def _link(orders: list[Order], first: int) -> None:
    """Numbers the sweep. A job that waited for one that is now retried beside it waits for the new attempt."""
    retries = {order["retryOf"]: number for number, order in enumerate(orders, first) if "retryOf" in order}
    for order in orders:
        order.setdefault("sweep", first if order.get("values") else None)
        if "after" in order:
            order["after"] = [retries.get(number, number) for number in order["after"]]
        if order.get("filesOf") != order.get("retryOf") and order.get("filesOf") in retries:
            order["filesOf"] = retries[order["filesOf"]]


def _needs_code(order: Order, users: list[Job]) -> bool:
    """Whether the job gets a copy of the user's code, and does not use that in ~/project."""
    waiting = textfiles.read_json(sync_manifest.PENDING_LIST)
    for name in waiting.get("withheld", []) if waiting.get("waitsFor") else []:
        if re.search(rf"(?i)project}}?/{re.escape(name)}\b", order["script"]):
            refuse(
                f"~/project/{name} is not up to date, since job {waiting['waitsFor'][0]} uses the code there.\n"
                f"Run the job in the project, and name the file as {name}."
            )
    # Two jobs in one folder could not tell whose results are whose.
    others = [job for job in users if not job.order.get("server") and job_files.folder_in_project(job) is not None]
    is_crowded = _is_in_project(order) and any(order.get("keep") or job.order.get("keep") for job in others)
    if order.get("queue") or order.get("copy") or waiting.get("waitsFor") or is_crowded:
        return True
    # Another job may keep ~/project at an earlier version of the fetched data.
    if os.path.exists(batches.data_file(order)) and any(job.is_open for job in job_store.all_jobs(HOME)):
        return True
    if waiting.get("clashes") and _is_in_project(order) and not order.get("noSync"):
        refuse(
            f"The box has its own version of {', '.join(waiting['clashes'][:5])}, so the job would not run yours.\n"
            "'gpubox sync --force' replaces it. To keep it, pull it first. With --queue, a job gets yours in a copy."
        )
    return False


def _take_variables(order: Order) -> dict[str, str]:
    """Takes the values out of the order, which is stored and reported. A retry gets those of the job it repeats."""
    if "env" in order or not order.get("variables"):
        return order.pop("env", {})
    try:
        return job_variables.load(Job(f"{job_store.folder_of(HOME)}/{order['retryOf']}"))
    except (OSError, ValueError):
        refuse(f"The variables of job {order['retryOf']} were removed with its files.\nRun it again with 'gpubox run'.")


def _create(orders: list[Order], jobs: list[Job], unfinished: list[Job]) -> None:
    """Creates all of the jobs, or none."""
    variables = list(map(_take_variables, orders))
    try:
        batches.create(orders[0])
        users, code = job_store.in_project(HOME), ""
        # The jobs of one batch are all queued, or there is only one.
        if any(_needs_code(order, users) for order in orders):
            code = code_store.freeze(orders[0]["batch"], bool(users))
        if not code and any(order.get("copy") for order in orders):
            refuse("No file of the project has been synced, so there is none to copy.\nLeave --no-sync out.")
        has_project = os.path.isdir(paths.PROJECT)
        if has_project and not code:
            code_store.unshare({job.order["code"] for job in unfinished if "code" in job.order})
        git, environment = textfiles.read_json(sync_manifest.REVISION), environments.for_new_job()
        if code and "checkouts" in git and os.path.exists(git_store.SAVED):
            trees.link(git_store.SAVED.encode(), batches.git_file(orders[0]).encode())
        job_store.use_up_numbers(HOME, jobs[-1].number)
        for job, order, own in zip(jobs, orders, variables):
            order.update({"commit": git.get("commit"), "dirty": git.get("dirty")})
            order.update(environment)
            job.create({**order, "code": code} if code else order)
            if own:
                job_variables.save(job, own)
            if has_project and not code and (_is_in_project(order) or not order.get("server")):
                job_store.enter_project(job)
    except OSError as error:
        for folder in [job.folder for job in jobs] + [batches.folder_of(orders[0])]:
            shutil.rmtree(folder, ignore_errors=True)
        refuse(f"Cannot write to the home folder: {error.strerror}.\nRun 'gpubox doctor'.")
    os.utime(job_store.folder_of(HOME))


def take(orders: list[Order]) -> dict[str, object]:
    """The caller holds the sync's lock."""
    if unproven := health.unproven():
        remedy = "Fix that, then run 'gpubox up', or 'gpubox doctor' to repeat the proof. 'gpubox ssh' works meanwhile."
        refuse(f"{unproven} No job was started.\n{remedy}")
    for order in orders:
        revision.check(order)
        _check(order)
        order["copy"] = bool(order.get("copy")) and _is_in_project(order)
        order.setdefault("batch", f"{int(time.time() * 1e6):x}")
    os.makedirs(job_store.folder_of(HOME), exist_ok=True)
    for job in job_store.in_project(HOME, abandoned=True):
        sealing.finish(job)
    sync.catch_up()
    with job_store.locked(HOME):
        for order in orders:
            _check_predecessors(order)
        earlier = job_store.all_jobs(HOME)
        # The sender asks again if it has lost the connection.
        if again := [job.number for job in earlier if job.order.get("batch") == orders[0]["batch"]]:
            return {"numbers": again, "waitsFor": ""}
        states = {job: job.state for job in earlier}
        replaced = _replaced(orders, states)
        states.update(dict.fromkeys(replaced, "cancelled"))
        is_queued = orders[0].get("queue")
        holder = _check_queue(orders, states) if is_queued else ""
        taken = {job.name: job.number for job, state in states.items() if state in ("running", "queued")}
        first = job_store.last_number(HOME) + 1
        masks = Masks()
        _link(orders, first)
        orders = [_named(order, number, taken, masks) for number, order in enumerate(orders, first)]
        jobs = [Job(f"{job_store.folder_of(HOME)}/{number}") for number in range(first, first + len(orders))]
        unfinished = [job for job, state in states.items() if state not in job_store.FINISHED]
        batches.remove_unused(unfinished + replaced)
        _create(orders, jobs, unfinished)
        if trouble := dispatcher.wake() if is_queued else job_processes.launch(jobs[0]):
            for job in jobs:
                shutil.rmtree(job.folder)
            refuse(f"The job could not be started: {trouble}\nRun 'gpubox doctor'.")
        for job in replaced:
            job.mark("cancelled")
    if orders[0]["restart"]:
        job_processes.detach("sync")
    return {"numbers": [job.number for job in jobs], "waitsFor": holder}


def answer(orders: list[Order]) -> dict[str, object]:
    return dict(take(orders), report=job_report.report())


if __name__ == "__main__":
    with sync_manifest.locked():
        print(json.dumps(answer(json.load(sys.stdin))))
