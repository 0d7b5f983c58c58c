"""Growing boxes from single points, in any number of dimensions.

A wanted point is *open* until a box covers it. Two points are *friends* if a box can hold both.
Points are named by their positions in the tree.
"""

import numpy as np

cimport cython
from libc.stdint cimport int64_t
from libcpp.algorithm cimport sort
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from icosian.boxes.engine.space.tree cimport Node, Piece, Tree, holds, widen
from icosian.core.meter cimport Meter

cdef enum:
    REMEMBERED = 16  # forbidden points that have lately been in the way
    STEPS_BETWEEN_LOOKS = 10_000  # at the clock
    ENDLESS = 2147483647

cdef enum Aim:
    LIST_OPEN  # the open friends of the box
    TAKE_OPEN
    TAKE_ANY


@cython.final
cdef class Grower:
    cdef Tree wanted, forbidden
    cdef Meter meter
    cdef int axes, seed, patience
    cdef vector[int] box, trial, friends, blockers
    cdef vector[char] is_open, has_open  # for each point, and as far as known for each node
    cdef int64_t steps

    def __init__(self, Tree wanted not None, Tree forbidden not None, open_points, Meter meter):
        self.wanted, self.forbidden, self.axes, self.meter = wanted, forbidden, wanted.axes, meter
        self.box.resize(2 * self.axes)
        self.trial.resize(2 * self.axes)
        self.has_open.assign(wanted.nodes.size(), True)
        self.is_open.assign(wanted.size, False)
        cdef const int64_t[::1] positions = open_points
        cdef int index
        for index in range(positions.shape[0]):
            self.is_open[positions[index]] = True

    def cover(self, const int64_t[::1] order, int choice, int patience):
        """Boxes over the open points, and those that are still open when the meter is spent.

        Each starts at the first in this order, and takes in the earliest that it can of `choice`
        near friends, and then any. It gives up after `patience` refusals in a row.
        """
        cdef int[::1] ranks = np.zeros(self.wanted.size, dtype=np.int32)
        np.asarray(ranks)[order] = np.arange(len(order), dtype=np.int32)
        cdef vector[pair[int, int]] ranked
        cdef vector[int] boxes
        cdef int index, point
        with nogil:
            for index in range(order.shape[0]):
                if not self.is_open[order[index]]:
                    continue
                if self.is_spent():
                    break
                self.start(order[index])
                self.go(LIST_OPEN, choice)
                ranked.clear()
                for point in self.friends:
                    ranked.push_back(pair[int, int](ranks[point], point))
                sort(ranked.begin(), ranked.end())
                for point in range(<int>ranked.size()):
                    self.meet(ranked[point].second, TAKE_OPEN, 0)
                self.go(TAKE_OPEN, patience)
                self.go(TAKE_ANY, patience if choice else 0)
                self.close_box()
                boxes.insert(boxes.end(), self.box.begin(), self.box.end())
        made = np.array(<int[:boxes.size()]>boxes.data() if boxes.size() else [], dtype=np.int32)
        left = np.flatnonzero(<char[:self.wanted.size]>self.is_open.data())
        return made.reshape(-1, 2 * self.axes), left

    def apart(self, const int64_t[::1] order):
        """Points of which no two are friends, taken in this order while the meter lasts."""
        cdef vector[int] found
        cdef int index, point
        with nogil:
            for index in range(order.shape[0]):
                if self.is_open[order[index]]:
                    found.push_back(order[index])
                    self.start(order[index])
                    self.go(LIST_OPEN, ENDLESS)
                    if self.is_spent():
                        break
                    for point in self.friends:
                        self.is_open[point] = False
        return np.array(found, dtype=np.int64)

    cdef bint is_spent(self) noexcept nogil:
        cdef int64_t steps = self.steps
        self.steps = 0
        return self.meter.spend(steps)

    cdef void start(self, int seed) noexcept nogil:
        cdef int axis
        self.seed = seed
        self.friends.clear()
        for axis in range(self.axes):
            self.box[axis] = self.box[self.axes + axis] = self.wanted.point(seed)[axis]

    cdef void close_box(self) noexcept nogil:
        cdef vector[Piece] pieces
        cdef Piece piece
        cdef int point
        self.steps += self.wanted.collect(0, self.box.data(), &pieces)
        for piece in pieces:
            for point in range(piece.start, piece.end):
                self.is_open[point] = False

    cdef bint can_reach(self, const int* low, const int* high) noexcept nogil:
        """Whether the box could widen to these corners. `trial` is then the wider box."""
        cdef int index, blocker
        cdef const int* point
        self.trial = self.box
        self.steps += 1 + self.axes // 4
        if holds(self.box.data(), low, high, self.axes):
            return True
        widen(self.trial.data(), low, high, self.axes)
        for index in range(<int>self.blockers.size()):
            point = self.forbidden.point(self.blockers[index])
            if holds(self.trial.data(), point, point, self.axes):
                self.blockers[0], self.blockers[index] = self.blockers[index], self.blockers[0]
                self.steps += index // 2
                return False
        self.steps += REMEMBERED // 2
        blocker = self.forbidden.find(0, self.trial.data(), &self.steps)
        if blocker >= 0:
            self.blockers.insert(self.blockers.begin(), blocker)
            self.blockers.resize(min(<int>self.blockers.size(), <int>REMEMBERED))
        return blocker < 0

    cdef void meet(self, int point, Aim aim, int patience) noexcept nogil:
        self.patience -= 1
        if self.can_reach(self.wanted.point(point), self.wanted.point(point)):
            if aim == LIST_OPEN:
                self.friends.push_back(point)
            else:
                self.box, self.patience = self.trial, patience

    cdef void go(self, Aim aim, int patience) noexcept nogil:
        self.patience = patience
        self.walk(0, aim, patience)

    cdef void walk(self, int node, Aim aim, int patience) noexcept nogil:
        """Outwards from the seed, past the nodes whose nearest corner is out of reach."""
        cdef Node here = self.wanted.nodes[node]
        cdef const int* low = self.wanted.box_of(node)
        cdef const int* high = low + self.axes
        cdef int point, near = node + 1, far = here.second
        if self.patience <= 0 or not (aim == TAKE_ANY or self.has_open[node]):
            return
        if not self.can_reach(high, low):
            return
        if aim != LIST_OPEN and self.can_reach(low, high):
            self.box = self.trial
        elif here.second:
            if self.wanted.point(self.seed)[here.axis] > here.split:
                near, far = far, near
            self.walk(near, aim, patience)
            self.walk(far, aim, patience)
            self.has_open[node] = self.has_open[near] or self.has_open[far]
        else:
            self.has_open[node] = False
            for point in range(here.start, here.end):
                self.has_open[node] |= self.is_open[point]
                if aim == TAKE_ANY or self.is_open[point]:
                    self.meet(point, aim, patience)
            if self.steps > STEPS_BETWEEN_LOOKS and self.is_spent():
                self.patience = 0
