"""What makes a comb valid, and local search on its sets (Applegate and others, 2006, chapter 10).

Set 0 is the handle, and the others are an odd number t of teeth. Each tooth has nodes on both sides
of the handle's border, and two teeth may share nodes on one side only. A tour either leaves a tooth
four times, or twice and also steps between its two sides, which crosses the handle's border. Those
steps differ from tooth to tooth, so it crosses all borders 3t times or more. That number is even.
"""

from libc.stdint cimport int64_t, uint32_t
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from icosian.tours.engine.small.simplex cimport Constraint

cdef int PATIENCE = 25  # Moves without a new best. Long paths of value 1 need many.
cdef double TIE = 1e-9


cdef struct Flip:
    int node, set


cdef bint is_comb(const Constraint* cut) noexcept nogil:
    """Whether every tour crosses the borders of these sets `least` times."""
    cdef int teeth = (cut.least - 1) // 3, tooth, node
    cdef uint32_t[2] met  # the teeth that share a node with this one, on each side
    for tooth in range(1, teeth + 1):
        met[0] = met[1] = 0
        for node in range(<int>cut.sets.size()):
            if cut.sets[node] >> tooth & 1:
                met[cut.sets[node] & 1] |= cut.sets[node]
        if met[0] & met[1] != <uint32_t>1 << tooth:
            return False
    return teeth >= 3 and teeth % 2 == 1 and cut.least == 3 * teeth + 1


cdef double tighten_comb(Constraint* comb, Adjacency* neighbours, int64_t* steps) noexcept nogil:
    """Move nodes into and out of the sets, each way once, and return the best comb's violation."""
    cdef uint32_t* sets = comb.sets.data()
    cdef int size = comb.sets.size(), count = (comb.least - 1) // 3 + 1, node, at, chosen, kept = 0
    cdef vector[uint32_t] listed = vector[uint32_t](size)
    cdef vector[int] sides = vector[int](2 * count)  # each set's nodes outside the handle and in it
    cdef vector[Flip] flips, made
    cdef double violation = comb.least, best, gain, best_gain
    cdef pair[int, double] link
    cdef Flip flip
    for node in range(size):
        tally(sets[node], 1, &sides)
        for link in neighbours[0][node]:
            if sets[node] != sets[link.first]:
                for at in range(count):
                    if (sets[node] ^ sets[link.first]) >> at & 1:
                        violation -= link.second / 2
                        list_flip(Flip(node, at), &flips, &listed)
    best = violation
    while <int>made.size() < kept + PATIENCE:
        chosen, best_gain = -1, -1
        for at in range(<int>flips.size()):  # The latest wins a tie, so that a path is followed.
            gain = gain_of(flips[at], sets, neighbours)
            if gain > best_gain - TIE and is_allowed(flips[at], sets, &sides):
                chosen, best_gain = at, gain
        steps[0] += flips.size()
        if chosen < 0:
            break
        flip = flips[chosen]
        flips.erase(flips.begin() + chosen)
        tally(sets[flip.node], -1, &sides)
        sets[flip.node] ^= <uint32_t>1 << flip.set
        tally(sets[flip.node], 1, &sides)
        made.push_back(flip)
        for link in neighbours[0][flip.node]:
            list_flip(Flip(link.first, flip.set), &flips, &listed)
        violation += best_gain
        if violation > best + TIE:
            best, kept = violation, made.size()
    for at in range(kept, <int>made.size()):
        sets[made[at].node] ^= <uint32_t>1 << made[at].set
    return best


cdef inline void list_flip(Flip flip, vector[Flip]* flips, vector[uint32_t]* listed) noexcept nogil:
    if not listed[0][flip.node] >> flip.set & 1:
        listed[0][flip.node] |= <uint32_t>1 << flip.set
        flips.push_back(flip)


cdef inline double gain_of(Flip flip, const uint32_t* sets, Adjacency* neighbours) noexcept nogil:
    cdef double crossing = 0
    cdef pair[int, double] link
    for link in neighbours[0][flip.node]:
        crossing += link.second * ((sets[flip.node] ^ sets[link.first]) >> flip.set & 1)
    return 2 * crossing - 2


cdef inline bint is_allowed(Flip flip, const uint32_t* sets, vector[int]* sides) noexcept nogil:
    """A node joins a tooth only if it has none, and never leaves a side of a tooth empty."""
    cdef uint32_t own = sets[flip.node]
    cdef int tooth
    if flip.set > 0:
        return sides[0][2 * flip.set + (own & 1)] > 1 if own >> flip.set & 1 else own <= 1
    for tooth in range(1, <int>sides.size() // 2):
        if own >> tooth & 1:  # It changes sides, which a node of two teeth may not.
            return own >> tooth == 1 and sides[0][2 * tooth + (own & 1)] > 1
    return True


cdef inline void tally(uint32_t own, int change, vector[int]* sides) noexcept nogil:
    cdef int at = 2 + (own & 1)
    own >>= 1
    while own:
        sides[0][at] += change * <int>(own & 1)
        own, at = own >> 1, at + 2
