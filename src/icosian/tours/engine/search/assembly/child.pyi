from icosian.core.arrays import Indices, Integers
from icosian.tours.engine.space.kdtree import Space

class Child:
    def __init__(self, space: Space, candidates: Indices, candidate_costs: Integers) -> None: ...
