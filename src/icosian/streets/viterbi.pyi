import numpy as np
from numpy.typing import NDArray

from icosian.core.arrays import Floats, Indices

class Viterbi:
    def __init__(
        self, positions: Floats, starts: Indices, targets: Indices, lengths: Floats
    ) -> None: ...
    def follow(self, points: Floats, nearest: Indices, is_taken: NDArray[np.uint8]) -> None: ...
