"""The shortest paths between terminals that cannot be split at a third terminal.

Dijkstra's method runs from each terminal. A vertex is *shadowed* if some shortest path to it passes
a terminal that is strictly between its ends in distance. Such a path is the sum of two strictly
shorter ones, so by induction the paths that are left keep every distance between terminals, even
with ties and costs of zero. A search ends once all that it could still reach is shadowed.

The searches share a limit on their work. One that is cut off gives its *radius*: it has dealt with
every terminal that is nearer than that.
"""

import numpy as np

cimport cython
from libc.stdint cimport INT64_MAX, int64_t, uint8_t
from libcpp.vector cimport vector

from icosian.core.meter cimport Meter
from icosian.core.queue cimport Queue, put, restart, take


cdef struct PathLabel:
    int64_t distance
    int came_by  # an arc
    uint8_t is_shadowed
    uint8_t is_settled


@cython.final
cdef class DirectPaths:
    """The arcs from vertex v are those from `first[v]` up to `first[v + 1]`.

    If the graph `is_symmetric`, a path is given in one direction only.
    """

    cdef const int[::1] first
    cdef const int[::1] tails
    cdef const int[::1] heads
    cdef const int64_t[::1] costs
    cdef const uint8_t[::1] is_terminal
    cdef bint is_symmetric
    cdef int terminal_count
    cdef int64_t steps
    cdef Queue queue
    cdef vector[PathLabel] labels
    cdef vector[int] touched, sources, targets, arcs, bounds
    cdef int64_t[::1] radius

    def __init__(self, first, tails, heads, costs, is_terminal, bint is_symmetric):
        self.first, self.tails, self.heads, self.costs = first, tails, heads, costs
        self.is_terminal, self.is_symmetric = is_terminal.view(np.uint8), is_symmetric
        self.terminal_count = is_terminal.sum()
        self.labels.assign(len(is_terminal), PathLabel(INT64_MAX, -1, False, False))
        self.radius = np.full(len(is_terminal), -1, dtype=np.int64)
        self.bounds.push_back(0)

    def run(self, int64_t most_steps, size_t most_paths, int fewest, Meter meter not None):
        """Search from every terminal. False if that finds too many paths, if the meter runs out,
        or if over a tenth of the searches are cut off before they reach the `fewest` terminals.
        """
        cdef int source, reached, done = 0, too_short = 0
        cdef int64_t before
        cdef bint is_good = True
        with nogil:
            for source in range(self.is_terminal.shape[0]):
                if self.is_terminal[source] and is_good:
                    done, before = done + 1, self.steps
                    reached = self.search(source, most_steps * done // self.terminal_count)
                    too_short += self.radius[source] >= 0 and reached < fewest
                    is_good = 10 * too_short <= self.terminal_count
                    if meter.spend(self.steps - before) or self.sources.size() > most_paths:
                        is_good = False
        return is_good

    def paths(self):
        """Their sources, their targets and their arcs as rows of a CSR. The nearest come first."""
        ends = as_array(self.sources), as_array(self.targets)
        return *ends, as_array(self.arcs), as_array(self.bounds)

    def radii(self):
        """For each vertex, the radius of its search, or -1 if none was cut off."""
        return np.asarray(self.radius)

    cdef int search(self, int source, int64_t last_step) noexcept nogil:
        """Record the paths from one terminal. Returns how many terminals it has reached."""
        cdef int vertex, degree, reached = 0, waiting = 1  # of the unshadowed vertices
        for vertex in self.touched:
            self.labels[vertex] = PathLabel(INT64_MAX, -1, False, False)
        self.touched.assign(1, source)
        self.labels[source].distance = 0
        restart(&self.queue)
        put(&self.queue, 0, source)
        while waiting and reached < self.terminal_count:
            vertex = take(&self.queue)
            if self.labels[vertex].is_settled:
                continue
            degree = self.first[vertex + 1] - self.first[vertex]
            if self.steps + degree > last_step:
                self.radius[source] = self.queue.now
                break
            self.steps += degree
            self.labels[vertex].is_settled = True
            reached += self.is_terminal[vertex]
            if not self.labels[vertex].is_shadowed:
                waiting -= 1
                if self.is_terminal[vertex] and self.is_new(source, vertex):
                    self.record(source, vertex)
            waiting += self.leave(vertex)
        return reached

    cdef int leave(self, int vertex) noexcept nogil:
        """Label the neighbours. Returns the change in how many unshadowed vertices wait."""
        cdef int arc, change = 0
        cdef int64_t now = self.queue.now, distance
        cdef bint casts_shadow = self.is_terminal[vertex] and now > 0, is_shadowed
        cdef PathLabel* label
        for arc in range(self.first[vertex], self.first[vertex + 1]):
            label, distance = &self.labels[self.heads[arc]], now + self.costs[arc]
            if label.is_settled or distance > label.distance:
                continue
            is_shadowed = self.labels[vertex].is_shadowed or (casts_shadow and distance > now)
            if label.distance == INT64_MAX:
                self.touched.push_back(self.heads[arc])
            else:
                change -= not label.is_shadowed
            if distance < label.distance:
                label[0] = PathLabel(distance, arc, is_shadowed, False)
                put(&self.queue, distance, self.heads[arc])
            label.is_shadowed |= is_shadowed
            change += not label.is_shadowed
        return change

    cdef bint is_new(self, int source, int target) noexcept nogil:
        """Whether the search from the target has not already dealt with this pair."""
        if self.is_symmetric and target < source:
            return 0 <= self.radius[target] <= self.queue.now
        return target != source

    cdef void record(self, int source, int target) noexcept nogil:
        self.sources.push_back(source)
        self.targets.push_back(target)
        while target != source:
            self.arcs.push_back(self.labels[target].came_by)
            target = self.tails[self.labels[target].came_by]
            self.steps += 1
        self.bounds.push_back(self.arcs.size())


cdef as_array(vector[int]& values):
    if values.empty():
        return np.zeros(0, dtype=np.int32)
    return np.array(<int[:values.size()]>values.data())
