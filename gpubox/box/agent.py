"""The client of a box's agent. provision/agent/ is the other side, and protocol.py has the messages."""

import json
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from subprocess import DEVNULL, PIPE, Popen
from typing import TYPE_CHECKING, Any, TypeVar

from gpubox.box import agent_channel, connection, migrations, models
from gpubox.box.agent_channel import Channel, Held
from gpubox.box.protocol import VERSION, Curves, Digest, JobFiles, MadeFiles, Overview, Receipt, Revision
from gpubox.core import ui
from gpubox.core.errors import Failure, UserError
from gpubox.core.ssh import CALL_SECONDS, DROPPED, NoAnswer, Remote
from gpubox.core.ssh_config import Access

if TYPE_CHECKING:
    from gpubox.box.boxes import Box
    from gpubox.box.records import Record

_T = TypeVar("_T")
AGENT = "/usr/local/lib/gpubox"
_PROGRAM = f"{AGENT}/agent.sh"
#: Runs its arguments only if the agent has this protocol. Otherwise it names the agent's, which may have none.
#: It is part of each call, so the check costs no login and needs nothing from an agent of another release.
_GUARD = (
    "sh", "-c",
    f'p=$(sed -n "s/^# Protocol: //p" {_PROGRAM} 2>/dev/null) || p=missing; [ "$p" = {VERSION} ] && exec "$@"; '
    'printf "\\ngpubox-protocol=%s\\n" "$p" >&2; exit 1',
    "sh",
)  # fmt: skip
_REFUSED, _OUTDATED = 2, 3
#: Copying a large project on the box takes a while.
_SUBMIT_SECONDS = 600
#: A home folder may hold a data set of millions of files.
_LISTING_SECONDS = 60
#: The jobs of an earlier release have no digests yet, so all their metric files are read at once.
_METRICS_SECONDS = 900
#: An update may have to download a Python. It must not hold up a `destroy` for long.
_UPDATE_SECONDS = 180
_DOCTOR = "'gpubox doctor' looks for the cause."
_UP_INSTALLS_IT = "'pulumi up' installs it, and replaces nothing."


class Dropped(Failure):
    """SSH did not connect, or lost its connection."""


class AgentFailure(Failure):
    """The box was reached, but its agent is missing or has crashed."""


class NewerAgent(UserError):
    """The box's agent is newer than this command. It is never downgraded."""


class Outdated(UserError):
    """The box has another revision than the orders name."""


class _OlderAgent(AgentFailure):
    pass


