"""Shortest legal paths between states, and the shortest legal walk along edges in a given order."""

import numpy as np

cimport cython
from libc.stdint cimport INT64_MAX, int64_t, uint8_t
from libcpp.vector cimport vector

from icosian.core.meter cimport Meter
from icosian.core.queue cimport Queue, put, restart, take

cdef enum:
    MOST_FOR_DETOUR = 1500  # The states that one search for a detour may settle.
    MOST_FOR_OTHER_WAY = 60  # The states settled in search of further ways to walk an edge.
    STEPS_BETWEEN_CHECKS = 200_000  # of the clock


cdef struct Link:  # A state of a walk, and the link before it.
    int state
    int before


cdef struct Label:  # A walk so far, by its last link.
    int link
    int64_t cost


@cython.final
cdef class LegalPaths:
    """A path pays for each state that it enters. None passes through the `hub`, which may be -1."""

    cdef const int[::1] starts
    cdef const int[::1] targets
    cdef const int[::1] edges
    cdef const int64_t[::1] costs
    cdef int hub
    cdef Meter meter
    cdef Queue queue
    cdef vector[int64_t] distances
    cdef vector[int] parents  # A state or, for the first state of a path, -1 less a link.
    cdef vector[int] reached, states_of_edge
    cdef vector[Link] links
    cdef int64_t steps

    def __init__(self, starts, targets, edges, costs, int hub, Meter meter not None):
        self.starts, self.targets, self.edges, self.costs = starts, targets, edges, costs
        self.hub, self.meter = hub, meter
        self.distances.assign(len(edges), INT64_MAX)
        self.parents.resize(len(edges))
        self.states_of_edge = np.bincount(edges).tolist()

    def detours(self, const int[::1] sources, const int[::1] goals):
        """The cost of the states between each source and its goal, or -1 if they are far apart."""
        cdef int64_t[::1] found = np.full(sources.shape[0], -1, dtype=np.int64)
        cdef int index, state
        with nogil:
            for index in range(sources.shape[0]):
                self.clear()
                self.leave(sources[index], 0, -1)
                for _ in range(MOST_FOR_DETOUR):
                    state = self.settle()
                    if state == goals[index]:
                        found[index] = self.queue.now - self.costs[state]
                    if state < 0 or state == goals[index]:
                        break
                if self.is_out_of_time():
                    break
        return np.asarray(found)

    def walk_along(self, int home, const int[::1] edges, const uint8_t[::1] is_safe):
        """The states of a walk from `home` along these edges and back, or None if none is found.

        It is dynamic programming over the states of each edge in turn. The search for those ends
        soon after it has found one that `is_safe`: one from which the walk can be finished.
        """
        cdef vector[Label] labels
        cdef vector[int] states
        cdef int index, link
        with nogil:
            self.links.assign(1, Link(home, -1))
            labels.push_back(Label(0, 0))
            for index in range(edges.shape[0]):
                labels = self.extend(labels, edges[index], -1, is_safe)
                if self.is_out_of_time():
                    labels.clear()
                    break
            labels = self.extend(labels, -1, home, is_safe)
            link = -1 if labels.empty() else self.links[labels[0].link].before
            while link >= 0:
                states.push_back(self.links[link].state)
                link = self.links[link].before
        return None if states.empty() else np.array(states, dtype=np.int32)[::-1].copy()

    cdef vector[Label] extend(
        self, vector[Label]& labels, int edge, int goal, const uint8_t[::1] is_safe
    ) noexcept nogil:
        """The cheapest ways on from these labels, to the states of an edge or else to the goal."""
        cdef vector[Label] found
        cdef Label label
        cdef int state, spare = -1, wanted = 1 if edge < 0 else self.states_of_edge[edge]
        self.clear()
        for label in labels:  # The first is the cheapest.
            self.leave(self.links[label.link].state, label.cost - labels[0].cost, -1 - label.link)
        while <int>found.size() < wanted and spare != 0:
            state, spare = self.settle(), spare - 1
            if state < 0:
                break
            if state == goal or self.edges[state] == edge:
                found.push_back(Label(self.record(state), self.queue.now))
                if is_safe[state] and spare < 0:
                    spare = MOST_FOR_OTHER_WAY
        return found

    cdef int record(self, int state) noexcept nogil:
        """Keep the path to this state as links, and return its last."""
        cdef int last = self.links.size()
        while state >= 0:
            self.links.push_back(Link(state, self.links.size() + 1))
            state = self.parents[state]
        self.links[self.links.size() - 1].before = -1 - state
        return last

    cdef void clear(self) noexcept nogil:
        cdef int state
        for state in self.reached:
            self.distances[state] = INT64_MAX
        self.reached.clear()
        restart(&self.queue)

    cdef void leave(self, int state, int64_t distance, int parent) noexcept nogil:
        cdef int arc, target
        for arc in range(self.starts[state], self.starts[state + 1]):
            target = self.targets[arc]
            if distance + self.costs[target] < self.distances[target]:
                self.reached.push_back(target)
                self.distances[target], self.parents[target] = distance + self.costs[target], parent
                put(&self.queue, self.distances[target], target)
        self.steps += 1 + self.starts[state + 1] - self.starts[state]

    cdef int settle(self) noexcept nogil:
        """The next nearest state, or -1."""
        cdef int state = take(&self.queue)
        while state >= 0 and self.distances[state] != self.queue.now:
            state = take(&self.queue)
        if state >= 0 and state != self.hub:
            self.leave(state, self.queue.now, state)
        return state

    cdef bint is_out_of_time(self) noexcept nogil:
        if self.steps < STEPS_BETWEEN_CHECKS:
            return False
        self.meter.spend(self.steps)
        self.steps = 0
        return self.meter.clock.over()
