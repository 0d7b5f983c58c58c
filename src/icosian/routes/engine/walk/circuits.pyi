import numpy as np
from numpy.typing import NDArray

from icosian.core.arrays import Indices

class Circuits:
    def __init__(
        self,
        size: int,
        tails: Indices,
        heads: Indices,
        doors: Indices,
        streets: NDArray[np.int16],
        bearings: NDArray[np.int16],
        *,
        directed: bool,
    ) -> None: ...
    def walk(self) -> tuple[Indices, list[int]]: ...
