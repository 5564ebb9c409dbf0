"""Options and reporting that the verbs share."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from gpubox.errors import UserError
from gpubox.resolver.model import Clash

Stack = Annotated[str, typer.Option("--stack", "-s", help="The stack: a file in stacks/.")]
Json = Annotated[bool, typer.Option("--json", help="Report as JSON.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]


def print_json(report: dict[str, Any]) -> None:
    print(json.dumps(report, indent=2))


def print_software(software: dict[str, str | None], as_found: frozenset[str] = frozenset()) -> None:
    for key, value in software.items():
        print(f"{key:<10} {value or ('as found on the machine' if key in as_found else 'none')}")


@contextmanager
def refusals_as_json(wanted: bool) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        if not wanted:
            raise
        print_json({"ok": False, "error": str(error), "clash": list(error.keys) if isinstance(error, Clash) else []})
        raise typer.Exit(2) from None
