"""The fewest boxes where they may overlap: from a list of all of them, if that is not too long."""

from contextlib import suppress

import numpy as np

from icosian.boxes.engine.cover.reduce import reduced
from icosian.boxes.engine.cover.team import SetCover
from icosian.boxes.engine.grids import telling_cells
from icosian.boxes.engine.record import Record
from icosian.boxes.engine.search.pool import Pool
from icosian.boxes.engine.space.crew import Crew, TooLarge
from icosian.boxes.engine.space.maximal import Splitting, mask_boxes, maximal_boxes
from icosian.boxes.engine.space.tree import Tree
from icosian.boxes.model import FORBIDDEN, WANTED, Grid, SceneData, ranked_points
from icosian.core.arrays import Indices
from icosian.core.meter import Meter

# Beyond the plane, nothing tells how long the list will be. Tries at it take turns with the pool,
# each with twice the steps of the last. With more axes the pool gets more, as there is less hope.
FIRST_TRY, POOL_SHARE_PER_AXIS = 20_000_000, 0.2


def cover_overlapping(scene: SceneData, record: Record, crew: Crew) -> None:
    """Runs until the record is proved, or raises `Spent`."""
    crew.settle([])
    points, forbidden = ranked_points(scene)
    crew.settle([])
    with suppress(TooLarge):
        if scene.grid is not None:
            _cover_grid(scene.grid, scene.is_mask, points, forbidden, crew, record)
            return
    wanted = crew.tree(points)
    pool = Pool(crew, wanted, blockers := crew.tree(forbidden), record)
    with suppress(TooLarge):
        if scene.grid is None and wanted.axes == 2 and not record.is_proved:
            _cover_from(maximal_boxes(crew, wanted, forbidden), crew, wanted, record)
    splitting = Splitting(crew, wanted, blockers) if wanted.axes != 2 else None
    steps = FIRST_TRY
    while not record.is_proved:
        with suppress(TooLarge):
            if splitting and not splitting.is_hopeless:
                with crew.allowance(steps):
                    boxes, splitting = splitting.finish(), None
                _cover_from(boxes, crew, wanted, record)
        until = crew.budget.steps_left - POOL_SHARE_PER_AXIS * wanted.axes * steps
        while not record.is_proved and crew.budget.steps_left > until:
            with suppress(TooLarge):
                pool.take_round()
        steps *= 2


def _cover_grid(
    grid: Grid, is_full: bool, points: Indices, forbidden: Indices, crew: Crew, record: Record
) -> None:
    # A cell that is walled in above and to its left is the first of any box that holds it.
    mask, is_wall = grid == WANTED, np.pad(grid == FORBIDDEN, (1, 0), constant_values=True)
    firsts = np.flatnonzero((is_wall[:-1, 1:] & is_wall[1:, :-1])[mask]).astype(np.int32)
    record.raise_bound(len(firsts), firsts, np.ones(len(firsts), dtype=np.int64))
    crew.settle([])
    if record.is_proved:
        return
    if is_full:
        boxes = mask_boxes(crew, mask, forbidden)
        crew.settle([])
        telling = np.flatnonzero(telling_cells(mask)[mask]).astype(np.int32)
        crew.settle([])
        _cover_from(boxes, crew, crew.tree(points[telling]), record, telling)
    else:
        wanted = crew.tree(points)
        _cover_from(maximal_boxes(crew, wanted, forbidden), crew, wanted, record)


def _cover_from(
    boxes: Indices, crew: Crew, wanted: Tree, record: Record, indices: Indices | None = None
) -> None:
    """`indices` are those of the tree's points, if it has only some."""
    rest = reduced(crew, wanted, boxes)
    points, ones = np.append(rest.forcing, rest.points), np.ones(len(rest.forced), dtype=np.int64)
    points = points if indices is None else indices[points]
    record.raise_bound(len(ones), points[: len(ones)], ones)
    if not len(rest.points):
        record.offer(boxes[rest.forced])
        return
    random = np.random.default_rng(crew.budget.seed)
    cover, meters = SetCover(crew, rest.tree, rest.shrunk, ones[:0], random), list[Meter]()
    while True:
        record.offer(boxes[np.append(rest.forced, rest.boxes[cover.chosen])])
        bound = len(ones) + int(cover.proof.bounds.sum())
        record.raise_bound(bound, points, np.append(ones, cover.proof.weights))
        if record.is_proved:
            return
        crew.settle(meters)
        meters = cover.take_turn()
