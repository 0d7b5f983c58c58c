"""The flags that commands share."""

from enum import StrEnum
from typing import Annotated, Any, TypedDict

from typer import Option
from typer.core import TyperCommand, TyperGroup

_SOLVING, _OUTPUT = "Solving", "Output"
READING = "Reading"


class Mode(StrEnum):
    WALK = "walk"
    BIKE = "bike"
    DRIVE = "drive"


def time_limit(text: str) -> object:
    return Option(metavar="SECONDS", help=text, rich_help_panel=_SOLVING)


def out(kinds: str) -> object:
    text = f"Write a {kinds} file. Repeatable."
    return Option("--out", "-o", metavar="FILE", help=text, rich_help_panel=_OUTPUT)


def column(flag: str, what: str) -> object:
    text = f"Heading, or number from 1, of the {what}."
    return Option(flag, metavar="COLUMN", help=text, rich_help_panel=READING)


TimeLimit = Annotated[
    float | None, time_limit("Stop after this long: 10, unless there is a work limit.")
]
WorkLimit = Annotated[
    int | None,
    Option(
        metavar="UNITS",
        help="Stop after this much work, for a repeatable answer. "
        "A core does 10,000 to 100,000 units a second.",
        rich_help_panel=_SOLVING,
    ),
]
Seed = Annotated[
    int, Option(metavar="N", help="Seed of the random choices.", rich_help_panel=_SOLVING)
]
Threads = Annotated[
    int | None,
    Option(
        metavar="N", help="Most threads to use: one a core by default.", rich_help_panel=_SOLVING
    ),
]
Json = Annotated[
    bool, Option("--json", help="Print JSON instead of a summary.", rich_help_panel=_OUTPUT)
]
Quiet = Annotated[
    bool, Option("--quiet", "-q", help="Print no summary and no progress.", rich_help_panel=_OUTPUT)
]
Encoding = Annotated[
    str | None,
    Option(
        metavar="NAME", help="The file's text encoding, such as cp1252.", rich_help_panel=READING
    ),
]
Sheet = Annotated[
    str | None,
    Option(metavar="NAME", help="The sheet of a workbook to read.", rich_help_panel=READING),
]


class Limits(TypedDict):
    """The flags that every solver function takes as they are."""

    time_limit: float | None
    work_limit: int | None
    seed: int
    threads: int | None


class _PlainFlags:
    """Typer's help shows `<bool>` beside a flag, as if it took a value, unless it has a metavar."""

    def get_params(self, ctx: Any) -> list[Any]:
        params: list[Any] = super().get_params(ctx)  # type: ignore[misc]
        for param in params:
            if getattr(param, "is_flag", False):
                param.metavar = ""
        return params


class Command(_PlainFlags, TyperCommand):
    pass


class CommandGroup(_PlainFlags, TyperGroup):
    pass
