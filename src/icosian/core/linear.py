"""Linear programs with whole coefficients. HiGHS solves them, but no bound relies on HiGHS.

Any row multipliers give a true lower bound, once each column is put at whichever of its limits
suits its reduced cost (Neumaier and Shcherbina, 2004). So HiGHS's duals are rounded to integers,
and the bound is worked out from them exactly: rounding can weaken it, but never make it false.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from icosian.core.arrays import Flags, Floats, Integers, exact_dot
from icosian.core.meter import Meter
from icosian.core.simplex import Outcome, Simplex

# HiGHS's tolerances are absolute, so costs are scaled to put the largest in this range of bits.
COST_BITS = (10, 30)


@dataclass(frozen=True)
class LinearSolution:
    """`bound` is infinite if there is provably no solution. `values` is None if none was found."""

    bound: float
    values: Floats | None = None
    estimate: float = math.inf  # HiGHS's objective, which is not exact


class LinearProgram:
    """Minimise `costs @ x`, for `lower <= x <= upper` and the rows. Solves start from the last."""

    def __init__(self, costs: Integers, lower: Integers, upper: Integers) -> None:
        self.costs, self.lower, self.upper = costs, lower.copy(), upper.copy()
        self._rows = csr_array((0, len(costs)), dtype=np.int64)
        self._sides = np.zeros(0, dtype=np.int64)
        self._is_equation = np.zeros(0, dtype=bool)
        bits = int(costs.max(initial=1)).bit_length()
        self._unit = 2.0 ** (bits - min(max(bits, COST_BITS[0]), COST_BITS[1]))

        self._simplex = Simplex()
        no_entries = csr_array((len(costs), 0), dtype=np.int64)
        self._simplex.add_columns(costs / self._unit, lower, upper, no_entries)

    @property
    def row_count(self) -> int:
        return len(self._sides)

    def add_rows(self, rows: csr_array, sides: Integers, *, equal: bool = False) -> None:
        """Require `rows @ x >= sides`, or `==`."""
        least = sides.astype(np.float64)
        self._simplex.add_rows(rows, least, least if equal else np.full(len(sides), np.inf))
        self._rows = vstack([self._rows, rows.astype(np.int64)], format="csr")
        self._sides = np.append(self._sides, sides)
        self._is_equation = np.append(self._is_equation, np.full(len(sides), equal))

    def drop_rows(self, dropped: Flags) -> None:
        self._simplex.drop_rows(dropped)
        self._rows, self._sides = self._rows[~dropped], self._sides[~dropped]
        self._is_equation = self._is_equation[~dropped]

    def slacks(self, values: Floats) -> Floats:
        slacks: Floats = self._rows @ values - self._sides
        return slacks

    def set_limits(self, lower: Integers, upper: Integers) -> None:
        changed = np.flatnonzero((lower != self.lower) | (upper != self.upper)).astype(np.int32)
        self.lower, self.upper = lower.copy(), upper.copy()
        self._simplex.set_limits(changed, lower[changed], upper[changed])

    def solve(self, meter: Meter) -> LinearSolution:
        """Solve, or stop when the meter runs out. The bound is true in either case."""
        outcome = self._simplex.solve(meter)
        if outcome is Outcome.INFEASIBLE:
            ray = self._simplex.ray()
            is_proved = ray is not None and self._bound(0 * self.costs, ray) > 0
            return LinearSolution(math.inf if is_proved else 0)
        if (duals := self._simplex.duals()) is None:
            return LinearSolution(0)
        bound = self._bound(self.costs, duals * self._unit)
        if outcome is not Outcome.OPTIMAL:
            return LinearSolution(bound)
        values = self._simplex.values()
        return LinearSolution(bound, values, float(self.costs @ values))

    def _bound(self, costs: Integers, duals: Floats) -> int:
        """The least whole value of `costs @ x` that these multipliers allow."""
        duals = np.where(self._is_equation, duals, np.maximum(duals, 0))
        sums = abs(self._rows).T @ np.abs(duals) + costs
        largest = max(sums.max(initial=1), np.abs(duals).max(initial=1))
        if not largest < 2.0**61:
            return 0
        shift = 61 - math.frexp(largest)[1]  # as fine as 64 bits allow
        whole = np.rint(np.ldexp(duals, shift)).astype(np.int64)
        reduced = (costs << shift) - self._rows.T @ whole
        best = np.where(reduced < 0, self.upper, self.lower)
        return -(-(exact_dot(whole, self._sides) + exact_dot(reduced, best)) >> shift)
