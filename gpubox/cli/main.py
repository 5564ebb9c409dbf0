"""Exit status 0 is success, 2 a refusal, and 1 a failure."""

import sys

import typer

from gpubox.cli.destroy import destroy
from gpubox.cli.plan import plan
from gpubox.cli.resolve import resolve
from gpubox.cli.up import up
from gpubox.errors import UserError

app = typer.Typer(
    help="Rent a GPU machine with Pulumi, and prove that it trains.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for verb in (plan, resolve, up, destroy):
    app.command()(verb)


def main() -> None:
    try:
        app(prog_name="gpubox")
    except UserError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
