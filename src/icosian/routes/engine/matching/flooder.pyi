from icosian.core.arrays import Indices, Integers

class Flooder:
    def __init__(self, size: int, tails: Indices, heads: Indices, lengths: Integers) -> None: ...
