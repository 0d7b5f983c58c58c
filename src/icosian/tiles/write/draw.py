"""Tiles drawn with coloured and labelled sides: pictures of tilings, and puzzles to print."""

import colorsys
import io
import math
import re
from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import CSS4_COLORS, to_rgb
from matplotlib.figure import Figure

from icosian.core.arrays import Floats, Integers
from icosian.core.wording import counted
from icosian.render import pictures
from icosian.render.pictures import INK
from icosian.tiles.model import HEX_COLOUR, Placement, PuzzleData, TilingSolution, mate, unsigned
from icosian.tiles.model.board import TRIANGLE, Board, heading

Colour = tuple[float, float, float]

# Okabe and Ito's colours for the colour-blind come first.
PALETTE = ["#e69f00", "#56b4e9", "#009e73", "#f0e442", "#0072b2", "#d55e00", "#cc79a7", "#8d6e4b"]
PALETTE += ["#7b4fb5", "#b5e08c", "#ffc4b0", "#1f6f6f"]
RIM_COLOUR = "#d5d9dd"
_INITIALS = {
    name[0]: name for name in ("red", "orange", "yellow", "green", "blue", "purple", "white")
}

PAGE = np.array([8.27, 11])  # In inches. It fits both A4 and Letter.
MARGIN, HEADER, GAP = 0.5, 1.5, 0.12
TILE_WIDTH = 1.65  # Inches across a printed square or hexagon.


def picture(
    solution: TilingSolution, tilings: Sequence[Sequence[Placement]], extension: str
) -> bytes:
    """These tilings in a grid, under a title that says what the answer found."""
    puzzle, board = solution.puzzle, solution.puzzle.board
    outlines = _corners(board, board.centres, board.directions)
    low, span = outlines.min(axis=(0, 1)), np.ptp(outlines, axis=(0, 1)) + 0.4
    columns = min(len(tilings), math.ceil(math.sqrt(1.5 * len(tilings) * span[1] / span[0])))
    size = span * (columns, math.ceil(len(tilings) / columns))
    scale = float(np.clip(12 / size.max(), 0.55, 1.7))  # inches for each unit
    axes = _blank_axes(size * scale)
    axes.set_title(_title(solution, len(tilings)), loc="left", color=INK, fontsize=12)
    for number, placements in enumerate(tilings):
        offset = span * divmod(number, columns)[::-1] + 0.2
        centres = (board.centres - low + offset) * scale
        _draw_tiles(axes, puzzle, placements, centres, board.directions, scale)
    return pictures.picture_bytes(axes, extension)


def _title(solution: TilingSolution, drawn: int) -> str:
    tiles = counted(len(solution.puzzle.tiles), "tile")
    if not solution.total:
        return f"{tiles}: a solution"
    found = counted(solution.total, "solution")
    if solution.counts_centres:
        found = f"{counted(solution.total, 'tile')} can be the centre"
    title = f"{tiles}: {found}" if solution.is_complete else f"{tiles}: at least {found}"
    return f"{title}, {drawn} shown" if drawn < solution.total else title


def puzzle_pages(puzzle: PuzzleData, extension: str) -> bytes:
    """Pages of tiles to cut out, and a last page with the solution if that is known.

    A PNG or an SVG has the pages side by side.
    """
    count = len(list(_tile_pages(puzzle))) + (0 if puzzle.solution is None else 1)
    if extension != ".pdf":
        columns = math.ceil(math.sqrt(count))
        axes = _blank_axes(PAGE * (columns, math.ceil(count / columns)))
        for page in range(count):
            _draw_page(axes, puzzle, page, PAGE * divmod(page, columns)[::-1])
        return pictures.picture_bytes(axes, extension)
    from matplotlib.backends.backend_pdf import PdfPages

    content = io.BytesIO()
    with PdfPages(content, metadata={"CreationDate": None}) as pages, pictures.quiet_fonts():
        for page in range(count):
            axes = _blank_axes(PAGE)
            _draw_page(axes, puzzle, page, np.zeros(2))
            pages.savefig(axes.figure.figure)
    return content.getvalue()


