"""The commands, as Typer sees them."""

import typer

from icosian.cli import check, classic, tour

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
