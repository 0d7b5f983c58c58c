import numpy as np
from numpy.typing import NDArray

from icosian.core.arrays import Indices

class EulerCircuits:
    def __init__(
        self,
        size: int,
        tails: Indices,
        heads: Indices,
        edge_ends: Indices,
        streets: NDArray[np.int16],
        bearings: NDArray[np.int16],
        *,
        directed: bool,
    ) -> None: ...
    def walk(self) -> tuple[Indices, list[int]]: ...
