"""A k-d tree that answers questions about boxes. A box is its low corner and then its high one.

A query whose meter is spent stops, and its result then means nothing.
"""

import numpy as np

cimport cython
from libc.limits cimport INT_MAX
from libc.string cimport memset
from libcpp.algorithm cimport iter_swap

from icosian.core.meter cimport Meter

cdef enum:
    LEAF_SIZE = 12
    POINTS_BETWEEN_LOOKS = 4096  # at the clock


cdef inline void narrow(int* box, const int* other, int axes) noexcept nogil:
    cdef int axis
    for axis in range(axes):
        box[axis] = max(box[axis], other[axis])
        box[axes + axis] = min(box[axes + axis], other[axes + axis])


def filled(int count, int axes, int low, int high):
    return np.tile(np.repeat(np.array([low, high], dtype=np.int32), axes), (count, 1))


@cython.final
cdef class Tree:
    """Its nodes are `stretch` times as long on the first axis as on the others.

    Once the clock is over, nodes are left whole: the tree is then slow, but right.
    """

    def __init__(self, points, Clock clock not None, double stretch=1):
        self.points, self.stretch = points, stretch
        self.size, self.axes = points.shape
        self.placed = np.array(points, dtype=np.int32, order="C")
        self.indices = self.order = np.arange(self.size, dtype=np.int32)
        with nogil:
            self.build(0, self.size, clock)

    cdef void build(self, int start, int end, Clock clock) noexcept nogil:
        """Halve the side that is the longest, as a part of the root's."""
        cdef int number = self.nodes.size(), axes = self.axes, position, axis, middle
        cdef Node node = Node(start, end, 0, 0, 0)
        cdef double longest = 0, side
        self.bounds.resize(self.bounds.size() + axes, INT_MAX)
        self.bounds.resize(self.bounds.size() + axes, -1)
        cdef int* box = <int*>self.box_of(number)
        cdef const int* root = self.box_of(0)
        for position in range(start, end):
            widen(box, self.point(position), self.point(position), axes)
        for axis in range(axes if end - start > LEAF_SIZE else 0):
            side = (box[axes + axis] - box[axis]) / (root[axes + axis] - root[axis] + 1.0)
            if axis == 0:
                side /= self.stretch
            if side > longest:
                longest, node.axis = side, axis
                node.split = box[axis] + (box[axes + axis] - box[axis]) // 2
        self.nodes.push_back(node)
        if longest and not (end - start > POINTS_BETWEEN_LOOKS and clock.over()):
            middle = self.partition(node)
            self.build(start, middle, clock)
            self.nodes[number].second = self.nodes.size()
            self.build(middle, end, clock)

    cdef int partition(self, Node node) noexcept nogil:
        cdef int middle = node.start, position, axis
        cdef bint is_first
        for position in range(node.start, node.end):
            is_first = self.placed[position, node.axis] <= node.split
            iter_swap(&self.indices[position], &self.indices[middle])
            for axis in range(self.axes):
                iter_swap(&self.placed[position, axis], &self.placed[middle, axis])
            middle += is_first
        return middle

    cdef int64_t collect(self, int node, const int* box, vector[Piece]* pieces) noexcept nogil:
        """Add what the box holds of this node. Gives the steps that it took."""
        cdef const int* low = self.box_of(node)
        cdef Node here = self.nodes[node]
        cdef int64_t steps = 1
        cdef int position
        if not holds(box, low + self.axes, low, self.axes) or here.start == here.end:
            return steps
        if holds(box, low, low + self.axes, self.axes):
            pieces.push_back(Piece(here.start, here.end, node))
        elif here.second:
            if box[here.axis] <= here.split:
                steps += self.collect(node + 1, box, pieces)
            if box[self.axes + here.axis] > here.split:
                steps += self.collect(here.second, box, pieces)
        else:
            for position in range(here.start, here.end):
                if holds(box, self.point(position), self.point(position), self.axes):
                    pieces.push_back(Piece(position, position + 1, -1))
            steps += (here.end - here.start) // 2
        return steps

    cdef int find(self, int node, const int* box, int64_t* steps) noexcept nogil:
        """The position of a point in the box, towards its middle, or -1."""
        cdef const int* low = self.box_of(node)
        cdef Node here = self.nodes[node]
        cdef int position, near = node + 1, far = here.second
        steps[0] += 1
        if not holds(box, low + self.axes, low, self.axes):
            return -1
        if here.second:
            if <int64_t>box[here.axis] + box[self.axes + here.axis] > 2 * <int64_t>here.split:
                near, far = far, near
            position = self.find(near, box, steps)
            return position if position >= 0 else self.find(far, box, steps)
        for position in range(here.start, here.end):
            if holds(box, self.point(position), self.point(position), self.axes):
                return position
        steps[0] += (here.end - here.start) // 2
        return -1

    cdef bint has_outer(self, int node, int position, int64_t* steps) noexcept nogil:
        cdef const int* bounds = self.box_of(node)
        cdef const int* box = self.point(position)
        cdef const int* rival
        cdef Node here = self.nodes[node]
        cdef int axes = self.axes // 2, axis, other, near = node + 1, far = here.second
        steps[0] += 1
        for axis in range(axes):
            if (bounds[axis] > box[axis]) | (bounds[3 * axes + axis] < box[axes + axis]):
                return False
        if here.second:
            if box[here.axis] > here.split:
                near, far = far, near
            return self.has_outer(near, position, steps) or self.has_outer(far, position, steps)
        for other in range(here.start, here.end):
            rival = self.point(other)
            if holds(rival, box, box + axes, axes):
                if other < position or not holds(box, rival, rival + axes, axes):
                    return True
        steps[0] += (here.end - here.start) // 2
        return False

    def is_outermost(self, const int[::1] positions, Meter meter not None):
        """In a tree whose points are boxes: whether no other holds each. Of equals, one is."""
        flags = np.zeros(len(positions), dtype=bool)
        cdef unsigned char[::1] result = flags.view(np.uint8)
        cdef int64_t steps
        cdef int index
        with nogil:
            for index in range(positions.shape[0]):
                steps = 0
                result[index] = not self.has_outer(0, positions[index], &steps)
                if meter.spend(steps):
                    break
        return flags

    def some_inside(self, const int[:, ::1] boxes, Meter meter not None):
        """The index of a point in each box, or -1."""
        cdef int[::1] found = np.full(len(boxes), -1, dtype=np.int32)
        cdef int64_t steps
        cdef int index, position
        with nogil:
            for index in range(boxes.shape[0]):
                steps = 0
                position = self.find(0, &boxes[index, 0], &steps)
                found[index] = -1 if position < 0 else self.indices[position]
                if meter.spend(steps):
                    break
        return np.asarray(found)

    def shrunk(self, const int[:, ::1] boxes, Meter meter not None):
        """The least box around the points of each. Around none, its high corner is -1."""
        cdef int[:, ::1] hulls = filled(len(boxes), self.axes, INT_MAX, -1)
        cdef vector[Piece] pieces
        cdef Piece piece
        cdef const int* low
        cdef int index, axes = self.axes
        with nogil:
            for index in range(boxes.shape[0]):
                pieces.clear()
                if meter.spend(self.collect(0, &boxes[index, 0], &pieces)):
                    break
                for piece in pieces:
                    low = self.point(piece.start) if piece.node < 0 else self.box_of(piece.node)
                    widen(&hulls[index, 0], low, low if piece.node < 0 else low + axes, axes)
        return np.asarray(hulls)

    def counts(self, const int[:, ::1] boxes, Meter meter not None):
        """How many points each box holds."""
        cdef int64_t[::1] counts = np.zeros(len(boxes), dtype=np.int64)
        cdef vector[Piece] pieces
        cdef Piece piece
        cdef int index
        with nogil:
            for index in range(boxes.shape[0]):
                pieces.clear()
                if meter.spend(self.collect(0, &boxes[index, 0], &pieces)):
                    break
                for piece in pieces:
                    counts[index] += piece.end - piece.start
        return np.asarray(counts)

    def members(self, const int[:, ::1] boxes, Meter meter not None):
        """The indices of the points of one box after another."""
        cdef vector[Piece] pieces
        cdef vector[int] found
        cdef const int* first
        cdef Piece piece
        cdef int index
        with nogil:
            for index in range(boxes.shape[0]):
                pieces.clear()
                if meter.spend(self.collect(0, &boxes[index, 0], &pieces)):
                    break
                for piece in pieces:
                    first = &self.indices[piece.start]
                    found.insert(found.end(), first, first + (piece.end - piece.start))
        return np.array(<int[:found.size()]>found.data() if found.size() else [], dtype=np.int32)

    def overlaps(self, const int[:, ::1] boxes, Meter meter not None):
        """For each point: how many boxes hold it, one of those, and the box that they all share."""
        cdef int size = self.size, axes = self.axes, index, node, target, slots
        slots = size + self.nodes.size()  # one for each point by its index, then for each node
        cdef int[::1] counts = np.zeros(slots, dtype=np.int32), owners = np.zeros_like(counts)
        cdef int[:, ::1] shared = filled(slots, axes, -1, INT_MAX)
        cdef vector[Piece] pieces
        cdef vector[int] targets
        cdef Piece piece
        cdef Node here
        with nogil:
            for index in range(boxes.shape[0]):
                pieces.clear()
                if meter.spend(self.collect(0, &boxes[index, 0], &pieces)):
                    break
                for piece in pieces:
                    target = self.indices[piece.start] if piece.node < 0 else size + piece.node
                    counts[target] += 1
                    owners[target] = index
                    narrow(&shared[target, 0], &boxes[index, 0], axes)
            for node in range(size, slots):
                here = self.nodes[node - size]
                if not counts[node]:
                    continue
                if here.second:
                    targets.assign(2, node + 1)
                    targets[1] = size + here.second
                else:
                    targets.assign(&self.indices[here.start], &self.indices[here.end - 1] + 1)
                for target in targets:
                    counts[target] += counts[node]
                    owners[target] = owners[node]
                    narrow(&shared[target, 0], &shared[node, 0], axes)
                if meter.spend(targets.size()):
                    break
        return np.asarray(counts)[:size], np.asarray(owners)[:size], np.asarray(shared)[:size]

    def thinned(self, const int64_t[::1] order, const int[:, ::1] boxes, Meter meter not None):
        """Each point in this order is kept, unless the box of one that was kept holds it."""
        cdef int[::1] positions = np.empty(self.size, dtype=np.int32)
        np.asarray(positions)[self.order] = np.arange(self.size, dtype=np.int32)
        cdef unsigned char[::1] is_held = np.zeros(self.size, dtype=np.uint8)
        cdef vector[Piece] pieces
        cdef vector[int] kept
        cdef Piece piece
        cdef int index
        with nogil:
            for index in range(order.shape[0]):
                if not is_held[positions[order[index]]]:
                    kept.push_back(order[index])
                    pieces.clear()
                    if meter.spend(self.collect(0, &boxes[order[index], 0], &pieces)):
                        break
                    for piece in pieces:
                        memset(&is_held[piece.start], 1, piece.end - piece.start)
        return np.array(<int[:kept.size()]>kept.data() if kept.size() else [], dtype=np.int32)
