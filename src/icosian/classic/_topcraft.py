"""TopCraft (TopCoder): the fewest rectangles that select every 1-unit and no 2-unit."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import combinations_with_replacement, product

from icosian.core.errors import InputError, excerpt

SIDE = 10
MOST_UNITS = 20

Cell = tuple[int, int]


def topcraft(grid: Iterable[str]) -> int:
    """Find the fewest rectangles that cover every `1` of a grid and no `2`.

    Rectangles may overlap. A set of 1-units is a bit mask, and dynamic programming visits only
    the masks reached by covering the lowest unit that is still uncovered.

    Parameters
    ----------
    grid : iterable of str
        Up to 10 rows of one length, with up to 10 characters each. A `1` is a unit to select, a
        `2` is a unit to avoid, and a `.` is empty. There may be up to 20 units to select.

    Returns
    -------
    int
        The least number of rectangles.

    Raises
    ------
    InputError
        If the grid is empty or exceeds these limits, if its rows differ in length, or if it has
        any other character.

    Examples
    --------
    >>> from icosian.classic import topcraft
    >>> topcraft(["1.2.1", "1...."])
    2
    """
    grid = list(grid)
    _check(grid)
    wanted = _cells(grid, "1")
    selections = _largest_selections(wanted, forbidden=_cells(grid, "2"))

    @cache
    def fewest(uncovered: int) -> int:
        if not uncovered:
            return 0
        lowest = uncovered & -uncovered
        return 1 + min(fewest(uncovered & ~mask) for mask in selections if mask & lowest)

    return fewest((1 << len(wanted)) - 1)


def _largest_selections(wanted: list[Cell], forbidden: list[Cell]) -> list[int]:
    """The maximal sets of 1-units that a rectangle with no 2-unit can select, as bit masks."""
    row_spans = combinations_with_replacement(sorted({row for row, _ in wanted}), 2)
    column_spans = combinations_with_replacement(sorted({column for _, column in wanted}), 2)
    masks = {
        _selected(wanted, rows, columns)
        for rows, columns in product(row_spans, column_spans)
        if not _selected(forbidden, rows, columns)
    }
    return [mask for mask in masks if not any(mask != other == other | mask for other in masks)]


def _selected(cells: list[Cell], rows: tuple[int, int], columns: tuple[int, int]) -> int:
    return sum(
        1 << bit
        for bit, (row, column) in enumerate(cells)
        if rows[0] <= row <= rows[1] and columns[0] <= column <= columns[1]
    )


def _cells(grid: Sequence[str], unit: str) -> list[Cell]:
    return [(r, c) for r, row in enumerate(grid) for c, cell in enumerate(row) if cell == unit]


def _check(grid: Sequence[str]) -> None:
    if not grid:
        raise InputError("the grid has no rows")
    if len(grid) > SIDE or len(grid[0]) > SIDE or "".join(grid).count("1") > MOST_UNITS:
        raise InputError(
            f"the original problem has a grid of {SIDE} by {SIDE} with at most {MOST_UNITS} "
            "1-units; `icosian boxes` is the general command"
        )
    for index, row in enumerate(grid):
        if len(row) != len(grid[0]) or not set(row) <= set(".12"):
            raise InputError(
                f"a row is {len(grid[0])} of '.', '1' and '2', not {excerpt(row)}", row=index
            )
