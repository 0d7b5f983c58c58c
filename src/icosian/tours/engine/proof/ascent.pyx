"""Penalties that raise the 1-tree bound, by the volume algorithm (Barahona and Anbil, 2000).

A site with more than two edges in the 1-tree needs a higher penalty. Following the last tree
alone zigzags, and stalls on clustered input, where whole clusters must move together. So each
step starts from the best penalties so far, and follows a running mean over many trees.

That is still slow on roads. The best penalties at the two ends of a long dead end differ by its
whole length, but only those two sites have a wrong degree. A `Preconditioner` spreads each step
over the sites between them.

Floating point only chooses the penalties. Any choice gives a true bound, in integers.
"""

import numpy as np

from libc.stdint cimport int64_t
from libcpp.vector cimport vector

from icosian.core.meter cimport Meter
from icosian.tours.engine.proof.heap cimport SiteHeap, SiteHeapEntry, lower, pop, push
from icosian.tours.engine.space.metric cimport UNREACHABLE

cdef int64_t DONE = -UNREACHABLE  # the key of a site that is in the tree
# The step factor grows after a step that gains. If step t fails, it shrinks by the part DECAY / t,
# or at least by LEAST_DECAY. A faster decay ends sooner, but with a lower bound.
cdef double FIRST_FACTOR = 0.1, MOST_FACTOR = 2, LEAST_FACTOR = 1e-6, GROWTH = 1.3
cdef double DECAY = 3, LEAST_DECAY = 0.01
# Tree number t has a share of at most MEMORY / t in the mean, and that limit stops at LEAST_SHARE.
# A short memory gains more in the first steps, and a long one gains more in the end.
cdef double MEMORY = 8, LEAST_SHARE = 0.002


cdef struct CostArc:  # an edge, seen from one of its ends
    int64_t cost
    int head
    int edge


cdef class SparseRelaxation:
    """A sparse graph, which gives a bound and a 1-tree for any penalties."""

    cdef int64_t one_tree(self, const int64_t* penalties) noexcept nogil:
        return UNREACHABLE

    def site_penalties(self, penalties):
        """The penalty of each site of the space, given those that the ascent chooses."""
        return penalties

    def edge_uses(self):
        """For each edge, how many of the 1-trees so far had it."""
        return np.array(self.uses)


