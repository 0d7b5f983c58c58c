"""A square table of costs, with or without names along its top and its side."""

import numpy as np

from icosian.core.errors import InputError, excerpt, on_lines
from icosian.files.numbers import is_number, parse_numbers, refuse_inexact
from icosian.files.tables import Row, split_rows
from icosian.tours import validate
from icosian.tours.metrics import Metric
from icosian.tours.problem import Places, Source


def read_matrix(text: str, options: dict[str, object]) -> Places:
    lines, rows = split_rows(text)
    while len(rows) > 2 and sum(map(bool, rows[0])) == 1 and not any(map(is_number, rows[0])):
        lines, rows = lines[1:], rows[1:]  # a title
    width = max(max(i for i, cell in enumerate(row) if cell) + 1 for row in rows)
    top, side = _label_layout(rows, width)
    header, lines, rows = rows[0], lines[top:], rows[top:]
    size = len(rows)
    validate.count(size, as_matrix=True)

    cells = []
    for index, (line, row) in enumerate(zip(lines, rows, strict=True)):
        costs = list(row[side : side + size])
        if index == len(costs) == size - 1:  # a blank diagonal, cut off the last row
            costs.append("")
        if len(costs) != size or any(row[side + size :]):
            raise InputError(
                f"a matrix of {size} rows needs {size} costs in each, not {len(row) - side}",
                line=line,
            )
        costs[index] = "0"
        cells += costs

    def locate(index: int) -> tuple[int, str]:
        return lines[index // size], f"the cost in column {index % size + side + 1}"

    numbers = parse_numbers(cells, locate)
    refuse_inexact(cells, numbers, locate)
    across = [cell for cell in header[:width] if cell][-size:] if top else None
    names = [row[0] for row in rows] if side else across
    if top and side and across != names:
        raise InputError(
            "the names along the top must be those down the side, in the same order; found "
            f"{excerpt(across)} and {excerpt(names)}",
            line=lines[0],
        )
    with on_lines(lines):
        return Places(
            Metric.MATRIX,
            np.reshape(numbers, (size, size)),
            names=names,
            source=Source(options=options),
        )


def _label_layout(rows: list[Row], width: int) -> tuple[int, int]:
    """Whether the first row, and whether the first column, holds names: 1 or 0 each."""
    top = any(cell and not is_number(cell) for cell in rows[0][1:])
    side = any(row[0] and not is_number(row[0]) for row in rows[1:])
    if len(rows) == width and not top and not side:
        # Names may be numbers. They then count up, which the costs from one place rarely do, and
        # the corner is no number.
        counting = [[str(n) for n in range(start, start + width - 1)] for start in (0, 1)]
        numbered = width > 2 and not is_number(rows[0][0]) and is_number(rows[1][1])
        top = side = numbered and (list(rows[0][1:width]) in counting or rows[1][1] == "0")
    elif len(rows) == width + 1:
        top = True
    return int(top), int(side)
