"""Writing a tour in the format that the file's extension names, and writing its proof."""

import json
import re
import zlib
from collections.abc import Iterator, Sequence
from itertools import accumulate, zip_longest
from pathlib import Path

from icosian.core.answer import Answer
from icosian.core.errors import InputError
from icosian.core.wording import counted
from icosian.files.json import answer_json
from icosian.files.output import csv_bytes, output_format, short, unwritable, write_whole
from icosian.files.tables import Table
from icosian.files.text import FilePath
from icosian.files.tracks import GEO_FORMATS, Feature, geo_bytes
from icosian.places.metrics import Metric
from icosian.places.model import PlacesData
from icosian.tours.model import Proof, TourSolution
from icosian.tours.write.geometry import geometry_of, is_on_earth, stop_names, streets_around

FORMATS = (".csv", ".geojson", ".gpx", ".html", ".json", ".kml", ".png", ".svg", ".tour")


def refuse_unwritable(places: PlacesData, path: FilePath) -> None:
    """Refuse a format that no tour of these places can be written in."""
    if Path(path).suffix.lower() in GEO_FORMATS and places.degrees is None:
        raise unwritable(path, "these places have no latitudes and longitudes")


def save(answer: Answer, solution: TourSolution, path: FilePath) -> None:
    """An answer with no tour comes with an empty order, and can only be written as JSON."""
    extension = output_format(path, FORMATS)
    refuse_unwritable(solution.places, path)
    if extension == ".json":
        content = answer_json(answer).encode()
    elif not len(solution.order):
        raise InputError("not written, as there is no tour", file=str(path))
    elif extension == ".csv":
        content = csv_bytes(_itinerary(solution))
    elif extension == ".tour":
        content = _tsplib(answer, solution, Path(path).name)
    elif extension in GEO_FORMATS:
        content = _geographic(answer, solution, extension)
    elif extension == ".html":
        content = _map_page(answer, solution)
    else:
        from icosian.tours.write.draw import picture

        content = picture(answer, solution, extension)
    write_whole(path, content)


def save_proof(proof: Proof, path: FilePath) -> None:
    output_format(path, None)
    write_whole(path, _compressed_lines(proof))


def _compressed_lines(proof: Proof) -> Iterator[bytes]:
    # Digits of duals hardly repeat, so a higher level gains little. 31 asks for gzip's wrapper.
    compressor = zlib.compressobj(level=1, wbits=31)
    for line in proof:
        yield compressor.compress(json.dumps(line, separators=(",", ":")).encode() + b"\n")
    yield compressor.flush()


def _tsplib(answer: Answer, solution: TourSolution, name: str) -> bytes:
    """TSPLIB's tours are all closed, so only the comment can say that one is not."""
    shape = "" if solution.closed else ", open: without the return to the start"
    lines = [
        f"NAME : {re.sub(r'[^A-Za-z0-9.-]', '_', name)}",
        f"COMMENT : Length = {answer.value} ({answer.status}{shape})",
        "TYPE : TOUR",
        f"DIMENSION : {len(solution.order)}",
        "TOUR_SECTION",
        *map(str, (solution.order + 1).tolist()),
        "-1",
        "EOF\n",
    ]
    return "\n".join(lines).encode()


def _geographic(answer: Answer, solution: TourSolution, extension: str) -> bytes:
    geometry, names = geometry_of(solution), stop_names(solution.places, solution.order)
    header, *rows = _itinerary(solution)
    keys, digits = _distinct(header), len(str(len(names)))
    # Devices list waypoints by name, so the numbers are padded to sort in visiting order.
    waypoints = [
        Feature(f"{row[0]:0{digits}} {name}", dict(zip(keys, row, strict=True)), point)
        for name, row, point in zip(names, rows, geometry.stops[:, None], strict=True)
    ]
    facts = {"name": "Tour", "length": answer.value, "unit": answer.unit, "bound": answer.bound}
    line = geometry.legs.points if geometry.legs else geometry.stops
    track = Feature("Tour", facts | {"status": answer.status.value}, line)
    return geo_bytes(extension, [track], waypoints)


def _map_page(answer: Answer, solution: TourSolution) -> bytes:
    from icosian.render.page import Chart, leg_text, page_bytes, quality_facts

    places, count, closed = solution.places, len(solution.order), solution.closed
    geometry, lengths = geometry_of(solution), solution.legs()
    onward = [leg_text(length, answer.unit) for length in lengths]
    totals = [leg_text(total, answer.unit) for total in accumulate(lengths, initial=0)]
    chart = Chart(
        title=f"{'Round trip' if closed else 'Trip'} through {counted(count, 'place')}",
        facts=quality_facts(answer, "length"),
        note=geometry.note,
        surface="earth" if is_on_earth(places) else "sphere" if geometry.on_sphere else "plane",
        stops=geometry.stops,
        names=stop_names(places, solution.order),
        details={"next leg": onward if closed else [*onward, ""], "total to here": totals[:count]},
        legs=geometry.legs,
        has_end=not closed and count > 1,
        streets=streets_around(places, geometry),
    )
    return page_bytes(chart)


def _itinerary(solution: TourSolution) -> Iterator[Sequence[object]]:
    """A header, and then the user's own rows in visiting order.

    Each row gains its number, the cost of the leg to the next stop, and the total after that leg.
    At the end of an open trip, the leg is None.
    """
    table = solution.places.table or _as_table(solution.places)
    stop, leg, total = (_unused(heading, table.headings) for heading in ("stop", "leg", "total"))
    yield [stop, *table.headings, leg, total]
    lengths = solution.legs()
    totals = accumulate(lengths if solution.closed else [*lengths, 0])
    stops = zip_longest(solution.order.tolist(), lengths, totals)
    for number, (place, length, so_far) in enumerate(stops, 1):
        yield [number, *table.rows[place], length and short(length), short(so_far)]


def _as_table(places: PlacesData) -> Table:
    """Rows for places that did not come from a table."""
    points, degrees = places.array, places.degrees
    if degrees is not None and places.metric is not Metric.GEO:  # GEO keeps its own notation.
        points, axes = degrees, ["lat", "lon"]
    else:
        axes = [] if places.metric is Metric.MATRIX else ["x", "y", "z"][: points.shape[1]]
    rows = [
        (places.name_of(index), *(repr(value).removesuffix(".0") for value in row))
        for index, row in enumerate(points[:, : len(axes)].tolist())
    ]
    return Table(("name", *axes), rows)


def _unused(heading: str, taken: Sequence[str]) -> str:
    """The heading, with a prefix if the user's table already has it."""
    while heading in map(str.casefold, taken):
        heading = f"tour_{heading}"
    return heading


def _distinct(headings: Sequence[object]) -> list[str]:
    """The headings as distinct keys, so that no column is lost to a blank or repeated one."""
    keys: list[str] = []
    for number, heading in enumerate(headings):
        key = str(heading) or f"column_{number}"
        while key in keys:
            key += "_"
        keys.append(key)
    return keys
