"""A Steiner tree that costs at most twice as much as the cheapest (Mehlhorn, 1988).

Each vertex is labelled with its nearest terminal. An edge between two labels gives a path between
their terminals, and Kruskal's method picks a spanning tree from those paths.
"""

import numpy as np

from libc.stdint cimport INT64_MAX, int64_t, uint8_t
from libcpp.algorithm cimport sort
from libcpp.pair cimport pair
from libcpp.vector cimport vector

from icosian.core.incidence cimport Incidence, group_ends, vertex_at
from icosian.core.partition cimport unite
from icosian.core.queue cimport Queue, put, restart, take


cdef struct VoronoiLabel:
    int64_t distance
    int terminal  # the nearest, or -1
    int came_by   # the end by which the last edge was entered, or -1


def steiner_tree(
    int size,
    const int[::1] tails,
    const int[::1] heads,
    const int64_t[::1] costs,
    const int[::1] terminals,
):
    """The edges of the tree. Directions are ignored, and edges of negative cost are not used."""
    cdef uint8_t[::1] chosen = np.zeros(tails.shape[0], dtype=np.uint8)
    cdef VoronoiLabel unreached = VoronoiLabel(INT64_MAX, -1, -1)
    cdef vector[VoronoiLabel] labels = vector[VoronoiLabel](size, unreached)
    cdef vector[pair[int64_t, int]] crossings
    cdef pair[int64_t, int] crossing
    cdef vector[int] parents = range(size)
    cdef VoronoiLabel one, other
    cdef int edge, side, end
    with nogil:
        find_nearest(labels, tails, heads, costs, terminals)
        for edge in range(tails.shape[0]):
            one, other = labels[tails[edge]], labels[heads[edge]]
            if costs[edge] >= 0 and one.terminal != other.terminal:
                crossing.first, crossing.second = one.distance + costs[edge] + other.distance, edge
                crossings.push_back(crossing)
        sort(crossings.begin(), crossings.end())
        for crossing in crossings:
            edge = crossing.second
            if unite(parents.data(), labels[tails[edge]].terminal, labels[heads[edge]].terminal):
                chosen[edge] = True
                for side in range(2):
                    end = labels[vertex_at(2 * edge + side, tails, heads)].came_by
                    while end >= 0 and not chosen[end >> 1]:
                        chosen[end >> 1] = True
                        end = labels[vertex_at(end, tails, heads)].came_by
    return np.asarray(chosen).view(np.bool_)


cdef void find_nearest(
    vector[VoronoiLabel]& labels,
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
    group_ends(&at, labels.size(), tails, heads)
    restart(&queue)
    for index in range(terminals.shape[0]):
        labels[terminals[index]] = VoronoiLabel(0, terminals[index], -1)
        put(&queue, 0, terminals[index])
    while True:
        vertex = take(&queue)
        if vertex < 0:
            return
        if labels[vertex].distance != queue.now:
            continue
        for slot in range(at.first[vertex], at.first[vertex + 1]):
            end = at.ends[slot]
            onward, distance = vertex_at(end ^ 1, tails, heads), queue.now + costs[end >> 1]
            if queue.now <= distance < labels[onward].distance:
                labels[onward] = VoronoiLabel(distance, labels[vertex].terminal, end)
                put(&queue, distance, onward)
