"""Which stages to run, for the size of the input and the effort that is left.

Populations give the shortest tours, and larger ones give shorter. But their cost grows with the
square of the sites, so large inputs get one in each region, or only kicks if effort is scarce.
"""

import math
from functools import partial

from icosian.core.arrays import Indices
from icosian.places.metrics import Metric
from icosian.tours.engine.search.assembly import population
from icosian.tours.engine.search.assembly.evolve import evolve, sowings
from icosian.tours.engine.search.polish import descend, polish
from icosian.tours.engine.search.regions import by_regions
from icosian.tours.engine.search.state import Search, Stage

# Populations grow, so that a proof soon has a good tour to work with, up to the last that fits.
FIRST_MEMBERS, GROWTH = 30, 3
FEWEST_MEMBERS, MOST_IN_REGION, MOST_MEMBERS = 12, 60, 400
MOST_STOPS = 6_000_000  # in all members together, at 36 bytes each
ELDERS = 8  # the best tours of earlier populations that join a later one
# Efforts, in descents from the greedy tour.
SOWING, KICK_PER_SITE = 1.5, 10
# Kicks on the whole tour. They mend the few long edges, which populations and regions miss, and
# go on for as long as so many gain this part of the length.
FEW_KICKS, WORTHWHILE = 300, 0.002
# Sites in a region: for the first descent, and later.
LARGE_REGION, REGION = 100_000, 5_000
PASSES = 3  # over the regions, among which the effort is shared


def improve(search: Search, given: Indices) -> Stage:
    """It never ends. The search must start from the greedy tour, whose descent is the yardstick."""
    size = search.space.size
    if size > LARGE_REGION:
        yield from by_regions(search, LARGE_REGION, descend)
    else:
        yield from descend(search)
    descent = max(search.spent, 1e-9)
    search.offer(given)
    if size <= population.MOST_SITES:
        yield from _populations(search, SOWING * descent * sowings(size))
    while True:
        yield from _mend(search)
        if size <= 2 * REGION or search.space.costs.metric is Metric.MATRIX:
            yield from polish(search, size)
        else:
            yield from _pass_regions(search, descent)


def _mend(search: Search) -> Stage:
    before = math.inf
    while search.length < (1 - WORTHWHILE) * before:
        before = search.length
        yield from polish(search, min(FEW_KICKS, search.space.size))


def _populations(search: Search, member: float) -> Stage:
    """Run populations while one fits. `member` is a first guess at what one member costs."""
    most = min(MOST_MEMBERS, MOST_STOPS // search.space.size)
    members = FIRST_MEMBERS
    elders: list[Indices] = []
    while (fitting := search.left / member) >= FEWEST_MEMBERS:
        yield from _mend(search)
        if fitting < 2 * GROWTH * members:
            members = most
        members, before = min(members, most), search.spent
        members = yield from evolve(search, members, search.left, elders)
        member = (search.spent - before) / members
        members, elders = members * GROWTH, [*elders[1 - ELDERS :], search.best]


def _pass_regions(search: Search, descent: float) -> Stage:
    effort = search.left / descent / PASSES
    members = min(effort / (SOWING * sowings(REGION)), MOST_IN_REGION)
    if members >= FEWEST_MEMBERS:
        yield from by_regions(search, REGION, partial(_evolve_region, members=int(members)))
    else:
        kicks = max(effort / KICK_PER_SITE, 0.1)
        yield from by_regions(search, REGION, partial(_kick_region, kicks=kicks))


def _evolve_region(search: Search, members: int) -> Stage:
    yield from evolve(search, members, elders=[search.best])


def _kick_region(search: Search, kicks: float) -> Stage:
    yield from descend(search)
    yield from polish(search, kicks * search.space.size)
