"""The edge assembly crossover of two tours.

A tour gets children from the AB-cycles that it has with another, and the best child takes its
place. That is the one which gains the most length for the diversity that the population loses,
measured as the entropy of the edge frequencies.
"""

cimport cython
from libc.math cimport log
from libc.stdint cimport int64_t, uint64_t
from libcpp.algorithm cimport sort
from libcpp.pair cimport pair
from libcpp.vector cimport vector

from icosian.core.meter cimport Meter
from icosian.core.random cimport random_below
from icosian.tours.engine.search.eax.cycles cimport AbCycles, begin_pair, next_cycle
from icosian.tours.engine.search.eax.population cimport (
    EdgeChange, EdgeFrequency, Population, PopulationMember, TourStop, add_frequency, frequency_of,
    make_change
)
from icosian.tours.engine.space.kdtree cimport SiteSpace
from icosian.tours.engine.space.metric cimport cost, is_pinned

cdef int MOST_FOUND = 200  # cycles of one pair, where a child may take several
cdef double NO_LOSS = 1e-9  # stands in for the loss of a child that adds diversity


cdef struct ParentSegment:  # positions of the parent that stay together; it may wrap around
    int begin
    int size
    int subtour


@cython.final
cdef class EaxChild:
    """A parent with the edges of some AB-cycles exchanged, and the resulting subtours joined again.

    The work is O(k log k) for k edges, and O(size) for each subtour but the largest.
    """

    cdef SiteSpace space
    cdef const int[:, ::1] candidates
    cdef const int64_t[:, ::1] candidate_costs
    cdef PopulationMember* parent
    cdef vector[EdgeChange] changes
    cdef int64_t gain
    cdef int64_t steps

    cdef vector[pair[int, TourStop]] saved  # to put the parent back as it was
    cdef vector[ParentSegment] segments
    cdef vector[int] subtour_sizes          # 0 for those that have been merged into another
    cdef vector[pair[int, int]] ends        # 2 * position (+ 1 if it closes a segment), and number
    cdef vector[int] ranks                  # of each end, among `ends`
    cdef vector[int] mates                  # of each end, across its new edge
    cdef vector[int] sites                  # of the subtour that is being merged
    cdef vector[char] is_inside             # whether each site is in `sites`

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


