"""How far and how long each leg of a trip is, whichever of the two is its cost."""

from dataclasses import dataclass

import numpy as np

from icosian.core.arrays import Floats, Indices
from icosian.places.model import PlacesData


@dataclass(frozen=True, eq=False)
class LegMeasures:
    """An item for each leg. What the places do not know is None."""

    distances: Floats | None  # in the places' `distance_unit`
    durations: Floats | None  # in seconds
    lines: list[Floats] | None  # rows of (lon, lat), along streets

    def arrivals(self, departure: float) -> Floats:
        """When each leg ends, with no time spent at the stops. The durations must be known."""
        assert self.durations is not None
        return departure + np.cumsum(self.durations)


def measure_legs(places: PlacesData, stops: Indices) -> LegMeasures:
    """The legs from each of these places to the next. Along streets, each takes a search."""
    tails, heads = stops[:-1], stops[1:]
    costs, is_time = places.costs(tails, heads), places.unit == "s"
    other = None if places.other_costs is None else places.other_costs[tails, heads]
    lines = None
    if places.roads:
        paths = places.roads.legs(stops)
        lines = [path.line for path in paths]
        if places.has_durations:
            other = np.array([path.km if is_time else path.seconds for path in paths], np.float64)
    return LegMeasures(other, costs, lines) if is_time else LegMeasures(costs, other, lines)
