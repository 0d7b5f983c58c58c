"""The best mixed or rural route so far, and the search for a better one."""

import math

import numpy as np

from icosian.core.arrays import Flags, Floats, Integers, exact_dot
from icosian.routes.engine.cover import Cover
from icosian.routes.engine.search.connect import connect
from icosian.routes.engine.search.moves import Moves

STEPS_PER_EDGE = 20  # what one try costs outside the kernels that count for themselves
KICKED_EDGES = 2


class Searcher:
    """A try links the required edges with optional ones, and finds a cheap cover of them all."""

    def __init__(self, moves: Moves, usable: Flags, seed: int) -> None:
        self.best: Cover | None = None
        self.cost: float = math.inf
        self._moves, self._trip, self._costs = moves, moves.trip, moves.costs
        self._usable = usable
        self._random = np.random.default_rng(seed)
        components = self._trip.graph.only(self._trip.required).components()[self._trip.stops]
        self.needs_links = bool((components != components[:1]).any())

    def offer(self, cover: Cover | None) -> None:
        """Keep a connected cover if it is as good as the best: ties let the search drift."""
        if cover is not None and (cost := self._cost_of(cover)) <= self.cost:
            self.best, self.cost = cover, cost

    def begin(self, relaxed: Cover) -> None:
        """Make the first route, from a cover of the required edges that may not be connected."""
        if relaxed.is_connected(self._trip):
            self.offer(relaxed)
        else:
            self.offer(self._complete(self._link(relaxed.times == 0), 0))

    def polish(self) -> None:
        self._polish(self.best)

    def follow(self, times: Floats, net: Floats) -> None:
        """Try for a route that is like a fractional one."""
        noise = self._random.uniform(0.7, 1, len(times))
        walked = self._link((1.02 - np.minimum(times, 1)) * noise, also=times > 0.99)
        self._polish(self._complete(walked, np.sign(net.round(6)).astype(np.int64)))
        if self._trip.graph.is_mixed and self.best is not None:
            doubt = 1.02 - 2 * np.abs(times - np.rint(times))
            self._try_parity(walked, np.rint(times) % 2 == 1, doubt * noise)

    def wander(self) -> None:
        """Try for a route that is like the best, but for a few random changes."""
        if self.best is None:
            return
        times, noise = self.best.times, self._random.random(len(self._costs))
        factors = np.where(times == 0, 1, 0.05 * noise)
        if len(links := np.flatnonzero((times > 0) & ~self._trip.required)):
            factors[self._random.choice(links, self._random.integers(KICKED_EDGES + 1))] = 3
        walked = self._link(factors, also=times > 0)
        if self._trip.graph.is_mixed and self._random.random() < 0.5:
            # Edges that are walked more than they need be are the ones worth changing.
            spare = times > walked
            self._try_parity(walked, (times % 2 == 1) ^ spare, np.where(spare, 0.5 + noise / 2, 1))
        else:
            self._polish(self._complete(walked, self._directions(self.best)))

    def _link(self, factors: Floats | Flags, also: Flags | bool = False) -> Flags:
        """The required edges, and a tree that joins them, cheap when costs have these factors."""
        trip, graph = self._trip, self._trip.graph
        self._moves.meter.add(STEPS_PER_EDGE * len(graph))
        if not self.needs_links:
            return trip.required
        weights = np.where(self._usable | also, self._weights(factors) * ~trip.required, -1)
        return trip.required | connect(graph.size, graph.tails, graph.heads, weights, trip.stops)

    def _weights(self, factors: Floats | Flags) -> Integers:
        """Costs times factors, on a scale of their own that is fine enough for small costs."""
        unit = 2.0**50 / float(self._costs.sum() or 1)
        return (self._costs * unit * factors).astype(np.int64)

    def _complete(self, walked: Flags, directions: Integers | int) -> Cover | None:
        if self._trip.graph.is_undirected:
            return self._moves.by_matching(walked)[0]
        found = self._moves.by_flow(walked, directions)
        return found[0] if found else None

    def _try_parity(self, walked: Flags, wanted: Flags, factors: Floats) -> None:
        assert self.best is not None
        odd = self._moves.nearest_parity(wanted, self._weights(factors), self.best)
        self._polish(self._moves.by_parity(walked, odd, self.best))

    def _polish(self, cover: Cover | None) -> None:
        """Offer a cover, and what it becomes for as long as the moves improve it."""
        if cover is None:
            return
        moves, cost = self._moves, math.inf
        while (lower := self._cost_of(cover)) < cost:
            self.offer(cover)
            cost = lower
            if moves.meter.is_spent:
                return
            if self._trip.graph.is_undirected:
                noise = self._random.random(len(self._costs))
                walked = self._link(np.where(cover.net == 0, 1, 1e-3 * noise))
                if cost > self.cost and self._cost_of(Cover(cover.net, walked)) >= cost:
                    return
                cover = moves.by_matching(walked)[0]
                continue
            if self._trip.graph.is_mixed:
                cover = moves.undoubled(cover)
                cover = moves.by_parity(cover.walked, cover.net % 2 == 1, cover) or cover
            walked = self._link(cover.times == 0, also=cover.times > 0)
            if found := moves.by_flow(walked, self._directions(cover)):
                cover = found[0]
        self.offer(cover)

    def _directions(self, cover: Cover) -> Integers:
        """For each edge, one of the ways in which it is walked."""
        either = 2 * self._random.integers(2, size=len(cover.net)) - 1
        return np.where(cover.net == 0, either, np.sign(cover.net))

    def _cost_of(self, cover: Cover) -> int:
        return exact_dot(self._costs, cover.times)
