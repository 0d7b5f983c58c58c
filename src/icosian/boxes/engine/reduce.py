"""Making a set cover smaller by geometry alone, before any matrix is built.

- Take the intersection of all the boxes that hold a point. Every other point in it is covered
  whenever that point is, so it is dominated, and can be dropped.
- If only one box holds a point, that box is forced into the cover.
- Once the boxes are shrunk to the points that remain, a box within another can be dropped.
"""

from typing import NamedTuple

import numpy as np

from icosian.boxes.engine.box_tree import BoxKdTree
from icosian.boxes.engine.maximal import outermost
from icosian.boxes.engine.queries import Queries
from icosian.core.arrays import Indices

# Rounds go on while each removes this fraction of the points and boxes. With few boxes a round is
# cheap, and they go on while they remove anything.
LEAST_GAIN, FEW_BOXES = 0.1, 50_000


class ReducedCover(NamedTuple):
    """What is settled of a set cover, and what remains. Points and boxes are given as indices."""

    forcing: Indices  # The points that only one box holds.
    forced: Indices  # The box of each of those.
    points: Indices  # The points that remain.
    boxes: Indices  # The boxes that remain.
    tree: BoxKdTree  # Of the points that remain.
    shrunk: Indices  # The boxes that remain, shrunk to those points.


def reduced(queries: Queries, wanted: BoxKdTree, boxes: Indices) -> ReducedCover:
    """Every point must be in some box, and no box within another."""
    points, numbers = (np.arange(count, dtype=np.int32) for count in (wanted.size, len(boxes)))
    tree, forcing, forced = wanted, [points[:0]], [numbers[:0]]
    while len(points):
        counts, owners, shared = queries.run(tree.coverage, boxes)
        order = np.argsort(np.minimum(counts, 2**16 - 1).astype(np.uint16), kind="stable")
        is_kept = np.zeros(len(points), dtype=bool)
        is_kept[queries.run(tree.undominated, order, shared)] = True
        forcing.append(points[is_kept & (counts == 1)])
        forced.append(numbers[owners[is_kept & (counts == 1)]])
        before = len(points) + len(boxes)
        points = points[tree.order[(is_kept & (counts > 1))[tree.order]]]
        tree = queries.tree(wanted.points[points])

        boxes, wider = queries.run_split(tree.shrunk, boxes), boxes
        kept = np.flatnonzero(boxes[:, -1] >= 0)
        kept = kept[outermost(queries, boxes[kept], (boxes != wider).any(axis=1)[kept])]
        boxes, numbers = boxes[kept], numbers[kept]
        least_gain = LEAST_GAIN if len(boxes) > FEW_BOXES else 0
        if len(points) + len(boxes) >= before * (1 - least_gain):
            break
    return ReducedCover(
        np.concatenate(forcing), np.concatenate(forced), points, numbers, tree, boxes
    )
