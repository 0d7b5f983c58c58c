"""From a table whose coordinates have been found to `Places`. Most formats end here."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from icosian.core.arrays import Floats
from icosian.core.errors import InputError, excerpt, on_lines
from icosian.core.wording import INVISIBLE
from icosian.files.columns import heading_key
from icosian.files.numbers import parse_numbers, refuse_dotted_thousands
from icosian.files.tables import Table
from icosian.geo.angles import parse_degrees, parse_positions, position_in
from icosian.places import validate
from icosian.places.metrics import Metric
from icosian.places.model import Places, Source
from icosian.places.read.columns import LAT_FIRST, LON_FIRST, ROLES, name_column
from icosian.places.read.options import Reading

_EDGES = " " + "".join(map(chr, INVISIBLE))  # Inside a name, some of these shape its letters.


@dataclass(frozen=True)
class Located:
    """A table with a place on each row."""

    table: Table
    lines: Sequence[int]
    columns: Mapping[str, int]  # for lat and lon; x, y and perhaps z; or position
    delimiter: str = ""
    explain: bool = False  # whether the headings leave it unsaid what the columns are
    warnings: tuple[str, ...] = ()


def places_of(found: Located, reading: Reading) -> Places:
    table, used = found.table, dict(found.columns)
    validate.count(len(table.rows), as_matrix=False)
    if "x" in used:
        reading.refuse_radius("x and y")
    data = _coordinates(found)
    if _ends_with_totals(table, data):
        raise InputError("the last row holds totals, not a place: remove it", line=found.lines[-1])
    names = None
    if (name := name_column(table, used.values(), reading.chosen.get("name"))) is not None:
        names = [row[name].strip().strip(_EDGES) for row in table.rows]
        used["name"] = name
    source = Source(
        options=reading.options,
        table=table,
        columns=tuple(
            table.headings[index] + (f" as {ROLES[role]}" if found.explain else "")
            for role, index in used.items()
        ),
        warnings=(*found.warnings, *_doubts(found)),
    )
    metric = Metric.EUCLIDEAN if "x" in used else Metric.SPHERE
    with on_lines(found.lines):
        return Places._of(metric, data, names=names, radius=reading.radius, source=source)


def _coordinates(found: Located) -> Floats:
    headings, used = found.table.headings, list(found.columns.values())

    def locate(index: int) -> tuple[int, str]:
        row, column = divmod(index, len(used))
        return found.lines[row], f"the {excerpt(headings[used[column]])} cell"

    cells = [row[column] for row in found.table.rows for column in used]
    if "position" in found.columns:
        return parse_positions(cells, locate, lon_first=heading_key(headings[used[0]]) in LON_FIRST)
    if "lat" in found.columns:
        return parse_degrees(cells, locate)
    if found.delimiter == ";":
        refuse_dotted_thousands(cells, locate)
    return parse_numbers(cells, locate, grouped=True).reshape(-1, len(used))


def _doubts(found: Located) -> Iterator[str]:
    if (column := found.columns.get("position")) is None:
        return
    heading, cell = found.table.headings[column], found.table.rows[0][column]
    pair = position_in(cell)
    if pair and not pair[0].letter and heading_key(heading) not in LAT_FIRST | LON_FIRST:
        yield (
            f"{excerpt(cell)} is read as latitude, then longitude; for the other order, give its "
            "column the heading 'lon lat'"
        )


def _ends_with_totals(table: Table, data: Floats) -> bool:
    if len(data) < 3 or not re.search(r"(?i)total|sum|gesamt", " ".join(table.rows[-1])):
        return False
    return bool(np.isfinite(data).all() and np.allclose(data[-1], data[:-1].sum(axis=0)))
