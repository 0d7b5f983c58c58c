"""A tour in arrays: O(1) to look up, O(sites moved) to change, and as much again to undo."""

import numpy as np

from libc.stdint cimport int64_t
from libc.string cimport memcpy

from icosian.tours.engine.search.path cimport (
    TourPiece, TourPath, first_site, last_site, reverse, wrapped
)
from icosian.tours.engine.space.kdtree cimport SiteSpace
from icosian.tours.engine.space.metric cimport cost


cdef class ArrayTour:
    def __init__(self, SiteSpace space not None, const int[::1] order):
        cdef int position, size = space.size
        self.space, self.size = space, size
        with nogil:
            self.order.assign(&order[0], &order[0] + size)
            self.position.resize(size)
            self.leg.resize(size)
            for position in range(size):
                self.position[order[position]] = position
                self.leg[position] = cost(
                    &space.metric, order[position], order[wrapped(position + 1, size)]
                )
                self.length += self.leg[position]
            self.kept_order, self.kept_leg, self.kept_length = self.order, self.leg, self.length
            self.moved_order.resize(size)
            self.moved_leg.resize(size)

    def sites(self):
        """The sites in visiting order."""
        return np.array(<int[:self.size]>self.order.data())

    cdef void open(self, TourPath* path, int site, int side) noexcept nogil:
        """Cut the edge on one side (+1 or -1) of `site`, which becomes the path's anchor."""
        path.order, path.position = self.order.data(), self.position.data()
        path.leg, path.size = self.leg.data(), self.size
        path.origin = wrapped(self.position[site] + (side > 0), self.size)
        path.count = 1
        path.pieces[0] = TourPiece(0, self.size, side, 0)

    cdef int follow(self, TourPath* path, int64_t gain) noexcept nogil:
        """Become the path, closed, which is shorter by `gain`. Return how many sites moved.

        The longest piece stays where it is, and the others are written after it.
        """
        cdef int size = self.size, longest = 0, moved = 0, index, position, start
        cdef const TourPiece* piece
        for index in range(path.count):
            if path.pieces[index].size > path.pieces[longest].size:
                longest = index
        if path.pieces[longest].step < 0:
            reverse(path, 0, size)
            longest = path.count - 1 - longest

        for index in range(longest + 1, longest + path.count):
            piece = &path.pieces[index % path.count]
            copy_piece(path, piece, &self.moved_order[moved], &self.moved_leg[moved])
            moved += piece.size
            self.moved_leg[moved - 1] = leg_after(self.space, path, index % path.count)

        piece = &path.pieces[longest]
        start = wrapped(path.origin + piece.low + piece.size - 1, size)
        self.leg[start] = leg_after(self.space, path, longest)
        position = start
        for index in range(moved):
            position = position + 1 if position + 1 < size else 0
            self.order[position] = self.moved_order[index]
            self.leg[position] = self.moved_leg[index]
            self.position[self.moved_order[index]] = position
        self.note_change(start, moved + 1)
        self.length -= gain
        return moved

    cdef void note_change(self, int start, int size) noexcept nogil:
        """Add to `changed`, whose ranges neither wrap around nor overlap."""
        cdef int end = min(start + size, self.size), index = 0
        cdef PositionRange other
        if start + size > self.size:
            self.note_change(0, start + size - self.size)
        while index < <int>self.changed.size():
            other = self.changed[index]
            if other.start > end or other.start + other.size < start:
                index += 1
                continue
            start, end = min(start, other.start), max(end, other.start + other.size)
            self.changed[index] = self.changed.back()
            self.changed.pop_back()
        self.changed.push_back(PositionRange(start, end - start))

    cdef void keep(self) noexcept nogil:
        """Make this the tour that `revert` goes back to."""
        cdef PositionRange span
        cdef int start
        for span in self.changed:
            start = span.start
            memcpy(&self.kept_order[start], &self.order[start], span.size * sizeof(int))
            memcpy(&self.kept_leg[start], &self.leg[start], span.size * sizeof(int64_t))
        self.kept_length = self.length
        self.changed.clear()

    cdef void revert(self) noexcept nogil:
        cdef PositionRange span
        cdef int start, position
        for span in self.changed:
            start = span.start
            memcpy(&self.order[start], &self.kept_order[start], span.size * sizeof(int))
            memcpy(&self.leg[start], &self.kept_leg[start], span.size * sizeof(int64_t))
            for position in range(start, start + span.size):
                self.position[self.order[position]] = position
        self.length = self.kept_length
        self.changed.clear()


cdef inline int64_t leg_after(SiteSpace space, const TourPath* path, int index) noexcept nogil:
    """The cost of the new edge from one piece to the next."""
    cdef const TourPiece* following = &path.pieces[(index + 1) % path.count]
    return cost(&space.metric, last_site(path, &path.pieces[index]), first_site(path, following))


cdef void copy_piece(
    const TourPath* path, const TourPiece* piece, int* order, int64_t* leg
) noexcept nogil:
    """Write a piece's sites and inner legs in path order, in runs that the compiler vectorises."""
    cdef int done = 0, position = path.position[first_site(path, piece)], run, i
    while done < piece.size:
        if piece.step > 0:
            run = min(piece.size - done, path.size - position)
            memcpy(order + done, path.order + position, run * sizeof(int))
            memcpy(leg + done, path.leg + position, run * sizeof(int64_t))
            position = 0
        else:
            run = min(piece.size - done, position + 1)
            for i in range(run):
                order[done + i] = path.order[position - i]
            for i in range(run - 1):
                leg[done + i] = path.leg[position - i - 1]
            leg[done + run - 1] = path.leg[path.size - 1]  # the caller replaces a piece's last leg
            position = path.size - 1
        done += run
