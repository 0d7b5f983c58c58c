from typing import NamedTuple

from icosian.core.arrays import Indices, Integers
from icosian.core.meter import Meter
from icosian.tours.engine.proof.cuts.pool import Pool
from icosian.tours.engine.space.kdtree import Space

class Scan(NamedTuple):
    deficit: int
    tails: Indices
    heads: Indices
    is_all: bool

class Prices:
    def __init__(
        self, pool: Pool, site_weights: Integers, cuts: Indices, weights: Integers
    ) -> None: ...
    def of(self, tails: Indices, heads: Indices, costs: Integers) -> Integers: ...
    def scan(
        self, space: Space | None, sites: Indices, limit: int, most: int, meter: Meter
    ) -> Scan | None: ...
