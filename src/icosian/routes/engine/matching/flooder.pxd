cimport cython
from libc.stdint cimport int64_t
from libcpp.vector cimport vector

from icosian.core.queue cimport Queue

cdef enum:
    NONE = -1
    SHRINKING = -1
    FROZEN = 0
    GROWING = 1


cdef struct TightPath:  # a shortest path between two terminals
    int near
    int far
    int path


cdef struct PathPiece:  # an edge and two earlier paths, any of which may be NONE
    int edge
    int left
    int right


cdef struct FlooderArc:
    int64_t length
    int head
    int edge


cdef struct FlooderVertex:
    int64_t base  # its depth, less its top's level
    int64_t due   # the time of its next event
    int top
    int first_arc
    int source    # the terminal from which it was reached,
    int path      # and by which path
    int below     # the next vertex in its shell
    int before    # its neighbours in its top's border list
    int after


cdef struct RegionTop:
    int64_t intercept  # its level is intercept + rate * time
    int rate
    int region
    int border  # the first vertex in the list


cdef struct FillRegion:
    int64_t empty_at  # the level at which its own width is 0
    int top           # its top, whenever it is outermost
    int size          # in vertices
    int shell         # the last vertex that it took in
    int parent
    int child         # the largest, or NONE for a terminal
    int sibling       # the next child round the parent's cycle,
    TightPath to_sibling   # and the way there


cdef inline TightPath reverse(TightPath link) noexcept nogil:
    return TightPath(link.far, link.near, link.path)


@cython.final
cdef class Flooder:
    cdef int no_region  # The top of the vertices in no region. It equals the number of vertices.
    cdef Queue queue
    cdef int64_t steps
    cdef vector[FlooderArc] arcs
    cdef vector[FlooderVertex] vertices
    cdef vector[RegionTop] tops
    cdef vector[FillRegion] regions
    cdef vector[PathPiece] paths
    cdef vector[int] unused  # regions that can be used again
    cdef vector[int] stale  # vertices whose next event may have come nearer
    cdef vector[int] collected  # the result of `collect_vertices`
    cdef vector[int] pending  # the regions that `collect_vertices` has yet to visit

    cdef void add_terminal(self, int terminal) noexcept nogil
    cdef int64_t level(self, int top) noexcept nogil
    cdef void set_rate(self, int top, int rate) noexcept nogil
    cdef int64_t tight_at(self, int vertex, FlooderArc* arc) noexcept nogil
    cdef int64_t shrinks_at(self, int top) noexcept nogil
    cdef void schedule(self, int vertex, int64_t time) noexcept nogil
    cdef void reschedule(self) noexcept nogil
    cdef int add_path(self, int edge, int left, int right) noexcept nogil
    cdef void absorb(self, int vertex, int neighbour, int edge) noexcept nogil
    cdef void release(self, int top) noexcept nogil
    cdef int make_blossom(self, vector[TightPath]& cycle) noexcept nogil
    cdef void split_blossom(self, int top, vector[TightPath]& cycle) noexcept nogil
    cdef void collect_vertices(self, int region) noexcept nogil
    cdef void add_to_border(self, int vertex) noexcept nogil
    cdef void add_neighbours_to_border(self, int vertex, int top) noexcept nogil
    cdef bint remove_from_border(self, int vertex) noexcept nogil
