"""Making a set cover smaller by geometry alone, before any matrix is built.

- The boxes over a point all share one box. Any other point in that is covered whenever it is.
- A point with only one box forces that box.
- Shrunk to the points that remain, a box within another is not needed.
"""

from typing import NamedTuple

import numpy as np

from icosian.boxes.engine.space.crew import Crew
from icosian.boxes.engine.space.maximal import outermost
from icosian.boxes.engine.space.tree import Tree
from icosian.core.arrays import Indices

# Rounds go on while they take away this part, or the rest is small enough to be cheap.
LEAST_GAIN, FEW_BOXES = 0.1, 50_000


class Reduced(NamedTuple):
    """Points and boxes are given by their indices."""

    forcing: Indices  # the points that force a box each
    forced: Indices
    points: Indices
    boxes: Indices
    tree: Tree  # of those points
    shrunk: Indices  # those boxes, around them


def reduced(crew: Crew, wanted: Tree, boxes: Indices) -> Reduced:
    """Every point must be in some box, and no box within another."""
    points, numbers = (np.arange(count, dtype=np.int32) for count in (wanted.size, len(boxes)))
    tree, forcing, forced = wanted, [points[:0]], [numbers[:0]]
    while len(points):
        counts, owners, shared = crew.ask(tree.overlaps, boxes)
        order = np.argsort(np.minimum(counts, 2**16 - 1).astype(np.uint16), kind="stable")
        is_kept = np.zeros(len(points), dtype=bool)
        is_kept[crew.ask(tree.thinned, order, shared)] = True
        forcing.append(points[is_kept & (counts == 1)])
        forced.append(numbers[owners[is_kept & (counts == 1)]])
        before = len(points) + len(boxes)
        points = points[tree.order[(is_kept & (counts > 1))[tree.order]]]
        tree = crew.tree(wanted.points[points])

        boxes, wider = crew.each(tree.shrunk, boxes), boxes
        kept = np.flatnonzero(boxes[:, -1] >= 0)
        kept = kept[outermost(crew, boxes[kept], (boxes != wider).any(axis=1)[kept])]
        boxes, numbers = boxes[kept], numbers[kept]
        if len(points) + len(boxes) >= before * (1 - LEAST_GAIN * (len(boxes) > FEW_BOXES)):
            break
    return Reduced(np.concatenate(forcing), np.concatenate(forced), points, numbers, tree, boxes)
