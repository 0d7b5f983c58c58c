from libc.stdint cimport int64_t, uint16_t
from libcpp.vector cimport vector

from icosian.tours.engine.space.kdtree cimport SiteSpace

cdef enum:
    SLOTS = 16  # for each site, which fills one cache line


cdef struct TourStop:  # a site in one tour
    int64_t costs[2]
    int links[2]  # its neighbours in either order, or -1 while one is missing
    int position


cdef struct PopulationMember:
    vector[TourStop] stops
    vector[int] order
    int64_t length


cdef struct EdgeFrequency:  # how many members have the edge to a higher site
    uint16_t head
    uint16_t count


cdef struct EdgeChange:
    int tail
    int head
    int64_t cost
    int step  # 1 if the edge joins the tour, and -1 if it leaves


cdef class Population:
    cdef SiteSpace space
    cdef vector[PopulationMember] members
    cdef vector[EdgeFrequency] frequencies

    cdef void count(self, PopulationMember* member, int step) noexcept nogil


cdef inline EdgeFrequency* frequency_of(EdgeFrequency* frequencies, int a, int b) noexcept nogil:
    """The slot with the edge's frequency, or else an unused one.

    NULL if all the site's slots are taken. The edge then goes uncounted.
    """
    cdef EdgeFrequency* row = frequencies + SLOTS * min(a, b)
    cdef EdgeFrequency* unused = NULL
    cdef int slot
    for slot in range(SLOTS):
        if row[slot].head == max(a, b):
            return &row[slot]
        if row[slot].count == 0 and unused == NULL:
            unused = &row[slot]
    return unused


cdef inline void add_frequency(EdgeFrequency* frequencies, int a, int b, int step) noexcept nogil:
    cdef EdgeFrequency* frequency = frequency_of(frequencies, a, b)
    if frequency != NULL and frequency.count + step >= 0:
        frequency.head, frequency.count = max(a, b), frequency.count + step


cdef inline void make_change(TourStop* stops, EdgeChange change) noexcept nogil:
    cdef bint joins = change.step > 0
    cdef int ends[2]
    cdef int end, side
    cdef TourStop* stop
    ends[0], ends[1] = change.tail, change.head
    for end in range(2):
        stop = &stops[ends[end]]
        side = stop.links[1] == (-1 if joins else ends[1 - end])
        stop.links[side], stop.costs[side] = ends[1 - end] if joins else -1, change.cost
