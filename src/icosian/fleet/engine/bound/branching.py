"""Branch, cut and price. A branch says how often a set of stops is entered.

All the stops together count the trips, and a single one says whether it is served. Two are entered
once if a leg joins them, and else twice: so if all pairs are whole, all legs are.
"""

import heapq
from collections.abc import Generator
from itertools import count
from typing import Any

import numpy as np

from icosian.core.arrays import Floats
from icosian.core.simplex import Outcome
from icosian.fleet.engine.bound.generation import ColumnGeneration
from icosian.fleet.engine.bound.master import EntryRow
from icosian.fleet.engine.bound.pricing import Effort
from icosian.fleet.engine.bound.proof import ProofTree, TreeNode
from icosian.fleet.model.relaxation import MOST_REMEMBERED

FRACTIONAL = 1e-4
CANDIDATES = 4  # of each sort, that are tried before one is chosen
ROOT_ROUNDS, NODE_ROUNDS = 20, 3  # of tightening, before a node is split
ROOT_PRICINGS, NODE_PRICINGS = 100, 8  # once it is clear that the node cannot be closed
EFFORTS = (Effort.ROUGH, Effort.ALL_LABELS, Effort.EXACT)  # in turn, until one finds a path
SMOOTHING = 0.7  # How far the duals for pricing lie towards the master's, at most.
CHEAP_PRICING = 200_000  # While exact pricing takes fewer steps, memories grow.


