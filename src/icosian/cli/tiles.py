"""`icosian tiles`"""

import itertools
import signal
import sys
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from icosian.cli import cluster, options, puzzles
from icosian.core.errors import InputError

if TYPE_CHECKING:
    from icosian.tiles.answer import Tiling
    from icosian.tiles.model import Puzzle


def tiles(
    file: Annotated[
        str, Argument(metavar="FILE", help="A tile on each line, clockwise; - is standard input.")
    ],
    board: Annotated[str | None, puzzles.board()] = None,
    rim: puzzles.Rim = None,
    fixed: puzzles.Fixed = False,
    count: Annotated[bool, Option("--count", help="Count the solutions.")] = False,
    every: Annotated[
        bool, Option("--all", help="List every solution, without turned copies.")
    ] = False,
    centres: Annotated[
        bool, Option("--centres", "--centers", help="Find the tiles that can lie in the middle.")
    ] = False,
    checkpoint: Annotated[
        str | None,
        Option(metavar="FILE", help="Keep a count's progress in this file, and go on from it."),
    ] = None,
    scheduler: cluster.Scheduler = None,
    encoding: options.Encoding = None,
    time_limit: Annotated[float | None, options.time_limit("Stop after this long.")] = None,
    work_limit: options.WorkLimit = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    out: Annotated[list[str] | None, options.out(".csv, .json, .png or .svg")] = None,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
) -> None:
    """Lay every tile so that touching sides match, or count the ways."""
    from icosian.cli import solving
    from icosian.tiles.read import read_puzzle
    from icosian.tiles.solve import count_tilings, solve_tiles
    from icosian.tiles.write import FORMATS

    if centres and (count or every):
        raise InputError("--centres cannot be combined with --count or --all")
    if (checkpoint or scheduler) and (every or not count):
        raise InputError("--checkpoint and --scheduler need --count, without --all")
    for source in filter(None, (file, checkpoint)):
        solving.check_outputs(out or [], FORMATS, source=source)
    given = None if board is None else puzzles.board_or_mask(board)
    puzzle = read_puzzle(file, board=given, rim=rim, fixed=fixed, encoding=encoding)
    solving.warn(puzzle._warnings)
    limits: dict[str, Any] = {"time_limit": time_limit, "work_limit": work_limit}
    limits |= {"seed": seed, "threads": threads}
    if every:
        _list_all(puzzle, limits, out or [], as_json=as_json, quiet=quiet)
    with cluster.executor_at(scheduler) as executor:
        counter = partial(count_tilings, checkpoint=checkpoint, executor=executor)
        solver = counter if count else partial(solve_tiles, centres=centres)
        answer = solving.solve(
            lambda progress: solver(puzzle, **limits, progress=progress), unit=None, quiet=quiet
        )
    text = None if quiet or as_json else _summary(answer, drawn=not (count or centres))
    solving.deliver(answer, text, out or [], answer.save, as_json=as_json)


def _list_all(
    puzzle: "Puzzle", limits: dict[str, Any], paths: list[str], *, as_json: bool, quiet: bool
) -> None:
    """Print each tiling as it is found, and exit. Ctrl-C waits for the end of one."""
    from icosian.cli import solving
    from icosian.core.limits import Budget
    from icosian.tiles.engine.inquiry import Inquiry
    from icosian.tiles.write import JSON_START, Listing, json_end, json_item
    from icosian.tiles.write.text import board_text

    inquiry, interrupts = Inquiry(puzzle, "all", Budget(**limits, runs_to_end=True)), []

    def interrupt(*_: object) -> None:
        interrupts.append(True)
        inquiry.budget.clock.halt()

    signal.signal(signal.SIGINT, interrupt)
    is_still, numbers = quiet or (as_json and sys.stdout.isatty()), itertools.count()
    print(JSON_START * as_json, end="")
    with Listing(puzzle, paths) as listing:
        with solving.live_progress(None, quiet=is_still) as report:
            for picture in inquiry.pictures():
                if picture is None:
                    sys.stdout.flush()
                    if report:
                        report(inquiry.progress())
                    continue
                listing.add(placements := inquiry.stock.placements(picture))
                if as_json:
                    print(json_item(next(numbers), placements), end="")
                elif not quiet:
                    drawn = board_text(puzzle, placements)
                    print(f"solution {next(numbers) + 1:,}", drawn, "", sep="\n")
        answer = inquiry.answer(interrupted=bool(interrupts))
        print(json_end(answer) * as_json, end="")
        text = None if quiet or as_json else _summary(answer, drawn=False)
        solving.deliver(answer, text, paths, partial(listing.save, answer), as_json=False)


def _summary(answer: "Tiling", *, drawn: bool) -> str:
    from icosian.cli.solving import line, quality_lines
    from icosian.tiles.write.text import board_text

    lines = [puzzles.tiles_line(answer.puzzle)]
    if answer.count is not None:
        ways = f"{answer.count_labelled:,} with every tile and turn told apart"
        lines.append(line("count", f"{answer.count:,}" + f" ({ways})" * (answer.count > 0)))
    if answer.count_at_least is not None:
        lines.append(line("count", f"at least {answer.count_at_least:,}"))
    if answer.options["centres"]:
        known = answer.centres or answer.centres_at_least or ()
        listed = " ".join(str(tile + 1) for tile in known) or "none"
        lines.append(line("centres", listed + " so far" * (answer.centres is None)))
    lines += quality_lines(answer, "")
    if answer.reason:
        lines.append(line("reason", answer.reason))
    if drawn and answer.placements:
        lines += ["", board_text(answer.puzzle, answer.placements), ""]
    return "\n".join(lines)
