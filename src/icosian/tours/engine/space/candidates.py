"""Candidate edges: the few at each site that the search and the bound look at first."""

from typing import NamedTuple

import numpy as np

from icosian.core.arrays import Indices, Integers
from icosian.core.meter import Clock
from icosian.tours.engine.space.kdtree import Space
from icosian.tours.engine.space.nearest import nearest_sites

# More candidates find more moves, and make each step of the search slower by their square.
NEAREST = 5
PER_QUADRANT = 2


class Candidates(NamedTuple):
    """A row of sites for each site, and their costs: ascending, and padded with site -1."""

    sites: Indices
    costs: Integers

    def cheapest(self, count: int | None) -> "Candidates":
        return Candidates(self.sites[:, :count], self.costs[:, :count])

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


def with_hub(space: Space, candidates: Candidates) -> tuple[Space, Candidates]:
    """The same for a search, which must be able to move a free end of the trip.

    At no cost, the hub would draw every chain of moves to the ends. So it takes a toll, which is as
    much as the loneliest sites pay for an edge: only long edges then think of making way for it.
    """
    if space.hub < 0 or (space.pins == space.hub).sum() == 2:
        return space, candidates
    sites = np.column_stack([candidates.sites, candidates.sites[:, -1]])
    costs = np.column_stack([candidates.costs, candidates.costs[:, -1]])
    width = min(sites.shape[1], space.size - 1)
    loneliest = 1 + np.argpartition(-costs[1:, 1], width - 1)[:width]
    toll = min(int(costs[loneliest, 1].min()), space.costs.dearest)
    ranks = (costs[:, :-1] <= toll).sum(axis=1)
    for column in range(sites.shape[1] - 1, -1, -1):
        for rows, entry in ((sites, space.hub), (costs, toll)):
            rows[:, column] = np.where(ranks < column, rows[:, column - 1], rows[:, column])
            rows[ranks == column, column] = entry
    sites[space.hub, :width], costs[space.hub, :width] = loneliest, toll
    return space.with_toll(toll), Candidates(sites, costs)
