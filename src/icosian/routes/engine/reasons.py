"""Why there is no trail or route: in words, and as a witness that `check` can verify."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from icosian.core.arrays import Flags, Integers
from icosian.core.graph import Graph
from icosian.core.wording import counted, one_line, some_of
from icosian.routes.check.loose_ends import odd_vertices
from icosian.routes.engine.obstacles import Obstacle
from icosian.routes.model import NetworkData
from icosian.routes.read.trip import Trip


def vertex_text(network: NetworkData, vertex: int) -> str:
    return one_line(str(network.vertices[vertex]))


def edge_text(network: NetworkData, edge: int) -> str:
    """Such as `edge 4 (a -> b, Mill Lane)`. People count edges from 1."""
    tail, head = (vertex_text(network, ends[edge]) for ends in (network.tails, network.heads))
    ends = {0: f"{tail} - {head}", 1: f"{tail} -> {head}", -1: f"{head} -> {tail}"}
    name = f", {one_line(network.names[edge])}" if network.names and network.names[edge] else ""
    return f"edge {edge + 1} ({ends[int(network.oneway[edge])]}{name})"


def no_route(network: NetworkData, trip: Trip, obstacle: Obstacle) -> tuple[str, dict[str, Any]]:
    graph, edges = trip.graph, [int(trip.edges[edge]) for edge in obstacle.edges]
    texts = [edge_text(network, edge) for edge in edges]
    start, end = ("" if v is None else vertex_text(network, v) for v in (trip.start, trip.end))
    if not edges:
        reason = f"no way leads from the start, {start}, to the end, {end}"
    elif len(edges) == 2:
        one, other = graph.components()[graph.tails[list(obstacle.edges)]]
        cause = "cannot both be on one route, as one-way edges stand between them"
        reason = f"{texts[0]} and {texts[1]} {cause if one == other else 'are not connected'}"
    else:
        tail, head = int(graph.tails[obstacle.edges[0]]), int(graph.heads[obstacle.edges[0]])
        if trip.is_closed and not graph.reaches(head, tail):
            reason = f"{texts[0]} is one-way, and no way leads back from its end"
        elif trip.start is not None and not graph.reaches(trip.start, tail):
            reason = f"no way leads from the start, {start}, to {texts[0]}"
        else:
            reason = f"no way leads from {texts[0]} to the end, {end}"
    return reason, {"kind": "edges", "edges": edges}


def apart(network: NetworkData, edges: Sequence[int], start: int | None) -> dict[str, Any]:
    """No trail, as two edges, or the start and an edge, are in different components."""
    parts = [] if start is None else [f"the start, {vertex_text(network, start)},"]
    parts += [edge_text(network, edge) for edge in edges]
    witness = {"kind": "edges", "edges": list(edges)}
    return {"reason": f"{' and '.join(parts)} are not connected", "witness": witness}


def unbalanced(
    network: NetworkData, graph: Graph, signs: Integers, start: int | None, closed: bool
) -> dict[str, Any]:
    """No trail, as there would be too many loose ends."""
    witness = signs_witness(network, graph, signs)
    trail = "a closed trail" if closed else "a trail"
    if start is not None and not closed:
        trail += f" from {vertex_text(network, start)}"
    if graph.is_undirected:
        allowed = "none" if closed else "two" if start is None else "only its start and its end"
        odd = counted(len(witness["odd"]), "vertex", "vertices")
        reason = f"{odd} have an odd number of edges, and {trail} allows {allowed}"
        return {"reason": f"{reason}: {some_of(witness['odd'])}", "witness": witness}
    if graph.is_mixed:
        sides = {
            "odd": "an odd number of edges meet at",
            "more_out": "too many lead out of",
            "more_in": "too many lead into",
        }
        parts = [f"{sides[key]} {some_of(witness[key])}" for key in sides if witness[key]]
        reason = f"{trail} is ruled out whichever way the two-way edges go: {'; '.join(parts)}"
        return {"reason": reason, "witness": witness}
    surplus = graph.surplus()
    worst = np.argsort(-np.abs(surplus), kind="stable")[: np.count_nonzero(surplus)].tolist()
    parts = [
        f"{vertex_text(network, vertex)} has {abs(surplus[vertex])} more "
        + ("out than in" if surplus[vertex] > 0 else "in than out")
        for vertex in worst[:6]
    ] + [""] * (len(worst) - 6)
    allowed = "none" if closed else "one more out at its start and one more in at its end"
    reason = f"edges are unbalanced, and {trail} allows {allowed}: {some_of(parts, most=6)}"
    return {"reason": reason, "witness": witness}


def signs_witness(network: NetworkData, graph: Graph, signs: Integers) -> dict[str, Any]:
    """The signs of `loose_ends`, and the odd vertices, by name."""

    def named(flags: Flags) -> list[str]:
        return [str(network.vertices[vertex]) for vertex in np.flatnonzero(flags).tolist()]

    odd, more_out, more_in = map(named, (odd_vertices(graph, signs), signs > 0, signs < 0))
    return {"kind": "degrees", "odd": odd, "more_out": more_out, "more_in": more_in}
