"""What the jobs of one `run` share: the login's variables, limits and umask, and the project as it was."""

from __future__ import annotations

import json
import os
import re
import resource
import shutil
from contextlib import suppress
from typing import TYPE_CHECKING

import paths
import textfiles
from job_store import Job
from paths import HOME

if TYPE_CHECKING:
    from records import Order

TOP = paths.state(HOME, "batches")
#: The variables that are valid only as long as the login lasts.
_OF_THE_LOGIN = re.compile(b"SSH_|XDG_SESSION_|GPUBOX_|(_|SHLVL|PWD|OLDPWD)$")
_LIMITS = ("RLIMIT_MEMLOCK", "RLIMIT_STACK")


def folder_of(order: Order) -> str:
    return os.path.join(TOP, str(order.get("batch", "none")))


def data_file(order: Order) -> str:
    """It exists if the box fetches data for these jobs. fetched.py describes it."""
    return os.path.join(folder_of(order), "data.json")


def git_file(order: Order) -> str:
    """It exists if these jobs get copies of a git checkout. git_store.py describes it."""
    return os.path.join(folder_of(order), "git.json")


def create(order: Order) -> None:
    """Saves the login's state. The variables of `env` are left out, so that a job gets their values at its start."""
    own = os.environb.get(b"GPUBOX_ENV", b"").split()
    umask = os.umask(0o077)
    try:
        shutil.rmtree(folder_of(order), ignore_errors=True)
        os.makedirs(folder_of(order))
    finally:
        os.umask(umask)
    variables = {
        name.decode("latin-1"): value.decode("latin-1")
        for name, value in os.environb.items()
        if name not in own and not _OF_THE_LOGIN.match(name)
    }
    limits = {name: resource.getrlimit(getattr(resource, name)) for name in _LIMITS}
    with open(os.path.join(folder_of(order), "surroundings.json"), "w") as file:
        file.write(json.dumps({"variables": variables, "limits": limits, "umask": umask}))
    if sources := textfiles.read_json(paths.state(HOME, "fetched/settings.json")).get("sources"):
        textfiles.write(data_file(order), json.dumps({path: {"source": one} for path, one in sources.items()}))


def enter_login(order: Order) -> dict[bytes, bytes]:
    """Takes on the limits and the umask of the login that asked for the job, and returns its variables."""
    saved = textfiles.read_json(os.path.join(folder_of(order), "surroundings.json"))
    os.umask(saved.get("umask", 0o022))
    for name in _LIMITS:
        kind = getattr(resource, name)
        with suppress(ValueError, OSError):  # The login may have had more than the unit may have.
            resource.setrlimit(kind, tuple(saved.get("limits", {}).get(name, resource.getrlimit(kind))))
    # A DataLoader holds a file open for each tensor in shared memory, and a login's 1,024 soon run out.
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    variables = dict(os.environb)
    variables.update((n.encode("latin-1"), v.encode("latin-1")) for n, v in saved.get("variables", {}).items())
    return variables


def remove_unused(unfinished: list[Job]) -> None:
    """Deletes the batches that none of these jobs belongs to. The caller holds the jobs' lock."""
    used = {folder_of(job.order) for job in unfinished}
    for name in os.listdir(TOP) if os.path.isdir(TOP) else []:
        if os.path.join(TOP, name) not in used:
            shutil.rmtree(os.path.join(TOP, name), ignore_errors=True)
