"""Bounds and exact answers for mixed and rural routes: branch and cut."""

import heapq
import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from icosian.core.arrays import Floats
from icosian.core.meter import Meter
from icosian.routes.engine.proof.cuts import NOISE, PostmanSeparator
from icosian.routes.engine.proof.formulation import PostmanFormulation

# Branch on a node once so many rounds of cuts have closed less than the part STALLED of its gap.
ROUNDS_AT_ROOT, ROUNDS_BELOW = 12, 2
STALLED = 0.02
IDLE_ROUNDS = 8  # A cut that has been slack for more rounds than this may be dropped.


@dataclass(order=True)
class PostmanNode:
    """A node of the search tree: the routes whose columns lie within some narrower limits."""

    bound: float
    limits: tuple[tuple[int, int, int], ...] = field(compare=False)  # column, lower, upper
    estimates: list[float] = field(compare=False, default_factory=list)  # one for each round


class PostmanBranchAndCut:
    """A lower bound that rises, one round at a time, until it meets the search's best route.

    Every route is in an open node, or in a closed one whose bound has been kept. Each whole
    solution that violates no cut is passed to `offer`.
    """

    def __init__(
        self, formulation: PostmanFormulation, offer: Callable[[Floats], None], meter: Meter
    ) -> None:
        self._formulation, self._offer, self._meter = formulation, offer, meter
        self._program = self._formulation.program
        self._separator = PostmanSeparator(self._formulation, meter)
        self._root_limits = self._program.lower, self._program.upper
        self._cost_gcd = formulation.cost_gcd
        self._first_cut = self._program.row_count
        self._idle = np.zeros(0, dtype=np.int64)
        self._current: PostmanNode | None = PostmanNode(0, ())
        self._waiting: list[PostmanNode] = []
        self._closed_bound = math.inf

    @property
    def is_finished(self) -> bool:
        return self._current is None and not self._waiting

    @property
    def bound(self) -> float:
        nodes = [*self._waiting[:1], *filter(None, [self._current])]
        return min([self._closed_bound, *(node.bound for node in nodes)])

    def advance(self, best: float, cutoff: float) -> Floats | None:
        """Work on one node for one round. A node is closed once its bound reaches `cutoff`.

        `best` is the cost of the best route. Returns the fractional solution, if there is one.
        """
        node = self._current = self._current or heapq.heappop(self._waiting)
        values = self._solve(node) if node.bound < cutoff else None
        if values is None or node.bound >= cutoff:
            if node.bound >= cutoff or not self._meter.is_spent:
                self._close(node)
            return None

        cuts = self._separator.separate(values)
        fractions = np.abs(values - np.rint(values))
        is_whole = fractions.max() < NOISE
        self._drop_idle_cuts(values)
        self._program.add_rows(*cuts)
        if self._meter.is_spent or (len(cuts.sides) and (is_whole or self._is_rising(node, best))):
            pass  # The node stays open, for another round.
        elif is_whole:
            self._offer(values)
            self._close(node)
        else:
            self._branch(node, values, fractions)
        return values

    def _solve(self, node: PostmanNode) -> Floats | None:
        lower, upper = (limits.copy() for limits in self._root_limits)
        for column, least, most in node.limits:
            lower[column], upper[column] = least, most
        self._program.set_limits(lower, upper)
        solution = self._program.solve(self._meter)
        bound = solution.bound + self._formulation.fixed_cost
        if bound < math.inf:
            bound += -bound % self._cost_gcd  # Round up to a cost that a route can have.
        node.bound = max(node.bound, bound)
        node.estimates.append(solution.estimate + self._formulation.fixed_cost)
        return solution.values

    def _is_rising(self, node: PostmanNode, best: float) -> bool:
        rounds = ROUNDS_BELOW if node.limits else ROUNDS_AT_ROOT
        if len(node.estimates) <= rounds:
            return True
        earlier, now = node.estimates[-1 - rounds], node.estimates[-1]
        return now - earlier > STALLED * abs(best - earlier)

    def _close(self, node: PostmanNode) -> None:
        self._closed_bound, self._current = min(self._closed_bound, node.bound), None

    def _branch(self, node: PostmanNode, values: Floats, fractions: Floats) -> None:
        """Branch on a costly column that is far from whole."""
        program = self._program
        column = int(np.argmax((fractions >= NOISE) * fractions * (program.costs + self._cost_gcd)))
        below = math.floor(values[column])
        for least, most in ((program.lower[column], below), (below + 1, program.upper[column])):
            limits = (*node.limits, (column, int(least), int(most)))
            heapq.heappush(self._waiting, PostmanNode(node.bound, limits))
        self._current = None

    def _drop_idle_cuts(self, values: Floats) -> None:
        is_slack = self._program.slacks(values)[self._first_cut :] > 100 * NOISE
        idle = np.pad(self._idle, (0, len(is_slack) - len(self._idle)))
        self._idle = np.where(is_slack, idle + 1, 0)
        if (self._idle > 2 * IDLE_ROUNDS).any():
            dropped = self._idle > IDLE_ROUNDS
            self._program.drop_rows(np.pad(dropped, (self._first_cut, 0)))
            self._idle = self._idle[~dropped]
