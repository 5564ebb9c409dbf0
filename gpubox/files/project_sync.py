"""The sync of `gpubox sync` and `gpubox run`: where a box's project is on this computer, and what the user sees."""

import os
import shlex
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal

from gpubox.box.agent import Agent, Dropped
from gpubox.box.agent_channel import Held
from gpubox.box.boxes import Box
from gpubox.box.folder import File
from gpubox.box.lookup import other_repository
from gpubox.core import ssh_reuse, threads, ui
from gpubox.core.errors import UserError
from gpubox.core.ssh import Remote
from gpubox.files.sync import data, listing, sending
from gpubox.files.sync.file import Files
from gpubox.settings.data import fetched, sent
from gpubox.settings.files import project_folder

_WORKERS_AT_ONCE = 8
#: A sync that is over sooner shows no progress bar.
_QUIET_SECONDS = 0.5


@dataclass(frozen=True)
class _Mentioned:
    mentioned: bool


_DOT_ENV = File("dot-env.json", _Mentioned)


@dataclass(frozen=True)
class _Said:
    remarks: list[str]


_LEFT_OUT = File("left-out.json", _Said)


def setting_of(box: Box) -> str:
    """The box's `project`. Empty if it has none."""
    return box.stack_config.get("project") or box.record.synced_folder


def list_of(box: Box, key: Literal["data", "keep"]) -> Sequence[str]:
    """A setting that only the commands use, so that a change to it needs no `up`."""
    if not (text := box.stack_config.get(key)):
        return box.record.data if key == "data" else box.record.keep
    from gpubox.settings.parse import from_config

    return tuple(getattr(from_config({"box:cloud": box.record.cloud, f"box:{key}": text}, "box"), key))


def sync(
    box: Box, force: bool = False, orders: list[dict[str, Any]] | None = None, held: Held | None = None
) -> sending.Outcome:
    """`orders` go with it only if the box needs nothing else before its jobs begin. If so, there is a receipt."""
    inputs = list_of(box, "data")
    files = cache(partial(listing.files_of, *_source(box), inputs))
    is_for_jobs, orders = bool(orders), None if sent(inputs) or box.record.nodes > 1 else orders
    # A project that cannot be synced is refused before any login, and before a stopped box is started for it.
    if not ssh_reuse.answers(box.access.config):
        files()
    with _progress_bar("Syncing") as progress:
        outcome = sending.send(agent := Agent.of(box), files, force, progress, orders, folder_of(box), held)
    for remark in filter(None, [*_news(box, outcome.remarks, is_for_jobs), outcome.warning]):
        ui.remark(remark)
    _mention_dot_env(box)
    if folders := {one.path: data.files_of(one, folder_of(box), files()) for one in sent(inputs)}:
        with _progress_bar("Sending data") as progress:
            remarks = data.send(agent, folders, force, progress)
        for remark in remarks:
            ui.remark(remark)
    if workers := range(1, box.record.nodes):
        with threads.pool(_WORKERS_AT_ONCE) as pool:
            for warning in filter(None, pool.map(lambda node: _to_worker(box, node, files, folders, force), workers)):
                ui.remark(warning)
    return outcome


def refresh_fetched(box: Box) -> list[str]:
    """Has the box look at its sources of `data` again, and returns their paths. Those that it lacks are remarked on."""
    if not (wanted := fetched(list_of(box, "data"))):
        return []
    agent = Agent.of(box)
    had = {one.path: one.source for one in agent.overview().data}
    if lacking := [path for path, source in wanted.items() if had.get(path) != str(source)]:
        ui.remark(f"The box gets the new source of {lacking[0]} only with {box.up_command}.")
    agent.refresh_data()
    return [path for path in wanted if path not in lacking]


def check_place(box: Box, is_named: bool, words: Sequence[str] = ()) -> None:
    """From another repository, the user must name the box to get its project. `words` are those of a job's command."""
    try:
        folder, root, here = folder_of(box), _source(box)[1], Path.cwd().resolve()
    except (UserError, OSError):
        return  # There is no project to mistake, and the sync says so.
    if here.is_relative_to(folder) or here.is_relative_to(root.resolve()):
        return
    repository = other_repository(folder)
    names_a_file = any(os.path.isfile(word) and not os.path.isabs(word) for word in " ".join(words).split())
    if not is_named and (repository or names_a_file):
        raise UserError(
            f"You are in {repository or here}, but the project of box {box.selector} is {folder}.",
            f"To use that project's files, add -s {box.selector}. For a box of this folder's own: gpubox up --gpu L4",
        )
    ui.remark(f"The box's project is {folder}, and not the folder that you are in.")


def _news(box: Box, remarks: list[str], is_for_jobs: bool) -> list[str]:
    """`gpubox sync` says all that it leaves out. `run` says only what the last sync has not."""
    said = (box.folder.read(_LEFT_OUT) or _Said([])).remarks
    if remarks != said:
        box.folder.remember(_LEFT_OUT, _Said(remarks))
    return [remark for remark in remarks if not (is_for_jobs and remark in said)]


def _mention_dot_env(box: Box) -> None:
    if (file := folder_of(box) / ".env").is_file() and not box.folder.read(_DOT_ENV):
        box.folder.remember(_DOT_ENV, _Mentioned(True))
        shown = shlex.quote(".env" if file.parent == Path.cwd().resolve() else str(file))
        ui.remark(f"The project's .env is not sent. To give a job its variables: gpubox run --env-file {shown}")


def folder_of(box: Box) -> Path:
    return project_folder(*_source(box))


def _source(box: Box) -> tuple[str, Path]:
    """The `project` setting, and the folder that it is relative to."""
    if not (setting := setting_of(box)):
        raise UserError(
            f"The box of stack {box.stack} has no project.",
            f"Set project to your repository's folder and run {box.up_command}, or copy files with 'gpubox push'.",
        )
    if project := box.own_project:
        return setting, project.root
    if box.record.root and Path(setting).is_absolute():
        return setting, box.record.root
    where = f"no longer in {box.record.project}" if box.record.project else "not known on this computer"
    raise UserError(
        f"The project of stack {box.stack} is {where}, so it cannot be synced.",
        "Run this inside your copy of it. 'gpubox run --no-sync' runs what the box already has.",
    )


def _to_worker(
    box: Box, node: int, files: Callable[[], listing.Listing], folders: dict[str, Files | None], force: bool
) -> str:
    """A worker has a copy of its own, from which the project is installed there. Returns a warning, if any."""
    try:
        agent = Agent(Remote(box.access, node), box.record)
        outcome = sending.send(agent, files, force, folder=folder_of(box))
        if here := {path: some for path, some in folders.items() if some is not None}:
            data.send(agent, dict(here), force, None)
    except Dropped as error:
        return f"Node {node} was not synced. Run 'gpubox sync' when it is back. {error.cause}"
    return f"Node {node}: {outcome.warning}" if outcome.kept else ""


@contextmanager
def _progress_bar(title: str) -> Iterator[sending.Progress]:
    """The bar appears only while bytes are sent, so that it does not draw over a question."""
    began = time.monotonic()
    with ExitStack() as stack:
        bar = cache(lambda: stack.enter_context(ui.current().progress_bar(title)))

        def show(done: int, total: int) -> None:
            if ui.current().shows_progress and time.monotonic() - began >= _QUIET_SECONDS:
                bar()(done, total)

        yield show
