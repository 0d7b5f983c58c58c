"""Finding the paths that the master lacks, and the true bound that its duals give."""

from collections.abc import Generator
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from icosian.core.arrays import Flags, Floats, Indices, Integers
from icosian.core.meter import Meter
from icosian.fleet.engine.bound.labelling import Labelling
from icosian.fleet.engine.bound.master import EntryRow, Master, Path
from icosian.fleet.model.relaxation import MOST_REMEMBERED, PathNetwork, Relaxation
from icosian.fleet.model.ticks import NO_LIMIT

NEAR_ARCS = 10  # out of each stop and into it, at first
OVERLAP = 6  # How many of the new paths may share a stop.
NEGATIVE = 1e-7  # A path is new if its reduced cost is below 0 by this many of the master's units.


class Pace:
    """The meter of the present time slice. Long work is a generator, which yields once it is spent."""

    meter: Meter


Steps = Generator[None, None, Any]


class Effort(IntEnum):
    ROUGH = 0  # on the arcs between near stops, with memories left out of comparisons
    NEAR = 1  # on those arcs
    EXACT = 2  # on all arcs


class DualBound(NamedTuple):
    """Duals in ticks, and the bound that they prove."""

    ticks: int
    stops: list[int]
    rows: dict[EntryRow, int]


class TooLarge(Exception):
    """There are too many paths to look at."""


class Endless(Exception):
    """Paths go round and round, as their resources do not stop them."""


class Pricer:
    def __init__(self, relaxation: Relaxation, proximity: Floats, remembered: int) -> None:
        self.relaxation = relaxation
        size = relaxation.size
        apart = proximity.clip(max=np.finfo(float).max)
        np.fill_diagonal(apart, np.inf)
        nodes, count = np.arange(size)[:, None], min(NEAR_ARCS, size - 1)
        self._is_near = np.zeros((size + 1, size), dtype=bool)
        self._is_near[-1] = True
        self._is_near[nodes, np.argpartition(apart, count, axis=1)[:, :count]] = True
        self._is_near[np.argpartition(apart.T, count, axis=1)[:, :count], nodes] = True
        self._memories = np.full((size, MOST_REMEMBERED), -1, dtype=np.int32)
        self._slots = np.full((size, size), -1, dtype=np.int8)
        self._arcs: dict[tuple[int, bool], tuple[Indices, Indices]] = {}
        # A stop is worth remembering where a path could go there and back again.
        cycles = apart / 2 + apart.T / 2
        nearest = np.argsort(cycles, axis=1, kind="stable")[:, : min(remembered, size - 1)]
        self._memories[:, : nearest.shape[1]] = nearest
        self._slots[nodes, nearest] = np.arange(nearest.shape[1])

    @property
    def memories(self) -> list[list[int]]:
        return [row[row >= 0].tolist() for row in self._memories]

    def forbid_cycles(self, path: Path, most: int) -> bool:
        """Let the stops of each of its cycles remember its start, in memories up to this size."""
        is_changed, last_seen = False, dict[int, int]()
        for place, node in enumerate(path.nodes):
            between = path.nodes[last_seen.get(node, place) + 1 : place]
            lacking = {one for one in between if self._slots[one, node] < 0}
            if all(self._memories[one, most - 1] < 0 for one in lacking):
                for one in lacking:
                    slot = self._slots[one, node] = np.argmin(self._memories[one] >= 0)
                    self._memories[one, slot], is_changed = node, True
            last_seen[node] = place
        return is_changed

    def is_allowed(self, path: Path) -> bool:
        """Whether it returns to no stop that it still remembers."""
        if len(set(path.nodes)) == len(path.nodes):
            return True
        last_seen: dict[int, int] = {}
        for place, node in enumerate(path.nodes):
            if node in last_seen and all(
                self._slots.item(one, node) >= 0 for one in path.nodes[last_seen[node] + 1 : place]
            ):
                return False
            last_seen[node] = place
        return True

    def add_arcs(self, tails: Integers, heads: Integers) -> None:
        """Count these arcs as near from now on."""
        is_inner = heads < self.relaxation.size
        if not self._is_near[tails[is_inner], heads[is_inner]].all():
            self._is_near[tails[is_inner], heads[is_inner]] = True
            self._arcs = {key: arcs for key, arcs in self._arcs.items() if key[1]}

    def price(
        self, master: Master, duals: Floats, effort: Effort, pace: Pace
    ) -> Generator[None, None, tuple[list[Path], DualBound]]:
        """Paths of negative reduced cost, and a bound, which is true only after exact pricing.

        A plan's value is the sum of its trips' reduced costs and the duals' own part. Its trips end
        at different stops, so they cost no less than the cheapest paths to the cheapest ends.
        """
        relaxation, size = self.relaxation, master.size
        ticks = np.trunc(duals * master.unit).astype(np.int64)
        stops, sets = ticks[:size], ticks[master.first_set :]
        gains = _gains(master.members, stops, sets)
        rows = {row: dual for row, dual in zip(master.rows, sets.tolist(), strict=True) if dual}
        total = sum(np.minimum(stops, relaxation.ticks.prizes).tolist())
        total += sum(row.count * dual for row, dual in rows.items())
        paths = []
        for kind, count in enumerate(relaxation.counts):
            network = relaxation.network(kind)
            arcs = self._arcs_of(kind, network, effort is Effort.EXACT)
            search = Labelling(
                network, network.costs - gains, *arcs, self._memories, self._slots, not effort
            )
            pace.meter.add(gains.size // 4 + 5000)
            while not search.run(pace.meter):
                yield
            if search.is_endless or search.is_too_large:
                raise Endless if search.is_endless else TooLarge
            total += sum(np.sort(search.ends())[:count].clip(max=0).tolist())
            below = int(ticks[size + kind] - NEGATIVE * master.unit)
            paths += [Path(kind, nodes) for nodes in search.paths(below, OVERLAP)]
        return paths, DualBound(total, stops.tolist(), rows)

    def _arcs_of(self, kind: int, network: PathNetwork, is_exact: bool) -> tuple[Indices, Indices]:
        """Those that some path can take."""
        if (kind, is_exact) not in self._arcs:
            soonest = network.low[:, None, 0] + network.steps[:, :-1, 0]
            is_arc: Flags = (network.costs[:, :-1] < NO_LIMIT) & (soonest <= network.high[:-1, 0])
            is_arc &= is_exact | self._is_near
            starts = np.append(0, np.cumsum(is_arc.sum(axis=1))).astype(np.int32)
            self._arcs[kind, is_exact] = starts, np.nonzero(is_arc)[1].astype(np.int32)
        return self._arcs[kind, is_exact]


def _gains(members: Flags, stops: Integers, sets: Integers) -> Integers:
    """For each leg, the duals of the stop that it reaches and of the sets that it enters."""
    gains = np.tile(np.append(stops, 0) + members @ sets, (len(members), 1))
    for number in np.flatnonzero(sets).tolist():
        inside = np.flatnonzero(members[:, number])
        gains[inside[:, None], inside] -= sets[number]
    return gains