class Agent:
    def __init__(self, remote: Remote, record: "Record | None" = None, options: Sequence[str] = ()) -> None:
        """With the box's `record`, an older agent is updated when it is met. `options` are for ssh."""
        self.remote, self._record, self._options = remote, record, list(options)
        self._connect: Callable[[], Remote] | None = None

    @classmethod
    def of(cls, box: "Box") -> "Agent":
        """`connection.connect` costs a login of its own, so it is used only if the first call cannot get through."""
        if not box.access.has_keys:
            return cls(connection.connect(box, reuse=True), box.record)
        agent = cls(Remote(box.access, reuse=True), box.record)
        agent._connect = lambda: connection.connect(box, has_just_failed=True, reuse=True)
        return agent

    def overview(self) -> Overview:
        return _parsed(self._ask("overview"), Overview)

    def submit(self, orders: list[dict[str, Any]]) -> Receipt:
        return _parsed(self._ask("orders", stdin=json.dumps(orders), seconds=_SUBMIT_SECONDS), Receipt)

    def revision(self) -> Revision:
        return _parsed(self._ask("revision"), Revision)

    def cancel(self, numbers: Sequence[int]) -> str:
        """Returns the agent's lines for the user."""
        return self._ask("jobs", "cancel", *map(str, numbers)).rstrip()

    def go_on(self, failed: Sequence[int], revision: str | None) -> None:
        """Ends the pauses that these jobs have caused."""
        self._ask("jobs", "continue", revision or "", *map(str, failed))

    def remove_files(self, numbers: Sequence[int]) -> None:
        self._ask("jobs", "remove", *map(str, numbers), seconds=_SUBMIT_SECONDS)

    def note_pushed(self, paths: Sequence[str]) -> int:
        """Makes inputs of those that are in the project, and returns how many are."""
        return _parsed(self._ask("inputs", stdin=json.dumps(paths), seconds=_SUBMIT_SECONDS), int)

    def refresh_data(self) -> None:
        """Has the box look at the sources of `data` again. That goes on after the call."""
        self._ask("fetcher", "refresh")

    def withdraw_stop(self) -> str:
        """Returns the agent's line for the user."""
        return self._ask("jobs", "stay").rstrip()

    def locate(self, jobs: Sequence[tuple[str, int]]) -> list[JobFiles | None]:
        """Takes the user's word for each job, and its number. None stands for a word that means a path on the box."""
        answer = self._ask("jobs", "locate", stdin=json.dumps(jobs))
        return _parsed(answer, list[JobFiles | None])

    def made_files(self, jobs: Sequence[int] = ()) -> MadeFiles:
        """With `jobs`, only those in their own folders."""
        return _parsed(self._ask("made", *map(str, jobs), seconds=_LISTING_SECONDS), MadeFiles)

    def digests(self, numbers: Sequence[int]) -> dict[int, Digest]:
        """A job that has not begun has none."""
        answer = self._ask("metrics", "digests", *map(str, numbers), seconds=_METRICS_SECONDS)
        return _parsed(answer, dict[int, Digest])

    def curves(self, numbers: Sequence[int]) -> dict[int, Curves]:
        answer = self._ask("metrics", "curves", *map(str, numbers), seconds=_METRICS_SECONDS)
        return _parsed(answer, dict[int, Curves])

    def show_logs(self, jobs: Sequence[str], follow: bool, tail: int | None) -> int:
        """Streams the logs to standard output. With `follow`, it returns the first exit status that is not 0."""
        options = [*(["--follow"] if follow else []), *([] if tail is None else [f"--tail={tail}"])]
        command = [*_GUARD, _PROGRAM, "jobs", "show", *jobs, *options]

        def show() -> int:
            # A shared connection would keep our own stderr open until the box agreed to end the call.
            with tempfile.TemporaryFile() as file, self.remote.start(*command, stderr=file) as process:
                try:
                    status = process.wait()
                finally:
                    process.terminate()
                file.seek(0)
                errors = file.read().decode(errors="replace")
            _check_protocol(errors)
            ui.current().write(errors, is_remark=True)
            return status

        return self._attempt(show)

    def attach(self, number: int) -> int:
        """Connects this command's terminal to the job's. The agent must have answered another call just before."""
        wanted = ("RequestTTY=force", "LogLevel=ERROR", "ServerAliveInterval=10")
        options = [word for option in wanted for word in ("-o", option)]
        return Popen(self.remote.command(_PROGRAM, "attach", "terminal", str(number), options=options)).wait()

    def feed(self, number: int) -> Popen[bytes]:
        """What is written to the process goes to the job's console."""
        return self.remote.start(*_GUARD, _PROGRAM, "attach", "input", str(number), stdin=PIPE, stdout=DEVNULL)

    def sync(self, talk: Callable[[Channel], _T], program: str = "sync", held: Held | None = None) -> _T:
        """Starts the agent's side of a sync of the code or of the "data", and returns what `talk` does."""

        def converse() -> _T:
            options = ["-o", f"Compression={'yes' if program == 'sync' else 'no'}", *self._ssh_options()]
            command = self.remote.command(*_GUARD, _PROGRAM, program, options=options)
            try:
                return agent_channel.converse(command, talk, held)
            except agent_channel.Ended as ended:
                raise _sync_error(ended) from None

        return self._attempt(converse)

    @contextmanager
    def scrubbed(self) -> Iterator[None]:
        """While this lasts, the boot disk holds no key."""

        def scrub() -> Popen[bytes]:
            command = [*_GUARD, "sudo", "-n", f"{AGENT}/scrub.sh", "hold"]
            script = self.remote.start(*command, stdin=PIPE, stdout=PIPE, stderr=PIPE)
            assert script.stdout
            if b"scrubbed\n" in iter(script.stdout.readline, b""):
                return script
            errors = script.communicate()[1].decode(errors="replace")
            _check_protocol(errors)
            cause, _, remedy = errors.strip().partition("\n")
            raise Failure(cause, remedy or "Run 'gpubox doctor'.")

        with self._attempt(scrub) as script:
            yield
            _, errors = script.communicate(b"taken\n")
        if script.returncode:
            raise Failure(
                f"The image is discarded, because it may contain the box's keys. {errors.decode()}",
                "Run this again. If the box does not answer, stop and start it.",
            )

    def _ask(self, *words: str, stdin: str = "", seconds: float = CALL_SECONDS) -> str:
        def call() -> str:
            done = self.remote.call(
                *_GUARD, _PROGRAM, *words, stdin=stdin, seconds=seconds, options=self._ssh_options()
            )
            if not done.returncode:
                return done.stdout
            _check_refusal(done.returncode, done.stderr)
            error = Dropped if done.returncode == DROPPED else AgentFailure
            raise error(f"The box answered: {done.stderr.strip()[-2000:]}", _DOCTOR)

        return self._attempt(call)

    def _ssh_options(self) -> list[str]:
        # The cloud can say in a moment what SSH would take long to time out on.
        return ["-o", "ConnectTimeout=4"] if self._connect else self._options

    def _attempt(self, call: Callable[[], _T]) -> _T:
        """An older agent has run none of the call, so it is safe to update the agent and repeat the call."""
        try:
            return self._connected(call)
        except _OlderAgent:
            if not self._record:
                raise
        self._update(self._record)
        return call()

    def _connected(self, call: Callable[[], _T]) -> _T:
        """Only the first call is repeated after a dropped connection, so that one must be safe to repeat."""
        if connect := self._connect:
            try:
                with suppress(Dropped):
                    return call()
            finally:
                self._connect = None
            self.remote = connect()
        return call()

    def _update(self, record: "Record") -> None:
        """The step goes on if the connection drops, and a second command joins the run that is under way."""
        from gpubox.steps import bundle, values

        ui.remark(f"Updating the agent on {self.remote.alias}. Its jobs keep running.")
        step = values.agent_update(record.spec, record.box_id, record.gpus, record.hourly_price)
        try:
            done = self.remote.call("bash", "-s", stdin=bundle.pack(step, []).text, seconds=_UPDATE_SECONDS)
        except NoAnswer:
            raise AgentFailure("The agent's update is still running on the box.", "Run this again later.") from None
        if done.returncode:
            said = (done.stdout + done.stderr).strip()[-3000:]
            raise AgentFailure(f"The agent could not be updated:\n{said}", "Run this again, or run 'gpubox up'.")


