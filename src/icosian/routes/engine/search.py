"""Iterated local search for mixed and rural routes."""

import math

import numpy as np

from icosian.core.arrays import Flags, Floats, Integers, exact_dot
from icosian.routes.engine.augment import Augmenter
from icosian.routes.engine.sequence import PostmanSequence
from icosian.routes.engine.steiner_tree import steiner_tree
from icosian.routes.model import NetworkData, TraversalCounts

STEPS_PER_EDGE = 20  # The work of one trial, besides what the kernels count themselves.
# With a larger part of the vertices required, a search on the order of the edges gains little.
MOST_REQUIRED = 0.8
# Where the order is searched too, local search ends at a step that gains a smaller part of the cost
# than this for each edge. On a huge network, such steps would use up all the time.
LEAST_GAIN_PER_EDGE = 1e-9
MOST_MEAN_TIMES = 20  # One-way edges can make a route too long to list for each trial.
MOST_PENALISED = 2  # How many of the best route's connectors one perturbation may make dearer.


class PostmanSearch:
    """The best route so far, and trials for a better one.

    A trial joins the required edges with optional ones, its *connectors*, and then augments them
    all to a route. Connectors come from the `usable` edges, which one route can cover.
    """

    def __init__(
        self, network: NetworkData, augmenter: Augmenter, usable: Flags, seed: int
    ) -> None:
        self.best: TraversalCounts | None = None
        self.cost: float = math.inf
        instance = self.instance = augmenter.instance
        self._augmenter, self._costs, self._usable = augmenter, augmenter.costs, usable
        self._random = np.random.default_rng(seed)
        components = instance.graph.only(instance.required).components()[instance.required_vertices]
        self._needs_connectors = bool((components != components[:1]).any())
        self._network = network
        self._sequence: PostmanSequence | None = None
        are_few = len(components) <= MOST_REQUIRED * np.count_nonzero(instance.graph.degrees())
        self.is_scattered = self._order_matters = self._needs_connectors and are_few

    def offer(self, counts: TraversalCounts | None) -> None:
        """Keep a connected solution unless it is worse than the best. Ties help on plateaus."""
        if counts is not None and (cost := self._cost_of(counts)) <= self.cost:
            self.best, self.cost = counts, cost

    def construct(self, relaxed: TraversalCounts) -> None:
        """Make the first route, from a solution that need not be connected."""
        if relaxed.is_connected(self.instance):
            self.offer(relaxed)
        else:
            self.offer(self._augment(self.connect(relaxed.times == 0), 0))

    def improve_best(self) -> None:
        """Take the first route to a local optimum."""
        before = self.cost
        self.resequence(self.best, kicks=False)
        if self.cost == before:
            self._order_matters = False  # As on a tree.
            self._improve(self.best)

    def resequence(self, counts: TraversalCounts | None, *, kicks: bool = True) -> None:
        """Try a route's required edges in another order, if they are scattered."""
        meter = self._augmenter.meter
        if not self._order_matters or counts is None or meter.is_spent:
            return
        if counts.times.sum() <= MOST_MEAN_TIMES * len(self._costs):
            cost, seed = self._cost_of(counts), int(self._random.integers(2**62))
            self._sequence = self._sequence or PostmanSequence(
                self._network, self.instance, self._costs, cost, meter, seed
            )
            self._improve(self._sequence.improve(counts, cost, kicks=kicks))

    def round_fractional(self, times: Floats, net: Floats) -> None:
        """Try a route that is close to a fractional solution of the linear program."""
        noise = self._random.uniform(0.7, 1, len(times))
        walked = self.connect((1.02 - np.minimum(times, 1)) * noise, also=times > 0.99)
        self._improve(counts := self._augment(walked, np.sign(net.round(6)).astype(np.int64)))
        self.resequence(counts)
        if self.instance.graph.is_mixed and self.best is not None:
            certainty = 1.02 - 2 * np.abs(times - np.rint(times))
            self._try_parity(walked, np.rint(times) % 2 == 1, certainty * noise)

    def perturb(self) -> None:
        """Try a route that differs from the best by a few random changes."""
        before = self.cost
        self.resequence(self.best)
        if self.best is None or self.cost < before:
            return
        times, noise = self.best.times, self._random.random(len(self._costs))
        factors = np.where(times == 0, 1, 0.05 * noise)
        if len(connectors := np.flatnonzero((times > 0) & ~self.instance.required)):
            factors[self._random.choice(connectors, self._random.integers(MOST_PENALISED + 1))] = 3
        walked = self.connect(factors, also=times > 0)
        if self.instance.graph.is_mixed and self._random.random() < 0.5:
            # Edges that are walked more than they need be are the ones worth changing.
            surplus = times > walked
            wanted = (times % 2 == 1) ^ surplus
            self._try_parity(walked, wanted, np.where(surplus, 0.5 + noise / 2, 1))
        else:
            self._improve(self._augment(walked, self._directions(self.best)))

    def connect(self, factors: Floats | Flags, also: Flags | bool = False) -> Flags:
        """The required edges and a Steiner tree that joins them, for costs times these factors.

        The tree may use the usable edges, and `also` these.
        """
        instance, graph = self.instance, self.instance.graph
        self._augmenter.meter.add(STEPS_PER_EDGE * len(graph))
        if not self._needs_connectors:
            return instance.required
        weights = np.where(self._usable | also, self._weights(factors) * ~instance.required, -1)
        terminals = instance.required_vertices
        tree = steiner_tree(graph.size, graph.tails, graph.heads, weights, terminals)
        return instance.required | tree

    def _weights(self, factors: Floats | Flags) -> Integers:
        """Costs times factors, on a scale of their own that is fine enough for small costs."""
        unit = 2.0**50 / float(self._costs.sum() or 1)
        return (self._costs * unit * factors).astype(np.int64)

    def _augment(self, walked: Flags, directions: Integers | int) -> TraversalCounts | None:
        if self.instance.graph.is_undirected:
            return self._augmenter.by_matching(walked)[0]
        found = self._augmenter.by_flow(walked, directions)
        return found[0] if found else None

    def _try_parity(self, walked: Flags, wanted: Flags, factors: Floats) -> None:
        """Try a route in which, as nearly as can be, the `wanted` edges have odd counts."""
        assert self.best is not None
        odd = self._augmenter.nearest_parity(wanted, self._weights(factors), self.best)
        self._improve(self._augmenter.by_parity(walked, odd, self.best))

    def _improve(self, counts: TraversalCounts | None) -> None:
        """Local search: offer a solution, and each that follows from it while the cost falls."""
        if counts is None:
            return
        augmenter, cost = self._augmenter, math.inf
        enough = 1 - LEAST_GAIN_PER_EDGE * len(self._costs) if self._order_matters else 1
        while (lower := self._cost_of(counts)) < cost * enough:
            self.offer(counts)
            cost = lower
            if augmenter.meter.is_spent:
                return
            if self.instance.graph.is_undirected:
                noise = self._random.random(len(self._costs))
                walked = self.connect(np.where(counts.net == 0, 1, 1e-3 * noise))
                if cost > self.cost and self._cost_of(TraversalCounts(counts.net, walked)) >= cost:
                    return
                counts = augmenter.by_matching(walked)[0]
                continue
            if self.instance.graph.is_mixed:
                counts = augmenter.replace_doubled(counts)
                counts = augmenter.by_parity(counts.walked, counts.net % 2 == 1, counts) or counts
            walked = self.connect(counts.times == 0, also=counts.times > 0)
            if found := augmenter.by_flow(walked, self._directions(counts)):
                counts = found[0]
        self.offer(counts)

    def _directions(self, counts: TraversalCounts) -> Integers:
        """For each edge, one of the ways in which it is walked."""
        either = 2 * self._random.integers(2, size=len(counts.net)) - 1
        return np.where(counts.net == 0, either, np.sign(counts.net))

    def _cost_of(self, counts: TraversalCounts) -> int:
        return exact_dot(self._costs, counts.times)
