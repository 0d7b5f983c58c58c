from scipy.sparse import csc_array, csr_array

from icosian.core.arrays import Flags, Indices
from icosian.core.meter import Meter

def maximum_matching(
    by_row: csr_array, by_column: csc_array, meter: Meter
) -> tuple[Indices, Flags]: ...
