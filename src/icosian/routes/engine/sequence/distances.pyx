"""Distances between the ends of services, each found when it is first asked for.

A row holds the ends that are nearest to one end. It grows, by Dijkstra's method from the start,
only when a question reaches past its radius. So no matrix of all pairs is ever made.
"""

cimport cython
from libcpp.algorithm cimport lower_bound, sort

from icosian.core.queue cimport put, restart, take

cdef enum:
    FIRST_ROW = 32  # The ends in a new row.
    GROWTH = 3  # The factor by which a row grows.
    MOST_STORED = 8_000_000  # in all the rows


@cython.final
cdef class EndDistances:
    """The arcs from vertex v are those from `first[v]` up to `first[v + 1]`, and cost under 2**30.

    An end is entered at its vertex in `entries`, and left from that in `exits`. -1 forbids it.
    """

    def __init__(self, first, tails, heads, costs, entries, exits, Meter meter not None):
        cdef int end
        self.first, self.tails, self.heads, self.costs = first, tails, heads, costs
        self.entries, self.exits, self.meter = entries, exits, meter
        self.distances.assign(len(first) - 1, FAR)
        self.came_by.resize(len(first) - 1)
        self.first_end.assign(len(first) - 1, -1)
        self.next_end.resize(len(entries))
        self.rows.resize(len(entries))
        for end in range(len(entries)):
            self.rows[end].radius = FAR if self.exits[end] < 0 else 0
            if self.entries[end] >= 0:
                self.next_end[end] = self.first_end[self.entries[end]]
                self.first_end[self.entries[end]] = end

    def allow(self, int64_t steps):
        """Count the meter as spent after so many more steps."""
        self.last_step = self.meter.steps + steps

    cdef int between(self, int source, int target, int64_t limit) noexcept nogil:
        """The distance from one end to another. It may be given as `FAR` if it is over `limit`."""
        cdef DistanceRow* row = &self.rows[source]
        cdef vector[EndAt].iterator found
        while self.entries[target] >= 0:
            found = lower_bound(row.known.begin(), row.known.end(), EndAt(target, 0))
            if found != row.known.end() and cython.operator.dereference(found).first == target:
                return cython.operator.dereference(found).second
            if row.radius > limit or not self.grow(source):
                break
        return FAR

    cdef bint grow(self, int source) noexcept nogil:
        """Make a row longer. False if it is complete, or if work or memory has run out."""
        cdef DistanceRow* row = &self.rows[source]
        cdef size_t wanted = max(<size_t>FIRST_ROW, GROWTH * row.known.size())
        cdef int vertex, end
        if row.radius == FAR or self.stored > MOST_STORED or self.is_spent():
            return False
        self.stored -= row.known.size()
        row.known.clear()
        row.neighbour_count = 0
        self.start(self.exits[source])
        while row.known.size() < wanted:
            vertex = self.settle()
            row.radius = FAR if vertex < 0 else self.queue.now
            if vertex < 0:
                break
            end = self.first_end[vertex]
            while end >= 0:
                row.known.push_back(EndAt(end, row.radius))
                if row.neighbour_count < NEIGHBOURS and end >> 1 != source >> 1:
                    row.neighbours[row.neighbour_count] = row.known.back()
                    row.neighbour_count += 1
                end = self.next_end[end]
        sort(row.known.begin(), row.known.end())
        self.stored += row.known.size()
        self.steps += 4 * row.known.size()
        return True

    cdef bint add_path(self, int source, int target, vector[int]& arcs) noexcept nogil:
        """Add the arcs of a shortest path, from its last to its first. False if there is none."""
        cdef int vertex = -1
        if self.exits[source] < 0 or self.entries[target] < 0:
            return False
        self.start(self.exits[source])
        while vertex != self.entries[target]:
            vertex = self.settle()
            if vertex < 0:
                return False
        while vertex != self.exits[source]:
            arcs.push_back(self.came_by[vertex])
            vertex = self.tails[self.came_by[vertex]]
        return True

    cdef void start(self, int vertex) noexcept nogil:
        cdef int other
        for other in self.touched:
            self.distances[other] = FAR
        self.touched.assign(1, vertex)
        self.distances[vertex] = 0
        restart(&self.queue)
        put(&self.queue, 0, vertex)

    cdef int settle(self) noexcept nogil:
        """The next nearest vertex, or -1."""
        cdef int arc, head, vertex = take(&self.queue)
        while vertex >= 0 and self.distances[vertex] != self.queue.now:
            vertex = take(&self.queue)
        if vertex >= 0:
            self.steps += 1 + self.first[vertex + 1] - self.first[vertex]
            for arc in range(self.first[vertex], self.first[vertex + 1]):
                head = self.heads[arc]
                if self.queue.now + self.costs[arc] < self.distances[head]:
                    self.touched.push_back(head)
                    self.distances[head], self.came_by[head] = self.queue.now + self.costs[arc], arc
                    put(&self.queue, self.distances[head], head)
        return vertex

    cdef bint is_spent(self) noexcept nogil:
        """Pass the steps on to the meter."""
        cdef int64_t steps = self.steps
        self.steps = 0
        return self.meter.spend(steps) or self.meter.steps > self.last_step
