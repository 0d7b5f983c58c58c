from icosian.core.arrays import Indices, Integers
from icosian.core.meter import Meter

class MinCostFlow:
    def __init__(
        self,
        supplies: Indices,
        tails: Indices,
        heads: Indices,
        costs: Integers,
        capacities: Indices,
    ) -> None: ...
    def run(self, meter: Meter) -> bool: ...
    def flows(self) -> Indices: ...
    def potentials(self) -> Integers: ...
