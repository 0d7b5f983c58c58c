from scipy.sparse import csc_array, csr_array

from icosian.core.arrays import Flags, Indices
from icosian.core.meter import Meter

def matched(by_row: csr_array, by_column: csc_array, meter: Meter) -> tuple[Indices, Flags]: ...
