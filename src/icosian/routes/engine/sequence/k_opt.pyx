"""Iterated 3-opt on the order and the directions of services, with double-bridge kicks.

Service s has the ends 2s and 2s + 1: it is entered at one and left at the other. A cycle lists the
ends as it passes them, from the one at which the first service is left to the one at which that is
entered again. So places 2i and 2i + 1 are joined by the i-th *link*, a shortest path, and to
reverse a part of the list is to make its services the other way. The first service never moves.

A move is sequential, as Lin and Kernighan's are: it cuts a link, joins the loose end to a near one,
cuts the link there, and so on while it gains. Distances may depend on the direction, so a move
also pays for the links that it reverses.
"""

import numpy as np

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libcpp.algorithm cimport reverse, sort
from libcpp.vector cimport vector

from icosian.core.random cimport random_below
from icosian.routes.engine.sequence.distances cimport FAR, DistanceRow, EndDistances

cdef enum:
    MOST_CUTS = 4  # A kick cuts so many links.
    DEPTH = 3  # A move cuts at most so many. Deeper moves gain less than the kicks that they cost.
    BREADTH = 8  # The neighbours that are tried after a move's first join, which tries all.
    CONTESTANTS = 5  # A kick starts at the longest of so many links.
    STEPS_PER_TRY = 4
    STEPS_BETWEEN_CHECKS = 10_000  # of the meter


cdef struct ServiceCycle:
    vector[int] ends
    vector[int] places  # of each end
    vector[int] lengths  # from each end to the other end of its link
    vector[int64_t] reversal  # For each i, how much longer the links before the i-th are backward.
    int64_t cost


