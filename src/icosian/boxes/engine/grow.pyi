from icosian.boxes.engine.box_tree import BoxKdTree
from icosian.core.arrays import Indices, Integers
from icosian.core.meter import Meter

class BoxGrower:
    def __init__(
        self, wanted: BoxKdTree, forbidden: BoxKdTree, uncovered: Integers, meter: Meter
    ) -> None: ...
    def cover(
        self, order: Integers, candidates: int, patience: int
    ) -> tuple[Indices, Integers]: ...
    def independent_set(self, order: Integers) -> Integers: ...
