"""Branch and cut (Padberg and Rinaldi, 1991), taking the subproblem with the lowest bound first."""

import heapq
import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from icosian.core.arrays import Floats, Indices, Integers
from icosian.core.meter import Meter
from icosian.core.simplex import Outcome
from icosian.tours.engine.proof.cuts import TourSeparator
from icosian.tours.engine.proof.cuts.pool import TourCutPool
from icosian.tours.engine.proof.cuts.support import SupportGraph
from icosian.tours.engine.proof.edges import Fixed, RemainingEdges, TourDuals
from icosian.tours.engine.proof.relaxation import OLDEST_EDGE, CoreLp, LpSnapshot
from icosian.tours.engine.proof.warm_start import WarmStart
from icosian.tours.engine.search.fragments import TourFragments
from icosian.tours.engine.space.kdtree import SiteSpace

EPSILON = 1e-6
# Pairs of (rounds, part): cutting ends when that many rounds close less than that part of the gap.
ROOT_PATIENCE, BRANCH_PATIENCE = (6, 0.02), (2, 0.1)
# But cutting goes on while the edges outside the core hold the bound back by this part of the gap.
MOST_LAG = 0.02
# Edges are ruled out again once the root's gap has shrunk to this part.
NARROWER = 0.7
# Strong branching tries the KNOWN edges that did best in earlier trials, and FRESH edges that have
# had none, each for so many simplex ITERATIONS. Larger numbers make a smaller tree, but take longer
# at each branch.
KNOWN, FRESH = 3, 5
ITERATIONS = 50
NEARLY_TIGHT = 0.1  # A set of a warm start becomes a row if its slack there is below this.
# At the root of a warm start, edges come and go quickly. Pricing goes on after each round until it
# holds the bound back by less than the part WARM_LAG of the gap.
WARM_OLDEST_EDGE, WARM_LAG = 1, 0.05
# Its rounds add fewer cuts, and ties can hold the bound still for many of them. Branching gains
# nothing there either, so cutting goes on for longer.
WARM_PATIENCE = 20, 0.02


@dataclass(eq=False)
class TourSubproblem:
    """The tours that agree with `fixed`. `duals` prove `bound`, unless that is the parent's."""

    fixed: Fixed
    bound: int
    start: LpSnapshot | None = None
    duals: TourDuals | None = None
    edge: int = -1  # the edge that it branches on
    children: list["TourSubproblem"] = field(default_factory=list)  # without that edge, and with it


