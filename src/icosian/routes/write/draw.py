"""A picture of trails or of a route: its direction, and the stretches that it repeats."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from scipy.spatial import KDTree

from icosian.core.answer import Answer
from icosian.core.arrays import Flags, Floats
from icosian.core.wording import counted
from icosian.geo import great_circles as globe
from icosian.geo.polylines import Polylines
from icosian.geo.units import quantity_text
from icosian.render import basemap as maps
from icosian.render import pictures
from icosian.render.colours import DISTINCT
from icosian.render.pictures import INK, START
from icosian.routes.model import NetworkData, Walks, positions, repeated_length
from icosian.routes.write.cues import cue_starts
from icosian.routes.write.layout import drawn_lines

REPEATED, UNUSED = "#ffb23e", "#c3c9cf"
TRAILS = DISTINCT[:8]
MOST_NUMBERED = 200  # With up to this many steps, the picture shows the numbers of the cues.
MOST_NAMED = 30  # With up to this many steps, it shows the names of the edges too.
MOST_ARROWS = 20_000
ARROW_AT = 0.3  # of the way along a step, so that the arrows of a way there and back stand apart


def picture(
    answer: Answer, network: NetworkData, walks: Walks, extension: str, units: str | None = None
) -> bytes:
    is_route = answer.problem == "route"
    is_small = len(walks.edges) <= MOST_NUMBERED
    side = float(np.clip(4.5 * len(walks.edges) ** 0.2, 13, 26))  # in inches
    axes = pictures.new_axes(_title(answer, network, walks, units), (side, side))
    if not len(network):
        axes.set(xticks=[], yticks=[])
        return pictures.picture_bytes(axes, extension)
    times = np.bincount(walks.edges, minlength=len(network))
    # What a map leaves out can be far larger than the route.
    framed = times > 0 if network.is_map and times.any() else times >= 0
    lines = _frame(axes, network, framed, room=0.09 if is_small else 0.02)
    usual = np.median(_on_paper(axes, lines.chosen(framed)).lengths())
    width = float(np.clip(usual / 18, 1 if is_small else 0.35, 2))
    _draw_edges(axes, lines.chosen(times == 0), UNUSED, width, "not walked")
    _draw_edges(axes, lines.chosen(times > 1), REPEATED, 1 + 3.2 * width, "repeated")
    walk_of = np.searchsorted(walks.starts, np.arange(len(walks.edges)), side="right") - 1
    for number, colour in enumerate(TRAILS):
        used = np.bincount(walks.edges[walk_of % len(TRAILS) == number], minlength=len(network))
        _draw_edges(axes, lines.chosen(used > 0), colour, width, "route" if is_route else None)

    if len(walks.edges):
        steps = lines.along(walks.edges, walks.forward)
        colours = np.array(TRAILS)[walk_of % len(TRAILS)]
        _draw_arrows(axes, steps, np.full(len(colours), INK) if is_route else colours, width)
        starts = steps.points[steps.starts[walks.starts]]
        size = 11 if len(starts) == 1 else 1 + 4 * width
        axes.plot(*starts.T, "o", color=START, ms=size, mew=0, zorder=5, label="start")
        if len(starts) == 1 and (steps.points[-1] != starts[0]).any():
            axes.plot(*steps.points[-1], "s", color=INK, ms=9, mew=0, zorder=5, label="end")
        if is_small:
            _label(axes, network, walks, lines, colours.tolist(), size=5 + 3 * width)
    pictures.legend(axes)
    return pictures.picture_bytes(axes, extension)


def _title(answer: Answer, network: NetworkData, walks: Walks, units: str | None) -> str:
    edges = counted(len(network), "edge")
    if answer.problem == "trail":
        return f"{edges} in {counted(int(answer.value or 0), 'trail')}, {answer.status.value}"
    repeated = quantity_text(repeated_length(network, walks), answer.unit, units)
    return f"{edges}: {pictures.quality(answer, units)}; repeats add {repeated}"


def _frame(axes: Axes, network: NetworkData, framed: Flags, room: float) -> Polylines:
    """Set the axes' limits and proportions. A map that crosses the date line is moved as one."""
    lines = drawn_lines(network)
    if lines.on_earth:
        centre = globe.central_longitude(lines.points[:, 0])
        lines = replace(lines, points=globe.near_longitude(lines.points, centre))
        pictures.fit_limits(axes, lines.chosen(framed).points, room)
        maps.draw_globe(axes, centre, coasts=True)
    else:
        pictures.fit_limits(axes, lines.chosen(framed).points, room)
        axes.set_aspect("equal")
    if network.lines is None:
        axes.set(xticks=[], yticks=[])
        axes.set_xlabel("Positions are estimated from the edges.", color=INK)
    axes.apply_aspect()
    return lines


