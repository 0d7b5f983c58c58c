from icosian.tours.engine.proof.cuts.support import SupportGraph

class Comb:
    def __init__(self, graph: SupportGraph) -> None: ...
