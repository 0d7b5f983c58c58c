from scipy.sparse import csc_array, csr_array

from icosian.core.arrays import Integers
from icosian.core.meter import Meter

class RowWeightingSearch:
    def __init__(
        self, by_point: csr_array, by_box: csc_array, weights: Integers, start: Integers, seed: int
    ) -> None: ...
    @property
    def cover(self) -> Integers: ...
    def search(self, least: int, dropped: int, meter: Meter) -> None: ...
