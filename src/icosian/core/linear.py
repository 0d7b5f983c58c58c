"""Linear programs with whole coefficients. HiGHS solves them, but no bound rests on its word.

Any row multipliers give a true lower bound, once each column is put at whichever of its limits
suits its reduced cost (Neumaier and Shcherbina, 2004). So HiGHS's duals are rounded to integers,
and the bound is worked out from them exactly: rounding can weaken it, but never make it false.
"""

import math
from dataclasses import dataclass
from typing import Any

import highspy
import numpy as np
from scipy.sparse import csr_array, vstack

from icosian.core.arrays import Flags, Floats, Integers, exact_dot
from icosian.core.meter import Meter

# HiGHS's tolerances are absolute, so costs are scaled to put the largest in this range of bits.
COST_BITS = (10, 30)
ROWS_PER_STEP = 2  # An iteration takes about as long as this many rows' worth of steps.
STEPS_PER_ENTRY = 4  # to set up one solve

_OPTIONS: dict[str, Any] = {
    "output_flag": False,
    "presolve": "off",
    "solver": "simplex",
    # Devex. Steepest-edge weights are worked out anew after each change of rows, which takes far
    # longer than the few iterations that follow.
    "simplex_dual_edge_weight_strategy": 1,
}


@dataclass(frozen=True)
class Solution:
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

        self._highs: Any = highspy.Highs()  # type: ignore[no-untyped-call]
        for option, value in _OPTIONS.items():
            self._highs.setOptionValue(option, value)
        self._highs.addVars(len(costs), lower.astype(np.float64), upper.astype(np.float64))
        columns = np.arange(len(costs), dtype=np.int32)
        self._highs.changeColsCost(len(costs), columns, costs / self._unit)

    @property
    def row_count(self) -> int:
        return len(self._sides)

    def add_rows(self, rows: csr_array, sides: Integers, *, equal: bool = False) -> None:
        """Require `rows @ x >= sides`, or `==`."""
        least = sides.astype(np.float64)
        self._highs.addRows(
            len(sides),
            least,
            least if equal else np.full(len(sides), np.inf),
            rows.nnz,
            rows.indptr[:-1].astype(np.int32),
            rows.indices.astype(np.int32),
            rows.data.astype(np.float64),
        )
        self._rows = vstack([self._rows, rows.astype(np.int64)], format="csr")
        self._sides = np.append(self._sides, sides)
        self._is_equation = np.append(self._is_equation, np.full(len(sides), equal))

    def drop_rows(self, dropped: Flags) -> None:
        self._highs.deleteRows(int(dropped.sum()), np.flatnonzero(dropped).astype(np.int32))
        self._rows, self._sides = self._rows[~dropped], self._sides[~dropped]
        self._is_equation = self._is_equation[~dropped]

    def slacks(self, values: Floats) -> Floats:
        slacks: Floats = self._rows @ values - self._sides
        return slacks

    def set_limits(self, lower: Integers, upper: Integers) -> None:
        changed = np.flatnonzero((lower != self.lower) | (upper != self.upper)).astype(np.int32)
        self.lower, self.upper = lower.copy(), upper.copy()
        self._highs.changeColsBounds(
            len(changed), changed, lower[changed].astype(float), upper[changed].astype(float)
        )

    def solve(self, meter: Meter) -> Solution:
        """Solve, or stop when the meter runs out. The bound is true in either case."""
        counted = 0

        def count(iterations: int) -> None:
            nonlocal counted
            meter.add(max(iterations - counted, 0) * (1 + self.row_count // ROWS_PER_STEP))
            counted = iterations

        def look_at_meter(event: highspy.HighsCallbackEvent) -> None:
            count(event.data_out.simplex_iteration_count)
            event.interrupt(meter.is_spent)

        self._highs.cbSimplexInterrupt.subscribe(look_at_meter)
        try:
            self._highs.run()
            if self._highs.getModelStatus() == highspy.HighsModelStatus.kUnknown:
                self._highs.clearSolver()  # Rounding has spoilt the basis.
                self._highs.run()
        finally:
            self._highs.cbSimplexInterrupt.clear()
        count(self._highs.getInfo().simplex_iteration_count)
        meter.add(STEPS_PER_ENTRY * (self._rows.nnz + len(self.costs)))

        status = self._highs.getModelStatus()
        if status == highspy.HighsModelStatus.kInfeasible:
            _, found, ray = self._highs.getDualRay()
            is_proved = found and self._bound(0 * self.costs, np.asarray(ray)) > 0
            return Solution(math.inf if is_proved else 0)
        solution = self._highs.getSolution()
        if not solution.dual_valid:
            return Solution(0)
        bound = self._bound(self.costs, np.array(solution.row_dual) * self._unit)
        if status != highspy.HighsModelStatus.kOptimal:
            return Solution(bound)
        values = np.array(solution.col_value)
        return Solution(bound, values, float(self.costs @ values))

    def _bound(self, costs: Integers, duals: Floats) -> int:
        """The least whole value of `costs @ x` that these multipliers allow."""
        duals = np.nan_to_num(np.where(self._is_equation, duals, np.maximum(duals, 0)))
        sums = abs(self._rows).T @ np.abs(duals) + costs
        largest = max(sums.max(initial=1), np.abs(duals).max(initial=1))
        if not largest < 2.0**61:
            return 0
        shift = 61 - math.frexp(largest)[1]  # as fine as 64 bits allow
        whole = np.rint(np.ldexp(duals, shift)).astype(np.int64)
        reduced = (costs << shift) - self._rows.T @ whole
        best = np.where(reduced < 0, self.upper, self.lower)
        return -(-(exact_dot(whole, self._sides) + exact_dot(reduced, best)) >> shift)
