from icosian.core.arrays import Floats, Indices
from icosian.core.meter import Meter

def auction(
    table: Floats, ceiling: float, prices: Floats, step: float, most: float, meter: Meter
) -> Indices | None: ...
