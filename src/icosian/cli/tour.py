"""`icosian tour`"""

import os
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import icosian
from icosian.cli import options
from icosian.cli.options import READING, Limits, Mode, column
from icosian.core.errors import InputError

if TYPE_CHECKING:
    from icosian.places.problem import Places
    from icosian.tours.answer import Tour

_FORMATS = ".csv, .geojson, .gpx, .html, .json, .kml, .png, .svg or .tour"


def tour(
    file: Annotated[
        str,
        Argument(
            metavar="FILE",
            help="A table or workbook of coordinates, JSON, GeoJSON, GPX, KML, KMZ, TSPLIB or the "
            "Travel format; - is standard input.",
        ),
    ],
    start: Annotated[
        str | None,
        Option(metavar="NAME", help="Start at this place, or at the one nearest to LAT,LON."),
    ] = None,
    end: Annotated[
        str | None,
        Option(metavar="NAME", help="End at this place, or at the one nearest to LAT,LON."),
    ] = None,
    start_row: Annotated[
        int | None, Option(metavar="N", help="Start at the Nth place, counting from 1.")
    ] = None,
    end_row: Annotated[int | None, Option(metavar="N", help="End at the Nth place.")] = None,
    is_open: Annotated[
        bool, Option("--open", help="The trip need not end where it starts.")
    ] = False,
    roads: Annotated[
        str | None,
        Option(
            metavar="FILE",
            help="Travel along the streets of this OpenStreetMap, GraphML or GeoJSON file.",
        ),
    ] = None,
    mode: Annotated[
        Mode | None, Option(help="Which streets count, and their one-way rules: drive by default.")
    ] = None,
    matrix: Annotated[
        bool,
        Option(
            "--matrix",
            help="The file is a square table of costs, from each row to each column.",
            rich_help_panel=READING,
        ),
    ] = False,
    lat: Annotated[str | None, column("--lat", "latitudes")] = None,
    lon: Annotated[str | None, column("--lon", "longitudes")] = None,
    position: Annotated[
        str | None, column("--position", "positions, as LAT,LON in one cell")
    ] = None,
    x: Annotated[str | None, column("--x", "x coordinates")] = None,
    y: Annotated[str | None, column("--y", "y coordinates")] = None,
    z: Annotated[str | None, column("--z", "z coordinates")] = None,
    name: Annotated[str | None, column("--name", "places' names")] = None,
    sheet: options.Sheet = None,
    radius: Annotated[
        float | None,
        Option(
            metavar="KM",
            help="The sphere's radius, if it is not the Earth.",
            rich_help_panel=READING,
        ),
    ] = None,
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
    out: Annotated[list[str] | None, options.out(_FORMATS)] = None,
    proof: Annotated[
        str | None,
        Option(metavar="FILE", help="Write a proof of the bound, for icosian check --proof."),
    ] = None,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
) -> None:
    """Find the shortest trip through every place."""
    from icosian.cli import solving
    from icosian.core.problem import data_of
    from icosian.places.problem import read_places
    from icosian.tours.solve import shortest_tour
    from icosian.tours.write import FORMATS, refuse_unwritable

    if mode is not None and roads is None:
        raise InputError("--mode needs --roads")
    if file == roads == "-":
        raise InputError("only one of the places and the roads can be standard input")
    paths = out or []
    for source in filter(None, (file, roads)):
        solving.check_outputs(paths, FORMATS, source=source)
        solving.check_outputs([] if proof is None else [proof], None, source=source)
    if proof == "-":
        raise InputError("--proof needs the name of a file: standard output is for the answer")
    if proof is not None:
        if os.path.realpath(proof) in map(os.path.realpath, paths):
            raise InputError("cannot hold both the answer and its proof", file=proof)
        paths = [*paths, proof]
    places = read_places(
        file,
        matrix=matrix,
        lat=lat,
        lon=lon,
        position=position,
        x=x,
        y=y,
        z=z,
        name=name,
        sheet=sheet,
        radius=radius,
        encoding=encoding,
    )
    for path in out or []:
        refuse_unwritable(data_of(places), path)
    first, last = _place(places, start, start_row, "--start"), _place(places, end, end_row, "--end")
    if roads is not None:
        places = icosian.along_roads(places, roads, mode=(mode or Mode.DRIVE).value)
    solving.warn(data_of(places).warnings)
    limits = Limits(time_limit=time_limit, work_limit=work_limit, seed=seed, threads=threads)
    answer = solving.solve(
        lambda progress: shortest_tour(
            places,
            start=first,
            end=last,
            open=is_open,
            initial=initial,
            search_only=search_only,
            proof=proof is not None,
            progress=progress,
            **limits,
        ),
        unit=places.unit,
        quiet=quiet,
    )

    solving.warn(answer.warnings[len(data_of(places).warnings) :])  # Those about the trip's ends.

    def save(path: str) -> None:
        (answer.save_proof if path == proof else answer.save)(path)

    solving.deliver(answer, None if quiet else _summary(answer), paths, save, as_json=as_json)


def _place(places: "Places", name: str | None, row: int | None, flag: str) -> int | str | None:
    if row is None:
        return name
    if name is not None:
        raise InputError(f"give {flag} or {flag}-row, not both")
    if not 1 <= row <= len(places):
        raise InputError(f"{flag}-row must be from 1 to {len(places):,}, not {row}")
    return row - 1


def _summary(answer: "Tour") -> str:
    from icosian.cli.solving import chain_line, line, quality_lines
    from icosian.core.problem import data_of
    from icosian.core.wording import counted, one_line

    places = data_of(answer.places)
    facts = [f"{len(places):,}"]
    if places.roads:
        facts.append(f"along the streets ({places.options['mode']})")
    elif not places.is_symmetric:
        facts.append("with one-way costs")
    if not places.is_complete:
        facts.append("with missing links")
    if len(places.fixed_edges):
        facts.append(f"with {counted(len(places.fixed_edges), 'fixed edge')}")
    columns = f" (columns: {', '.join(map(one_line, places.columns))})" if places.columns else ""
    lines = [line("places", ", ".join(facts) + columns), *quality_lines(answer, "length")]
    if answer.order:
        stops = (*answer.order, answer.order[0]) if answer.closed else answer.order
        lines.append(
            chain_line("stops", len(stops), lambda i: places.name_of(stops[i]), "tour.csv")
        )
    return "\n".join(lines)
