"""The master problem: a mix of paths that visits each stop once, and keeps to some further rows.

Its rows are the stops, then the kinds of vehicle, and then sets of stops, which the paths must
enter at least or at most so often. Any row may be broken at a price, which limits its dual: the
prize of an optional stop, or else one that no plan could afford.
"""

from collections.abc import Iterable, Sequence
from itertools import chain, compress
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack, vstack

from icosian.core.arrays import Flags, Floats, Integers
from icosian.core.meter import Meter
from icosian.core.simplex import Outcome, Simplex
from icosian.fleet.engine.bound.proximal import descend
from icosian.fleet.model.relaxation import Relaxation

STEPS_PER_ENTRY = 2
PROBE_ITERATIONS = 100


class Path(NamedTuple):
    """A column. Its `nodes` may repeat."""

    kind: int
    nodes: tuple[int, ...]


class EntryRow(NamedTuple):
    """A set of nodes that is entered at least so many times or, if `is_upper`, at most."""

    members: tuple[int, ...]
    entries: int
    is_upper: bool = False


class Master:
    """Costs and duals are floats, in units of so many ticks."""

    def __init__(self, relaxation: Relaxation, unit: float, fine: float) -> None:
        self._relaxation, self.unit, self._fine = relaxation, unit, fine / unit
        self.size = size = relaxation.size
        self.first_set = size + len(relaxation.counts)  # the number of its row
        self.paths: list[Path] = []
        self.rows: list[EntryRow] = []
        self.members = np.zeros((size + 1, 0), dtype=bool)  # for each node, the sets that it is in
        self.costs, self.weights = np.zeros(0), np.zeros(0)
        self.entries = csr_array((0, self.first_set))  # a row for each path
        self.duals, self.value = np.zeros(self.first_set), 0.0
        self._known: set[Path] = set()
        self._simplex: Simplex | None = None

    def add_paths(self, paths: Iterable[Path]) -> int:
        """Add those that are new, and return how many they are."""
        new = [path for path in dict.fromkeys(paths) if path not in self._known]
        if not new:
            return 0
        tails, heads, starts = self.legs(new)
        costs = self._path_costs(new)
        row_of = np.repeat(np.arange(len(new)), np.diff(starts))
        kinds = np.array([path.kind for path in new])
        columns = np.where(heads < self.size, heads, self.size + kinds[row_of])
        block = np.zeros((len(new), len(self.duals)))
        np.add.at(block, (row_of, columns), 1)
        block[:, self.first_set :] = _entering(self.members, tails, heads, starts)
        entries = csr_array(block)
        self.entries = vstack([self.entries, entries], format="csr")
        self.costs = np.append(self.costs, costs)
        self.weights = np.append(self.weights, np.zeros(len(new)))
        self.paths += new
        self._known.update(new)
        if self._simplex:
            self._simplex.add_columns(costs, 0 * costs, np.full(len(new), np.inf), entries)
        return len(new)

    def keep_paths(self, is_kept: Flags) -> None:
        if not is_kept.all():
            self._known.difference_update(compress(self.paths, (~is_kept).tolist()))
            self.paths = list(compress(self.paths, is_kept.tolist()))
            self.costs, self.weights = self.costs[is_kept], self.weights[is_kept]
            self.entries, self._simplex = self.entries[is_kept], None

    def add_rows(self, rows: Sequence[EntryRow]) -> None:
        if not rows:
            return
        members = self._members(rows)
        entering = csr_array(_entering(members, *self.legs(self.paths)))
        self.entries = hstack([self.entries, entering], format="csr")
        self.members = np.hstack([self.members, members])
        self.duals = np.append(self.duals, np.zeros(len(rows)))
        self.rows += rows
        self._simplex = None

    def _members(self, rows: Sequence[EntryRow]) -> Flags:
        members = np.zeros((self.size + 1, len(rows)), dtype=bool)
        for number, row in enumerate(rows):
            members[list(row.members), number] = True
        return members

    def keep_rows(self, is_kept: Flags) -> None:
        if not is_kept.all():
            self.rows = list(compress(self.rows, is_kept.tolist()))
            self.members = self.members[:, is_kept]
            is_kept = np.append(np.ones(self.first_set, dtype=bool), is_kept)
            self.entries, self.duals = self.entries[:, is_kept], self.duals[is_kept]
            self._simplex = None

    def legs(self, paths: Sequence[Path]) -> tuple[Integers, Integers, Integers]:
        """The tails and heads of the paths' legs, and where those of each path start."""
        depot = (self.size,)
        heads = np.fromiter(chain.from_iterable(path.nodes + depot for path in paths), np.int64)
        return np.roll(heads, 1), heads, np.append(0, np.flatnonzero(heads == self.size) + 1)

    def _path_costs(self, paths: Sequence[Path]) -> Floats:
        costs, kinds = np.zeros(len(paths)), np.array([path.kind for path in paths])
        for kind in np.unique(kinds).tolist():
            tails, heads, starts = self.legs([path for path in paths if path.kind == kind])
            legs = self._relaxation.network(kind).costs[tails, heads]
            costs[kinds == kind] = np.add.reduceat(legs / self.unit, starts[:-1])
        return costs

    def sides(self) -> Floats:
        counts = [*self._relaxation.counts, *(row.entries for row in self.rows)]
        return np.append(np.ones(self.size), counts)

    def _dual_limits(self) -> tuple[Floats, Floats]:
        is_upper = [True] * len(self._relaxation.counts) + [row.is_upper for row in self.rows]
        least = np.append(np.full(self.size, -self._fine), -self._fine * np.array(is_upper))
        prizes = np.minimum(self._relaxation.ticks.prizes / self.unit, self._fine)
        return least, np.append(prizes, least[self.size :] + self._fine)

    def reduced_costs(self) -> Floats:
        reduced: Floats = self.costs - self.entries @ self.duals
        return reduced

    def flows(self) -> Floats:
        """How much of the mix goes from each node to each."""
        used = np.flatnonzero(self.weights > 1e-7)
        tails, heads, starts = self.legs([self.paths[path] for path in used.tolist()])
        weights, side = np.repeat(self.weights[used], np.diff(starts)), self.size + 1
        flows = np.zeros((side, side))
        np.add.at(flows, (tails, heads), weights)
        return flows

    def step(self, stride: float, sweeps: int, meter: Meter) -> None:
        """Move the duals by one step of the proximal point method."""
        sides = self.sides()
        strides = stride / np.maximum(sides, 1)
        unclipped = self.duals + strides * (sides - self.weights @ self.entries)
        entries = self.entries
        entries.indptr, entries.indices = (
            part.astype(np.int32, copy=False) for part in (entries.indptr, entries.indices)
        )
        self.duals = descend(
            entries,
            self.costs,
            self.weights,
            unclipped,
            strides,
            *self._dual_limits(),
            sweeps,
            meter,
        )
        meter.add(STEPS_PER_ENTRY * entries.nnz)

    def solve(self, meter: Meter) -> Outcome:
        """Find the best mix of the paths at hand by the simplex method, and its duals."""
        count, (least, most) = len(self.duals), self._dual_limits()
        is_warm = self._simplex is not None
        if self._simplex is None:
            self._simplex = Simplex()
            self._simplex.add_rows(csr_array((count, 0)), self.sides(), self.sides())
            slacks = [diags_array(np.full(count, sign)) for sign in (1.0, -1.0)]
            costs = np.concatenate([most, -least, self.costs])
            entries = vstack([*slacks, self.entries], format="csr")
            self._simplex.add_columns(costs, 0 * costs, np.full(len(costs), np.inf), entries)
        outcome = self._simplex.solve(meter, primal=is_warm)
        if outcome is Outcome.OPTIMAL and (duals := self._simplex.duals()) is not None:
            self.duals, self.weights = duals.clip(least, most), self._simplex.values()[2 * count :]
            self.value = self._simplex.objective
        return outcome

    def values_with(self, rows: Sequence[EntryRow], enough: float, meter: Meter) -> Floats:
        """For the solved master with each of these rows: about its value, with no new paths."""
        assert self._simplex is not None
        simplex, values, count = self._simplex, [], len(self.duals)
        basis, is_new = simplex.save_basis(), np.arange(count + 1) == count
        entering = _entering(self._members(rows), *self.legs(self.paths))
        for row, entries in zip(rows, np.pad(entering.T, ((0, 0), (2 * count, 0))), strict=True):
            limits = [[-np.inf], [row.entries]] if row.is_upper else [[row.entries], [np.inf]]
            simplex.add_rows(csr_array(entries[None]), *np.array(limits))
            outcome = simplex.solve(meter, iterations=PROBE_ITERATIONS, enough=enough)
            values.append(enough if outcome is Outcome.INFEASIBLE else simplex.objective)
            simplex.drop_rows(is_new)
            simplex.load_basis(basis)
        return np.array(values)


def _entering(members: Flags, tails: Integers, heads: Integers, starts: Integers) -> Floats:
    """How often each path enters each set."""
    if len(starts) == 1:
        return np.zeros((0, members.shape[1]))
    entries = np.add.reduceat(members[heads] > members[tails], starts[:-1], dtype=np.int16)
    return np.asarray(entries, dtype=np.float64)
