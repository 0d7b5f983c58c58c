"""The work of `icosian classic`, apart from its flags, so that it can run without Typer."""

from enum import StrEnum

from icosian.classic._formats import ANSWERS
from icosian.core.errors import in_file
from icosian.files.text import STANDARD_INPUT, display_name, read_text, word_lines

LARGEST_INPUT = 2**20  # bytes


class Contest(StrEnum):
    DOMINO = "domino"
    TRAVEL = "travel"
    HEXAGONS = "hexagons"
    TOPCRAFT = "topcraft"


def judge(problem: Contest, file: str = STANDARD_INPUT, encoding: str | None = None) -> None:
    with in_file(display_name(file)):
        print(ANSWERS[problem](word_lines(read_text(file, encoding, largest=LARGEST_INPUT))))
