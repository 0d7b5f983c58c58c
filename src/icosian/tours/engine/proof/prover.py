"""Raising the bound, in three stages that each leave a true one.

1. Every site has two edges, which cost at least as much as its two cheapest.
2. The Held-Karp bound. Penalties are found on a sparse graph, where that is quick. What counts is
   only the bound that they give on the complete graph; an edge that it needs joins the sparse one.
3. Branch and cut closes the rest of the gap, unless there are too many sites.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count

import numpy as np

from icosian.core.arrays import Indices, Integers
from icosian.core.limits import Budget
from icosian.core.meter import Clock, Meter
from icosian.tours.engine.proof import record
from icosian.tours.engine.proof.ascent import Ascent
from icosian.tours.engine.proof.branching import BranchAndCut
from icosian.tours.engine.proof.complete import complete_one_tree
from icosian.tours.engine.proof.graph import Graph
from icosian.tours.engine.space.candidates import Candidates, find_candidates
from icosian.tours.engine.space.kdtree import Space
from icosian.tours.engine.space.scale import Costs
from icosian.tours.model import Circuit, Proof

# Past this, the linear program takes minutes to catch up with the ascent.
MOST_SITES_TO_CUT = 20_000
# Before it, the ascent takes this many steps for each site, so that a short limit gets a bound too.
STEPS_PER_SITE = 0.1
CORE_NEIGHBOURS = 3
# Ascent steps between two bounds on the complete graph, each of which costs 10 to 20 of them.
FIRST_CLIMB = 15
LONGEST_CLIMB = 100
# A stalled ascent starts again, until an attempt closes less than this part of the gap.
WORTHWHILE = 0.01
LEAST_ATTEMPTS = 3
# Kernels are given this many steps at a time, after which a turn can end.
STEPS_AT_ONCE = 100_000
GRACE = 3_000_000  # steps


class Prover:
    """`bound` holds for every tour of the space, in its integer costs.

    Other threads may read it, and call `know_tour` and `stop`, while it advances.
    """

    def __init__(
        self, space: Space, candidates: Candidates, tour: Indices, clock: Clock, *, records: bool
    ) -> None:
        self.bound = 0
        self.finished = False
        self.better_tour: Indices | None = None  # if the last turn found one
        self._space, self._records = space, records
        self._known = space.length(tour), tour
        self._is_stopped = False
        self._meter = Meter(clock, 2**62, math.inf)
        self._edges: Indices  # of the sparse graph
        self._tree: Indices  # the last 1-tree
        self._reason: Callable[[], record.Steps]
        self._reason = partial(record.from_neighbours, candidates.costs[:, 1])
        if not len(space.costs.circuit.special):  # Their edges are not among the candidates.
            self._take(int(candidates.costs[:, :2].sum()) // 2, self._reason)
        # The sparse graph has no pins, but edges that are so cheap that no penalty outweighs it.
        self._rebate = 8 * space.costs.dearest + 1
        self._rebates = self._rebate * len(space.pins)
        self._stages = self._run(candidates)

    def know_tour(self, tour: Indices) -> None:
        self._known = self._space.length(tour), tour

    def stop(self) -> None:
        self._is_stopped = True

    def advance(self, turn: Meter) -> None:
        self.better_tour = None
        counted = self._meter.steps
        for _ in self._stages:
            turn.add(self._meter.steps - counted)
            counted = self._meter.steps
            if turn.is_spent or self._is_stopped or self.better_tour is not None:
                return
        self.finished = True

    def proof(self) -> Proof:
        order, lines = self._reason()
        members = self._space.places()[order]
        return record.as_proof(self._space.costs, self.bound, members, lines)

    def _run(self, candidates: Candidates) -> Iterator[None]:
        """The stages, with a yield wherever a turn may end."""
        size = self._space.size
        self._price(np.zeros(size, dtype=np.int64))
        yield
        tails, heads, _ = candidates.edges()
        # With a tour among its edges, the sparse graph's bound cannot rise for ever.
        edges = [np.c_[tails, heads], _legs(self._known[1]), self._tree]
        if self._space.hub >= 0:
            edges.append(np.c_[np.full(size - 1, self._space.hub), np.arange(1, size)])
        self._edges = _distinct(np.vstack(edges))
        yield
        ascent = Ascent(self._graph(self._edges), self._space.costs.dearest)
        if size > MOST_SITES_TO_CUT:
            yield from self._ascend(ascent)
            return
        yield from self._climb(ascent, int(STEPS_PER_SITE * size))
        if self.bound < self.cutoff:
            yield from self._branch(candidates)

    def _ascend(self, ascent: Ascent) -> Iterator[None]:
        # Where many edges tie, the first attempts go by in learning the direction.
        for attempt in count(1):
            before = self.bound
            yield from self._climb(ascent, math.inf)
            gain, gap = self.bound - before, self._target - self.bound
            if self.bound >= self.cutoff or (
                attempt >= LEAST_ATTEMPTS and gain <= WORTHWHILE * gap
            ):
                break
            ascent.spur()

    def _climb(self, ascent: Ascent, most_steps: float) -> Iterator[None]:
        while not ascent.stalled and self.bound < self.cutoff and ascent.steps < most_steps:
            until = ascent.steps + min(FIRST_CLIMB + ascent.steps // 2, LONGEST_CLIMB)
            while ascent.steps < until and ascent.best < self._enough:
                meter = Meter(self._meter.clock, STEPS_AT_ONCE, math.inf)
                ascent.climb(meter, until, self._target - self._rebates, self._enough)
                self._meter.add(meter.steps)
                yield
            reached = self._price(ascent.best_penalties())
            yield
            if reached - self._rebates < ascent.best:
                self._edges = _distinct(np.vstack([self._edges, self._tree]))
                ascent.move_to(self._graph(self._edges))

    def _branch(self, candidates: Candidates) -> Iterator[None]:
        tour = self._known[1]
        tails, heads, _ = candidates.cheapest(CORE_NEIGHBOURS).edges()
        core = _distinct(np.vstack([np.c_[tails, heads], _legs(tour), self._tree]))
        tolls = np.where(candidates.sites[:, 0] >= 0, candidates.costs[:, 0] // 2, 0)
        if (hub := self._space.hub) >= 0:
            tolls[hub] = -tolls.max()
            # Edges are listed by their earlier end, and the hub has too many for one.
            tour = np.roll(tour, -1 - int(np.argmax(tour == hub)))
        search = BranchAndCut(self._space, tour, core, tolls, self._meter, records=self._records)
        while not search.finished:
            search.step(self._known[0])
            if (bound := search.bound) > self.bound:
                self.bound, self._reason = bound, partial(record.from_branching, search, bound)
            self.better_tour = search.better_tour
            yield

    @property
    def cutoff(self) -> int:
        return self._space.costs.cutoff(self._known[0])

    @property
    def _enough(self) -> int:
        """The weight of a 1-tree of the sparse graph that proves the cutoff."""
        return self.cutoff + self._space.size - self._rebates

    @property
    def _target(self) -> int:
        """The best tour's length. While that takes missing links, the cutoff says more."""
        return min(self._known[0], 2 * self.cutoff)

    def _take(self, bound: int, reason: Callable[[], record.Steps]) -> None:
        """As duals, these bounds are made of halves, and each site may lose 1 in rounding."""
        if bound - self._space.size > self.bound:
            self.bound, self._reason = bound - self._space.size, reason

    def _price(self, penalties: Integers) -> int:
        """Take the bound of these penalties on the complete graph, and return it."""
        found = complete_one_tree(self._space, penalties, self._meter)
        if found is None:  # The clock ran out, so no turn follows.
            return 0
        bound, self._tree = found
        self._take(bound, partial(record.from_one_tree, self._space, penalties, self._tree))
        return bound

    def _graph(self, edges: Indices) -> Graph:
        costs = self._space.between(edges[:, 0].copy(), edges[:, 1].copy())
        return Graph(self._space.size, edges, costs - self._rebate * self._space.are_pinned(edges))


