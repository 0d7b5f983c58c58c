"""`Streets`: a map as a traveller sees it, with a line and a cost each way for every street."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from icosian.core.arrays import Flags, Floats, Indices
from icosian.core.graph import Graph
from icosian.geo.polylines import Shapes, distances
from icosian.routes.model import Network


@dataclass(frozen=True, eq=False)
class Streets:
    """A street's row of `km` is its cost from tail to head and its cost back, or inf if barred."""

    size: int  # how many junctions
    tails: Indices
    heads: Indices
    km: Floats
    shapes: Shapes

    @classmethod
    def of(cls, network: Network, shapes: Shapes, km: Floats, *, obey_oneway: bool) -> Self:
        is_barred = (network._oneway[:, None] == [-1, 1]) & obey_oneway
        costs = np.where(is_barred, np.inf, km[:, None])
        points = shapes.points.copy()
        points[:, 0] -= 360 * np.sign(points[:, 0]) * (np.abs(points[:, 0]) > 180)
        shapes = replace(shapes, points=points)
        return cls(len(network.vertices), network._tails, network._heads, costs, shapes)

    def only(self, kept: Flags) -> "Streets":
        edges = np.flatnonzero(kept).astype(np.int32)
        shapes = self.shapes.along(edges, np.ones(len(edges), dtype=bool))
        return Streets(self.size, self.tails[edges], self.heads[edges], self.km[edges], shapes)

    def without_twins(self) -> "Streets":
        """Edges with the same ends and line are one street, with the lower cost each way.

        A directed graph has two for a two-way street, and a stop on it may leave by either.
        """
        low, high = np.minimum(self.tails, self.heads), np.maximum(self.tails, self.heads)
        pairs = low.astype(np.int64) * self.size + high
        _, pair_of, counts = np.unique(pairs, return_inverse=True, return_counts=True)
        km, kept, starts = self.km.copy(), np.ones(len(pairs), dtype=bool), self.shapes.starts
        seen: dict[tuple[int, int, bytes], tuple[int, int]] = {}
        for edge in np.flatnonzero(counts[pair_of] > 1).tolist():
            tail, head = self.tails[edge], self.heads[edge]
            line = self.shapes.points[starts[edge] : starts[edge + 1]]
            if twin := seen.get((tail, head, line.tobytes())):
                first, sense = twin
                km[first], kept[edge] = np.minimum(km[first], km[edge, ::sense]), False
            else:
                seen[head, tail, line[::-1].tobytes()] = (edge, -1)
                seen[tail, head, line.tobytes()] = (edge, 1)
        return self if kept.all() else replace(self, km=km).only(kept)

    def pieces(self) -> Indices:
        """A number for each street, shared by those that can each be reached from the other.

        It is -1 for a one-way street to which no way leads back.
        """
        forward, back = np.isfinite(self.km).T
        tails = np.where(forward, self.tails, self.heads)
        heads = np.where(forward, self.heads, self.tails)
        pieces = Graph(self.size, tails, heads, forward != back).pieces()
        return np.where(pieces[tails] == pieces[heads], pieces[tails], -1)

    def mileposts(self) -> Floats:
        """For each of the shapes' points, the metres up to it along all the lines, end to end."""
        points = self.shapes.points
        steps = np.append(0, distances(points[:-1], points[1:], on_earth=True))
        steps[self.shapes.starts[:-1]] = 0
        return np.cumsum(steps)
