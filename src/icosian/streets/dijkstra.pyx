"""Dijkstra's algorithm, for paths that have the least penalty first and the least cost second.

A search stops once it has reached all the goals that it was asked for, so that the stops of one
town cost little on the map of a country. A goal is a set of nodes, any one of which will do.

The queue orders nodes only by coarse whole keys, which is much quicker than a heap. A node whose
label improves within one such key is simply taken again, so the result is still exact.
"""

import numpy as np

cimport cython
from libc.math cimport INFINITY, round
from libc.stdint cimport INT64_MAX, int64_t, uint8_t
from libcpp.vector cimport vector

from icosian.core.queue cimport Queue, put, restart, take

# How many whole keys a usual arc spans. With fewer, more nodes are taken twice.
cdef double KEYS_PER_ARC = 2


cdef struct Label:
    double key  # The cost, plus a large amount for each point of penalty.
    double cost  # Apart from the key, whose last digits are lost to a penalty.
    int before  # The node before this one on its path, or -1.
    int first_goal  # Where its goals start in `goals`, or -1 if it is in none.
    bint is_waiting  # Whether its arcs have yet to be tried with this key.


@cython.final
cdef class Dijkstra:
    """The searches of one thread. The arcs of node v are from `starts[v]` up to `starts[v + 1]`.

    Node `goal_nodes[i]` is in the goal `goals[i]`, and `goal_nodes` is sorted. One point of penalty
    weighs `weight`, which must be more than the cost of any path.
    """

    cdef const int[::1] starts, targets, goal_nodes, goals
    cdef const double[::1] costs
    cdef const uint8_t[::1] penalties
    cdef double weight, scale
    cdef vector[Label] labels
    cdef vector[int] labelled  # The nodes to clear before the next search.
    cdef vector[int] reached  # The node at which each goal was reached, or -1.
    cdef vector[double] sums  # What `tally` has added up on the way to each node, or -1.
    cdef Queue queue

    def __init__(self, starts, targets, costs, penalties, double weight, goal_nodes, goals):
        cdef int entry
        self.starts, self.targets, self.costs, self.penalties = starts, targets, costs, penalties
        self.weight, self.goal_nodes, self.goals = weight, goal_nodes, goals
        usual = np.median(np.append(costs[:: 1 + len(costs) // 1000], weight))
        self.scale = KEYS_PER_ARC / max(usual, weight * 2.0**-32)  # so that no key overflows
        self.labels.assign(len(starts) - 1, Label(INFINITY, INFINITY, -1, -1, False))
        self.reached.resize(goals.max(initial=-1) + 1)
        for entry in reversed(range(len(goals))):
            self.labels[self.goal_nodes[entry]].first_goal = entry

    def to_all(self, const int[::1] nodes, const double[::1] costs, const uint8_t[::1] penalties):
        """From these nodes, with what it takes to get to them: each goal's cost and penalty.

        Both are inf for a goal that cannot be reached.
        """
        cdef double[:, ::1] found = np.full((2, self.reached.size()), np.inf)
        cdef Label label
        cdef int goal
        with nogil:
            self.search(nodes, costs, penalties, -1)
            for goal in range(found.shape[1]):
                if self.reached[goal] >= 0:
                    label = self.labels[self.reached[goal]]
                    found[0, goal] = label.cost
                    found[1, goal] = round((label.key - label.cost) / self.weight)
        return np.asarray(found)

    def tally(
        self,
        const int[::1] nodes,
        const double[::1] costs,
        const uint8_t[::1] penalties,
        const double[::1] first_amounts,
        const double[::1] amounts,
    ):
        """The sum of another measure along the path of `to_all` to each goal, or inf.

        It has `first_amounts` for getting to the nodes of the start, and `amounts` for the arcs.
        """
        cdef double[::1] found = np.full(self.reached.size(), np.inf)
        cdef vector[int] backwards
        cdef int goal, node, arc, entry
        with nogil:
            self.search(nodes, costs, penalties, -1)
            self.sums.resize(self.labels.size())
            for node in self.labelled:
                self.sums[node] = -1
            for entry in range(nodes.shape[0]):
                if self.labels[nodes[entry]].before < 0:
                    self.sums[nodes[entry]] = first_amounts[entry]
            for goal in range(found.shape[0]):
                node = self.reached[goal]
                if node < 0:
                    continue
                while self.sums[node] < 0:
                    backwards.push_back(node)
                    node = self.labels[node].before
                while not backwards.empty():
                    arc = self.starts[node]
                    while self.targets[arc] != backwards.back():
                        arc += 1
                    self.sums[backwards.back()] = self.sums[node] + amounts[arc]
                    node = backwards.back()
                    backwards.pop_back()
                found[goal] = self.sums[node]
        return np.asarray(found)

    def path(
        self, const int[::1] nodes, const double[::1] costs, const uint8_t[::1] penalties, int goal
    ):
        """The nodes of the path from the same start to one goal. It is empty if there is none."""
        cdef vector[int] backwards
        cdef int node
        with nogil:
            self.search(nodes, costs, penalties, goal)
            node = self.reached[goal]
            while node >= 0:
                backwards.push_back(node)
                node = self.labels[node].before
        return np.array(backwards, dtype=np.int32)[::-1]

    cdef void search(
        self, const int[::1] nodes, const double[::1] costs, const uint8_t[::1] penalties, int goal
    ) noexcept nogil:
        """Search until this goal is reached or, if it is -1, until all are."""
        cdef int node, arc, entry, left = self.reached.size()
        cdef int64_t last_key = INT64_MAX
        cdef double key
        cdef Label label
        self.clear()
        for entry in range(nodes.shape[0]):
            key = costs[entry] + self.weight * penalties[entry]
            self.offer(nodes[entry], key, costs[entry], -1)
        while True:
            node = take(&self.queue)
            if node < 0 or self.queue.now > last_key:
                return
            label = self.labels[node]
            if not label.is_waiting:
                continue
            self.labels[node].is_waiting = False
            if label.first_goal >= 0:
                left -= self.reach_goals(node)
                if left == 0 or (goal >= 0 and self.reached[goal] >= 0):
                    last_key = self.queue.now
            for arc in range(self.starts[node], self.starts[node + 1]):
                key = label.key + (self.costs[arc] + self.weight * self.penalties[arc])
                self.offer(self.targets[arc], key, label.cost + self.costs[arc], node)

    cdef inline void offer(self, int node, double key, double cost, int before) noexcept nogil:
        cdef Label* label = &self.labels[node]
        if key < label.key:
            if label.key == INFINITY:
                self.labelled.push_back(node)
            label.key, label.cost, label.before, label.is_waiting = key, cost, before, True
            put(&self.queue, <int64_t>(key * self.scale), node)

    cdef int reach_goals(self, int node) noexcept nogil:
        """Note the goals that this node reaches best, and return how many of them are new."""
        cdef int entry = self.labels[node].first_goal, count = 0, best
        while entry < self.goals.shape[0] and self.goal_nodes[entry] == node:
            best = self.reached[self.goals[entry]]
            if best < 0 or self.labels[node].key < self.labels[best].key:
                self.reached[self.goals[entry]] = node
            count += best < 0
            entry += 1
        return count

    cdef void clear(self) noexcept nogil:
        cdef int node
        for node in self.labelled:
            self.labels[node].key = INFINITY
        self.labelled.clear()
        self.reached.assign(self.reached.size(), -1)
        restart(&self.queue)
