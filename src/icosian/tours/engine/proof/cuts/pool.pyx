"""The pool of cuts. A cut is k sets whose borders add up to at least 3k - 2, or 2 if k is 1.

One set is a subtour cut, and more are a comb, with its handle first. Sites are numbered along a
good tour, so even a large set is a few runs of them (Applegate, Bixby, Chvatal and Cook, 2006).
"""

import numpy as np

from libc.math cimport sqrt
from libc.stdint cimport int64_t, uint64_t
from libcpp.algorithm cimport sort
from libcpp.pair cimport pair
from libcpp.unordered_map cimport unordered_map
from libcpp.vector cimport vector

from icosian.core.meter cimport Meter
from icosian.core.random cimport next_random
from icosian.tours.engine.proof.cuts.support cimport SupportArc, SupportGraph

# Each site has two edges, so a set's border is twice its size less twice the edges inside it. Up to
# this size there are fewer edges inside, and a row of the linear program names those instead.
cdef int SMALL = 12
# Two cuts count as parallel if the edges that leave their first sets have a cosine above this.
cdef double PARALLEL = 0.6


cdef class TourCutPool:
    def __init__(self, int size):
        self.size = size
        self.marks.resize(size)

    def __len__(self):
        return self.cuts.size()

    def runs(self, int number):
        """A cut's sets, each as a list of where its runs begin and end."""
        cdef Set sites
        cdef SiteRun run
        sets = []
        for sites in self.cuts[number]:
            sets.append([edge for run in sites for edge in (run.begin, run.end)])
        return sets

    def add_subtours(
        self, SupportGraph shrunk not None, const int[::1] members, const int[::1] starts
    ):
        """Add a cut for each row of vertices of a shrunk graph."""
        cdef vector[int] groups
        cdef Cut cut = Cut(1)
        cdef int row
        for row in range(starts.shape[0] - 1):
            if starts[row + 1] - starts[row] < shrunk.size:
                groups.assign(&members[starts[row]], &members[starts[row + 1] - 1] + 1)
                cut[0] = self.gather(shrunk, groups, True)
                self.insert(cut)

    def add_sets(self, sets):
        """Add a subtour cut for each array of sites, and return their numbers."""
        cdef Cut cut = Cut(1)
        numbers = []
        for sites in sets:
            is_in = np.zeros(self.size + 2, dtype=np.int32)
            is_in[sites + 1] = 1
            if 2 * len(sites) + is_in[1] > self.size:  # as in `gather`
                is_in[1:self.size + 1] ^= 1
            cut[0].clear()
            for begin, end in np.flatnonzero(np.diff(is_in)).reshape(-1, 2).tolist():
                cut[0].push_back(SiteRun(begin, end))
            numbers.append(self.insert(cut))
        return np.array(numbers, dtype=np.int32)

    def adopt(self, TourCutPool other not None, const int[::1] numbers):
        """Add another pool's cuts, and return the numbers that they have here."""
        return np.array([self.insert(other.cuts[number]) for number in numbers], dtype=np.int32)

    def right_sides(self, const int[::1] numbers):
        """Each cut's right-hand side: the least that its borders add up to in a tour."""
        cdef int64_t[::1] right_sides = np.empty(numbers.shape[0], dtype=np.int64)
        cdef int row
        for row in range(numbers.shape[0]):
            right_sides[row] = right_side_of(self.cuts[numbers[row]])
        return np.asarray(right_sides)

    def slacks(self, const int[::1] numbers, SupportGraph graph not None, Meter meter not None):
        """By how much the graph's values exceed what each cut needs; 0 once time has run out."""
        cdef double[::1] slacks = np.zeros(numbers.shape[0])
        cdef int row
        with nogil:
            for row in range(numbers.shape[0]):
                slacks[row] = self.slack(numbers[row], graph)
                meter.steps += count_sites(self.cuts[numbers[row]][0])
                if row % 256 == 0 and meter.clock.over():
                    break
        return np.asarray(slacks)

    def rows(self, const int[::1] numbers, SupportGraph graph not None):
        """The cuts as rows over the graph's edges, and their right-hand sides.

        The rows are the three arrays of a CSR matrix, in which an entry may be repeated.
        """
        cdef vector[int] entries, edges, starts = [0]
        cdef int64_t[::1] right_sides = self.right_sides(numbers)
        cdef Set* sites
        cdef int row, index, site, size
        cdef SiteRun run
        cdef SupportArc arc
        with nogil:
            for row in range(numbers.shape[0]):
                for index in range(<int>self.cuts[numbers[row]].size()):
                    sites = &self.cuts[numbers[row]][index]
                    size = count_sites(sites[0])
                    right_sides[row] -= 2 * size if size <= SMALL else 0
                    self.mark(sites[0], 1)
                    for run in sites[0]:
                        for site in range(run.begin, run.end):
                            for arc in graph.arcs[site]:
                                if size > SMALL and not self.marks[arc.head]:
                                    entries.push_back(1)
                                    edges.push_back(arc.edge)
                                elif size <= SMALL and self.marks[arc.head] and site < arc.head:
                                    entries.push_back(-2)
                                    edges.push_back(arc.edge)
                    self.mark(sites[0], 0)
                starts.push_back(edges.size())
        return (as_array(entries), as_array(edges), as_array(starts)), np.asarray(right_sides)

    def small_loads(self, const int[::1] numbers, const int64_t[::1] weights):
        """For each site, the weight of the sets around it whose rows name their inner edges."""
        cdef int64_t[::1] loads = np.zeros(self.size, dtype=np.int64)
        cdef int row, index, site
        cdef SiteRun run
        for row in range(numbers.shape[0]):
            for index in range(<int>self.cuts[numbers[row]].size()):
                if count_sites(self.cuts[numbers[row]][index]) <= SMALL:
                    for run in self.cuts[numbers[row]][index]:
                        for site in range(run.begin, run.end):
                            loads[site] += weights[row]
        return np.asarray(loads)

    cdef int insert(self, Cut& cut) noexcept nogil:
        """The cut's number. If two cuts ever share a hash, the second is lost, which is safe."""
        cdef uint64_t digest = 0, part
        cdef int index
        cdef SiteRun run
        for index in range(<int>cut.size()):
            part = index == 0
            for run in cut[index]:
                part ^= <uint64_t>run.begin << 32 | run.end
                part = next_random(&part)
            digest += part  # The order of the teeth does not matter.
        if not self.by_hash.count(digest):
            self.by_hash[digest] = self.cuts.size()
            self.cuts.push_back(cut)
        return self.by_hash[digest]

    cdef Set gather(self, SupportGraph shrunk, vector[int]& groups, bint may_flip) noexcept nogil:
        """The sites in these vertices of a shrunk graph.

        With `may_flip`, it gives all the other sites instead if those are fewer.
        """
        cdef vector[int] sites, ends
        cdef Set runs
        cdef int group, site, index
        for group in groups:
            for site in shrunk.members[group]:
                sites.push_back(site)
                self.marks[site] = 1
        may_flip = may_flip and 2 * <int>sites.size() + self.marks[0] > self.size
        if self.marks[0] != may_flip:
            ends.push_back(0)
        if self.marks[self.size - 1] != may_flip:
            ends.push_back(self.size)
        for site in sites:
            if site > 0 and not self.marks[site - 1]:
                ends.push_back(site)
            if site + 1 < self.size and not self.marks[site + 1]:
                ends.push_back(site + 1)
        for site in sites:
            self.marks[site] = 0
        sort(ends.begin(), ends.end())
        for index in range(0, <int>ends.size(), 2):
            runs.push_back(SiteRun(ends[index], ends[index + 1]))
        return runs

    cdef void mark(self, Set& sites, char mark) noexcept nogil:
        cdef SiteRun run
        cdef int site
        for run in sites:
            for site in range(run.begin, run.end):
                self.marks[site] = mark

    cdef double slack(self, int number, SupportGraph graph) noexcept nogil:
        cdef Cut* cut = &self.cuts[number]
        cdef double slack = -right_side_of(cut[0])
        cdef int index, site
        cdef SiteRun run
        cdef SupportArc arc
        for index in range(<int>cut.size()):
            self.mark(cut[0][index], 1)
            for run in cut[0][index]:
                for site in range(run.begin, run.end):
                    for arc in graph.arcs[site]:
                        slack += arc.value * (1 - self.marks[arc.head])
            self.mark(cut[0][index], 0)
        return slack


