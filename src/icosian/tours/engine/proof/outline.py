"""A quick bound from a few places that lie far apart.

With the triangle inequality, leaving places out never lengthens a tour. This bound is strong just
where the Held-Karp ascent is slow: for places along a line, or in a few tight clusters.
"""

import numpy as np

from icosian.core.arrays import Indices, Integers
from icosian.places.metrics import TRUE_METRICS
from icosian.tours.engine.proof.subsets import shortest_cycle
from icosian.tours.engine.space.kdtree import Space

# Each one more doubles the time, which is a few thousandths of a second.
CORNERS = 12


def outline(space: Space) -> Indices | None:
    """The shortest tour through sites that are each the farthest from those chosen before."""
    circuit = space.costs.circuit
    if circuit.metric not in TRUE_METRICS or len(circuit.special) > CORNERS:
        return None
    sites = np.arange(space.size, dtype=np.int32)

    def costs_from(site: int) -> Integers:
        return space.between(np.full_like(sites, site), sites)

    corners = [int(np.argmax(costs_from(space.size - 1)))]
    apart = np.full(space.size, np.iinfo(np.int64).max)
    for _ in range(CORNERS - 1 - len(circuit.special)):
        apart = np.minimum(apart, costs_from(corners[-1]))
        corners.append(int(np.argmax(apart)))
    members = np.union1d(space.places()[corners], circuit.special)
    return shortest_cycle(circuit, members)
