"""A child: a parent with the edges of some AB-cycles exchanged, and its subtours joined again.

The work is O(k log k) for k edges, and O(size) for each subtour but the largest.
"""

cimport cython
from libc.stdint cimport int64_t
from libcpp.algorithm cimport sort
from libcpp.pair cimport pair
from libcpp.vector cimport vector

from icosian.tours.engine.search.eax.population cimport (
    EdgeChange, PopulationMember, TourStop, make_change
)
from icosian.tours.engine.space.kdtree cimport SiteSpace
from icosian.tours.engine.space.metric cimport cost, is_pinned


@cython.final
cdef class EaxChild:
    def __init__(self, SiteSpace space not None, candidates, candidate_costs):
        self.space, self.candidates, self.candidate_costs = space, candidates, candidate_costs
        self.is_inside.resize(space.size)

    cdef bint make(self, PopulationMember* parent) noexcept nogil:
        """Extend `changes`, some AB-cycles, to give a shorter tour. The parent stays as it is.

        Joining subtours seldom gains, so it gives up as soon as the gain is gone.
        """
        cdef int index, subtour, smallest, count
        cdef EdgeChange change
        self.parent, self.gain = parent, 0
        for change in self.changes:
            self.gain -= change.step * change.cost
        if self.gain <= 0:
            return False
        self.find_subtours()
        count = self.subtour_sizes.size()
        if count == 1:
            return True
        for index in range(0, <int>self.changes.size(), 2):
            self.try_change(self.changes[index])
        for index in range(1, <int>self.changes.size(), 2):
            self.try_change(self.changes[index])
        while count > 1:
            smallest = -1
            for subtour in range(<int>self.subtour_sizes.size()):
                if self.subtour_sizes[subtour] and (
                    smallest < 0 or self.subtour_sizes[subtour] < self.subtour_sizes[smallest]
                ):
                    smallest = subtour
            if not self.merge(smallest):
                break
            count -= 1
        while not self.saved.empty():
            parent.stops[self.saved.back().first] = self.saved.back().second
            self.saved.pop_back()
        return count == 1

    cdef void find_subtours(self) noexcept nogil:
        """End e is the tail of change e. Sorted by position, the ends pair up into segments."""
        cdef int size = self.space.size, count = self.changes.size(), first = 0
        cdef int end, here, there, rank
        cdef bint is_last
        cdef const TourStop* stops = self.parent.stops.data()
        cdef ParentSegment* segment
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
            self.segments.push_back(ParentSegment(here, (there - here + size) % size + 1, -1))
        self.subtour_sizes.clear()
        for first in range(0, count, 2):
            if self.segments[first >> 1].subtour >= 0:
                continue
            self.subtour_sizes.push_back(0)
            rank = first
            while self.segments[rank >> 1].subtour < 0:
                segment = &self.segments[rank >> 1]
                segment.subtour = self.subtour_sizes.size() - 1
                self.subtour_sizes[segment.subtour] += segment.size
                rank = self.ranks[self.mates[self.ends[rank ^ 1].second]]
        self.steps += 4 * count

    cdef bint merge(self, int subtour) noexcept nogil:
        """Join a subtour to another by the cheapest 2-opt move, unless that uses up the gain."""
        cdef const TourStop* stops = self.parent.stops.data()
        cdef int size = self.space.size, width = self.candidates.shape[1]
        cdef int position, u, v, rank, i, j, best_u = -1, best_v = 0, best_i = 0, best_j = 0
        cdef int64_t least = self.gain, added, rise
        cdef ParentSegment segment
        self.sites.clear()
        for segment in self.segments:
            if segment.subtour == subtour:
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
        self.add_change(EdgeChange(u, i, stops[u].costs[best_i], -1))
        self.add_change(EdgeChange(v, j, stops[v].costs[best_j], -1))
        self.add_change(EdgeChange(u, v, cost(&self.space.metric, u, v), 1))
        self.add_change(EdgeChange(i, j, cost(&self.space.metric, i, j), 1))
        cdef int other = self.subtour_of(v)
        for rank in range(<int>self.segments.size()):
            if self.segments[rank].subtour == subtour:
                self.segments[rank].subtour = other
        self.subtour_sizes[other] += self.subtour_sizes[subtour]
        self.subtour_sizes[subtour] = 0
        return True

    cdef inline bint is_pin(self, int site, int side) noexcept nogil:
        return is_pinned(&self.space.metric, site, self.parent.stops[site].links[side])

    cdef bint would_join(self, vector[EdgeChange]& cycle) noexcept nogil:
        """Whether another cycle passes through two of the subtours that were last found."""
        cdef int subtour = self.subtour_of(cycle[0].tail), index
        for index in range(2, <int>cycle.size(), 2):
            self.steps += 1 + self.segments.size() // 8
            if self.subtour_of(cycle[index].tail) != subtour:
                return True
        return False

    cdef int subtour_of(self, int site) noexcept nogil:
        cdef ParentSegment segment
        for segment in self.segments:
            if 0 <= self.parent.stops[site].position - segment.begin < segment.size:
                return segment.subtour
        return self.segments.back().subtour  # which wraps around

    cdef inline void add_change(self, EdgeChange change) noexcept nogil:
        self.try_change(change)
        self.changes.push_back(change)
        self.gain -= change.step * change.cost

    cdef inline void try_change(self, EdgeChange change) noexcept nogil:
        cdef TourStop* stops = self.parent.stops.data()
        if change.step < 0:  # Every end of a new edge has lost an old one.
            self.saved.push_back(pair[int, TourStop](change.tail, stops[change.tail]))
            self.saved.push_back(pair[int, TourStop](change.head, stops[change.head]))
        make_change(stops, change)