cdef inline int right_side_of(Cut& cut) noexcept nogil:
    return max(2, 3 * <int>cut.size() - 2)


cdef as_array(vector[int]& items):
    if items.empty():
        return np.zeros(0, dtype=np.int32)
    return np.array(<int[:items.size()]>items.data())


def choose_cuts(TourCutPool pool not None, SupportGraph graph not None, size_t most):
    """The numbers of the deepest cuts, up to `most`, without any that is parallel to a deeper one.

    Nearly parallel cuts slow the linear program, and add little to its bound.
    """
    cdef vector[vector[int]] leaving = vector[vector[int]](pool.cuts.size())
    cdef vector[pair[double, int]] ranked
    cdef unordered_map[int, vector[int]] users  # the chosen cuts that each edge leaves
    cdef vector[int] chosen
    cdef int number, index, edge
    cdef double slack
    with nogil:
        for number in range(<int>pool.cuts.size()):
            list_leaving(pool, number, graph, leaving[number])
            slack = pool.slack(number, graph)
            ranked.push_back(pair[double, int](slack / sqrt(1 + leaving[number].size()), number))
        sort(ranked.begin(), ranked.end())
        for index in range(<int>ranked.size()):
            number = ranked[index].second
            if chosen.size() < most and not has_parallel(number, leaving, users):
                chosen.push_back(number)
                for edge in leaving[number]:
                    users[edge].push_back(number)
    return np.array(chosen, dtype=np.int32)


cdef void list_leaving(
    TourCutPool pool, int number, SupportGraph graph, vector[int]& edges
) noexcept nogil:
    cdef SiteRun run
    cdef SupportArc arc
    cdef int site
    pool.mark(pool.cuts[number][0], 1)
    for run in pool.cuts[number][0]:
        for site in range(run.begin, run.end):
            for arc in graph.arcs[site]:
                if not pool.marks[arc.head]:
                    edges.push_back(arc.edge)
    pool.mark(pool.cuts[number][0], 0)


cdef bint has_parallel(
    int number, vector[vector[int]]& leaving, unordered_map[int, vector[int]]& users
) noexcept nogil:
    cdef unordered_map[int, int] shared
    cdef int edge, other
    for edge in leaving[number]:
        for other in users[edge]:
            shared[other] += 1
            if shared[other] > PARALLEL * sqrt(leaving[number].size() * leaving[other].size()):
                return True
    return False
