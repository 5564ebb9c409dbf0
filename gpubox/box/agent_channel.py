"""A conversation with a program of the agent over one SSH connection. Each message is a line of JSON."""

import io
import json
import os
import select
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from subprocess import PIPE
from typing import IO, Any, TypeVar

_T = TypeVar("_T")
#: Longer than the box waits for another sync to end.
SILENCE_SECONDS = 400


@dataclass
class Ended(Exception):
    """The other side ended before the conversation did."""

    #: None if it was killed for its silence.
    status: int | None
    errors: str


class Channel:
    def __init__(self, process: subprocess.Popen[bytes], errors: IO[bytes]) -> None:
        assert process.stdin and process.stdout
        self.process, self._errors = process, errors
        self._input, self._output = process.stdin, process.stdout
        self.last_active = time.monotonic()

    def send(self, message: object, contents: bytes = b"") -> None:
        try:
            self._input.write(json.dumps(message).encode() + b"\n" + contents)
        except OSError:
            raise EOFError from None
        self.last_active = time.monotonic()

    def receive(self) -> Any:
        return json.loads(self._line())

    def skip_to(self, greeting: bytes) -> None:
        """A shell's start-up files may print something first."""
        while self._line() != greeting:
            pass

    def relay(self, message: object) -> int:
        """Sends a last message, copies all that follows to standard output, and returns the exit status."""
        assert isinstance(self._output, io.BufferedReader)
        # If our own reader has gone, closing the pipe passes that on.
        with suppress(EOFError, OSError), self._output:
            self.send(message)
            self._input.flush()
            while chunk := self._output.read1():
                _print(chunk)
        return self.process.wait()

    def errors(self) -> str:
        self._errors.seek(0)
        return self._errors.read().decode(errors="replace")

    def close(self) -> None:
        """At the end of its input, the agent saves its state and exits."""
        with suppress(OSError):
            self._input.close()
        with suppress(OSError, ValueError), self._output:
            self._output.read()
        self.process.wait()

    def _line(self) -> bytes:
        with suppress(OSError):
            self._input.flush()
        if not (line := self._output.readline()).endswith(b"\n"):
            raise EOFError
        self.last_active = time.monotonic()
        return line


def _print(text: bytes) -> None:
    """Another program that shares standard output may have made it non-blocking."""
    while text:
        try:
            text = text[os.write(1, text) :]
        except BlockingIOError:
            select.select([], [1], [])


class Held(ExitStack):
    """Keeps a conversation open until it is closed itself, so that a job's log needs no call of its own."""

    channel: Channel | None = None


def converse(command: list[str], talk: Callable[[Channel], _T], held: Held | None = None) -> _T:
    """Returns what `talk` does, or raises Ended."""
    ended, timed_out = threading.Event(), threading.Event()

    def kill_if_silent() -> None:
        while not ended.wait(1):
            if time.monotonic() - channel.last_active > SILENCE_SECONDS:
                timed_out.set()
                channel.process.kill()

    with ExitStack() as stack:
        stack.callback(ended.set)
        errors = stack.enter_context(tempfile.TemporaryFile())
        channel = Channel(subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=errors), errors)
        stack.callback(channel.close)
        threading.Thread(target=kill_if_silent, daemon=True).start()
        with suppress(EOFError):
            answer = talk(channel)
            if held is not None:
                ended.set()
                held.push(stack.pop_all())
                held.channel = channel
            return answer
        channel.close()
        raise Ended(None if timed_out.is_set() else channel.process.returncode, channel.errors())
