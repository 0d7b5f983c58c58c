from collections.abc import Sequence

from icosian.core.arrays import Integers
from icosian.fleet.model.relaxation import PathNetwork

def cheapest_paths(
    network: PathNetwork, costs: Integers, memories: Sequence[Sequence[int]]
) -> Integers | None: ...
