"""Tours as linked lists, and how many of them have each edge."""

import numpy as np

from icosian.tours.engine.space.kdtree cimport SiteSpace
from icosian.tours.engine.space.metric cimport cost

MOST_SITES = 2**16  # An edge frequency holds its site in 16 bits.


cdef class Population:
    def __init__(self, SiteSpace space not None):
        if space.size > MOST_SITES:
            raise ValueError("too many sites for a population")
        self.space = space
        self.frequencies.resize(SLOTS * space.size)

    def __len__(self):
        return self.members.size()

    def add(self, const int[::1] order):
        cdef int size = self.space.size, position, site, after
        self.members.resize(self.members.size() + 1)
        cdef PopulationMember* member = &self.members.back()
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

    cdef void count(self, PopulationMember* member, int step) noexcept nogil:
        cdef int site, side, other
        for site in range(self.space.size):
            for side in range(2):
                other = member.stops[site].links[side]
                if site < other:
                    add_frequency(self.frequencies.data(), site, other, step)
