from scipy.sparse import csr_array

from icosian.core.arrays import Floats
from icosian.core.meter import Meter

def descend(
    entries: csr_array,
    costs: Floats,
    x: Floats,
    unclipped: Floats,
    strides: Floats,
    least: Floats,
    most: Floats,
    sweeps: int,
    meter: Meter,
) -> Floats: ...
