"""A tour as a file, in the format that the file's extension names."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from icosian.core.arrays import Indices
from icosian.core.errors import InputError
from icosian.core.problem import data_of
from icosian.files.json import answer_json
from icosian.files.output import csv_bytes, output_format, write_whole
from icosian.files.text import FilePath
from icosian.files.tracks import GEO_FORMATS, Feature, geo_bytes
from icosian.places.model import PlacesData
from icosian.tours.answer import Tour
from icosian.tours.write.course import course_of
from icosian.tours.write.itinerary import itinerary, stop_names

FORMATS = (".csv", ".geojson", ".gpx", ".html", ".json", ".kml", ".png", ".svg", ".tour")


def refuse_unwritable(places: PlacesData, path: FilePath) -> None:
    """Refuse a format that no tour of these places can be written in."""
    if Path(path).suffix.lower() in GEO_FORMATS and places.degrees is None:
        cause = "cannot be written: these places have no latitudes and longitudes"
        raise InputError(cause, file=str(path))


def save(tour: Tour, path: FilePath) -> None:
    extension = output_format(path, FORMATS)
    refuse_unwritable(data_of(tour.places), path)
    order = np.array(tour.order or (), dtype=np.int32)
    if extension == ".json":
        content = answer_json(tour).encode()
    elif tour.order is None:
        raise InputError("not written, as there is no tour", file=str(path))
    elif extension == ".csv":
        content = csv_bytes(itinerary(data_of(tour.places), order, tour.closed))
    elif extension == ".tour":
        content = _tsplib(tour, order, Path(path).name)
    elif extension in GEO_FORMATS:
        content = _geographic(tour, order, extension)
    elif extension == ".html":
        from icosian.tours.write.chart import page

        content = page(tour)
    else:
        from icosian.tours.write.draw import picture

        content = picture(tour, extension)
    write_whole(path, content)


def _tsplib(tour: Tour, order: Indices, name: str) -> bytes:
    """TSPLIB's tours are all closed, so only the comment can say that one is not."""
    shape = "" if tour.closed else ", open: without the return to the start"
    lines = [
        f"NAME : {re.sub(r'[^A-Za-z0-9.-]', '_', name)}",
        f"COMMENT : Length = {tour.value} ({tour.status}{shape})",
        "TYPE : TOUR",
        f"DIMENSION : {len(order)}",
        "TOUR_SECTION",
        *map(str, (order + 1).tolist()),
        "-1",
        "EOF\n",
    ]
    return "\n".join(lines).encode()


def _geographic(tour: Tour, order: Indices, extension: str) -> bytes:
    course = course_of(data_of(tour.places), order, tour.closed)
    header, *rows = itinerary(data_of(tour.places), order, tour.closed)
    keys, digits = _distinct(header), len(str(len(order)))
    # Devices list waypoints by name, so the numbers are padded to sort in visiting order.
    waypoints = [
        Feature(f"{row[0]:0{digits}} {name}", dict(zip(keys, row, strict=True)), point)
        for name, row, point in zip(
            stop_names(data_of(tour.places), order), rows, course.stops[:, None], strict=True
        )
    ]
    facts = {"name": "Tour", "length": tour.value, "unit": tour.unit, "bound": tour.bound}
    line = course.legs.points if course.legs else course.stops
    track = Feature("Tour", facts | {"status": tour.status.value}, line)
    return geo_bytes(extension, [track], waypoints)


def _distinct(headings: Sequence[object]) -> list[str]:
    """As keys, so that a column with a blank or repeated heading is not lost."""
    keys: list[str] = []
    for number, heading in enumerate(headings):
        key = str(heading) or f"column_{number}"
        while key in keys:
            key += "_"
        keys.append(key)
    return keys
