from icosian.core.arrays import Indices, Integers
from icosian.core.meter import Meter
from icosian.tours.engine.space.kdtree import SiteSpace

def complete_one_tree(
    space: SiteSpace, penalties: Integers, meter: Meter
) -> tuple[int, Indices] | None: ...
