"""Tours as linked lists, and how many of them have each edge."""

import numpy as np

from icosian.tours.engine.space.kdtree cimport Space
from icosian.tours.engine.space.metric cimport cost

MOST_SITES = 2**16  # what a tally can name


cdef class Population:
    def __init__(self, Space space not None):
        if space.size > MOST_SITES:
            raise ValueError("too many sites for a population")
        self.space = space
        self.tallies.resize(TALLIES * space.size)

    def __len__(self):
        return self.members.size()

    def add(self, const int[::1] order):
        cdef int size = self.space.size, position, site, after
        self.members.resize(self.members.size() + 1)
        cdef Member* member = &self.members.back()
        with nogil:
            member.order.assign(&order[0], &order[0] + size)
            member.stops.resize(size)
            for position in range(size):
                site, after = order[position], order[position + 1 if position + 1 < size else 0]
                member.stops[site].position = position
                member.stops[site].links[1], member.stops[after].links[0] = after, site
                member.stops[site].costs[1] = cost(&self.space.metric, site, after)
                member.stops[after].costs[0] = member.stops[site].costs[1]
                member.length += member.stops[site].costs[1]
            self.count(member, 1)

    def drop(self, int number):
        self.count(&self.members[number], -1)
        self.members.erase(self.members.begin() + number)

    def lengths(self):
        return np.array([self.members[number].length for number in range(len(self))], np.int64)

    def order(self, int number):
        return np.array(<int[:self.space.size]>self.members[number].order.data())

    cdef void count(self, Member* member, int step) noexcept nogil:
        cdef int site, side
        for site in range(self.space.size):
            for side in range(2):
                if site < member.stops[site].links[side]:
                    add_to_tally(self.tallies.data(), site, member.stops[site].links[side], step)
