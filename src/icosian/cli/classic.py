"""`icosian classic`"""

import json
from enum import StrEnum
from typing import Annotated

from typer import Argument

from icosian.cli.options import Encoding
from icosian.core.errors import in_file
from icosian.files.text import STANDARD_INPUT, decode, display_name, filled_lines, read_bytes


class Problem(StrEnum):
    DOMINO = "domino"
    TRAVEL = "travel"
    HEXAGONS = "hexagons"
    TOPCRAFT = "topcraft"


def classic(
    problem: Annotated[Problem, Argument(help="Which contest problem the input is.")],
    file: Annotated[
        str, Argument(metavar="[FILE]", help="Its input; - is standard input.")
    ] = STANDARD_INPUT,
    encoding: Encoding = None,
) -> None:
    """Solve one of the four original contest problems, and print only the answer."""
    from icosian.classic._judge import ANSWERS

    with in_file(display_name(file)):
        data = read_bytes(file)
        # These formats are ASCII, so as in JSON the first bytes give the encoding. Loading the
        # general detector would take longer than all the rest.
        text = decode(data, encoding or json.detect_encoding(data))
        print(ANSWERS[problem](filled_lines(text)))
