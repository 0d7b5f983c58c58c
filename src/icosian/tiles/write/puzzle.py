"""A puzzle as a file: the text that `read_puzzle` takes, or a sheet to print."""

from itertools import chain

from icosian.files.output import output_format, write_whole
from icosian.files.text import FilePath
from icosian.tiles.model import Puzzle
from icosian.tiles.read import FORMAT

PUZZLE_FORMATS = (".pdf", ".png", ".svg", ".txt")


def save_puzzle(puzzle: Puzzle, path: FilePath) -> None:
    extension = output_format(path, PUZZLE_FORMATS)
    if extension == ".txt":
        write_whole(path, puzzle_text(puzzle).encode())
    else:
        from icosian.tiles.write.sheet import sheet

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
