"""A parent with the edges of some AB-cycles exchanged, and the loops that this leaves joined again.

The work is O(k log k) for k edges, and O(size) for each loop but the largest.
"""

cimport cython
from libc.stdint cimport int64_t
from libcpp.algorithm cimport sort
from libcpp.pair cimport pair

from icosian.tours.engine.search.assembly.population cimport Change, Member, Stop, make_change
from icosian.tours.engine.space.kdtree cimport Space
from icosian.tours.engine.space.metric cimport cost, is_pinned


@cython.final
cdef class Child:
    def __init__(self, Space space not None, candidates, candidate_costs):
        self.space, self.candidates, self.candidate_costs = space, candidates, candidate_costs
        self.is_inside.resize(space.size)

    cdef bint make(self, Member* parent) noexcept nogil:
        """Extend `changes`, some AB-cycles, to give a shorter tour. The parent stays as it is.

        Joining loops seldom gains, so it gives up as soon as the gain is gone.
        """
        cdef int index, loop, smallest, count
        cdef Change change
        self.parent, self.gain = parent, 0
        for change in self.changes:
            self.gain -= change.step * change.cost
        if self.gain <= 0:
            return False
        self.find_loops()
        count = self.loop_sizes.size()
        if count == 1:
            return True
        for index in range(0, <int>self.changes.size(), 2):
            self.try_change(self.changes[index])
        for index in range(1, <int>self.changes.size(), 2):
            self.try_change(self.changes[index])
        while count > 1:
            smallest = -1
            for loop in range(<int>self.loop_sizes.size()):
                if self.loop_sizes[loop] and (
                    smallest < 0 or self.loop_sizes[loop] < self.loop_sizes[smallest]
                ):
                    smallest = loop
            if not self.merge(smallest):
                break
            count -= 1
        while not self.saved.empty():
            parent.stops[self.saved.back().first] = self.saved.back().second
            self.saved.pop_back()
        return count == 1

    cdef void find_loops(self) noexcept nogil:
        """End e is the tail of change e. Sorted by position, the ends pair up into segments."""
        cdef int size = self.space.size, count = self.changes.size(), first = 0
        cdef int end, here, there, rank
        cdef bint is_last
        cdef const Stop* stops = self.parent.stops.data()
        cdef Segment* segment
        self.ends.resize(count)
        self.ranks.resize(count)
        self.mates.resize(count)
        for end in range(1, count, 2):
            is_last = self.changes[end].head == self.changes[first].tail  # of its cycle
            there = first if is_last else end + 1
            self.mates[end], self.mates[there] = there, end
            first = end + 1 if is_last else first
        for end in range(count):
            here = stops[self.changes[end].tail].position
            there = stops[self.changes[end ^ 1].tail].position
            self.ends[end] = pair[int, int](2 * here + (there - here in (1, 1 - size)), end)
        sort(self.ends.begin(), self.ends.end())
        if self.ends[0].first & 1:  # It closes the segment that wraps around.
            self.ends.push_back(self.ends[0])
            self.ends.erase(self.ends.begin())
        self.segments.clear()
        for rank in range(0, count, 2):
            self.ranks[self.ends[rank].second] = rank
            self.ranks[self.ends[rank + 1].second] = rank + 1
            here, there = self.ends[rank].first >> 1, self.ends[rank + 1].first >> 1
            self.segments.push_back(Segment(here, (there - here + size) % size + 1, -1))
        self.loop_sizes.clear()
        for first in range(0, count, 2):
            if self.segments[first >> 1].loop >= 0:
                continue
            self.loop_sizes.push_back(0)
            rank = first
            while self.segments[rank >> 1].loop < 0:
                segment = &self.segments[rank >> 1]
                segment.loop = self.loop_sizes.size() - 1
                self.loop_sizes[segment.loop] += segment.size
                rank = self.ranks[self.mates[self.ends[rank ^ 1].second]]
        self.steps += 4 * count

    cdef bint merge(self, int loop) noexcept nogil:
        """Join a loop to another by the cheapest 2-opt move, unless that costs the whole gain."""
        cdef const Stop* stops = self.parent.stops.data()
        cdef int size = self.space.size, width = self.candidates.shape[1]
        cdef int position, u, v, rank, i, j, best_u = -1, best_v = 0, best_i = 0, best_j = 0
        cdef int64_t least = self.gain, added, rise
        cdef Segment segment
        self.sites.clear()
        for segment in self.segments:
            if segment.loop == loop:
                for position in range(segment.begin, segment.begin + segment.size):
                    u = self.parent.order[position if position < size else position - size]
                    self.sites.push_back(u)
                    self.is_inside[u] = True
        for u in self.sites:
            for rank in range(width):
                v = self.candidates[u, rank]
                if v < 0 or self.is_inside[v]:
                    continue
                self.steps += 3
                added = self.candidate_costs[u, rank]
                for i in range(2):
                    for j in range(2):
                        rise = added - stops[u].costs[i] - stops[v].costs[j]
                        if rise < least:
                            rise += cost(&self.space.metric, stops[u].links[i], stops[v].links[j])
                        if rise < least and not (self.is_pin(u, i) or self.is_pin(v, j)):
                            least, best_u, best_v, best_i, best_j = rise, u, v, i, j
        for u in self.sites:
            self.is_inside[u] = False
        self.steps += self.sites.size()
        if best_u < 0:
            return False

        u, v, i, j = best_u, best_v, stops[best_u].links[best_i], stops[best_v].links[best_j]
        self.add_change(Change(u, i, stops[u].costs[best_i], -1))
        self.add_change(Change(v, j, stops[v].costs[best_j], -1))
        self.add_change(Change(u, v, cost(&self.space.metric, u, v), 1))
        self.add_change(Change(i, j, cost(&self.space.metric, i, j), 1))
        cdef int other = self.loop_of(v)
        for rank in range(<int>self.segments.size()):
            if self.segments[rank].loop == loop:
                self.segments[rank].loop = other
        self.loop_sizes[other] += self.loop_sizes[loop]
        self.loop_sizes[loop] = 0
        return True

    cdef inline bint is_pin(self, int site, int side) noexcept nogil:
        return is_pinned(&self.space.metric, site, self.parent.stops[site].links[side])

    cdef bint would_join(self, vector[Change]& cycle) noexcept nogil:
        """Whether another cycle passes through two of the loops that were last found."""
        cdef int loop = self.loop_of(cycle[0].tail), index
        for index in range(2, <int>cycle.size(), 2):
            self.steps += 1 + self.segments.size() // 8
            if self.loop_of(cycle[index].tail) != loop:
                return True
        return False

    cdef int loop_of(self, int site) noexcept nogil:
        cdef Segment segment
        for segment in self.segments:
            if 0 <= self.parent.stops[site].position - segment.begin < segment.size:
                return segment.loop
        return self.segments.back().loop  # which wraps around

    cdef inline void add_change(self, Change change) noexcept nogil:
        self.try_change(change)
        self.changes.push_back(change)
        self.gain -= change.step * change.cost

    cdef inline void try_change(self, Change change) noexcept nogil:
        cdef Stop* stops = self.parent.stops.data()
        if change.step < 0:  # Every end of a new edge has lost an old one.
            self.saved.push_back(pair[int, Stop](change.tail, stops[change.tail]))
            self.saved.push_back(pair[int, Stop](change.head, stops[change.head]))
        make_change(stops, change)