class BranchAndPrice:
    def __init__(self, work: ColumnGeneration, proof: ProofTree, proximity: Floats) -> None:
        self._work, self._master, self._proof = work, work.master, proof
        self._apart = np.minimum(proximity, proximity.T).clip(max=1e100)
        self._exact_steps, work.pricer.prunes = 0, True

    def run(self) -> Generator[None]:
        """Take the open node of least bound, and split it, until none is open."""
        numbers, proof = count(), self._proof
        waiting = [(proof.root.ticks, next(numbers), proof.root)]
        while waiting and waiting[0][0] < proof.enough:
            node = heapq.heappop(waiting)[-1]
            if rows := (yield from self._solve(node)):
                node.children = [
                    TreeNode((*node.branches, row), node.duals) for row in self._strongest(rows)
                ]
                for child in node.children:
                    heapq.heappush(waiting, (node.duals.ticks, next(numbers), child))

    def _solve(self, node: TreeNode) -> Generator[None, None, list[EntryRow]]:
        """Raise its bound, and return the rows that it could be split by, if it has to be."""
        work, master, proof = self._work, self._master, self._proof
        work.forget_paths()
        rows = dict.fromkeys([*node.duals.rows, *node.branches])
        master.keep_rows(np.array([row in rows for row in master.rows], dtype=bool))
        master.add_rows([row for row in rows if row not in master.rows])
        proof.limit_trips(work)
        for rounds in count():
            if not (yield from self._generate_paths(node)):
                break
            used = work.used_paths(1e-6)
            plan = tuple(map(work.trip, work.used_paths(0.5)))
            if proof.best.offer(plan) | proof.limit_trips(work) or work.add_resources(used):
                continue
            splits = self._fractional_rows()
            if splits and rounds >= (NODE_ROUNDS if node.branches else ROOT_ROUNDS):
                return splits
            if work.add_cuts():
                continue
            memory = work.pricer.longest_memory + 1 if splits else MOST_REMEMBERED
            is_affordable = not splits or self._exact_steps < CHEAP_PRICING
            if not (is_affordable and work.add_memories(used, min(memory, MOST_REMEMBERED))):
                return splits
        return []

    def _generate_paths(self, node: TreeNode) -> Generator[None, None, bool]:
        """Solve the master with the paths that it needs, and say whether the node is still open.

        Paths are priced at duals between the master's and the best that are proved (Wentges, 1997),
        and no farther out than it takes to close the node. Once the master shows that it cannot be
        closed, a few more rounds are enough to tell what to branch on.
        """
        work, master, proof = self._work, self._master, self._proof
        rounds, is_stuck, is_over = 0, False, False
        while node.duals.ticks < proof.enough:
            while (outcome := master.solve(work.pace.meter)) is Outcome.PAUSED:
                yield
            if outcome is not Outcome.OPTIMAL or is_over:
                return outcome is Outcome.OPTIMAL
            known, value = node.duals, master.value * master.unit
            rows = (known.rows.get(row, 0) for row in master.rows)
            centre = np.array([*known.stops, *known.kinds, *rows]) / master.unit
            part = (proof.enough - known.ticks) / max(value - known.ticks, 1)
            part = 1 if is_stuck else min(1.05 * part, 1 if part < 1 else SMOOTHING)
            duals = centre + part * (master.duals - centre)
            rounds += value < proof.enough
            is_over = rounds > (NODE_PRICINGS if node.branches else ROOT_PRICINGS)
            for effort in EFFORTS[-1:] if is_over else EFFORTS:
                before = work.pace.steps
                added, _ = yield from proof.price(work, node, duals, effort)
                if effort is Effort.EXACT:
                    self._exact_steps = work.pace.steps - before
                if added:
                    break
            is_stuck, is_over = not added, is_over or (not added and part == 1)
        return False

    def _fractional_rows(self) -> list[EntryRow]:
        """Sets that the mix enters a fractional number of times, with that number rounded down.

        It prefers those that lie far from the other stops, and pairs that lie far apart.
        """
        flows, size = self._master.flows(), self._master.size
        visits, ties = flows.sum(axis=0)[:size], (flows + flows.T)[:size, :size]
        usual = self._apart[ties > 0].mean() if ties.any() else 0
        found = {tuple(range(size)): flows[size].sum()}
        found |= {(stop,): visits[stop] for (stop,) in _best(_fraction(visits))}
        pairs = np.triu(visits[:, None] + visits - ties, 1)
        for pair in _best(_fraction(pairs) * (self._apart + usual + 1e-100)):
            found[pair] = pairs[pair]
        order, entries = self._work.grown_sets()
        nearest = np.minimum.accumulate(self._apart[order[:, :, None], order[:, None, :]], axis=1)
        is_outside = np.triu(np.ones(nearest.shape[1:], dtype=bool), 1)
        gaps = nearest.min(axis=2, where=is_outside, initial=1e100)[:, :-1]
        sets = {
            tuple(sorted(order[seed, : last + 1].tolist())): entries[seed, last]
            for seed, last in _best(_fraction(entries[:, :-1]) * (gaps + usual / 5), 5 * CANDIDATES)
        }
        found |= list(sets.items())[:CANDIDATES]
        return [EntryRow(one, int(times), True) for one, times in found.items() if _fraction(times)]

    def _strongest(self, rows: list[EntryRow]) -> tuple[EntryRow, EntryRow]:
        """The two sides of the row for which both raise the master's value most."""
        master, meter = self._master, self._work.pace.meter
        most = self._proof.enough / master.unit
        sides = [(row, EntryRow(row.members, row.entries + 1)) for row in rows]
        gains = master.values_with([row for pair in sides for row in pair], most, meter)
        gains = (gains.clip(max=most) - master.value).clip(min=1e-6).reshape(-1, 2)
        return sides[int(gains.prod(axis=1).argmax())]


def _fraction(entries: Any) -> Any:
    """The distance to the nearest whole number, or 0 if that may be rounding."""
    distance = np.abs(entries - np.round(entries))
    return distance * (distance > FRACTIONAL)


def _best(scores: Floats, most: int = CANDIDATES) -> list[tuple[int, ...]]:
    """The indices of the highest that are above 0."""
    count = min(most, np.count_nonzero(scores))
    flat = np.argsort(-scores, axis=None, kind="stable")[:count]
    return list(map(tuple, np.column_stack(np.unravel_index(flat, scores.shape)).tolist()))
