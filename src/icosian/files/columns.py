"""Finding a table's columns by their headings, however those are spelt."""

import re
from collections.abc import Collection, Sequence

from icosian.core.errors import InputError, excerpt
from icosian.core.wording import INVISIBLE

MOST_TITLE_ROWS = 30  # above a header
LONGEST_KEY = 200  # characters of a heading that are looked at
LATITUDE = {"lat", "latitude", "latitud", "breite", "breitengrad"}
LONGITUDE = {"lon", "lng", "long", "longitude", "longitud", "länge", "längengrad"}

_UNIT = re.compile(
    r"\(.*\)|\[.*\]|[ _.-](deg|degrees|dd|m|km|mm|mi|miles|ft|met(er|re)s)$|[ _.-]?coord(inate)?$"
    r"|^(decimal|gps|point(?=.?[xyl])|stop(?=_l))"
)


def plain(heading: str) -> str:
    return heading.translate(INVISIBLE).strip().casefold()


def heading_key(heading: str) -> str:
    """In lower case, without spaces, marks or a unit.

    >>> heading_key("Segment_Length (m)")
    'segmentlength'
    """
    return re.sub(r"[\W_]", "", _UNIT.sub("", plain(heading[:LONGEST_KEY])))


def column_called(headings: Sequence[str], name: str) -> int | None:
    """The index of the one column with this heading."""
    found = [i for i, heading in enumerate(headings) if heading == name] or [
        i for i, heading in enumerate(headings) if plain(heading) == plain(name)
    ]
    return found[0] if len(found) == 1 else None


def usual_column(
    headings: Sequence[str], groups: Sequence[Collection[str]], *, flag: str | None = None
) -> int | None:
    """The first column whose key is in the earliest group that has any.

    If there is a `flag` to choose with, two such columns are refused.
    """
    keys = [heading_key(heading) for heading in headings]
    for group in groups:
        found = [index for index, key in enumerate(keys) if key in group]
        if len(found) > 1 and flag:
            rivals = " and ".join(excerpt(headings[index]) for index in found[:2])
            raise InputError(f"both {rivals} could be the {flag} column; choose with --{flag}")
        if found:
            return found[0]
    return None


def listed(headings: Sequence[str]) -> str:
    more = ", ..." if len(headings) > 8 else ""
    return f"found {', '.join(map(excerpt, headings[:8]))}{more}"
