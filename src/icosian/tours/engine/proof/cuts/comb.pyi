from icosian.tours.engine.proof.cuts.support import Support

class Comb:
    def __init__(self, graph: Support) -> None: ...
