"""The boxes that hold no forbidden point, and to which no wanted point can be added.

Each is shrunk to its wanted points, so it holds another's points just if it holds that box.
"""

from collections.abc import Iterator

import numpy as np

from icosian.boxes.engine.space.crew import Crew, TooLarge
from icosian.boxes.engine.space.sweep import Sweep
from icosian.boxes.engine.space.tree import Tree
from icosian.core.arrays import Flags, Indices, Integers

MOST_NUMBERS = 20_000_000  # in a list of boxes
LOOKS_AT_ONCE = 200_000
# Each further tree is so much thinner, and is made once a batch has a box for so many points.
STRETCH, POINTS_PER_BOX = 40.0, 50


def maximal_boxes(crew: Crew, wanted: Tree, forbidden: Indices) -> Indices:
    """Raises `TooLarge` if there are too many."""
    if wanted.axes != 2:
        return Splitting(crew, wanted, crew.tree(forbidden)).finish()
    size, trees = hull(wanted.points)[0, 2:] + 1, {0: wanted}

    def shrunk(boxes: Indices) -> Indices:
        # A thin box crosses many nodes, unless they are about as thin.
        across, down = ((boxes[:, 2:] - boxes[:, :2] + 1) / size).T
        shapes = np.rint(np.log(across / down) / np.log(STRETCH)).clip(-2, 2)
        for shape in range(-2, 3):
            alike = np.flatnonzero(shapes == shape)
            if shape not in trees and len(alike) > wanted.size / POINTS_PER_BOX:
                trees[shape] = crew.tree(wanted.points, STRETCH**shape)
            boxes[alike] = crew.each(trees.get(shape, wanted).shrunk, boxes[alike])
        boxes = boxes[boxes[:, -1] >= 0]
        for _ in range(2):  # Most lie within the one before them, or the one after.
            boxes = boxes[~_is_within_previous(boxes)][::-1]
        return boxes

    boxes = _gathered(map(shrunk, _rectangles(crew, forbidden, *size.tolist())))
    return boxes[outermost(crew, boxes)]


def mask_boxes(crew: Crew, mask: Flags, forbidden: Indices) -> Indices:
    """The same for a mask, where none can shrink. It needs only the cells beside wanted ones."""
    batches = _rectangles(crew, forbidden, *mask.shape[::-1])
    return _gathered(boxes[mask[boxes[:, 1], boxes[:, 0]]] for boxes in batches)


class Splitting:
    """In any dimension: a box with a forbidden point gives way to its parts on each side of it."""

    def __init__(self, crew: Crew, wanted: Tree, forbidden: Tree) -> None:
        self._crew, self._wanted, self._forbidden = crew, wanted, forbidden
        self._boxes = hull(wanted.points)
        self._done = self._boxes[:0]
        self.is_hopeless = False

    def finish(self) -> Indices:
        """After `TooLarge`, a further call goes on from the last whole round."""
        crew, sides = self._crew, np.arange(2 * self._wanted.axes)
        while len(self._boxes):
            inside = crew.each(self._forbidden.some_inside, self._boxes)
            done, boxes = np.vstack([self._done, self._boxes[inside < 0]]), self._boxes[inside >= 0]
            if done.size + boxes.size * len(sides) > MOST_NUMBERS:
                self.is_hopeless = True
                raise TooLarge
            blockers = self._forbidden.points[inside[inside >= 0]]
            parts = np.repeat(boxes[:, None], len(sides), axis=1)
            parts[:, sides, sides] = np.hstack([blockers + 1, blockers - 1])
            boxes = crew.each(self._wanted.shrunk, parts.reshape(-1, len(sides)))
            boxes = np.vstack([done, boxes[boxes[:, -1] >= 0]])
            # No part can hold a box that is done, as its parent did not.
            kept = outermost(crew, boxes, np.arange(len(boxes)) >= len(done))
            self._done, self._boxes = boxes[kept[kept < len(done)]], boxes[kept[kept >= len(done)]]
        return self._done


def outermost(crew: Crew, boxes: Indices, is_doubted: Flags | None = None) -> Indices:
    """The indices of those that no other holds, with near ones together."""
    if boxes.shape[1] == 4:
        # A third axis, on which a larger box reaches further, keeps wide and tall ones apart.
        width, height = np.frexp(boxes[:, 2:] - boxes[:, :2])[1].T
        boxes = np.column_stack([boxes[:, :2], 32 - width, boxes[:, 2:], height])
    tree = crew.tree(boxes)
    is_kept = np.zeros(len(boxes), dtype=bool) if is_doubted is None else ~is_doubted[tree.order]
    is_kept[~is_kept] = crew.each(tree.is_outermost, np.flatnonzero(~is_kept).astype(np.int32))
    return tree.order[is_kept]


def hull(points: Indices) -> Indices:
    return np.array([[*map(np.min, points.T), *map(np.max, points.T)]], dtype=np.int32)


def _rectangles(crew: Crew, forbidden: Indices, width: int, height: int) -> Iterator[Indices]:
    x, y = forbidden.T
    keys: Integers = np.sort((x.astype(np.int64) * height + y)[(x < width) & (y < height)])
    columns, rows = np.divmod(keys[np.diff(keys, prepend=-1) > 0], height)
    starts = np.append(0, np.cumsum(np.bincount(columns, minlength=width)))
    sweep = Sweep(starts.astype(np.int32), rows.astype(np.int32), height)
    while not sweep.is_finished:
        yield crew.ask(sweep.more, LOOKS_AT_ONCE)


def _gathered(batches: Iterator[Indices]) -> Indices:
    found, size = [], 0
    for boxes in batches:
        found.append(boxes)
        if (size := size + boxes.size) > MOST_NUMBERS:
            raise TooLarge
    return np.concatenate(found)


def _is_within_previous(boxes: Indices) -> Flags:
    left, top, right, bottom = np.diff(boxes, axis=0, prepend=np.full((1, 4), -1, np.int32)).T
    is_within: Flags = (left >= 0) & (top >= 0) & (right <= 0) & (bottom <= 0)
    return is_within
