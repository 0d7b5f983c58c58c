"""AB-cycles: closed walks that alternate between edges that only tour A has, and only tour B.

They are found one at a time, so a crossover that needs only a few costs less than O(n).
"""

from libc.stdint cimport int64_t, uint64_t
from libcpp.vector cimport vector

from icosian.core.random cimport next_random, random_below
from icosian.tours.engine.search.eax.population cimport EdgeChange, TourStop


cdef struct WalkState:
    int64_t pair     # the rest is stale unless this is the current pair's number
    int unused[2]    # for each parent, a bit for each link that the walk may still take
    int reached[2]   # where the site is on the path, at an even index and at an odd one, or -1


cdef struct AbCycles:
    const TourStop* parents[2]
    vector[WalkState] visits
    vector[EdgeChange] path  # its edges; those at even indices are A's
    int64_t pair
    int start                # the site at which the path begins
    int starts_left
    int64_t steps


cdef inline void begin_pair(
    AbCycles* cycles, const TourStop* a, const TourStop* b, uint64_t* random
) noexcept nogil:
    cycles.parents[0], cycles.parents[1] = a, b
    cycles.pair += 1
    cycles.path.clear()
    cycles.starts_left = cycles.visits.size()
    cycles.start = random_below(random, cycles.starts_left)


cdef inline bint next_cycle(
    AbCycles* cycles, vector[EdgeChange]& cycle, uint64_t* random
) noexcept nogil:
    """Append the edges of another cycle, one of A's first. False if there are no more."""
    cdef int site, parent, side, first, index
    cdef WalkState* here
    cdef const TourStop* stop
    if cycles.path.empty() and not find_start(cycles):
        return False
    while True:
        site = cycles.start if cycles.path.empty() else cycles.path.back().head
        parent, here = cycles.path.size() & 1, visit(cycles, site)
        here.reached[parent] = cycles.path.size()
        side = here.unused[parent] >> 1
        if here.unused[parent] == 3:
            side = next_random(random) & 1
        here.unused[parent] ^= 1 << side
        stop = &cycles.parents[parent][site]
        cycles.path.push_back(EdgeChange(site, stop.links[side], stop.costs[side], 2 * parent - 1))
        here = visit(cycles, stop.links[side])
        here.unused[parent] ^= 1 << (cycles.parents[parent][stop.links[side]].links[1] == site)
        cycles.steps += 2
        first = here.reached[1 - parent]
        if first >= 0:
            break
    for index in range(first, <int>cycles.path.size()):
        cycles.visits[cycles.path[index].tail].reached[index & 1] = -1
    for index in range(first + (first & 1), <int>cycles.path.size()):
        cycle.push_back(cycles.path[index])
    if first & 1:
        cycle.push_back(cycles.path[first])
    cycles.path.resize(first)
    return True


cdef inline bint find_start(AbCycles* cycles) noexcept nogil:
    cdef const TourStop* a
    cdef const TourStop* b
    while cycles.starts_left:
        a, b = &cycles.parents[0][cycles.start], &cycles.parents[1][cycles.start]
        if (lacks(b, a.links[0]) | lacks(b, a.links[1])) and visit(cycles, cycles.start).unused[0]:
            return True
        cycles.starts_left -= 1
        cycles.steps += cycles.starts_left % 8 == 0
        cycles.start = cycles.start + 1 if cycles.start + 1 < <int>cycles.visits.size() else 0
    return False


cdef inline WalkState* visit(AbCycles* cycles, int site) noexcept nogil:
    cdef WalkState* here = &cycles.visits[site]
    cdef const TourStop* own
    cdef const TourStop* other
    cdef int parent
    if here.pair != cycles.pair:
        here.pair = cycles.pair
        for parent in range(2):
            own, other = &cycles.parents[parent][site], &cycles.parents[1 - parent][site]
            here.unused[parent] = lacks(other, own.links[0]) + 2 * lacks(other, own.links[1])
            here.reached[parent] = -1
    return here


cdef inline int lacks(const TourStop* stop, int site) noexcept nogil:
    return (stop.links[0] != site) & (stop.links[1] != site)
