"""Branch and cut: a bound that rises until it meets the best route."""

import heapq
import math
from dataclasses import dataclass, field

import numpy as np

from icosian.core.arrays import Floats, Integers
from icosian.core.meter import Meter
from icosian.routes.engine.proof.cuts import NOISE, Separator
from icosian.routes.engine.proof.model import Model
from icosian.routes.engine.search.searcher import Searcher
from icosian.routes.read.trip import Trip

# A case is split once so many rounds of cuts have closed less than this part of its gap.
ROUNDS_AT_ROOT, ROUNDS_BELOW = 12, 2
STALLED = 0.02
IDLE_ROUNDS = 8  # after which a cut that is slack is dropped


@dataclass(order=True)
class Case:
    """The routes whose columns lie within some narrower limits."""

    bound: float
    limits: tuple[tuple[int, int, int], ...] = field(compare=False)  # column, lower, upper
    estimates: list[float] = field(compare=False, default_factory=list)


class Prover:
    """Every route is in an open case, or in a closed one whose bound has been kept."""

    def __init__(self, trip: Trip, costs: Integers, searcher: Searcher, meter: Meter) -> None:
        self._trip, self._searcher, self._meter = trip, searcher, meter
        self._model = Model(trip, costs)
        self._program, self._separator = self._model.program, Separator(self._model, meter)
        self._widest = self._program.lower, self._program.upper
        self._grain = int(np.gcd.reduce(costs)) or 1  # every route costs a multiple of this
        self._first_cut = self._program.row_count
        self._idle = np.zeros(0, dtype=np.int64)
        self._current: Case | None = Case(0, ())
        self._waiting: list[Case] = []
        self._closed_bound = math.inf

    @property
    def is_finished(self) -> bool:
        return self._current is None and not self._waiting

    @property
    def bound(self) -> float:
        cases = [*self._waiting[:1], *filter(None, [self._current])]
        return min([self._closed_bound, *(case.bound for case in cases)])

    def advance(self, enough: float) -> tuple[Floats, Floats] | None:
        """Work on one case for one round. A case is closed once its bound is `enough`.

        Gives the fractional solution's times and net, if it has one.
        """
        case = self._current = self._current or heapq.heappop(self._waiting)
        values = self._solve(case) if case.bound < enough else None
        if values is None or case.bound >= enough:
            if case.bound >= enough or not self._meter.is_spent:
                self._close(case)
            return None

        cuts = self._separator.separate(values)
        fractions = np.abs(values - np.rint(values))
        is_whole = fractions.max() < NOISE
        self._drop_idle_cuts(values)
        self._program.add_rows(*cuts)
        if self._meter.is_spent or (len(cuts.sides) and (is_whole or self._is_rising(case))):
            pass
        elif is_whole:
            cover = self._model.cover(values)
            if cover.is_connected(self._trip):
                self._searcher.offer(cover)
            self._close(case)
        else:
            self._split(case, values, fractions)
        return self._model.times_and_net(values)

    def _solve(self, case: Case) -> Floats | None:
        lower, upper = (limits.copy() for limits in self._widest)
        for column, least, most in case.limits:
            lower[column], upper[column] = least, most
        self._program.set_limits(lower, upper)
        solution = self._program.solve(self._meter)
        bound = solution.bound + self._model.fixed_cost
        case.bound = max(case.bound, bound if bound == math.inf else bound + -bound % self._grain)
        case.estimates.append(solution.estimate + self._model.fixed_cost)
        return solution.values

    def _is_rising(self, case: Case) -> bool:
        rounds = ROUNDS_BELOW if case.limits else ROUNDS_AT_ROOT
        if len(case.estimates) <= rounds:
            return True
        earlier, now = case.estimates[-1 - rounds], case.estimates[-1]
        return now - earlier > STALLED * abs(self._searcher.cost - earlier)

    def _close(self, case: Case) -> None:
        self._closed_bound, self._current = min(self._closed_bound, case.bound), None

    def _split(self, case: Case, values: Floats, fractions: Floats) -> None:
        """Split on a costly column that is far from whole."""
        program = self._program
        column = int(np.argmax((fractions >= NOISE) * fractions * (program.costs + self._grain)))
        below = math.floor(values[column])
        for least, most in ((program.lower[column], below), (below + 1, program.upper[column])):
            limits = (*case.limits, (column, int(least), int(most)))
            heapq.heappush(self._waiting, Case(case.bound, limits))
        self._current = None

    def _drop_idle_cuts(self, values: Floats) -> None:
        is_slack = self._program.slacks(values)[self._first_cut :] > 100 * NOISE
        self._idle = is_slack * (np.pad(self._idle, (0, len(is_slack) - len(self._idle))) + 1)
        if (self._idle > 2 * IDLE_ROUNDS).any():
            dropped = self._idle > IDLE_ROUNDS
            self._program.drop_rows(np.pad(dropped, (self._first_cut, 0)))
            self._idle = self._idle[~dropped]
