from icosian.core.arrays import Indices
from icosian.tours.proof.cuts.pool import Pool
from icosian.tours.proof.cuts.support import Support

def choose(pool: Pool, graph: Support, most: int) -> Indices: ...
