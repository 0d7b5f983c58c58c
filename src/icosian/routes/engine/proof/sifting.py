"""Sifting: a linear program of which the simplex method sees only the columns that it needs."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack

from icosian.core.arrays import Flags, Floats, Indices, Integers
from icosian.core.linear import LinearProgram
from icosian.core.meter import Meter
from icosian.core.simplex import Limits, Outcome, Simplex

LEAST_GAIN = 1e-7  # A column is priced in if its reduced cost is below minus this.
MOST_PRICED = 200  # At a time, or a tenth of those in use. More mean fewer solves, but slower ones.


class SiftedProgram(LinearProgram):
    """It starts with the `first` columns. Its bounds are still worked out over all of them."""

    def __init__(self, costs: Integers, lower: Integers, upper: Integers, first: Flags) -> None:
        super().__init__(costs, lower, upper)
        self._simplex = _SiftingSimplex(costs / self._unit, lower, upper, first | (lower != 0))


class _SiftingSimplex(Simplex):
    """A column that has not been priced in is 0, so that must be its lower limit."""

    def __init__(self, costs: Floats, lower: Integers, upper: Integers, first: Flags) -> None:
        super().__init__()
        self._costs, self._lower, self._upper = costs, lower.copy(), upper.copy()
        self._rows = csr_array((0, len(costs)))
        self._columns = np.zeros(0, dtype=np.int64)  # those in use, in the order of HiGHS
        self._places = np.full(len(costs), -1, dtype=np.int32)  # in that order, or -1
        self._take(np.flatnonzero(first))

    def add_rows(self, rows: csr_array, least: Limits, most: Limits) -> None:
        super().add_rows(rows[:, self._columns], least, most)
        self._rows = vstack([self._rows, rows.astype(np.float64)], format="csr")

    def drop_rows(self, dropped: Flags) -> None:
        super().drop_rows(dropped)
        self._rows = self._rows[~dropped]

    def set_limits(self, columns: Indices, lower: Limits, upper: Limits) -> None:
        self._take(columns[self._places[columns] < 0])
        super().set_limits(self._places[columns], lower, upper)

    def solve(self, meter: Meter, **options: Any) -> Outcome:
        """Solve, and price columns in until none would gain."""
        while True:
            outcome = super().solve(meter, **options)
            options["primal"] = outcome is Outcome.OPTIMAL  # More columns leave it feasible.
            if outcome is Outcome.OPTIMAL and (duals := self.duals()) is not None:
                gains = duals @ self._rows - self._costs
            elif outcome is Outcome.INFEASIBLE:
                ray = self.ray()  # HiGHS gives none if all the rows are empty.
                gains = np.ones(len(self._costs)) if ray is None else ray @ self._rows
            else:
                return outcome
            meter.add(self._rows.nnz // 2 + len(gains))
            wanted = np.flatnonzero((gains > LEAST_GAIN) & (self._places < 0))
            if not len(wanted):
                return outcome
            order = np.argsort(self._costs[wanted] / gains[wanted], kind="stable")
            self._take(wanted[order[: max(MOST_PRICED, len(self._columns) // 10)]])

    def values(self) -> Floats:
        values = np.zeros(len(self._costs))
        values[self._columns] = super().values()
        return values

    def _take(self, columns: Indices | Integers) -> None:
        if len(columns):
            self._places[columns] = len(self._columns) + np.arange(len(columns))
            self._columns = np.append(self._columns, columns)
            entries = csr_array(self._rows[:, columns].T)
            self.add_columns(
                self._costs[columns], self._lower[columns], self._upper[columns], entries
            )