def prove_few(circuit: Circuit, tour: Indices, budget: Budget) -> Proof:
    """A proof that this tour through a few of the nodes is their shortest, or that they have none.

    It nearly always takes a moment, which no limit denies it. Cut short, it proves a lower bound.
    """
    clock = Clock(math.inf)
    costs = Costs(circuit, circuit.length(tour))
    if len(tour) <= 3:
        return record.as_proof(costs, 0, tour, [])
    space = Space(costs, tour, clock)
    candidates = find_candidates(space, clock)
    assert candidates is not None
    prover = Prover(space, candidates, space.site_numbers()[tour], clock, records=True)
    prover.advance(Meter(clock, GRACE, math.inf))
    while not (prover.finished or budget.exhausted):
        prover.advance(meter := Meter(clock, STEPS_AT_ONCE, math.inf))
        budget.charge([meter])
    return prover.proof()


def prove_nothing(circuit: Circuit) -> Proof:
    """The proof of a bound of 0."""
    return record.as_proof(Costs(circuit, math.inf), 0, np.arange(circuit.size, dtype=np.int32), [])


def _legs(tour: Indices) -> Indices:
    return np.column_stack([tour, np.roll(tour, 1)])


def _distinct(edges: Indices) -> Indices:
    low, high = np.minimum(*edges.T).astype(np.int64), np.maximum(*edges.T)
    keys = np.sort(low << 32 | high)
    keys = keys[np.r_[True, keys[1:] != keys[:-1]]]
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF]).astype(np.int32)
