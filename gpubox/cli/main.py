"""The entry point. Exit status 0 is success, 2 a refusal, 1 a failure, and 130 Ctrl-C."""

import os
import sys

import click

from gpubox import __version__
from gpubox.cli import help_pages, overview, windows
from gpubox.cli.terminal import Terminal
from gpubox.core import ui
from gpubox.core.errors import UserError
from gpubox.core.startup import collect_less_garbage

_SWEEP = "To queue a sweep of jobs, use 'gpubox run --each'. To remove orphaned resources, use 'gpubox cleanup'."


class _LazyGroup(click.Group):
    """Imports only the command that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(overview.SUMMARIES)

    def get_command(self, ctx: click.Context, name: str) -> click.Command:
        if name in overview.SUMMARIES:
            return overview.load(name)
        if name == "sweep":
            ctx.fail(f"No such command 'sweep'. {_SWEEP}")
        raise click.NoSuchCommand(name, possibilities=overview.SUMMARIES, ctx=ctx)

    def format_help(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        help_pages.write_overview(self, ctx, formatter)

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
        except ui.Declined:
            ctx.exit(2)
        except KeyboardInterrupt:
            ctx.exit(130)


@click.group("gpubox", cls=_LazyGroup, context_settings={"help_option_names": ["--help", "-h"]})
@click.version_option(__version__, message="gpubox %(version)s", help="Show gpubox's version.")
def app() -> None:
    """Rent a GPU machine with Pulumi, and prove that it trains."""


def main() -> None:
    collect_less_garbage()
    # pydantic would read every installed package's entry points.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    windows.prepare_process()
    if instruction := os.environ.get(overview.COMPLETE):
        from gpubox.cli import completion

        sys.exit(completion.answer(instruction))
    ui.connect(Terminal())
    try:
        # Click would expand the wildcards, variables and ~ that are meant for the box.
        app(prog_name="gpubox", windows_expand_args=False)
    except UserError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_status)
