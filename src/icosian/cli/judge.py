"""The work of `icosian classic`, apart from its flags, so that it can run without Typer."""

import json
from enum import StrEnum

from icosian.classic._formats import ANSWERS
from icosian.core.errors import in_file
from icosian.files.text import STANDARD_INPUT, decode, display_name, read_bytes, word_lines

LARGEST_INPUT = 2**20  # bytes


class Problem(StrEnum):
    DOMINO = "domino"
    TRAVEL = "travel"
    HEXAGONS = "hexagons"
    TOPCRAFT = "topcraft"


def judge(problem: Problem, file: str = STANDARD_INPUT, encoding: str | None = None) -> None:
    with in_file(display_name(file)):
        data = read_bytes(file, largest=LARGEST_INPUT)
        # These formats are ASCII, so as in JSON the first bytes give the encoding. Loading the
        # general detector would take longer than all the rest.
        text = decode(data, encoding or json.detect_encoding(data))
        print(ANSWERS[problem](word_lines(text)))
