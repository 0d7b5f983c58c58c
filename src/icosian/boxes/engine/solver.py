"""`BoxSolver`: one solve of a scene, and the choice of its method."""

from contextlib import suppress

import numpy as np

from icosian.boxes.engine.box_tree import BoxKdTree
from icosian.boxes.engine.incumbent import Incumbent
from icosian.boxes.engine.masks import essential_cells, partition, stacked_runs
from icosian.boxes.engine.maximal import BoxSplitting, mask_boxes, maximal_boxes
from icosian.boxes.engine.queries import BudgetSpent, Queries, TooCostly
from icosian.boxes.engine.reduce import reduced
from icosian.boxes.model import FORBIDDEN, WANTED, CoverSolution, Grid, SceneData, ranked_points
from icosian.core.arrays import Indices
from icosian.core.limits import Budget
from icosian.core.meter import Meter
from icosian.core.solver import Progress
from icosian.core.workers import Workers

# Outside the plane, nothing tells in advance how many maximal boxes there are. So attempts to list
# them alternate with rounds of the pool, and each attempt gets twice the steps of the last. The
# more axes there are, the less likely a list is to end, and the more steps the pool gets.
FIRST_ATTEMPT_STEPS, POOL_SHARE_PER_AXIS = 20_000_000, 0.2


class BoxSolver:
    """After `run`, `incumbent` is the best that was found, and answers hold it as `solution`."""

    def __init__(self, scene: SceneData, budget: Budget, *, disjoint: bool) -> None:
        self.budget, self._scene, self._disjoint = budget, scene, disjoint
        self.incumbent: Incumbent | None = None
        self.solution = CoverSolution()

    def run(self) -> None:
        scene = self._scene
        # Sorting the first cover now leaves little to do if time runs out before there is another.
        self.incumbent = incumbent = Incumbent(_sorted_boxes(scene, _trivial_cover(scene)))
        if not incumbent.is_proved:
            method = partition if self._disjoint else _cover_overlapping
            with Workers(self.budget) as workers, suppress(BudgetSpent):
                method(scene, incumbent, Queries(workers))
        proof = _proof_pairs(scene, incumbent).astype(np.int32)
        self.solution = CoverSolution(
            _sorted_boxes(scene, incumbent.boxes).tobytes(), proof.tobytes()
        )

    @property
    def is_finished(self) -> bool:
        return self.incumbent is not None and self.incumbent.is_proved

    def progress(self) -> Progress | None:
        if self.incumbent is None:
            return None
        return Progress(self.budget.clock.seconds, len(self.incumbent.boxes), self.incumbent.bound)


def _cover_overlapping(scene: SceneData, incumbent: Incumbent, queries: Queries) -> None:
    """Work until the incumbent is proved, or raise `BudgetSpent`."""
    queries.charge()
    points, forbidden = ranked_points(scene)
    queries.charge()
    with suppress(TooCostly):
        if scene.grid is not None:
            _cover_grid(scene.grid, scene.is_mask, points, forbidden, queries, incumbent)
            return
    from icosian.boxes.engine.pool import BoxPool

    wanted = queries.tree(points)
    pool = BoxPool(queries, wanted, blockers := queries.tree(forbidden), incumbent)
    with suppress(TooCostly):
        if scene.grid is None and wanted.axes == 2 and not incumbent.is_proved:
            _cover_from(maximal_boxes(queries, wanted, forbidden), queries, wanted, incumbent)
    splitting = BoxSplitting(queries, wanted, blockers) if wanted.axes != 2 else None
    steps = FIRST_ATTEMPT_STEPS
    while not incumbent.is_proved:
        with suppress(TooCostly):
            if splitting and not splitting.has_too_many:
                with queries.allowance(steps):
                    boxes, splitting = splitting.finish(), None
                _cover_from(boxes, queries, wanted, incumbent)
        until = queries.budget.steps_left - POOL_SHARE_PER_AXIS * wanted.axes * steps
        while not incumbent.is_proved and queries.budget.steps_left > until:
            with suppress(TooCostly):
                pool.run_round()
        steps *= 2


def _cover_grid(
    grid: Grid,
    is_mask: bool,
    points: Indices,
    forbidden: Indices,
    queries: Queries,
    incumbent: Incumbent,
) -> None:
    # A wanted cell with a wall above it and to its left is the top left corner of any box that
    # holds it. No box holds two such cells, so their number is a bound.
    mask, is_wall = grid == WANTED, np.pad(grid == FORBIDDEN, (1, 0), constant_values=True)
    corners = np.flatnonzero((is_wall[:-1, 1:] & is_wall[1:, :-1])[mask]).astype(np.int32)
    incumbent.raise_bound(len(corners), corners, np.ones(len(corners), dtype=np.int64))
    queries.charge()
    if incumbent.is_proved:
        return
    if is_mask:
        boxes = mask_boxes(queries, mask, forbidden)
        queries.charge()
        essential = np.flatnonzero(essential_cells(mask)[mask]).astype(np.int32)
        queries.charge()
        _cover_from(boxes, queries, queries.tree(points[essential]), incumbent, essential)
    else:
        wanted = queries.tree(points)
        _cover_from(maximal_boxes(queries, wanted, forbidden), queries, wanted, incumbent)


def _cover_from(
    boxes: Indices,
    queries: Queries,
    wanted: BoxKdTree,
    incumbent: Incumbent,
    indices: Indices | None = None,
) -> None:
    """Solve the set cover of the tree's points by these maximal boxes.

    If the tree has only some of the wanted points, `indices` says which.
    """
    rest = reduced(queries, wanted, boxes)
    points, ones = np.append(rest.forcing, rest.points), np.ones(len(rest.forced), dtype=np.int64)
    points = points if indices is None else indices[points]
    incumbent.raise_bound(len(ones), points[: len(ones)], ones)
    if not len(rest.points):
        incumbent.offer(boxes[rest.forced])
        return
    from icosian.boxes.engine.setcover import SetCoverSolver

    random = np.random.default_rng(queries.budget.seed)
    cover, meters = SetCoverSolver(queries, rest.tree, rest.shrunk, ones[:0], random), list[Meter]()
    while True:
        incumbent.offer(boxes[np.append(rest.forced, rest.boxes[cover.chosen])])
        bound = len(ones) + int(cover.bounds.values.sum())
        incumbent.raise_bound(bound, points, np.append(ones, cover.bounds.weights))
        if incumbent.is_proved:
            return
        queries.charge(meters)
        meters = cover.run_time_slice()


def _trivial_cover(scene: SceneData) -> Indices:
    """A cover that takes no search, so that there is one however short the time limit is."""
    if scene.grid is not None:
        return stacked_runs(scene.grid == WANTED)
    return np.tile(scene.ranks[scene.is_wanted], 2)


def _sorted_boxes(scene: SceneData, boxes: Indices) -> Indices:
    """The boxes in the order of their low corners: in a grid, row after row."""
    major, minor = (0, min(1, len(scene.columns) - 1)) if scene.grid is None else (1, 0)
    keys = (boxes[:, major].astype(np.int64) << 32) + boxes[:, minor]
    if (keys[:-1] <= keys[1:]).all():
        return boxes
    return boxes.take(np.argsort(keys, kind="stable"), axis=0)


def _proof_pairs(scene: SceneData, incumbent: Incumbent) -> Indices:
    if incumbent.crossings is not None:
        return incumbent.crossings
    if not len(incumbent.points):
        return incumbent.points
    return np.column_stack([scene.wanted_indices()[incumbent.points], incumbent.weights])
