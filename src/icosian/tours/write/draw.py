"""A picture of a tour."""

import numpy as np
from matplotlib.axes import Axes

from icosian.core.answer import Answer
from icosian.core.arrays import Floats, Indices
from icosian.core.wording import counted
from icosian.geo import great_circles as globe
from icosian.geo.polylines import Polylines
from icosian.places.metrics import Metric
from icosian.places.model import PlacesData
from icosian.render import basemap as maps
from icosian.render import pictures
from icosian.render.pictures import INK, ROUTE, START
from icosian.tours.model import TourSolution
from icosian.tours.write.figures import further_facts
from icosian.tours.write.geometry import (
    TourGeometry,
    geometry_of,
    is_on_earth,
    stop_names,
    streets_around,
)

MOST_LABELS = 300
MOST_DOTS = 5000


def picture(
    answer: Answer, solution: TourSolution, extension: str, units: str | None = None
) -> bytes:
    places, order = solution.places, solution.order
    geometry = geometry_of(solution)
    facts = further_facts(answer, solution, units)
    title = f"{counted(len(order), 'place')}: {pictures.quality(answer, units)}"
    if facts:
        title += "\n" + "; ".join(f"{name} {text}" for name, text in facts.items())
    axes = pictures.new_axes(title)
    stops = (_draw_on_sphere if geometry.on_sphere else _draw_on_plane)(axes, places, geometry)
    if not solution.closed and len(order) > 1:
        axes.plot(*stops[-1], "s", color=INK, markersize=6, markeredgewidth=0)
    if geometry.note:
        axes.set_xlabel(geometry.note, color=INK)
    if len(order) <= (MOST_LABELS if places.names else MOST_LABELS // 3):
        size = 9 if len(order) <= 60 else 6
        pictures.label_points(axes, stops, _labels(places, order), size)
    return pictures.picture_bytes(axes, extension)


def _draw_on_plane(axes: Axes, places: PlacesData, geometry: TourGeometry) -> Floats:
    """Draw the tour, and return the positions at which its stops were drawn."""
    if geometry.legs:
        _draw_direction(axes, geometry.legs.line(0))
    _draw_route(axes, np.vstack([geometry.stops, geometry.legs.points[-1:]]), geometry.stops)
    axes.set_aspect("equal")
    if places.metric is Metric.MATRIX:
        axes.set(xticks=[], yticks=[])
    return geometry.stops


def _draw_on_sphere(axes: Axes, places: PlacesData, geometry: TourGeometry) -> Floats:
    """Draw the tour, and return the positions at which its stops were drawn."""
    legs = globe.great_circles(geometry.legs or Polylines.of([geometry.stops]))
    centre = globe.best_centre(geometry.stops, legs.points)
    stops = globe.near_longitude(geometry.stops, centre)
    if streets := globe.unwrapped(streets_around(places, geometry), centre):
        axes.plot(*streets.with_gaps().T, color=maps.STREET, linewidth=0.5, zorder=1)
    _draw_direction(axes, Polylines.of(globe.cut_open(legs.line(0), centre)).with_gaps())
    _draw_route(axes, Polylines.of(globe.cut_open(legs.points, centre)).with_gaps(), stops)
    maps.draw_globe(axes, centre, coasts=is_on_earth(places))
    return stops


def _draw_route(axes: Axes, line: Floats, stops: Floats) -> None:
    width = float(np.clip(40 / np.sqrt(len(stops)), 0.4, 1.5))
    axes.plot(*line.T, color=ROUTE, linewidth=width, solid_joinstyle="round", zorder=1.5)
    if len(stops) <= MOST_DOTS:
        axes.plot(*stops.T, "o", color=INK, markersize=2.2 * width, markeredgewidth=0)
    axes.plot(*stops[0], "o", color=START, markersize=6, markeredgewidth=0)
    pictures.fit_limits(axes, np.vstack([line, stops]))


def _draw_direction(axes: Axes, leg: Floats) -> None:
    """Colour the first leg, with an arrowhead halfway along it."""
    axes.plot(*leg.T, color=START, linewidth=1.5)
    travelled = np.cumsum(np.nan_to_num(np.hypot(*np.diff(leg, axis=0).T)))
    if travelled.any():
        middle = np.searchsorted(travelled, travelled[-1] / 2)
        before, after = leg[middle], leg[middle + 1]
        arrow = {"arrowstyle": "-|>", "color": START, "shrinkA": 0, "shrinkB": 0}
        arrow["mutation_scale"] = 18
        axes.annotate("", tuple(0.4 * before + 0.6 * after), tuple(before), arrowprops=arrow)


def _labels(places: PlacesData, order: Indices) -> list[str]:
    if not places.roads:
        return [places.name_of(place) for place in order.tolist()]
    # Legs share streets, so the line alone does not show the order.
    return [f"{number}. {name}" for number, name in enumerate(stop_names(places, order), 1)]
