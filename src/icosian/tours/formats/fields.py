"""Places that come as sets of named values, gathered into a table."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from icosian.core.errors import InputError
from icosian.core.wording import counted, some_of
from icosian.files.tables import Table, check_cells
from icosian.tours.formats.reading import Reading
from icosian.tours.formats.rows import Located, places_of
from icosian.tours.problem import Places


class Point(NamedTuple):
    line: int
    fields: Mapping[str, str]
    coordinates: tuple[str, str]


def cell_text(value: Any) -> str:
    """A JSON value as a table's cell."""
    if value is None or isinstance(value, str):
        return value or ""
    return repr(value) if type(value) in (int, float) else json.dumps(value, ensure_ascii=False)


def table_of(records: Sequence[Mapping[str, str]]) -> Table:
    """Keys that differ only in case are one column, unless some record has both."""
    keys = dict.fromkeys(key for record in records for key in record)
    check_cells(len(records), len(keys))
    apart = {key for shape in set(map(tuple, records)) for key in _twins(shape)}
    spellings: dict[str, str] = {}
    headings = {
        key: key if key.casefold() in apart else spellings.setdefault(key.casefold(), key)
        for key in keys
    }
    blank = dict.fromkeys(headings.values(), "")
    rows = (blank | {headings[key]: cell for key, cell in one.items()} for one in records)
    return Table(tuple(blank), [tuple(row.values()) for row in rows])


def _twins(keys: Iterable[str]) -> list[str]:
    return [key for key, count in Counter(map(str.casefold, keys)).items() if count > 1]


def places_at(
    points: Sequence[Point],
    others: Counter[str],
    reading: Reading,
    *,
    roles: tuple[str, str] = ("lat", "lon"),
    warnings: Sequence[str] = (),
) -> Places:
    """The points of a map file. `others` counts, by their kind, the things that are no points."""
    ignored = some_of([counted(count, kind) for kind, count in (+others).items()])
    if not points:
        raise InputError(f"places must be points, and this has {ignored or 'none'}")
    own = table_of([point.fields for point in points])
    taken, added = set(map(str.casefold, own.headings)), roles
    while not taken.isdisjoint(added):
        added = (f"geometry.{added[0]}", f"geometry.{added[1]}")
    table = Table(
        own.headings + added,
        [row + point.coordinates for row, point in zip(own.rows, points, strict=True)],
    )
    if ignored:
        warnings = [*warnings, f"only points are places, which leaves out {ignored}"]
    columns = {role: index for index, role in enumerate(roles, len(own.headings))}
    lines = [point.line for point in points]
    return places_of(Located(table, lines, columns, warnings=tuple(warnings)), reading)
