"""The greedy tour (Bentley, 1992): the cheapest edges first, as long as they make only paths."""

import numpy as np

from icosian.core.arrays import Indices
from icosian.core.meter import Clock
from icosian.tours.engine.search.fragments import TourFragments
from icosian.tours.engine.space.candidates import NEAREST, CandidateLists, find_candidates
from icosian.tours.engine.space.kdtree import SiteSpace

# The largest part by which noise raises a cost. More makes tours differ more, and take longer to
# repair.
NOISE = 1.0
# If this many candidates at each end still join few paths, the greedy method gives up.
MOST_NEAREST = 64


def greedy_tour(
    space: SiteSpace,
    candidates: CandidateLists,
    clock: Clock,
    noise: np.random.Generator | None = None,
) -> Indices:
    """Join paths by candidate edges, and then by the edges between their nearest ends.

    With `noise`, each cost is raised by a random part, which gives another tour each time. If the
    clock runs out or joining stalls, the paths so far are simply put one after another.
    """
    fragments = _pinned(space)
    places, site_of = space.places(), space.site_numbers()
    sites = np.arange(space.size, dtype=np.int32)
    # The first round leaves out edges into far quadrants, which would be taken before shorter ones
    # between the paths' ends. But they give a population more ways between clusters, so half the
    # noisy tours take them.
    width = NEAREST if noise is None or noise.random() < 0.5 else None
    found: CandidateLists | None = candidates.cheapest(width)
    nearest = 4
    # The dummy joins last, so that the ends that are left over become those of the trip.
    last = 2 if space.dummy >= 0 and space.dummy not in space.pins else 1
    while found is not None and not clock.is_over:
        before = fragments.count
        tails, heads, costs = found.edges()
        if noise is None:
            cheapest = np.argsort(costs, kind="stable")
        else:  # No two tie, so the quickest sort will do.
            cheapest = np.argsort((costs + 1) * noise.uniform(1, 1 + NOISE, len(costs)))
        tails, heads = sites[tails[cheapest]], sites[heads[cheapest]]
        is_plain = (tails != space.dummy) & (heads != space.dummy)
        fragments.join(tails[is_plain], heads[is_plain])
        if fragments.count == last:
            break
        if fragments.count > 0.75 * before:  # The ends all want the same few partners.
            if nearest == MOST_NEAREST:
                break
            nearest *= 2
        ends = SiteSpace(space.costs, places[fragments.ends()], clock)
        sites = site_of[ends.places()]
        found = find_candidates(ends, clock, nearest=min(nearest, ends.size), per_quadrant=0)
    return fragments.order()


def tree_order(space: SiteSpace) -> Indices:
    """A tour that takes no time to find: the k-d tree's order, changed only to keep the pins."""
    return _pinned(space).order()


def _pinned(space: SiteSpace) -> TourFragments:
    fragments = TourFragments(space.size)
    fragments.join(space.pins[:, 0].copy(), space.pins[:, 1].copy())
    return fragments