cdef class OneTreeGraph(SparseRelaxation):
    """A sparse graph, whose cheapest 1-trees are found by Prim's method in O(m log n).

    Their weight bounds only the tours that keep to its edges. `boruvka.pyx` defines 1-trees.
    """

    cdef const int[:, ::1] ends   # of each edge
    cdef const int64_t[::1] costs
    cdef vector[int] first_arc    # site s has the arcs from first_arc[s] up to first_arc[s + 1]
    cdef vector[CostArc] arcs

    # The last 1-tree.
    cdef vector[int] parent_edge  # of each site but the root, site 1
    cdef int edges_at_zero[2]

    cdef vector[int64_t] key      # scratch for Prim's method
    cdef vector[SiteHeapEntry] entries
    cdef vector[int] slot

    def __init__(self, int size, const int[:, ::1] ends, const int64_t[::1] costs):
        self.size, self.ends, self.costs = size, ends, costs
        self.steps_per_tree = ends.shape[0] + 4 * size
        self.uses = np.zeros(ends.shape[0], dtype=np.int64)
        with nogil:
            self.parent_edge.resize(size)
            self.entries.resize(size)
            self.slot.resize(size)
            self.link()

    cdef void link(self) noexcept nogil:
        """List the arcs of each site."""
        cdef int edge, side, site
        cdef CostArc arc
        self.first_arc.assign(self.size + 1, 0)
        for edge in range(self.ends.shape[0]):
            for side in range(2):
                self.first_arc[self.ends[edge, side]] += 1
        for site in range(self.size):
            self.first_arc[site + 1] += self.first_arc[site]
        self.arcs.resize(2 * self.ends.shape[0])
        for edge in range(self.ends.shape[0]):
            for side in range(2):
                site = self.ends[edge, side]
                self.first_arc[site] -= 1
                arc = CostArc(self.costs[edge], self.ends[edge, 1 - side], edge)
                self.arcs[self.first_arc[site]] = arc

    cdef int64_t one_tree(self, const int64_t* penalties) noexcept nogil:
        """The Held-Karp bound for these penalties, or UNREACHABLE if there is no 1-tree."""
        cdef int64_t bound = 0
        cdef int index, edge, site
        if not (self.span(penalties) and self.attach_site_zero(penalties)):
            return UNREACHABLE
        self.degree.assign(self.size, 0)
        for index in range(self.size):
            edge = self.tree_edge(index)
            bound += self.costs[edge]
            self.uses[edge] += 1
            self.degree[self.ends[edge, 0]] += 1
            self.degree[self.ends[edge, 1]] += 1
        for site in range(self.size):
            bound += (self.degree[site] - 2) * penalties[site]
        return bound

    cdef bint span(self, const int64_t* penalties) noexcept nogil:
        cdef SiteHeap heap = SiteHeap(self.entries.data(), self.slot.data(), 0)
        cdef const CostArc* arc
        cdef int site, index, joined = 0
        cdef int64_t weight
        self.key.assign(self.size, UNREACHABLE)
        cdef int64_t* key = self.key.data()
        key[0] = DONE
        push(&heap, SiteHeapEntry(0, 1))
        while heap.size:
            site = pop(&heap)
            key[site] = DONE
            joined += 1
            for index in range(self.first_arc[site], self.first_arc[site + 1]):
                arc = &self.arcs[index]
                weight = arc.cost + penalties[site] + penalties[arc.head]
                if weight < key[arc.head]:
                    if key[arc.head] == UNREACHABLE:
                        push(&heap, SiteHeapEntry(weight, arc.head))
                    else:
                        lower(&heap, SiteHeapEntry(weight, arc.head))
                    key[arc.head], self.parent_edge[arc.head] = weight, arc.edge
        return joined == self.size - 1

    cdef bint attach_site_zero(self, const int64_t* penalties) noexcept nogil:
        cdef int64_t lightest = UNREACHABLE, second = UNREACHABLE, weight
        cdef const CostArc* arc
        cdef int index
        for index in range(self.first_arc[1]):
            arc = &self.arcs[index]
            weight = arc.cost + penalties[arc.head]
            if weight < lightest:
                lightest, second = weight, lightest
                self.edges_at_zero[0], self.edges_at_zero[1] = arc.edge, self.edges_at_zero[0]
            elif weight < second:
                second, self.edges_at_zero[1] = weight, arc.edge
        return second != UNREACHABLE

    cdef int tree_edge(self, int index) noexcept nogil:
        """One of the last 1-tree's n edges."""
        return self.edges_at_zero[index] if index < 2 else self.parent_edge[index]


cdef class Preconditioner:
    """Solves linear systems in a symmetric, positive definite matrix, given its SuperLU factors.

    Their rows must be in the same order as their columns, so that U is a diagonal times L'.
    """

    cdef const int[::1] ranks, starts, rows
    cdef const double[::1] entries, diagonal
    cdef vector[double] ranked

    def __init__(self, factors):
        below = factors.L
        below.setdiag(0)
        below.eliminate_zeros()
        self.starts, self.rows, self.entries = below.indptr, below.indices, below.data
        self.ranks, self.diagonal = factors.perm_c.copy(), factors.U.diagonal()
        self.ranked.resize(self.ranks.shape[0])

    cdef void solve(self, double* values) noexcept nogil:
        cdef double* ranked = self.ranked.data()
        cdef int size = self.ranked.size(), site, column, index
        cdef double value
        for site in range(size):
            ranked[self.ranks[site]] = values[site]
        for column in range(size):
            value = ranked[column]
            for index in range(self.starts[column], self.starts[column + 1]):
                ranked[self.rows[index]] -= self.entries[index] * value
        for column in range(size - 1, -1, -1):
            value = ranked[column] / self.diagonal[column]
            for index in range(self.starts[column], self.starts[column + 1]):
                value -= self.entries[index] * ranked[self.rows[index]]
            ranked[column] = value
        for site in range(size):
            values[site] = ranked[self.ranks[site]]


