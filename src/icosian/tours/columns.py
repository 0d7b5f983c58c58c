"""Which columns of a table hold the coordinates and the names."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from icosian.core.errors import InputError, excerpt
from icosian.files.headings import LATITUDE, LONGITUDE, column_called, plain, usual_column
from icosian.files.tables import Table

# The headings that mean each thing, in lower case, without spaces, marks or a unit. A later group
# counts only where no earlier one is found.
HEADINGS = {
    "lat": [LATITUDE],
    "lon": [LONGITUDE],
    "x": [{"x", "easting"}],
    "y": [{"y", "northing"}],
    "z": [{"z"}],
    "name": [
        {"name"},
        {"label", "title", "place", "placename", "stopname", "location", "site", "nom", "nombre"},
        {"capital"},
        {"city", "cityname", "town"},
        {"address"},
    ],
    "id": [{"id"}],
}
_LENGTHS = {"mm", "cm", "m", "km", "in", "ft", "mi"}


def find_column(headings: Sequence[str], role: str, chosen: str | None = None) -> int | None:
    """The index of the column called `chosen` or, without that, the one that `role` usually has."""
    if chosen is not None:
        return column_called(headings, chosen)
    flag = role if role in ("lat", "lon", "x", "y") else None
    return usual_column(headings, HEADINGS[role], flag=flag)


def find_coordinates(headings: Sequence[str], chosen: Mapping[str, str]) -> dict[str, int] | None:
    """The columns of `lat` and `lon` or, failing those, of `x` and `y`."""
    pairs = [("lat", "lon"), ("x", "y")]
    for pair in [pair for pair in pairs if chosen.keys() & pair] or pairs:
        one, other = (find_column(headings, role, chosen.get(role)) for role in pair)
        if one is not None and other is not None and one != other:
            return {pair[0]: one, pair[1]: other}
    return None


def refuse_other_notation(table: Table, columns: Mapping[str, int]) -> None:
    """Refuse columns that the rest of the table shows to be less than the whole position."""
    headings = [plain(heading) for heading in table.headings]
    one, other = columns
    cause = None
    for role, index in columns.items():
        after = "".join(headings[index + 1 : index + 2])
        letters = {"".join(row[index + 1 : index + 2]).upper() for row in table.rows}
        if role in ("lat", "lon"):
            if re.search(r"\b(rad|radians|s|w|south|west)\b", headings[index]):
                cause = f"{excerpt(table.headings[index])} is not in degrees north or east"
            elif re.search(r"(^|[ _])min(utes)?$", after) or (
                letters <= set("NSEW") and letters & set("SW")
            ):
                cause = f"{excerpt(table.headings[index + 1])} seems to be part of a coordinate"
    if one == "x":
        units = [re.findall(r"[(\[](\w+)[)\]]", headings[index]) for index in columns.values()]
        z = find_column(table.headings, "z")
        if z is not None and len({row[z] for row in table.rows}) > 1:
            cause = f"a {excerpt(table.headings[z])} coordinate is not supported"
        elif all(units) and units[0] != units[1] and {*units[0], *units[1]} <= _LENGTHS:
            cause = "x and y have different units"
    if cause:
        raise InputError(f"{cause}; to use two columns as they are, give --{one} and --{other}")


def from_frame(frame: Any, roles: tuple[str, str]) -> tuple[Any, list[str] | None]:
    """A data frame's two columns of coordinates, and its names. None for what is not found."""
    labels = list(getattr(frame, "columns", ()))
    headings = [str(label) for label in labels]
    one, other, name = (find_column(headings, role) for role in (*roles, "name"))
    if one is None or other is None:
        return None, None
    names = None if name is None else [str(value) for value in frame[labels[name]]]
    return frame[[labels[one], labels[other]]], names
