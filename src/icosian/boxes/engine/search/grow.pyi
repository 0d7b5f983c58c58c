from icosian.boxes.engine.space.tree import Tree
from icosian.core.arrays import Indices, Integers
from icosian.core.meter import Meter

class Grower:
    def __init__(
        self, wanted: Tree, forbidden: Tree, open_points: Integers, meter: Meter
    ) -> None: ...
    def cover(self, order: Integers, choice: int, patience: int) -> tuple[Indices, Integers]: ...
    def apart(self, order: Integers) -> Integers: ...
