"""Angles and positions as people type them: decimals, or degrees, minutes and seconds."""

import re
from typing import NamedTuple

import numpy as np

from icosian.core.arrays import is_real
from icosian.core.errors import InputError, argument, excerpt
from icosian.core.wording import INVISIBLE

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
    """An angle in the parts in which it was written."""

    sign: str
    parts: tuple[float, ...]  # degrees, and any minutes and seconds
    letter: str

    @property
    def axis(self) -> str | None:
        """Whether the letter shows it to be a latitude or a longitude."""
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
    """The text in capitals, with plain marks and single spaces."""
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


_WKT_NUMBER = r"([+-]?(?:\d+\.?\d*|\.\d+)(?:E[+-]?\d+)?)"
_WKT = re.compile(
    rf"(?:SRID=4326; ?)?POINT ?Z?M? ?\( ?{_WKT_NUMBER} {_WKT_NUMBER}(?: {_WKT_NUMBER})* ?\)",
    re.ASCII,
)
# For an option, two plain numbers are never anything else, so more is allowed than in a file.
_TWO_NUMBERS = re.compile(r"\s*\(?([+-]?\d+\.?\d*)\s*[,;\s]\s*([+-]?\d+\.?\d*)\)?\s*")
_BETWEEN = re.compile(r" ?[,;/] ?| |(?<=[NSEW])(?=\d)|(?<=[\d°'\"])(?=[NSEW])")


def position_in(cell: str) -> tuple[Angle, Angle] | None:
    """The two angles, if the text splits into two in just one way. Latitude is first, if marked.

    >>> [angle.degrees for angle in position_in("2°30'W 48°N")]
    [48.0, -2.5]
    """
    if len(cell) > LONGEST:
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


def as_position(given: object, option: str) -> tuple[float, float] | None:
    """The latitude and longitude that the user gave for an option, or None if it is no position.

    It is a pair of numbers, or a text in any spelling that a file may have.

    >>> as_position("51.5 N, 0.1 W", "start"), as_position("Quay", "start")
    ((51.5, -0.1), None)
    """
    if isinstance(given, tuple | list | np.ndarray) and len(given) == 2:
        is_finite = all(is_real(number) and abs(number) < 1e6 for number in given)
        return (float(given[0]), float(given[1])) if is_finite else None
    if not isinstance(given, str):
        return None
    if numbers := _TWO_NUMBERS.fullmatch(given.replace("\u2212", "-")):
        return float(numbers[1]), float(numbers[2])
    if (pair := position_in(given)) is None:
        return None
    lat, lon = pair
    if fault := lat.fault("lat") or lon.fault("lon"):
        raise InputError(f"{argument(option)} is {excerpt(given)}, {fault}")
    return lat.degrees, lon.degrees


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
