"""A latitude and a longitude in one cell."""

import re
from collections.abc import Sequence

import numpy as np

from icosian.core.arrays import Floats
from icosian.files.angles import LONGEST, Angle, angle_in, tidy_angles
from icosian.files.numbers import Locate, is_number, refusal

_WKT_NUMBER = r"([+-]?(?:\d+\.?\d*|\.\d+)(?:E[+-]?\d+)?)"
_WKT = re.compile(
    rf"(?:SRID=4326; ?)?POINT ?Z?M? ?\( ?{_WKT_NUMBER} {_WKT_NUMBER}(?: {_WKT_NUMBER})* ?\)",
    re.ASCII,
)
_BETWEEN = re.compile(r" ?[,;/] ?| |(?<=[NSEW])(?=\d)|(?<=[\d°'\"])(?=[NSEW])")


def position_in(cell: str) -> tuple[Angle, Angle] | None:
    """The cell's two angles, if it splits into two in just one way. Latitude is first, if marked.

    >>> [angle.degrees for angle in position_in("2°30'W 48°N")]
    [48.0, -2.5]
    """
    if len(cell) > LONGEST or is_number(cell):  # 48,85 is one number.
        return None
    text = tidy_angles(cell)
    if point := _WKT.fullmatch(text):
        return _marked(float(point[2]), "NS"), _marked(float(point[1]), "EW")
    if text[:1] + text[-1:] in ("()", "[]"):
        text = text[1:-1].strip()
    found = [pair for gap in _BETWEEN.finditer(text) if (pair := _split(text, *gap.span()))]
    if len(found) != 1:
        return None
    one, other = found[0]
    return (other, one) if one.axis == "lon" else (one, other)


def parse_positions(cells: Sequence[str], locate: Locate, *, lon_first: bool = False) -> Floats:
    """Rows of (lat, lon). `lon_first` is the order in cells that do not show their own."""
    rows = []
    for index, cell in enumerate(cells):
        if (pair := position_in(cell)) is None:
            cause = "which is not a latitude and a longitude, such as 48.85, 2.35"
            raise refusal(cells, index, locate, cause)
        lat, lon = pair[::-1] if lon_first and not pair[0].letter else pair
        if fault := lat.fault("lat") or lon.fault("lon"):
            raise refusal(cells, index, locate, fault)
        rows.append((lat.degrees, lon.degrees))
    return np.array(rows, dtype=np.float64).reshape(-1, 2) + 0.0


def _marked(degrees: float, letters: str) -> Angle:
    return Angle("", (abs(degrees),), letters[degrees < 0])


def _split(text: str, start: int, end: int) -> tuple[Angle, Angle] | None:
    """The angles on the two sides of a gap, if they are written alike."""
    left, right = text[:start], text[end:]
    if not ((one := angle_in(left)) and (other := angle_in(right))):
        return None
    if one.letter or other.letter:
        return (one, other) if one.letter and other.letter else None
    if text[start:end] == "," and "," in left + right:  # 48,85,2,35 may be four numbers.
        return None
    is_alike = len(one.parts) == len(other.parts) or ("°" in left and "°" in right)
    return (one, other) if is_alike else None
