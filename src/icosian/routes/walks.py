"""`Walks`: the steps of trails, or of a route, as arrays."""

from typing import NamedTuple

import numpy as np

from icosian.core.arrays import Flags, Indices


class Walks(NamedTuple):
    """Steps, walk after walk, and the step at which each walk starts."""

    edges: Indices
    forward: Flags
    starts: Indices

    def one(self, number: int) -> "Walks":
        stop = self.starts[number + 1] if number + 1 < len(self.starts) else None
        steps = slice(self.starts[number], stop)
        return Walks(self.edges[steps], self.forward[steps], np.zeros(1, dtype=np.int32))

    def repeats(self) -> Flags:
        """Which steps follow an edge that has been walked before."""
        numbers = np.arange(len(self.edges))
        earliest = np.full(self.edges.max(initial=0) + 1, len(numbers))
        np.minimum.at(earliest, self.edges, numbers)
        is_later: Flags = numbers > earliest[self.edges]
        return is_later
