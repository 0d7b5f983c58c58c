"""A table with a header, and a place on each row."""

from collections.abc import Mapping

import numpy as np

from icosian.core.arrays import Floats
from icosian.core.errors import InputError, excerpt, on_lines
from icosian.files.numbers import is_number, parse_numbers
from icosian.files.tables import Row, Table, fit, split_rows
from icosian.files.text import INVISIBLE
from icosian.tours.columns import find_column, find_coordinates
from icosian.tours.metrics import Metric
from icosian.tours.problem import Places, Source

MOST_TITLE_ROWS = 30


def read_table(text: str, chosen: Mapping[str, str], options: dict[str, object]) -> Places:
    lines, rows = split_rows(text)
    start, columns = _find_header(lines, rows, chosen)
    headings, lines, rows = rows[start], lines[start + 1 :], rows[start + 1 :]
    rows = [fit(row, len(headings), line) for row, line in zip(rows, lines, strict=True)]
    on_sphere = "lat" in columns
    if not chosen.keys() & columns.keys():
        _refuse_heights(headings, rows, on_sphere)

    def column(index: int) -> Floats:
        what = f"the {excerpt(headings[index])} cell"
        cells = [row[index] for row in rows]
        return parse_numbers(cells, lambda row: (lines[row], what), grouped=not on_sphere)

    data = np.column_stack([column(index) for index in columns.values()])
    name = find_column(headings, "name", chosen.get("name"))
    if name is None and "name" not in chosen:
        name = _first_text_column(rows)
    elif name is None:
        raise InputError(
            f"no single column is called {excerpt(chosen['name'])}; {_listed(headings)}"
        )
    names = (
        None if name is None else [row[name].strip("".join(map(chr, INVISIBLE))) for row in rows]
    )
    used = (*columns.values(), *(() if name is None else (name,)))
    source = Source(
        options=options, table=Table(headings, rows), columns=tuple(headings[i] for i in used)
    )
    with on_lines(lines):
        return Places(
            Metric.SPHERE if on_sphere else Metric.EUCLIDEAN, data, names=names, source=source
        )


def _find_header(
    lines: list[int], rows: list[Row], chosen: Mapping[str, str]
) -> tuple[int, dict[str, int]]:
    """The first row that names the coordinates. Only titles, and no data, may stand above it."""
    for index, row in enumerate(rows[:MOST_TITLE_ROWS]):
        if columns := find_coordinates(row, chosen):
            return index, columns
        if sum(map(is_number, row)) >= 2 and any(
            map(is_number, rows[min(index + 1, len(rows) - 1)])
        ):
            break
    likeliest = max(range(index + 1), key=lambda i: sum(map(bool, rows[i])))
    wanted = [excerpt(heading) for role, heading in chosen.items() if role != "name"]
    raise InputError(
        f"no header names {' and '.join(wanted) or 'latitude and longitude, or x and y'}; "
        f"{_listed(rows[likeliest])}. Add a header, choose columns with --lat and --lon or --x and "
        "--y, or use --matrix for a table of costs",
        line=lines[likeliest],
    )


def _refuse_heights(headings: Row, rows: list[Row], on_sphere: bool) -> None:
    z = find_column(headings, "z")
    if z is not None and not on_sphere and len({row[z] for row in rows}) > 1:
        raise InputError(
            f"tables with a {excerpt(headings[z])} coordinate are not supported; to leave it out, "
            "choose the other two with --x and --y"
        )


def _first_text_column(rows: list[Row]) -> int | None:
    cells = enumerate(rows[0]) if rows else ()
    return next((index for index, cell in cells if cell and not is_number(cell)), None)


def _listed(headings: Row) -> str:
    more = ", ..." if len(headings) > 8 else ""
    return f"found {', '.join(map(excerpt, headings[:8]))}{more}"
