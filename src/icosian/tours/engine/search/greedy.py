"""The greedy tour (Bentley, 1992): the cheapest edges first, as long as they make only paths."""

import numpy as np

from icosian.core.arrays import Indices
from icosian.core.meter import Clock
from icosian.tours.engine.search.fragments import Fragments
from icosian.tours.engine.space.candidates import NEAREST, Candidates, find_candidates
from icosian.tours.engine.space.kdtree import Space

# How much a shaken cost may grow. More makes tours differ more, and takes longer to repair.
SHAKE = 1.0
# Where this many candidates at each end join few paths, costs say little about who belongs where.
MOST_NEAREST = 64


def greedy_tour(
    space: Space, candidates: Candidates, clock: Clock, shake: np.random.Generator | None = None
) -> Indices:
    """Join paths by candidate edges, and then by the edges between their nearest ends.

    With `shake`, each cost is raised by a random part, which gives another tour each time.
    If the clock runs out or joining stalls, the paths so far are strung together as they lie.
    """
    fragments = _pinned(space)
    places, site_of = space.places(), space.site_numbers()
    sites = np.arange(space.size, dtype=np.int32)
    # Edges into far quadrants must wait, or they would pre-empt shorter ones between ends. But
    # they give a population more ways between clusters, so half the shaken tours take them.
    width = NEAREST if shake is None or shake.random() < 0.5 else None
    found: Candidates | None = candidates.cheapest(width)
    nearest = 4
    # A hub joins last, so that the ends that are left over become those of the trip.
    last = 1 + (space.hub >= 0 and space.hub not in space.pins)
    while found is not None and not clock.is_over:
        before = fragments.count
        tails, heads, costs = found.edges()
        if shake is None:
            cheapest = np.argsort(costs, kind="stable")
        else:  # No two tie, so the quickest sort will do.
            cheapest = np.argsort((costs + 1) * shake.uniform(1, 1 + SHAKE, len(costs)))
        tails, heads = sites[tails[cheapest]], sites[heads[cheapest]]
        is_plain = (tails != space.hub) & (heads != space.hub)
        fragments.join(tails[is_plain], heads[is_plain])
        if fragments.count == last:
            break
        if fragments.count > 0.75 * before:  # The ends all want the same few partners.
            if nearest == MOST_NEAREST:
                break
            nearest *= 2
        ends = Space(space.costs, places[fragments.ends()], clock)
        sites = site_of[ends.places()]
        found = find_candidates(ends, clock, nearest=min(nearest, ends.size), per_quadrant=0)
    return fragments.order()


def tree_order(space: Space) -> Indices:
    """The sites as the k-d tree has them, but for the pins: a tour that takes no time to find."""
    return _pinned(space).order()


def _pinned(space: Space) -> Fragments:
    fragments = Fragments(space.size)
    fragments.join(space.pins[:, 0].copy(), space.pins[:, 1].copy())
    return fragments
