"""Raising the bound by column generation, and proving small plans by branch, cut and price.

Every bound comes from duals in whole ticks and an exact search for paths, so none relies on floating
point. The duals are the certificate, which `check.bounds` verifies.
"""

import heapq
import math
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import numpy as np

from icosian.core.answer import REAL_TOLERANCE
from icosian.core.arrays import Floats
from icosian.core.limits import Budget
from icosian.core.meter import Meter
from icosian.core.simplex import Outcome
from icosian.fleet.engine.bound.cuts import violated_cuts
from icosian.fleet.engine.bound.master import EntryRow, Master, Path
from icosian.fleet.engine.bound.pricing import (
    DualBound,
    Effort,
    Endless,
    Pace,
    Pricer,
    Steps,
    TooLarge,
)
from icosian.fleet.model import FleetData, Itinerary, Plan
from icosian.fleet.model.relaxation import (
    MOST_REDUCED_COST,
    MOST_REMEMBERED,
    RESOURCES,
    CostTicks,
    Relaxation,
)

MOST_BRANCHED = 130  # stops
FIRST_MEMORY, LARGEST_MEMORY = 5, 12
STRIDE, SWEEPS = 0.1, 30
PATHS_PER_STOP = 20
SHRINKS = (1, 0.9995, 0.999, 0.998, 0.996, 0.993, 0.99, 0.98, 0.96, 0.92, 0.85)


@dataclass(eq=False)
class TreeNode:
    """The plans that keep to some `branches`. Its children share them out."""

    branches: tuple[EntryRow, ...]
    proof: DualBound
    children: list["TreeNode"] = field(default_factory=list)

    @property
    def ticks(self) -> int:
        return max(self.proof.ticks, min((one.ticks for one in self.children), default=0))