class TourBranchAndCut:
    """Seeks a tour that is shorter than `tour`. The tree is kept only `with_proof`.

    `core` has the edges that the linear program starts with, as rows of two sites. No edge costs
    less than the sum of its ends' `potentials`. A warm `start` gives the first cuts.
    """

    def __init__(
        self,
        space: SiteSpace,
        tour: Indices,
        core: Indices,
        potentials: Integers,
        meter: Meter,
        *,
        with_proof: bool,
        start: WarmStart | None = None,
    ) -> None:
        self.finished = False
        self.better_tour: Indices | None = None  # if the last step found one
        self.pool = TourCutPool(space.size)
        self.edges = RemainingEdges(space, tour, self.pool, meter)
        self.root = TourSubproblem({}, 0)
        # The duals that have ruled out edges, each with the bound that it gives.
        self.narrowings: list[tuple[int, TourDuals]] = []
        self._space, self._with_proof = space, with_proof
        self._length = space.length(tour)
        resolution = self._length + 1 - self._cutoff
        self._program = CoreLp(
            self.edges, self.pool, potentials[tour], self._length, resolution, meter
        )
        stops = np.argsort(tour).astype(np.int32)
        self._program.add_edges(np.unique(self.edges.joining(*stops[core].T)))
        self._is_warm = start is not None
        if start is not None:
            cuts = np.unique(self.pool.add_sets(stops[sites] for sites in start.sets))
            tails, heads = stops[start.edges].T.copy()
            graph = SupportGraph(space.size, tails, heads, start.values)
            self._program.add_cuts(cuts[self.pool.slacks(cuts, graph, meter) < NEARLY_TIGHT])
        self._separator = TourSeparator(self.pool, meter, is_warm=self._is_warm)
        self._current = self.root
        self._open: list[tuple[int, int, TourSubproblem]] = []
        self._narrowed_gap = math.inf
        self._steps = self._run()

    @property
    def bound(self) -> int:
        return min(self._cutoff, self._current.bound, *(entry[0] for entry in self._open[:1]))

    def step(self, length: int) -> None:
        """Take one short step. `length` is that of the best tour known."""
        self._length, self.better_tour = min(self._length, length), None
        for _ in self._steps:
            return
        self.finished = True

    @property
    def _cutoff(self) -> int:
        return self._space.costs.cutoff(self._length)

    def _run(self) -> Iterator[None]:
        chooser, numbers = BranchingEdgeChooser(self._program, self.edges), count()
        while True:
            subproblem = self._current
            values = (yield from self._cut(subproblem)) if self._enter(subproblem) else None
            if subproblem.bound < self._cutoff:
                if values is None or not self._program.are_free.any():
                    return  # Time is up or HiGHS has failed, so this bound is the last.
                start = self._program.save()
                subproblem.edge = yield from chooser.choose(values, self._cutoff)
                for is_used in (False, True):
                    fixed = {**subproblem.fixed, subproblem.edge: is_used}
                    child = TourSubproblem(fixed, subproblem.bound, start)
                    heapq.heappush(self._open, (subproblem.bound, -next(numbers), child))
                    if self._with_proof:
                        subproblem.children.append(child)
            if not self._open or self._open[0][0] >= self._cutoff:
                self._current = TourSubproblem({}, self._cutoff)
                return
            self._current = heapq.heappop(self._open)[2]

    def _enter(self, subproblem: TourSubproblem) -> bool:
        """Set up the subproblem's program. False if it needs an edge that has been ruled out."""
        self._narrow()
        used = [edge for edge, is_used in subproblem.fixed.items() if is_used]
        if not self.edges.are_left(np.array(used, dtype=np.int64)).all():
            subproblem.bound, subproblem.duals = self._cutoff, self.root.duals
            return False
        if subproblem.start is not None:
            self._program.load(subproblem.start)
        subproblem.start = None
        self._program.fix(subproblem.fixed)
        return True

    def _cut(self, subproblem: TourSubproblem) -> Generator[None, None, Floats | None]:
        """Add edges and cuts until that gains little. Returns the solution to branch on, if any."""
        program = self._program
        root_patience = WARM_PATIENCE if self._is_warm else ROOT_PATIENCE
        rounds, least_gain = root_patience if subproblem is self.root else BRANCH_PATIENCE
        is_warm = self._is_warm and subproblem is self.root
        objectives: list[float] = []
        while solved := (yield from self._solve(subproblem)):
            binding, wanted = solved
            values = program.values()
            if np.abs(values - np.rint(values)).max() < EPSILON:
                self._offer(program.edges[values > 0.5])
            if subproblem.bound >= self._cutoff:
                break
            objectives.append(objective := program.objective)
            gap = self._cutoff - objective
            is_slow = (
                len(objectives) > rounds and objective - objectives[-1 - rounds] < least_gain * gap
            )
            is_priced = not len(wanted) or objective - subproblem.bound <= MOST_LAG * gap
            graph = program.support(values)
            # Along lines and among clusters, subtours merge for many rounds before anything gains.
            if is_slow and is_priced and not len(self._separator.subtours(graph)):
                return values
            cuts = self._separator.find(graph, binding)
            cuts = cuts[~np.isin(cuts, program.cuts)]
            yield
            if not len(cuts) and not len(wanted):
                return values
            program.age(values, WARM_OLDEST_EDGE if is_warm else OLDEST_EDGE)
            if subproblem is self.root and self._narrow():
                program.fix(subproblem.fixed)
            added = program.add_edges(wanted[self.edges.are_left(wanted)])
            if added and is_warm:
                yield from self._complete_core()
            program.add_cuts(cuts)
        return None

    def _complete_core(self) -> Iterator[None]:
        """Solve the root again with its new edges, and add more until its duals prove its value.

        Where many edges tie, new cuts move the duals so far that they prove nothing. The primal
        method mends that in a few iterations, where the dual one would nearly start again.
        """
        program, root = self._program, self.root
        while (yield from program.solve(math.inf, primal=True)) is Outcome.OPTIMAL:
            duals = program.duals(ray=False)
            if duals is None or (priced := self.edges.price(duals, root.fixed)) is None:
                return
            if priced.bound > root.bound:
                root.bound, root.duals = priced.bound, duals
            lag, gap = program.objective - priced.bound, self._cutoff - program.objective
            if lag <= WARM_LAG * gap or not program.add_edges(priced.wanted):
                return

    def _solve(
        self, subproblem: TourSubproblem
    ) -> Generator[None, None, tuple[Indices, Integers] | None]:
        """Solve the program, and raise the subproblem's bound with its duals.

        Returns the cuts that bind and the edges that the core lacks, or None if the subproblem is
        finished.
        """
        program, may_stop = self._program, True
        while True:
            outcome = yield from program.solve(self._cutoff if may_stop else math.inf)
            duals = program.duals(ray=outcome is Outcome.INFEASIBLE)
            if duals is None or (priced := self.edges.price(duals, subproblem.fixed)) is None:
                return None
            bound = priced.bound
            if duals.is_ray:
                bound = self._cutoff if bound > 0 else 0
            if bound > subproblem.bound:
                subproblem.bound, subproblem.duals = bound, duals
            if subproblem.bound >= self._cutoff:
                return None
            if outcome is Outcome.OPTIMAL:
                return duals.cuts, priced.wanted[~np.isin(priced.wanted, program.edges)]
            if not program.add_edges(priced.wanted):
                if outcome is not Outcome.ABOVE:
                    return None
                may_stop = False  # It stopped too soon, by a rounding error.

    def _narrow(self) -> bool:
        """Rule out edges by their reduced costs at the root, and say whether that was done.

        It is done only if the gap has shrunk enough, and few enough edges remain to be listed.
        """
        root, gap = self.root, self._cutoff - self.root.bound
        if root.duals is None or gap > NARROWER * self._narrowed_gap:
            return False
        self._narrowed_gap = gap
        if is_narrowed := self.edges.narrow(root.duals, gap):
            self.narrowings.append((root.bound, root.duals))
        return is_narrowed

    def _offer(self, edges: Integers) -> None:
        """Keep the edges of an integer solution if they are one tour, and a shorter one."""
        fragments = TourFragments(self.edges.size)
        fragments.join(*self.edges.ends(edges))
        if fragments.count == 1:
            tour = self.edges.sites[fragments.order()]
            if (length := self._space.length(tour)) < self._length:
                self.better_tour, self._length = tour, length


