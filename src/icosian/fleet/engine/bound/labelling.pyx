"""Pricing: the ng-routes of least reduced cost (Baldacci, Mingozzi and Roberti, 2011).

Each stop has a memory: a few other stops near it. A path remembers a stop for as long
as every stop since has it in its memory, and may not return to a stop that it remembers. `model.
relaxation` describes the resources.

A label stands for a path from the depot. It is a row of integers: its cost, the bits of what it
remembers, and its resources. Labels are extended in the order of the first resource, and one is
dropped if another at its stop is no worse in any of these. Each stop has two kinds of list for
that test. Its buckets hold its labels by their first resource. Its front holds the best of those
that were extended, whose first resource no later label can beat.
"""

import numpy as np

cimport cython
from libc.stdint cimport int8_t, int64_t, uint64_t
from libcpp.queue cimport priority_queue
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from icosian.core.meter cimport Meter

cdef enum:
    COST = 0
    MEMORY = 1
    FIRST = 2  # where the resources start in a label
    WIDEST = 9
    MOST_BUCKETS = 128
    MOST_LABELS = 8_000_000
    WORK_PER_STEP = 6  # Comparing two labels is one unit of work.

cdef int64_t NEVER = 2**59  # A cost from here on is a missing link's.


cdef struct Origin:
    int node
    int parent  # The label that this one extends, or -1.
    int depth
    bint is_dominated


