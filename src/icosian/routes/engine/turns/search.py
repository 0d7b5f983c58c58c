"""Local search for routes that make no banned turn."""

import math
from collections.abc import Callable

import numpy as np

from icosian.core.arrays import Flags, Floats, Indices, Integers, exact_dot
from icosian.core.meter import Meter
from icosian.routes.engine.flow import UNLIMITED, ArcGroup, cheapest_flow
from icosian.routes.engine.reorder import TraversalOrder
from icosian.routes.engine.search import PostmanSearch
from icosian.routes.engine.turns.paths import LegalPaths
from icosian.routes.engine.turns.sequence import LegalSequence
from icosian.routes.engine.turns.states import RouteStates
from icosian.routes.engine.walk_order import TurnPreferences, reordering_steps

STEPS_PER_STATE = 20  # The work of one trial, besides what the kernels count themselves.
COST_BITS = 54  # The sum of all states' costs has at most so many, as the flow requires.
# Reordering counts in degrees of turn. A detour as long as the mean edge counts as so many, and one
# that is too long to look for counts as so many edges.
PENALTY_PER_EDGE, EDGES_IF_FAR = 10**6, 1000


class LegalSearch:
    """The best legal route so far, as a cycle of states, and trials for a better one.

    A trial chooses a state for each required edge and connector. A minimum-cost flow adds the
    cheapest states that balance those, which gives legal cycles. They are joined at junctions, with
    as few banned turns as can be found, and shortest legal paths then lead round any that are left.
    `on_best` is given the steps of each best route.
    """

    def __init__(
        self,
        states: RouteStates,
        costs: Integers,
        preferences: TurnPreferences,
        relaxed: PostmanSearch,
        meter: Meter,
        seed: int,
        on_best: Callable[[Indices], None],
    ) -> None:
        self.best: Indices | None = None
        self.cost: float = math.inf
        self._states, self._preferences, self._relaxed = states, preferences, relaxed
        self._meter, self._on_best, self._random = meter, on_best, np.random.default_rng(seed)
        self._costs = np.append(costs, 0)[states.edges]
        self._sequence: LegalSequence | None = None
        bits = math.frexp(self._costs.sum(dtype=float))[1]
        self._weights = self._costs >> max(0, bits - COST_BITS)
        turns = states.turns
        self._paths = LegalPaths(
            turns.starts, turns.targets, states.edges, self._weights, states.hub, meter
        )
        self._bans = states.missing_arcs()
        pairs = (ends.astype(np.int32) for ends in self._bans.tocoo().coords)
        detours = self._paths.detours(*pairs) / (self._weights.mean() or 1)
        self._bans.data = np.where(detours < 0, EDGES_IF_FAR, detours) * PENALTY_PER_EDGE

    def adopt(self, steps: Indices) -> None:
        """Try a route that is close to one which ignores the bans."""
        cycle = self._states.cycle_of(steps)
        self._improve(self._repair(cycle, _next_in_line(cycle)))

    def offer_whole(self, flows: Floats) -> None:
        """Try a route from a whole solution of the linear program: a flow for each exit."""
        self._improve(self._repair(*self._cycles(np.rint(flows).astype(np.int32))))

    def round_fractional(self, flows: Floats) -> None:
        """Try a route that is close to a fractional solution. The best route settles ties."""
        states = self._states
        passes = np.bincount(states.exits[1], flows, len(states))
        times = np.bincount(states.edges, passes)[: len(self._relaxed.instance.edges)]
        factors = (1.02 - np.minimum(times, 1)) * self._random.uniform(0.7, 1, len(times))
        walked = self._relaxed.connect(factors, also=times > 0.99)
        liking = np.minimum(passes, 1) + 1e-3 * self._random.random(len(states))
        if self.best is not None:
            liking[self.best] += 0.01
        self._improve(cycle := self._balance(walked, liking))
        self.resequence(cycle)

    def resequence(self, cycle: Indices | None, *, kicks: bool = True) -> None:
        """Try a route's required edges in another order, if they are scattered."""
        if self._relaxed.is_scattered and cycle is not None and not self._meter.is_spent:
            cost, seed = self._cost_of(cycle), int(self._random.integers(2**62))
            self._sequence = self._sequence or LegalSequence(
                self._states, self._costs, cost, self._meter, seed
            )
            self._improve(self._sequence.improve(cycle, cost, kicks=kicks))

    def perturb(self) -> None:
        """Try a route that differs from the best in its order, or in the passes that it keeps."""
        before = self.cost
        self.resequence(self.best)
        if self.best is not None and self.cost == before:
            is_reordered = self._random.random() < 0.5
            cycle = self.best
            self._improve(
                self._repair(cycle, _next_in_line(cycle))
                if is_reordered
                else self._rebalance(cycle)
            )

    def best_steps(self) -> Indices:
        """The steps of the best route, in an order with few U-turns that keeps straight on."""
        assert self.best is not None
        cycle = np.roll(self.best, -np.argmin(self._states.turns.steps[self.best]))
        order = self._order(cycle, _next_in_line(cycle))
        order.remove_faults(reordering_steps(len(cycle)), u_turns=True)
        order.straighten(reordering_steps(len(cycle)))
        steps: Indices = self._states.turns.steps[cycle[order.in_order()]]
        return steps[steps >= 0]

    def _improve(self, cycle: Indices | None) -> None:
        """Local search: offer a route, and each that follows from it while the cost falls."""
        cost = math.inf
        while cycle is not None:
            before, cost = cost, self._cost_of(cycle)
            if cost <= self.cost:
                self.best, self.cost = cycle, cost
                steps = self._states.turns.steps[cycle]
                self._on_best(steps[steps >= 0])
            if cost >= before or self._meter.is_spent:
                return
            cycle = self._rebalance(cycle)

    def _cost_of(self, cycle: Indices) -> int:
        return exact_dot(self._costs, np.bincount(cycle, minlength=len(self._costs)))

    def _rebalance(self, cycle: Indices) -> Indices | None:
        states = self._states
        is_used = np.bincount(cycle, minlength=len(states)) > 0
        times = np.bincount(states.edges[cycle], minlength=len(states.required))
        is_walked = times[: len(self._relaxed.instance.edges)] > 0
        factors = np.where(is_walked, 0.05 * self._random.random(len(is_walked)), 1)
        walked = self._relaxed.connect(factors, also=is_walked)
        return self._balance(walked, is_used + self._random.random(len(states)))

    def _balance(self, walked: Flags, liking: Floats) -> Indices | None:
        """A route that passes, for each `walked` edge, the state that is liked best."""
        states, count = self._states, len(self._states)
        wanted = np.flatnonzero(states.is_usable & np.append(walked, True)[states.edges])
        wanted = wanted[np.argsort(-liking[wanted], kind="stable")]
        chosen = wanted[np.unique(states.edges[wanted], return_index=True)[1]]

        # The flow's vertices are the start of each state, and then the nodes.
        (nodes, entered), ends = states.exits, states.nodes + count
        supplies = np.bincount(ends[chosen], minlength=ends.max() + 1)
        supplies[chosen] = -1
        real = np.flatnonzero(states.is_usable & (states.turns.steps >= 0)).astype(np.int32)
        groups = [
            ArcGroup(nodes + count, entered, 0, UNLIMITED),
            ArcGroup(real, ends[real], self._weights[real], UNLIMITED),
        ]
        found = cheapest_flow(supplies, groups, self._meter)
        return None if found is None else self._repair(*self._cycles(found[0][0]))

    def _cycles(self, flows: Indices) -> tuple[Indices, Indices]:
        """The states that a whole flow passes, and the successor of each pass."""
        passes = np.repeat(self._states.exits[1], flows)  # in order of the nodes that they leave
        by_node = np.lexsort((self._random.random(len(passes)), self._states.nodes[passes]))
        return passes, np.argsort(by_node).astype(np.int32)

    def _order(self, passes: Indices, successors: Indices) -> TraversalOrder:
        steps, seed = self._states.turns.steps[passes], int(self._random.integers(2**62))
        return self._preferences.order(steps, successors, passes, self._bans, seed)

    def _repair(self, passes: Indices, successors: Indices) -> Indices | None:
        """A legal route along the required edges, in about the order of these cycles."""
        states = self._states
        if self._meter.clock.is_over and self.best is not None:
            return None
        order = self._order(passes, successors)
        order.join_cycles()
        order.remove_faults(reordering_steps(len(passes)) // 4, u_turns=False)
        passes = passes[order.in_order()]
        self._meter.add(order.steps // 4 + STEPS_PER_STATE * len(states))

        shuffled = self._random.permutation(np.flatnonzero(states.required[states.edges[passes]]))
        serving = shuffled[np.unique(states.edges[passes[shuffled]], return_index=True)[1]]
        served = passes[np.sort(serving)]
        # The walk starts from the hub or, without one, from a state that it can come back to.
        is_home = states.is_safe[served] if states.hub < 0 else served == states.hub
        at = self._random.choice(np.flatnonzero(is_home)) if is_home.any() else 0
        home, edges = served[at], states.edges[np.roll(served, -at)]
        if not is_home.any():
            home = np.argmax(states.is_safe & (states.edges == edges[0]))
        return self._paths.walk_along(home, edges[1:], states.is_safe.view(np.uint8))


def _next_in_line(cycle: Indices) -> Indices:
    return np.roll(np.arange(len(cycle), dtype=np.int32), -1)
