from icosian.core.arrays import Indices, Integers
from icosian.core.meter import Clock
from icosian.tours.engine.space.kdtree import SiteSpace

def nearest_sites(
    space: SiteSpace, count: int, per_quadrant: int, clock: Clock
) -> tuple[Indices, Integers] | None: ...
