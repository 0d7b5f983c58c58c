"""The search for better trips: each thread anneals all of them, or else a region after another."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import dijkstra

from icosian.core.arrays import Flags, Indices
from icosian.core.limits import Budget
from icosian.core.meter import Meter
from icosian.routes.engine.split.annealer import TripAnnealer
from icosian.routes.engine.split.arcs import ArcWalk, TripGraph
from icosian.routes.engine.split.best import BestTrips, MeasuredTrip
from icosian.routes.engine.split.region import TripRegion

import os


def E(name, default):
    return float(os.environ.get(name, default))


MOST_IN_ONE_PIECE = E("WHOLE", 450)  # required edges. More are annealed in regions,
REGION_EDGES = int(E("REGION", 250))  # each with so many that are free to move,
TRIALS_PER_EDGE = E("TPE", 60)  # and for so long.
TRIALS_PER_PAIR = 100  # In one piece, cooling takes so many for each pair of edges, if time allows.
IDLE_COOLINGS = 8  # So many in a row that gain nothing end the search.
# Temperatures and the price of a junction, as parts of the mean length for each required edge.
HOT, WARM, COLD = E("HOT", 0.3), E("WARM", 0.1), E("COLD", 0.01)
ENOUGH_VISITS = E("EV", 20)
JUNCTION_PRICE = E("JP", 0.03)
STUB_SHARE = 0.3  # of the regions, that lie round a stub if there is one
LATE = 0.7  # From here on stubs cost extra. Any earlier, and needless trips could not fade away.
BALANCE_TARGET, BALANCE_PRICE = E("BT", 0.99), E("BP", 2)
NEIGHBOURS, TRIALS_AT_ONCE = 60, 2000


def is_one_piece(required: Flags) -> bool:
    """Whether these edges are few enough to be annealed together."""
    return bool(required.sum() <= MOST_IN_ONE_PIECE)


class Cooling:
    """One annealing of a region, which goes on from slice to slice."""

    def __init__(self, search: "TripSearch", trips: list[MeasuredTrip], is_free: Flags, spare: int):
        self.trips, self.spare = trips, spare  # It may make so many trips more.
        self.region: TripRegion | None = None
        self.annealer: TripAnnealer | None = None
        self._search, self._is_free, self._warm = search, is_free, search.warmth
        self._seed, self._began = int(search.random.integers(2**62)), search.budget.part_spent

    @property
    def part_done(self) -> float:
        search, spent = self._search, self._search.budget.part_spent
        if self.region is None or self.annealer is None:
            return 0
        count, trials = len(self.region), self.annealer.trials
        if not search.is_in_one_piece:
            return trials / (TRIALS_PER_EDGE * count)
        by_time = (spent - self._began) / max(1 - self._began, 1e-9)
        return max(trials / (TRIALS_PER_PAIR * count**2), by_time)

    def run(self, meter: Meter) -> None:
        search, best = self._search, self._search.best
        if self.region is None:
            walks = [trip.walk for trip in self.trips]
            self.region = TripRegion(search.graph, best.split.demands, walks, self._is_free)
        if not self.region.measure(meter):
            return
        annealer = self.annealer = self.annealer or self._annealer(self.region)
        while not meter.is_spent and (done := self.part_done) < 1:
            part, hot = (
                (done, HOT) if search.is_in_one_piece else (search.budget.part_spent, self._warm)
            )
            annealer.stub_price = best.stub_price if part > LATE else 0
            if best.split.limits.is_balanced:
                annealer.target = BALANCE_TARGET * (best.value or 0)
            annealer.run(meter, TRIALS_AT_ONCE, search.unit * hot * (COLD / hot) ** part)

    def _annealer(self, region: TripRegion) -> TripAnnealer:
        search, split = self._search, self._search.best.split
        # A trip that has a missing link is longer than any other, and never within the limit.
        endless = search.graph.far * (len(region) + 2)
        table = np.minimum(region.table, 2 * endless)
        annealer = TripAnnealer(
            region,
            table,
            _neighbours(region, table),
            longest=min(split.longest, endless),
            heaviest=split.heaviest,
            most_trips=max(len(self.trips) + self.spare, 1),
            keeps_best=search.is_in_one_piece,
            seed=self._seed,
        )
        annealer.length_price = BALANCE_PRICE if split.limits.is_balanced else search.prices.length
        annealer.load_price, annealer.stub = search.prices.load, search.best.stub
        if split.limits.max_length is not None or split.limits.is_balanced:
            annealer.junction_price = JUNCTION_PRICE * search.unit
        return annealer


def _neighbours(region: TripRegion, table: np.ndarray) -> Indices:
    """For each task, the others in order of the gap between their first modes."""
    first = region.first_modes[:-1]
    starts, ends = region.starts[first], region.ends[first]
    gaps = np.minimum.reduce([table[np.ix_(a, b)] for a in (starts, ends) for b in (starts, ends)])
    gaps = np.minimum(gaps, gaps.T)
    np.fill_diagonal(gaps, np.inf)
    nearest = np.argsort(gaps, axis=1, kind="stable")[:, :NEIGHBOURS]
    return np.ascontiguousarray(nearest, dtype=np.int32)


class LimitPrices(NamedTuple):
    """For each unit by which a trip is too long, or too heavy."""

    length: float
    load: float


class TripSearch:
    """Regions that are annealed side by side have no trip in common."""

    def __init__(
        self, graph: TripGraph, best: BestTrips, first: list[MeasuredTrip], budget: Budget
    ) -> None:
        self.graph, self.best, self.budget, self._trips = graph, best, budget, first
        self.random = np.random.default_rng(budget.seed)
        count, total = best.required.sum(), sum(trip.length for trip in first)
        self.is_in_one_piece, self.unit = is_one_piece(best.required), total / count
        self.prices = LimitPrices(2, 2 * total / (best.split.demands.sum() or 1) or 1)
        self._coolings: dict[int, Cooling] = {}
        self._idle, self._score, self._regions, self._began = 0, math.inf, 0, budget.part_spent

    @property
    def is_idle(self) -> bool:
        return self._idle >= IDLE_COOLINGS

    @property
    def warmth(self) -> float:
        """The first temperature for regions. It is lower if each edge will be in only a few."""
        visits = self._regions * REGION_EDGES / self.best.required.sum()
        visits /= max(self.budget.part_spent - self._began, 0.01)
        return float(np.clip(WARM * visits / ENOUGH_VISITS, COLD, WARM))

    def work(self, threads: int) -> list[Callable[[Meter], None]]:
        """A task for each of so many threads, as far as there are trips for them."""
        for thread in range(threads):
            if thread not in self._coolings and (cooling := self._next_cooling()):
                self._coolings[thread] = cooling
        return [cooling.run for cooling in self._coolings.values()][:threads]

    def collect(self, *, is_last: bool) -> None:
        """Take over what the tasks have found."""
        for thread, cooling in list(self._coolings.items()):
            region, annealer = cooling.region, cooling.annealer
            if region is None or annealer is None:
                continue
            is_done, is_valid = is_last or cooling.part_done >= 1, annealer.kept_score < math.inf
            if self.is_in_one_piece:
                if annealer.kept_score < self.best.score:
                    self.best.offer(self._made(region, annealer.kept()))
                if is_done:
                    self._idle = 0 if self.best.score < self._score else self._idle + 1
                    self._score = self.best.score
            elif is_done and (is_valid or not self.best.are_valid(cooling.trips)):
                made = self._made(region, annealer.kept() if is_valid else annealer.current())
                gone = set(map(id, cooling.trips))
                self._trips = [trip for trip in self._trips if id(trip) not in gone] + made
                self.prices = LimitPrices(annealer.length_price, annealer.load_price)
                self.best.offer(self._trips)
            if is_done:
                self._regions += 1
                del self._coolings[thread]

    def _made(self, region: TripRegion, trips: list[list[int]]) -> list[MeasuredTrip]:
        """Trips with a missing link cannot be walked, so the region then stays as it was."""
        walks = list(map(region.trip, trips)) if all(map(region.is_linked, trips)) else region.trips
        return list(map(self.best.measured, walks))

    def _next_cooling(self) -> Cooling | None:
        vehicles = self.best.split.limits.vehicles or math.inf
        if self.is_in_one_piece:
            trips = self.best.trips or self._trips
            most = min(vehicles, self.best.required.sum())
            if not self.best.split.limits.is_balanced:
                most = min(most, 1.2 * len(trips) + 2)
            return Cooling(self, trips, self.best.required, int(most) - len(trips))
        busy = {id(trip) for cooling in self._coolings.values() for trip in cooling.trips}
        if not (free := [trip for trip in self._trips if id(trip) not in busy]):
            return None
        spare = (
            vehicles - len(self._trips) - sum(max(one.spare, 0) for one in self._coolings.values())
        )
        return Cooling(self, *self._choose_region(free), int(max(-1, min(spare, 1))))

    def _choose_region(self, trips: list[MeasuredTrip]) -> tuple[list[MeasuredTrip], Flags]:
        """The first few trips that are met on the way out from a centre, and their nearest edges.

        A centre is more likely to be where trips walk without serving.
        """
        graph, random = self.graph, self.random
        arcs, serves = ArcWalk.joined([trip.walk for trip in trips])
        owners = np.repeat(np.arange(len(trips)), [len(trip.walk.arcs) for trip in trips])[serves]
        gaps = np.diff(np.cumsum(graph.lengths[arcs] * ~serves)[serves], prepend=0)
        arcs, weights = arcs[serves], gaps + gaps.mean() + 1e-300
        is_stub = np.array([trip.length < self.best.stub for trip in trips])[owners]
        if is_stub.any() and random.random() < STUB_SHARE:
            weights = is_stub / np.bincount(owners)[owners]
        centre = random.choice(graph.tails[arcs], p=weights / weights.sum())
        radius = self.unit * math.sqrt(REGION_EDGES) * 2
        for _ in range(6):
            distances = dijkstra(graph.matrix, indices=centre, limit=radius)[graph.tails[arcs]]
            if (distances < np.inf).sum() >= min(4 * REGION_EDGES, len(arcs)):
                break
            radius *= 3
        near = np.flatnonzero(distances < np.inf)
        near = near[np.argsort(distances[near], kind="stable")]
        met = owners[near[np.sort(np.unique(owners[near], return_index=True)[1])]]
        enough = 1 + np.searchsorted(np.cumsum(np.bincount(owners)[met]), REGION_EDGES)
        taken = met[: max(enough, random.integers(2, 6))]
        is_free = np.zeros(len(self.best.required), dtype=bool)
        is_free[graph.edges[arcs[near[np.isin(owners[near], taken)][:REGION_EDGES]]]] = True
        return [trips[number] for number in taken.tolist()], is_free
