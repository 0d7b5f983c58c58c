"""From the user's distances to the kernels' 64-bit integers, and from a bound on those back."""

import math
from fractions import Fraction

import numpy as np

from icosian.core.arrays import Floats
from icosian.geo.sphere import unit_vectors
from icosian.places.metrics import GEO_RADIUS, Metric, geo_radians
from icosian.places.model import PlacesData
from icosian.tours.model import Circuit

# A tour stays below 2**59, which leaves a bound room to add penalties of twice the dearest edge.
TOUR_BITS = 59
# A kernel's real distance and NumPy's differ by a few parts in 10**16. This covers that amply.
REAL_MARGIN = 1e-13
# With real costs, branching sets aside tours that could be shorter by no more than this part. It is
# well inside the promised tolerance, so that a proved bound prints like its value.
PRUNING_TOLERANCE = 1e-9
# A scale is given up once its ceiling is this many times the length of a known tour.
COARSE = 256
# Below this scale, whole costs take any finer one: rounding could keep a bound one short.
AMPLE_SCALE = 2**16
# Until a tour is known, a missing link costs this many times what no tour can. More keeps small
# shares of such links out of the linear program, but leaves fewer bits for the other costs.
MISSING = 64


class Costs:
    """The circuit's distances, cut off at `ceiling`, times `scale`, rounded down.

    An edge that is dearer than a known tour is in no better one, so the ceiling loses nothing. It
    keeps a matrix that marks bad links with 10**18 from squeezing its real costs to zero, and it
    gives missing links a cost. The scale is a power of two, so that multiplying by it is exact.
    """

    def __init__(self, circuit: Circuit, known_length: float) -> None:
        self.circuit, self.metric, self.whole = circuit, circuit.metric, circuit.whole
        self.radius = circuit.places.radius
        self.points, self.table = _geometry(circuit)
        self.ceiling = 2.0 * known_length
        self._lacks_tour = not circuit.is_complete and known_length == math.inf
        if circuit.is_complete:
            self.ceiling = min(self.ceiling, _beyond_all(circuit.places))
        elif self._lacks_tour:
            self.ceiling = MISSING * (2.0 * circuit.longest or 1)
        exponent = TOUR_BITS - math.frexp(self.ceiling * circuit.size)[1]
        self.scale = 2.0 ** min(exponent, 1000)

    @property
    def dearest(self) -> int:
        """No cost is above this."""
        return int(self.ceiling * self.scale)

    def too_coarse_for(self, known_length: float) -> bool:
        if self._lacks_tour:
            return known_length < math.inf
        is_short = self.whole and self.scale < AMPLE_SCALE
        return known_length * (4 if is_short else COARSE) < self.ceiling

    def true_bound(self, bound: int) -> float:
        """What a bound on the integer costs of all tours says of their real lengths."""
        exact = max(bound, 0) / Fraction(self.scale)
        return math.ceil(exact) if self.whole else float(exact) * (1 - REAL_MARGIN)

    def cutoff(self, length: int) -> int:
        """The least bound that proves optimal a tour of this integer length, or that none is."""
        if self._lacks_tour and length >= self.dearest:
            return self.dearest // MISSING
        if self.whole:
            return length - max(int(self.scale), 1) + 1
        return length - int(length * PRUNING_TOLERANCE)


def _beyond_all(places: PlacesData) -> float:
    """A distance that no edge exceeds."""
    match places.metric:
        case Metric.MATRIX:
            return float(places.array.max())
        case Metric.SPHERE:
            return 4 * places.radius
        case Metric.GEO:
            return 4 * GEO_RADIUS
    stretch = 100 if places.metric in (Metric.XRAY1, Metric.XRAY2) else 1
    return 2 * stretch * sum(float(np.ptp(axis)) for axis in places.array.T) + places.is_whole


def _geometry(circuit: Circuit) -> tuple[Floats, Floats]:
    """Points for the k-d tree, and the table that `metric.pxd` looks distances up in."""
    points = table = circuit.table
    match circuit.metric:
        case Metric.MATRIX:
            return np.zeros((circuit.size, 1)), table
        case Metric.SPHERE:
            points = unit_vectors(table)
        case Metric.GEO:
            table = geo_radians(table)
            points = unit_vectors(np.degrees(table))
    # Regions need a hub to lie somewhere.
    return points if len(points) == circuit.size else np.vstack([points, points[:1]]), table
