"""Subtours and combs that a small program's solution violates, found by growing sets greedily.

Nodes that an edge of value 1 joins are shrunk into groups. A comb is then a blossom of the groups
(Padberg and Rinaldi, 1990): a handle, and teeth that each have a group inside it and one outside.
"""

from libc.stdint cimport uint32_t, uint64_t
from libcpp.algorithm cimport sort
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from icosian.core.random cimport next_random, random_fraction
from icosian.tours.engine.small.simplex cimport SLACK, Constraint, DenseProgram, add_cut, crossings
from icosian.tours.engine.small.tightening cimport is_comb, tighten_comb

cdef double TINY = 1e-6
cdef double LEAST_VIOLATION = 0.1  # Weaker cuts cost more rounds than they save in branching.
cdef int RECALLED = 300  # More cuts take longer to look through than to find again.
# While a round has fewer cuts than FEW, it seeks new combs in up to ATTEMPTS orders of shrinking.
cdef size_t FEW = 8
cdef int ATTEMPTS = 4
cdef int MOST_TEETH = 31  # A cut has a bit for each set.


cdef inline bint is_before(const Bundle& one, const Bundle& other) noexcept nogil:
    return one.a < other.a or (one.a == other.a and one.b < other.b)


cdef inline int find(int* leader, int member) noexcept nogil:
    while leader[member] != member:
        leader[member] = leader[leader[member]]
        member = leader[member]
    return member