def _tile_scale(puzzle: PuzzleData) -> float:
    return TILE_WIDTH * (0.72 if puzzle.board.sides == TRIANGLE else 1)


def _tile_pages(puzzle: PuzzleData) -> Iterator[tuple[range, np.ndarray, np.ndarray]]:
    """For each page: its tiles, their centres and the directions of their sides."""
    board = puzzle.board
    directions = np.arange(0, 360, 360 // board.sides)[None]
    outline = _corners(board, np.zeros((1, 2)), directions, _tile_scale(puzzle))[0]
    pitch = np.ptp(outline, axis=0) + GAP
    columns, rows = ((PAGE - (2 * MARGIN, HEADER + MARGIN) + GAP) // pitch).astype(int).tolist()
    for start in range(0, len(puzzle.tiles), columns * rows):
        tiles = range(start, min(start + columns * rows, len(puzzle.tiles)))
        places = np.column_stack(np.divmod(np.arange(len(tiles)), columns)[::-1])
        centres = places * pitch - outline.min(axis=0) + (MARGIN, HEADER)
        yield tiles, centres, directions.repeat(len(tiles), axis=0)


def _draw_page(axes: Axes, puzzle: PuzzleData, page: int, origin: np.ndarray) -> None:
    board, tile_pages = puzzle.board, list(_tile_pages(puzzle))
    outlines = _corners(board, board.centres, board.directions)
    low, span = outlines.min(axis=(0, 1)), np.ptp(outlines, axis=(0, 1))
    title = counted(len(puzzle.tiles), "tile") if page < len(tile_pages) else "The answer"
    axes.text(origin[0] + MARGIN, origin[1] + 0.7, title, size=16, color=INK)
    if page == len(tile_pages):
        assert puzzle.solution is not None
        scale = min(TILE_WIDTH, *((PAGE - (2 * MARGIN, HEADER + MARGIN)) / span))
        centres = (board.centres - low) * scale + origin + (MARGIN, HEADER)
        _draw_tiles(axes, puzzle, puzzle.solution, centres, board.directions, scale)
        return

    x, y = origin + np.array([MARGIN, 0.82])
    axes.text(x, y, "\n".join(_rules(puzzle)), size=9, va="top", color=INK, parse_math=False)
    small = min(0.3, 1.4 / span[0], 0.9 / span[1])
    diagram = (outlines - low - (span[0], 0)) * small + origin + (PAGE[0] - MARGIN, 0.45)
    axes.add_collection(PolyCollection(list(diagram), facecolors="#eef1f3", edgecolors=INK, lw=0.5))
    for pin in puzzle.pins:
        x, y = diagram[board.numbers[pin.cell]].mean(axis=0)
        axes.text(x, y, str(pin.tile + 1), size=30 * small, ha="center", va="center", color=INK)

    tiles, centres, directions = tile_pages[page]
    turns = {pin.tile: pin.turns for pin in puzzle.pins}
    loose = [Placement((0, 0), tile, turns.get(tile, 0)) for tile in tiles]
    _draw_tiles(axes, puzzle, loose, centres + origin, directions, _tile_scale(puzzle))


def _rules(puzzle: PuzzleData) -> Iterator[str]:
    has_halves = any(mate(label) != label for label in puzzle.label_names)
    yield "Fill the board so that touching sides match" + (": + meets -." if has_halves else ".")
    turning = "Tiles stay upright." if puzzle.fixed else "Tiles may turn."
    yield turning if puzzle.rim is None else f"{turning} Every outer side shows {puzzle.rim}."
    if puzzle.pins:
        yield "Tiles with a dark number start on the board, as they lie here."


def _blank_axes(inches: Floats) -> Axes:
    """Axes that fill a figure, in inches from its top left."""
    figure = Figure(figsize=(inches[0], inches[1]), dpi=min(140, 6000 / inches.max()))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, inches[0]), ylim=(inches[1], 0))
    axes.set_axis_off()
    return axes


