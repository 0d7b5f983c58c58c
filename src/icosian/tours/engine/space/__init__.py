"""The nodes as kernels see them: sites, with integer costs, a k-d tree and candidate edges.

A site is a node, or all the nodes at one position. Hundreds of places can share a position, as
postal codes do. Left apart, they would fill each other's candidate lists and hide every real
neighbour.
"""

import numpy as np

from icosian.core.arrays import Indices
from icosian.core.meter import Clock
from icosian.places.metrics import TRUE_METRICS, Metric
from icosian.tours.engine.space.costs import ScaledCosts
from icosian.tours.engine.space.kdtree import SiteSpace


class SiteMapping:
    """Makes a space, and converts between tours of its sites and tours of all the nodes."""

    def __init__(self, costs: ScaledCosts, clock: Clock, *, merge: bool) -> None:
        everyone = np.arange(len(costs.points), dtype=np.int32)
        representative = _representatives(costs) if merge else everyone
        self.space = SiteSpace(costs, everyone[representative == everyone], clock)
        self._site_if_kept = self.space.site_numbers()
        self._site = self._site_if_kept[representative]
        self._places = self.space.places()

    @property
    def keeps_optimum(self) -> bool:
        """Whether a bound on the tours of the sites also holds for the tours of the nodes.

        With the triangle inequality, some shortest tour visits the nodes at one position in a row.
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
        sites = self._site_if_kept[order]
        return sites[sites >= 0]


def _representatives(costs: ScaledCosts) -> Indices:
    """For each node, the first one at its position. The dummy and pinned nodes stay apart."""
    representative = np.arange(len(costs.points), dtype=np.int32)
    if costs.metric is Metric.MATRIX:
        return representative
    # Sorting a hash of each position is far quicker than sorting rows. If two positions share a
    # hash, some places may stay unmerged, which does no harm.
    hashes = np.zeros(len(representative), dtype=np.uint64)
    for bits in (costs.points + 0.0).view(np.uint64).T:
        hashes = (hashes ^ bits ^ (bits >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    special = costs.tsp.special
    hashes[special] ^= special.astype(np.uint64) + np.uint64(1)
    ranked = np.argsort(hashes).astype(np.int32)
    hashes = hashes[ranked]
    starts = np.flatnonzero(np.r_[True, hashes[1:] != hashes[:-1]])
    if len(starts) < len(representative):
        firsts = np.repeat(
            np.minimum.reduceat(ranked, starts), np.diff(starts, append=len(representative))
        )
        same = (costs.points[ranked] == costs.points[firsts]).all(axis=1)
        same &= ~(np.isin(ranked, special) | np.isin(firsts, special))
        representative[ranked[same]] = firsts[same]
    return representative
