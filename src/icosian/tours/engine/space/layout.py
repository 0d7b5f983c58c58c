"""Places at one position, merged into one site.

Hundreds of places can share a position, as postal codes do. Left apart, they would fill each
other's candidate lists and hide every real neighbour.
"""

import numpy as np

from icosian.core.arrays import Indices
from icosian.core.meter import Clock
from icosian.places.metrics import TRUE_METRICS, Metric
from icosian.tours.engine.space.kdtree import Space
from icosian.tours.engine.space.scale import Costs


class Layout:
    """A space, and the way between tours of its sites and tours of all the places."""

    def __init__(self, costs: Costs, clock: Clock, *, merge: bool) -> None:
        everyone = np.arange(len(costs.points), dtype=np.int32)
        leader = _leaders(costs) if merge else everyone
        self.space = Space(costs, everyone[leader == everyone], clock)
        self._site_if_leader = self.space.site_numbers()
        self._site = self._site_if_leader[leader]
        self._places = self.space.places()

    @property
    def keeps_optimum(self) -> bool:
        """Whether a bound on the tours of the sites is one on the tours of the places.

        With the triangle inequality, some shortest tour visits all at one position in a row.
        """
        unmerged = self.space.size == len(self._site)
        return unmerged or self.space.costs.metric in TRUE_METRICS

    def to_places(self, order: Indices) -> Indices:
        if len(order) == len(self._site):
            return self._places[order]
        stop = np.empty_like(order)
        stop[order] = np.arange(len(order))
        return np.argsort(stop[self._site], kind="stable").astype(np.int32)

    def to_sites(self, order: Indices) -> Indices:
        sites = self._site_if_leader[order]
        return sites[sites >= 0]


def _leaders(costs: Costs) -> Indices:
    """For each node, the first one at its position. The hub and pinned nodes stay on their own."""
    leader = np.arange(len(costs.points), dtype=np.int32)
    if costs.metric is Metric.MATRIX:
        return leader
    # Sorting one number a place is far quicker than sorting rows. If two positions share that
    # number, some places may stay unmerged, which does no harm.
    mixed = np.zeros(len(leader), dtype=np.uint64)
    for bits in (costs.points + 0.0).view(np.uint64).T:
        mixed = (mixed ^ bits ^ (bits >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    special = costs.circuit.special
    mixed[special] ^= special.astype(np.uint64) + np.uint64(1)
    ranked = np.argsort(mixed).astype(np.int32)
    mixed = mixed[ranked]
    starts = np.flatnonzero(np.r_[True, mixed[1:] != mixed[:-1]])
    if len(starts) < len(leader):
        firsts = np.repeat(np.minimum.reduceat(ranked, starts), np.diff(starts, append=len(leader)))
        same = (costs.points[ranked] == costs.points[firsts]).all(axis=1)
        same &= ~(np.isin(ranked, special) | np.isin(firsts, special))
        leader[ranked[same]] = firsts[same]
    return leader
