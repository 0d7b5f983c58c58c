from icosian.core.arrays import Indices
from icosian.core.meter import Meter

class EndDistances:
    def __init__(
        self,
        first: Indices,
        tails: Indices,
        heads: Indices,
        costs: Indices,
        entries: Indices,
        exits: Indices,
        meter: Meter,
    ) -> None: ...
    def allow(self, steps: int) -> None: ...
