from icosian.core.arrays import Flags, Indices, Integers

def steiner_tree(
    size: int, tails: Indices, heads: Indices, costs: Integers, terminals: Indices
) -> Flags: ...
