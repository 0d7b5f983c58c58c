"""The shortest tour by dynamic programming over subsets (Bellman, 1962; Held and Karp, 1962)."""

import numpy as np

from icosian.core.arrays import Indices
from icosian.tours.problem import Places, costs_between

# O(2^n n^2) time whatever the costs, which is a few hundredths of a second at this size.
MOST_SITES = 16


def shortest_order(places: Places, members: Indices) -> Indices:
    """An optimal order of these places, as positions in `members`.

    Whole costs are added exactly, however large; real ones lose a few parts in 10**16. The last
    member is home, and the others are the bits of a set.
    """
    size, home = len(members), len(members) - 1
    flat = costs_between(places, np.repeat(members, size), np.tile(members, size))
    no_path = 2 * size * max(flat) + 1
    kind = object if places._whole and no_path >= 2**52 else np.float64
    costs = np.array(flat, dtype=kind).reshape(size, size)

    # paths[visited, last] is the shortest path from home through `visited` that ends at `last`.
    sets = np.arange(1 << home)
    paths = np.full((len(sets), home), no_path, dtype=kind)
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
