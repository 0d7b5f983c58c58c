from icosian.core.arrays import Flags, Indices, Integers

def connect(
    size: int, tails: Indices, heads: Indices, costs: Integers, terminals: Indices
) -> Flags: ...
