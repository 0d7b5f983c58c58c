"""Numbers as people type them and as spreadsheets save them."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from icosian.core.arrays import Floats
from icosian.core.errors import InputError, excerpt
from icosian.files.text import INVISIBLE

_TIDY = INVISIBLE | {ord("\u2212"): "-", ord("\u2013"): "-", ord("\xb0"): None}
_SPACED_THOUSANDS = re.compile(r"[+-]?\d{1,3}([\s'\u2019]\d{3})+([.,]\d*)?")
_WITH_MARK = {
    mark: re.compile(
        rf"[+-]?((\d+|[1-9]\d{{0,2}}([{group}]\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)(e[+-]?\d+)?"
        r"|[+-]?(inf|infinity|nan)",
        re.IGNORECASE | re.ASCII,
    )
    for mark, group in (".,", ",.")
}


def is_number(cell: str) -> bool:
    """Whether the cell reads as a number with either decimal mark."""
    cell = _tidy(cell)
    return any(pattern.fullmatch(cell) for pattern in _WITH_MARK.values())


def parse_numbers(
    cells: Sequence[str], locate: Callable[[int], tuple[int, str]], *, grouped: bool = True
) -> Floats:
    """The cells as floats. `locate` gives a cell's line, and a name for it, from its index.

    The cells share one decimal mark, a point or a comma. The other mark may separate thousands.
    If nothing shows which a comma is, it is refused, unless the numbers are too small to be
    `grouped`, as degrees are.
    """
    try:
        if any("_" in cell for cell in cells):  # Python would read 1_2 as 12.
            raise ValueError
        numbers = np.array(cells, dtype=np.float64)
    except ValueError:
        cells = _with_decimal_points(cells, locate, grouped)
        numbers = np.array(cells, dtype=np.float64)
    return numbers + 0.0


def _with_decimal_points(
    cells: Sequence[str], locate: Callable[[int], tuple[int, str]], grouped: bool
) -> list[str]:
    def refuse(index: int, cause: str) -> InputError:
        line, what = locate(index)
        shown = f"is {excerpt(cells[index])}, {cause}" if tidy[index] else "is empty"
        return InputError(f"{what} {shown}", line=line)

    tidy = [_tidy(cell) for cell in cells]
    marks = set(_WITH_MARK)
    for index, cell in enumerate(tidy):
        fitting = {mark for mark, pattern in _WITH_MARK.items() if pattern.fullmatch(cell)}
        if not fitting:
            raise refuse(index, "which is not a number")
        if not fitting & marks:
            raise refuse(index, "but the numbers before it have the other decimal mark")
        marks &= fitting

    with_comma = next((index for index, cell in enumerate(tidy) if "," in cell), None)
    if with_comma is None:
        return tidy
    if not grouped and not any("." in cell for cell in tidy):
        marks = {","} & marks or marks
    if len(marks) == 2:
        raise refuse(
            with_comma,
            "where the comma may mark decimals or thousands: write decimals with a point, and "
            "thousands with no mark",
        )
    if marks == {"."}:
        return [cell.replace(",", "") for cell in tidy]
    return [cell.replace(".", "").replace(",", ".") for cell in tidy]


def _tidy(cell: str) -> str:
    cell = cell.translate(_TIDY).strip().removeprefix("'")
    if _SPACED_THOUSANDS.fullmatch(cell):
        return re.sub(r"[\s'\u2019]", "", cell)
    return cell


def refuse_inexact(
    cells: Sequence[str], numbers: Floats, locate: Callable[[int], tuple[int, str]]
) -> None:
    """Refuse a whole number that reading has changed, for costs that must be exact."""
    for index in np.flatnonzero(np.isfinite(numbers) & (numbers >= 2**53)).tolist():
        cell = _tidy(cells[index]).lstrip("+0")
        if cell.isdecimal() and cell != str(int(numbers[index])):
            line, what = locate(index)
            raise InputError(f"{what} is {cell}: above 2**53, it cannot be held exactly", line=line)
