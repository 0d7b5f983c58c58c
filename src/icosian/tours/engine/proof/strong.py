"""Strong branching: trying a few edges both ways, to find the one that lifts both bounds most."""

from collections.abc import Generator

import numpy as np

from icosian.core.arrays import Floats
from icosian.tours.engine.proof.edges import Edges
from icosian.tours.engine.proof.relaxation import Relaxation

NOTHING = 1e-6
# Edges that did best in earlier trials, and edges that have had none. More make a smaller tree, but
# take longer at each node; so do more iterations.
KNOWN, FRESH = 3, 5
ITERATIONS = 50


class EdgeChooser:
    def __init__(self, program: Relaxation, edges: Edges) -> None:
        self._program, self._edges = program, edges
        self._scores: dict[int, float] = {}  # of each edge's last trial

    def choose(self, values: Floats, cutoff: int) -> Generator[None, None, int]:
        """A free edge. The program must have just been solved, with these values."""
        program, scores = self._program, self._scores
        edges, splits = program.edges.tolist(), np.minimum(values, 1 - values)
        columns = np.flatnonzero(program.are_free & (splits > NOTHING))
        if not len(columns):  # It is a tour, and only rounding keeps the bound below its length.
            return int(edges[np.argmax(program.are_free * (1 + values))])
        promise = splits[columns] * np.sqrt(1.0 + self._edges.costs(program.edges[columns]))
        ranked = columns[np.argsort(-promise)].tolist()
        known = [column for column in ranked if edges[column] in scores and splits[column] > 0.1]
        known.sort(key=lambda column: -scores[edges[column]])
        fresh = [column for column in ranked if edges[column] not in scores]
        tried = known[:KNOWN] + fresh[:FRESH] or ranked[:1]

        base = program.objective
        least = 1e-4 * max(cutoff - base, 1)
        for column in tried:
            down, up = (program.probe(column, value, ITERATIONS, cutoff) for value in (0.0, 1.0))
            scores[edges[column]] = max(down - base, least) * max(up - base, least)
            yield
        return int(max((edges[column] for column in tried), key=scores.__getitem__))
