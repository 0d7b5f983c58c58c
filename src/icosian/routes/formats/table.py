"""A table with an edge on each row."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

from icosian.core.arrays import Floats
from icosian.core.errors import InputError, excerpt, on_lines
from icosian.files.headings import MOST_TITLE_ROWS, listed
from icosian.files.numbers import is_number, parse_numbers, refuse_dotted_thousands, refuse_inexact
from icosian.files.tables import SAMPLE_ROWS, Row, Sheet, fit, split_rows
from icosian.files.text import INVISIBLE
from icosian.routes.formats.columns import PLACES, find_columns
from icosian.routes.formats.edge_list import edge_list
from icosian.routes.formats.reading import Reading
from icosian.routes.problem import Network

_WITHOUT_HEADER = {"source": "from", "target": "to", "length": "length"}


def read_table(text: str, reading: Reading) -> Network:
    sheet = split_rows(text)
    start, header, found = _find_header(sheet, reading.chosen) or _assume_header(sheet, reading)
    lines = sheet.lines[start:]
    table = fit(header, lines, sheet.rows[start:])
    columns: dict[str, Any] = {role: [row[i] for row in table.rows] for role, i in found.items()}
    headings = {role: header[index] for role, index in found.items()}
    for role in columns.keys() & {"length", *PLACES}:
        columns[role] = _numbers(columns[role], headings[role], lines, sheet, role == "length")
    if "source" in columns:
        labels = clean_labels([*columns["source"], *columns["target"]])
        for role in ("source", "target"):
            columns[role] = [labels[cell] for cell in columns[role]]
    warning = "no column holds lengths, so each edge counts 1"
    if len(header) > len(found):
        warning += "; to use one, choose it with --length"
    with on_lines(lines):
        return edge_list(columns, reading, headings=headings, length_warning=warning)


def clean_labels(cells: Iterable[str]) -> dict[str, str]:
    """Each vertex's name, without what cannot be seen, or the .0 that a program gave a number."""
    labels = {cell: cell for cell in cells}
    for cell in labels:
        if not cell.isalnum() or not cell.isascii():
            labels[cell] = " ".join(unicodedata.normalize("NFC", cell.translate(INVISIBLE)).split())
    if all(label.isdecimal() or re.fullmatch(r"-?\d+(\.0)?", label) for label in labels.values()):
        return {cell: label.removesuffix(".0") for cell, label in labels.items()}
    return labels


def _numbers(
    cells: list[str], heading: str, lines: list[int], sheet: Sheet, is_length: bool
) -> Floats:
    def locate(index: int) -> tuple[int, str]:
        return lines[index], f"the {excerpt(heading)} cell"

    if is_length and sheet.delimiter == ";":
        refuse_dotted_thousands(cells, locate)
    numbers = parse_numbers(cells, locate, grouped=is_length)
    if is_length:
        refuse_inexact(cells, numbers, locate)
    return numbers


def _find_header(sheet: Sheet, chosen: Mapping[str, str]) -> tuple[int, Row, dict[str, int]] | None:
    """Where the edges start, the header above them, and its columns. Titles may stand above it."""
    for index, row in enumerate(sheet.rows[:MOST_TITLE_ROWS]):
        if any(map(is_number, row)) or not (found := find_columns(row, chosen)):
            continue
        below = sheet.rows[index + 1 :]
        # Vertices can be called a and b, too. Then the row is no header unless more says so.
        if found.keys() == {"source", "target"} and not chosen:
            names = {row[column] for column in found.values()}
            if any(names.intersection(other) for other in below) or names == {"a", "b"}:
                return None
        for line, above in zip(sheet.lines, sheet.rows[:index], strict=False):
            if all(column < len(above) and above[column] for column in found.values()):
                if "length" not in found or is_number(above[found["length"]]):
                    raise InputError("this edge stands above the header", line=line)
        return index + 1, row, found
    return None


def _assume_header(sheet: Sheet, reading: Reading) -> tuple[int, Row, dict[str, int]]:
    """Two or three columns with no header are from, to and length. Comments may stand above."""
    start = next((i for i, row in enumerate(sheet.rows) if not row[0].startswith("#")), 0)
    top, *below = sheet.rows[start : start + SAMPLE_ROWS]
    width = max((index + 1 for index, cell in enumerate(top) if cell), default=0)
    is_header = (
        len(below) > 1
        and not any(map(is_number, top[:width]))
        and all(is_number(cell) for row in below for cell in row[:2])
    )
    if reading.chosen or is_header or not (width == 2 or (width == 3 and is_number(top[2]))):
        wanted = " and ".join(map(excerpt, reading.chosen.values())) or "from and to"
        raise InputError(
            f"no header names {wanted}; {listed(top)}. An edge list needs a header such as "
            "from,to,length, or its columns chosen with --source and --target",
            line=sheet.lines[start],
        )
    roles = list(_WITHOUT_HEADER)[:width]
    return start, tuple(_WITHOUT_HEADER.values())[:width], {role: i for i, role in enumerate(roles)}
