"""Tilings and puzzles as files, in the format that the file's extension names."""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from icosian.core.errors import InputError
from icosian.files.answers import answer_json
from icosian.files.output import csv_bytes, output_format, write_whole
from icosian.files.text import FilePath
from icosian.tiles.answer import Placements, Tiling, placement_dicts
from icosian.tiles.problem import Puzzle, shown_labels
from icosian.tiles.read import FORMAT

FORMATS = (".csv", ".json", ".png", ".svg")
PUZZLE_FORMATS = (".pdf", ".png", ".svg", ".txt")
MOST_DRAWN = 12  # tilings


def save(answer: Tiling, path: FilePath, tilings: Iterable[Placements] | None = None) -> None:
    """With `tilings`, it is the answer to "all"."""
    extension = output_format(path, FORMATS)
    content: Iterable[bytes]
    if extension == ".json":
        pieces = [answer_json(answer)] if tilings is None else json_pieces(tilings, lambda: answer)
        content = map(str.encode, pieces)
    elif answer.placements is None:
        raise InputError("not written, as there is no tiling", file=str(path))
    else:
        shown = (answer._examples or [answer.placements]) if tilings is None else tilings
        if extension == ".csv":
            content = _csv_pieces(answer.puzzle, shown)
        else:
            from icosian.tiles.draw import picture

            content = [picture(answer, list(islice(shown, MOST_DRAWN)), extension)]
    write_whole(path, content)


def json_pieces(tilings: Iterable[Placements], answer: Callable[[], Tiling]) -> Iterator[str]:
    """One JSON object, whose tilings come first, so that each can be written as it is found."""
    yield '{"tilings": ['
    for number, placements in enumerate(tilings):
        yield ", " * (number > 0) + json.dumps(placement_dicts(placements))
    yield f"], {answer_json(answer())[1:]}"


def _csv_pieces(puzzle: Puzzle, tilings: Iterable[Placements]) -> Iterator[bytes]:
    sides = [f"side {side + 1}" for side in range(puzzle._board.sides)]
    yield csv_bytes([["tiling", "x", "y", "tile", "turns", *sides]])
    for number, placements in enumerate(tilings, 1):
        yield csv_bytes(
            [number, *one.cell, one.tile + 1, one.turns, *shown_labels(puzzle, one)]
            for one in placements
        )


def save_puzzle(puzzle: Puzzle, path: FilePath) -> None:
    extension = output_format(path, PUZZLE_FORMATS)
    if extension == ".txt":
        write_whole(path, puzzle_text(puzzle).encode())
    else:
        from icosian.tiles.sheet import sheet

        write_whole(path, sheet(puzzle, extension))


def puzzle_text(puzzle: Puzzle) -> str:
    board = [f"board: {puzzle.board}"]
    if "#" in puzzle.board:
        board = [f"mask: {row}" for row in puzzle.board.split("/")]
    rules = [f"rim: {puzzle.rim}"] * (puzzle.rim is not None) + ["fixed: yes"] * puzzle.fixed
    pins = {
        tile: f" @ {x},{y}" + f" turns {turns}" * (turns > 0) for (x, y), tile, turns in puzzle.pins
    }
    tiles = (" ".join(labels) + pins.get(tile, "") for tile, labels in enumerate(puzzle.tiles))
    return "".join(f"{line}\n" for line in chain([f"format: {FORMAT}"], board, rules, tiles))
