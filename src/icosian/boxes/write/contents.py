"""How many wanted points each box or rule of a cover holds."""

import numpy as np

from icosian.boxes.answer import Cover
from icosian.boxes.engine.space.crew import Crew
from icosian.boxes.model import Scene, ranked_boxes
from icosian.boxes.rules import opened
from icosian.core.arrays import Floats, Indices, Integers


def held_counts(cover: Cover) -> Integers:
    """The wanted points in each box, or for a table those that each rule selects."""
    scene = cover.scene
    if scene._grid is None:
        return _wanted_in(scene, ranked_boxes(scene._values, cover._reach))
    sums = np.pad(scene._grid == 1, (1, 0)).cumsum(0, np.int32).cumsum(1, np.int32)
    left, top, right, bottom = (cover._ranks + np.array([0, 0, 1, 1])).T
    counts: Integers = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
    return counts


def _wanted_in(scene: Scene, boxes: Indices) -> Integers:
    with Crew() as crew:
        return crew.each(crew.tree(scene._ranks[scene._is_wanted]).counts, boxes)


def largest_rules(cover: Cover, most: int | None) -> tuple[Integers, Floats, Integers]:
    """Of the fullest boxes: which they are, each opened, and what it then holds, largest first."""
    scene, numbers = cover.scene, np.arange(len(cover._ranks))
    is_table = scene._source.target is not None
    if most is not None and most < len(numbers):
        numbers = np.argsort(-_wanted_in(scene, cover._ranks), kind="stable")[:most]
    boxes = cover._ranks[numbers]
    wide = cover._reach if is_table and most is None else opened(scene, boxes)
    counts = _wanted_in(scene, ranked_boxes(scene._values, wide) if is_table else boxes)
    order = np.argsort(-counts, kind="stable")
    return numbers[order], wide[order], counts[order]