def _on_paper(axes: Axes, lines: Polylines) -> Polylines:
    """The lines measured in points, which are the unit of line widths."""
    points = axes.transData.transform(lines.points) * 72 / axes.figure.dpi
    return Polylines(points, lines.starts, on_earth=False)


def _part_way(lines: Polylines, share: float) -> Floats:
    """The point that lies this share of the way along each line."""
    travelled = np.append(0, np.cumsum(np.hypot(*np.diff(lines.points, axis=0).T)))
    begin, end = travelled[lines.starts[:-1]], travelled[lines.starts[1:] - 1]
    goal = begin + share * (end - begin)
    return np.column_stack([np.interp(goal, travelled, axis) for axis in lines.points.T])


def _draw_edges(axes: Axes, lines: Polylines, colour: str, width: float, label: str | None) -> None:
    if len(lines.points):
        xs, ys = lines.with_gaps().T
        axes.plot(xs, ys, color=colour, linewidth=width, solid_capstyle="round", label=label)


def _draw_arrows(axes: Axes, steps: Polylines, colours: np.ndarray, width: float) -> None:
    """An arrowhead on each step that has room for one, the longest steps first."""
    size = 2.5 + 4.5 * width  # in points
    spots = _part_way(steps, ARROW_AT)
    ahead = _on_paper(
        axes, Polylines.straight(spots, _part_way(steps, ARROW_AT + 0.01), on_earth=False)
    )
    places, headings = ahead.points[0::2], ahead.points[1::2] - ahead.points[0::2]
    lengths = _on_paper(axes, steps).lengths()
    has_room = (lengths > size) & headings.any(axis=1)
    tree, shown = KDTree(places), []
    for step in np.argsort(-lengths, kind="stable")[:MOST_ARROWS].tolist():
        if has_room[step]:
            shown.append(step)
            has_room[tree.query_ball_point(places[step], max(size, 8))] = False
    if shown:
        across, up = headings[shown].T / np.hypot(*headings[shown].T)
        axes.quiver(
            *spots[shown].T,
            across,
            up,
            color=colours[shown].tolist(),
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


def _label(
    axes: Axes,
    network: NetworkData,
    walks: Walks,
    lines: Polylines,
    colours: list[str],
    size: float,
) -> None:
    """The numbers of the cue sheet, each at its first arrow, and the names of the vertices."""
    cues = np.flatnonzero(cue_starts(network, walks))
    firsts = np.searchsorted(cues, walks.starts)
    numbers, steps = defaultdict(list), {}
    for cue, step in enumerate(cues.tolist()):
        way = (int(walks.edges[step]), bool(walks.forward[step]))
        numbers[way].append(str(cue - firsts[firsts <= cue][-1] + 1))
        steps[way] = step
    labels = [", ".join(one) for one in numbers.values()]
    if network.names and len(walks.edges) <= MOST_NAMED and not network.is_map:
        names = dict(enumerate(network.names))
        edges = (edge for edge, _ in numbers)
        labels = [f"{a} {names.pop(b, '')}".strip() for a, b in zip(labels, edges, strict=True)]
    walked = lines.along(walks.edges, walks.forward)
    points = _part_way(walked, ARROW_AT)[list(steps.values())]
    colours = [colours[step] for step in steps.values()]
    if not network.is_map and len(network.vertices) <= MOST_NUMBERED / 4:
        places = positions(network, lines)
        shown = np.flatnonzero(~np.isnan(places[:, 0]))
        axes.plot(*places[shown].T, "o", color=INK, ms=5, mew=0, zorder=4)
        points = np.vstack([places[shown], points])
        labels = [str(network.vertices[vertex]) for vertex in shown] + labels
        colours = [INK] * len(shown) + colours
    on_route = np.vstack([_part_way(walked, share) for share in np.linspace(0, 1, 80)])
    pictures.label_points(
        axes, points, labels, min(size, 11 if len(labels) < 60 else 8), colours, on_route
    )
