"""The entry point of the `icosian` command."""

import io
import sys

from icosian.cli.exits import Exit
from icosian.cli.judge import Problem, judge
from icosian.core.errors import InputError


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A name must not fail on a narrow console.
    try:
        _run(sys.argv[1:])
    except InputError as error:
        print(f"icosian: {error}", file=sys.stderr)
        sys.exit(Exit.BAD_INPUT)
    except KeyboardInterrupt:
        sys.exit(Exit.INTERRUPTED)


def _run(arguments: list[str]) -> None:
    match arguments:
        # Domino's judge allows a quarter of a second, and Typer alone takes longer to start.
        case ["classic", problem, *file] if problem in list(Problem) and _is_one_file(file):
            judge(Problem(problem), *file)
        case _:
            from icosian.cli.app import app

            app(arguments, prog_name="icosian")


def _is_one_file(arguments: list[str]) -> bool:
    """Whether this is at most one argument, and no flag."""
    return arguments in ([], ["-"]) or (len(arguments) == 1 and not arguments[0].startswith("-"))
