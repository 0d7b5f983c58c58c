from icosian.core.arrays import Indices, Integers
from icosian.core.meter import Meter
from icosian.tours.engine.search.assembly.population import Population

class Breeder:
    def __init__(
        self, population: Population, candidates: Indices, candidate_costs: Integers, seed: int
    ) -> None: ...
    def run(
        self, ring: list[int], children: int, most_cycles: int, generations: int, meter: Meter
    ) -> None: ...
    def hand_in(self) -> tuple[int, int]: ...
