"""`Split`: what the round trips must keep to, when the work of a route is split among several."""

import math
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from icosian.core.arrays import Flags, Floats, Indices, Integers

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# A sum of real numbers keeps to a limit that it exceeds by this part, so 0.1 + 0.2 fits into 0.3.
LIMIT_TOLERANCE = 1e-11


class TripLimits(NamedTuple):
    """As an answer stores them: in the units of the network, and None where there is none."""

    max_length: float | None
    vehicles: int | None
    capacity: float | None

    @property
    def is_balanced(self) -> bool:
        """Whether the value is the length of the longest trip, and not their total."""
        return self.max_length is None and self.capacity is None


def asks_for_trips(options: Mapping[str, Any]) -> bool:
    """Whether an answer with these options splits the work into trips."""
    return any(options.get(limit) is not None for limit in TripLimits._fields)


@dataclass(frozen=True, eq=False, kw_only=True)
class Split:
    """It goes with a closed `PostmanInstance` that has a start. Arrays are by the edges of that."""

    limits: TripLimits
    longest: float  # The most that a trip may be long, with the tolerance. It may be inf.
    heaviest: float  # The same for what it serves.
    demands: Floats  # 0 for an optional edge.
    round_trips: Floats  # The shortest legal trip along each edge, or inf.

    def too_far(self) -> Flags:
        """The edges that lie on no trip that is short enough."""
        error = 2.0**-40 if self.longest >= 2**53 else 0  # of sums that floats cannot hold
        return np.greater(self.round_trips, min(self.longest * (1 + error), sys.float_info.max))


def with_tolerance(limit: float | None, *, is_whole: bool) -> float:
    """The largest sum that keeps to a limit."""
    if limit is None:
        return math.inf
    return math.floor(limit) if is_whole else limit * (1 + LIMIT_TOLERANCE)


def shortest_arcs(size: int, tails: Indices, heads: Indices, lengths: Floats) -> Integers:
    """The shortest arc between each two nodes, in order of their tails and then of their heads."""
    keys = tails.astype(np.int64) * size + heads
    order = np.lexsort((lengths, keys))
    return order[np.diff(keys[order], prepend=-1) > 0]


def arc_matrix(size: int, tails: Indices, heads: Indices, lengths: Floats) -> "csr_array":
    """For SciPy's shortest paths, which would add up parallel arcs."""
    from scipy.sparse import csr_array

    arcs = shortest_arcs(size, tails, heads, lengths)
    starts = np.searchsorted(tails[arcs], np.arange(size + 1)).astype(np.int32)
    return csr_array((lengths[arcs], heads[arcs].astype(np.int32), starts), shape=(size, size))
