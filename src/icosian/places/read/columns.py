"""Which columns of a table hold the coordinates and the names."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from icosian.core.errors import InputError, excerpt
from icosian.files.columns import LATITUDE, LONGITUDE, column_called, listed, plain, usual_column
from icosian.files.numbers import is_number
from icosian.files.tables import SAMPLE_ROWS, Table

ROLES = {
    "lat": "latitude",
    "lon": "longitude",
    "position": "position",
    **{role: role for role in ("x", "y", "z", "name")},
}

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
        {"key"},
    ],
    "id": [{"id"}],
}
# Of a column that holds both coordinates. Such a column is found by its cells, as "location" may
# as well hold names.
LAT_FIRST = {lat + lon for lat in LATITUDE for lon in LONGITUDE}
LON_FIRST = {lon + lat for lat in LATITUDE for lon in LONGITUDE}
POSITION = {
    *("position", "location", "coordinates", "coords", "geometry", "geom", "wkt"),
    *LAT_FIRST,
    *LON_FIRST,
}
_LENGTHS = {"mm", "cm", "m", "km", "in", "ft", "mi"}


def column_number(chosen: str, width: int) -> int | None:
    """The index that a column's number from 1 stands for. Anything else is a heading."""
    is_in_range = re.fullmatch(r"[0-9]{1,9}", chosen) and 1 <= int(chosen) <= width
    return int(chosen) - 1 if is_in_range else None


def find_column(headings: Sequence[str], role: str, chosen: str | None = None) -> int | None:
    """The index of the `chosen` column or, without that, the one that `role` usually has."""
    if chosen is not None:
        number = column_number(chosen, len(headings))
        return column_called(headings, chosen) if number is None else number
    flag = role if role in ("lat", "lon", "x", "y", "z") else None
    return usual_column(headings, HEADINGS[role], flag=flag)


def find_coordinates(headings: Sequence[str], chosen: Mapping[str, str]) -> dict[str, int] | None:
    """The chosen columns; else those of `lat` and `lon`; else those of `x` and `y`."""
    ways = [("lat", "lon"), ("x", "y", "z") if "z" in chosen else ("x", "y")]
    for roles in [way for way in [*ways, ("position",)] if chosen.keys() & way] or ways:
        found = {role: find_column(headings, role, chosen.get(role)) for role in roles}
        columns = {role: index for role, index in found.items() if index is not None}
        if len(set(columns.values())) == len(roles):
            return columns
    return None if chosen else _prefixed(headings)


def _prefixed(headings: Sequence[str]) -> dict[str, int] | None:
    """A pair such as location.lat and location.lng. The least deeply nested one counts."""
    groups: dict[str, dict[int, str]] = {}
    for index, heading in enumerate(headings):
        # Only nesting makes a lone letter a coordinate: size_x is none.
        if match := re.fullmatch(r"(.+?)(?:\.(\w+)|[ _]([^\W_]{3,}))", heading):
            groups.setdefault(match[1], {})[index] = match[2] or match[3]
    pairs = []
    for prefix, ends in sorted(groups.items(), key=lambda group: group[0].count(".")):
        if len(ends) > 1 and (pair := find_coordinates(list(ends.values()), {})):
            pairs.append((prefix, {role: list(ends)[index] for role, index in pair.items()}))
    if len(pairs) > 1 and pairs[0][0].count(".") == pairs[1][0].count("."):
        rivals = " and ".join(excerpt(headings[min(pair.values())]) for _, pair in pairs[:2])
        flags = " and ".join(f"--{role}" for role in pairs[0][1])
        raise InputError(f"both {rivals} could be a coordinate; choose with {flags}")
    return pairs[0][1] if pairs else None


def whole_position(table: Table, columns: Mapping[str, int]) -> dict[str, int]:
    """Columns that were found by their headings, with any z that varies."""
    found = dict(columns)
    if "x" in found:
        prefix = "".join(table.headings[found["x"]].rpartition(".")[:2])
        z = find_column([one.removeprefix(prefix) for one in table.headings], "z")
        if z is not None and len({row[z] for row in table.rows}) > 1:
            found["z"] = z
    if "position" not in found:
        _refuse_other_notation(table, found)
    return found


def _refuse_other_notation(table: Table, columns: Mapping[str, int]) -> None:
    """Refuse columns that the rest of the table shows to be less than the whole position."""
    headings = [plain(heading) for heading in table.headings]
    one, other, *_ = columns
    cause = None
    for role, index in columns.items():
        after = "".join(headings[index + 1 : index + 2])
        letters = {"".join(row[index + 1 : index + 2]).upper() for row in table.rows}
        has_letters = all(re.search(r"(?i)[nsew]", row[index]) for row in table.rows)
        if role in ("lat", "lon") and not has_letters:
            if re.search(r"\b(rad|radians|s|w|south|west)\b", headings[index]):
                cause = f"{excerpt(table.headings[index])} is not in degrees north or east"
            elif re.search(r"(^|[ _])min(utes)?$", after) or (
                letters <= set("NSEW") and letters & set("SW")
            ):
                cause = f"{excerpt(table.headings[index + 1])} seems to be part of a coordinate"
    if one == "x":
        units = [re.findall(r"[(\[](\w+)[)\]]", headings[index]) for index in columns.values()]
        if len({unit for found in units for unit in found} & _LENGTHS) > 1:
            cause = "the coordinates have different units"
    if cause:
        raise InputError(f"{cause}; to use two columns as they are, give --{one} and --{other}")


def name_column(table: Table, coordinates: Collection[int], chosen: str | None) -> int | None:
    """The chosen or the usual column; else the text that best tells places apart; else an id."""
    if chosen is not None:
        if (column := find_column(table.headings, "name", chosen)) is None:
            cause = f"no single column is called {excerpt(chosen)}; {listed(table.headings)}"
            raise InputError(cause)
        return column
    headings = ["" if i in coordinates else one for i, one in enumerate(table.headings)]
    for spelling in (headings, [one.rpartition(".")[2] for one in headings]):  # as in tags.name
        if (column := find_column(spelling, "name")) is not None:
            return column
    texts = {
        index: len({cell for cell in cells if cell and not is_number(cell)})
        for index, cells in enumerate(zip(*table.rows[:SAMPLE_ROWS], strict=True))
        if index not in coordinates
    }
    if any(texts.values()):
        return max(texts, key=texts.__getitem__)
    return find_column(headings, "id")


def from_frame(frame: Any, roles: tuple[str, str]) -> tuple[Any, list[str] | None]:
    """A data frame's columns of coordinates, with any z, and its names. None if not found."""
    labels = list(getattr(frame, "columns", ()))
    headings = [str(label) for label in labels]
    one, other, name = (find_column(headings, role) for role in (*roles, "name"))
    if one is None or other is None:
        return None, None
    z = find_column(headings, "z") if "x" in roles else None
    names = None if name is None else [str(value) for value in frame[labels[name]]]
    return frame[[labels[index] for index in (one, other, z) if index is not None]], names
