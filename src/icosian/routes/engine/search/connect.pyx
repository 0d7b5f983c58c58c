"""A cheap tree that joins given vertices: at most twice the cheapest (Mehlhorn, 1988)."""

import numpy as np

from libc.stdint cimport INT64_MAX, int64_t, uint8_t
from libcpp.algorithm cimport sort
from libcpp.pair cimport pair
from libcpp.vector cimport vector

from icosian.core.incidence cimport Incidence, group_ends, vertex_at
from icosian.core.partition cimport unite
from icosian.core.queue cimport Queue, put, restart, take


cdef struct Reached:
    int64_t distance
    int terminal  # the nearest, or -1
    int came_by   # the end by which the last edge was entered, or -1


def connect(
    int size,
    const int[::1] tails,
    const int[::1] heads,
    const int64_t[::1] costs,
    const int[::1] terminals,
):
    """The edges of the tree. Directions are ignored, and an edge of negative cost is barred."""
    cdef uint8_t[::1] chosen = np.zeros(tails.shape[0], dtype=np.uint8)
    cdef vector[Reached] reached = vector[Reached](size, Reached(INT64_MAX, -1, -1))
    cdef vector[pair[int64_t, int]] bridges
    cdef pair[int64_t, int] bridge
    cdef vector[int] parents = range(size)
    cdef Reached one, other
    cdef int edge, side, end
    with nogil:
        find_nearest(reached, tails, heads, costs, terminals)
        for edge in range(tails.shape[0]):
            one, other = reached[tails[edge]], reached[heads[edge]]
            if costs[edge] >= 0 and one.terminal != other.terminal:
                bridge.first, bridge.second = one.distance + costs[edge] + other.distance, edge
                bridges.push_back(bridge)
        sort(bridges.begin(), bridges.end())
        for bridge in bridges:
            edge = bridge.second
            if unite(parents.data(), reached[tails[edge]].terminal, reached[heads[edge]].terminal):
                chosen[edge] = True
                for side in range(2):
                    end = reached[vertex_at(2 * edge + side, tails, heads)].came_by
                    while end >= 0 and not chosen[end >> 1]:
                        chosen[end >> 1] = True
                        end = reached[vertex_at(end, tails, heads)].came_by
    return np.asarray(chosen).view(np.bool_)


cdef void find_nearest(
    vector[Reached]& reached,
    const int[::1] tails,
    const int[::1] heads,
    const int64_t[::1] costs,
    const int[::1] terminals,
) noexcept nogil:
    """Dijkstra's method, from all the terminals at once."""
    cdef Incidence at
    cdef Queue queue
    cdef int index, slot, end, vertex, onward
    cdef int64_t distance
    group_ends(&at, reached.size(), tails, heads)
    restart(&queue)
    for index in range(terminals.shape[0]):
        reached[terminals[index]] = Reached(0, terminals[index], -1)
        put(&queue, 0, terminals[index])
    while True:
        vertex = take(&queue)
        if vertex < 0:
            return
        if reached[vertex].distance != queue.now:
            continue
        for slot in range(at.first[vertex], at.first[vertex + 1]):
            end = at.ends[slot]
            onward, distance = vertex_at(end ^ 1, tails, heads), queue.now + costs[end >> 1]
            if queue.now <= distance < reached[onward].distance:
                reached[onward] = Reached(distance, reached[vertex].terminal, end)
                put(&queue, distance, onward)
