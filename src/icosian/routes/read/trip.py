"""`Trip`: what a route must do. Its ends are found here, and a map is trimmed to fit them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from icosian.core.arrays import Flags, Indices
from icosian.core.errors import InputError, argument, excerpt
from icosian.core.graph import Graph
from icosian.core.names import called, suggestion
from icosian.core.wording import counted, value_text
from icosian.geo.angles import as_position
from icosian.geo.sphere import nearest_point
from icosian.routes.model import NetworkData, positions, total_length


@dataclass(frozen=True, eq=False, kw_only=True)
class Trip:
    """An end that is None is free. A closed trip's start and end are the same."""

    graph: Graph
    edges: Indices  # which of the network's edges the graph's are
    required: Flags
    start: int | None
    end: int | None
    is_closed: bool
    left_out: Indices
    warnings: tuple[str, ...]

    @property
    def free_ends(self) -> int:
        return 0 if self.is_closed else (self.start is None) + (self.end is None)

    @cached_property
    def stops(self) -> Indices:
        """The vertices that the route must visit."""
        visited = self.graph.degrees(self.required) > 0
        visited[[end for end in (self.start, self.end) if end is not None]] = True
        return np.flatnonzero(visited).astype(np.int32)

    def choices(self, end: int | None) -> Indices:
        """Where an end may be. A free one gains nothing by lying away from the stops."""
        return self.stops if end is None else np.array([end], dtype=np.int32)

    def odd_vertices(self, walked: Flags) -> Flags:
        """Where these edges, each walked once, would leave the route with a loose end."""
        odd: Flags = self.graph.degrees(walked) % 2 == 1
        for end in (self.start, self.end):
            if end is not None:
                odd[end] ^= True
        return odd


def plan_trip(network: NetworkData, start: object, end: object, is_open: bool) -> Trip:
    graph, warnings = network.graph(), list(network.all_warnings)
    warnings += filter(None, [network.route_warning])
    kept = np.ones(len(network), dtype=bool)
    if network.is_map:
        kept = _piece(network, graph, end if start is None else start, start is None)
    reachable = graph.degrees(kept) > 0 if network.is_map else None
    first = find_vertex(network, start, "start", warnings, reachable)
    last = find_vertex(network, end, "end", warnings, reachable)
    is_closed = (first == last) if last is not None else not is_open

    edges, left_out = (np.flatnonzero(flags).astype(np.int32) for flags in (kept, ~kept))
    if len(left_out):
        lost = total_length(network, left_out)
        warnings.append(
            f"left out {counted(len(left_out), 'edge')}, {value_text(lost, network.unit)} "
            f"({lost / (network.lengths.sum() or 1):.1%} of the map), that the route "
            + ("cannot reach" if graph.is_undirected else "could not both reach and leave")
        )
    return Trip(
        graph=graph.only(edges) if len(left_out) else graph,
        edges=edges,
        required=network.required[edges],
        start=first,
        end=first if is_closed else last,
        is_closed=is_closed,
        left_out=left_out,
        warnings=tuple(warnings),
    )


def _piece(network: NetworkData, graph: Graph, place: object, is_end: bool) -> Flags:
    """The edges that a round trip from this place can cover, or the longest such set."""
    pieces = graph.strong_components()
    inside = pieces[graph.tails] == pieces[graph.heads]
    if not inside.any():
        return np.ones(len(graph), dtype=bool)  # With no round trip, there is nothing to trim to.
    role = "end" if is_end else "start"
    vertex = find_vertex(network, place, role, [], graph.degrees(inside) > 0)
    if vertex is None:
        # Rounded, so that the last digit of a measured length cannot decide.
        lengths = np.bincount(pieces[graph.tails], network.lengths * inside).astype(np.float32)
        vertex = graph.tails[inside][np.argmax(lengths[pieces[graph.tails[inside]]])]
    kept: Flags = inside & (pieces[graph.tails] == pieces[vertex])
    return kept


def find_vertex(
    network: NetworkData, place: object, role: str, warnings: list[str], among: Flags | None = None
) -> int | None:
    """The vertex with this name, or the one nearest to this latitude and longitude."""
    if place is None:
        return None
    vertex = network.vertex_numbers.get(str(place), network.vertex_numbers.get(str(place).strip()))
    if vertex is None and not (network.on_earth and as_position(place, role)):
        alike = called(list(map(str, network.vertices)), str(place))
        vertex = alike[0] if len(alike) == 1 else None
    if vertex is not None and (among is None or among[vertex]):
        return vertex
    position = as_position(place, role)
    if position is None or network.lines is None or not network.on_earth:
        if vertex is not None:
            cause = "is in a part of the map that the route could not both reach and leave"
        elif position is not None:
            cause = "is no vertex, and this network has no latitudes and longitudes"
        elif network.is_map and network.on_earth:
            cause = "is no vertex; on a map, give a position as LAT,LON"
        else:
            cause = f"is no vertex; {suggestion(list(network.vertex_numbers), str(place))}"
        raise InputError(f"{argument(role)} {excerpt(place)} {cause}")

    points = positions(network, network.lines)
    if among is not None:
        points[~among] = np.nan
    return nearest_point(points, position, role, "junction", warnings)
