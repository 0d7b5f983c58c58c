from libc.stdint cimport int64_t, uint32_t
from libcpp.vector cimport vector

cdef enum:
    SLACK = -1
    NOT_BASIC = -1


cdef struct Variable:
    int a, b       # The ends of an edge. A slack has SLACK and its row.
    int position   # in the basis, or NOT_BASIC
    double cost, reduced, value, lower, upper


cdef struct Term:
    int variable
    float factor


cdef cppclass Constraint:
    # Row i, for a node i, gives it two edges. Each later row is a cut: a tour crosses the borders
    # of its sets at least `least` times. Bit k of `sets[node]` says whether set k has the node.
    vector[uint32_t] sets
    int least
    vector[Term] terms
    int slack  # its variable


cdef cppclass DenseProgram:
    int size  # the number of nodes
    vector[Variable] variables
    vector[Constraint] rows
    vector[int] basis
    vector[vector[double]] inverse  # of the basis: a row for each position, a column for each row
    vector[double] norms            # the squared length of each of its rows
    vector[double] pivot_row, pivot_column
    double objective
    int64_t bound  # on the tours that it allows, in exact integers
    int64_t steps


cdef inline int crossings(const Constraint* cut, int a, int b) noexcept nogil:
    """How many of the cut's sets the edge leaves."""
    cdef uint32_t bits = cut.sets[a] ^ cut.sets[b]
    cdef int count = 0
    while bits:
        bits &= bits - 1
        count += 1
    return count


cdef void start_program(DenseProgram* lp, int size) noexcept nogil
cdef void add_edge(DenseProgram* lp, int a, int b, double cost, bint is_pin) noexcept nogil
cdef void add_cut(DenseProgram* lp, const Constraint* cut) noexcept nogil
cdef void drop_unused(DenseProgram* lp) noexcept nogil
cdef bint optimise(DenseProgram* lp, double limit, int pivots) noexcept nogil
