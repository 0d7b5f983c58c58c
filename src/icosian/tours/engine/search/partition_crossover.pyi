from icosian.core.arrays import Indices
from icosian.core.meter import Clock
from icosian.tours.engine.space.kdtree import SiteSpace

def cross(space: SiteSpace, base: Indices, donor: Indices, clock: Clock) -> Indices: ...
