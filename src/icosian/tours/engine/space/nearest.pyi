from icosian.core.arrays import Indices, Integers
from icosian.core.meter import Clock
from icosian.tours.engine.space.kdtree import Space

def nearest_sites(
    space: Space, count: int, per_quadrant: int, clock: Clock
) -> tuple[Indices, Integers] | None: ...
