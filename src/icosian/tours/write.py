"""A tour as a file, in the format that the file's extension names."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np

from icosian.files.answers import answer_json
from icosian.files.output import csv_bytes, output_format, short, write_whole
from icosian.files.tables import Table
from icosian.files.text import FilePath
from icosian.tours.answer import Tour
from icosian.tours.metrics import Metric
from icosian.tours.problem import Places, legs, name_of

FORMATS = (".csv", ".json", ".png", ".svg")


def save(tour: Tour, path: FilePath) -> None:
    extension = output_format(path, FORMATS)
    if extension == ".json":
        content = answer_json(tour).encode()
    elif extension == ".csv":
        content = csv_bytes(_itinerary(tour))
    else:
        from icosian.tours.draw import picture

        content = picture(tour, extension)
    write_whole(path, content)


def _itinerary(tour: Tour) -> Iterator[Sequence[object]]:
    """The user's rows in visiting order, with the leg to the next stop and the total after it."""
    places = tour.places
    table = places._source.table or _as_table(places)
    lengths = legs(places, np.array(tour.order, dtype=np.int32))
    stop, leg, total = (_unused(heading, table.headings) for heading in ("stop", "leg", "total"))
    yield [stop, *table.headings, leg, total]
    for number, (place, length, so_far) in enumerate(
        zip(tour.order, lengths, accumulate(lengths), strict=True), 1
    ):
        yield [number, *table.rows[place], short(length), short(so_far)]


def _as_table(places: Places) -> Table:
    """Rows for places that did not come from a table."""
    if places._metric is Metric.MATRIX:
        axes: tuple[str, ...] = ()
    elif places._metric is Metric.SPHERE:
        axes = ("lat", "lon")
    else:
        axes = ("x", "y", "z")[: places._data.shape[1]]
    rows = [
        (name_of(places, index), *(repr(value).removesuffix(".0") for value in row))
        for index, row in enumerate(places._data[:, : len(axes)].tolist())
    ]
    return Table(("name", *axes), rows)


def _unused(heading: str, taken: Sequence[str]) -> str:
    while heading in map(str.casefold, taken):
        heading = f"tour_{heading}"
    return heading
