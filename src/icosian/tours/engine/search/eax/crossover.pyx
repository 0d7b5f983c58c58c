"""The edge assembly crossover of two tours.

A tour gets children from the AB-cycles that it has with another, and the best child takes its
place. That is the one which gains the most length for the diversity that the population loses,
measured as the entropy of the edge frequencies.
"""

cimport cython
from libc.math cimport log
from libc.stdint cimport int64_t, uint64_t
from libcpp.vector cimport vector

from icosian.core.meter cimport Meter
from icosian.core.random cimport random_below
from icosian.tours.engine.search.eax.child cimport EaxChild
from icosian.tours.engine.search.eax.cycles cimport AbCycles, begin_pair, next_cycle
from icosian.tours.engine.search.eax.population cimport (
    EdgeChange, EdgeFrequency, Population, PopulationMember, TourStop, add_frequency, frequency_of,
    make_change
)

cdef int MOST_FOUND = 200  # cycles of one pair, where a child may take several
cdef double NO_LOSS = 1e-9  # stands in for the loss of a child that adds diversity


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
