from icosian.core.arrays import Indices
from icosian.tours.engine.proof.cuts.pool import Pool
from icosian.tours.engine.proof.cuts.support import Support

def choose(pool: Pool, graph: Support, most: int) -> Indices: ...
