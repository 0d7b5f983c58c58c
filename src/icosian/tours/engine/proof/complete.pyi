from icosian.core.arrays import Indices, Integers
from icosian.core.meter import Meter
from icosian.tours.engine.space.kdtree import Space

def complete_one_tree(
    space: Space, penalties: Integers, meter: Meter
) -> tuple[int, Indices] | None: ...
