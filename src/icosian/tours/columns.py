"""Which columns of a table hold the coordinates and the names."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from icosian.core.errors import InputError, excerpt
from icosian.files.text import INVISIBLE

# The headings that mean each thing, in lower case, without spaces, marks or a unit. A later group
# counts only where no earlier one is found.
HEADINGS = {
    "lat": [{"lat", "latitude", "latitud", "breite", "breitengrad"}],
    "lon": [{"lon", "lng", "long", "longitude", "longitud", "länge", "längengrad"}],
    "x": [{"x", "easting"}],
    "y": [{"y", "northing"}],
    "z": [{"z"}],
    "name": [
        {"name"},
        {"label", "title", "place", "placename", "stopname", "location", "site", "nom", "nombre"},
        {"capital"},
        {"city", "cityname", "town"},
        {"address"},
        {"id"},
    ],
}
_UNIT = re.compile(r"\(.*\)|\[.*\]|[ _.-](deg|degrees|dd|m|km|mm)$|[ _.-]?coord(inate)?$|^decimal")


def find_column(headings: Sequence[str], role: str, chosen: str | None = None) -> int | None:
    """The index of the column called `chosen` or, without that, the one that `role` usually has."""
    if chosen is not None:
        found = [i for i, heading in enumerate(headings) if heading == chosen] or [
            i for i, heading in enumerate(headings) if _plain(heading) == _plain(chosen)
        ]
        return found[0] if len(found) == 1 else None
    keys = [re.sub(r"[\W_]", "", _UNIT.sub("", _plain(heading))) for heading in headings]
    for group in HEADINGS[role]:
        found = [index for index, key in enumerate(keys) if key in group]
        if len(found) > 1 and role not in ("name", "z"):
            rivals = " and ".join(excerpt(headings[index]) for index in found[:2])
            raise InputError(f"both {rivals} could be the {role} column; choose with --{role}")
        if found:
            return found[0]
    return None


def find_coordinates(headings: Sequence[str], chosen: Mapping[str, str]) -> dict[str, int] | None:
    """The columns of `lat` and `lon` or, failing those, of `x` and `y`."""
    pairs = [("lat", "lon"), ("x", "y")]
    for pair in [pair for pair in pairs if chosen.keys() & pair] or pairs:
        one, other = (find_column(headings, role, chosen.get(role)) for role in pair)
        if one is not None and other is not None and one != other:
            return {pair[0]: one, pair[1]: other}
    return None


def from_frame(frame: Any, roles: tuple[str, str]) -> tuple[Any, list[str] | None]:
    """A data frame's two columns of coordinates, and its names. None for what is not found."""
    labels = list(getattr(frame, "columns", ()))
    headings = [str(label) for label in labels]
    one, other, name = (find_column(headings, role) for role in (*roles, "name"))
    if one is None or other is None:
        return None, None
    names = None if name is None else [str(value) for value in frame[labels[name]]]
    return frame[[labels[one], labels[other]]], names


def _plain(heading: str) -> str:
    return heading.translate(INVISIBLE).strip().casefold()
