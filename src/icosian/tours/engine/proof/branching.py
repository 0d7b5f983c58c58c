"""Branch and cut (Padberg and Rinaldi, 1991), taking the node with the lowest bound first."""

import heapq
import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from icosian.core.arrays import Floats, Indices, Integers
from icosian.core.meter import Meter
from icosian.core.simplex import Outcome
from icosian.tours.engine.proof.cuts.pool import Pool
from icosian.tours.engine.proof.cuts.separate import Separator
from icosian.tours.engine.proof.edges import Duals, Edges, Fixed
from icosian.tours.engine.proof.relaxation import Relaxation, Snapshot
from icosian.tours.engine.proof.strong import EdgeChooser
from icosian.tours.engine.search.fragments import Fragments
from icosian.tours.engine.space.kdtree import Space

NOTHING = 1e-6
# Cutting ends when this many rounds have closed less than this part of the gap.
ROOT_PATIENCE, NODE_PATIENCE = (6, 0.02), (2, 0.1)
# But not while the edges outside the core hold the bound back by this part of the gap.
MOST_LAG = 0.02
# Edges are ruled out again once the root's gap has shrunk to this part.
NARROWER = 0.7


@dataclass(eq=False)
class Node:
    """The tours that agree with `fixed`. `duals` prove `bound`, unless that is the parent's."""

    fixed: Fixed
    bound: int
    start: Snapshot | None = None
    duals: Duals | None = None
    edge: int = -1
    children: list["Node"] = field(default_factory=list)  # without that edge, and with it


