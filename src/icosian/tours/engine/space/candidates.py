"""Candidate edges: the few at each site that the search and the bound look at first."""

from typing import NamedTuple

import numpy as np

from icosian.core.arrays import Floats, Indices, Integers
from icosian.core.meter import Clock
from icosian.tours.engine.space.kdtree import SiteSpace
from icosian.tours.engine.space.nearest import nearest_sites

# More candidates find more moves, and make each step of the search slower by their square.
NEAREST = 5
PER_QUADRANT = 2
GUIDED = 8  # in a row that is chosen by a fractional tour
PADDING_COST = 2**62


class CandidateLists(NamedTuple):
    """For each site, a row of other sites and a row of their costs.

    Each row is sorted by cost, and padded with site -1.
    """

    sites: Indices
    costs: Integers

    def cheapest(self, count: int | None) -> "CandidateLists":
        return CandidateLists(self.sites[:, :count], self.costs[:, :count])

    def edges(self) -> tuple[Indices, Indices, Integers]:
        """Tails, heads and costs. An edge that both its ends chose is there twice."""
        present = self.sites >= 0
        tails = np.repeat(np.arange(len(self.sites), dtype=np.int32), present.sum(axis=1))
        return tails, self.sites[present], self.costs[present]


def find_candidates(
    space: SiteSpace, clock: Clock, *, nearest: int = NEAREST, per_quadrant: int = PER_QUADRANT
) -> CandidateLists | None:
    """The candidates of every site, or None if the clock ran out."""
    rows = nearest_sites(space, nearest, per_quadrant, clock)
    return None if rows is None else CandidateLists(*rows)


def guided_candidates(
    space: SiteSpace, others: CandidateLists, edges: Indices, values: Floats
) -> CandidateLists:
    """Each site's edges of most value in a fractional tour, and then its cheapest `others`."""
    edges = edges[np.argsort(-values, kind="stable")]
    edges = edges[~space.are_pinned(edges)]
    arcs = np.vstack(
        [np.c_[edges, edges[:, ::-1]].reshape(-1, 2), np.column_stack(others.edges()[:2])]
    )
    firsts = np.unique(arcs[:, 0].astype(np.int64) * space.size + arcs[:, 1], return_index=True)[1]
    tails, heads = arcs[firsts[np.lexsort((firsts, arcs[firsts, 0]))]].T.copy()
    ranks = np.arange(len(tails)) - np.searchsorted(tails, tails)
    tails, heads, ranks = (column[ranks < GUIDED] for column in (tails, heads, ranks))
    sites = np.full((space.size, GUIDED), -1, dtype=np.int32)
    costs = np.full(sites.shape, PADDING_COST, dtype=np.int64)
    sites[tails, ranks], costs[tails, ranks] = heads, space.between(tails, heads)
    order = np.argsort(costs, axis=1, kind="stable")
    return CandidateLists(np.take_along_axis(sites, order, axis=1), np.sort(costs, axis=1))


def with_dummy(space: SiteSpace, candidates: CandidateLists) -> tuple[SiteSpace, CandidateLists]:
    """The space and the candidates for a search, which must be able to move a trip's free end.

    That needs the dummy among the candidates. If its edges were free, it would draw every chain of
    moves to the trip's ends. So they get the cost that the most isolated sites pay for an edge, and
    only the ends of long edges try a move to the dummy.
    """
    if space.dummy < 0 or (space.pins == space.dummy).sum() == 2:
        return space, candidates
    sites = np.column_stack([candidates.sites, candidates.sites[:, -1]])
    costs = np.column_stack([candidates.costs, candidates.costs[:, -1]])
    width = min(sites.shape[1], space.size - 1)
    isolated = 1 + np.argpartition(-costs[1:, 1], width - 1)[:width]
    dummy_cost = min(int(costs[isolated, 1].min()), space.costs.max_cost)
    ranks = (costs[:, :-1] <= dummy_cost).sum(axis=1)
    for column in range(sites.shape[1] - 1, -1, -1):
        for rows, entry in ((sites, space.dummy), (costs, dummy_cost)):
            rows[:, column] = np.where(ranks < column, rows[:, column - 1], rows[:, column])
            rows[ranks == column, column] = entry
    sites[space.dummy, :width], costs[space.dummy, :width] = isolated, dummy_cost
    return space.with_dummy_cost(dummy_cost), CandidateLists(sites, costs)
