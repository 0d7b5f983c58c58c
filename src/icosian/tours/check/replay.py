"""Checking a proof that no tour is shorter than a bound. docs/proofs.md gives the argument.

It trusts only the costs of `SymmetricTsp` and arithmetic on integers. NumPy's integers may wrap
around in a partial sum, which does no harm as long as each result fits in 64 bits. `_ProofDuals`
refuses weights that are too large for that.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from icosian.core.arrays import Integers
from icosian.core.errors import CheckError
from icosian.places.metrics import TRUE_METRICS
from icosian.tours.model import PROOF_MARGIN, ProofLine, SymmetricTsp

MAX_COST = 2**60
PAIRS_AT_ONCE = 2**16
LISTED_AT_ONCE = 2**11

Set = list[int]  # where its runs of sites begin and end
Choice = tuple[int, bool]  # an edge, and whether the tour uses it
Edges = tuple[Integers, Integers, Integers]  # tails, heads and costs


def proved_bound(tsp: SymmetricTsp, proof: Iterable[ProofLine]) -> float:
    """The length below which the proof rules out all cycles. Raises `CheckError` if it is wrong."""
    lines = iter(proof)
    head = next(lines)
    is_ours = (head.get("problem"), head.get("input")) == ("tour", tsp.places.digest)
    _require(is_ours, "it is for another input")
    replay = _ProofReplay(tsp, head)
    if replay.size <= 3:  # There is only one tour, so that is the bound.
        _require(replay.target == 0 and next(lines, None) is None, "so few sites need no steps")
        length = tsp.length(replay.order)
        return length if tsp.whole else length * (1 - replay.margin)
    for number, line in enumerate(lines, 2):
        try:
            replay.take(line)
        except CheckError as error:
            raise CheckError(f"{error} (line {number})") from None
    _require(not replay.cases, "it ends before every case is covered")
    bound = min(replay.target / Fraction(replay.scale), Fraction(1e300))
    return math.ceil(bound) if tsp.whole else float(bound)


class _ProofReplay:
    """Shows that no tour through the nodes in `order` has integer costs below `target`."""

    def __init__(self, tsp: SymmetricTsp, head: ProofLine) -> None:
        self.tsp = tsp
        self.order = np.array(_whole(head.get("order"), 0, tsp.size - 1), dtype=np.int32)
        self.size = len(self.order)
        _require(0 < self.size == len(set(self.order.tolist())), "its order repeats a place")
        # With the triangle inequality, leaving places out never lengthens a tour.
        may_skip = tsp.metric in TRUE_METRICS and np.isin(tsp.special, self.order).all()
        _require(may_skip or self.size == tsp.size, "its order leaves out a place")
        sites = np.zeros(tsp.size, dtype=np.int64)
        sites[self.order] = np.arange(self.size)
        self.pins = {min(ends) * self.size + max(ends) for ends in sites[tsp.pins].tolist()}
        (self.target,) = _whole([head.get("bound")], 0, MAX_COST)
        self.scale, self.margin = _number(head.get("scale")), _number(head.get("margin"))
        _require(self.scale >= 2.0**-1000, "its scale is too small")
        if tsp.whole:  # Only a power of two multiplies them exactly.
            _require(math.frexp(self.scale)[0] == 0.5, "its scale is no power of two")
        _require(self.margin == 0 if tsp.whole else PROOF_MARGIN <= self.margin < 1, "bad margin")
        self.cuts: list[list[Set]] = []
        self.listed: Edges | None = None  # the edges that such a tour could use; None for all
        # Each case says of some edges whether the tour uses them. Together they cover all tours. A
        # case is stored as how many of the current `choices` it keeps, and the choices that it
        # adds.
        self.cases: list[tuple[int, list[Choice]]] = [(0, [])] if self.target else []
        self.choices: list[Choice] = []

    def take(self, line: ProofLine) -> None:
        step = line.get("step")
        if step == "cut":
            self.cuts.append(_valid_cut(line.get("sets"), self.size))
            return
        _require(self.cases, "it goes on after its last case")
        kept, added = self.cases.pop()
        self.choices[kept:] = added
        if step == "branch":
            ends = _whole(line.get("edge"), 0, self.size - 1)
            _require(len(ends) == 2 and ends[0] < ends[1], "an edge needs two rising sites")
            edge = ends[0] * self.size + ends[1]
            self.cases += [(len(self.choices), [(edge, is_used)]) for is_used in (True, False)]
        elif step == "narrow":
            _require(not self.choices, "it narrows after a branch")
            self._narrow(_ProofDuals(line, self.cuts, self.size), line.get("bound"))
            self.cases.append((0, []))
        else:
            _require(step in ("bound", "empty"), "it has an unknown step")
            # If the bound is above 0 when all costs are 0, the case has no tour at all.
            factor, needed = (1, self.target) if step == "bound" else (0, 1)
            bound = self._bound(_ProofDuals(line, self.cuts, self.size), dict(self.choices), factor)
            _require(bound >= needed, "the duals of a case fall short of the bound")

    def _bound(self, duals: "_ProofDuals", case: dict[int, bool], factor: int) -> float:
        """The lower bound that the duals give for a case, with all costs multiplied by `factor`.

        An edge adds its reduced cost if the case must use it, or if the case may use it and that
        cost is negative.
        """
        used = list(self.pins | {edge for edge in case if case[edge]})
        bound, seen = duals.objective, 0
        for tails, heads, costs in self._edges():
            reduced, edges = factor * costs - duals.paid(tails, heads), tails * self.size + heads
            is_used, is_free = np.isin(edges, used), ~np.isin(edges, list(case))
            bound += sum(reduced[is_used | is_free & (reduced < 0)].tolist())
            seen += int(is_used.sum())
        return bound if seen == len(used) else math.inf  # It needs an edge that is ruled out.

    def _narrow(self, duals: "_ProofDuals", claim: object) -> None:
        """Rule out the edges that no tour below the target can use.

        A tour costs at least the duals' bound plus the reduced cost of any one of its edges, other
        than a pin.
        """
        (claimed,) = _whole([claim], 0, MAX_COST)
        bound, kept = duals.objective, [np.zeros((3, 0), dtype=np.int64)]
        for tails, heads, costs in self._edges():
            reduced = costs - duals.paid(tails, heads)
            is_pin = np.isin(tails * self.size + heads, list(self.pins))
            bound += sum(reduced[is_pin | (reduced < 0)].tolist())
            stays = is_pin | (reduced < self.target - claimed)
            kept.append(np.array([tails[stays], heads[stays], costs[stays]]))
        _require(bound >= claimed, "the duals that narrow it fall short of their bound")
        tails, heads, costs = np.hstack(kept)
        self.listed = tails, heads, costs

    def _edges(self) -> Iterator[Edges]:
        if self.listed is not None:
            for start in range(0, len(self.listed[0]), LISTED_AT_ONCE):
                tails, heads, costs = (part[start : start + LISTED_AT_ONCE] for part in self.listed)
                yield tails, heads, costs
            return
        sites, rows = np.arange(self.size), max(PAIRS_AT_ONCE // self.size, 16)
        for start in range(0, self.size - 1, rows):
            tails, heads = np.nonzero(sites[start : start + rows, None] < sites)
            tails += start
            lengths = self.tsp.costs(self.order[tails], self.order[heads])
            with np.errstate(over="ignore"):
                scaled = np.minimum(lengths * (self.scale * (1 - self.margin)), MAX_COST)
            yield tails, heads, scaled.astype(np.int64)  # rounded down


class _ProofDuals:
    """Weights on sites and cuts. Every tour pays at least `objective` of them along its edges."""

    def __init__(self, line: ProofLine, cuts: list[list[Set]], size: int) -> None:
        sites = _whole(line.get("sites"), -MAX_COST, MAX_COST)
        numbers = _whole(line.get("cuts"), 0, len(cuts) - 1)
        weights = _whole(line.get("weights"), 0, MAX_COST)
        _require(len(sites) == size and len(numbers) == len(weights), "its duals do not line up")
        totals = Counter[int]()  # A cut that is named many times takes up room only once.
        for number, weight in zip(numbers, weights, strict=True):
            totals[number] += weight
        self.objective = 2 * sum(sites)
        sets: list[Set] = []
        set_weights: list[int] = []
        for number, weight in totals.items():
            teeth = len(cuts[number]) - 1
            self.objective += weight * (3 * teeth + 1 if teeth else 2)
            sets += cuts[number]
            set_weights += [weight] * len(cuts[number])
        _require(2 * max(map(abs, sites)) + sum(set_weights) <= 2**62, "its duals are too large")

        # There is a row for each set, with 1 where a run begins and -1 where it ends. Summed from
        # the left, that row is 1 on the set's sites. So the sum of `corners` up to row a and column
        # b is the weight of the sets that hold both a and b.
        ends = np.array([end for runs in sets for end in runs], dtype=np.int64)
        starts, shape = np.cumsum([0, *map(len, sets)]), (len(sets), size + 1)
        signs = 1 - 2 * (np.arange(len(ends)) % 2)
        weighted = signs * np.repeat(np.array(set_weights, dtype=np.int64), np.diff(starts))
        steps = csr_array((weighted, ends, starts), shape=shape)
        self._corners = (csr_array((signs, ends, starts), shape=shape).T @ steps).tocsr()
        self._loads: Integers = np.array(sites) + np.cumsum(steps.sum(axis=0))[:size]

    def paid(self, tails: Integers, heads: Integers) -> Integers:
        """The weights of each edge's ends, and of the sets that it leaves. Tails must rise."""
        corners = self._corners[: tails[-1] + 1].tocoo()
        rows, columns = (_ranks(sites, self._corners.shape[0]) for sites in (tails, heads))
        shared = np.zeros((rows[-1] + 1, columns[-1] + 1), dtype=np.int64)
        np.add.at(shared, (rows[corners.row], columns[corners.col]), corners.data)
        shared = shared.cumsum(axis=0).cumsum(axis=1)
        both: Integers = shared[rows[tails], columns[heads]]
        return self._loads[tails] + self._loads[heads] - 2 * both