def follow_after_sync(channel: Channel, number: int) -> int:
    """As `Agent.show_logs`, over the sync that has just submitted the job."""
    try:
        status = channel.relay(number)
    finally:
        channel.process.terminate()
    ui.current().write(channel.errors(), is_remark=True)
    return status


def glance(access: Access, seconds: float = 25) -> Overview | None:
    """The overview, for a command that must go on without one. None if it cannot be had at once, for any reason.

    It updates no agent, since the box may be about to stop. An answer of any release is read as far as it fits.
    """
    with suppress(Exception):
        if access.has_keys:
            answer = Remote(access).output(_PROGRAM, "overview", seconds=seconds)
            return _parsed(answer, Overview, migrations.with_job_details)
    return None


def _parsed(answer: str, model: type[_T], upgrade: Callable[[Any], Any] = lambda fields: fields) -> _T:
    with suppress(ValueError, TypeError):
        # A shell's start-up files may print something first.
        return models.parse(model, upgrade(json.loads(answer.strip().rpartition("\n")[2])))
    raise AgentFailure("The box's answer cannot be read.", _DOCTOR)


def _sync_error(ended: agent_channel.Ended) -> UserError:
    said, again = ended.errors.strip()[-2000:], "Run this again. It goes on where it stopped."
    if ended.status is None:
        return NoAnswer(f"The box did not answer the sync for {agent_channel.SILENCE_SECONDS} seconds.", again)
    if ended.status == DROPPED:
        return Dropped(f"SSH could not sync the project: {said or 'the connection was lost.'}", again)
    _check_refusal(ended.status, said)
    said = said or f"the sync ended with status {ended.status}."
    return Failure(
        f"The project could not be written on the box: {said}", f"'gpubox doctor' looks for a full disk. {again}"
    )


def _check_protocol(errors: str) -> None:
    """`errors` is the standard error of a call through `_GUARD`."""
    if not (found := re.search(r"^gpubox-protocol=(\d*|missing)$", errors, re.MULTILINE)):
        return
    if found[1] == "missing":
        raise AgentFailure("This box does not have gpubox's agent yet.", _UP_INSTALLS_IT)
    if int(found[1] or 0) > VERSION:
        raise NewerAgent(
            f"A newer gpubox has set up this box: its agent has protocol {found[1]}, and this command has {VERSION}.",
            "Upgrade gpubox, as docs/getting-started/install.md shows. "
            "If only the project's copy is old, run: gpubox upgrade\n"
            "Until then, 'gpubox ssh', 'stop' and 'destroy' still work.",
        )
    raise _OlderAgent("This box has an earlier agent.", _UP_INSTALLS_IT)


def _check_refusal(status: int, errors: str) -> None:
    _check_protocol(errors)
    if status == _OUTDATED:
        raise Outdated("Another update has changed the box meanwhile. No job was started.", "Run this again.")
    if status == _REFUSED:
        cause, _, remedy = errors.strip().rpartition("\n")
        raise UserError(cause, remedy)
