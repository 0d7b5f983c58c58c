"""Latitudes and longitudes as people type them: decimals, or degrees, minutes and seconds."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from icosian.core.arrays import Floats
from icosian.core.wording import INVISIBLE
from icosian.files.numbers import Locate, is_number, parse_numbers, plain_floats, refusal

LONGEST = 100  # characters of a position

# Keyboards lack these marks, and word processors curl the ones that people type in their place.
_LOOKALIKES = {
    "°": "\xba\u02da\u2218",
    "'": "\u2032\u2019\u2018\xb4`\u02b9\u02bc",
    '"': "\u2033\u201d\u201c\u02ba",
    "-": "\u2212\u2013",
}
_TIDY = INVISIBLE | {ord(one): mark for mark, others in _LOOKALIKES.items() for one in others}
_NUMBER = r"(\d+(?:[.,]\d+)?)"
_ANGLE = re.compile(
    rf"([NSEW]?) ?([+-]?) ?{_NUMBER}"
    rf"""(?:(?: ?[°:] ?|[ -]){_NUMBER}(?:(?: ?[':] ?|[ -]){_NUMBER} ?"?| ?'?)| ?°?) ?([NSEW]?)""",
    re.ASCII,
)


class Angle(NamedTuple):
    """As it was written."""

    sign: str
    parts: tuple[float, ...]  # degrees, and any minutes and seconds
    letter: str

    @property
    def axis(self) -> str | None:
        """What the letter shows it to be."""
        return {"N": "lat", "S": "lat", "E": "lon", "W": "lon"}.get(self.letter)

    @property
    def degrees(self) -> float:
        size = sum(part / 60**power for power, part in enumerate(self.parts))
        return -size if self.sign == "-" or self.letter in ("S", "W") else size

    def fault(self, axis: str) -> str | None:
        """Why it cannot be this coordinate, "lat" or "lon"."""
        if any(part >= 60 for part in self.parts[1:]):
            return "but minutes and seconds must be below 60"
        if self.sign + self.letter in ("-N", "-E", "+S", "+W"):
            return "whose sign contradicts its letter"
        if self.axis not in (None, axis):
            return f"but {self.letter} marks a {'latitude' if axis == 'lon' else 'longitude'}"
        return None


def tidy_angles(cell: str) -> str:
    """In capitals, with plain marks and single spaces."""
    text = " ".join(cell.translate(_TIDY).upper().split()).removeprefix("'").replace("''", '"')
    text = re.sub(r"(?<=\d) ?(DEGREES|DEG|D)(?![A-Z])", "°", text)
    return re.sub(r"NORTH|SOUTH|EAST|WEST", lambda word: word[0][0], text)


def angle_in(text: str) -> Angle | None:
    """The angle that this tidy text spells, if any.

    >>> angle_in(tidy_angles("33° 52,5' s"))
    Angle(sign='', parts=(33.0, 52.5), letter='S')
    """
    if len(text) > LONGEST or not (match := _ANGLE.fullmatch(text)):
        return None
    before, sign, *numbers, after = match.groups()
    parts = [number for number in numbers if number]
    is_date = re.search(r"\d-", text) and not before + after  # Only 48-51-24N is an angle.
    if (before and after) or is_date or not all(map(str.isdecimal, parts[:-1])):
        return None
    return Angle(sign, tuple(float(part.replace(",", ".")) for part in parts), before + after)


def parse_degrees(cells: Sequence[str], locate: Locate) -> Floats:
    """Rows of (lat, lon), from cells that are a latitude and a longitude in turn."""
    if (numbers := plain_floats(cells)) is not None:
        return numbers.reshape(-1, 2)
    angles = {i: _degrees(cells, i, locate) for i, cell in enumerate(cells) if not is_number(cell)}
    numbers = parse_numbers(["0" if i in angles else cell for i, cell in enumerate(cells)], locate)
    numbers[list(angles)] += list(angles.values())
    return numbers.reshape(-1, 2)


def _degrees(cells: Sequence[str], index: int, locate: Locate) -> float:
    if (angle := angle_in(tidy_angles(cells[index]))) is None:
        cause = "which is not a number, nor an angle such as 48°51'24\"N"
        raise refusal(cells, index, locate, cause)
    if fault := angle.fault(("lat", "lon")[index % 2]):
        raise refusal(cells, index, locate, fault)
    return angle.degrees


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
