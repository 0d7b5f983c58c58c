"""The only user of HiGHS: a linear program that changes, with each solve starting from the last.

Everything here is in floating point, so no bound may rely on it.
"""

import math
from enum import Enum, auto
from typing import Any

import highspy
import numpy as np
from scipy.sparse import csr_array

from icosian.core.arrays import Flags, Floats, Indices, Integers
from icosian.core.meter import Meter

ROWS_PER_STEP = 2  # An iteration takes about as long as this many rows' worth of steps.
STEPS_PER_SOLVE, STEPS_PER_ENTRY = 20_000, 4  # to set up one solve
MOST_UNWATCHED = 500_000  # steps without a look at the meter. Fewer mean more fresh starts.
ENDLESS = 2**31 - 1  # iterations
DUAL, PRIMAL = 1, 4  # HiGHS's numbers for the two simplex methods

Limits = Floats | Integers | Flags

_OPTIONS: dict[str, Any] = {
    "output_flag": False,
    "presolve": "off",
    "solver": "simplex",
    # Devex. Steepest-edge weights are worked out anew after each change of rows, which takes far
    # longer than the few iterations that follow.
    "simplex_dual_edge_weight_strategy": 1,
}
_INTEGER_OPTIONS: dict[str, Any] = {
    "output_flag": False,
    "presolve": "off",
    "mip_rel_gap": 0.0,
    "mip_detect_symmetry": False,
    "mip_heuristic_run_feasibility_jump": False,
}


class Outcome(Enum):
    OPTIMAL = auto()
    INFEASIBLE = auto()
    ABOVE = auto()  # The objective has passed the limit `enough`.
    PAUSED = auto()  # by a limit
    FAILED = auto()


_STATUS = highspy.HighsModelStatus
_OUTCOMES = {
    _STATUS.kOptimal: Outcome.OPTIMAL,
    _STATUS.kInfeasible: Outcome.INFEASIBLE,
    _STATUS.kObjectiveBound: Outcome.ABOVE,
    _STATUS.kIterationLimit: Outcome.PAUSED,
    _STATUS.kInterrupt: Outcome.PAUSED,
}


