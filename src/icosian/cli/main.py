"""The `icosian` command: its list of commands, and the exit status for each way of failing."""

import io
import sys

import typer

from icosian.cli import check, classic, tour
from icosian.cli.exits import Exit
from icosian.core.errors import InputError

app = typer.Typer(
    help="Shortest tours, with answers that say how good they are and that anyone can check.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(tour.tour)
app.command()(check.check)
app.command()(classic.classic)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A name must not fail on a narrow console.
    try:
        app(prog_name="icosian")
    except InputError as error:
        print(f"icosian: {error}", file=sys.stderr)
        sys.exit(Exit.BAD_INPUT)
