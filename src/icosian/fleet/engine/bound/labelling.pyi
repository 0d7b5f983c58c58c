import numpy as np
from numpy.typing import NDArray

from icosian.core.arrays import Indices, Integers
from icosian.core.meter import Meter
from icosian.fleet.model.relaxation import PathNetwork

class Labelling:
    is_endless: bool
    is_too_large: bool
    def __init__(
        self,
        network: PathNetwork,
        costs: Integers,
        starts: Indices,
        heads: Indices,
        memories: Indices,
        slots: NDArray[np.int8],
        is_rough: bool,
        is_exact: bool,
    ) -> None: ...
    def prune(self, completions: Integers, width: int, below: int) -> None: ...
    def run(self, meter: Meter) -> bool: ...
    def ends(self) -> Integers: ...
    def paths(self, below: int, overlap: int) -> list[tuple[int, ...]]: ...
