"""`Graph`: bare edges between numbered vertices, and how they hang together."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components

from icosian.core.arrays import Flags, Indices, Integers
from icosian.routes.model import Network, step_ends


@dataclass(frozen=True, eq=False)
class Graph:
    """A one-way edge leads from its tail to its head."""

    size: int
    tails: Indices
    heads: Indices
    oneway: Flags

    @classmethod
    def of(cls, network: Network) -> Self:
        """A network's edges, with those that are one-way backwards turned round."""
        every = np.arange(len(network), dtype=np.int32)
        tails, heads = step_ends(network, every, network._oneway >= 0)
        return cls(len(network.vertices), tails, heads, network._oneway != 0)

    def __len__(self) -> int:
        return len(self.tails)

    @cached_property
    def is_undirected(self) -> bool:
        return not self.oneway.any()

    @cached_property
    def is_mixed(self) -> bool:
        return not (self.is_undirected or self.oneway.all())

    def only(self, edges: Flags | Indices) -> "Graph":
        return Graph(self.size, self.tails[edges], self.heads[edges], self.oneway[edges])

    def with_hub(self, to: Indices, back_from: Indices, *, oneway: bool) -> "Graph":
        """One more vertex, with edges out to some vertices and then edges back from others."""
        hub = np.full(len(to) + len(back_from), self.size)
        return Graph(
            self.size + 1,
            np.concatenate([self.tails, hub[: len(to)], back_from], dtype=np.int32),
            np.concatenate([self.heads, to, hub[len(to) :]], dtype=np.int32),
            np.append(self.oneway, np.full(len(hub), oneway)),
        )

    def degrees(self, times: Flags | Integers | None = None) -> Integers:
        """How many edges end at each vertex, if each counts so many times."""
        return self._tally(self.tails, times) + self._tally(self.heads, times)

    def surplus(self, times: Flags | Integers | None = None) -> Integers:
        """How many more edges have their tail at each vertex than their head."""
        return self._tally(self.tails, times) - self._tally(self.heads, times)

    def _tally(self, ends: Indices, times: Flags | Integers | None) -> Integers:
        return np.bincount(ends, times, self.size).astype(np.int64)

    def components(self) -> Indices:
        """A number for each vertex, shared by those that are connected, whatever the directions."""
        labels: Indices = connected_components(self._matrix(self.tails, self.heads), False)[1]
        return labels

    def pieces(self) -> Indices:
        """A number for each vertex, shared by those that can each be reached from the other."""
        if self.is_undirected:
            return self.components()
        labels: Indices = connected_components(self._arcs, connection="strong")[1]
        return labels

    def reaches(self, source: int, target: int) -> bool:
        return target in breadth_first_order(self._arcs, source, return_predecessors=False)

    @cached_property
    def _arcs(self) -> csr_array:
        both = ~self.oneway
        return self._matrix(
            np.append(self.tails, self.heads[both]), np.append(self.heads, self.tails[both])
        )

    def _matrix(self, tails: Indices, heads: Indices) -> csr_array:
        return csr_array((np.ones(len(tails)), (tails, heads)), shape=(self.size, self.size))
