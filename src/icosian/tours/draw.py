"""A picture of a tour."""

import numpy as np
from matplotlib.axes import Axes

from icosian.core.arrays import Floats
from icosian.core.wording import counted
from icosian.files import maps, pictures
from icosian.files.pictures import ROUTE, START
from icosian.tours.answer import Tour
from icosian.tours.metrics import Metric, geo_degrees, unit_vectors
from icosian.tours.problem import Places, name_of

MOST_LABELS = 300
MOST_DOTS = 5000
LANDMARKS = 200


def picture(tour: Tour, extension: str) -> bytes:
    places, order = tour.places, np.array(tour.order)
    closed = np.append(order, order[0])
    axes = pictures.new_axes(f"{counted(len(order), 'place')}: {pictures.quality(tour)}")
    if places._metric in (Metric.SPHERE, Metric.GEO):
        degrees = places._data if places._metric is Metric.SPHERE else geo_degrees(places._data)
        centre = maps.central_longitude(degrees[:, 1])
        points = np.column_stack([maps.near_longitude(degrees[:, 1], centre), degrees[:, 0]])
        vectors = unit_vectors(degrees)
        _draw_route(axes, maps.great_circles(vectors[closed], centre), points[order])
        first_leg = maps.great_circles(vectors[closed[:2]], centre)
        maps.draw_globe(axes, centre, coasts=places.unit == "km")
    else:
        points = _matrix_points(places) if places._metric is Metric.MATRIX else places._data[:, :2]
        _draw_route(axes, points[closed], points[order])
        first_leg = points[closed[:2]]
        axes.set_aspect("equal")
        if places._metric is Metric.MATRIX:
            axes.set(xticks=[], yticks=[])
            if places._source.layout is None:
                axes.set_xlabel("Positions are estimated from the costs.", color=pictures.INK)
    _draw_direction(axes, first_leg)
    if len(order) <= (MOST_LABELS if places.names else MOST_LABELS // 3):
        names = [name_of(places, place) for place in tour.order]
        pictures.label_points(axes, points[order], names, size=9 if len(order) <= 60 else 6)
    return pictures.picture_bytes(axes, extension)


def _draw_route(axes: Axes, line: Floats, stops: Floats) -> None:
    width = float(np.clip(40 / np.sqrt(len(stops)), 0.4, 1.5))
    axes.plot(*line.T, color=ROUTE, linewidth=width, solid_joinstyle="round")
    if len(stops) <= MOST_DOTS:
        axes.plot(*stops.T, "o", color=pictures.INK, markersize=2.2 * width, markeredgewidth=0)
    axes.plot(*stops[0], "o", color=START, markersize=6, markeredgewidth=0)
    pictures.fit_limits(axes, line)


def _draw_direction(axes: Axes, leg: Floats) -> None:
    """Colour the first leg, with an arrowhead halfway along it."""
    axes.plot(*leg.T, color=START, linewidth=1.5)
    before, after = leg[len(leg) // 2 - 1], leg[len(leg) // 2]
    if np.isfinite(after - before).all() and (after != before).any():
        arrow = {"arrowstyle": "-|>", "color": START, "shrinkA": 0, "shrinkB": 0}
        arrow["mutation_scale"] = 18
        axes.annotate("", tuple(0.4 * before + 0.6 * after), tuple(before), arrowprops=arrow)


def _matrix_points(places: Places) -> Floats:
    """The file's own layout, or one that is estimated from the costs."""
    if places._source.layout is not None:
        return places._source.layout
    landmarks = np.linspace(0, len(places) - 1, min(len(places), LANDMARKS)).astype(np.int64)
    return pictures.estimated_positions(places._data[:, landmarks], landmarks)
