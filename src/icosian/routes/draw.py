"""A picture of trails or of a route: its direction, and the stretches that it repeats."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from icosian.core.arrays import Floats, Indices
from icosian.core.wording import counted, value_text
from icosian.files import maps, pictures
from icosian.files.pictures import INK, ROUTE, START
from icosian.routes.answer import NetworkAnswer, Route
from icosian.routes.layout import drawn_shapes
from icosian.routes.problem import is_map, positions
from icosian.routes.shapes import Shapes, distances
from icosian.routes.walks import Walks

REPEATED, UNUSED = "#f2a33a", "#c3c9cf"
TRAILS = [ROUTE, "#2f9e55", "#8e4fc2", "#c9770a", "#0f9fb0", "#c23f8c", "#7a5a3a", "#6f7d12"]
MOST_NUMBERED = 120  # steps
MOST_ARROWS = 900
ARROW_AT = 0.36  # of the way along a step, so that the arrows of a way there and back stand apart


def picture(answer: NetworkAnswer, walks: Walks, extension: str) -> bytes:
    network, is_route = answer.network, isinstance(answer, Route)
    axes = pictures.new_axes(_title(answer))
    if not len(network):
        axes.set(xticks=[], yticks=[])
        return pictures.picture_bytes(axes, extension)
    shapes = _frame(axes, drawn_shapes(network), is_estimated=network._shapes is None)
    times = np.bincount(walks.edges, minlength=len(network))
    width = float(np.clip(45 / np.sqrt(len(network)), 0.3, 1.8))
    _draw_edges(axes, shapes, np.flatnonzero(times == 0), UNUSED, width, "not walked")
    _draw_edges(axes, shapes, np.flatnonzero(times > 1), REPEATED, 3.2 * width, "repeated")
    walk_of = np.searchsorted(walks.starts, np.arange(len(walks.edges)), side="right") - 1
    for number, colour in enumerate(TRAILS):
        edges = np.unique(walks.edges[walk_of % len(TRAILS) == number])
        _draw_edges(axes, shapes, edges, colour, width, "route" if is_route else None)

    if len(walks.edges):
        steps = shapes.along(walks.edges, walks.forward)
        spots = _draw_arrows(axes, steps, np.array(TRAILS)[walk_of % len(TRAILS)], width)
        starts = steps.points[steps.starts[walks.starts]]
        size = 9 if len(starts) == 1 else 3 * width
        axes.plot(*starts.T, "o", color=START, ms=size, mew=0, zorder=5, label="start")
        if len(starts) == 1 and (steps.points[-1] != starts[0]).any():
            axes.plot(*steps.points[-1], "s", color=INK, ms=8, mew=0, zorder=5, label="end")
        if len(walks.edges) <= MOST_NUMBERED:
            _label(axes, answer, walks, shapes, spots)
    pictures.legend(axes)
    return pictures.picture_bytes(axes, extension)


def _title(answer: NetworkAnswer) -> str:
    edges = counted(len(answer.network), "edge")
    if not isinstance(answer, Route):
        return f"{edges} in {counted(int(answer.value or 0), 'trail')}"
    repeated = value_text(answer.repeated or 0, answer.unit)
    return f"{edges}: {pictures.quality(answer)}; {repeated} repeated"


def _frame(axes: Axes, shapes: Shapes, *, is_estimated: bool) -> Shapes:
    """Set the axes' limits and proportions. A map that crosses the date line is moved as one."""
    if shapes.on_earth:
        lon, lat = shapes.points.T
        centre = maps.central_longitude(lon)
        shapes = replace(shapes, points=np.column_stack([maps.near_longitude(lon, centre), lat]))
        pictures.fit_limits(axes, shapes.points)
        maps.draw_globe(axes, centre, coasts=True)
        return shapes
    pictures.fit_limits(axes, shapes.points)
    axes.set_aspect("equal")
    if is_estimated:
        axes.set(xticks=[], yticks=[])
        axes.set_xlabel("Positions are estimated from the edges.", color=INK)
    return shapes


def _draw_edges(
    axes: Axes, shapes: Shapes, edges: Indices, colour: str, width: float, label: str | None
) -> None:
    if len(edges):
        chosen = shapes.along(edges, np.ones(len(edges), dtype=bool))
        line = np.insert(chosen.points, chosen.starts[1:-1], np.nan, axis=0)
        axes.plot(*line.T, color=colour, linewidth=width, solid_capstyle="round", label=label)


def _draw_arrows(axes: Axes, steps: Shapes, colours: np.ndarray, width: float) -> Floats:
    """An arrowhead on each step, or on the longest ones. Gives where each step's would be."""
    travelled = np.append(0, np.cumsum(distances(steps.points[:-1], steps.points[1:], False)))
    begin, end = travelled[steps.starts[:-1]], travelled[steps.starts[1:] - 1]
    goal = begin + ARROW_AT * (end - begin)
    after = np.searchsorted(travelled, goal, side="right").clip(max=steps.starts[1:] - 1)
    spots = np.column_stack([np.interp(goal, travelled, axis) for axis in steps.points.T])
    headings = (steps.points[after] - steps.points[after - 1]) * (1, axes.get_aspect())

    # One to each cell of a grid, so that arrows do not bury a town's centre.
    low, high = steps.points.min(axis=0), steps.points.max(axis=0)
    cells = (spots - low) // ((high - low).max() / np.sqrt(4 * MOST_ARROWS) or 1)
    longest = np.argsort(begin - end, kind="stable")[: np.count_nonzero(end > begin)]
    if len(longest) > MOST_NUMBERED:
        longest = longest[np.unique(cells[longest], axis=0, return_index=True)[1]]
    across, up = (headings[longest] / np.hypot(*headings[longest].T)[:, None].clip(1e-300)).T
    size = 4 + 3.5 * width  # in points
    if len(longest):
        axes.quiver(
            *spots[longest].T,
            across,
            up,
            color=colours[longest].tolist(),
            units="inches",
            scale_units="inches",
            scale=72 / size,
            width=size / 72 / 5,
            headwidth=4,
            headlength=5,
            headaxislength=4,
            pivot="middle",
            zorder=4,
        )
    return spots


def _label(axes: Axes, answer: NetworkAnswer, walks: Walks, shapes: Shapes, spots: Floats) -> None:
    """The number of each step at its arrow, and the names of the vertices."""
    numbers = defaultdict(list)
    for step, way in enumerate(zip(walks.edges.tolist(), walks.forward.tolist(), strict=True)):
        numbers[way].append(step)
    points = spots[[steps[0] for steps in numbers.values()]]
    labels = [", ".join(str(step + 1) for step in steps) for steps in numbers.values()]
    colours = [ROUTE if isinstance(answer, Route) else "#66727d"] * len(labels)
    network = answer.network
    if not is_map(network) and len(network.vertices) <= MOST_NUMBERED:
        places = positions(network, shapes)
        shown = np.flatnonzero(~np.isnan(places[:, 0]))
        axes.plot(*places[shown].T, "o", color=INK, ms=4.5, mew=0, zorder=4)
        points = np.vstack([places[shown], points])
        labels = [str(network.vertices[vertex]) for vertex in shown] + labels
        colours = [INK] * len(shown) + colours
    pictures.label_points(axes, points, labels, size=10 if len(labels) < 60 else 8, colours=colours)
