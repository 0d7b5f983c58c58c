"""The user's own rows in visiting order, with the number, leg and total of each stop."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, zip_longest

from icosian.core.arrays import Indices
from icosian.files.output import short
from icosian.files.tables import Table
from icosian.places.metrics import Metric
from icosian.places.model import PlacesData
from icosian.tours.model import legs


def itinerary(places: PlacesData, order: Indices, closed: bool) -> Iterator[Sequence[object]]:
    """The header, and then the rows: each with the leg to the next stop, and the total after it.

    At the end of an open trip, the leg is None.
    """
    table = places.table or _as_table(places)
    stop, leg, total = (_unused(heading, table.headings) for heading in ("stop", "leg", "total"))
    yield [stop, *table.headings, leg, total]
    lengths = legs(places, order, closed)
    totals = accumulate(lengths if closed else [*lengths, 0])
    for number, (place, length, so_far) in enumerate(
        zip_longest(order.tolist(), lengths, totals), 1
    ):
        yield [number, *table.rows[place], length and short(length), short(so_far)]


def stop_names(places: PlacesData, order: Indices) -> list[str]:
    """For use beside the stops' numbers, from which a place's own number must stand apart."""
    names = places.names
    return [(names and names[place]) or f"place {place + 1}" for place in order.tolist()]


def _as_table(places: PlacesData) -> Table:
    """Rows for places that did not come from a table."""
    points, degrees = places.array, places.degrees
    if degrees is not None and places.metric is not Metric.GEO:  # whose own notation is kept
        points, axes = degrees, ["lat", "lon"]
    else:
        axes = [] if places.metric is Metric.MATRIX else ["x", "y", "z"][: points.shape[1]]
    rows = [
        (places.name_of(index), *(repr(value).removesuffix(".0") for value in row))
        for index, row in enumerate(points[:, : len(axes)].tolist())
    ]
    return Table(("name", *axes), rows)


def _unused(heading: str, taken: Sequence[str]) -> str:
    while heading in map(str.casefold, taken):
        heading = f"tour_{heading}"
    return heading
