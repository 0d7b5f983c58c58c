"""The commands, as Typer sees them."""

from typing import Annotated

import typer

from icosian.cli import (
    batch,
    boxes,
    check,
    classic,
    fleet,
    make_puzzle,
    matrix,
    route,
    tiles,
    tour,
    trail,
)
from icosian.cli.options import Command, CommandGroup
from icosian.core.version import VERSION

app = typer.Typer(
    help="Tours, fleets, routes, tilings and boxes. Each answer says how good it is, and can be "
    "checked.",
    cls=CommandGroup,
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


_SOLVING = (tour.tour, fleet.fleet, trail.trail, route.route, tiles.tiles, boxes.boxes)
for _command in (*_SOLVING, matrix.matrix, make_puzzle.make_puzzle, check.check, classic.classic):
    app.command(cls=Command)(_command)
app.add_typer(batch.batch_of(_SOLVING), name="batch")
