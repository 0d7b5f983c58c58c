"""Cheapest 1-trees (see `complete.pyx`) on some of the edges, by Prim's method: O(m log n).

Their weight bounds only the tours that keep to these edges.
"""

from libc.stdint cimport int64_t

from icosian.tours.engine.proof.heap cimport Entry, Heap, lower, pop, push
from icosian.tours.engine.space.metric cimport UNREACHABLE

cdef int64_t DONE = -UNREACHABLE  # the key of a site that is in the tree


cdef class Graph:
    def __init__(self, int size, const int[:, ::1] ends, const int64_t[::1] costs):
        self.size, self.ends, self.costs = size, ends, costs
        with nogil:
            self.parent_edge.resize(size)
            self.entries.resize(size)
            self.slot.resize(size)
            self.link()

    cdef void link(self) noexcept nogil:
        """List the arcs of each site."""
        cdef int edge, side, site
        cdef Arc arc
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
                arc = Arc(self.costs[edge], self.ends[edge, 1 - side], edge)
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
            self.degree[self.ends[edge, 0]] += 1
            self.degree[self.ends[edge, 1]] += 1
        for site in range(self.size):
            bound += (self.degree[site] - 2) * penalties[site]
        return bound

    cdef bint span(self, const int64_t* penalties) noexcept nogil:
        cdef Heap heap = Heap(self.entries.data(), self.slot.data(), 0)
        cdef const Arc* arc
        cdef int site, index, joined = 0
        cdef int64_t weight
        self.key.assign(self.size, UNREACHABLE)
        cdef int64_t* key = self.key.data()
        key[0] = DONE
        push(&heap, Entry(0, 1))
        while heap.size:
            site = pop(&heap)
            key[site] = DONE
            joined += 1
            for index in range(self.first_arc[site], self.first_arc[site + 1]):
                arc = &self.arcs[index]
                weight = arc.cost + penalties[site] + penalties[arc.head]
                if weight < key[arc.head]:
                    if key[arc.head] == UNREACHABLE:
                        push(&heap, Entry(weight, arc.head))
                    else:
                        lower(&heap, Entry(weight, arc.head))
                    key[arc.head], self.parent_edge[arc.head] = weight, arc.edge
        return joined == self.size - 1

    cdef bint attach_site_zero(self, const int64_t* penalties) noexcept nogil:
        cdef int64_t lightest = UNREACHABLE, second = UNREACHABLE, weight
        cdef const Arc* arc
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
