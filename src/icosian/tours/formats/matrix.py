"""A square table of costs, with or without names along its top and its side."""

from collections.abc import Iterator

import numpy as np

from icosian.core.arrays import Floats
from icosian.core.errors import InputError, on_lines
from icosian.files.numbers import parse_amounts
from icosian.files.tables import Row, Sheet
from icosian.tours import validate
from icosian.tours.formats.margins import NO_COST, compare_names, is_title, label_layout
from icosian.tours.formats.reading import Reading
from icosian.tours.metrics import Metric
from icosian.tours.problem import Places, Source


def read_matrix(sheet: Sheet, reading: Reading) -> Places:
    reading.refuse_columns("a matrix")
    reading.refuse_radius("a matrix")
    lines, rows = sheet.lines, sheet.rows
    while is_title(rows):
        lines, rows = lines[1:], rows[1:]
    top, side, doubts = label_layout(rows)
    header, header_line, lines, rows = rows[0], lines[0], lines[top:], rows[top:]
    size = len(rows)
    validate.count(size, as_matrix=True)
    across = [cell for cell in header if cell]
    names = [row[0] for row in rows] if side else across[-size:] if top else None
    if top and side:
        compare_names(across, [row[0] for row in rows], header_line)
    elif top and len(across) > size and len(header) <= len(rows[0]):
        raise InputError(f"it has {len(across)} names, but {size} rows of costs", line=header_line)

    cells = _cells([row[side:] for row in rows], lines)

    def locate(index: int) -> tuple[int, str]:
        return lines[index // size], f"the cost in column {index % size + side + 1}"

    costs = parse_amounts(cells, locate, sheet.delimiter).reshape(size, size)
    warnings = [*sheet.warnings, *doubts, *_doubts(costs)]
    if _is_triangle(costs):
        if not top:
            _refuse_lost_diagonal([row[side:] for row in rows], lines)
        costs = np.where(np.isnan(costs), costs.T, costs)
        warnings.append(
            "only one triangle holds costs, so each counts both ways; for one-way links, write "
            "inf in the other"
        )
    elif not sheet.delimiter and np.isnan(costs).any():
        warnings.append("empty cells are missing links, and so is any cell that shows an error")
    costs[np.isnan(costs)] = np.inf
    with on_lines(lines):
        source = Source(options=reading.options, warnings=tuple(warnings))
        return Places._of(Metric.MATRIX, costs, names=names, source=source)


def _cells(rows: list[Row], lines: list[int]) -> list[str]:
    """Row after row, with 0 on the diagonal and nan where no cost is given."""
    size, cells = len(rows), []
    # A short row may have lost its end, unless all rows stop at the diagonal, or just before it.
    is_staircase = {len(row) - index for index, row in enumerate(rows)} in ({0}, {1})
    for index, (line, row) in enumerate(zip(lines, rows, strict=True)):
        costs = [NO_COST.get(cell.lower(), cell) for cell in row[:size]]
        if is_staircase or index == len(costs) == size - 1:  # or the last lacks a blank diagonal
            costs += ["nan"] * (size - len(costs))
        if len(costs) != size or any(row[size:]):
            raise InputError(
                f"the matrix has {size} rows, and so needs {size} costs in each, not {len(row)}; "
                "a missing link is an empty cell or inf",
                line=line,
            )
        costs[index] = "0"
        cells += costs
    return cells


def _is_triangle(costs: Floats) -> bool:
    """Whether costs are given on just one side of the diagonal."""
    given = ~np.isnan(costs)
    return bool(np.triu(given, 1).any() != np.tril(given, -1).any())


def _refuse_lost_diagonal(rows: list[Row], lines: list[int]) -> None:
    """A triangle with no diagonal has an empty row, and would pass for one of a place fewer."""
    for index, row in enumerate(rows):
        cell = "".join(row[index : index + 1])
        if cell.strip("0.,") and cell.lower() not in NO_COST:
            raise InputError(
                "a triangle of costs needs 0 on its diagonal, or names along its top",
                line=lines[index],
            )


def _doubts(costs: Floats) -> Iterator[str]:
    if len(costs) > 2 and np.triu(costs, 1).any() != np.tril(costs, -1).any():
        yield "one triangle is all 0, so its links are free; leave it empty to mirror the other"
