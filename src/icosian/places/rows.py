"""Places as the rows of a table that is written, and the columns that a trip adds to them."""

from collections.abc import Sequence

from icosian.files.tables import Table
from icosian.geo.units import METRES
from icosian.places.metrics import Metric
from icosian.places.model import PlacesData


def table_of(places: PlacesData) -> Table:
    """The user's own rows or, for places that came from no table, their names and coordinates."""
    if places.table:
        return places.table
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


def measure_columns(
    km: Sequence[float] | None, seconds: Sequence[float] | None, units: str | None
) -> dict[str, list[float]]:
    """Those that are known, under headings that give their units."""
    columns, unit = {}, units or "km"
    if km is not None:
        columns[f"distance_{unit}"] = [round(one * 1000 / METRES[unit], 4) for one in km]
    if seconds is not None:
        columns["duration_s"] = [round(one, 1) for one in seconds]
    return columns


def unused_heading(heading: str, taken: Sequence[str], prefix: str) -> str:
    """The heading, with the prefix if the user's table already has it."""
    while heading in map(str.casefold, taken):
        heading = prefix + heading
    return heading


def distinct_headings(headings: Sequence[object]) -> list[str]:
    """The headings as distinct keys, so that no column is lost to a blank or repeated one."""
    keys: list[str] = []
    for number, heading in enumerate(headings):
        key = str(heading) or f"column_{number}"
        while key in keys:
            key += "_"
        keys.append(key)
    return keys
