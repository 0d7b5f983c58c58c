from icosian.core.arrays import Indices
from icosian.core.meter import Meter
from icosian.tours.engine.proof.cuts.pool import Pool
from icosian.tours.engine.proof.cuts.support import Support

class Combs:
    def __init__(self, whole: Support, shrunk: Support, found: Pool) -> None: ...
    def from_handles(
        self, coarse: Support, members: Indices, starts: Indices, meter: Meter
    ) -> None: ...
    def from_cuts(self, pool: Pool, numbers: Indices, meter: Meter) -> None: ...
