"""`Trip`: what a route must do. Its ends are found here, and a map is trimmed to fit them."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from icosian.core.arrays import Flags, Indices, is_real
from icosian.core.errors import InputError, excerpt
from icosian.core.graph import Graph
from icosian.core.names import called, suggestion
from icosian.core.wording import counted, value_text
from icosian.geo.polylines import distances
from icosian.routes.model import Network, is_map, positions, total_length

# How far a position may be from the nearest vertex, in metres, before a warning and a refusal.
FAR, TOO_FAR = 300, 50_000
_POSITION = re.compile(r"\s*\(?([+-]?\d+\.?\d*)\s*[,;\s]\s*([+-]?\d+\.?\d*)\)?\s*")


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


def plan_trip(network: Network, start: object, end: object, is_open: bool) -> Trip:
    graph, warnings = Graph.of(network), list(network._source.warnings)
    warnings += filter(None, [network._source.length_warning])
    kept = np.ones(len(network), dtype=bool)
    if is_map(network):
        kept = _piece(network, graph, end if start is None else start, start is None)
    reachable = graph.degrees(kept) > 0 if is_map(network) else None
    first = find_vertex(network, start, "start", warnings, reachable)
    last = find_vertex(network, end, "end", warnings, reachable)
    is_closed = (first == last) if last is not None else not is_open

    edges, left_out = (np.flatnonzero(flags).astype(np.int32) for flags in (kept, ~kept))
    if len(left_out):
        lost = total_length(network, left_out)
        warnings.append(
            f"left out {counted(len(left_out), 'edge')}, {value_text(lost, network.unit)} "
            f"({lost / (network._lengths.sum() or 1):.1%} of the map), that the route "
            + ("cannot reach" if graph.is_undirected else "could not both reach and leave")
        )
    return Trip(
        graph=graph.only(edges) if len(left_out) else graph,
        edges=edges,
        required=network._required[edges],
        start=first,
        end=first if is_closed else last,
        is_closed=is_closed,
        left_out=left_out,
        warnings=tuple(warnings),
    )


def _piece(network: Network, graph: Graph, place: object, is_end: bool) -> Flags:
    """The edges that a round trip from this place can cover, or the longest such set."""
    pieces = graph.pieces()
    inside = pieces[graph.tails] == pieces[graph.heads]
    if not inside.any():
        return np.ones(len(graph), dtype=bool)  # With no round trip, there is nothing to trim to.
    role = "end" if is_end else "start"
    vertex = find_vertex(network, place, role, [], graph.degrees(inside) > 0)
    if vertex is None:
        # Rounded, so that the last digit of a measured length cannot decide.
        lengths = np.bincount(pieces[graph.tails], network._lengths * inside).astype(np.float32)
        vertex = graph.tails[inside][np.argmax(lengths[pieces[graph.tails[inside]]])]
    kept: Flags = inside & (pieces[graph.tails] == pieces[vertex])
    return kept


def find_vertex(
    network: Network, place: object, role: str, warnings: list[str], among: Flags | None = None
) -> int | None:
    """The vertex with this name, or the one nearest to this latitude and longitude."""
    if place is None:
        return None
    vertex = network._numbers.get(str(place), network._numbers.get(str(place).strip()))
    position = _as_position(place)
    if vertex is None and position is None:
        alike = called(list(map(str, network.vertices)), str(place))
        vertex = alike[0] if len(alike) == 1 else None
    if vertex is not None and (among is None or among[vertex]):
        return vertex
    if position is None or not (network._shapes and network._shapes.on_earth):
        if vertex is not None:
            cause = "is in a part of the map that the route could not both reach and leave"
        elif position is not None:
            cause = "is no vertex, and this network has no latitudes and longitudes"
        elif is_map(network) and network._shapes and network._shapes.on_earth:
            cause = "is no vertex; on a map, give a position as LAT,LON"
        else:
            cause = f"is no vertex; {suggestion(list(network._numbers), str(place))}"
        raise InputError(f"the {role} {excerpt(place)} {cause}")

    points = positions(network, network._shapes)
    away = distances(np.array(position[::-1]), points, on_earth=True)
    away[np.isnan(away) | (False if among is None else ~among)] = np.inf
    vertex = int(np.argmin(away))
    lon, lat = points[vertex]
    told = f"the {role} is {away[vertex]:,.0f} m from the nearest junction, at {lat:.6f},{lon:.6f}"
    if away[vertex] > TOO_FAR:
        raise InputError(f"{told}; a position is latitude first, then longitude")
    if away[vertex] > FAR:
        warnings.append(told)
    return vertex


def _as_position(place: Any) -> tuple[float, float] | None:
    if isinstance(place, str):
        match = _POSITION.fullmatch(place.replace("\u2212", "-"))
        return (float(match[1]), float(match[2])) if match else None
    if isinstance(place, tuple | list | np.ndarray) and len(place) == 2:
        is_finite = all(is_real(number) and abs(number) < 1e6 for number in place)
        return (float(place[0]), float(place[1])) if is_finite else None
    return None
