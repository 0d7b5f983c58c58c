"""How unwelcome a turn is, in degrees."""

from libc.stdint cimport int16_t
from libc.stdlib cimport abs

cdef enum:
    U_TURN = 1000
    CHANGE_OF_STREET = 30


cdef struct TraversalEnd:
    int edge_end  # Which end of which edge it is. To arrive and leave by the same one is a U-turn.
    int16_t street
    int16_t bearing  # away from the vertex, or -1


cdef inline int cost_of_turn(TraversalEnd one, TraversalEnd other) noexcept nogil:
    """An edge end of -1 marks a dummy traversal, and turning onto or off one costs nothing."""
    if one.edge_end < 0 or other.edge_end < 0:
        return 0
    if one.edge_end == other.edge_end:
        return U_TURN
    cdef int cost = CHANGE_OF_STREET * (one.street != other.street)
    if one.bearing >= 0 and other.bearing >= 0:
        cost += abs(180 - abs(one.bearing - other.bearing))
    return cost
