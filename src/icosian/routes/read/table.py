"""A table with an edge on each row."""

from collections.abc import Iterator, Mapping
from typing import Any

from icosian.core.arrays import Floats
from icosian.core.errors import InputError, excerpt, on_lines
from icosian.files.columns import MOST_TITLE_ROWS, listed
from icosian.files.numbers import is_number, parse_amounts, parse_numbers
from icosian.files.tables import SAMPLE_ROWS, Row, Sheet, fit
from icosian.routes.model import Network
from icosian.routes.read.columns import PLACES, find_columns
from icosian.routes.read.edge_list import edge_list
from icosian.routes.read.labels import clean_labels, clean_name, slips
from icosian.routes.read.options import Reading

_WITHOUT_HEADER = {"source": "from", "target": "to", "length": "length"}


def read_table(sheet: Sheet, reading: Reading) -> Network:
    warnings = list(sheet.warnings)
    if located := _find_header(sheet, reading.chosen):
        start, header, found = located
        lines, rows = sheet.lines[start:], sheet.rows[start:]
        if not rows:
            raise InputError("there is no edge below the header", line=sheet.lines[-1])
        if header in rows:
            raise InputError("the header is repeated here", line=lines[rows.index(header)])
    else:
        lines, rows = _bare_rows(sheet)
        header = _assume_header(lines, rows, reading)
        found = {role: index for index, role in enumerate(_WITHOUT_HEADER) if index < len(header)}
        warnings += _doubts(lines[0], rows)
    table = fit(header, lines, rows)
    columns: dict[str, Any] = {role: [row[i] for row in table.rows] for role, i in found.items()}
    headings = {role: header[index] for role, index in found.items()}
    if "source" in columns:
        labels = clean_labels([*columns["source"], *columns["target"]])
        for role in ("source", "target"):
            columns[role] = [labels[cell] for cell in columns[role]]
            if "" in columns[role]:
                at = columns[role].index("")
                cause = f"an edge needs two vertices; {listed(rows[at])}"
                raise InputError(cause, line=lines[at])
        warnings += slips(labels.values())
    for role in ("length", *PLACES):
        if role in columns:
            columns[role] = _numbers(columns[role], headings[role], lines, sheet, role == "length")
    if "name" in columns:
        columns["name"] = list(map(clean_name, columns["name"]))
    warning = "no column holds lengths, so each edge counts 1"
    if len(header) > len(found):
        warning += "; to use one, choose it with --length"
    with on_lines(lines):
        return edge_list(
            columns, reading, headings=headings, warnings=warnings, length_warning=warning
        )


def _numbers(
    cells: list[str], heading: str, lines: list[int], sheet: Sheet, is_length: bool
) -> Floats:
    def locate(index: int) -> tuple[int, str]:
        return lines[index], f"the {excerpt(heading)} cell"

    if is_length:
        return parse_amounts(cells, locate, sheet.delimiter)
    return parse_numbers(cells, locate)


def _find_header(sheet: Sheet, chosen: Mapping[str, str]) -> tuple[int, Row, dict[str, int]] | None:
    """Where the edges start, the header above them, and its columns. Titles may stand above it."""
    for index, row in enumerate(sheet.rows[:MOST_TITLE_ROWS]):
        if any(map(is_number, row)) or not (found := find_columns(row, chosen)):
            continue
        if found.keys() == {"source", "target"} and not chosen:
            names = {row[column] for column in found.values()}
            if _are_vertices(names, sheet.rows[index + 1 :]):
                return None
        for line, above in zip(sheet.lines, sheet.rows[:index], strict=False):
            is_full = all(column < len(above) and above[column] for column in found.values())
            if is_full and ("length" not in found or is_number(above[found["length"]])):
                raise InputError("this edge stands above the header", line=line)
        return index + 1, row, found
    return None


def _are_vertices(names: set[str], below: list[Row]) -> bool:
    """Vertices can be called a and b, or u and v, as columns can."""
    if any(len(name) > 1 for name in names):
        return False
    if {name.lower() for name in names} == {"a", "b"} and not (below and is_number(below[0][0])):
        return True
    return any(names.intersection(row) for row in below)


def _bare_rows(sheet: Sheet) -> tuple[list[int], list[Row]]:
    """The lines and rows of a table with no header, without comments and a line of counts."""
    start = next((i for i, row in enumerate(sheet.rows) if not row[0].startswith("#")), 0)
    kept = [i for i in range(start, len(sheet.rows)) if sheet.rows[i][0][:2] not in ("#", "# ")]
    if not kept:
        raise InputError("it has only comments")
    rows = [sheet.rows[index] for index in kept]
    skipped = int(_counts_edges(rows) and all(len(row) == 3 and row[2] for row in rows[1:]))
    return [sheet.lines[index] for index in kept[skipped:]], rows[skipped:]


def _counts_edges(rows: list[Row]) -> bool:
    """Whether the first row could be the numbers of vertices and of edges, as contests give."""
    top = rows[0]
    return len(rows) > 1 and top[0].isdecimal() and top[1:] == (str(len(rows) - 1),)


def _assume_header(lines: list[int], rows: list[Row], reading: Reading) -> Row:
    """Two or three columns with no header are from, to and length."""
    top, *below = rows[:SAMPLE_ROWS]
    width = 3 if any(any(row[2:]) for row in (top, *below)) else 2
    has_lengths = any(is_number(cell) for row in (top, *below) for cell in row[2:3])
    are_numbered = len(below) > 1 and all(is_number(cell) for row in below for cell in row[:2])
    is_header = not any(map(is_number, top)) and (are_numbered or any(top[2:]))
    if reading.chosen or is_header or len(top) < 2 or any(top[3:]) or has_lengths != (width == 3):
        wanted = " and ".join(map(excerpt, reading.chosen.values())) or "from and to"
        raise InputError(
            f"no header names {wanted}; {listed(top)}. An edge list needs a header such as "
            "from,to,length, or its columns chosen with --source and --target",
            line=lines[0],
        )
    return tuple(_WITHOUT_HEADER.values())[:width]


def _doubts(line: int, rows: list[Row]) -> Iterator[str]:
    """Warnings about a first row that may be no edge."""
    top, below = rows[0], rows[1:]
    if _counts_edges(rows) and len({cell for row in below for cell in row}) <= float(top[0]):
        yield f"line {line} counts as an edge; remove it if it gives the size of the network"
    elif len(below) > 1 and not any(map(is_number, top)) and all(map(set(top).isdisjoint, below)):
        yield f"line {line} counts as an edge; if it is a header, use --source and --target"
