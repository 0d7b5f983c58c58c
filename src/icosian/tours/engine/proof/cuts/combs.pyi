from icosian.core.arrays import Indices
from icosian.core.meter import Meter
from icosian.tours.engine.proof.cuts.pool import TourCutPool
from icosian.tours.engine.proof.cuts.support import SupportGraph

class CombFinder:
    def __init__(self, whole: SupportGraph, shrunk: SupportGraph, found: TourCutPool) -> None: ...
    def from_handles(
        self, coarse: SupportGraph, members: Indices, starts: Indices, meter: Meter
    ) -> None: ...
    def from_cuts(self, pool: TourCutPool, numbers: Indices, meter: Meter) -> None: ...
