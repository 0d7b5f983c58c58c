"""`icosian classic`"""

from typing import Annotated

from typer import Argument

from icosian.cli.judge import Contest, judge
from icosian.cli.options import Encoding
from icosian.files.text import STANDARD_INPUT


def classic(
    problem: Annotated[Contest, Argument(help="Which contest problem the input is.")],
    file: Annotated[
        str, Argument(metavar="[FILE]", help="Its input; - is standard input.")
    ] = STANDARD_INPUT,
    encoding: Encoding = None,
) -> None:
    """Solve one of the four original contest problems, and print only the answer."""
    judge(problem, file, encoding)