def _ranks(sites: Integers, size: int) -> Integers:
    """For each number below `size`, how many different `sites` lie below it."""
    is_after = np.zeros(size, dtype=np.int64)
    is_after[sites + 1] = 1
    return np.cumsum(is_after)


def _valid_cut(sets: Any, size: int) -> list[Set]:
    """One proper subset, or a handle and an odd number of disjoint teeth that straddle it."""
    _require(isinstance(sets, list) and sets, "a cut has no sets")
    masks = []  # A set's sites, as the bits of an integer.
    for runs in sets:
        is_rising = all(a < b for a, b in pairwise(_whole(runs, 0, size)))
        _require(is_rising and len(runs) % 2 == 0, "a set needs pairs of rising numbers")
        masks.append(sum((1 << runs[at + 1]) - (1 << runs[at]) for at in range(0, len(runs), 2)))
    handle, *teeth = masks
    _require(0 < handle < (1 << size) - 1, "a cut has all sites on one side")
    _require(not teeth or (len(teeth) >= 3 and len(teeth) % 2), "a comb needs 3, 5, 7... teeth")
    taken = 0
    for tooth in teeth:
        _require(not tooth & taken, "two teeth of a comb meet")
        _require(tooth & handle and tooth & ~handle, "a tooth lies on one side of its handle")
        taken |= tooth
    return list(sets)


def _whole(numbers: Any, least: int, most: int) -> list[int]:
    is_whole = isinstance(numbers, list) and set(map(type, numbers)) <= {int}
    is_inside = (
        is_whole and least <= min(numbers, default=least) and max(numbers, default=most) <= most
    )
    _require(is_inside, f"it needs whole numbers from {least} to {most}")
    return list(numbers)


def _number(number: Any) -> float:
    _require(type(number) in (int, float) and 0 <= number < 1e308, "it needs a scale and a margin")
    return float(number)


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise CheckError(f"the proof is wrong: {fault}")
