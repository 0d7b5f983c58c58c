import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from icosian.core.arrays import Indices

class TraversalOrder:
    @property
    def steps(self) -> int: ...
    def __init__(
        self,
        successors: Indices,
        junctions: Indices,
        edge_ends: Indices,
        streets: NDArray[np.int16],
        bearings: NDArray[np.int16],
        kinds: Indices,
        bans: csr_array,
        seed: int,
    ) -> None: ...
    def join_cycles(self) -> None: ...
    def remove_faults(self, most_steps: int, *, u_turns: bool) -> None: ...
    def straighten(self, most_steps: int) -> None: ...
    def in_order(self) -> Indices: ...
