cimport cython
from libc.stdint cimport int64_t
from libcpp.vector cimport vector

from icosian.core.queue cimport Queue

cdef enum:
    NONE = -1
    SHRINKING = -1
    STILL = 0
    GROWING = 1


cdef struct Link:  # a shortest path between two terminals
    int near
    int far
    int path


cdef struct Path:  # an edge and two earlier paths, any of which may be NONE
    int edge
    int left
    int right


cdef struct Arc:
    int64_t length
    int head
    int edge


cdef struct Vertex:
    int64_t base  # its depth, less its top's reading
    int64_t due   # when it is next looked at
    int top
    int first_arc
    int source    # the terminal from which it was reached,
    int path      # and by which path
    int below     # the next vertex in its shell
    int before    # its neighbours in its top's border list
    int after


cdef struct Top:
    int64_t intercept  # its reading is intercept + rate * time
    int rate
    int region
    int border  # the first vertex in the list


cdef struct Region:
    int64_t empty_at  # the reading at which its own width is 0
    int top           # the one that it has whenever it is outermost
    int size          # in vertices
    int shell         # the last vertex that it took in
    int parent
    int child         # the largest, or NONE for a terminal
    int sibling       # the next child round the parent's cycle,
    Link to_sibling   # and the way there


cdef inline Link reverse(Link link) noexcept nogil:
    return Link(link.far, link.near, link.path)


@cython.final
cdef class Regions:
    cdef int open_ground  # the top of the vertices in no region
    cdef Queue queue
    cdef int64_t steps
    cdef vector[Arc] arcs
    cdef vector[Vertex] vertices
    cdef vector[Top] tops
    cdef vector[Region] regions
    cdef vector[Path] paths
    cdef vector[int] spare  # regions that can be used again
    cdef vector[int] stale  # vertices whose next event may have come nearer
    cdef vector[int] area
    cdef vector[int] pending

    cdef void plant(self, int terminal) noexcept nogil
    cdef int64_t reading(self, int top) noexcept nogil
    cdef void set_rate(self, int top, int rate) noexcept nogil
    cdef int64_t tight_at(self, int vertex, Arc* arc) noexcept nogil
    cdef int64_t retreat_at(self, int top) noexcept nogil
    cdef void look_at(self, int vertex, int64_t time) noexcept nogil
    cdef void refresh(self) noexcept nogil
    cdef int add_path(self, int edge, int left, int right) noexcept nogil
    cdef void take_in(self, int vertex, int neighbour, int edge) noexcept nogil
    cdef void release(self, int top) noexcept nogil
    cdef int nest(self, vector[Link]& cycle) noexcept nogil
    cdef void dissolve(self, int top, vector[Link]& cycle) noexcept nogil
    cdef void find_area(self, int region) noexcept nogil
    cdef void enlist(self, int vertex) noexcept nogil
    cdef void enlist_neighbours(self, int vertex, int top) noexcept nogil
    cdef bint unlist(self, int vertex) noexcept nogil
