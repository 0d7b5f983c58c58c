from icosian.core.arrays import Indices, Integers
from icosian.tours.engine.proof.ascent import SparseRelaxation

class ArborescenceGraph(SparseRelaxation):
    def __init__(self, nodes: int, ends: Indices, costs: Integers) -> None: ...
