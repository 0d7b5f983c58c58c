"""Finding the paths that the master lacks, and the true bound that its duals give."""

import math
from collections.abc import Generator
from enum import IntFlag
from typing import NamedTuple

import numpy as np

from icosian.core.arrays import Flags, Floats, Indices, Integers
from icosian.core.meter import Clock, Meter
from icosian.fleet.engine.bound.completion import completion_bounds
from icosian.fleet.engine.bound.labelling import Labelling
from icosian.fleet.engine.bound.master import EntryRow, Master, Path
from icosian.fleet.model.relaxation import MOST_REMEMBERED, PathNetwork, Relaxation
from icosian.fleet.model.ticks import NO_LIMIT

NEAR_ARCS = 10  # out of each stop and into it, at first
FIRST_MEMORY = 2  # stops
OVERLAP = 6  # How many of the new paths may share a stop.
NEGATIVE = 1e-7  # A path is new if its reduced cost is below 0 by this many of the master's units.


class Pace:
    """The meter of this time slice. Long work is a generator, which yields once that is spent."""

    def __init__(self) -> None:
        self.meter, self._earlier = Meter(Clock(0), 0, 0), 0

    def start(self, meter: Meter) -> None:
        self.meter, self._earlier = meter, self.steps

    @property
    def steps(self) -> int:
        """Those of all the slices so far."""
        return self._earlier + self.meter.steps


class Effort(IntFlag):
    """The least is a search on the arcs between near stops that compares only costs."""

    ROUGH = 0
    ALL_ARCS = 1
    ALL_LABELS = 2
    EXACT = ALL_ARCS | ALL_LABELS


class DualBound(NamedTuple):
    """Duals in ticks, and the bound that they prove."""

    ticks: int
    stops: list[int]
    kinds: list[int]  # For each, the least reduced cost of a path, or 0. The bound needs none.
    rows: dict[EntryRow, int]


class TooLarge(Exception):
    """There are too many paths to look at."""


class Endless(Exception):
    """Paths go round and round, as their resources do not stop them."""


class Pricer:
    """It keeps the stops' memories, and the arcs that count as near."""

    def __init__(self, proximity: Floats) -> None:
        size, self.most_steps = len(proximity), math.inf  # for one round of pricing
        # Whether to use completion bounds. The checker has none, and must not be left far behind.
        self.prunes = False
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
        nearest = np.argsort(cycles, axis=1, kind="stable")[:, : min(FIRST_MEMORY, size - 1)]
        self._memories[:, : nearest.shape[1]] = nearest
        self._slots[nodes, nearest] = np.arange(nearest.shape[1])

    @property
    def memories(self) -> list[list[int]]:
        return [row[row >= 0].tolist() for row in self._memories]

    @property
    def longest_memory(self) -> int:
        return int((self._memories >= 0).sum(axis=1).max())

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

    def halve_memories(self) -> bool:
        """Forget the later half of the longest, and say whether there was anything to forget."""
        longest = self.longest_memory
        self._memories[:, longest // 2 :] = -1
        self._slots[self._slots >= longest // 2] = -1
        return longest > 0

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
        is_inner = heads < len(self._slots)
        if not self._is_near[tails[is_inner], heads[is_inner]].all():
            self._is_near[tails[is_inner], heads[is_inner]] = True
            self._arcs = {key: arcs for key, arcs in self._arcs.items() if key[1]}

    def forget_arcs(self) -> None:
        """For a new relaxation."""
        self._arcs.clear()

    def price(
        self, relaxation: Relaxation, master: Master, duals: Floats, effort: Effort, pace: Pace
    ) -> Generator[None, None, tuple[list[Path], DualBound]]:
        """Paths of negative reduced cost, and a bound, which is true only after exact pricing.

        A plan's value is the sum of its trips' reduced costs and the duals' own part. Its trips end
        at different stops, so they cost no less than the cheapest paths to the cheapest ends.
        """
        size = master.size
        ticks = np.trunc(duals * master.unit).astype(np.int64)
        stops, sets = ticks[:size], ticks[master.first_set :]
        gains = _gains(master.members, stops, sets)
        rows = {row: dual for row, dual in zip(master.rows, sets.tolist(), strict=True) if dual}
        total = sum(np.minimum(stops, relaxation.ticks.prizes).tolist())
        total += sum(row.entries * dual for row, dual in rows.items())
        paths, kinds, first_step = [], [], pace.steps
        for kind, count in enumerate(relaxation.counts):
            network = relaxation.network(kind)
            arcs = self._arcs_of(kind, network, Effort.ALL_ARCS in effort)
            costs, is_rough = network.costs - gains, Effort.ALL_LABELS not in effort
            memories = self._memories, self._slots
            search = Labelling(network, costs, *arcs, *memories, is_rough, effort is Effort.EXACT)
            pace.meter.add(gains.size // 4 + 5000)
            below = 0  # No path is missed that costs less.
            prunes = self.prunes and not is_rough
            if prunes and (bounds := completion_bounds(network, costs, self._slots, pace.meter)):
                below = int(ticks[size + kind])
                search.prune(*bounds, below)
            while not search.run(pace.meter):
                if pace.steps - first_step > self.most_steps:
                    raise TooLarge
                yield
            if search.is_endless or search.is_too_large:
                raise Endless if search.is_endless else TooLarge
            cheapest = np.sort(search.ends())[:count].clip(max=below).tolist()
            total += sum(cheapest)
            kinds.append(cheapest[0])
            new = int(ticks[size + kind] - NEGATIVE * master.unit)
            paths += [Path(kind, nodes) for nodes in search.paths(new, OVERLAP * (1 + effort))]
        return paths, DualBound(total, stops.tolist(), kinds, rows)

    def _arcs_of(self, kind: int, network: PathNetwork, is_whole: bool) -> tuple[Indices, Indices]:
        """Those that some path can take."""
        if (kind, is_whole) not in self._arcs:
            soonest = network.low[:, None, 0] + network.steps[:, :-1, 0]
            is_arc: Flags = (network.costs[:, :-1] < NO_LIMIT) & (soonest <= network.high[:-1, 0])
            is_arc &= is_whole | self._is_near
            starts = np.append(0, np.cumsum(is_arc.sum(axis=1))).astype(np.int32)
            self._arcs[kind, is_whole] = starts, np.nonzero(is_arc)[1].astype(np.int32)
        return self._arcs[kind, is_whole]


def _gains(members: Flags, stops: Integers, sets: Integers) -> Integers:
    """For each leg, the duals of the stop that it reaches and of the sets that it enters."""
    members, sets = members[:, sets != 0], sets[sets != 0]
    gains: Integers = np.append(stops, 0) + members @ sets
    if members.size * len(members) < 100_000:
        return np.asarray(gains - (members * sets) @ members.T, dtype=np.int64)
    gains = np.tile(gains, (len(members), 1))
    for inside, dual in zip(map(np.flatnonzero, members.T), sets.tolist(), strict=True):
        gains[inside[:, None], inside] -= dual
    return gains
