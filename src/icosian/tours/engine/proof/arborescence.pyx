"""The Held-Karp bound for one-way costs, by cheapest arborescences (Edmonds, 1967; Tarjan, 1977).

A 1-arborescence has one arc into each place, and reaches them all from place 0. Every tour is one.
Only leaving a place then needs a penalty. The best penalties for arriving follow from those, so the
ascent has half as many to find as with 1-trees on the two nodes of each place.

Each place takes its lightest arc in. Where those close a cycle, its places become one group, whose
arcs in are lighter by what their heads have paid. The group then takes its lightest arc in.
"""

import numpy as np

from libc.stdint cimport int64_t
from libcpp.vector cimport vector

from icosian.core.partition cimport find_root
from icosian.tours.engine.proof.ascent cimport SparseRelaxation
from icosian.tours.engine.space.metric cimport UNREACHABLE

cdef enum GroupState:
    UNSEEN, ON_PATH, REACHED


cdef struct ArcIn:
    int64_t weight
    int tail
    int edge


cdef struct PlaceGroup:
    ArcIn lightest
    int begin     # its arcs in are `arcs[begin:end]`
    int end
    int parent    # the group that it became a part of, or -1
    int slot      # scratch: where the newest group has its arc from this one
    GroupState state


cdef class ArborescenceGraph(SparseRelaxation):
    """A sparse graph on the nodes of `SymmetricTsp`, in which each place can reach all others.

    An edge has the node that leaves a place first, and one that arrives second. None is a pin.
    """

    cdef const int[:, ::1] ends
    cdef const int64_t[::1] costs
    cdef const int64_t[::1] by_head, first_arc
    cdef vector[ArcIn] arcs
    cdef vector[PlaceGroup] groups  # the places, and then larger groups in the order of forming
    cdef vector[int] outermost      # a partition of the groups
    cdef vector[int] path

    def __init__(self, int nodes, const int[:, ::1] ends, const int64_t[::1] costs):
        heads = np.asarray(ends)[:, 1] - nodes // 2
        self.size, self.ends, self.costs = nodes // 2, ends, costs
        self.by_head = np.argsort(heads, kind="stable")
        self.first_arc = np.searchsorted(heads[self.by_head], np.arange(self.size + 1))
        self.uses = np.zeros(len(heads), dtype=np.int64)

    def site_penalties(self, const int64_t[::1] penalties):
        """Penalties on all nodes, whose cheapest 1-tree gives at least the bound of these."""
        cdef int64_t[::1] paid
        cdef int group, parent
        with nogil:
            self.contract(&penalties[0])
        paid = np.zeros(self.groups.size(), dtype=np.int64)
        for group in reversed(range(<int>self.groups.size())):
            parent = self.groups[group].parent
            paid[group] = self.groups[group].lightest.weight + (paid[parent] if parent >= 0 else 0)
        return np.r_[penalties, -np.asarray(paid)[:self.size]]

    cdef int64_t one_tree(self, const int64_t* penalties) noexcept nogil:
        """Open the groups from the outside in. An arc replaces those of the groups it enters."""
        cdef int64_t bound = 0
        cdef int group, inner, edge, place
        self.contract(penalties)
        self.degree.assign(self.size, 1)
        for group in range(<int>self.groups.size() - 1, -1, -1):
            if (edge := self.groups[group].lightest.edge) < 0:
                continue
            bound += self.costs[edge]
            self.uses[edge] += 1
            self.degree[self.ends[edge, 0]] += 1
            inner = self.ends[edge, 1] - self.size
            while inner != group:
                self.groups[inner].lightest.edge, inner = -1, self.groups[inner].parent
        for place in range(self.size):
            bound += (self.degree[place] - 2) * penalties[place]
        return bound

    cdef void contract(self, const int64_t* penalties) noexcept nogil:
        """Follow lightest arcs backwards, merging cycles, until every group is reached from 0."""
        cdef int place, index, edge, tail, group
        self.arcs.resize(self.ends.shape[0])
        self.groups.clear()
        self.outermost.clear()
        self.steps_per_tree = 0
        for place in range(self.size):
            for index in range(self.first_arc[place], self.first_arc[place + 1]):
                edge = self.by_head[index]
                tail = self.ends[edge, 0]
                self.arcs[index] = ArcIn(self.costs[edge] + penalties[tail], tail, edge)
            self.outermost.push_back(place)
            self.add_group(self.first_arc[place], self.first_arc[place + 1])
        self.groups[0].state = REACHED
        for place in range(1, self.size):
            group = find_root(self.outermost.data(), place)
            while self.groups[group].state != REACHED:
                if self.groups[group].state == ON_PATH:
                    group = self.merge_cycle(group)
                self.groups[group].state = ON_PATH
                self.path.push_back(group)
                group = find_root(self.outermost.data(), self.groups[group].lightest.tail)
            for group in self.path:
                self.groups[group].state = REACHED
            self.path.clear()

    cdef int merge_cycle(self, int first) noexcept nogil:
        """Make one group of the path from `first` on. It keeps one arc from each other group."""
        cdef int merged = self.groups.size(), begin = self.arcs.size(), part = -1, index, slot
        cdef int rank = self.path.size()
        cdef ArcIn arc
        self.outermost.push_back(merged)
        while part != first:
            rank -= 1
            part = self.path[rank]
            self.outermost[part] = self.groups[part].parent = merged
        while <int>self.path.size() > rank:
            part = self.path.back()
            self.path.pop_back()
            for index in range(self.groups[part].begin, self.groups[part].end):
                arc = self.arcs[index]
                arc.tail = find_root(self.outermost.data(), arc.tail)
                if arc.tail == merged:
                    continue
                arc.weight -= self.groups[part].lightest.weight
                if (slot := self.groups[arc.tail].slot) < begin:
                    self.groups[arc.tail].slot = self.arcs.size()
                    self.arcs.push_back(arc)
                elif arc.weight < self.arcs[slot].weight:
                    self.arcs[slot] = arc
        self.add_group(begin, self.arcs.size())
        return merged

    cdef void add_group(self, int begin, int end) noexcept nogil:
        cdef ArcIn lightest = ArcIn(UNREACHABLE, -1, -1)
        cdef int index
        for index in range(begin, end):
            if self.arcs[index].weight < lightest.weight:
                lightest = self.arcs[index]
        self.groups.push_back(PlaceGroup(lightest, begin, end, -1, -1, UNSEEN))
        self.steps_per_tree += 4 + (end - begin) // 2
