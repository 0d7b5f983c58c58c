"""The commands, as Typer sees them."""

from typing import Annotated

import typer

from icosian.cli import batch, boxes, check, classic, make_puzzle, route, tiles, tour, trail
from icosian.core.version import VERSION

app = typer.Typer(
    help="Tours, routes, tilings and boxes. Each answer says how good it is, and can be checked.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(f"icosian {VERSION}")
        raise typer.Exit


@app.callback()
def _shared(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version and exit.", callback=_show_version)
    ] = False,
) -> None:
    pass


app.command()(tour.tour)
app.command()(trail.trail)
app.command()(route.route)
app.command()(tiles.tiles)
app.command()(make_puzzle.make_puzzle)
app.command()(boxes.boxes)
app.command()(check.check)
app.command()(classic.classic)
app.add_typer(batch.batch, name="batch")
