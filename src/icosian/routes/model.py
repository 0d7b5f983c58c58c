"""`NetworkData`: edges with their lengths and rules, and the walks along them."""

import math
import operator
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from icosian.core.arrays import Flags, Floats, Indices, Integers
from icosian.core.graph import Directions, Graph
from icosian.core.problem import ProblemData
from icosian.core.wording import counted
from icosian.geo.polylines import Polylines
from icosian.streets.map import Banned, Traffic


@dataclass(frozen=True, kw_only=True, eq=False)
class NetworkData(ProblemData):
    """The data inside a `Network`. `read.network.make_network` makes it."""

    vertices: tuple[Hashable, ...]  # In the order in which the edges first name them.
    tails: Indices
    heads: Indices
    lengths: Floats
    unit: str | None  # of the lengths
    is_whole: bool  # Whether every length is an integer.
    oneway: Directions
    required: Flags
    names: tuple[str, ...] | None
    lines: Polylines | None  # Where each edge runs, from its tail to its head.
    banned: Banned = ()  # In steps along the edges.
    traffic: Traffic | None = None  # For a tour that takes this network for its roads.
    columns: tuple[str, ...] = ()  # The headings that were used.
    route_warning: str | None = None  # A warning about lengths, which a trail does not need.
    repeated_lines: int = 0  # How many lines a map draws again over the same points.
    origin: str | None = None  # What the edges of a map are parts of: "way" or "feature".
    origins: Sequence[object] = ()  # Which one of those each edge is a part of.

    def __len__(self) -> int:
        return len(self.tails)

    @property
    def labels(self) -> Hashable:
        return self.vertices, self.names

    @property
    def is_map(self) -> bool:
        return self.origin is not None

    @property
    def on_earth(self) -> bool:
        """Whether the edges have latitudes and longitudes."""
        return self.lines is not None and self.lines.on_earth

    @property
    def all_warnings(self) -> list[str]:
        """The file's own warnings, and one for lines that must be walked twice."""
        if not self.repeated_lines:
            return list(self.warnings)
        lines = counted(self.repeated_lines, "line")
        return [*self.warnings, f"{lines} drawn again over the same points: each counts"]

    @cached_property
    def vertex_numbers(self) -> dict[str, int]:
        """The number of each vertex, by the text with which answers name it."""
        return {str(vertex): number for number, vertex in enumerate(self.vertices)}

    def graph(self) -> Graph:
        return Graph.of(len(self.vertices), self.tails, self.heads, self.oneway)


def lengths_of(network: NetworkData, edges: Indices) -> list[float]:
    """Whole lengths are exact ints."""
    lengths = network.lengths[edges]
    if not network.is_whole:
        return list(lengths.tolist())
    if lengths.max(initial=0) < 2**62:
        return list(lengths.astype(np.int64).tolist())
    return list(map(int, lengths.tolist()))


def total_length(network: NetworkData, edges: Indices, times: Integers | None = None) -> float:
    """Of these edges, each so many times or once. It is exact for whole lengths."""
    lengths: Iterable[float] = lengths_of(network, edges)
    if times is not None:
        lengths = map(operator.mul, lengths, times.tolist())
    return sum(lengths) if network.is_whole else math.fsum(lengths)


def step_ends(network: NetworkData, edges: Indices, forward: Flags) -> tuple[Indices, Indices]:
    """Where each of these steps starts, and where it ends."""
    tails, heads = network.tails[edges], network.heads[edges]
    return np.where(forward, tails, heads), np.where(forward, heads, tails)


def positions(network: NetworkData, shapes: Polylines) -> Floats:
    """Where each vertex is, or NaN for one with no edge."""
    points = np.full((len(network.vertices), 2), np.nan)
    points[np.column_stack([network.tails, network.heads]).ravel()] = shapes.ends()
    return points


class Walks(NamedTuple):
    """Steps, walk after walk, and the step at which each walk starts."""

    edges: Indices
    forward: Flags
    starts: Indices

    def one(self, number: int) -> "Walks":
        stop = self.starts[number + 1] if number + 1 < len(self.starts) else None
        steps = slice(self.starts[number], stop)
        return Walks(self.edges[steps], self.forward[steps], np.zeros(1, dtype=np.int32))

    def repeats(self) -> Flags:
        """Which steps follow an edge that has been walked before."""
        numbers = np.arange(len(self.edges))
        earliest = np.full(self.edges.max(initial=0) + 1, len(numbers))
        np.minimum.at(earliest, self.edges, numbers)
        is_later: Flags = numbers > earliest[self.edges]
        return is_later


def edge_sources(network: NetworkData) -> list[dict[str, object]]:
    """What each edge of a map is a part of, and its end nodes: OSM ids, or GeoJSON positions."""
    nodes = list(network.vertices)
    if network.origin == "feature" and network.lines:
        nodes = positions(network, network.lines).tolist()
    ends = zip(network.origins, network.tails.tolist(), network.heads.tolist(), strict=True)
    return [
        {str(network.origin): origin, "from": nodes[tail], "to": nodes[head]}
        for origin, tail, head in ends
    ]
