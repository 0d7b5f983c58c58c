from icosian.core.arrays import Flags, Indices, Integers
from icosian.core.meter import Meter

class DirectPaths:
    def __init__(
        self,
        first: Indices,
        tails: Indices,
        heads: Indices,
        costs: Integers,
        is_terminal: Flags,
        is_symmetric: bool,
    ) -> None: ...
    def run(self, most_steps: int, most_paths: int, fewest: int, meter: Meter) -> bool: ...
    def paths(self) -> tuple[Indices, Indices, Indices, Indices]: ...
    def radii(self) -> Integers: ...
