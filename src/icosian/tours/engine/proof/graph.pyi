from icosian.core.arrays import Indices, Integers

class Graph:
    def __init__(self, size: int, ends: Indices, costs: Integers) -> None: ...
