from typing import NamedTuple

from icosian.core.arrays import Indices, Integers
from icosian.core.meter import Meter
from icosian.tours.engine.proof.cuts.pool import TourCutPool
from icosian.tours.engine.space.kdtree import SiteSpace

class PricingScan(NamedTuple):
    deficit: int
    tails: Indices
    heads: Indices
    is_all: bool

class RoughCosts:
    def __init__(self, size: int, length: int) -> None: ...

class EdgePricer:
    def __init__(
        self, pool: TourCutPool, site_weights: Integers, cuts: Indices, weights: Integers
    ) -> None: ...
    def of(self, tails: Indices, heads: Indices, costs: Integers) -> Integers: ...
    def scan(
        self,
        space: SiteSpace | None,
        sites: Indices,
        limit: int,
        most: int,
        meter: Meter,
        rough: RoughCosts | None = None,
    ) -> PricingScan | None: ...
