"""Pictures of covers: boxes over a grid or the plane, and otherwise a panel for each box."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import ListedColormap, to_rgba_array
from matplotlib.patches import Patch

from icosian.boxes.model import FORBIDDEN, WANTED, Grid
from icosian.boxes.write.view import CoverView, plain_numbers, plane_axes
from icosian.core.answer import Answer
from icosian.core.arrays import Floats
from icosian.core.wording import counted
from icosian.render import pictures
from icosian.render.pictures import INK, ROUTE, START, printable

FILLS = ["#0072b2", "#009e73", "#e69f00", "#56b4e9", "#cc79a7", "#7b4fb5", "#8d6e4b"]
PALE = "#c4cbd2"
MANY = 5000  # With more boxes or points than this, an SVG holds them as a bitmap.
MOST_OUTLINED, MOST_PANELS, MOST_AXES, MOST_LINES = 200_000, 6, 14, 600


def picture(answer: Answer, cover: CoverView, extension: str) -> bytes:
    title = f"Boxes: {pictures.quality(answer)}"
    if cover.scene.target is not None:
        title = f"Boxes for {printable(cover.scene.target)}: {pictures.quality(answer)}"
    if cover.scene.grid is not None:
        axes = _grid(cover, cover.scene.grid, title)
    else:
        axes = (_plane if len(cover.scene.columns) == 2 else _panels)(cover, title)
    return pictures.picture_bytes(axes, extension)


def _grid(cover: CoverView, grid: Grid, title: str) -> Axes:
    largest = np.argsort(-cover.wanted_counts(), kind="stable")[:MOST_OUTLINED]
    if len(largest) < len(cover.boxes):
        title += f"; the largest {len(largest):,}"
    axes = pictures.new_axes(title, (13, 13))
    is_mask = cover.scene.is_mask
    colours = ListedColormap(
        ["white", "#dfe3e7" if is_mask else INK, "white" if is_mask else START]
    )
    step = 1 + max(grid.shape) // 3000
    extent = (-0.5, grid.shape[1] - 0.5, grid.shape[0] - 0.5, -0.5)
    axes.imshow(
        grid[::step, ::step], colours, vmin=0, vmax=2, extent=extent, interpolation="nearest"
    )
    axes.locator_params(integer=True)
    # Boxes stand a little inside their cells, each by its own amount, so that sides stay apart.
    insets = 0.42 - 0.06 * (np.arange(len(largest)) % 4)[:, None]
    _outline(
        axes, cover.boxes[largest] + insets * (-1, -1, 1, 1), min(1.6, 100 / max(grid.shape)), 0.4
    )
    if not is_mask:
        axes.legend(
            handles=[Patch(color=INK, label="wanted"), Patch(color=START, label="forbidden")],
            loc="lower right",
            bbox_to_anchor=(1, 1),
            ncols=2,
            frameon=False,
        )
    return axes


def _plane(cover: CoverView, title: str) -> Axes:
    axes, scene = pictures.new_axes(title, (12, 10)), cover.scene
    across, up = plane_axes(scene)
    size = float(np.clip(12_000 / max(len(scene.ranks), 1), 0.3, 30))
    for points, colour, marker, label in (
        (scene.points(FORBIDDEN), START, "X", "forbidden"),
        (scene.points(WANTED), INK, "o", "wanted"),
    ):
        x, y = points[:, across], points[:, up]
        dots = axes.scatter(x, y, size, colour, marker=marker, lw=0, label=label)
        dots.set(zorder=3, rasterized=len(points) > MANY)
    boxes = scene.unranked(cover.boxes[:MOST_OUTLINED])[:, [across, up, across + 2, up + 2]]
    _outline(axes, boxes, float(np.clip(12 / max(len(boxes), 1) ** 0.5, 0.2, 1.6)), 0.22)
    axes.set_xlabel(printable(scene.columns[across]), parse_math=False)
    axes.set_ylabel(printable(scene.columns[up]), parse_math=False)
    axes.legend(
        loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False, markerscale=6 / size**0.5
    )
    return axes


def _outline(axes: Axes, boxes: Floats, width: float, opacity: float) -> None:
    corners = boxes[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2)
    edges = to_rgba_array(FILLS)
    fills = edges * (1, 1, 1, opacity)
    shapes = PolyCollection(corners, facecolors=fills, edgecolors=edges, lw=width)  # type: ignore[arg-type]
    shapes.set_rasterized(len(boxes) > MANY)
    axes.add_collection(shapes)


def _panels(cover: CoverView, title: str) -> Axes:
    """Parallel coordinates: a point is a line across the columns, and a rule's ranges are bars."""
    scene, (shown, boxes, counts) = cover.scene, cover.fullest(MOST_PANELS)
    if len(shown) < len(cover.boxes):
        title += f"; the largest {len(shown)}"
    axes = pictures.new_axes(title, (13, 0.6 + 2.6 * max(len(shown), 1)))
    axes.set(xlim=(-0.04, 1.04), ylim=(0, max(len(shown), 1)))
    axes.set_axis_off()
    points, random = scene.unranked(scene.ranks), np.random.default_rng(0)
    drawn = random.permutation(len(points))[:MOST_LINES]
    style = {"ha": "center", "size": 8, "color": INK, "parse_math": False}
    for panel, (box, count) in enumerate(zip(boxes, counts, strict=True)):
        low, high = np.split(box, 2)
        is_held = ((low <= points[drawn]) & (points[drawn] <= high)).all(axis=1)
        is_used = np.isfinite(low) | np.isfinite(high) | (len(low) <= 4)
        used, floor = np.flatnonzero(is_used)[:MOST_AXES], len(shown) - panel - 0.85
        least, most = points[:, used].min(axis=0), points[:, used].max(axis=0)
        rows = np.vstack([low[used], high[used], points[drawn][:, used]]).clip(least, most)
        heights = floor + 0.65 * (rows / 2 - least / 2) / np.where(
            most > least, most / 2 - least / 2, 1
        )
        places = (np.arange(len(used)) + 0.5) / max(len(used), 1)
        xs = (places[:, None] + (-0.02, 0.02)).ravel()
        lines = np.dstack(np.broadcast_arrays(xs, heights[2:].repeat(2, axis=1)))
        is_wanted = scene.is_wanted[drawn]
        for chosen, colour, alpha in (
            (is_wanted & ~is_held, PALE, 0.6),
            (~is_wanted, START, 0.2),
            (is_held, ROUTE, 0.5),
        ):
            axes.add_collection(
                LineCollection(list(lines[chosen]), colors=colour, alpha=alpha, lw=0.6)
            )
        axes.vlines(places, floor, floor + 0.65, INK, lw=0.6)
        axes.vlines(places, heights[0], heights[1], INK, lw=6)
        key = "  (blue: held; grey: other wanted; red: forbidden)" if panel == 0 else ""
        axes.text(
            -0.03,
            floor + 0.73,
            f"box {shown[panel] + 1}: {counted(int(count), 'point')}{key}",
            size=10,
            color=INK,
        )
        for place, column, ends in zip(places, used, heights[:2].T, strict=True):
            name = printable(scene.columns[column])
            axes.text(place, floor - 0.03, name.replace(" ", "\n", len(used) > 7), style, va="top")
            limits = plain_numbers(np.array([low[column], high[column]]))
            for end, value, side in zip(ends, limits, (-1, 1), strict=True):
                if abs(value) < np.inf:
                    spot = {"ha": "left" if side > 0 else "right", "va": "center"}
                    paper = {"fc": "white", "lw": 0, "pad": 1, "alpha": 0.85}
                    axes.text(place + 0.006 * side, end, str(value), style | spot, bbox=paper)
    return axes
