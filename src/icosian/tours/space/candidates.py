"""Candidate edges: the few at each site that the search and the bound look at first."""

from typing import NamedTuple

import numpy as np

from icosian.core.arrays import Indices, Integers
from icosian.core.meter import Clock
from icosian.tours.space.kdtree import Space
from icosian.tours.space.nearest import nearest_sites

# More candidates find more moves, and make each step of the search slower by their square.
NEAREST = 5
PER_QUADRANT = 2


class Candidates(NamedTuple):
    """A row of sites for each site, and their costs: ascending, and padded with site -1."""

    sites: Indices
    costs: Integers

    def edges(self) -> tuple[Indices, Indices, Integers]:
        """Tails, heads and costs. An edge that both its ends chose is there twice."""
        present = self.sites >= 0
        tails = np.repeat(np.arange(len(self.sites), dtype=np.int32), present.sum(axis=1))
        return tails, self.sites[present], self.costs[present]


def find_candidates(
    space: Space, clock: Clock, *, nearest: int = NEAREST, per_quadrant: int = PER_QUADRANT
) -> Candidates | None:
    """The candidates of every site, or None if the clock ran out."""
    rows = nearest_sites(space, nearest, per_quadrant, clock)
    return None if rows is None else Candidates(*rows)


def site_numbers(space: Space) -> Indices:
    """The site of each place of the input, or -1 for those that are not in the space."""
    numbers = np.full(len(space.costs.points), -1, dtype=np.int32)
    numbers[space.places()] = np.arange(space.size, dtype=np.int32)
    return numbers
