"""From a network and the user's `start` and `end` to a `PostmanInstance`."""

import numpy as np

from icosian.core.arrays import Flags
from icosian.core.errors import InputError, argument, excerpt
from icosian.core.graph import Graph
from icosian.core.names import called, suggestion
from icosian.core.wording import counted, value_text
from icosian.geo.angles import as_position
from icosian.geo.sphere import nearest_point
from icosian.routes.model import NetworkData, PostmanInstance, positions, total_length


def make_instance(
    network: NetworkData, start: object, end: object, is_open: bool
) -> PostmanInstance:
    """Find the route's ends, and trim a map to what a round trip from there can cover."""
    graph, warnings = network.graph(), network.answer_warnings(uses_lengths=True)
    kept = np.ones(len(network), dtype=bool)
    reachable = None
    if network.is_map:
        place, option = (end, "end") if start is None else (start, "start")
        kept = _strong_component(network, graph, place, option)
        reachable = graph.degrees(kept) > 0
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
    return PostmanInstance(
        graph=graph.only(edges) if len(left_out) else graph,
        edges=edges,
        required=network.required[edges],
        start=first,
        end=first if is_closed else last,
        is_closed=is_closed,
        left_out=left_out,
        warnings=tuple(warnings),
    )


def _strong_component(network: NetworkData, graph: Graph, place: object, option: str) -> Flags:
    """The edges of the strongly connected component at this place or, with none, of the longest."""
    components = graph.strong_components()
    at_tail = components[graph.tails]
    inside = at_tail == components[graph.heads]
    if not inside.any():
        return np.ones(len(graph), dtype=bool)  # With no round trip, there is nothing to trim to.
    vertex = find_vertex(network, place, option, [], graph.degrees(inside) > 0)
    if vertex is None:
        # Rounded, so that the last digit of a measured length cannot decide.
        lengths = np.bincount(at_tail, network.lengths * inside).astype(np.float32)
        vertex = graph.tails[inside][np.argmax(lengths[at_tail[inside]])]
    kept: Flags = inside & (at_tail == components[vertex])
    return kept


def find_vertex(
    network: NetworkData,
    place: object,
    option: str,
    warnings: list[str],
    among: Flags | None = None,
) -> int | None:
    """The vertex that the user gave for an option: by its name, or as the nearest to a position.

    `among` says which vertices count. A position that is far from them all adds to `warnings`.
    """
    if place is None:
        return None
    vertex = network.vertex_numbers.get(str(place), network.vertex_numbers.get(str(place).strip()))
    # A text such as "5 n 3 e" can be read as a position, but a vertex of that name comes first.
    has_letters = isinstance(place, str) and any(map(str.isalpha, place))
    if vertex is None and (has_letters or not (network.on_earth and as_position(place, option))):
        alike = called(list(network.vertex_numbers), str(place))
        vertex = alike[0] if len(alike) == 1 else None
    if vertex is not None and (among is None or among[vertex]):
        return vertex
    position = as_position(place, option)
    if position is None or network.lines is None or not network.on_earth:
        if vertex is not None:
            cause = "is in a part of the map that the route could not both reach and leave"
        elif position is not None:
            cause = "is no vertex, and this network has no latitudes and longitudes"
        elif network.is_map and network.on_earth:
            cause = "is no vertex; on a map, give a position as LAT,LON"
        else:
            cause = f"is no vertex; {suggestion(list(network.vertex_numbers), str(place))}"
        raise InputError(f"{argument(option)} {excerpt(place)} {cause}")

    points = positions(network, network.lines)
    if among is not None:
        points[~among] = np.nan
    return nearest_point(points, position, option, "junction", warnings)