@cython.final
cdef class EaxOperator:
    """One thread's crossovers.

    It works on its own copy of the edge frequencies, and commits its changes between time slices.
    """

    cdef int64_t crossovers, successes     # since the last commit
    cdef Population population
    cdef EaxChild child
    cdef AbCycles cycles
    cdef uint64_t random
    cdef vector[EdgeFrequency] frequencies
    cdef vector[double] entropy_terms      # an edge's term of the entropy, by its count
    cdef vector[vector[EdgeChange]] found  # the cycles of the current pair
    cdef vector[EdgeChange] best, made
    cdef double best_score
    cdef int best_exchanged                # how many of the best child's changes are from cycles

    def __init__(self, Population population not None, candidates, candidate_costs, uint64_t seed):
        self.population, self.random = population, seed
        self.child = EaxChild(population.space, candidates, candidate_costs)
        self.cycles.visits.resize(population.space.size)

    def run(
        self,
        vector[int] parents,
        int children,
        int most_cycles,
        int generations,
        Meter meter not None,
    ):
        """Cross these members among themselves, which no other thread may touch meanwhile."""
        cdef int size = parents.size(), index, other
        cdef bint is_spent = False
        with nogil:
            self.frequencies = self.population.frequencies
            self.entropy_terms.assign(1, 0)
            for index in range(1, <int>self.population.members.size() + 2):
                self.entropy_terms.push_back(-index * log(index))
            while not is_spent and self.crossovers < generations * size:
                for index in range(1, size):
                    other = random_below(&self.random, index + 1)
                    parents[index], parents[other] = parents[other], parents[index]
                for index in range(size):
                    self.cross(parents[index], parents[(index + 1) % size], children, most_cycles)
                    is_spent = meter.spend(self.cycles.steps + self.child.steps)
                    self.cycles.steps = self.child.steps = 0
                    if is_spent:
                        break

    def commit(self):
        """Update the population's frequencies. Returns the counts of crossovers and successes."""
        cdef EdgeChange change
        for change in self.made:
            add_frequency(self.population.frequencies.data(), change.tail, change.head, change.step)
        self.made.clear()
        counts, self.crossovers, self.successes = (self.crossovers, self.successes), 0, 0
        return counts

    cdef void cross(self, int first, int second, int children, int most_cycles) noexcept nogil:
        cdef PopulationMember* a = &self.population.members[first]
        cdef PopulationMember* b = &self.population.members[second]
        cdef int count = 0, wanted = children if most_cycles == 1 else MOST_FOUND, index, other
        begin_pair(&self.cycles, a.stops.data(), b.stops.data(), &self.random)
        self.crossovers += 1
        self.cycles.steps += 10
        self.best_score = 0
        self.found.resize(max(wanted, <int>self.found.size()))
        while count < wanted:
            self.found[count].clear()
            if not next_cycle(&self.cycles, self.found[count], &self.random):
                break
            count += 1
        for index in range(min(children, count)):
            if count > children:
                other = index + random_below(&self.random, count - index)
                self.found[index].swap(self.found[other])
            self.child.changes = self.found[index]
            self.try_child(a, b)
            if most_cycles > 1:
                self.extend(a, b, index, count, most_cycles)
        if self.best_score:
            self.replace(a, self.best_exchanged)

    cdef void extend(
        self, PopulationMember* a, PopulationMember* b, int centre, int count, int most
    ) noexcept nogil:
        """Add cycles that join the child's subtours, as some gain only together."""
        cdef vector[int] others
        cdef int index, other
        cdef EdgeChange change
        for index in range(count):
            if index != centre:
                others.push_back(index)
        for _ in range(most - 1):
            self.child.find_subtours()
            if self.child.subtour_sizes.size() == 1:
                return
            for index in range(<int>others.size()):
                other = index + random_below(&self.random, others.size() - index)
                others[index], others[other] = others[other], others[index]
                if self.child.would_join(self.found[others[index]]):
                    break
            else:
                return
            for change in self.found[others[index]]:
                self.child.changes.push_back(change)
            others.erase(others.begin() + index)
            self.try_child(a, b)

    cdef void try_child(self, PopulationMember* a, PopulationMember* b) noexcept nogil:
        cdef int exchanged = self.child.changes.size()
        cdef double score
        # A child as long as the other parent is most likely its copy.
        if self.child.make(a) and a.length - self.child.gain != b.length:
            score = self.child.gain / max(self.loss(self.child.changes), NO_LOSS)
            if score > self.best_score:
                self.best_score, self.best_exchanged = score, exchanged
                self.best = self.child.changes
        self.child.changes.resize(exchanged)

    cdef double loss(self, vector[EdgeChange]& changes) noexcept nogil:
        cdef double loss = 0
        cdef int count, most = self.entropy_terms.size() - 2
        cdef EdgeChange change
        cdef EdgeFrequency* frequency
        for change in changes:
            frequency = frequency_of(self.frequencies.data(), change.tail, change.head)
            count = min(0 if frequency == NULL else frequency.count, most)
            loss += self.entropy_terms[count] - self.entropy_terms[max(count + change.step, 0)]
        self.cycles.steps += 2 * changes.size()
        return loss

    cdef void replace(self, PopulationMember* member, int exchanged) noexcept nogil:
        cdef TourStop* stops = member.stops.data()
        cdef int index, site = 0, before
        cdef EdgeChange change
        for index in range(0, exchanged, 2):
            make_change(stops, self.best[index])
        for index in range(<int>self.best.size()):
            change = self.best[index]
            if index >= exchanged or index & 1:
                make_change(stops, change)
            add_frequency(self.frequencies.data(), change.tail, change.head, change.step)
            member.length += change.step * change.cost
            self.made.push_back(change)
        before = stops[0].links[0]
        for index in range(<int>member.order.size()):
            member.order[index], stops[site].position = site, index
            site, before = stops[site].links[0] ^ stops[site].links[1] ^ before, site
        self.cycles.steps += member.order.size() // 4
        self.successes += 1
