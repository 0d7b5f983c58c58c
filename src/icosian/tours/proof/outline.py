"""A quick bound from a few places that lie far apart.

With the triangle inequality, leaving places out never lengthens a tour. This bound is strong just
where the Held-Karp ascent is slow: for places along a line, or in a few tight clusters.
"""

import numpy as np

from icosian.core.arrays import Integers
from icosian.tours.metrics import TRUE_METRICS
from icosian.tours.problem import Places, tour_length
from icosian.tours.proof.subsets import shortest_order
from icosian.tours.space.kdtree import Space
from icosian.tours.space.scale import REAL_MARGIN

# Each one more doubles the time, which is a few thousandths of a second.
CORNERS = 12


def outline_bound(places: Places, space: Space) -> float:
    """The shortest tour through sites that are each the farthest from those chosen before."""
    if places._metric not in TRUE_METRICS:
        return 0
    sites = np.arange(space.size, dtype=np.int32)

    def costs_from(site: int) -> Integers:
        return space.between(np.full_like(sites, site), sites)

    corners = [int(np.argmax(costs_from(0)))]
    apart = np.full(space.size, np.iinfo(np.int64).max)
    for _ in range(CORNERS - 1):
        apart = np.minimum(apart, costs_from(corners[-1]))
        corners.append(int(np.argmax(apart)))
    members = space.places()[np.unique(corners)]
    return tour_length(places, members[shortest_order(places, members)]) * (1 - REAL_MARGIN)
