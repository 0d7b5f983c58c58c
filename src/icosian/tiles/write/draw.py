"""Pictures of tilings, with coloured and labelled sides."""

import colorsys
import math
import re
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import CSS4_COLORS, to_rgb
from matplotlib.figure import Figure

from icosian.core.arrays import Floats, Integers
from icosian.core.wording import counted
from icosian.render import pictures
from icosian.render.pictures import INK
from icosian.tiles.answer import Placements, Tiling
from icosian.tiles.board import TRIANGLE, Board, heading
from icosian.tiles.labels import COLOUR, unsigned
from icosian.tiles.model import Placement, Puzzle, shown_labels

Colour = tuple[float, float, float]

# Okabe and Ito's colours for the colour-blind come first.
PALETTE = ["#e69f00", "#56b4e9", "#009e73", "#f0e442", "#0072b2", "#d55e00", "#cc79a7", "#8d6e4b"]
PALETTE += ["#7b4fb5", "#b5e08c", "#ffc4b0", "#1f6f6f"]
RIM = "#d5d9dd"
_INITIALS = {
    name[0]: name for name in ("red", "orange", "yellow", "green", "blue", "purple", "white")
}


def picture(answer: Tiling, tilings: Sequence[Placements], extension: str) -> bytes:
    puzzle, board = answer.puzzle, answer.puzzle._board
    span = np.ptp(corners(board, board.centres, board.directions), axis=(0, 1)) + 0.4
    columns = min(len(tilings), math.ceil(math.sqrt(1.5 * len(tilings) * span[1] / span[0])))
    size = span * (columns, math.ceil(len(tilings) / columns))
    scale = float(np.clip(12 / size.max(), 0.55, 1.7))  # inches for each unit
    axes = blank_axes(size * scale)
    axes.set_title(_title(answer, len(tilings)), loc="left", color=INK, fontsize=12)
    low = corners(board, board.centres, board.directions).min(axis=(0, 1))
    for number, placements in enumerate(tilings):
        offset = span * divmod(number, columns)[::-1] + 0.2
        centres = (board.centres - low + offset) * scale
        draw_tiles(axes, puzzle, placements, centres, board.directions, scale)
    return pictures.picture_bytes(axes, extension)


def blank_axes(inches: Floats) -> Axes:
    """Axes that fill a figure, in inches from its top left."""
    figure = Figure(figsize=(inches[0], inches[1]), dpi=min(140, 6000 / inches.max()))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, inches[0]), ylim=(inches[1], 0))
    axes.set_axis_off()
    return axes


def corners(board: Board, centres: Floats, directions: Integers, scale: float = 1) -> Floats:
    """For each side of each tile, the corner at which it starts."""
    half = 180 / board.sides
    reach = scale / 2 / math.cos(math.radians(half))
    points: Floats = np.add(centres[:, None], reach * heading(directions - half))
    return points


def draw_tiles(
    axes: Axes,
    puzzle: Puzzle,
    placements: Sequence[Placement],
    centres: Floats,
    directions: Integers,
    scale: float,
) -> None:
    """Each side is a coloured wedge. The tile's number is in the middle, dark if it is pinned."""
    board, colours = puzzle._board, _colours(puzzle)
    labels = [label for placement in placements for label in shown_labels(puzzle, placement)]
    outlines = corners(board, centres, directions, scale)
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
    size = scale * min(10, 22 / len(str(len(puzzle))))
    for (x, y), placement, pinned in zip(centres, placements, is_pinned, strict=True):
        axes.text(x, y, str(placement.tile + 1), style, size=size, color="white" if pinned else INK)


def _title(answer: Tiling, drawn: int) -> str:
    tiles = counted(len(answer.puzzle), "tile")
    if answer._examples:
        known = counted(len(answer._examples), "tile")
        title = f"{tiles}: {'at least ' * (answer.centres is None)}{known} can be the centre"
        total = len(answer._examples)
    elif total := answer.count or answer.count_at_least or 0:
        title = f"{tiles}: {'at least ' * (answer.count is None)}{counted(total, 'solution')}"
    else:
        return f"{tiles}: a solution"
    return title + f", {drawn} shown" * (drawn < total)


def _colours(puzzle: Puzzle) -> dict[str, Colour]:
    """Labels that all name colours get those. Two halves share a colour, and one is paler."""
    names = sorted({unsigned(label) for label in puzzle._labels if label != puzzle.rim})
    named = [_INITIALS.get(name.lower(), name.lower()) for name in names]
    if all(name in CSS4_COLORS or re.fullmatch(COLOUR, name) for name in named):
        fills = list(map(to_rgb, named))
    else:
        hues = (number * 0.382 % 1 for number in range(len(names)))
        more = [colorsys.hls_to_rgb(hue, 0.45 + n % 3 / 8, 0.6) for n, hue in enumerate(hues)]
        fills = [*map(to_rgb, PALETTE), *more]
    by_name = dict(zip(names, fills, strict=False))
    colours = {}
    for label in puzzle._labels:
        red, green, blue = by_name.get(unsigned(label), to_rgb(RIM))
        is_pale = label == f"-{unsigned(label)}"
        colours[label] = (red, green, blue)
        if is_pale:
            colours[label] = (0.5 + red / 2, 0.5 + green / 2, 0.5 + blue / 2)
    return colours
