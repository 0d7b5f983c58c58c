"""`StreetGraph`: a map as a traveller sees it, with a line and a cost each way for every street."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from icosian.core.arrays import Flags, Floats, Indices
from icosian.core.graph import Graph
from icosian.geo.polylines import Polylines
from icosian.streets.map import StreetMap


@dataclass(frozen=True, eq=False)
class StreetGraph:
    """A street's row of `km` is its cost from tail to head and its cost back, or inf if barred."""

    size: int  # how many junctions
    tails: Indices
    heads: Indices
    km: Floats
    lines: Polylines

    @classmethod
    def of(cls, street_map: StreetMap, km: Floats, *, obey_oneway: bool) -> Self:
        is_barred = (street_map.oneway[:, None] == [-1, 1]) & obey_oneway
        costs = np.where(is_barred, np.inf, km[:, None])
        points = street_map.lines.points.copy()
        points[:, 0] -= 360 * np.sign(points[:, 0]) * (np.abs(points[:, 0]) > 180)
        lines = replace(street_map.lines, points=points)
        return cls(len(street_map.junctions), street_map.tails, street_map.heads, costs, lines)

    def only(self, kept: Flags) -> "StreetGraph":
        lines = self.lines.chosen(kept)
        return StreetGraph(self.size, self.tails[kept], self.heads[kept], self.km[kept], lines)

    def without_twins(self) -> "StreetGraph":
        """Edges with the same ends and line are one street, with the lower cost each way.

        A directed graph has two for a two-way street, and a stop on it may leave by either.
        """
        low, high = np.minimum(self.tails, self.heads), np.maximum(self.tails, self.heads)
        pairs = low.astype(np.int64) * self.size + high
        _, pair_of, counts = np.unique(pairs, return_inverse=True, return_counts=True)
        km, kept, starts = self.km.copy(), np.ones(len(pairs), dtype=bool), self.lines.starts
        seen: dict[tuple[int, int, bytes], tuple[int, int]] = {}
        for edge in np.flatnonzero(counts[pair_of] > 1).tolist():
            tail, head = self.tails[edge], self.heads[edge]
            line = self.lines.points[starts[edge] : starts[edge + 1]]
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
        pieces = Graph(self.size, tails, heads, forward != back).strong_components()
        return np.where(pieces[tails] == pieces[heads], pieces[tails], -1)

    def mileposts(self) -> Floats:
        """For each of the points, the metres up to it along all the lines, end to end."""
        return np.cumsum(np.append(0, self.lines.steps()[:-1]))