cdef class HeldKarpAscent:
    """Starts from zero penalties. No edge, on this graph or a later one, costs above `max_cost`."""

    cdef SparseRelaxation graph
    cdef Preconditioner preconditioner  # or None
    cdef readonly int64_t best      # the highest bound on the graph so far
    cdef readonly int steps
    cdef vector[int64_t] penalties  # those that gave `best`
    cdef vector[int64_t] trial
    cdef vector[double] mean_excess  # a running mean of each site's degree, less two
    cdef vector[double] direction   # the same, preconditioned
    cdef vector[double] newest      # the last tree's excess, preconditioned
    cdef int64_t largest_penalty
    cdef double step_factor         # how far a step goes, as a part of the way to the target

    def __init__(
        self, SparseRelaxation graph not None, int64_t max_cost, Preconditioner preconditioner=None
    ):
        cdef int site
        self.preconditioner = preconditioner
        self.graph, self.step_factor = graph, FIRST_FACTOR
        self.largest_penalty = 2 * max_cost
        self.penalties.resize(graph.size)
        self.trial.resize(graph.size)
        self.newest.resize(graph.size)
        with nogil:
            self.best = graph.one_tree(self.penalties.data())
            for site in range(graph.size):
                self.mean_excess.push_back(graph.degree[site] - 2)
            self.precondition()
            self.direction = self.newest

    @property
    def stalled(self):
        return self.step_factor < LEAST_FACTOR

    def restart(self):
        """Take long steps again, keeping the penalties and the direction."""
        self.step_factor = FIRST_FACTOR

    def move_to(self, SparseRelaxation graph not None, const int64_t[::1] penalties=None):
        """Go on with other edges between the same sites, and from `penalties` if they are given."""
        if penalties is not None:
            self.penalties.assign(&penalties[0], &penalties[0] + graph.size)
        self.graph = graph
        with nogil:
            self.best = self.graph.one_tree(self.penalties.data())

    def climb(self, Meter meter not None, int until, int64_t target, int64_t enough):
        """Take steps until their count is `until`, the bound is `enough`, or the meter is spent.

        `target` is a tour's length, from which the size of a step is worked out.
        """
        with nogil:
            while self.steps < until and self.best < enough:
                self.step(target)
                if meter.spend(self.steps_per_step()):
                    break

    def best_penalties(self):
        return np.array(<int64_t[:self.graph.size]>self.penalties.data())

    cdef void step(self, int64_t target) noexcept nogil:
        cdef int site
        cdef int64_t limit = self.largest_penalty, bound
        cdef double norm = 0, stride, move, agreement
        for site in range(self.graph.size):
            norm += self.mean_excess[site] * self.direction[site]
        stride = self.step_factor * (target - self.best) / max(norm, 1e-12)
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
                self.step_factor = min(self.step_factor * GROWTH, MOST_FACTOR)
        else:
            self.step_factor *= 1 - min(max(DECAY / self.steps, LEAST_DECAY), 0.1)

    cdef double blend_in(self, double norm) noexcept nogil:
        """Give the last tree the share that makes the direction shortest, within limits.

        Returns the dot product of the two before blending.
        """
        cdef double agreement = 0, excess_norm = 0, excess, share
        cdef double most = min(max(MEMORY / self.steps, LEAST_SHARE), 0.5)
        cdef int site
        self.precondition()
        for site in range(self.graph.size):
            excess = self.graph.degree[site] - 2
            agreement += excess * self.direction[site]
            excess_norm += excess * self.newest[site]
        share = (norm - agreement) / max(norm - 2 * agreement + excess_norm, 1e-12)
        share = min(max(share, most / 10), most)
        for site in range(self.graph.size):
            excess = self.graph.degree[site] - 2
            self.mean_excess[site] += share * (excess - self.mean_excess[site])
            self.direction[site] += share * (self.newest[site] - self.direction[site])
        return agreement

    cdef void precondition(self) noexcept nogil:
        cdef int site
        for site in range(self.graph.size):
            self.newest[site] = self.graph.degree[site] - 2
        if self.preconditioner is not None:
            self.preconditioner.solve(self.newest.data())

    cdef int64_t steps_per_step(self) noexcept nogil:
        if self.preconditioner is None:
            return self.graph.steps_per_tree
        return self.graph.steps_per_tree + self.preconditioner.rows.shape[0] // 8
