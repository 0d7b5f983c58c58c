"""Where to draw the places of a matrix."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from icosian.core.arrays import Floats, Indices, Integers
from icosian.render.pictures import estimated_positions

LANDMARKS = 200
NEIGHBOURS = 8  # the links of each place over which a way round a missing link is sought


def estimated_points(costs: Floats, order: Indices) -> Floats:
    """Points whose distances are like the costs, each in its cheaper direction."""
    landmarks = np.linspace(0, len(costs) - 1, min(len(costs), LANDMARKS)).astype(np.int64)
    apart = np.minimum(costs[:, landmarks], costs[landmarks].T)
    # A link that costs more than the whole trip is as good as missing, and would flatten the rest.
    is_missing = apart > costs[order[:-1], order[1:]].sum()
    if is_missing.any():
        apart[is_missing] = _ways_round(costs, order, landmarks)[is_missing]
    return estimated_positions(apart, landmarks)


def _ways_round(costs: Floats, order: Indices, landmarks: Integers) -> Floats:
    """From each place to each landmark, over cheap links and the trip, which connects them all."""
    count = min(NEIGHBOURS + 1, len(costs))
    nearest = np.concatenate([np.argpartition(row, count - 1)[:count].copy() for row in costs])
    cheap = [np.repeat(np.arange(len(costs)), count), nearest]
    tails, heads = np.unique(np.hstack([cheap, [order[:-1], order[1:]]]), axis=1)
    links = csr_array((costs[tails, heads], (tails, heads)), shape=costs.shape)
    lengths: Floats = dijkstra(links, directed=False, indices=landmarks).T
    return lengths
