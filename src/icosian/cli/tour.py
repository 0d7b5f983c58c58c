"""`icosian tour`"""

import textwrap
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from icosian.cli import options
from icosian.cli.options import READING

if TYPE_CHECKING:
    from icosian.tours.answer import Tour

MOST_STOPS_SHOWN = 60


def _column(flag: str, what: str) -> object:
    return Option(flag, metavar="COLUMN", help=f"Heading of the {what}.", rich_help_panel=READING)


def tour(
    file: Annotated[
        str,
        Argument(
            metavar="FILE",
            help="A table of latitude and longitude or x and y, a TSPLIB file, "
            "or the Travel format; - is standard input.",
        ),
    ],
    matrix: Annotated[
        bool,
        Option("--matrix", help="The file is a square table of costs.", rich_help_panel=READING),
    ] = False,
    lat: Annotated[str | None, _column("--lat", "latitudes")] = None,
    lon: Annotated[str | None, _column("--lon", "longitudes")] = None,
    x: Annotated[str | None, _column("--x", "x coordinates")] = None,
    y: Annotated[str | None, _column("--y", "y coordinates")] = None,
    name: Annotated[str | None, _column("--name", "places' names")] = None,
    encoding: options.Encoding = None,
    time_limit: options.TimeLimit = None,
    work_limit: options.WorkLimit = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    out: options.Out = None,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
) -> None:
    """Find the shortest round trip through every place."""
    from icosian.cli import solving
    from icosian.tours.read import read_places
    from icosian.tours.solve import shortest_tour
    from icosian.tours.write import FORMATS

    solving.check_outputs(out or [], FORMATS, source=file)
    places = read_places(
        file, matrix=matrix, lat=lat, lon=lon, x=x, y=y, name=name, encoding=encoding
    )
    answer = solving.solve(
        lambda progress: shortest_tour(
            places,
            time_limit=time_limit,
            work_limit=work_limit,
            seed=seed,
            threads=threads,
            progress=progress,
        ),
        unit=places.unit,
        quiet=quiet,
    )
    solving.deliver(
        answer, None if quiet else _summary(answer), out or [], answer.save, as_json=as_json
    )


def _summary(answer: "Tour") -> str:
    from icosian.cli.solving import line, quality_lines
    from icosian.tours.problem import name_of

    places, order = answer.places, (*answer.order, answer.order[0])
    columns = ", ".join(map(_one_line, places._source.columns))
    cut = len(places) > MOST_STOPS_SHOWN
    stops = [
        _one_line(name_of(places, place)) for place in (order[:12] + order[-4:] if cut else order)
    ]
    if cut:
        stops.insert(12, f"({len(order) - 16:,} more: --out tour.csv lists all)")
    # Lines break between stops, never inside a name.
    chain = " > ".join(stop.replace(" ", "\0") for stop in stops).replace(" >", "\0>")
    wrapped = textwrap.fill(
        line("stops", chain),
        80,
        subsequent_indent=line("", ""),
        break_long_words=False,
        break_on_hyphens=False,
    )
    return "\n".join(
        [
            line("places", f"{len(places):,}" + (f" (columns: {columns})" if columns else "")),
            *quality_lines(answer, "length"),
            wrapped.replace("\0", " "),
        ]
    )


def _one_line(text: str) -> str:
    """Without line breaks, or control codes that a terminal would obey."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())
