"""`icosian tour`"""

import os
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from icosian.cli import options
from icosian.cli.options import READING, column
from icosian.core.errors import InputError

if TYPE_CHECKING:
    from icosian.tours.answer import Tour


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
    lat: Annotated[str | None, column("--lat", "latitudes")] = None,
    lon: Annotated[str | None, column("--lon", "longitudes")] = None,
    x: Annotated[str | None, column("--x", "x coordinates")] = None,
    y: Annotated[str | None, column("--y", "y coordinates")] = None,
    name: Annotated[str | None, column("--name", "places' names")] = None,
    encoding: options.Encoding = None,
    initial: Annotated[
        str | None,
        Option(metavar="ANSWER", help="Start from the tour in this JSON answer."),
    ] = None,
    search_only: Annotated[
        bool, Option("--search-only", help="Spend all effort on the tour, and none on a bound.")
    ] = False,
    time_limit: options.TimeLimit = None,
    work_limit: options.WorkLimit = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    out: Annotated[list[str] | None, options.out(".csv, .json, .png or .svg")] = None,
    proof: Annotated[
        str | None,
        Option(metavar="FILE", help="Write a proof of the bound, for icosian check --proof."),
    ] = None,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
) -> None:
    """Find the shortest round trip through every place."""
    from icosian.cli import solving
    from icosian.files.answers import read_answer
    from icosian.tours.read import read_places
    from icosian.tours.solve import shortest_tour
    from icosian.tours.write import FORMATS

    paths = out or []
    solving.check_outputs(paths, FORMATS, source=file)
    if proof == "-":
        raise InputError("--proof needs the name of a file: standard output is for the answer")
    if proof is not None:
        solving.check_outputs([proof], None, source=file)
        if os.path.realpath(proof) in map(os.path.realpath, paths):
            raise InputError("cannot hold both the answer and its proof", file=proof)
        paths = [*paths, proof]
    places = read_places(
        file, matrix=matrix, lat=lat, lon=lon, x=x, y=y, name=name, encoding=encoding
    )
    order = None if initial is None else read_answer(initial).get("order", ())
    answer = solving.solve(
        lambda progress: shortest_tour(
            places,
            initial=order,
            search_only=search_only,
            proof=proof is not None,
            time_limit=time_limit,
            work_limit=work_limit,
            seed=seed,
            threads=threads,
            progress=progress,
        ),
        unit=places.unit,
        quiet=quiet,
    )

    def save(path: str) -> None:
        (answer.save_proof if path == proof else answer.save)(path)

    solving.deliver(answer, None if quiet else _summary(answer), paths, save, as_json=as_json)


def _summary(answer: "Tour") -> str:
    from icosian.cli.solving import chain_line, line, quality_lines
    from icosian.core.wording import one_line
    from icosian.tours.problem import name_of

    places, order = answer.places, (*answer.order, answer.order[0])
    columns = ", ".join(map(one_line, places._source.columns))
    return "\n".join(
        [
            line("places", f"{len(places):,}" + (f" (columns: {columns})" if columns else "")),
            *quality_lines(answer, "length"),
            chain_line("stops", len(order), lambda stop: name_of(places, order[stop]), "tour.csv"),
        ]
    )
