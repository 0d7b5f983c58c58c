import numpy as np
from numpy.typing import NDArray

from icosian.core.arrays import Integers
from icosian.core.meter import Meter
from icosian.fleet.model.relaxation import PathNetwork

def completion_bounds(
    network: PathNetwork, costs: Integers, slots: NDArray[np.int8], meter: Meter
) -> tuple[Integers, int] | None: ...
