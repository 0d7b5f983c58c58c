"""The shortest tour by dynamic programming over subsets (Bellman, 1962; Held and Karp, 1962)."""

import numpy as np

from icosian.core.arrays import Indices
from icosian.tours.space.kdtree import Space

# O(2^n n^2) time whatever the costs, which is a few hundredths of a second at this size.
MOST_SITES = 16
_NO_PATH = 2**62


def shortest_order(space: Space) -> Indices:
    """An optimal order of the sites. The last site is home, and the others are the bits of a set."""
    home = space.size - 1
    tails, heads = np.divmod(np.arange(space.size**2, dtype=np.int32), np.int32(space.size))
    costs = space.between(tails, heads).reshape(space.size, space.size)

    # paths[visited, last] is the shortest path from home through `visited` that ends at `last`.
    sets = np.arange(1 << home)
    paths = np.full((len(sets), home), _NO_PATH, dtype=np.int64)
    paths[1 << np.arange(home), np.arange(home)] = costs[home, :home]
    for count in range(2, home + 1):
        layer = sets[np.bitwise_count(sets) == count]
        for last in range(home):
            visited = layer[layer >> last & 1 == 1]
            paths[visited, last] = (paths[visited ^ 1 << last] + costs[:home, last]).min(axis=1)

    order, left = [home], len(sets) - 1
    while left:
        order.append(int(np.argmin(paths[left] + costs[:home, order[-1]])))
        left ^= 1 << order[-1]
    return np.array(order, dtype=np.int32)
