"""The cheapest path that ends at each stop, for checking a bound. It is all in integers.

`model.relaxation` says how a path uses up resources. A path also remembers each stop that it has
visited for as long as every stop since has that one in its memory, and does not return to a stop
that it remembers. A true trip returns to no stop, so it is such a path.

Paths are extended in the order of their first resource. One is dropped where another to the same
stop costs no more, has used no more and remembers no more.
"""

import numpy as np

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t, uint64_t
from libcpp.queue cimport priority_queue
from libcpp.utility cimport pair
from libcpp.vector cimport vector

cdef enum:
    MOST_PATHS = 30_000_000


cdef struct Path:
    int64_t cost
    uint64_t remembered  # A bit for each place in the memory of its last stop.
    int64_t[7] used
    int number
    int legs


def cheapest_paths(network, const int64_t[:, ::1] costs, memories):
    """For each stop, the least cost of a path from the depot that returns from there, or 0 if less.

    A cost of 2 ** 59 or more is a missing link. It gives None if paths are too long or too many.
    """
    cdef const int64_t[:, :, ::1] steps = network.steps
    cdef const int64_t[:, ::1] low = network.low, high = network.high
    cdef bint has_shift = network.has_shift
    cdef int depot = costs.shape[0] - 1, width = low.shape[1], here, there, slot, item
    cdef vector[vector[int]] memory = [*memories, []]
    cdef signed char[:, ::1] slots = np.full((depot + 1, depot + 1), -1, dtype=np.int8)
    cdef int64_t[::1] cheapest = np.zeros(depot, dtype=np.int64)
    # With one resource, a path that remembers nothing beats all later ones that cost as much.
    cdef int64_t[::1] beaten = np.full(depot + 1, 2**58, dtype=np.int64)
    cdef vector[vector[Path]] kept = vector[vector[Path]](depot + 1)
    cdef priority_queue[pair[int64_t, pair[int, int]]] queue
    cdef Path path, longer
    cdef int made = 0
    cdef bint is_allowed
    for here in range(depot):
        for slot in range(<int>memory[here].size()):
            slots[here, memory[here][slot]] = slot
    path.cost = path.remembered = path.number = path.legs = 0
    for item in range(width):
        path.used[item] = low[depot, item]
    kept[depot].push_back(path)
    queue.push((0, (depot, 0)))
    while not queue.empty():
        here, path.number = queue.top().second.first, queue.top().second.second
        queue.pop()
        if not take(kept[here], &path, width):
            continue
        if path.legs > 2 * depot + 2 or made > MOST_PATHS:
            return None
        PyErr_CheckSignals()
        if width == 1 and not path.remembered and here != depot:
            beaten[here] = path.cost
        for there in range(depot + 1):
            longer.cost = path.cost + costs[here, there]
            if longer.cost >= beaten[there] or there == here:
                continue
            is_allowed = slots[here, there] < 0 or not (path.remembered >> slots[here, there]) & 1
            for item in range(width):
                longer.used[item] = path.used[item] + steps[here, there, item]
                longer.used[item] = max(longer.used[item], low[there, item])
                is_allowed &= longer.used[item] <= high[there, item]
            if has_shift:
                longer.used[2] = max(longer.used[2], longer.used[1] - high[there, 0])
                is_allowed &= longer.used[0] + longer.used[2] <= high[there, 1]
            if not is_allowed:
                continue
            if there == depot:
                cheapest[here] = min(cheapest[here], longer.cost)
                continue
            longer.remembered, longer.number, longer.legs = 0, made + 1, path.legs + 1
            for slot in range(<int>memory[there].size()):
                item = slots[here, memory[there][slot]]
                if memory[there][slot] == here or (item >= 0 and (path.remembered >> item) & 1):
                    longer.remembered |= (<uint64_t>1) << slot
            if keep(kept[there], &longer, width):
                made += 1
                queue.push(pair[int64_t, pair[int, int]](
                    -longer.used[0], pair[int, int](there, made)
                ))
    return np.asarray(cheapest)


cdef inline bint is_no_worse(const Path* one, const Path* other, int width) noexcept:
    cdef int item
    if one.cost > other.cost or one.remembered & ~other.remembered:
        return False
    for item in range(width):
        if one.used[item] > other.used[item]:
            return False
    return True


cdef bint keep(vector[Path]& paths, const Path* new, int width) noexcept:
    """Add a path in place of those that are no better, unless it is no better than one of them."""
    cdef size_t index, count = 0
    for index in range(paths.size()):
        if is_no_worse(&paths[index], new, width):
            paths[index], paths[index // 2] = paths[index // 2], paths[index]  # to be met sooner
            return False
    for index in range(paths.size()):
        if not is_no_worse(new, &paths[index], width):
            paths[count], count = paths[index], count + 1
    paths.resize(count)
    paths.push_back(new[0])
    return True


cdef bint take(vector[Path]& paths, Path* path, int width) noexcept:
    """Fill in the path that has this one's number, and say whether it is still worth extending.

    No later path has used less of the first resource, so the copy that stays behind forgets it.
    """
    cdef Path extended
    cdef size_t index
    for index in range(paths.size()):
        if paths[index].number == path.number:
            path[0] = extended = paths[index]
            extended.used[0] = -1
            return keep(paths, &extended, width)
    return False
