"""The commands, as Typer sees them."""

import typer

from icosian.cli import boxes, check, classic, make_puzzle, route, tiles, tour, trail

app = typer.Typer(
    help="Tours, routes, tilings and boxes. Each answer says how good it is, and can be checked.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(tour.tour)
app.command()(trail.trail)
app.command()(route.route)
app.command()(tiles.tiles)
app.command()(make_puzzle.make_puzzle)
app.command()(boxes.boxes)
app.command()(check.check)
app.command()(classic.classic)