class FleetProver:
    """Call `follow` with the best plan, and then `run` for a time slice, again and again."""

    def __init__(
        self, ticks: CostTicks, proximity: Floats, shares: Floats, budget: Budget, *, balance: bool
    ) -> None:
        self._ticks, self._data, self._budget, self._balance = ticks, ticks.data, budget, balance
        self._proximity, self._shares = proximity, shares
        self._node_of = {stop: node for node, stop in enumerate(self._data.stops.tolist())}
        self._kind_of = {kind[0]: number for number, kind in enumerate(self._data.kinds)}
        self._random = np.random.default_rng(budget.seed)
        self._plan: Plan | None = None
        self._value = math.inf
        self._trips: Callable[[], list[Itinerary]] = list
        self._root = TreeNode((), DualBound(0, [0] * len(shares), {}))
        self._pace, self._steps = Pace(), self._prove()
        self._relaxation: Relaxation | None = None
        self.found: Plan | None = None  # A plan that the master has come upon.
        self.is_done = self.is_branching = False

    def follow(self, plan: Plan | None, value: float, trips: Callable[[], list[Itinerary]]) -> None:
        if value < self._value:
            self._plan, self._value = plan, value
        self._trips = trips

    def run(self, meter: Meter) -> None:
        self._pace.meter = meter
        self.is_done = next(self._steps, True) is not None

    @property
    def bound(self) -> float:
        """It is inf if there is no plan."""
        ticks, longest = self._root.ticks, self._relaxation and self._relaxation.longest
        if longest is not None:
            return self._ticks.bound(min(-(-ticks // len(self._data.vehicles)), longest + 1))
        if ticks > self._ticks.ceiling:
            return math.inf
        return self._ticks.bound(-(-ticks // len(self._data.vehicles)) if self._balance else ticks)

    def certificate(self) -> dict[str, Any]:
        assert self._relaxation is not None
        sets: dict[tuple[int, ...], int] = {}

        def number(row: EntryRow) -> int:
            return sets.setdefault(row.members, len(sets))

        def told(node: TreeNode) -> dict[str, Any]:
            if node.ticks > node.proof.ticks and node.children:
                row, (fewer, more) = node.children[0].branches[-1], map(told, node.children)
                return {"set": number(row), "at_most": row.count, "fewer": fewer, "more": more}
            rows = [[number(row), dual] for row, dual in node.proof.rows.items()]
            return {"stops": node.proof.stops, "sets": rows}

        tree = told(self._root)
        return {
            "kind": "paths",
            "exponent": self._ticks.exponent,
            "resources": self._relaxation.resources,
            "longest": self._relaxation.longest,
            "memories": self._pricer.memories,
            "sets": list(map(list, sets)),
            "tree": tree,
        }

    def _enough(self) -> int:
        """The bound in ticks from which on some plans are of no interest."""
        if self._value == math.inf:
            return self._ticks.ceiling + 1
        slack = 1e-13 if self._data.is_whole else REAL_TOLERANCE / 2
        grain = self._ticks.grain
        better = (math.ceil(self._value * self._ticks.factor * (1 - slack)) - 1) // grain * grain
        return better * (len(self._data.vehicles) if self._balance else 1) + 1

    def _prove(self) -> Steps:
        size, ticks = len(self._shares), self._ticks
        self._relaxation = Relaxation(ticks, self._tight_resources(), None)
        self._pricer = Pricer(self._relaxation, self._proximity, FIRST_MEMORY)
        travel = self._travel() or self._shares.sum()
        unit = max(travel * ticks.factor / size, ticks.factor * 1e-9, 1)
        fine = min(100 * (ticks.ceiling + unit), MOST_REDUCED_COST / 16)
        self._master = master = Master(self._relaxation, unit, fine)
        master.duals[:size] = np.minimum(self._shares * ticks.factor, fine) / unit
        self._take_trips([*(self._plan or ()), *self._trips()])
        try:
            yield from self._ascend()
            if size <= MOST_BRANCHED:
                self.is_branching = True
                yield from self._branch_and_price()
        except TooLarge:
            return

    def _travel(self) -> float:
        return math.fsum(self._data.total(self._data.costs, trip) for trip in self._plan or ())

    def _tight_resources(self) -> list[str]:
        """A large problem does without those that its plan leaves slack, which would be slow."""
        data, plan = self._data, self._plan
        resources = [one for one in RESOURCES if one != "count"]
        if len(data.stops) <= MOST_BRANCHED or not plan:
            return resources
        used: dict[str, list[float]] = {"load": [], "time": [], "length": []}
        for trip in plan:
            vehicle = data.vehicles[trip.vehicle]
            used["load"].append(data.load(trip) / (vehicle.capacity or 1))
            if data.lengths is not None:
                used["length"].append(data.total(data.lengths, trip) / (vehicle.max_length or 1))
            if data.is_timed:
                times = data.timetable(trip)
                hours = min(vehicle.latest - vehicle.earliest, vehicle.shift)
                has_window = data.latest[list(trip.stops)].min() < vehicle.latest
                used["time"].append(has_window or (times.end - times.departure) / (hours or 1))
        tightness = {name: np.mean(parts or 0) for name, parts in used.items()}
        least = min(0.85, max(tightness.values()))
        return [one for one in resources if tightness.get(one, 1) >= least]

    def _take_trips(self, trips: list[Itinerary]) -> None:
        paths = [
            Path(self._kind_of[trip.vehicle], tuple(map(self._node_of.__getitem__, trip.stops)))
            for trip in trips
        ]
        self._master.add_paths(paths)
        self._pricer.add_arcs(*self._master.legs(paths)[:2])

    def _relax(self, *more: str) -> None:
        """Add resources, and lower the limit on the longest trip to what would be an improvement."""
        assert self._relaxation is not None
        longest, master = None, self._master
        if self._balance and self._value < math.inf:
            longest, more = (self._enough() - 1) // len(self._data.vehicles), (*more, "travel")
            master.keep_paths(master.costs * master.unit <= longest + 0.5)
        if longest != self._relaxation.longest or set(more) - set(self._relaxation.resources):
            resources = [*self._relaxation.resources, *more]
            self._relaxation = self._pricer.relaxation = Relaxation(self._ticks, resources, longest)

    def _price(
        self, node: TreeNode, duals: Floats, effort: Effort
    ) -> Generator[None, None, tuple[int, int]]:
        """Add new paths to the master, and return their number and the estimate of the bound."""
        while True:
            if self._pace.meter.is_spent:
                yield
            try:
                paths, proof = yield from self._pricer.price(self._master, duals, effort, self._pace)
                break
            except Endless:
                self._relax("count")
        if effort is Effort.EXACT:
            self._pricer.add_arcs(*self._master.legs(paths)[:2])
            if proof.ticks > node.proof.ticks:
                node.proof = proof
        self._pace.meter.add(20_000 + 100 * len(paths))
        return self._master.add_paths(paths), proof.ticks

    def _tighten(self, memory: int, least_weight: float) -> bool:
        """Rule out the mix's cycles, and add cuts that it breaks. Say whether anything changed."""
        master, pricer = self._master, self._pricer
        heaviest = np.argsort(-master.weights, kind="stable")
        heaviest = heaviest[: np.count_nonzero(master.weights > least_weight)].tolist()
        most = 10 + master.size // 10
        flows, meter = master.flows(), self._pace.meter
        cuts = violated_cuts(pricer.relaxation, flows, most, self._random, meter)
        cuts = [cut for cut in cuts if cut not in master.rows]
        has_grown = any([pricer.forbid_cycles(master.paths[one], memory) for one in heaviest])  # noqa: C419
        if has_grown:
            master.keep_paths(np.array(list(map(pricer.is_allowed, master.paths)), dtype=bool))
        if cuts:
            master.add_rows(cuts)
        return has_grown or bool(cuts)

    def _forget_paths(self, most: int) -> None:
        master = self._master
        if len(master.paths) > most:
            reduced = np.where(master.weights > 0, -np.inf, master.reduced_costs())
            master.keep_paths(reduced <= np.quantile(reduced.clip(min=-1), 0.6))

    def _ascend(self) -> Steps:
        """Column generation at the root, with duals that move in short steps."""
        master, root, budget = self._master, self._root, self._budget
        values, due, took, effort = [], 40, 0.0, Effort.ROUGH
        began = budget.part_spent
        for iteration in count(1):
            self._relax()
            master.step(STRIDE, SWEEPS, self._pace.meter)
            _, estimate = yield from self._price(root, master.duals, effort if iteration % 3 == 0 else Effort.ROUGH)
            values.append(master.duals @ master.sides())
            if iteration % 10 == 0 and iteration >= 20:
                self._forget_paths(PATHS_PER_STOP * master.size + 500)
                master.keep_rows(master.duals[master.first_set :] != 0)
                self._tighten(LARGEST_MEMORY, 0.05)
                effort = Effort.NEAR
            if DEBUG and iteration % 10 == 0:
                print(iteration, f"{budget.clock.seconds:.1f}s", round(values[-1] * master.unit / self._ticks.factor, 1), estimate / self._ticks.factor, len(master.paths), len(master.rows), master.entries.nnz, (self._pricer._memories >= 0).sum() / master.size, flush=True)
            is_level = iteration >= 40 and np.ptp(values[-20:]) < 2e-4 * abs(values[-1]) + 1e-9
            is_level |= iteration >= (30 if master.size <= 50 else 3000)
            is_last = took > 0 and 1 - 2.5 * took < budget.part_spent
            if iteration >= due or is_level or is_last or estimate >= self._enough():
                before = budget.part_spent
                yield from self._certify()
                took, due = budget.part_spent - before, 2 * iteration
                if DEBUG:
                    print("  certified", self.bound, f"{budget.clock.seconds:.1f}s", flush=True)
                if is_level or root.ticks >= self._enough():
                    return

    def _certify(self) -> Steps:
        """Price exactly, at duals that are made smaller until few known paths undercut them."""
        master = self._master
        for _ in range(3):
            master.step(STRIDE / 5, 3 * SWEEPS, self._pace.meter)
            yield from self._price(self._root, master.duals, Effort.NEAR)
        gains, ends = master.entries @ master.duals, [path.nodes[-1] for path in master.paths]

        def likely_bound(shrink: float) -> float:
            least = np.zeros(master.size)
            np.minimum.at(least, ends, master.costs - shrink * gains)
            return float(shrink * master.duals @ master.sides() + 2 * least.sum())

        shrink = max(SHRINKS, key=likely_bound)
        lb = likely_bound(shrink)
        _, e = yield from self._price(self._root, shrink * master.duals, Effort.EXACT)
        if DEBUG:
            print("  shrink", shrink, lb * master.unit / self._ticks.factor, e / self._ticks.factor)

    def _branch_and_price(self) -> Steps:
        """Take the open node of least bound, and split it, until none is of interest."""
        numbers = count()
        waiting = [(self._root.ticks, next(numbers), self._root)]
        while waiting and waiting[0][0] < self._enough():
            node = heapq.heappop(waiting)[-1]
            row = yield from self._solve_node(node)
            if DEBUG:
                print("node", len(node.branches), node.proof.ticks / self._ticks.factor, self.bound, self._value, len(self._master.paths), len(self._master.rows), f"{self._budget.clock.seconds:.1f}s", row)
            if row is not None:
                rows = (row._replace(is_upper=True), row._replace(count=row.count + 1))
                node.children = [TreeNode((*node.branches, one), node.proof) for one in rows]
                for child in node.children:
                    heapq.heappush(waiting, (node.proof.ticks, next(numbers), child))

    def _solve_node(self, node: TreeNode) -> Generator[None, None, EntryRow | None]:
        """Raise its bound, and return the row to branch on, unless there is no need."""
        master, relaxation = self._master, self._pricer.relaxation
        self._forget_paths(PATHS_PER_STOP * master.size + 500)
        is_cut = [
            not row.is_upper and row.count == relaxation.fewest_entries(np.array(row.members))
            for row in master.rows
        ]
        master.keep_rows(np.array(is_cut, dtype=bool) & (master.duals[master.first_set :] != 0))
        master.add_rows([row for row in {*node.proof.rows, *node.branches} if row not in master.rows])
        for rounds in count():
            self._relax()
            if not (yield from self._generate_paths(node)):
                return None
            if plan := self._whole_plan():
                value = self._data.value(plan, balance=self._balance)
                if value < self._value:
                    self.found, self._plan, self._value = plan, plan, value
                    continue
            row = self._fractional_row()
            if row is not None and rounds >= (3 if node.branches else 20):
                return row
            if not self._tighten(MOST_REMEMBERED if row is None else LARGEST_MEMORY, 1e-6):
                return row
        return None

    def _generate_paths(self, node: TreeNode) -> Generator[None, None, bool]:
        """Solve the master with all the paths that it needs. Say whether the node is still open."""
        master = self._master
        while node.proof.ticks < self._enough():
            while (outcome := master.solve(self._pace.meter)) is Outcome.PAUSED:
                yield
            if outcome is not Outcome.OPTIMAL:
                return False
            for effort in (Effort.ROUGH, Effort.EXACT) if master.size <= 50 else Effort:
                added, _ = yield from self._price(node, master.duals, effort)
                if added:
                    break
            else:
                return node.proof.ticks < self._enough()
        return False

    def _whole_plan(self) -> Plan | None:
        """The mix, if it is a valid plan."""
        data, master = self._data, self._master
        if np.abs(master.weights - master.weights.round()).max(initial=0) > 1e-6:
            return None
        paths = [master.paths[one] for one in np.flatnonzero(master.weights > 0.5).tolist()]
        plan = tuple(
            Itinerary(data.kinds[kind][0], tuple(data.stops[list(nodes)].tolist()))
            for kind, nodes in paths
        )
        return plan if BestPlan(data, balance=False).is_valid(plan) else None

    def _fractional_row(self) -> EntryRow | None:
        """A set that the mix enters a fractional number of times, with that number rounded down.

        It tries all the stops, then single ones, and then pairs, which decide the legs between them.
        """
        flows, size = self._master.flows(), self._master.size
        visits, ties = flows.sum(axis=0)[:size], (flows + flows.T)[:size, :size]
        pairs = np.triu(visits[:, None] + visits - ties, 1)

        def fraction(entries: Any) -> Any:
            return np.abs(entries - np.round(entries))

        if fraction(trips := flows[size].sum()) > 0.05:
            return EntryRow(tuple(range(size)), int(trips))
        if fraction(visits).max() > 1e-4:
            return EntryRow((int(fraction(visits).argmax()),), 0)
        if fraction(pairs).max() < 1e-4:
            return None
        nearer = np.minimum(self._proximity, self._proximity.T).clip(max=1e100)
        scores = fraction(pairs) * (fraction(pairs) >= 1e-4) * (nearer + nearer[ties > 0].mean() + 1e-100)
        pair = np.unravel_index(scores.argmax(), pairs.shape)
        return EntryRow(tuple(map(int, pair)), int(pairs[pair]))


import os
DEBUG = os.environ.get("DEBUG")
from icosian.fleet.engine.incumbent import BestPlan
