"""A puzzle to print: its tiles to cut out, and the answer if it was made here."""

import io
import math
from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.collections import PolyCollection

from icosian.core.wording import counted
from icosian.render import pictures
from icosian.render.pictures import INK
from icosian.tiles.board import TRIANGLE
from icosian.tiles.labels import mate
from icosian.tiles.model import Placement, Puzzle
from icosian.tiles.write.draw import blank_axes, corners, draw_tiles

PAGE = np.array([8.27, 11])  # inches: it fits both A4 and Letter
MARGIN, HEAD, GAP = 0.5, 1.5, 0.12
TILE = 1.65  # inches across a square or a hexagon


def sheet(puzzle: Puzzle, extension: str) -> bytes:
    """A PDF has the answer on its last page. A PNG or an SVG has its pages side by side."""
    count = len(list(_batches(puzzle))) + (puzzle._solution is not None)
    if extension != ".pdf":
        columns = math.ceil(math.sqrt(count))
        axes = blank_axes(PAGE * (columns, math.ceil(count / columns)))
        for page in range(count):
            _draw_page(axes, puzzle, page, PAGE * divmod(page, columns)[::-1])
        return pictures.picture_bytes(axes, extension)
    content = io.BytesIO()
    with PdfPages(content, metadata={"CreationDate": None}) as pages, pictures.quiet_fonts():
        for page in range(count):
            axes = blank_axes(PAGE)
            _draw_page(axes, puzzle, page, np.zeros(2))
            pages.savefig(axes.figure.figure)
    return content.getvalue()


def _tile_scale(puzzle: Puzzle) -> float:
    return TILE * (0.72 if puzzle._board.sides == TRIANGLE else 1)


def _batches(puzzle: Puzzle) -> Iterator[tuple[range, np.ndarray, np.ndarray]]:
    """For each page: its tiles, their centres and the directions of their sides."""
    board = puzzle._board
    directions = np.arange(0, 360, 360 // board.sides)[None]
    outline = corners(board, np.zeros((1, 2)), directions, _tile_scale(puzzle))[0]
    pitch = np.ptp(outline, axis=0) + GAP
    columns, rows = ((PAGE - (2 * MARGIN, HEAD + MARGIN) + GAP) // pitch).astype(int).tolist()
    for start in range(0, len(puzzle), columns * rows):
        tiles = range(start, min(start + columns * rows, len(puzzle)))
        places = np.column_stack(np.divmod(np.arange(len(tiles)), columns)[::-1])
        centres = places * pitch - outline.min(axis=0) + (MARGIN, HEAD)
        yield tiles, centres, directions.repeat(len(tiles), axis=0)


def _draw_page(axes: Axes, puzzle: Puzzle, page: int, origin: np.ndarray) -> None:
    board, batches = puzzle._board, list(_batches(puzzle))
    outlines = corners(board, board.centres, board.directions)
    low, span = outlines.min(axis=(0, 1)), np.ptp(outlines, axis=(0, 1))
    title = counted(len(puzzle), "tile") if page < len(batches) else "The answer"
    axes.text(origin[0] + MARGIN, origin[1] + 0.7, title, size=16, color=INK)
    if page == len(batches):
        assert puzzle._solution is not None
        scale = min(TILE, *((PAGE - (2 * MARGIN, HEAD + MARGIN)) / span))
        centres = (board.centres - low) * scale + origin + (MARGIN, HEAD)
        draw_tiles(axes, puzzle, puzzle._solution, centres, board.directions, scale)
        return

    x, y = origin + np.array([MARGIN, 0.82])
    axes.text(x, y, "\n".join(_rules(puzzle)), size=9, va="top", color=INK, parse_math=False)
    small = min(0.3, 1.4 / span[0], 0.9 / span[1])
    plan = (outlines - low - (span[0], 0)) * small + origin + (PAGE[0] - MARGIN, 0.45)
    axes.add_collection(PolyCollection(list(plan), facecolors="#eef1f3", edgecolors=INK, lw=0.5))
    for pin in puzzle.pins:
        x, y = plan[board.numbers[pin.cell]].mean(axis=0)
        axes.text(x, y, str(pin.tile + 1), size=30 * small, ha="center", va="center", color=INK)

    tiles, centres, directions = batches[page]
    turns = {pin.tile: pin.turns for pin in puzzle.pins}
    loose = [Placement((0, 0), tile, turns.get(tile, 0)) for tile in tiles]
    draw_tiles(axes, puzzle, loose, centres + origin, directions, _tile_scale(puzzle))


def _rules(puzzle: Puzzle) -> Iterator[str]:
    has_halves = any(mate(label) != label for label in puzzle._labels)
    yield "Fill the board so that touching sides match" + (": + meets -." if has_halves else ".")
    turning = "Tiles stay upright." if puzzle.fixed else "Tiles may turn."
    yield turning + f" Every outer side shows {puzzle.rim}." * (puzzle.rim is not None)
    if puzzle.pins:
        yield "Tiles with a dark number start on the board, as they lie here."