def _corners(board: Board, centres: Floats, directions: Integers, scale: float = 1) -> Floats:
    """For each side of each tile, the corner at which it starts."""
    half = 180 / board.sides
    reach = scale / 2 / math.cos(math.radians(half))
    points: Floats = np.add(centres[:, None], reach * heading(directions - half))
    return points


def _draw_tiles(
    axes: Axes,
    puzzle: PuzzleData,
    placements: Sequence[Placement],
    centres: Floats,
    directions: Integers,
    scale: float,
) -> None:
    """Each side is a coloured wedge. The tile's number is in the middle, dark if it is pinned."""
    board, colours = puzzle.board, _colours(puzzle)
    labels = [label for placement in placements for label in puzzle.shown_labels(placement)]
    outlines = _corners(board, centres, directions, scale)
    middles = np.broadcast_to(centres[:, None], outlines.shape)
    wedges = np.stack([middles, outlines, np.roll(outlines, -1, axis=1)], axis=2).reshape(-1, 3, 2)
    fills = [colours[label] for label in labels]
    axes.add_collection(PolyCollection(list(wedges), facecolors=fills, edgecolors="white", lw=0.4))
    axes.add_collection(PolyCollection(list(outlines), facecolors="none", edgecolors=INK, lw=1.4))

    room = 72 * scale * (0.9 if board.sides == TRIANGLE else 0.62 * math.tan(math.pi / board.sides))
    texts = [pictures.printable(label) for label in labels]
    longest = max(map(len, texts))
    size = min(11 * scale * (1.3 if board.sides == TRIANGLE else 1), 1.6 * room / longest)
    spots = (centres[:, None] + 0.36 * scale * heading(directions)).reshape(-1, 2)
    slopes = (90 - directions.ravel()) % 180 - 90 if longest > 2 else np.zeros(len(texts))
    style = {"ha": "center", "va": "center_baseline", "parse_math": False}
    for (x, y), text, fill, slope in zip(spots, texts, fills, slopes, strict=True):
        ink = "white" if np.dot(fill, (0.3, 0.59, 0.11)) < 0.5 else "black"
        axes.text(x, y, text, style, size=size, color=ink, rotation=slope, rotation_mode="anchor")

    is_pinned = np.isin([one.tile for one in placements], [pin.tile for pin in puzzle.pins])
    discs = np.where(is_pinned, INK, "white").tolist()
    axes.scatter(centres[:, 0], centres[:, 1], (19 * scale) ** 2, discs, edgecolors=INK, lw=0.5)
    size = scale * min(10, 22 / len(str(len(puzzle.tiles))))
    for (x, y), placement, pinned in zip(centres, placements, is_pinned, strict=True):
        axes.text(x, y, str(placement.tile + 1), style, size=size, color="white" if pinned else INK)


def _colours(puzzle: PuzzleData) -> dict[str, Colour]:
    """If every label names a colour, it gets that. The half -x gets a paler shade of +x."""
    names = sorted({unsigned(label) for label in puzzle.label_names if label != puzzle.rim})
    named = [_INITIALS.get(name.lower(), name.lower()) for name in names]
    if all(name in CSS4_COLORS or re.fullmatch(HEX_COLOUR, name) for name in named):
        fills = list(map(to_rgb, named))
    else:
        hues = (number * 0.382 % 1 for number in range(len(names)))
        more = [colorsys.hls_to_rgb(hue, 0.45 + n % 3 / 8, 0.6) for n, hue in enumerate(hues)]
        fills = [*map(to_rgb, PALETTE), *more]
    by_name = dict(zip(names, fills, strict=False))
    colours = {}
    for label in puzzle.label_names:
        red, green, blue = by_name.get(unsigned(label), to_rgb(RIM_COLOUR))
        paler = (0.5 + red / 2, 0.5 + green / 2, 0.5 + blue / 2)
        colours[label] = paler if label == f"-{unsigned(label)}" else (red, green, blue)
    return colours