class BranchingEdgeChooser:
    """Strong branching: it tries a few edges both ways, to find which lifts both bounds most."""

    def __init__(self, program: CoreLp, edges: RemainingEdges) -> None:
        self._program, self._edges = program, edges
        self._scores: dict[int, float] = {}  # of each edge's last trial

    def choose(self, values: Floats, cutoff: int) -> Generator[None, None, int]:
        """The edge to branch on. The program must have just been solved, with these values."""
        program, scores = self._program, self._scores
        edges, splits = program.edges.tolist(), np.minimum(values, 1 - values)
        columns = np.flatnonzero(program.are_free & (splits > EPSILON))
        if not len(columns):  # It is a tour, and only rounding keeps the bound below its length.
            return int(edges[np.argmax(program.are_free * (1 + values))])
        promise = splits[columns] * np.sqrt(1.0 + self._edges.costs(program.edges[columns]))
        ranked = columns[np.argsort(-promise)].tolist()
        known = [column for column in ranked if edges[column] in scores and splits[column] > 0.1]
        known.sort(key=lambda column: -scores[edges[column]])
        fresh = [column for column in ranked if edges[column] not in scores]
        tried = known[:KNOWN] + fresh[:FRESH] or ranked[:1]

        base = program.objective
        least = 1e-4 * max(cutoff - base, 1)
        for column in tried:
            down, up = (program.probe(column, value, ITERATIONS, cutoff) for value in (0.0, 1.0))
            scores[edges[column]] = max(down - base, least) * max(up - base, least)
            yield
        return int(max((edges[column] for column in tried), key=scores.__getitem__))
