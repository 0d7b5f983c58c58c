"""Completion bounds: the least that a path can still cost, from each stop and level of resource.

They count only the first resource, rounded down to levels, and of a stop's memory only the stop
that came just before it (Christofides, Mingozzi and Toth, 1981).
"""

import numpy as np

from libc.stdint cimport int8_t, int64_t

from icosian.core.meter cimport Meter

cdef int64_t NEVER = 2**59
USUAL_LEVELS, MOST_LEVELS = 200, 1000


def completion_bounds(
    network, const int64_t[:, ::1] costs, const int8_t[:, ::1] slots, Meter meter
):
    """A table by level and stop, and the width of a level. Level 0 is where a path starts.

    It gives None if some leg uses so little that it would take too many levels.
    """
    cdef int size = len(costs) - 1, level, tail, head, reached
    cdef int64_t cost
    is_leg = np.asarray(costs)[:size, :size] < NEVER
    used, start = network.steps[:size, :size, 0][is_leg], network.low[size, 0]
    span = int(network.high[:, 0].max() - start)
    if not len(used) or span <= 0 or int(used.min()) * MOST_LEVELS < span:
        return None
    width = min(used.min(), max(np.gcd.reduce(used), span // USUAL_LEVELS))
    cdef const int64_t[:, ::1] steps = np.ascontiguousarray(network.steps[:, :, 0] // width)
    cdef const int64_t[::1] low = (network.low[:, 0] - start).clip(min=0) // width
    cdef const int64_t[::1] high = (network.high[:, 0] - start) // width
    # The best, the stop that it goes to next, and the best that goes to another.
    cdef int64_t[:, ::1] best = np.full((span // width + 1, size), NEVER)
    cdef int[:, ::1] after = np.full((len(best), size), size, dtype=np.int32)
    cdef int64_t[:, ::1] second = np.full((len(best), size), NEVER)
    with nogil:
        for level in range(best.shape[0] - 1, -1, -1):
            for tail in range(size):
                if not low[tail] <= level <= high[tail]:
                    continue
                if level + steps[tail, size] <= high[size]:
                    best[level, tail] = min(costs[tail, size], NEVER)
                for head in range(size):
                    if costs[tail, head] >= NEVER:
                        continue
                    if max(level + steps[tail, head], low[head]) > high[head]:
                        continue
                    reached = max(level + steps[tail, head], low[head])
                    cost = costs[tail, head] + best[reached, head]
                    if cost >= second[level, tail]:
                        continue
                    if after[reached, head] == tail and slots[head, tail] >= 0:
                        cost = costs[tail, head] + second[reached, head]
                    if cost < best[level, tail]:
                        second[level, tail] = best[level, tail]
                        best[level, tail], after[level, tail] = cost, head
                    elif cost < second[level, tail]:
                        second[level, tail] = cost
        meter.spend(best.shape[0] * size * size // 8)
    return np.asarray(best), width
