"""`Network`: edges between vertices, with their lengths and the rules for walking them."""

import hashlib
import math
import operator
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from icosian.core.arrays import Flags, Floats, Indices, Integers
from icosian.core.errors import InputError
from icosian.core.problem import Frozen
from icosian.geo.polylines import Shapes

_WAYS_TO_MAKE = "with Network.from_edges or from_networkx, or with read_network"


@dataclass(frozen=True, kw_only=True)
class Source:
    """What a file said besides the problem itself, and how it was read."""

    options: Mapping[str, Any] = field(default_factory=dict)
    columns: tuple[str, ...] = ()  # the headings that were used
    warnings: tuple[str, ...] = ()
    length_warning: str | None = None  # for a route only
    origin: str | None = None  # what the edges of a map are parts of: "way" or "feature"
    origins: Sequence[object] = ()  # and which one, for each edge


class Network(Frozen):
    """Edges, which may be one-way or optional, loops or parallel. Immutable and picklable.

    Make one with `from_edges`, `from_networkx` or `icosian.read_network`. `len(network)` is the
    number of edges; `edges`, `lengths`, `names`, `vertices` and `unit` are public, and the other
    attributes are not.

    >>> Network.from_edges([("a", "b", 2), ("b", "c", 3)]).vertices
    ('a', 'b', 'c')
    """

    vertices: tuple[Hashable, ...]  # in the order in which the edges first name them
    names: tuple[str, ...] | None
    unit: str | None
    _tails: Indices
    _heads: Indices
    _lengths: Floats
    _oneway: NDArray[np.int8]  # 1: only from tail to head; -1: only the other way; 0: both
    _required: Flags
    _whole: bool  # whether every length is an integer
    _shapes: Shapes | None
    _digest: str
    _source: Source

    def __init__(self, *_: object, **__: object) -> None:
        raise InputError(f"make a Network {_WAYS_TO_MAKE}")

    @classmethod
    def _of(
        cls,
        ends: Sequence[Hashable] | NDArray[Any],
        *,
        lengths: ArrayLike | None = None,
        oneway: ArrayLike = False,
        required: ArrayLike = True,
        names: Iterable[object] | None = None,
        lone: Iterable[Hashable] = (),
        shapes: Shapes | None = None,
        unit: str | None = None,
        source: Source | None = None,
    ) -> "Network":
        """`ends` is tail, head, tail, head and so on."""
        from icosian.routes.read import validate

        numbers, vertices = validate.numbered(ends, lone)
        count = len(numbers) // 2
        is_measured = lengths is None and shapes is not None
        if shapes is not None and lengths is None:
            lengths, unit = shapes.lengths(), "m" if shapes.on_earth else None
        sizes = validate.lengths(lengths, count)
        ways = validate.choices(oneway, count, "oneway", (-1, 0, 1))
        needed = validate.choices(required, count, "required", (0, 1)).astype(bool)
        # Maths libraries differ in the last digit, so a measured length is known by its points.
        sized_by = [shapes.starts, shapes.points] if shapes and is_measured else [sizes]
        network = cls.__new__(cls)
        network.__setstate__(
            {
                "vertices": vertices,
                "names": validate.names(names, count),
                "unit": unit,
                "_tails": numbers[0::2].copy(),
                "_heads": numbers[1::2].copy(),
                "_lengths": sizes,
                "_oneway": ways,
                "_required": needed,
                "_whole": not is_measured and bool((sizes == np.floor(sizes)).all()),
                "_shapes": shapes,
                "_digest": _digest([numbers, ways, needed, *sized_by]),
                "_source": source or Source(),
            }
        )
        return network

    @classmethod
    def from_edges(
        cls,
        edges: Any,
        *,
        lengths: ArrayLike | None = None,
        directed: bool = False,
        oneway: ArrayLike | None = None,
        required: ArrayLike | None = None,
        names: Iterable[object] | None = None,
    ) -> "Network":
        """A network from rows of (from, to) or (from, to, length), or from a data frame.

        A frame's columns are found by their headings, as in a file, and so are those of a dict of
        columns, a list of dicts or a structured array. The other arguments have an entry for each
        edge. Without lengths, each edge counts 1. `directed` makes all one-way.
        """
        from icosian.routes.read.rows import read_rows

        given = {"length": lengths, "oneway": oneway, "required": required, "name": names}
        return read_rows(edges, given, directed=directed)

    @classmethod
    def from_networkx(
        cls, graph: Any, *, length: str | None = None, directed: bool = False, mode: str = "walk"
    ) -> "Network":
        """A network from any NetworkX graph, with its edges in the graph's order.

        Lengths come from the attribute `length`, or else from "length" or "weight". A directed
        graph's edges are one-way. A graph made by OSMnx is read as a map: the two arcs of a street
        are one edge, and `mode` says whether one-way rules apply.
        """
        from icosian.routes.read.graph import read_graph
        from icosian.routes.read.options import Reading

        chosen = {} if length is None else {"length": length}
        return read_graph(graph, Reading(directed=directed, mode=mode, chosen=chosen))

    @cached_property
    def edges(self) -> tuple[tuple[Hashable, Hashable], ...]:
        """Each edge's two vertices: a forward step goes from the first to the second."""
        tails, heads = (
            map(self.vertices.__getitem__, ends.tolist()) for ends in (self._tails, self._heads)
        )
        return tuple(zip(tails, heads, strict=True))

    @cached_property
    def lengths(self) -> tuple[float, ...]:
        return tuple(lengths_of(self, np.arange(len(self), dtype=np.int32)))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {str(vertex): number for number, vertex in enumerate(self.vertices)}

    def __len__(self) -> int:
        return len(self._tails)

    def __repr__(self) -> str:
        return f"<Network: {len(self)} edges, {len(self.vertices)} vertices>"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Network):
            return NotImplemented
        ours, theirs = ((n._digest, n.vertices, n.names) for n in (self, other))
        return ours == theirs

    def __hash__(self) -> int:
        return hash(self._digest)


