from icosian.core.arrays import Indices, Integers
from icosian.tours.engine.space.kdtree import SiteSpace

class EaxChild:
    def __init__(
        self, space: SiteSpace, candidates: Indices, candidate_costs: Integers
    ) -> None: ...