@cython.final
cdef class Labelling:
    """One search over the arcs from node v to `heads[starts[v]:starts[v + 1]]`.

    Row v of `memories` lists the memory of stop v, padded with -1, and `slots[v, w]` is the place
    of w in that row, or -1. A search that is not exact may miss paths: it takes the labels
    of a bucket as equal in the first resource and, if it `is_rough`, compares only their costs.
    """

    cdef const int64_t[:, ::1] costs, low, high
    cdef const int64_t[:, :, ::1] steps
    cdef const int[::1] starts, heads
    cdef const int[:, ::1] memories
    cdef const int8_t[:, ::1] slots
    cdef bint has_shift, is_rough
    cdef int depot, width, bucket_count
    cdef int first_compared  # in a bucket
    cdef const int64_t[:, ::1] completions
    cdef int64_t level_width, below, work
    cdef vector[int64_t] labels
    cdef vector[Origin] origins
    cdef vector[vector[int64_t]] buckets  # Each entry is a label, and then its number.
    cdef vector[vector[int64_t]] fronts  # Labels, by rising cost.
    cdef vector[double] bucket_scales
    cdef vector[int64_t] cutoffs  # A new label that costs this much at a stop is dominated.
    cdef vector[int64_t] end_costs  # of the best whole path that ends at each stop
    cdef vector[int] end_labels
    cdef priority_queue[pair[int64_t, int]] queue
    cdef readonly bint is_endless  # Whether it gave up, as paths go round and round.
    cdef readonly bint is_too_large

    def __init__(self, network, costs, starts, heads, memories, slots, is_rough, is_exact):
        cdef int64_t[WIDEST] label
        cdef int item
        _, self.steps, self.low, self.high, self.has_shift = network
        self.costs, self.starts, self.heads = costs, starts, heads
        self.memories, self.slots, self.is_rough = memories, slots, is_rough
        self.first_compared = FIRST if is_exact else FIRST + 1
        self.depot, self.width = len(costs) - 1, FIRST + self.low.shape[1]
        self.bucket_count = min(MOST_BUCKETS, len(costs))
        self.buckets.resize(self.depot * self.bucket_count)
        self.fronts.resize(self.depot)
        spans = np.maximum(network.high[:, 0] - network.low[:, 0], 0).clip(max=2**31) + 1.0
        self.bucket_scales = self.bucket_count / spans
        self.cutoffs.assign(self.depot, NEVER // 2)
        self.end_costs.assign(self.depot, NEVER)
        self.end_labels.assign(self.depot, -1)
        label[COST] = label[MEMORY] = 0
        for item in range(FIRST, self.width):
            label[item] = self.low[self.depot, item - FIRST]
        self.store(label, Origin(self.depot, -1, 0, False))

    def prune(self, completions, int64_t width, int64_t below):
        """Drop the labels that, by these `completion_bounds`, lead to no path below this cost."""
        self.completions, self.level_width, self.below = completions, width, below

    def run(self, Meter meter):
        """Go on until the meter is spent, and say whether the search is over."""
        cdef int number
        cdef int64_t steps
        with nogil:
            while not (self.queue.empty() or self.is_endless or self.is_too_large):
                number = self.queue.top().second
                self.queue.pop()
                self.work += 40
                if not self.origins[number].is_dominated:
                    self.extend(number)
                if self.work > 2000 * WORK_PER_STEP:
                    steps, self.work = self.work // WORK_PER_STEP, 0
                    if meter.spend(steps):
                        break
        return self.queue.empty() or self.is_endless or self.is_too_large

    def ends(self):
        """For each stop, the least cost of a path that ends there, if there is one, or 2 ** 59."""
        return np.array(self.end_costs, dtype=np.int64)

    def paths(self, int64_t below, int overlap):
        """The best paths that cost less than this, as tuples of stops.

        A path is left out if each of its stops is already on `overlap` better ones.
        """
        cdef vector[int] uses, stops
        cdef int end, number, stop, least
        uses.assign(self.depot, 0)
        found = []
        for end in np.argsort(self.ends(), kind="stable").tolist():
            if self.end_costs[end] >= below:
                break
            stops.clear()
            number, least = self.end_labels[end], overlap
            while number > 0:
                stops.push_back(self.origins[number].node)
                least = min(least, uses[stops.back()])
                number = self.origins[number].parent
            if least < overlap:
                for stop in stops:
                    uses[stop] += 1
                found.append(tuple(stops)[::-1])
        return found

    cdef void extend(self, int number) noexcept nogil:
        cdef int64_t[WIDEST] label, after
        cdef Origin origin = self.origins[number]
        cdef int node = origin.node, item, arc, head, slot, level
        for item in range(self.width):
            label[item] = self.labels[<size_t>number * self.width + item]
        if node != self.depot:
            if self.is_behind_front(label, node):
                return
            self.join_front(label, node)
            after[COST] = label[COST] + self.costs[node, self.depot]
            if after[COST] < self.end_costs[node] and self.travel(label, node, self.depot, after):
                self.end_costs[node], self.end_labels[node] = after[COST], number
        self.is_endless = origin.depth > 2 * self.depot
        self.work += (self.starts[node + 1] - self.starts[node]) // 2
        for arc in range(self.starts[node], self.starts[node + 1]):
            head = self.heads[arc]
            after[COST] = label[COST] + self.costs[node, head]
            if after[COST] >= self.cutoffs[head]:
                continue
            self.work += 4
            if not self.travel(label, node, head, after):
                continue
            if self.level_width:
                level = (after[FIRST] - self.low[self.depot, 0]) // self.level_width
                if after[COST] + self.completions[level, head] >= self.below:
                    continue
            slot = -1 if node == self.depot else self.slots[node, head]
            if slot >= 0 and (<uint64_t>label[MEMORY] >> slot) & 1:
                continue
            after[MEMORY] = self.remembered(label[MEMORY], node, head)
            if not self.is_behind_front(after, head) and self.joins_bucket(after, head):
                self.store(after, Origin(head, number, origin.depth + 1, False))

    cdef inline bint travel(
        self, const int64_t* label, int tail, int head, int64_t* after
    ) noexcept nogil:
        """Set the resources after a leg, and say whether they keep to their limits."""
        cdef int resource
        cdef int64_t value
        for resource in range(self.width - FIRST):
            value = label[FIRST + resource] + self.steps[tail, head, resource]
            after[FIRST + resource] = max(value, self.low[head, resource])
            if after[FIRST + resource] > self.high[head, resource]:
                return False
        if self.has_shift:
            after[FIRST + 2] = max(after[FIRST + 2], after[FIRST + 1] - self.high[head, 0])
            return after[FIRST] + after[FIRST + 2] <= self.high[head, 1]
        return True

    cdef inline uint64_t remembered(self, uint64_t bits, int tail, int head) noexcept nogil:
        """What is still remembered after a leg. A stop need not remember itself."""
        cdef uint64_t kept = 0
        cdef int slot = 0
        if tail == self.depot:
            return 0
        if self.slots[head, tail] >= 0:
            kept = (<uint64_t>1) << self.slots[head, tail]
        while bits:
            if bits & 1 and self.slots[head, self.memories[tail, slot]] >= 0:
                kept |= (<uint64_t>1) << self.slots[head, self.memories[tail, slot]]
            bits, slot = bits >> 1, slot + 1
        return kept

    cdef inline bint dominates(
        self, const int64_t* one, const int64_t* other, int first
    ) noexcept nogil:
        """Whether one label is no worse than another, in the resources from `first` on."""
        cdef int item
        if self.is_rough:
            return one[COST] <= other[COST]
        if one[COST] > other[COST] or one[MEMORY] & ~other[MEMORY]:
            return False
        for item in range(first, self.width):
            if one[item] > other[item]:
                return False
        return True

    cdef inline bint is_behind_front(self, const int64_t* label, int node) noexcept nogil:
        cdef const int64_t* entry = self.fronts[node].data()
        cdef const int64_t* end = entry + self.fronts[node].size()
        while entry < end and entry[COST] <= label[COST]:
            self.work += 1
            if self.dominates(entry, label, FIRST + 1):
                return True
            entry += self.width
        return False

    cdef void join_front(self, int64_t* label, int node) noexcept nogil:
        cdef vector[int64_t]* front = &self.fronts[node]
        cdef size_t entry = 0, kept = 0, place = 0
        cdef int item
        while entry < front.size():
            if not self.dominates(label, front.data() + entry, FIRST + 1):
                for item in range(self.width):
                    front[0][kept + item] = front[0][entry + item]
                kept += self.width
                if front[0][entry + COST] < label[COST]:
                    place = kept
            entry += self.width
        self.work += entry // self.width
        front.resize(kept)
        front.insert(front.begin() + place, label, label + self.width)
        if self.is_rough or (self.width == FIRST + 1 and not label[MEMORY]):
            self.cutoffs[node] = label[COST]

    cdef bint joins_bucket(self, int64_t* label, int node) noexcept nogil:
        """Unless its bucket has a better one, put in the label that is to be stored next."""
        cdef double place = (label[FIRST] - self.low[node, 0]) * self.bucket_scales[node]
        cdef int number = node * self.bucket_count + <int>min(place, self.bucket_count - 1)
        cdef vector[int64_t]* bucket = &self.buckets[number]
        cdef int64_t* entry = bucket.data()
        cdef int64_t* end = entry + bucket.size()
        cdef int item, length = self.width + 1
        self.work += 12
        while entry < end:
            self.work += 1
            if self.dominates(entry, label, self.first_compared):
                bucket.resize(end - bucket.data())
                return False
            if self.dominates(label, entry, self.first_compared):
                self.origins[entry[self.width]].is_dominated = True
                end -= length
                for item in range(length):
                    entry[item] = end[item]
            else:
                entry += length
        bucket.resize(end - bucket.data())
        bucket.insert(bucket.end(), label, label + self.width)
        bucket.push_back(self.origins.size())
        return True

    cdef void store(self, int64_t* label, Origin origin) noexcept nogil:
        self.queue.push(pair[int64_t, int](-label[FIRST], self.origins.size()))
        self.labels.insert(self.labels.end(), label, label + self.width)
        self.origins.push_back(origin)
        self.is_too_large = self.origins.size() > MOST_LABELS
        self.work += 40
