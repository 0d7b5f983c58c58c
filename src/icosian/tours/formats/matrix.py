"""A square table of costs, with or without names along its top and its side."""

import unicodedata
from itertools import zip_longest

from icosian.core.errors import InputError, excerpt, on_lines
from icosian.files.numbers import is_number, parse_numbers, refuse_dotted_thousands, refuse_inexact
from icosian.files.tables import Row, split_rows
from icosian.tours import validate
from icosian.tours.metrics import Metric
from icosian.tours.problem import Places, Source


def read_matrix(text: str, options: dict[str, object]) -> Places:
    lines, rows, delimiter = split_rows(text)
    while _is_title(rows):
        lines, rows = lines[1:], rows[1:]
    top, side = _label_layout(rows)
    header, header_line, lines, rows = rows[0], lines[0], lines[top:], rows[top:]
    size = len(rows)
    validate.count(size, as_matrix=True)
    across = [cell for cell in header if cell][-size:] if top else None
    names = [row[0] for row in rows] if side else across
    if top and side:
        _compare_names([cell for cell in header if cell], [row[0] for row in rows], header_line)

    cells = []
    for index, (line, row) in enumerate(zip(lines, rows, strict=True)):
        costs = list(row[side : side + size])
        if index == len(costs) == size - 1:  # a blank diagonal, cut off the last row
            costs.append("")
        if len(costs) != size or any(row[side + size :]):
            raise InputError(
                f"lines {lines[0]} to {lines[-1]} are a matrix of {size} rows, which needs {size} "
                f"costs in each, not {len(row) - side}",
                line=line,
            )
        costs[index] = "0"
        cells += costs

    def locate(index: int) -> tuple[int, str]:
        return lines[index // size], f"the cost in column {index % size + side + 1}"

    if delimiter == ";":
        refuse_dotted_thousands(cells, locate)
    numbers = parse_numbers(cells, locate, grouped=True)
    refuse_inexact(cells, numbers, locate)
    with on_lines(lines):
        source = Source(options=options)
        return Places(Metric.MATRIX, numbers.reshape(size, size), names=names, source=source)


def _is_title(rows: list[Row]) -> bool:
    """Whether the first row is only a title, or the number of rows that follow."""
    filled = [cell for cell in rows[0] if cell]
    if len(rows) <= 2 or len(filled) != 1:
        return False
    return not is_number(filled[0]) or filled[0] == str(len(rows) - 1)


def _label_layout(rows: list[Row]) -> tuple[int, int]:
    """Whether the first row, and whether the first column, holds names: 1 or 0 each."""
    top = any(cell and not is_number(cell) for cell in rows[0][1:])
    side = any(row[0] and not is_number(row[0]) for row in rows[1:])
    if top or side or len(rows) < 3:
        return int(top), int(side)
    # Any names are numbers. A header without a corner, or without a side, shows in the shape.
    widths = [max(i for i, cell in enumerate(row) if cell) + 1 for row in rows]
    if len(rows) == max(widths) + 1:
        return 1, 0
    if widths[0] == len(rows) - 1 and widths[1] == len(rows):
        return 1, 1
    # The side of a symmetric matrix repeats its top, so only the corner tells names from costs.
    corner, diagonal = rows[0][0], "".join(rows[1][1:2])
    if is_number(corner):
        return 0, 0
    if corner != diagonal:
        return 1, 1
    if len(rows) > 3 and list(rows[0][1 : len(rows)]) == [str(n) for n in range(1, len(rows))]:
        raise InputError(
            "the first row may hold the places' numbers, or costs: write 0 on the diagonal, and "
            "leave the corner blank only if they are numbers"
        )
    return 0, 0


def _compare_names(top: list[str], side: list[str], line: int) -> None:
    def plain(name: str) -> str:
        return unicodedata.normalize("NFKC", name).casefold()

    if len(top) > len(side) and plain(top[0]) != plain(side[0]):  # the corner has a word in it
        top = top[1:]
    for above, beside in zip_longest(top, side, fillvalue=""):
        if plain(above) != plain(beside):
            raise InputError(
                "the names along the top must be those down the side, in the same order, but "
                f"the top has {excerpt(above)} where the side has {excerpt(beside)}",
                line=line,
            )