cdef class GreedySeparator:
    """It may miss a cut, but never one that a whole-number solution violates."""

    def __init__(self, int size, uint64_t seed):
        self.size, self.random = size, seed
        for _ in range(size):
            self.keys.push_back(next_random(&self.random))
        self.neighbours.resize(size)
        self.pull.resize(size)
        self.is_inside.resize(size)

    cdef int separate(self, DenseProgram* lp, bint with_combs) noexcept nogil:
        """Add the most violated cuts to the program, and return how many that is."""
        cdef int at, known = self.cuts.size(), most = 4 + self.size // 14
        cdef vector[Constraint] added
        self.ranking.clear()
        self.seen.clear()
        self.load(lp)
        if with_combs:
            self.recall()
            self.tighten(lp)
        while self.shrink(1, 1):
            self.find_sets(False, 1)
        self.find_sets(False, self.groups - 1)
        while self.shrink(0.5, 0.5):
            self.find_sets(False, self.groups - 1)
        for at in range(ATTEMPTS if with_combs and self.ranking.size() < FEW else 0):
            self.load(lp)
            if at == 0:
                self.find_sets(True, self.groups - 1)
            while <int>self.ranking.size() < most and self.shrink(1, 0.6):
                self.find_sets(True, self.groups - 1)
            if self.ranking.size() >= FEW:
                break
        sort(self.ranking.begin(), self.ranking.end())
        most = min(most, <int>self.ranking.size())
        for at in range(most):
            add_cut(lp, &self.cuts[self.ranking[at].second])
            if self.ranking[at].second >= known:
                added.push_back(self.cuts[self.ranking[at].second])
        self.cuts.resize(known)
        self.cuts.insert(self.cuts.end(), added.begin(), added.end())
        lp.steps, self.steps = lp.steps + self.steps, 0
        return most

    cdef void recall(self) noexcept nogil:
        """Rank the latest cuts that are violated again. Each node must be a group."""
        cdef int number
        cdef double violation
        cdef Constraint* cut
        cdef Bundle one
        for number in range(max(<int>self.cuts.size() - RECALLED, 0), <int>self.cuts.size()):
            cut = &self.cuts[number]
            violation = cut.least
            for one in self.bundles:
                if cut.sets[one.a] != cut.sets[one.b]:
                    violation -= one.value * crossings(cut, one.a, one.b)
            self.steps += self.size // 8
            if violation > LEAST_VIOLATION and self.is_new(cut):
                self.ranking.push_back(pair[double, int](-violation / cut.least, number))

    cdef void tighten(self, const DenseProgram* lp) noexcept nogil:
        """Search near the program's combs. Each node must be a group."""
        cdef Constraint comb
        cdef int row
        cdef double violation
        self.connect(False)
        for row in range(self.size, <int>lp.rows.size()):
            if lp.rows[row].least > 2:
                comb.sets, comb.least = lp.rows[row].sets, lp.rows[row].least
                violation = tighten_comb(&comb, &self.neighbours, &self.steps)
                if violation > LEAST_VIOLATION and self.is_new(&comb):
                    self.rank(&comb, violation)

    cdef bint is_new(self, const Constraint* cut) noexcept nogil:
        """Whether no cut of this round has the same first set, or its complement."""
        cdef uint64_t[2] keys = [0, 0]
        cdef int node
        for node in range(self.size):
            keys[cut.sets[node] & 1] ^= self.keys[node]
        return self.seen.insert(min(keys[0], keys[1])).second

    cdef void rank(self, const Constraint* cut, double violation) noexcept nogil:
        if cut.least == 2 or is_comb(cut):
            self.ranking.push_back(pair[double, int](-violation / cut.least, self.cuts.size()))
            self.cuts.push_back(cut[0])
        self.steps += self.size

    cdef void load(self, const DenseProgram* lp) noexcept nogil:
        """Make each node a group."""
        cdef int at
        self.groups = self.size
        self.group.resize(self.size)
        for at in range(self.size):
            self.group[at] = at
        self.bundles.clear()
        for at in range(<int>lp.variables.size()):
            if lp.variables[at].a != SLACK and lp.variables[at].value > TINY:
                self.bundles.push_back(
                    Bundle(lp.variables[at].a, lp.variables[at].b, lp.variables[at].value)
                )

    cdef bint shrink(self, double least, double chance) noexcept nogil:
        """Join the ends of each bundle of this value or more, by chance. Say if there was any."""
        cdef vector[int] leader = vector[int](self.groups), number = vector[int](self.groups, -1)
        cdef int at, a, b, count = 0, kept = 0
        cdef bint has_any = False
        for at in range(self.groups):
            leader[at] = at
        for at in range(<int>self.bundles.size()):
            if self.bundles[at].value > least - TINY:
                has_any = True
                if random_fraction(&self.random) <= chance:
                    a = find(leader.data(), self.bundles[at].a)
                    leader[a] = find(leader.data(), self.bundles[at].b)
        if not has_any:
            return False
        for at in range(self.size):
            a = find(leader.data(), self.group[at])
            if number[a] < 0:
                number[a], count = count, count + 1
            self.group[at] = number[a]
        self.groups = count
        for at in range(<int>self.bundles.size()):
            a = number[find(leader.data(), self.bundles[at].a)]
            b = number[find(leader.data(), self.bundles[at].b)]
            if a != b:
                self.bundles[kept] = Bundle(min(a, b), max(a, b), self.bundles[at].value)
                kept += 1
        self.bundles.resize(kept)
        sort(self.bundles.begin(), self.bundles.end(), is_before)
        kept = 0
        for at in range(<int>self.bundles.size()):
            if kept and not is_before(self.bundles[kept - 1], self.bundles[at]):
                self.bundles[kept - 1].value += self.bundles[at].value
            else:
                self.bundles[kept], kept = self.bundles[at], kept + 1
        self.bundles.resize(kept)
        self.steps += 4 * self.size
        return True

    cdef void connect(self, bint for_handles) noexcept nogil:
        """List each group's bundles. For handles, one above a half weighs what it lacks of 1."""
        cdef int at
        cdef double weight
        cdef Bundle one
        self.degree.assign(self.groups, 0)
        self.is_odd.assign(self.groups, False)
        for at in range(self.groups):
            self.neighbours[at].clear()
        for one in self.bundles:
            weight = one.value
            if for_handles and weight > 0.5 + TINY:
                weight = 1 - weight
                self.is_odd[one.a] ^= 1
                self.is_odd[one.b] ^= 1
            if weight > TINY:
                self.neighbours[one.a].push_back(pair[int, double](one.b, weight))
                self.neighbours[one.b].push_back(pair[int, double](one.a, weight))
                self.degree[one.a] += weight
                self.degree[one.b] += weight

    cdef void find_sets(self, bint are_handles, int most_groups) noexcept nogil:
        """Grow a set from each group.

        A subtour's border must weigh less than 2. A handle's must weigh less than 1, and have an
        odd number of bundles above a half, which become its teeth.
        """
        cdef int at
        cdef double violation
        if self.groups < 2:
            return
        self.connect(are_handles)
        for at in range(self.groups):
            if not (are_handles and self.neighbours[at].empty()):
                violation = (1 if are_handles else 2) - self.grow(at, are_handles, most_groups)
                if violation > LEAST_VIOLATION:
                    self.keep(are_handles, violation)

    cdef double grow(self, int start, bint is_handle, int most_groups) noexcept nogil:
        """Keep adding the group that makes the border lightest.

        Leave the best set on the way in `grown`, and return the weight of its border.
        """
        cdef double border = 0, lightest = 2, gain, best_gain
        cdef int at, chosen = 0, count = 0, newest
        cdef bint is_odd = False
        cdef pair[int, double] link
        self.grown.clear()
        self.frontier.assign(1, start)
        while not self.frontier.empty() and <int>self.grown.size() < most_groups:
            best_gain = -1e9
            for at in range(<int>self.frontier.size()):
                gain = 2 * self.pull[self.frontier[at]] - self.degree[self.frontier[at]]
                if gain > best_gain:
                    chosen, best_gain = at, gain
            self.steps += self.frontier.size() // 2 + 4
            newest, self.frontier[chosen] = self.frontier[chosen], self.frontier.back()
            self.frontier.pop_back()
            self.grown.push_back(newest)
            self.is_inside[newest] = True
            border, is_odd = border - best_gain, is_odd ^ self.is_odd[newest]
            if border < lightest - TINY and is_odd == is_handle:
                lightest, count = border, self.grown.size()
            for link in self.neighbours[newest]:
                if not self.is_inside[link.first]:
                    if self.pull[link.first] == 0:
                        self.frontier.push_back(link.first)
                    self.pull[link.first] += link.second
        for at in self.frontier:
            self.pull[at] = 0
        for at in self.grown:
            self.pull[at], self.is_inside[at] = 0, False
        self.grown.resize(count)
        return lightest

    cdef void keep(self, bint is_handle, double violation) noexcept nogil:
        """Make the cut of the set that was grown."""
        cdef vector[uint32_t] sets = vector[uint32_t](self.groups)
        cdef int at, teeth = 0
        cdef Bundle one
        cdef Constraint cut
        for at in self.grown:
            sets[at] = 1
        for one in self.bundles:
            if is_handle and one.value > 0.5 + TINY and (sets[one.a] ^ sets[one.b]) & 1:
                teeth += 1
                if teeth > MOST_TEETH:
                    return
                sets[one.a] |= <uint32_t>1 << teeth
                sets[one.b] |= <uint32_t>1 << teeth
        cut.least = 3 * teeth + 1 if is_handle else 2
        cut.sets.resize(self.size)
        for at in range(self.size):
            cut.sets[at] = sets[self.group[at]]
        if self.is_new(&cut):
            self.rank(&cut, violation)
