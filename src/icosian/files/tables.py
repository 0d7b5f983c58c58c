"""Delimited text as rows of cells."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass

from icosian.core.errors import InputError
from icosian.files.text import INVISIBLE

DELIMITERS = [",", ";", "\t", "|", " "]
SAMPLE_LINES = 50  # The dialect is told from these; more would only take longer.
SAMPLE_LINE_LENGTH = 400

Row = tuple[str, ...]


@dataclass(frozen=True)
class Table:
    """Headings, and rows that each have a cell for every heading."""

    headings: Row
    rows: Sequence[Row]


def split_rows(text: str) -> tuple[list[int], list[Row]]:
    """The line on which each row starts, and its trimmed cells. Blank rows are left out."""
    delimiter = _delimiter(text)
    if delimiter == " ":
        text = re.sub(r"(?m)^ +| +$", "", text)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    lines, rows, line = [], [], 1
    try:
        for cells in reader:
            row = tuple(map(str.strip, cells))
            if "".join(row).translate(INVISIBLE):
                lines.append(line)
                rows.append(row)
            if reader.line_num > line:
                _refuse_runaway_quote(row, delimiter, line)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{error}; is a quotation mark left open?", line=line) from None
    if not rows:
        raise InputError("every row is empty")
    return lines, rows


def _refuse_runaway_quote(row: Row, delimiter: str, line: int) -> None:
    """A cell may hold line breaks, but one that holds whole rows has swallowed them."""
    for cell in row:
        if "\n" in cell and re.search(rf"\d\s*{re.escape(delimiter)}\s*[-+]?\d.*(\n|$)", cell):
            raise InputError(
                "a quoted cell runs on over what look like further rows; is a quotation mark "
                "left open?",
                line=line,
            )


def _delimiter(text: str) -> str:
    from clevercsv import Detector

    lines = (line for line in io.StringIO(text) if line.strip())
    sample = "\n".join(
        line[:SAMPLE_LINE_LENGTH].strip(" \n") for line, _ in zip(lines, range(SAMPLE_LINES))
    )
    dialect = Detector().detect(sample, delimiters=DELIMITERS)
    return (dialect and dialect.delimiter) or ","


def fit(row: Row, width: int, line: int) -> Row:
    """The row with exactly `width` cells. Only empty cells are added or dropped."""
    if any(row[width:]):
        raise InputError(
            f"it has {len(row)} cells, but the header has {width}; a cell that holds the "
            "separator needs quotation marks",
            line=line,
        )
    return row[:width] + ("",) * (width - len(row))
