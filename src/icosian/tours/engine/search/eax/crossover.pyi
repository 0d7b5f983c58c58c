from icosian.core.arrays import Indices, Integers
from icosian.core.meter import Meter
from icosian.tours.engine.search.eax.population import Population

class EaxOperator:
    def __init__(
        self, population: Population, candidates: Indices, candidate_costs: Integers, seed: int
    ) -> None: ...
    def run(
        self, parents: list[int], children: int, most_cycles: int, generations: int, meter: Meter
    ) -> None: ...
    def commit(self) -> tuple[int, int]: ...
