"""A table with a header, and a place on each row."""

import re
from collections.abc import Mapping

import numpy as np

from icosian.core.arrays import Floats
from icosian.core.errors import InputError, excerpt, on_lines
from icosian.files.headings import MOST_TITLE_ROWS, listed
from icosian.files.numbers import is_number, parse_numbers, refuse_dotted_thousands
from icosian.files.tables import SAMPLE_ROWS, Sheet, Table, fit, split_rows
from icosian.files.text import INVISIBLE
from icosian.tours.columns import find_column, find_coordinates, refuse_other_notation
from icosian.tours.metrics import Metric
from icosian.tours.problem import Places, Source

_EDGES = " " + "".join(map(chr, INVISIBLE))  # Inside a name, some of these shape its letters.


def read_table(text: str, chosen: Mapping[str, str], options: dict[str, object]) -> Places:
    sheet = split_rows(text)
    start, columns = _find_header(sheet, chosen)
    lines = sheet.lines[start + 1 :]
    table = fit(sheet.rows[start], lines, sheet.rows[start + 1 :])
    if not chosen.keys() & columns.keys():
        refuse_other_notation(table, columns)
    used = list(columns.values())

    def locate(index: int) -> tuple[int, str]:
        return lines[index // 2], f"the {excerpt(table.headings[used[index % 2]])} cell"

    cells = [row[column] for row in table.rows for column in used]
    if "x" in columns and sheet.delimiter == ";":
        refuse_dotted_thousands(cells, locate)
    data = parse_numbers(cells, locate, grouped="x" in columns).reshape(-1, 2)
    if _ends_with_totals(table, data):
        raise InputError("the last row holds totals, not a place: remove it", line=lines[-1])

    names = None
    if (name := _name_column(table, used, chosen.get("name"))) is not None:
        names = [row[name].strip(_EDGES) for row in table.rows]
        used.append(name)
    source = Source(options=options, table=table, columns=tuple(table.headings[i] for i in used))
    metric = Metric.EUCLIDEAN if "x" in columns else Metric.SPHERE
    with on_lines(lines):
        return Places(metric, data, names=names, source=source)


def _find_header(sheet: Sheet, chosen: Mapping[str, str]) -> tuple[int, dict[str, int]]:
    """The first row that names the coordinates. Only titles, and no data, may stand above it."""
    top = sheet.rows[:MOST_TITLE_ROWS]
    for index, row in enumerate(top):
        if columns := find_coordinates(row, chosen):
            for line, above in zip(sheet.lines, top[:index], strict=False):
                if all(i < len(above) and is_number(above[i]) for i in columns.values()):
                    raise InputError("this place stands above the header", line=line)
            return index, columns
    likeliest = max(range(len(top)), key=lambda i: sum(map(bool, top[i])))
    wanted = [excerpt(heading) for role, heading in chosen.items() if role != "name"]
    raise InputError(
        f"no header names {' and '.join(wanted) or 'latitude and longitude, or x and y'}; "
        f"{listed(top[likeliest])}. Add a header, choose columns with --lat and --lon or --x and "
        "--y, or use --matrix for a table of costs",
        line=sheet.lines[likeliest],
    )


def _ends_with_totals(table: Table, data: Floats) -> bool:
    if len(data) < 3 or not re.search(r"(?i)total|sum|gesamt", " ".join(table.rows[-1])):
        return False
    return bool(np.isfinite(data).all() and np.allclose(data[-1], data[:-1].sum(axis=0)))


def _name_column(table: Table, coordinates: list[int], chosen: str | None) -> int | None:
    """The chosen or the usual column; else the text that best tells places apart; else an id."""
    column = find_column(table.headings, "name", chosen)
    if column is None and chosen is not None:
        raise InputError(f"no single column is called {excerpt(chosen)}; {listed(table.headings)}")
    if column is not None:
        return column
    texts = {
        index: len({cell for cell in cells if cell and not is_number(cell)})
        for index, cells in enumerate(zip(*table.rows[:SAMPLE_ROWS], strict=True))
        if index not in coordinates
    }
    if any(texts.values()):
        return max(texts, key=texts.__getitem__)
    return find_column(table.headings, "id")
