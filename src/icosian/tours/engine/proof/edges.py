"""The edges that a shorter tour could use, and the bounds that duals give over all of them.

Any weights on the sites, and any that are not negative on the cuts, give a true bound: what the
degree equations and the cuts are worth, plus every negative reduced cost. It is worked out here in
integers, so errors in the linear program can weaken a bound, but never make it false.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from icosian.core.arrays import Flags, Indices, Integers, exact_dot
from icosian.core.meter import Meter
from icosian.tours.engine.proof.cuts.pool import Pool
from icosian.tours.engine.proof.pricing import Prices
from icosian.tours.engine.space.kdtree import Space

# At most this many edges of one site join the linear program at once. More save rounds, but most
# of them are never used.
WANTED_PER_SITE = 3
# The edges are listed once no site has more than this many.
LISTED_PER_SITE = 150

Fixed = Mapping[int, bool]  # for some edges, whether the tour uses them


class Duals(NamedTuple):
    sites: Integers  # the weight of each
    cuts: Indices  # numbers in the pool
    weights: Integers  # of those cuts
    is_ray: bool = False  # With all costs 0 they give a bound above 0, so there is no tour.


class Priced(NamedTuple):
    bound: int
    wanted: Integers  # edges with a negative reduced cost


class Edges:
    """Sites are numbered by their stop along `tour`. Edge (a, b), with a < b, is `a * size + b`."""

    def __init__(self, space: Space, tour: Indices, pool: Pool, meter: Meter) -> None:
        self.size, self.sites = space.size, tour
        self._space, self._pool, self._meter = space, pool, meter
        stops = np.argsort(tour).astype(np.int32)
        self.pinned = np.sort(self.joining(*stops[space.pins].T))  # in every tour
        self.listed: Integers | None = None  # sorted; None stands for all
        self._listed_costs = np.zeros(0, dtype=np.int64)

    def joining(self, a: Indices, b: Indices) -> Integers:
        return np.minimum(a, b).astype(np.int64) * self.size + np.maximum(a, b)

    def ends(self, edges: Integers) -> tuple[Indices, Indices]:
        tails, heads = np.divmod(edges, self.size)
        return tails.astype(np.int32), heads.astype(np.int32)

    def costs(self, edges: Integers) -> Integers:
        tails, heads = self.ends(edges)
        return self._space.between(self.sites[tails], self.sites[heads])

    def are_left(self, edges: Integers) -> Flags:
        if self.listed is None:
            return np.ones(len(edges), dtype=bool)
        return np.searchsorted(self.listed, edges) < np.searchsorted(self.listed, edges, "right")

    def price(self, duals: Duals, fixed: Fixed) -> Priced | None:
        """The bound on tours over the edges that are left. None if the clock ran out."""
        prices, has_costs = self._prices(duals), not duals.is_ray
        if self.listed is None:
            space = self._space if has_costs else None
            found = prices.scan(space, self.sites, 0, WANTED_PER_SITE + len(fixed), self._meter)
            if found is None:
                return None
            deficit, wanted = found.deficit, self.joining(found.tails, found.heads)
            if deficit <= -(2**62):  # It has stopped counting.
                return Priced(0, wanted)
        else:
            reduced = self._reduced(prices, self.listed, self._listed_costs * has_costs)
            deficit, wanted = sum(reduced[reduced < 0].tolist()), self.listed[reduced < 0]

        edges = np.array(sorted(fixed), dtype=np.int64)
        edges = edges[self.are_left(edges)]
        reduced = self._reduced(prices, edges, self.costs(edges) * has_costs)
        for edge, cost in zip(edges.tolist(), reduced.tolist(), strict=True):
            deficit += cost * fixed[edge] - min(cost, 0)
        if len(self.pinned):
            reduced = self._reduced(prices, self.pinned, np.zeros_like(self.pinned))
            deficit += sum(reduced[reduced > 0].tolist())
        worth = 2 * sum(duals.sites.tolist())
        worth += exact_dot(duals.weights, self._pool.sides(duals.cuts))
        return Priced(worth + deficit, wanted)

    def narrow(self, duals: Duals, gap: int) -> bool:
        """Rule out each edge that would lift the duals' bound by `gap`. False if too many stay."""
        prices = self._prices(duals)
        if self.listed is not None:
            left = self.listed[self._reduced(prices, self.listed, self._listed_costs) < gap]
        else:
            found = prices.scan(self._space, self.sites, gap, LISTED_PER_SITE, self._meter)
            if found is None or not found.is_all:
                return False
            left = self.joining(found.tails, found.heads)
        left = np.union1d(left, self.pinned)
        self.listed, self._listed_costs = left, self.costs(left)
        return True

    def _prices(self, duals: Duals) -> Prices:
        return Prices(self._pool, duals.sites, duals.cuts, duals.weights)

    def _reduced(self, prices: Prices, edges: Integers, costs: Integers) -> Integers:
        self._meter.add(len(edges) + self.size)
        return prices.of(*self.ends(edges), costs)
