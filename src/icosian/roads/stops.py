"""`StopsOnStreets`: what places keep of their map, to draw and export the way between them."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from icosian.core.arrays import Floats, Indices
from icosian.core.frozen import Frozen
from icosian.roads.cut import cut_at
from icosian.roads.shortest import Arcs
from icosian.roads.snap import Snaps
from icosian.roads.streets import Streets
from icosian.routes.shapes import Shapes


class StopsOnStreets(Frozen):
    """The `Roads` of `tours.problem`. Its `km` is the places' own matrix, not a copy."""

    degrees: Floats
    digest: str
    km: Floats
    warnings: tuple[str, ...]  # those of the places' warnings that are about this map
    _points: Floats  # where each stop meets its street
    _junctions: Indices
    _shapes: Shapes
    _arcs: Arcs

    def __init__(
        self, degrees: Floats, streets: Streets, snaps: Snaps, digest: str, warnings: list[str]
    ) -> None:
        streets, junctions = cut_at(streets, snaps)
        arcs = Arcs(streets)
        self.__setstate__(
            {
                "degrees": degrees,
                "digest": digest,
                "warnings": tuple(warnings),
                "_points": snaps.points,
                "_junctions": junctions,
                "_shapes": streets.shapes,
                "_arcs": arcs,
            }
        )
        # Still writeable: `Places` evens out its rounding, and then freezes it.
        self.__dict__["km"] = arcs.matrix(junctions)

    def paths(self, stops: Indices) -> list[Floats]:
        """Each has at least two points, which are the same if the stops meet the street at one."""
        return [self._path(a, b) for a, b in pairwise(np.asarray(stops).tolist())]

    def streets(self) -> list[Floats]:
        return replace(self._shapes, points=self._shapes.points.copy()).lines()

    def _path(self, a: int, b: int) -> Floats:
        edges, forward = self._arcs.way(self._junctions[a], self._junctions[b], self.km[a, b])
        line = self._shapes.along(edges, forward).joined()
        return line if len(line) > 1 else self._points[[a, a]]