def as_network(network: Any) -> Network:
    """Solvers and `check` also take a NetworkX graph as it is."""
    if isinstance(network, Network):
        return network
    if hasattr(network, "is_multigraph"):
        return Network.from_networkx(network)
    raise InputError(f"expected a Network, not {type(network).__name__}: make one {_WAYS_TO_MAKE}")


def is_map(network: Network) -> bool:
    return network._source.origin is not None


def lengths_of(network: Network, edges: Indices) -> list[float]:
    """Whole lengths are exact ints."""
    lengths = network._lengths[edges]
    if not network._whole:
        return list(lengths.tolist())
    if lengths.max(initial=0) < 2**62:
        return list(lengths.astype(np.int64).tolist())
    return list(map(int, lengths.tolist()))


def total_length(network: Network, edges: Indices, times: Integers | None = None) -> float:
    """Of these edges, each so many times or once. It is exact for whole lengths."""
    lengths: Iterable[float] = lengths_of(network, edges)
    if times is not None:
        lengths = map(operator.mul, lengths, times.tolist())
    return sum(lengths) if network._whole else math.fsum(lengths)


def step_ends(network: Network, edges: Indices, forward: Flags) -> tuple[Indices, Indices]:
    """Where each of these steps starts, and where it ends."""
    tails, heads = network._tails[edges], network._heads[edges]
    return np.where(forward, tails, heads), np.where(forward, heads, tails)


def positions(network: Network, shapes: Shapes) -> Floats:
    """Where each vertex is, or NaN for one with no edge."""
    points = np.full((len(network.vertices), 2), np.nan)
    points[np.column_stack([network._tails, network._heads]).ravel()] = shapes.ends()
    return points


def _digest(arrays: list[NDArray[Any]]) -> str:
    """Identifies the problem, whatever file it came from. Names play no part."""
    digest = hashlib.sha256(f"network {[array.shape for array in arrays]}\n".encode())
    for array in arrays:
        digest.update(array.astype(array.dtype.newbyteorder("<")).tobytes())
    return f"sha256:{digest.hexdigest()}"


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


def edge_sources(network: Network) -> list[dict[str, object]]:
    """What each edge of a map is a part of, and its end nodes: OSM ids, or GeoJSON positions."""
    source, nodes = network._source, list(network.vertices)
    if source.origin == "feature" and network._shapes:
        nodes = positions(network, network._shapes).tolist()
    ends = zip(source.origins, network._tails.tolist(), network._heads.tolist(), strict=True)
    return [
        {str(source.origin): origin, "from": nodes[tail], "to": nodes[head]}
        for origin, tail, head in ends
    ]
