"""Writing a tour in the format that the file's extension names, and writing its proof."""

import json
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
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
from icosian.geo.units import METRES, check_units, quality_texts
from icosian.places.metrics import Metric
from icosian.places.model import PlacesData
from icosian.tours.model import Proof, TourSolution, exact
from icosian.tours.write.figures import arrival_texts, further_facts, stop_details, value_name
from icosian.tours.write.geometry import geometry_of, is_on_earth, stop_names, streets_around

FORMATS = (".csv", ".geojson", ".gpx", ".html", ".json", ".kml", ".png", ".svg", ".tour")


def refuse_unwritable(places: PlacesData, path: FilePath) -> None:
    """Refuse a format that no tour of these places can be written in."""
    if Path(path).suffix.lower() in GEO_FORMATS and places.degrees is None:
        raise unwritable(path, "these places have no latitudes and longitudes")


def save(answer: Answer, solution: TourSolution, path: FilePath, units: str | None) -> None:
    """An answer with no tour comes with an empty order, and can only be written as JSON."""
    extension = output_format(path, FORMATS)
    refuse_unwritable(solution.places, path)
    check_units(units, solution.places.distance_unit)
    if extension == ".json":
        content = answer_json(answer).encode()
    elif not len(solution.order):
        raise InputError("not written, as there is no tour", file=str(path))
    elif extension == ".csv":
        content = csv_bytes(_itinerary(answer, solution, units))
    elif extension == ".tour":
        content = _tsplib(answer, solution, Path(path).name)
    elif extension in GEO_FORMATS:
        content = _geographic(answer, solution, extension, units)
    elif extension == ".html":
        content = _map_page(answer, solution, units)
    else:
        from icosian.tours.write.draw import picture

        content = picture(answer, solution, extension, units)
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


def _geographic(answer: Answer, solution: TourSolution, extension: str, units: str | None) -> bytes:
    geometry, names = geometry_of(solution), stop_names(solution.places, solution.order)
    header, *rows = _itinerary(answer, solution, units)
    keys, digits = _distinct(header), len(str(len(names)))
    summary, descriptions = _descriptions(answer, solution, units)
    # Devices list waypoints by name, so the numbers are padded to sort in visiting order.
    waypoints = [
        Feature(f"{row[0]:0{digits}} {name}", dict(zip(keys, row, strict=True)), point, text)
        for name, row, point, text in zip(
            names, rows, geometry.stops[:, None], descriptions, strict=True
        )
    ]
    facts = {"name": "Tour", "length": answer.value, "unit": answer.unit, "bound": answer.bound}
    facts["status"] = answer.status.value
    if solution.places.has_durations or units:
        km, seconds = (None if one is None else [one] for one in solution.totals())
        totals = _measure_columns(km, seconds, units)
        facts |= {heading: cells[0] for heading, cells in totals.items()}
    if geometry.note:
        facts["note"] = geometry.note
    line = geometry.legs.points if geometry.legs else geometry.stops
    track = Feature("Tour", facts, line, " ".join(filter(None, (summary, geometry.note))) or None)
    return geo_bytes(extension, [track], waypoints)


def _descriptions(
    answer: Answer, solution: TourSolution, units: str | None
) -> tuple[str | None, Sequence[str | None]]:
    """For GPX, which has no columns: the figures of the whole trip, and those of each stop."""
    if not (solution.places.has_durations or units):
        return None, [None] * len(solution.order)
    whole = {value_name(answer): quality_texts(answer, units)[0]}
    details = stop_details(answer, solution, units)

    def sentence(facts: Iterable[tuple[str, str]]) -> str:
        text = "; ".join(f"{name} {text}" for name, text in facts if text)
        return f"{text[:1].upper()}{text[1:]}."

    stops = [
        sentence(zip(details, row, strict=True)) for row in zip(*details.values(), strict=True)
    ]
    return sentence((whole | further_facts(answer, solution, units)).items()), stops


def _map_page(answer: Answer, solution: TourSolution, units: str | None) -> bytes:
    from icosian.render.page import Chart, page_bytes, quality_facts

    places, count, closed = solution.places, len(solution.order), solution.closed
    geometry, quality = geometry_of(solution), quality_facts(answer, value_name(answer), units)
    chart = Chart(
        title=f"{'Round trip' if closed else 'Trip'} through {counted(count, 'place')}",
        facts=quality | further_facts(answer, solution, units),
        note=geometry.note,
        surface="earth" if is_on_earth(places) else "sphere" if geometry.on_sphere else "plane",
        stops=geometry.stops,
        names=stop_names(places, solution.order),
        details=stop_details(answer, solution, units),
        legs=geometry.legs,
        has_end=not closed and count > 1,
        streets=streets_around(places, geometry),
    )
    return page_bytes(chart)


def _itinerary(
    answer: Answer, solution: TourSolution, units: str | None
) -> Iterator[Sequence[object]]:
    """A header, and then the user's own rows in visiting order.

    Each row gains its number, the cost of the leg to the next stop, and the total after that leg.
    Where times are known, it also gains that leg's distance and duration, and any arrival time.
    At the end of an open trip, what is about the leg is None.
    """
    places, count = solution.places, len(solution.order)
    table = places.table or _as_table(places)
    costs = exact(solution.leg_costs(), places.is_whole)
    added: dict[str, Iterable[object]] = {
        "leg": map(short, costs),
        "total": map(short, accumulate(costs if solution.closed else [*costs, 0])),
    }
    if places.has_durations or units:
        added |= _measure_columns(solution.distances(), solution.durations(), units)
    if times := arrival_texts(answer, solution):
        added["arrival"] = times[:count]
    stop, *last = (_unused(heading, table.headings) for heading in ("stop", *added))
    yield [stop, *table.headings, *last]
    for number, (place, *cells) in enumerate(
        zip_longest(solution.order.tolist(), *added.values()), 1
    ):
        yield [number, *table.rows[place], *cells]


def _measure_columns(
    km: Sequence[float] | None, seconds: Sequence[float] | None, units: str | None
) -> dict[str, list[float]]:
    """Those that are known, under headings that give their units."""
    columns, unit = {}, units or "km"
    if km is not None:
        columns[f"distance_{unit}"] = [round(one * 1000 / METRES[unit], 4) for one in km]
    if seconds is not None:
        columns["duration_s"] = [round(one, 1) for one in seconds]
    return columns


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