class BranchAndCut:
    """Seeks a tour that is shorter than `tour`. The tree is kept only if it `records`.

    `core` has the first columns, as rows of two sites. No edge costs less than its ends' `tolls`.
    """

    def __init__(
        self,
        space: Space,
        tour: Indices,
        core: Indices,
        tolls: Integers,
        meter: Meter,
        *,
        records: bool,
    ) -> None:
        self.finished = False
        self.better_tour: Indices | None = None  # if the last step found one
        self.pool = Pool(space.size)
        self.edges = Edges(space, tour, self.pool, meter)
        self.root = Node({}, 0)
        self.narrowings: list[tuple[int, Duals]] = []  # the duals that ruled edges out, with bounds
        self._space, self._records = space, records
        self._length = space.length(tour)
        grain = self._length + 1 - self._cutoff
        self._program = Relaxation(self.edges, self.pool, tolls[tour], self._length, grain, meter)
        stops = np.argsort(tour).astype(np.int32)
        self._program.add_edges(np.unique(self.edges.joining(*stops[core].T)))
        self._separator = Separator(self.pool, meter)
        self._current = self.root
        self._open: list[tuple[int, int, Node]] = []
        self._narrowed_gap = math.inf
        self._steps = self._run()

    @property
    def bound(self) -> int:
        return min(self._cutoff, self._current.bound, *(entry[0] for entry in self._open[:1]))

    def step(self, length: int) -> None:
        """Do a little more, now that a tour of this length is known."""
        self._length, self.better_tour = min(self._length, length), None
        for _ in self._steps:
            return
        self.finished = True

    @property
    def _cutoff(self) -> int:
        return self._space.costs.cutoff(self._length)

    def _run(self) -> Iterator[None]:
        chooser, numbers = EdgeChooser(self._program, self.edges), count()
        while True:
            node = self._current
            values = (yield from self._cut(node)) if self._enter(node) else None
            if node.bound < self._cutoff:
                if values is None or not self._program.are_free.any():
                    return  # Time is up or HiGHS has failed, so this bound is the last.
                start = self._program.save()
                node.edge = yield from chooser.choose(values, self._cutoff)
                for is_used in (False, True):
                    child = Node({**node.fixed, node.edge: is_used}, node.bound, start)
                    heapq.heappush(self._open, (node.bound, -next(numbers), child))
                    if self._records:
                        node.children.append(child)
            if not self._open or self._open[0][0] >= self._cutoff:
                self._current = Node({}, self._cutoff)
                return
            self._current = heapq.heappop(self._open)[2]

    def _enter(self, node: Node) -> bool:
        """Set up the node's program. False if it needs an edge that has been ruled out."""
        self._narrow()
        used = np.array([edge for edge in node.fixed if node.fixed[edge]], dtype=np.int64)
        if not self.edges.are_left(used).all():
            node.bound, node.duals = self._cutoff, self.root.duals
            return False
        if node.start is not None:
            self._program.load(node.start)
        node.start = None
        self._program.fix(node.fixed)
        return True

    def _cut(self, node: Node) -> Generator[None, None, Floats | None]:
        """Add edges and cuts until that gains little. Returns the solution to branch on, if any."""
        program = self._program
        rounds, least_gain = ROOT_PATIENCE if node is self.root else NODE_PATIENCE
        objectives: list[float] = []
        while solved := (yield from self._solve(node)):
            binding, wanted = solved
            values = program.values()
            if np.abs(values - np.rint(values)).max() < NOTHING:
                self._offer(program.edges[values > 0.5])
            if node.bound >= self._cutoff:
                break
            objectives.append(objective := program.objective)
            gap = self._cutoff - objective
            is_slow = (
                len(objectives) > rounds and objective - objectives[-1 - rounds] < least_gain * gap
            )
            is_priced = not len(wanted) or objective - node.bound <= MOST_LAG * gap
            graph = program.support(values)
            # Along lines and among clusters, subtours merge for many rounds before anything gains.
            if is_slow and is_priced and not len(self._separator.subtours(graph)):
                return values
            cuts = self._separator.find(graph, binding)
            cuts = cuts[~np.isin(cuts, program.cuts)]
            yield
            if not len(cuts) and not len(wanted):
                return values
            program.age(values)
            if node is self.root and self._narrow():
                program.fix(node.fixed)
            program.add_edges(wanted[self.edges.are_left(wanted)])
            program.add_cuts(cuts)
        return None

    def _solve(self, node: Node) -> Generator[None, None, tuple[Indices, Integers] | None]:
        """Solve the program, and raise the node's bound with its duals.

        Returns the cuts that bind and the edges that the core lacks, unless that ends the node.
        """
        program, may_stop = self._program, True
        while True:
            outcome = yield from program.solve(self._cutoff if may_stop else math.inf)
            duals = program.duals(ray=outcome is Outcome.INFEASIBLE)
            if duals is None or (priced := self.edges.price(duals, node.fixed)) is None:
                return None
            bound = self._cutoff * (priced.bound > 0) if duals.is_ray else priced.bound
            if bound > node.bound:
                node.bound, node.duals = bound, duals
            if node.bound >= self._cutoff:
                return None
            if outcome is Outcome.OPTIMAL:
                return duals.cuts, priced.wanted[~np.isin(priced.wanted, program.edges)]
            if not program.add_edges(priced.wanted):
                if outcome is not Outcome.ABOVE:
                    return None
                may_stop = False  # It stopped too soon, by a rounding error.

    def _narrow(self) -> bool:
        """Rule out edges by the root's duals, if that is due and leaves few enough to list."""
        root, gap = self.root, self._cutoff - self.root.bound
        if root.duals is None or gap > NARROWER * self._narrowed_gap:
            return False
        self._narrowed_gap = gap
        if is_narrowed := self.edges.narrow(root.duals, gap):
            self.narrowings.append((root.bound, root.duals))
        return is_narrowed

    def _offer(self, edges: Integers) -> None:
        fragments = Fragments(self.edges.size)
        fragments.join(*self.edges.ends(edges))
        if fragments.count == 1:
            tour = self.edges.sites[fragments.order()]
            if (length := self._space.length(tour)) < self._length:
                self.better_tour, self._length = tour, length
