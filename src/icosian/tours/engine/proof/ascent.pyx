"""Penalties that raise the 1-tree bound, by the volume algorithm (Barahona and Anbil, 2000).

A site with more than two edges in the 1-tree needs a higher penalty. Following the last tree
alone zigzags, and stalls on clustered input, where whole clusters must move together. So each
step starts from the best penalties so far, and follows a running mean over many trees.

Floating point only chooses the penalties. Any choice gives a true bound, in integers.
"""

import numpy as np

from libc.stdint cimport int64_t

from icosian.core.meter cimport Meter
from icosian.tours.engine.proof.graph cimport Graph

# The pace grows after a step that gains. If step t fails, it shrinks by BRAKE / t, or at least by
# LEAST_BRAKE. Braking harder ends sooner, but lower.
cdef double FIRST_PACE = 0.1, FASTEST = 2, SLOWEST = 1e-6, SPEED_UP = 1.3
cdef double BRAKE = 3, LEAST_BRAKE = 0.01
# Tree number t has a share of at most MEMORY / t in the mean, and that limit stops at LEAST_SHARE.
# A short memory gains more in the first steps, and a long one gains more in the end.
cdef double MEMORY = 8, LEAST_SHARE = 0.002


cdef class Ascent:
    """Starts from zero penalties. No edge, on this graph or a later one, costs above `dearest`."""

    def __init__(self, Graph graph not None, int64_t dearest):
        cdef int site
        self.graph, self.pace = graph, FIRST_PACE
        self.largest_penalty = 2 * dearest
        self.penalties.resize(graph.size)
        self.trial.resize(graph.size)
        self.direction.resize(graph.size)
        with nogil:
            self.best = graph.one_tree(self.penalties.data())
            for site in range(graph.size):
                self.direction[site] = graph.degree[site] - 2

    @property
    def stalled(self):
        return self.pace < SLOWEST

    def spur(self):
        """Take long steps again, in the direction that has been learnt."""
        self.pace = FIRST_PACE

    def move_to(self, Graph graph not None):
        """Go on with other edges between the same sites."""
        self.graph = graph
        with nogil:
            self.best = self.graph.one_tree(self.penalties.data())

    def climb(self, Meter meter not None, int until, int64_t target, int64_t enough):
        """Step towards `target`, a tour's length, up to step `until` or a bound of `enough`."""
        with nogil:
            while self.steps < until and self.best < enough:
                self.step(target)
                if meter.spend(self.steps_per_tree()):
                    break

    def best_penalties(self):
        return np.array(<int64_t[:self.graph.size]>self.penalties.data())

    cdef void step(self, int64_t target) noexcept nogil:
        cdef int site
        cdef int64_t limit = self.largest_penalty, bound
        cdef double norm = 0, stride, move, agreement
        for site in range(self.graph.size):
            norm += self.direction[site] * self.direction[site]
        stride = self.pace * (target - self.best) / max(norm, 1e-12)
        for site in range(self.graph.size):
            move = min(max(stride * self.direction[site], -<double>limit), <double>limit)
            self.trial[site] = min(max(self.penalties[site] + <int64_t>move, -limit), limit)
        bound = self.graph.one_tree(self.trial.data())
        self.steps += 1
        agreement = self.blend_in(norm)
        if bound > self.best:
            self.best = bound
            self.penalties.swap(self.trial)
            if agreement >= 0:
                self.pace = min(self.pace * SPEED_UP, FASTEST)
        else:
            self.pace *= 1 - min(max(BRAKE / self.steps, LEAST_BRAKE), 0.1)

    cdef double blend_in(self, double norm) noexcept nogil:
        """Give the last tree the share that makes the direction shortest, within limits.

        Returns the dot product of the two before blending.
        """
        cdef double agreement = 0, excess_norm = 0, excess, share
        cdef double most = min(max(MEMORY / self.steps, LEAST_SHARE), 0.5)
        cdef int site
        for site in range(self.graph.size):
            excess = self.graph.degree[site] - 2
            agreement += excess * self.direction[site]
            excess_norm += excess * excess
        share = (norm - agreement) / max(norm - 2 * agreement + excess_norm, 1e-12)
        share = min(max(share, most / 10), most)
        for site in range(self.graph.size):
            self.direction[site] += share * (self.graph.degree[site] - 2 - self.direction[site])
        return agreement

    cdef int64_t steps_per_tree(self) noexcept nogil:
        return self.graph.arcs.size() // 2 + 4 * self.graph.size
