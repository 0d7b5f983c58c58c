"""Improving a large tour region by region, so that no move shifts more than a region's sites.

A pass cuts the tour into one section for each thread, and splits each section's sites into compact
regions. A region is solved as a small tour of its own, in which a pinned edge stands for each
excursion out of it. Sections keep their ends, so threads cannot spoil each other's work.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

import numpy as np

from icosian.core.arrays import Flags, Floats, Indices
from icosian.core.meter import Meter
from icosian.tours.engine.search.stages import Stage, TourSearch, Work
from icosian.tours.engine.space.candidates import find_candidates
from icosian.tours.engine.space.kdtree import SiteSpace

FEWEST_SITES = 16
# An edge is long at so many times the median. The longest matter if they are this part of the tour.
LONG, MOST_LONG_EDGES, LONG_SHARE = 20, 1000, 0.05
SET_UP_STEPS = 100  # for each site of a region

Method = Callable[[TourSearch], Stage]


def by_regions(search: TourSearch, most_sites: int, method: Method) -> Stage:
    """One pass of `method` over random regions, each with a third to all of `most_sites`."""
    tour = np.roll(search.best, search.random.integers(search.space.size))
    places, sections = search.space.places(), []
    for path, seed in zip(np.array_split(tour, search.threads), search.seeds(), strict=True):
        random = np.random.default_rng(seed)
        regions = _split(path, search.space.costs.points[places[path]], most_sites, random)
        sections.append(_TourSection(search, places, path, regions, method, random))
    yield from _run_sections(search, sections)


def by_long_edges(search: TourSearch, method: Method) -> Stage:
    """Apply `method` to the ends of the edges that are far longer than the usual, if they matter.

    They decide the order of the clusters. Each cluster then counts as little more than one site, so
    candidates reach from cluster to cluster.
    """
    tour = np.roll(search.best, search.random.integers(search.space.size))
    legs = search.space.between(tour, np.roll(tour, -1))
    longest = np.argsort(-legs, kind="stable")[: min(MOST_LONG_EDGES, len(legs) // 10)]
    longest = longest[legs[longest] > LONG * np.median(legs[legs > 0] if legs.any() else legs)]
    if legs[longest].sum() > LONG_SHARE * search.length:
        ends = [tour[np.r_[longest, (longest + 1) % len(tour)]]]
        section = _TourSection(search, search.space.places(), tour, ends, method, search.random)
        yield from _run_sections(search, [section])


def _run_sections(search: TourSearch, sections: "list[_TourSection]") -> Stage:
    def work(number: int, count: int, meter: Meter) -> None:
        for section in waiting[number::count]:
            section.advance(meter)

    while waiting := [section for section in sections if not section.is_done]:
        yield work
        search.offer(np.concatenate([section.current() for section in sections]))


class _TourSection:
    """One thread's section of the tour, whose regions it improves one after another."""

    def __init__(
        self,
        search: TourSearch,
        places: Indices,
        path: Indices,
        regions: Iterable[Indices],
        method: Method,
        random: np.random.Generator,
    ) -> None:
        self.is_done = False
        self._search, self._places, self._path = search, places, path
        self._random = random
        self._region: _TourRegion | None = None
        self._works = self._run(regions, method)

    def advance(self, meter: Meter) -> None:
        while not (self.is_done or meter.is_spent):
            if (work := next(self._works, None)) is None:
                self.is_done = True
            else:
                work(0, 1, meter)

    def current(self) -> Indices:
        return self._path if self._region is None else self._region.whole_path()

    def _run(self, regions: Iterable[Indices], method: Method) -> Stage:
        space, clock = self._search.space, self._search.clock
        for sites in regions:
            is_inside = np.zeros(space.size, dtype=bool)
            is_inside[sites] = True
            region = _TourRegion(self._path, is_inside[self._path])
            if len(region.stops) < FEWEST_SITES:
                continue
            small = SiteSpace(space.costs, self._places[self._path[region.stops]], clock)
            if (candidates := find_candidates(small, clock)) is None:
                return
            start = small.site_numbers()[self._places[self._path[region.stops]]]
            small.pin(np.column_stack([start, np.roll(start, -1)])[region.leaves])
            seed = int(self._random.integers(2**63))
            inner = TourSearch(small, candidates, start, clock, seed=seed, threads=1)
            region.solve_by(inner)
            self._region = region
            yield _charge(SET_UP_STEPS * small.size + space.size // 4)
            yield from method(inner)
            self._path, self._region = region.whole_path(), None


class _TourRegion:
    """The stops of a path that lie inside a region, and their neighbours on the path.

    With the neighbours, every run of consecutive stops has at least two.
    """

    def __init__(self, path: Indices, is_inside: Flags) -> None:
        is_near = is_inside.copy()
        is_near[1:] |= is_inside[:-1]
        is_near[:-1] |= is_inside[1:]
        self._path = path
        self.stops = np.flatnonzero(is_near)
        self.leaves = np.diff(self.stops, append=-1) != 1  # whether an excursion follows each

    def solve_by(self, search: TourSearch) -> None:
        """Follow this search, whose best tour must still have the stops in the path's order."""
        self._search, self._ranks = search, np.argsort(search.best)

    def whole_path(self) -> Indices:
        """The path, with the region's sites in their best order so far."""
        ranks, last = self._ranks[self._search.best], len(self.stops) - 1
        ranks = np.roll(ranks, -int(np.argmin(ranks)))
        if ranks[1] == last:
            ranks = np.roll(ranks[::-1], 1)
        is_pinned = (np.abs(np.diff(ranks)) == 1) & self.leaves[np.minimum(ranks[:-1], ranks[1:])]
        path, stops = self._path, self.stops[ranks]
        cuts = [0, *(np.flatnonzero(is_pinned) + 1).tolist(), len(stops)]
        pieces = [path[: stops[0]]]
        for begin, end in pairwise(cuts):
            pieces.append(path[stops[begin:end]])
            here, there = stops[end - 1], stops[end] if end < len(stops) else len(path)
            pieces.append(path[here + 1 : there] if here < there else path[there + 1 : here][::-1])
        return np.concatenate(pieces)


def _split(
    sites: Indices, points: Floats, most: int, random: np.random.Generator
) -> Iterator[Indices]:
    """Cut across the longest side, somewhere in the middle third, until the parts are small."""
    if len(sites) <= most:
        yield sites
        return
    axis = np.argmax([np.ptp(column) for column in points.T])
    middle = int(len(sites) * random.uniform(1 / 3, 2 / 3))
    for part in np.split(np.argpartition(points[:, axis], middle), [middle]):
        yield from _split(sites[part], points[part], most, random)


def _charge(steps: int) -> Work:
    return lambda number, count, meter: meter.add(steps)