class Simplex:
    """Minimises `costs @ x`. It starts with no columns and no rows."""

    def __init__(self) -> None:
        self._highs: Any = highspy.Highs()  # type: ignore[no-untyped-call]
        for option, value in _OPTIONS.items():
            self._highs.setOptionValue(option, value)
        self._last_look = 0  # the iteration at which HiGHS last called back

    def add_columns(self, costs: Floats, lower: Limits, upper: Limits, entries: csr_array) -> None:
        """`entries` has a row for each new column."""
        self._highs.addCols(len(costs), costs, 1.0 * lower, 1.0 * upper, *_parts(entries))

    def add_rows(self, rows: csr_array, least: Limits, most: Limits) -> None:
        self._highs.addRows(len(least), 1.0 * least, 1.0 * most, *_parts(rows))

    def drop_columns(self, dropped: Flags) -> None:
        self._highs.deleteCols(int(dropped.sum()), np.flatnonzero(dropped).astype(np.int32))

    def drop_rows(self, dropped: Flags) -> None:
        self._highs.deleteRows(int(dropped.sum()), np.flatnonzero(dropped).astype(np.int32))

    def set_limits(self, columns: Indices, lower: Limits, upper: Limits) -> None:
        self._highs.changeColsBounds(len(columns), columns, 1.0 * lower, 1.0 * upper)

    def solve(
        self,
        meter: Meter,
        *,
        iterations: int = ENDLESS,
        enough: float = math.inf,
        primal: bool = False,
    ) -> Outcome:
        """Run the dual simplex method to its end, to one of these limits, or to the meter's.

        The `primal` method is quicker where only columns were added since the last solve.
        """
        highs, counted = self._highs, 0
        steps = 1 + highs.getNumRow() // ROWS_PER_STEP
        if self._last_look * steps > MOST_UNWATCHED:
            self._restart()

        def count(done: int) -> None:
            nonlocal counted
            meter.add(max(done - counted, 0) * steps)
            counted = done

        def look_at_meter(event: highspy.HighsCallbackEvent) -> None:
            self._last_look = event.data_out.simplex_iteration_count
            count(self._last_look)
            event.interrupt(meter.is_spent)

        highs.setOptionValue("simplex_iteration_limit", iterations)
        highs.setOptionValue("simplex_strategy", PRIMAL if primal else DUAL)
        highs.setOptionValue("objective_bound", enough)
        highs.cbSimplexInterrupt.subscribe(look_at_meter)
        try:
            highs.run()
            if highs.getModelStatus() not in _OUTCOMES:
                highs.clearSolver()  # Rounding has spoilt the basis.
                highs.run()
        finally:
            highs.cbSimplexInterrupt.clear()
        count(highs.getInfo().simplex_iteration_count)
        meter.add(STEPS_PER_SOLVE + STEPS_PER_ENTRY * (highs.getNumNz() + highs.getNumCol()))
        return _OUTCOMES.get(highs.getModelStatus(), Outcome.FAILED)

    def choose(self, start: Flags, meter: Meter) -> Flags:
        """Solve with every variable 0 or 1, from a known solution, until the meter is spent."""
        highs, count = self._highs, len(start)
        columns, steps = np.arange(count, dtype=np.int32), STEPS_PER_ENTRY * highs.getNumNz()

        def look_at_meter(event: highspy.HighsCallbackEvent) -> None:
            meter.add(STEPS_PER_SOLVE + steps)
            event.interrupt(meter.is_spent)

        highs.changeColsBounds(count, columns, np.zeros(count), np.ones(count))
        highs.changeColsIntegrality(count, columns, np.ones(count, dtype=np.uint8))
        highs.resetOptions()
        for option, value in _INTEGER_OPTIONS.items():
            highs.setOptionValue(option, value)
        highs.setOptionValue("time_limit", meter.seconds_left)
        highs.setSolution(count, columns, 1.0 * start)
        highs.cbMipInterrupt.subscribe(look_at_meter)
        try:
            highs.run()
        finally:
            highs.cbMipInterrupt.clear()
        return self.values() > 0.5 if highs.getSolution().value_valid else start

    def _restart(self) -> None:
        """Make HiGHS forget all but the basis.

        Unless rows or columns have changed, HiGHS 1.16 does not call back until a solve has passed
        the iteration at which it last did so, even if that was in an earlier solve.
        """
        basis = self._highs.getBasis()
        self._highs.clearSolver()
        if basis.valid:
            self._highs.setBasis(basis)
        self._last_look = 0

    @property
    def objective(self) -> float:
        return float(self._highs.getObjectiveValue())

    def values(self) -> Floats:
        return np.array(self._highs.getSolution().col_value)

    def reduced_costs(self) -> Floats:
        return np.array(self._highs.getSolution().col_dual)

    def duals(self) -> Floats | None:
        solution = self._highs.getSolution()
        return np.nan_to_num(np.array(solution.row_dual)) if solution.dual_valid else None

    def ray(self) -> Floats | None:
        """Multipliers of the rows that show why there is no solution."""
        _, found, ray = self._highs.getDualRay()
        return np.nan_to_num(ray) if found else None

    def basic(self) -> tuple[Flags, Flags]:
        """The columns in the basis, and the rows whose slacks are. Others can go at no loss."""
        _, variables = self._highs.getBasicVariables()
        columns = np.zeros(self._highs.getNumCol(), dtype=bool)
        rows = np.zeros(self._highs.getNumRow(), dtype=bool)
        columns[variables[variables >= 0]] = rows[-1 - variables[variables < 0]] = True
        return columns, rows

    def save_basis(self) -> object:
        return self._highs.getBasis()

    def load_basis(self, basis: object) -> None:
        """The program must have the columns and rows that it had when this was saved."""
        self._highs.setBasis(basis)


def _parts(rows: csr_array) -> tuple[int, Indices, Indices, Floats]:
    starts, indices = rows.indptr[:-1].astype(np.int32), rows.indices.astype(np.int32)
    return rows.nnz, starts, indices, rows.data.astype(np.float64)
