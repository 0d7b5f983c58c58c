"""Branch and bound on 1-trees (Held and Karp, 1971; Volgenant and Jonker, 1982), depth first.

A case is a state for every edge of the complete graph. It is closed when its bound reaches the
cutoff, or when its cheapest 1-tree is a tour. Otherwise it splits in two: one edge is required, or
excluded. Every tour is thus in an open case, or is at least as long as `floor`.
"""

import numpy as np

from libc.stdint cimport int64_t
from libcpp.vector cimport vector

from icosian.core.meter cimport Meter
from icosian.tours.proof.ascent cimport Ascent
from icosian.tours.proof.graph cimport EXCLUDED, FREE, REQUIRED, Graph
from icosian.tours.space.metric cimport UNREACHABLE

# A case starts from its parent's penalties. A longer ascent means fewer cases, each slower.
cdef int CASE_STEPS = 12
cdef double CASE_PACE = 0.2


cdef cppclass Case:
    int64_t bound
    vector[char] state
    vector[int64_t] penalties


cdef class Branching:
    """`ascent` must be on the complete graph. Its penalties are where the first case starts."""

    cdef Ascent ascent
    cdef Graph graph
    cdef vector[Case] open_cases
    cdef int64_t cutoff
    cdef int64_t floor               # the least bound of all that has been closed or excluded
    cdef vector[int] uses            # how many of this case's 1-trees had each edge
    cdef vector[int] depth           # of each site in the last 1-tree
    cdef vector[int] tour            # the edges of a tour below the cutoff, once one is found

    def __init__(self, Ascent ascent not None):
        self.ascent, self.graph = ascent, ascent.graph
        self.floor = UNREACHABLE
        self.depth.resize(self.graph.size)
        self.add_case(ascent.best)

    @property
    def finished(self):
        return self.open_cases.empty()

    @property
    def bound(self):
        """No tour is shorter."""
        cdef int64_t bound = self.floor
        cdef size_t index
        for index in range(self.open_cases.size()):
            bound = min(bound, self.open_cases[index].bound)
        return bound

    def run(self, Meter meter not None, int64_t length, int64_t cutoff):
        """Go on, given a tour of this `length`. Return the edges of any better one found."""
        self.cutoff = cutoff
        self.tour.clear()
        with nogil:
            while not self.open_cases.empty() and self.tour.empty():
                if meter.spend(self.solve_case(length)):
                    break
        return None if self.tour.empty() else np.asarray(self.graph.ends)[list(self.tour)]

    cdef int64_t solve_case(self, int64_t length) noexcept nogil:
        """Close or split the newest case. Return the steps that this took."""
        cdef int64_t inherited = self.open_cases.back().bound
        cdef int trees = 0, index
        self.graph.state.swap(self.open_cases.back().state)
        self.ascent.penalties.swap(self.open_cases.back().penalties)
        self.open_cases.pop_back()
        self.graph.link()
        if self.closes(inherited) or not self.propagate():
            return self.graph.arcs.size()

        self.uses.assign(self.graph.state.size(), 0)
        self.ascent.restart(CASE_PACE)
        while trees < CASE_STEPS and self.ascent.best < self.cutoff and not self.ascent.found_tour:
            self.ascent.step(length)
            trees += 1
            for index in range(self.graph.size):
                self.uses[self.graph.tree_edge(index)] += 1
        if not self.closes(self.ascent.best):
            if self.ascent.found_tour:
                self.floor = min(self.floor, self.ascent.best)
                for index in range(self.graph.size):
                    self.tour.push_back(self.graph.tree_edge(index))
            else:
                self.exclude_dear_edges()
                self.split(max(inherited, self.ascent.best), trees)
        return (trees + 4) * self.ascent.steps_per_tree()

    cdef bint closes(self, int64_t bound) noexcept nogil:
        """Whether tours with this bound can be set aside. If so, `floor` answers for them."""
        if bound >= self.cutoff:
            self.floor = min(self.floor, bound)
        return bound >= self.cutoff

    cdef bint propagate(self) noexcept nogil:
        """Apply "two edges at each site" until nothing follows. False if a site cannot have two."""
        cdef int site, index, edge, required, free
        cdef bint changed = True
        while changed:
            changed = False
            for site in range(self.graph.size):
                required = free = 0
                for index in range(self.graph.first_arc[site], self.graph.first_arc[site + 1]):
                    required += self.graph.state[self.graph.arcs[index].edge] == REQUIRED
                    free += self.graph.state[self.graph.arcs[index].edge] == FREE
                if required > 2 or required + free < 2:
                    return False
                if free and (required == 2 or required + free == 2):
                    changed = True
                    for index in range(self.graph.first_arc[site], self.graph.first_arc[site + 1]):
                        edge = self.graph.arcs[index].edge
                        if self.graph.state[edge] == FREE:
                            self.graph.state[edge] = EXCLUDED if required == 2 else REQUIRED
        return True

    cdef void exclude_dear_edges(self) noexcept nogil:
        """Exclude each edge that would lift the bound to the cutoff if it were in the 1-tree."""
        cdef int64_t bound = self.ascent.evaluate(self.ascent.penalties.data()), replaced
        cdef int site, index, edge, head
        cdef bint ends_a_subtour
        for site in self.graph.joined:
            self.depth[site] = 0 if site == 1 else self.depth[self.parent(site)] + 1
        for site in range(self.graph.size):
            for index in range(self.graph.first_arc[site], self.graph.first_arc[site + 1]):
                edge, head = self.graph.arcs[index].edge, self.graph.arcs[index].head
                if site < head and self.graph.state[edge] == FREE:
                    replaced = self.heaviest_replaceable(site, head)
                    ends_a_subtour = replaced == -UNREACHABLE
                    if ends_a_subtour or self.closes(bound + self.weight(edge) - replaced):
                        self.graph.state[edge] = EXCLUDED

    cdef int64_t heaviest_replaceable(self, int a, int b) noexcept nogil:
        """The most that the 1-tree saves by dropping a free edge to make room for (a, b), a < b."""
        cdef int64_t heaviest = -UNREACHABLE
        if a == 0:
            return max(
                self.free_weight(self.graph.edges_at_zero[0]),
                self.free_weight(self.graph.edges_at_zero[1]),
            )
        while a != b:
            if self.depth[a] < self.depth[b]:
                a, b = b, a
            heaviest = max(heaviest, self.free_weight(self.graph.parent_edge[a]))
            a = self.parent(a)
        return heaviest

    cdef inline int parent(self, int site) noexcept nogil:
        cdef int edge = self.graph.parent_edge[site]
        return self.graph.ends[edge, 0] + self.graph.ends[edge, 1] - site

    cdef inline int64_t weight(self, int edge) noexcept nogil:
        cdef int a = self.graph.ends[edge, 0], b = self.graph.ends[edge, 1]
        return self.graph.costs[edge] + self.ascent.penalties[a] + self.ascent.penalties[b]

    cdef inline int64_t free_weight(self, int edge) noexcept nogil:
        return self.weight(edge) if self.graph.state[edge] == FREE else -UNREACHABLE

    cdef void split(self, int64_t bound, int trees) noexcept nogil:
        """Branch on a dear edge that about half of the 1-trees had.

        A free edge exists: the 1-tree is no tour, and no site has three required edges.
        """
        cdef int chosen = -1, edge
        cdef double score, best_score = -1
        cdef size_t index
        for index in range(self.graph.arcs.size()):
            edge = self.graph.arcs[index].edge
            score = (1.0 + self.graph.costs[edge]) * self.uses[edge] * (trees - self.uses[edge])
            if self.graph.state[edge] == FREE and score > best_score:
                chosen, best_score = edge, score
        self.graph.state[chosen] = EXCLUDED
        self.add_case(bound)
        self.graph.state[chosen] = REQUIRED
        self.add_case(bound)

    cdef void add_case(self, int64_t bound) noexcept nogil:
        cdef Case added
        added.bound, added.state, added.penalties = bound, self.graph.state, self.ascent.penalties
        self.open_cases.push_back(added)