@cython.final
cdef class ServiceKOpt:
    cdef EndDistances distances
    cdef ServiceCycle cycle, saved
    cdef uint64_t random
    cdef vector[int] pending, moved  # The ends from which to look for a move; scratch for `apply`.
    cdef vector[uint8_t] is_pending
    cdef int chain[2 * MOST_CUTS]  # The ends of the links that are cut, in the order of the move.
    cdef int joins[2 * MOST_CUTS]  # The ends of the new links, in the order of the new cycle.

    def __init__(self, EndDistances distances not None, uint64_t seed):
        self.distances, self.random = distances, seed

    @property
    def cost(self):
        return self.cycle.cost

    def load(self, const int[::1] ends):
        """Start from this cycle."""
        cdef int place, count = ends.shape[0]
        with nogil:
            self.cycle.ends.assign(&ends[0], &ends[0] + count)
            self.cycle.places.resize(count)
            self.cycle.lengths.resize(count)
            self.cycle.reversal.assign(count // 2 + 1, 0)
            self.is_pending.assign(count, False)
            self.pending.clear()
            self.cycle.cost = 0
            for place in range(0, count, 2):
                self.join(ends[place], ends[place + 1])
            self.renumber(0, count)

    def improve(self, int kicks):
        """Descend to a local optimum. Then kick it so often, and undo each kick that loses."""
        with nogil:
            self.descend()
            self.saved = self.cycle
            for _ in range(kicks):
                if self.distances.is_spent():
                    break
                self.kick()
                self.descend()
                if self.cycle.cost <= self.saved.cost:
                    self.saved = self.cycle
                else:
                    self.cycle = self.saved
                self.distances.steps += self.cycle.ends.size() // 16

    def walk(self):
        """The cycle's arcs, with -1 - e for a service that is entered at end e.

        None if a link has no path, or if the meter runs out.
        """
        cdef vector[int] arcs
        cdef int place = self.cycle.ends.size() - 1
        with nogil:
            while place > 0 and not self.distances.is_spent():
                if not self.distances.add_path(
                    self.cycle.ends[place - 1], self.cycle.ends[place], arcs
                ):
                    break
                arcs.push_back(-1 - (self.cycle.ends[place - 1] ^ 1))
                place -= 2
            reverse(arcs.begin(), arcs.end())
        return None if place > 0 else np.array(<int[:arcs.size()]>arcs.data())

    cdef void descend(self) noexcept nogil:
        cdef int end
        while not self.pending.empty():
            end = self.pending.back()
            self.pending.pop_back()
            self.is_pending[end] = False
            if self.distances.steps < STEPS_BETWEEN_CHECKS or not self.distances.is_spent():
                self.deepen(1, self.cut(0, end))
            else:
                self.is_pending.assign(self.is_pending.size(), False)
                self.pending.clear()

    cdef inline int cut(self, int number, int end) noexcept nogil:
        """Put the link at this end into the chain, and return its length."""
        cdef int place = self.cycle.places[end]
        self.chain[2 * number], self.chain[2 * number + 1] = end, self.cycle.ends[place ^ 1]
        return self.link_at(end)

    cdef inline int link_at(self, int end) noexcept nogil:
        """The length of the link at this end."""
        return self.cycle.lengths[self.cycle.ends[self.cycle.places[end] & ~1]]

    cdef bint deepen(self, int cuts, int64_t gain) noexcept nogil:
        """Go on from a chain with so many cuts. True once a move has been made."""
        cdef int index, end, earlier, loose = self.chain[2 * cuts - 1]
        cdef DistanceRow* row = &self.distances.rows[loose]
        cdef int64_t onward
        if row.known.empty():
            self.distances.grow(loose)
        for index in range(row.neighbour_count if cuts == 1 else min(row.neighbour_count, BREADTH)):
            end, onward = row.neighbours[index].first, gain - row.neighbours[index].second
            if onward <= 0:
                break
            for earlier in range(2 * cuts):
                if self.chain[earlier] == end:
                    break
            else:
                onward += self.cut(cuts, end)
                if self.close(cuts + 1, onward):
                    return True
                if cuts + 1 < DEPTH and self.deepen(cuts + 1, onward):
                    return True
        return False

    cdef bint close(self, int cuts, int64_t gain) noexcept nogil:
        """Join the chain's last end to its first, if that gives one cycle, and a shorter one."""
        cdef int places[2 * MOST_CUTS]
        cdef int ranks[2 * MOST_CUTS]
        cdef int by_rank[2 * MOST_CUTS]
        cdef int index, other, rank = 0, joined = 0, closing = 0, last = 2 * cuts - 1
        cdef int64_t change = 0
        self.distances.steps += STEPS_PER_TRY
        for index in range(last + 1):
            places[index] = self.cycle.places[self.chain[index]]
        for index in range(0, last, 2):
            ranks[index] = places[index] & 1
            for other in range(0, last, 2):
                ranks[index] += 2 * (places[other] < places[index])
            ranks[index + 1] = ranks[index] ^ 1
            by_rank[ranks[index]], by_rank[ranks[index + 1]] = index, index + 1

        while True:  # Follow a new link, and then the part of the cycle that it leads to.
            index = by_rank[rank]
            if index == 0 or index == last:
                other, closing = last - index, joined
            else:
                other = index + 1 if index & 1 else index - 1
            self.joins[joined], self.joins[joined + 1] = self.chain[index], self.chain[other]
            joined, rank = joined + 2, ranks[other]
            if rank == last:
                break
            rank += 1 if rank & 1 else -1
            if rank & 1:
                change += self.cycle.reversal[places[other] >> 1]
                change -= self.cycle.reversal[(places[by_rank[rank]] >> 1) + 1]
        gain -= change
        if joined <= last or gain <= 0:
            return False
        if self.distances.between(self.joins[closing], self.joins[closing + 1], gain) >= gain:
            return False

        # The gain so far took each new link in the chain's direction, which may not be the cycle's.
        for index in range(0, last, 2):
            change -= self.link_at(self.chain[index])
        for index in range(0, last, 2):
            change += self.distances.between(self.joins[index], self.joins[index + 1], -change)
        if change < 0:
            self.apply(cuts)
        return change < 0

    cdef void kick(self) noexcept nogil:
        """A double bridge on four links that a random walk among neighbours meets."""
        cdef int links[4]
        cdef int index, other, end = random_below(&self.random, self.cycle.ends.size())
        cdef DistanceRow* row
        for _ in range(CONTESTANTS - 1):
            other = random_below(&self.random, self.cycle.ends.size())
            if self.link_at(other) > self.link_at(end):
                end = other
        for index in range(4):
            links[index] = self.cycle.places[end] >> 1
            for _ in range(1 + random_below(&self.random, 2)):
                end = self.cycle.ends[self.cycle.places[end] ^ random_below(&self.random, 2)]
                row = &self.distances.rows[end]
                if not row.neighbour_count:
                    row = &self.distances.rows[end ^ 1]
                if row.neighbour_count:
                    end = row.neighbours[random_below(&self.random, row.neighbour_count)].first
        sort(&links[0], &links[0] + 4)
        if links[0] < links[1] < links[2] < links[3]:
            for index in range(4):
                self.joins[2 * index] = self.cycle.ends[2 * links[-index & 3]]
                self.joins[2 * index + 1] = self.cycle.ends[2 * links[(2 - index) & 3] + 1]
            self.apply(4)

    cdef void apply(self, int cuts) noexcept nogil:
        """Replace so many links by those in `joins`."""
        cdef int index, place, stop, step, start = self.cycle.places[self.joins[0]] + 1
        self.moved.clear()
        for index in range(1, 2 * cuts - 1, 2):
            place = self.cycle.places[self.joins[index]]
            stop = self.cycle.places[self.joins[index + 1]]
            step = 1 if place < stop else -1
            while place != stop + step:
                self.moved.push_back(self.cycle.ends[place])
                place += step
        for index in range(<int>self.moved.size()):
            self.cycle.ends[start + index] = self.moved[index]
        for index in range(cuts):
            self.join(self.joins[2 * index], self.joins[2 * index + 1])
        self.renumber(start, start + self.moved.size())

    cdef void join(self, int one, int other) noexcept nogil:
        self.cycle.lengths[one] = self.distances.between(one, other, FAR)
        self.cycle.lengths[other] = self.distances.between(other, one, FAR)
        self.look_again(one)
        self.look_again(other)

    cdef inline void look_again(self, int end) noexcept nogil:
        if not self.is_pending[end]:
            self.is_pending[end] = True
            self.pending.push_back(end)

    cdef void renumber(self, int start, int stop) noexcept nogil:
        """Bring the cycle up to date, after the ends at these places have changed."""
        cdef int place, link, forward
        cdef int64_t cost = 0, reversal = 0
        for place in range(start, stop):
            self.cycle.places[self.cycle.ends[place]] = place
        for link in range(<int>self.cycle.ends.size() // 2):
            forward = self.cycle.lengths[self.cycle.ends[2 * link]]
            cost += forward
            reversal += self.cycle.lengths[self.cycle.ends[2 * link + 1]] - forward
            self.cycle.reversal[link + 1] = reversal
        self.cycle.cost = cost
        self.distances.steps += self.cycle.ends.size() // 16
