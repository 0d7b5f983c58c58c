"""The linear relaxation of a set cover, by a method that takes only products with its matrix.

It is the primal-dual hybrid gradient with diagonal steps (Pock and Chambolle, 2011), and with
reflection, Halpern's anchor and restarts (Lu and Yang, 2024). On thousands of points the simplex
method takes minutes. Nothing rests on convergence: any weights give a true bound.
"""

import numpy as np
from scipy.sparse import csc_array, csr_array

from icosian.boxes.engine.weights import MOST_WEIGHT
from icosian.core.arrays import Floats, Integers
from icosian.core.meter import Meter

RESTART_AFTER = 0.25  # of the iterations so far
ENTRIES_PER_STEP, STEPS_PER_ITERATION = 3, 2000


class Relaxation:
    """`shares` of the boxes cover each point once; `duals` of the points load no box beyond 1."""

    def __init__(self, by_point: csr_array, by_box: csc_array) -> None:
        self._by_point, self._by_box = by_point, by_box.T
        self._share_steps = 1 / np.diff(by_box.indptr)
        self._dual_steps = 1 / np.diff(by_point.indptr)
        self.shares, self.duals = np.zeros(by_box.shape[1]), np.zeros(by_box.shape[0])
        self._now = self._anchor = self.shares, self.duals
        self.iterations = self._restarted = 0

    def run(self, meter: Meter) -> None:
        while not meter.is_spent:
            shares, duals = self._now
            self.shares = np.maximum(shares + self._share_steps * (self._by_box @ duals - 1), 0)
            beyond = 2 * self.shares - shares
            self.duals = np.maximum(duals + self._dual_steps * (1 - self._by_point @ beyond), 0)
            self.iterations += 1
            age = self.iterations - self._restarted
            if age >= RESTART_AFTER * self.iterations:
                self._now = self._anchor = self.shares, self.duals
                self._restarted = self.iterations
            else:
                self._now = (
                    beyond + (self._anchor[0] - beyond) / (age + 1),
                    (age * (2 * self.duals - duals) + self._anchor[1]) / (age + 1),
                )
            meter.add(self._by_point.nnz // ENTRIES_PER_STEP + STEPS_PER_ITERATION)

    def loads(self) -> Floats:
        loads: Floats = self._by_box @ self.duals
        return loads

    def weights(self) -> Integers:
        """The duals as whole numbers, each divided by the load of its fullest box."""
        matrix = self._by_point
        fullest = np.maximum.reduceat(self.loads()[matrix.indices], matrix.indptr[:-1])
        weights: Integers = (MOST_WEIGHT * self.duals / np.maximum(fullest, 1e-9)).astype(np.int64)
        return np.minimum(weights, MOST_WEIGHT)

    def shortfalls(self) -> Floats:
        """What the shares leave uncovered of each point."""
        shortfalls: Floats = np.maximum(1 - self._by_point @ self.shares, 0)
        return shortfalls
