from icosian.core.arrays import Indices
from icosian.core.meter import Clock
from icosian.tours.engine.space.kdtree import Space

def cross(space: Space, base: Indices, donor: Indices, clock: Clock) -> Indices: ...
