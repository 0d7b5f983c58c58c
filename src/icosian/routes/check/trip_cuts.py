"""The lower bound on round trips from a start, which counts the ways out and home.

A *set* is the side of a cut that lacks the start. It gives two inequalities that all trips obey
together, in terms of how often each edge is traversed:

- *Crossing*: its border is crossed twice by each trip that its work calls for, and at least as
  often as the required edges cross it, rounded up to an even number (Belenguer and Benavent, 2003).
- *Reach*: a trip can walk within it only for what is left of its length, after the way to the
  border and the way back from there.

Multiples of these are taken off the costs. What they add up to, plus the bound on one route at the
reduced costs, is a bound on the total. The solver and `check` both work it out here, in integers.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from icosian.core.arrays import Flags, Floats, Indices, Integers, exact_dot
from icosian.core.errors import CheckError
from icosian.core.graph import Graph
from icosian.routes.check.duals import Scale, dual_bound
from icosian.routes.model import PostmanInstance, RouteDuals
from icosian.routes.model.split import Split, arc_matrix

if TYPE_CHECKING:
    from scipy.sparse import csr_array

TICK_BITS = 36  # All lengths together are fewer ticks than 2 to this power, and so is a trip.
FINE_BITS = 14  # Reduced costs and multipliers have so many bits more than ticks.
ENDLESS = 2**50  # in ticks: no limit


@dataclass(frozen=True)
class TripProof:
    """A row of `sets` has 1 for the vertices on either side of a cut."""

    longest: float | None  # For balanced trips: the bound holds for those that are no longer.
    sets: "csr_array"
    crossing: Integers  # The multipliers of each set.
    reach: Integers
    has_rings: bool  # Whether `TripCuts.rings` are taken off as well.
    duals: RouteDuals  # For the reduced costs. Their exponent is that of the ticks.


class Borders(NamedTuple):
    """A row or an entry for each of some sets."""

    edges: "csr_array"  # 1 for the edges that cross.
    even: Integers  # How often parity makes them be traversed.
    least: Integers  # The same, counting the trips too.


class NestedSets:
    """The sets that are the beginnings of an order of vertices. Sums have an entry for each."""

    def __init__(self, graph: Graph, order: Indices) -> None:
        self.order, ranks = order, np.full(graph.size, len(order))
        ranks[order] = np.arange(len(order))
        is_tail_first = ranks[graph.tails] < ranks[graph.heads]
        self.gates = np.where(is_tail_first, graph.tails, graph.heads)  # The end that is in first.
        self.first = ranks[self.gates]
        self.last = np.maximum(ranks[graph.tails], ranks[graph.heads])

    def touching(self, amounts: Floats | Integers) -> Floats:
        return np.cumsum(np.bincount(self.first, amounts, len(self.order) + 1)[:-1])

    def within(self, amounts: Floats | Integers) -> Floats:
        return np.cumsum(np.bincount(self.last, amounts, len(self.order) + 1)[:-1])


def tick_exponent(lengths: Floats, longest: float) -> int:
    total = lengths.sum()
    return TICK_BITS - 1 - math.frexp(max(total, longest if longest < 64 * total else 0))[1]


class TripCuts:
    """The inequalities of any set, where `lengths` are for the instance's edges.

    Work and distances are rounded down and limits up, which can only weaken them.
    """

    def __init__(
        self,
        instance: PostmanInstance,
        split: Split,
        lengths: Floats,
        longest: float,
        exponent: int,
    ) -> None:
        from scipy.sparse.csgraph import dijkstra

        graph = instance.graph
        assert instance.start is not None
        self.instance, self.exponent, self.start = instance, exponent, instance.start
        self.costs = Scale.at(exponent, lengths, is_whole=False).costs
        if self.costs.sum(dtype=float) > 2 ** (TICK_BITS + 1):
            raise CheckError("the scale of the witness is too fine")
        self.longest = _limit_in_ticks(longest, exponent)
        weight = TICK_BITS - math.frexp(split.demands.sum())[1]
        self.demands = Scale.at(weight, split.demands, is_whole=False).costs
        self.heaviest = max(_limit_in_ticks(split.heaviest, weight), 1)

        both = ~graph.oneway
        ends = np.append(graph.tails, graph.heads[both]), np.append(graph.heads, graph.tails[both])
        arcs = self._arcs = arc_matrix(
            graph.size, *ends, np.append(self.costs, self.costs[both]).astype(float)
        )
        self.out, self.home = (
            np.minimum(dijkstra(one, indices=[self.start])[0], ENDLESS).astype(np.int64)
            for one in (arcs, arcs.T)
        )
        self.half = -(-self.longest // 2)
        # What a traversal of the border leaves of its half of a trip, by its end in the set.
        self.spare = (self.half - np.minimum(self.out, self.home)).clip(0)
        self._incidence = graph.incidence()

    def borders(self, sets: "csr_array") -> Borders:
        from scipy.sparse import csr_array

        graph, required = self.instance.graph, self.instance.required.astype(np.int64)
        is_other_side = sets[:, [self.start]].toarray().ravel() > 0
        signs = csr_array(sets @ self._incidence)
        signs.eliminate_zeros()
        edges, rows = abs(signs), np.repeat(np.arange(sets.shape[0]), np.diff(signs.indptr))
        is_tail = (signs.data > 0) ^ is_other_side[rows]
        gates = np.where(is_tail, graph.tails[signs.indices], graph.heads[signs.indices])
        out, home = np.full((2, sets.shape[0]), ENDLESS)
        np.minimum.at(out, rows, self.out[gates])
        np.minimum.at(home, rows, self.home[gates])

        def within(amounts: Integers) -> Integers:
            listed: Integers = (sets @ graph.degrees(amounts) - edges @ amounts) // 2
            return np.where(is_other_side, amounts.sum() - listed - edges @ amounts, listed)

        crossing = edges @ required
        load, work = within(self.demands) + edges @ self.demands, within(self.costs * required)
        trips = self.trips(within(required) + crossing > 0, load, work, out + home)
        even = crossing + crossing % 2
        return Borders(edges, even, np.maximum(even, 2 * trips))

    def trips(self, has_work: Flags, load: Integers, work: Integers, way: Integers) -> Integers:
        """How many must enter sets that have this load and work, and this way there and back."""
        by_length = 0 if self.longest == ENDLESS else -(-work // (self.longest - way).clip(1))
        needed = np.maximum(np.maximum(-(-load // self.heaviest), by_length), has_work)
        return np.minimum(needed, len(self.costs))

    def nested_trips(self, sets: NestedSets) -> Integers:
        """The same for nested sets, which lack the start. Floats hold these sums exactly."""
        required = self.instance.required.astype(np.int64)
        out, home = (np.minimum.accumulate(way[sets.order]) for way in (self.out, self.home))
        load, work = np.array(
            [sets.touching(self.demands), sets.within(self.costs * required)], "q"
        )
        return self.trips(sets.touching(required) > 0, load, work, out + home)

    @cached_property
    def rings(self) -> tuple[Integers, int]:
        """A bound at any size: what some cuts take off each edge, and what they add up to.

        Their sets lie beyond each distance from the start, whatever the directions, at which more
        trips must pass than the required edges can take. A multiplier is the gap to the next.
        """
        from scipy.sparse.csgraph import dijkstra

        graph, required = self.instance.graph, self.instance.required.astype(np.int64)
        distances = dijkstra(self._arcs, directed=False, indices=[self.start])[0]
        order = np.argsort(-distances, kind="stable").astype(np.int32)
        sets = NestedSets(graph, order[(order != self.start) & (distances[order] < np.inf)])
        least = 2 * self.nested_trips(sets)
        gaps = -np.diff(distances[sets.order], append=0).astype(np.int64) << FINE_BITS
        gaps *= least > sets.touching(required) - sets.within(required)
        heights = np.append(0, np.cumsum(gaps))
        return heights[sets.last] - heights[sets.first], exact_dot(gaps, least)

    def reach(self, vertices: Indices) -> Integers:
        """A weight for each edge, such that those of all traversals add up to 0 or more."""
        graph, is_in = self.instance.graph, np.zeros(self.instance.graph.size, dtype=bool)
        is_in[vertices] = True
        is_in ^= is_in[self.start]
        at_tail, at_head = is_in[graph.tails], is_in[graph.heads]
        on_border = at_tail * self.spare[graph.tails] + at_head * self.spare[graph.heads]
        return np.where(at_tail & at_head, -self.costs, on_border)

    def reduced(
        self, sets: "csr_array", crossing: Integers, reach: Integers
    ) -> tuple[Integers, int]:
        """The reduced costs for these multipliers, and what the inequalities add up to."""
        size = crossing.sum(dtype=float) + reach.sum(dtype=float) * 2.0 ** (TICK_BITS + 1)
        if size > 2.0**59 or (reach.any() and self.longest == ENDLESS):
            raise CheckError("the multipliers of the witness are too large")
        borders = self.borders(sets)
        costs = (self.costs << FINE_BITS) - crossing @ borders.edges
        for row in np.flatnonzero(reach).tolist():
            costs -= reach[row] * self.reach(sets[[row]].indices)
        return costs, exact_dot(crossing, borders.least)

    def total(self, proof: TripProof) -> Fraction:
        """What all trips are long together, at least. Raises `CheckError` if the proof fails."""
        costs, gained = self.reduced(proof.sets, proof.crossing, proof.reach)
        if proof.has_rings:
            costs, gained = costs - self.rings[0], gained + self.rings[1]
        if (costs < 0).any():
            raise CheckError("the witness is not valid: it takes more off an edge than that costs")
        gained += int(dual_bound(proof.duals, self.instance, Scale(0, costs, is_whole=True)))
        return gained / Fraction(2) ** (self.exponent + FINE_BITS)


def _limit_in_ticks(limit: float, exponent: int) -> int:
    """A limit that is too large to matter counts as none."""
    ticks = ENDLESS if limit == math.inf else math.ceil(Fraction(limit) * Fraction(2) ** exponent)
    return ticks if ticks <= 2**TICK_BITS else ENDLESS


def value_bound(
    split: Split, farthest: float, total: Fraction, longest: float | None, *, is_whole: bool
) -> float:
    """The bound on an answer's value, from the `farthest` round trip and a bound on the total."""
    if split.limits.is_balanced:
        total /= split.limits.vehicles or 1
        total = total if longest is None else min(total, Fraction(longest))
    bound = max(total, Fraction(farthest * (1 - 2.0**-40)))  # It is a sum of floats.
    if is_whole:
        return math.ceil(bound)
    return float(bound) if float(bound) <= bound else math.nextafter(float(bound), 0)
