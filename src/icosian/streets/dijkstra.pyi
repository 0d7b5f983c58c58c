import numpy as np
from numpy.typing import NDArray

from icosian.core.arrays import Floats, Indices

class Dijkstra:
    def __init__(
        self,
        starts: Indices,
        targets: Indices,
        costs: Floats,
        penalties: NDArray[np.uint8],
        weight: float,
        goal_nodes: Indices,
        goals: Indices,
    ) -> None: ...
    def to_all(self, nodes: Indices, costs: Floats, penalties: NDArray[np.uint8]) -> Floats: ...
    def tally(
        self,
        nodes: Indices,
        costs: Floats,
        penalties: NDArray[np.uint8],
        first_amounts: Floats,
        amounts: Floats,
    ) -> Floats: ...
    def path(
        self, nodes: Indices, costs: Floats, penalties: NDArray[np.uint8], goal: int
    ) -> Indices: ...
