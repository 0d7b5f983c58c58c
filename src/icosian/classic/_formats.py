"""The contests' own text formats: each function takes the input's lines and gives the output."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from icosian.classic import domino, hexagons, topcraft, travel
from icosian.core.errors import InputError, excerpt, on_lines

Lines = Sequence[tuple[int, list[str]]]  # The number and the words of each line that is not blank.
Number = TypeVar("Number", int, float)

# A typographic minus sign and a decimal comma become those that Python reads.
_PLAIN = str.maketrans("\u2212,", "-.")


def answer_domino(lines: Lines) -> str:
    (count,) = _numbers(lines[0], int, 1, "the number of pieces")
    if count != len(lines) - 1:
        raise InputError(
            f"{count} pieces are announced, but {len(lines) - 1} follow", line=lines[0][0]
        )
    pieces = [_numbers(line, int, 2, "two whole numbers") for line in lines[1:]]
    with on_lines([number for number, _ in lines[1:]]):
        chain = domino(pieces)
    if chain is None:
        return "No solution"
    return "\n".join(f"{index + 1} {'+' if forward else '-'}" for index, forward in chain)


def answer_travel(lines: Lines) -> str:
    (radius,) = _numbers(lines[0], float, 1, "the radius")
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", lines[0][1][0]):
        raise InputError("the comma in the radius may mark decimals or thousands", line=lines[0][0])
    cities = [_numbers(line, float, 2, "a latitude and a longitude") for line in lines[1:]]
    with on_lines([number for number, _ in lines[1:]]):
        return str(travel(radius, cities))


def answer_hexagons(lines: Lines) -> str:
    with on_lines([number for number, _ in lines]):
        centres = hexagons("".join(words) for _, words in lines)
    return " ".join(str(index + 1) for index in centres)


def answer_topcraft(lines: Lines) -> str:
    with on_lines([number for number, _ in lines]):
        return str(topcraft("".join(words) for _, words in lines))


ANSWERS = {
    "domino": answer_domino,
    "travel": answer_travel,
    "hexagons": answer_hexagons,
    "topcraft": answer_topcraft,
}


def _numbers(
    line: tuple[int, list[str]], kind: Callable[[str], Number], count: int, expected: str
) -> list[Number]:
    number, text = line[0], " ".join(line[1])
    try:
        words = [] if "_" in text else text.translate(_PLAIN).split()  # Python reads 1_0 as 10.
        numbers = [kind(word) for word in words]
    except ValueError:
        numbers = []
    if len(numbers) != count:
        raise InputError(f"expected {expected}, found {excerpt(text)}", line=number)
    return numbers
