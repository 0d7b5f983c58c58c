"""A step of the proximal point method on the dual of a linear program, by coordinate descent.

For `min costs @ x` with `x @ entries == sides` and `x >= 0`, the duals that belong to an x are

    clip(centre + strides * (sides - x @ entries), least, most).

Descent makes the reduced costs at those duals 0 where x is positive, and not negative elsewhere.
The duals so stay near the centre, which spares column generation the wild swings of the simplex
method's duals. This is the augmented Lagrangian method, as Yen and others (2015) use it.
"""

import numpy as np

from libc.stdint cimport uint64_t
from libcpp.vector cimport vector

from icosian.core.meter cimport Meter
from icosian.core.random cimport random_below

# Columns that are at 0 and do not want to rise are looked at only once in this many sweeps.
cdef int FULL_SWEEP = 10


def descend(
    entries,
    const double[::1] costs,
    double[::1] x,
    unclipped,
    const double[::1] strides,
    const double[::1] least,
    const double[::1] most,
    int sweeps,
    Meter meter,
):
    """Improve `x` in place, and return its duals, given what they are before they are clipped."""
    cdef const int[::1] starts = entries.indptr, rows = entries.indices
    cdef const double[::1] amounts = entries.data
    cdef double[::1] free = unclipped.copy(), duals = np.clip(unclipped, least, most)
    cdef vector[int] active
    cdef uint64_t random = x.shape[0]
    cdef int sweep, place, other, kept, column, entry, row, work
    cdef double reduced, curvature, change
    with nogil:
        for sweep in range(sweeps):
            if sweep % FULL_SWEEP == 0:
                active.clear()
                for column in range(x.shape[0]):
                    active.push_back(column)
            kept = work = 0
            for place in range(<int>active.size()):
                other = place + random_below(&random, active.size() - place)
                column, active[other] = active[other], active[place]
                reduced, curvature = costs[column], 0
                for entry in range(starts[column], starts[column + 1]):
                    reduced -= amounts[entry] * duals[rows[entry]]
                work += 4 + starts[column + 1] - starts[column]
                if reduced >= 0 and x[column] == 0:
                    continue
                for entry in range(starts[column], starts[column + 1]):
                    curvature += amounts[entry] * amounts[entry] * strides[rows[entry]]
                change = max(-reduced / curvature, -x[column])
                x[column] += change
                for entry in range(starts[column], starts[column + 1]):
                    row = rows[entry]
                    free[row] -= change * amounts[entry] * strides[row]
                    duals[row] = min(max(free[row], least[row]), most[row])
                active[kept], kept = column, kept + 1
            active.resize(kept)
            meter.spend(work // 3)
            if meter.clock.over():
                break
    return np.asarray(duals)
