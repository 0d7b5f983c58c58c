"""Telling a matrix's titles and names from its costs."""

import unicodedata
from itertools import pairwise, zip_longest

from icosian.core.errors import InputError, excerpt
from icosian.files.numbers import is_number
from icosian.files.tables import Row

# What people write, in lower case, in place of a cost. Only inf says that there surely is no link:
# the others may leave a cost to the cell across the diagonal.
NO_COST = {
    **dict.fromkeys(("", "-", "--", "\u2013", "\u2014", "x", "na", "n/a", "null", "none"), "nan"),
    **dict.fromkeys(("∞", "+∞", "inf"), "inf"),
}


def is_title(rows: list[Row]) -> bool:
    """Whether the first row is only a title, or the number of rows that follow."""
    filled = [cell for cell in rows[0] if cell]
    if len(rows) <= 2 or len(filled) != 1:
        return False
    return _is_word(filled[0]) or rows[0][0] == str(len(rows) - 1)


def label_layout(rows: list[Row]) -> tuple[int, int, list[str]]:
    """Whether the first row, and whether the first column, holds names: 1 or 0. And warnings."""
    top = any(map(_is_word, rows[0][1:]))
    side = any(_is_word(row[0]) for row in rows[1:])
    if top or side or len(rows) < 3:
        return int(top), int(side), []
    # Any names are numbers. A header without a corner, or without a side, shows in the shape.
    across, down = [cell for cell in rows[0] if cell], [row[0] for row in rows[1:]]
    if not any(any(row[len(rows) - 1 :]) for row in rows):
        # Or else no link leads to the last place. The diagonal shows which.
        is_header = len(set(across)) == len(down) and (_is_even(rows[1:]) or not _is_even(rows))
        return int(is_header), 0, []
    if across == down and len(rows[0]) < max(map(len, rows)) and rows[0][0]:
        return 1, 1, []
    # The side of a symmetric matrix repeats its top, so only the corner tells names from costs.
    corner, diagonal = rows[0][0], "".join(rows[1][1:2])
    if is_number(corner):
        return 0, 0, []
    if corner != diagonal:
        doubt = (
            f"the first row and column are read as names, as the corner is {excerpt(corner)}; if "
            "they hold costs, write 0 there"
        )
        is_cost = corner.startswith("#") or any(map(str.isdecimal, corner))
        return 1, 1, [doubt] if corner and (is_cost or not _are_rising(down)) else []
    return 0, 0, _doubts(down) if list(rows[0][1 : len(rows)]) == down else []


def _is_word(cell: str) -> bool:
    return cell.lower() not in NO_COST and not is_number(cell)


def _is_even(rows: list[Row]) -> bool:
    """Whether the diagonal is the same all along, as far as the rows reach."""
    return len({row[index] for index, row in enumerate(rows) if index < len(row)} - {""}) <= 1


def _doubts(margin: list[str]) -> list[str]:
    """About costs, along both the top and the side, that could be the places' numbers."""
    if len(margin) < 3 or not _are_rising(margin):
        return []
    fix = "write 0 on the diagonal, and leave the corner blank only if they are numbers"
    if int(margin[0]) <= 1 and int(margin[-1]) - int(margin[0]) == len(margin) - 1:
        raise InputError(f"the first row may hold the places' numbers, or costs: {fix}")
    return [f"the first row is read as costs, but may hold the places' numbers: {fix}"]


def _are_rising(cells: list[str]) -> bool:
    """Whether they are whole numbers, each larger than the last."""
    are_whole = all(cell.isdecimal() and len(cell) < 20 for cell in cells)
    return are_whole and all(int(one) < int(other) for one, other in pairwise(cells))


def compare_names(top: list[str], side: list[str], line: int) -> None:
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
