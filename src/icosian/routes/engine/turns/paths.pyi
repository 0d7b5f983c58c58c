import numpy as np
from numpy.typing import NDArray

from icosian.core.arrays import Indices, Integers
from icosian.core.meter import Meter

class LegalPaths:
    def __init__(
        self,
        starts: Indices,
        targets: Indices,
        edges: Indices,
        costs: Integers,
        hub: int,
        meter: Meter,
    ) -> None: ...
    def detours(self, sources: Indices, goals: Indices) -> Integers: ...
    def walk_along(
        self, home: int, edges: Indices, is_safe: NDArray[np.uint8]
    ) -> Indices | None: ...
