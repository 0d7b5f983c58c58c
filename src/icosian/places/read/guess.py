"""Which columns hold the coordinates, told from their cells where no heading says."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from icosian.core.arrays import Floats
from icosian.core.errors import InputError
from icosian.files.numbers import is_number
from icosian.files.tables import SAMPLE_ROWS, Row
from icosian.geo.angles import angle_in, position_in, tidy_angles

# Far more than it takes to tell a column's kind, as a file may be sorted by a coordinate.
_JUDGED_ROWS = 2000


class Guess(NamedTuple):
    columns: dict[str, int]
    is_sure: bool = False  # whether the cells say what they are, under whatever heading
    doubt: str | None = None  # for a warning
    refusal: str | None = None  # why the guess is too unsafe to use


def holds_coordinate(cell: str) -> bool:
    return is_number(cell) or angle_in(tidy_angles(cell)) is not None


def guess_columns(rows: Sequence[Row], *, lat_first: bool) -> Guess | None:
    if _is_matrix(rows):
        raise InputError(
            "it has no header, and looks like a square table of costs: use --matrix, or else "
            "choose columns by number, as in --x 1 --y 2"
        )
    kinds = _kinds(rows[:SAMPLE_ROWS])
    if marked := _marked(kinds):
        return Guess(marked, is_sure=True)
    angles = [index for index, kind in enumerate(kinds) if kind == "angle"]
    pair = angles or _pair_of_numbers(rows, kinds)
    if len(pair) != 2:
        return None
    sample = rows[:: 1 + len(rows) // _JUDGED_ROWS]
    cells = [[_cell(row, index) for index in pair] for row in sample]
    cells = [two for two in cells if all(map(holds_coordinate, two))]
    return _meaning(pair, cells, bool(angles), "text" in kinds, lat_first) if cells else None


def marked_columns(rows: Sequence[Row]) -> dict[str, int] | None:
    """The one column of whole positions, or the two whose letters say what they are."""
    return _marked(_kinds(rows[:SAMPLE_ROWS]))


def _marked(kinds: list[str]) -> dict[str, int] | None:
    if kinds.count("lat") == kinds.count("lon") == 1:
        return {"lat": kinds.index("lat"), "lon": kinds.index("lon")}
    return {"position": kinds.index("position")} if kinds.count("position") == 1 else None


def _cell(row: Row, index: int) -> str:
    return row[index] if index < len(row) else ""


def _kinds(rows: Sequence[Row]) -> list[str]:
    """What most cells of each column are. In a tie the lower rows count, as a header is above."""
    width = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    columns = ([_cell(row, index) for row in reversed(rows)] for index in range(width))
    counts = (Counter(map(_kind, filter(None, cells))) for cells in columns)
    return [count.most_common(1)[0][0] if count else "empty" for count in counts]


def _kind(cell: str) -> str:
    text = tidy_angles(cell)
    # 9:30 is rather a time, 12 N a flat or N7 a road, and (3, 4) may be x and y.
    if (angle := angle_in(text)) and (re.search(r"[°.,]", text) or angle.parts[1:]):
        if angle.axis:
            return angle.axis
        if "°" in text:
            return "angle"
    if is_number(cell):
        return "number"
    return "position" if re.search(r"[°.NS]|\d,\d+\D+\d", text) and position_in(cell) else "text"


def _is_matrix(rows: Sequence[Row]) -> bool:
    """Square, apart from any names down the side, and the same all along its diagonal."""
    width = max(map(len, rows))
    side = int(not any(is_number(row[0]) for row in rows))
    diagonal = {_cell(row, index + side) for index, row in enumerate(rows)}
    return len(rows) > 1 and width - side == len(rows) and len(diagonal) == 1


def _pair_of_numbers(rows: Sequence[Row], kinds: list[str]) -> list[int]:
    """The columns of numbers, without those that count the rows or stand beside clear degrees."""
    numbers = [index for index, kind in enumerate(kinds) if kind == "number"]
    if len(numbers) <= 2:
        return numbers
    cells = {
        index: [cell for row in rows[:SAMPLE_ROWS] if is_number(cell := _cell(row, index))]
        for index in numbers
    }
    counter = cells[numbers[0]]
    if any(counter == [str(n + base) for n in range(len(counter))] for base in (0, 1)):
        numbers = numbers[1:]
    if len(numbers) > 2 and "text" in kinds:
        real = [index for index in numbers if not all(map(str.isdecimal, cells[index]))]
        if len(real) == 2 and all(_are_fine(cells[index]) for index in real):
            # Beside a larger pair, a third number could well be z.
            sizes = [abs(_rough(cell)) for index in real for cell in cells[index]]
            return real if max(sizes) <= 180 else numbers
    return numbers


def _are_fine(cells: list[str]) -> bool:
    """Whether most have the four decimals, or more, with which maps give degrees."""
    return 2 * sum(bool(re.search(r"[.,]\d{4}", cell)) for cell in cells) > len(cells)


def _rough(cell: str) -> float:
    """Its value in degrees. A number that no angle is spelt like counts as too large for one."""
    angle = angle_in(tidy_angles(cell))
    return angle.degrees if angle else 1e9


def _meaning(
    pair: list[int], cells: list[list[str]], are_angles: bool, are_named: bool, lat_first: bool
) -> Guess:
    """Whether two columns are latitude and longitude, the reverse, or x and y."""
    one, other = pair
    readings = [{"lat": one, "lon": other}, {"lat": other, "lon": one}, {"x": one, "y": other}]
    usual, swapped, plane = readings
    values = np.array([list(map(_rough, two)) for two in cells])
    fit, fit_swapped = ((np.abs(values) <= most).all(axis=1) for most in ([90, 180], [180, 90]))
    flat = [cell for two in cells for cell in two]
    is_geographic = are_angles or are_named or (_are_fine(flat) and _is_one_region(values))
    choice = None
    if not are_angles and ((values % 1 == 0).all() or (fit | fit_swapped).mean() < 0.5):
        choice = plane
    elif is_geographic and fit.all() and (lat_first or not fit_swapped.all()):
        choice = usual
    elif is_geographic and fit_swapped.all() and fit.mean() < 0.75:  # Else a row has a slip.
        choice = swapped
    if choice is None:
        return Guess(
            usual,
            refusal=f"it has no header, and columns {one + 1} and {other + 1} could be degrees in "
            f"either order, or x and y: say which with {', or '.join(map(_flags, readings))}",
        )
    others = " or ".join(_flags(reading) for reading in readings if reading is not choice)
    doubt = f"it has no header, so it is read as with {_flags(choice)}; if wrong, give {others}"
    return Guess(choice, doubt=doubt)


def _is_one_region(values: Floats) -> bool:
    """Whether the points are nearer to each other than to (0, 0), where made-up ones start."""
    return bool(np.ptp(values, axis=0).max() < np.abs(values).max(axis=1).min())


def _flags(columns: dict[str, int]) -> str:
    return " ".join(f"--{role} {index + 1}" for role, index in columns.items())
