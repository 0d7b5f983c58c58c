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
from icosian.fleet.engine.bound.branching import fractional_row
from icosian.fleet.engine.bound.generation import ColumnGeneration
from icosian.fleet.engine.bound.master import EntryRow
from icosian.fleet.engine.bound.pricing import DualBound, Effort, Pace, Steps, TooLarge
from icosian.fleet.engine.incumbent import BestPlan
from icosian.fleet.model import Itinerary
from icosian.fleet.model.relaxation import MOST_REMEMBERED, CostTicks

MOST_BRANCHED = 130  # stops
# The shares of the work that the efforts of pricing get at the root.
SHARES = {Effort.ROUGH: 1, Effort.ALL_ARCS: 1, Effort.ALL_LABELS: 1, Effort.EXACT: 2}
SHORTEST_STRIDE, LONGEST_STRIDE = 0.1, 2  # of the proximal point method, in mean legs
SWEEPS = 30  # of coordinate descent, for each step of that method
TIGHTEN_EVERY = 10  # steps
LEVEL = 5e-4  # The ascent is over once its value and its bound stay within this part of each other.
STEPS_PER_SECOND, MOST_STEPS = 50_000_000, 3e9  # to tell how much work the prover can afford
# The relaxation is tightened while exact pricing can be afforded so many times.
ROUNDS_FOR_MEMORY, ROUNDS_FOR_RESOURCE = 30, 300
SHRINKS = (1, 0.9995, 0.999, 0.998, 0.996, 0.993, 0.99, 0.98, 0.96, 0.92, 0.85)
BRANCHING_MEMORY = 16  # Beyond this size, memories grow only where there is nothing to branch on.
ROOT_ROUNDS, NODE_ROUNDS = 20, 3  # of tightening, before a node is split
FEW=50
SMOOTH=0.7
LASTROUND=5
CHEAP_PRICING=200_000
CUTSFIRST=1
EFFORTS=(Effort.ROUGH, Effort.EXACT)
FEWIT=30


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
    """Call `follow` and then `run`, again and again. Its `best` may come upon better plans."""

    def __init__(
        self, ticks: CostTicks, proximity: Floats, shares: Floats, budget: Budget, *, balance: bool
    ) -> None:
        self._ticks, self._data, self._budget = ticks, ticks.data, budget
        self._proximity, self._shares = proximity, shares
        self.best = BestPlan(ticks.data, balance=balance)
        self._trips: Callable[[], list[Itinerary]] = list
        # With balanced trips, the longest costs at least this part of all.
        self._sharers = len(ticks.data.vehicles) if balance else 1
        self._root = TreeNode((), DualBound(0, [0] * len(shares), [0] * len(ticks.data.kinds), {}))
        self._proved_on: dict[str, Any] = {}  # The relaxation of the last proof, and so of all.
        self._pace, self._steps = Pace(), self._prove()
        self.is_done = self.is_branching = self._is_loosened = self._is_tightened = False

    def follow(self, best: BestPlan, trips: Callable[[], list[Itinerary]]) -> None:
        """Learn of the search's best plan, and of where to ask for its good trips."""
        self.best.adopt(best)
        self._trips = trips

    def run(self, meter: Meter) -> None:
        self._pace.start(meter)
        self.is_done = next(self._steps, True) is not None

    @property
    def bound(self) -> float:
        """It is inf if there is no plan."""
        total = self._root.ticks
        if (longest := self._proved_on.get("longest")) is not None:
            return self._ticks.bound(min(-(-total // self._sharers), longest + 1))
        if total and total > self._ticks.ceiling:
            return math.inf
        return self._ticks.bound(-(-total // self._sharers))

    def certificate(self) -> dict[str, Any]:
        sets: dict[tuple[int, ...], int] = {}

        def number(row: EntryRow) -> int:
            return sets.setdefault(row.members, len(sets))

        def told(node: TreeNode) -> dict[str, Any]:
            if node.ticks > node.proof.ticks and node.children:
                row, (fewer, more) = node.children[0].branches[-1], map(told, node.children)
                return {"set": number(row), "at_most": row.entries, "fewer": fewer, "more": more}
            rows = [[number(row), dual] for row, dual in node.proof.rows.items()]
            return {"stops": node.proof.stops, "sets": rows}

        tree = told(self._root)
        heading = {"kind": "paths", "exponent": self._ticks.exponent, **self._proved_on}
        return heading | {"sets": list(map(list, sets)), "tree": tree}

    def _better(self) -> int:
        """The most ticks at which a plan would be an improvement."""
        if self.best.plan is None:
            return self._ticks.ceiling
        slack, grain = 1e-13 if self._data.is_whole else REAL_TOLERANCE / 2, self._ticks.grain
        return (math.ceil(self.best.value * self._ticks.factor * (1 - slack)) - 1) // grain * grain

    def _enough(self) -> int:
        """The bound on the total from which on plans hold no improvement."""
        return self._better() * (1 if self.best.plan is None else self._sharers) + 1

    def _is_open(self, ticks: int) -> bool:
        return ticks < self._enough()

    def _prove(self) -> Steps:
        plan = self.best.plan
        self._work = ColumnGeneration(self._ticks, self._proximity, self._shares, plan, self._pace)
        self._work.add_trips([*(plan or ()), *self._trips()])
        try:
            yield from self._ascend()
            if len(self._shares) <= MOST_BRANCHED and not self._is_loosened:
                self._work.pricer.most_steps = math.inf
                self.is_branching = True
                yield from self._branch_and_price()
        except TooLarge:
            return

    def _price(
        self, node: TreeNode, duals: Floats, effort: Effort
    ) -> Generator[None, None, tuple[int, int]]:
        """Return the number of new paths, and the ticks of the bound or of an estimate of it."""
        before = self._pace.steps
        added, proof = yield from self._work.price(duals, effort)
        if effort is Effort.EXACT:
            self._exact_steps = self._pace.steps - before
        if effort is Effort.EXACT and proof.ticks > node.proof.ticks:
            relaxation, node.proof = self._work.relaxation, proof
            self._proved_on = {
                "resources": relaxation.resources,
                "longest": relaxation.longest,
                "memories": self._work.pricer.memories,
            }
        return added, proof.ticks

    def _limit_trips(self) -> None:
        if self.best.balance and self.best.plan is not None:
            self._work.limit_trips(self._better())

    def _ascend(self) -> Steps:
        """Column generation at the root, with duals that move in short steps."""
        work, master, pace, budget = self._work, self._work.master, self._pace, self._budget
        affordable = min(budget.seconds * STEPS_PER_SECOND, budget.steps_left / min(budget.threads, 2), MOST_STEPS)
        spent, last = dict.fromkeys(SHARES, 0), dict.fromkeys(SHARES, 0)
        values: list[float] = []
        shrink, stride, memory = 0.97, SHORTEST_STRIDE, 2
        for step in count(1):
            before = pace.steps
            effort = min(SHARES, key=lambda one: (spent[one] + last[one] / 2) / SHARES[one])
            self._limit_trips()
            master.step(stride, SWEEPS, pace.meter)
            values.append(master.duals @ master.sides())
            # Duals that are a little too high for a few paths prove less than ones a little lower.
            duals = master.duals * (shrink if effort is Effort.EXACT else 1)
            most = min(15 * last[Effort.EXACT] + affordable / 30, affordable / 3)
            work.pricer.most_steps = most if self._is_tightened else math.inf
            try:
                added, estimate = yield from self._price(self._root, duals, effort)
            except TooLarge:
                if not work.loosen():
                    raise
                self._is_loosened = True
                continue
            if effort is Effort.EXACT:
                shrink = self._best_shrink()
            else:  # The duals stride out while the master's paths are nearly all that matter.
                is_trusted = values[-1] - estimate / master.unit < 0.01 * master.size * stride
                stride *= 1.2 if is_trusted else 0.9
                stride = min(max(stride, SHORTEST_STRIDE), LONGEST_STRIDE)
            if step == 1:
                last = {one: pace.steps * (5 + master.size // 20 * (one & 1)) for one in SHARES}
            last[effort] = pace.steps - before
            spent[effort] += last[effort] if added > 3 else max(last.values()) // 3 + last[effort]
            if DEBUG and (step % 20 == 0 or last[effort] > 2e7):
                print(step, int(effort), last[effort]//10**6, f"{budget.clock.seconds:.1f}s", round(values[-1] * master.unit / self._ticks.factor, 1), round(estimate / self._ticks.factor,1), self.bound, shrink, round(stride,2), len(master.paths), len(master.rows), master.entries.nnz, round((work.pricer._memories >= 0).sum() / master.size,1), work.relaxation.resources, flush=True)
            if not self._is_open(self._root.ticks) or (master.size <= FEW and step >= FEWIT):
                return
            if step % TIGHTEN_EVERY:
                continue
            work.forget_paths()
            master.keep_rows(master.duals[master.first_set :] != 0)
            recent = [*values[-2 * TIGHTEN_EVERY :], self._root.ticks / master.unit]
            is_level = np.ptp(recent) <= LEVEL * abs(values[-1]) and step > TIGHTEN_EVERY
            rounds = affordable / (last[Effort.EXACT] or 1) * (5 if is_level else 1)
            used, has_changed = work.used_paths(0.05), work.add_cuts()
            if self._is_loosened:
                rounds = 0
            if rounds > ROUNDS_FOR_MEMORY:
                memory = min(memory + 1 + (rounds > ROUNDS_FOR_RESOURCE), MOST_REMEMBERED)
                has_changed = work.add_memories(used, memory)
            is_affordable = rounds > ROUNDS_FOR_RESOURCE and step >= 3 * TIGHTEN_EVERY
            if is_affordable or (not self._is_loosened and work.is_far_over_limits()):
                has_changed |= work.add_resources(work.used_paths(0.1))
            self._is_tightened = memory > 2 or len(work.relaxation.resources) > 1
            if is_level and not has_changed:
                return

    def _best_shrink(self) -> float:
        """The factor on the duals that gives the best bound, as far as the known paths tell."""
        master = self._work.master
        gains, value = master.entries @ master.duals, master.duals @ master.sides()
        ends = np.array([path.nodes[-1] for path in master.paths], dtype=np.int64)

        def likely_bound(shrink: float) -> float:
            least = np.zeros(master.size)
            np.minimum.at(least, ends, master.costs - shrink * gains)
            return float(shrink * value + least.sum())

        return max(SHRINKS, key=likely_bound)

    def _branch_and_price(self) -> Steps:
        """Take the open node of least bound, and split it, until none is open."""
        numbers = count()
        waiting = [(self._root.ticks, next(numbers), self._root)]
        while waiting and self._is_open(waiting[0][0]):
            node = heapq.heappop(waiting)[-1]
            row = yield from self._solve_node(node)
            if DEBUG:
                print("node", len(node.branches), node.proof.ticks / self._ticks.factor, self.bound, self.best.value, len(self._work.master.paths), len(self._work.master.rows), f"{self._budget.clock.seconds:.1f}s", round((self._work.pricer._memories >= 0).sum() / len(self._shares),1),self._work.relaxation.resources, row and (row.members[:3],row.entries))
            if row is not None:
                rows = (row._replace(is_upper=True), row._replace(entries=row.entries + 1))
                node.children = [TreeNode((*node.branches, one), node.proof) for one in rows]
                for child in node.children:
                    heapq.heappush(waiting, (node.proof.ticks, next(numbers), child))

    def _solve_node(self, node: TreeNode) -> Generator[None, None, EntryRow | None]:
        """Raise its bound, and return the row to branch on, unless there is no need."""
        work, master = self._work, self._work.master
        work.forget_paths()
        rows = dict.fromkeys([*node.proof.rows, *node.branches])
        master.keep_rows(np.array([row in rows for row in master.rows], dtype=bool))
        master.add_rows([row for row in rows if row not in master.rows])
        for rounds in count():
            self._limit_trips()
            if not (yield from self._generate_paths(node)):
                break
            used = work.used_paths(1e-6)
            if self.best.offer(tuple(map(work.trip, work.used_paths(0.5)))):
                continue
            row = fractional_row(master.flows(), self._proximity, work.grown_sets())
            if work.add_resources(used):
                continue
            if row is not None and rounds >= (NODE_ROUNDS if node.branches else ROOT_ROUNDS):
                return row
            has_cuts = work.add_cuts()
            may_remember = row is None or (self._exact_steps < CHEAP_PRICING and not (has_cuts and CUTSFIRST))
            if not ((may_remember and work.add_memories(used, MOST_REMEMBERED if row is None else work.pricer.longest_memory + 1)) or has_cuts):
                return row
        return None

    def _generate_paths(self, node: TreeNode) -> Generator[None, None, bool]:
        """Solve the master with the paths that it needs, and say whether the node is still open.

        Paths are priced at duals between the master's and the best that are proved (Wentges, 1997),
        and no farther out than it takes to close the node. Once the master shows that it cannot be
        closed, a few more rounds are enough to tell what to branch on.
        """
        master, rounds, is_stuck = self._work.master, 0, False
        while self._is_open(node.proof.ticks):
            while (outcome := master.solve(self._pace.meter)) is Outcome.PAUSED:
                yield
            if outcome is not Outcome.OPTIMAL:
                return False
            proof, value = node.proof, master.value * master.unit
            rows = (proof.rows.get(row, 0) for row in master.rows)
            centre = np.array([*proof.stops, *proof.kinds, *rows]) / master.unit
            rounds += self._is_open(int(value))
            part = (self._enough() - proof.ticks) / max(value - proof.ticks, 1)
            part = 1 if is_stuck else min(1.05 * part, 1 if part < 1 else SMOOTH)
            is_last = rounds > (LASTROUND if node.branches else 100)
            for effort in EFFORTS[is_last:]:
                added, _ = yield from self._price(node, centre + part * (master.duals - centre), effort)
                if added:
                    break
            if is_last or (not added and part == 1):
                break
            is_stuck = not added
        return self._is_open(node.proof.ticks)


import os
DEBUG = os.environ.get("DEBUG")
