"""Why there is no trail or route: in words, and as a witness that `check` can verify."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from icosian.core.arrays import Flags, Indices, Integers
from icosian.core.graph import Graph
from icosian.core.wording import counted, some_of
from icosian.routes.check.trail_bound import odd_vertices
from icosian.routes.engine.feasibility import RouteConflict
from icosian.routes.model import NetworkData, PostmanInstance, edge_text, vertex_text

Reason = tuple[str, dict[str, Any]]  # The words, and the witness.


def no_route(network: NetworkData, instance: PostmanInstance, conflict: RouteConflict) -> Reason:
    graph, edges = instance.graph, [int(instance.edges[edge]) for edge in conflict.edges]
    texts = [edge_text(network, edge) for edge in edges]
    ends = (instance.start, instance.end)
    start, end = ("" if vertex is None else vertex_text(network, vertex) for vertex in ends)
    if not edges:
        reason = f"no way leads from the start, {start}, to the end, {end}"
    elif len(edges) == 2:
        one, other = graph.components()[graph.tails[list(conflict.edges)]]
        cause = "cannot both be on one route, as one-way edges stand between them"
        reason = f"{texts[0]} and {texts[1]} {cause if one == other else 'are not connected'}"
    else:
        tail, head = int(graph.tails[conflict.edges[0]]), int(graph.heads[conflict.edges[0]])
        if instance.is_closed and not graph.reaches(head, tail):
            reason = f"{texts[0]} is one-way, and no way leads back from its end"
        elif instance.start is not None and not graph.reaches(instance.start, tail):
            reason = f"no way leads from the start, {start}, to {texts[0]}"
        else:
            reason = f"no way leads from {texts[0]} to the end, {end}"
    return reason, {"kind": "edges", "edges": edges}


def no_legal_route(network: NetworkData, instance: PostmanInstance, uncovered: Indices) -> str:
    """The turns rule out every route. The `uncovered` edges of the instance are on no legal one."""
    edges = instance.edges[uncovered[uncovered < len(instance.edges)]]
    if len(edges) in (0, instance.required.sum()):
        return "every route would make a turn that is not allowed"
    return f"every route along {edge_text(network, edges[0])} would make a turn that is not allowed"


def disconnected(network: NetworkData, edges: Sequence[int], start: int | None) -> Reason:
    """There is no trail, as two edges, or the start and an edge, are in different components."""
    parts = [] if start is None else [f"the start, {vertex_text(network, start)},"]
    parts += [edge_text(network, edge) for edge in edges]
    return f"{' and '.join(parts)} are not connected", {"kind": "edges", "edges": list(edges)}


def unbalanced(
    network: NetworkData, graph: Graph, signs: Integers, start: int | None, closed: bool
) -> Reason:
    """There is no trail, as the degrees of the vertices call for too many trail ends."""
    witness = signs_witness(network, graph, signs)
    trail = "a closed trail" if closed else "a trail"
    if start is not None and not closed:
        trail += f" from {vertex_text(network, start)}"
    if graph.is_undirected:
        allowed = "none" if closed else "two" if start is None else "only its start and its end"
        odd = counted(len(witness["odd"]), "vertex", "vertices")
        reason = f"{odd} have an odd number of edges, and {trail} allows {allowed}"
        return f"{reason}: {some_of(witness['odd'])}", witness
    if graph.is_mixed:
        sides = {
            "odd": "an odd number of edges meet at",
            "more_out": "too many lead out of",
            "more_in": "too many lead into",
        }
        parts = [f"{sides[key]} {some_of(witness[key])}" for key in sides if witness[key]]
        reason = f"{trail} is ruled out whichever way the two-way edges go: {'; '.join(parts)}"
        return reason, witness
    surplus = graph.surplus()
    worst = np.argsort(-np.abs(surplus), kind="stable")[: np.count_nonzero(surplus)].tolist()
    parts = [
        f"{vertex_text(network, vertex)} has {abs(surplus[vertex])} more "
        + ("out than in" if surplus[vertex] > 0 else "in than out")
        for vertex in worst[:6]
    ]
    parts += ["" for _ in worst[6:]]  # `some_of` only counts these.
    allowed = "none" if closed else "one more out at its start and one more in at its end"
    reason = f"edges are unbalanced, and {trail} allows {allowed}: {some_of(parts, most=6)}"
    return reason, witness


def signs_witness(network: NetworkData, graph: Graph, signs: Integers) -> dict[str, Any]:
    """The signs that `check.trail_bound` takes, and the odd vertices, by name."""

    def named(flags: Flags) -> list[str]:
        return [str(network.vertices[vertex]) for vertex in np.flatnonzero(flags).tolist()]

    odd, more_out, more_in = map(named, (odd_vertices(graph, signs), signs > 0, signs < 0))
    return {"kind": "degrees", "odd": odd, "more_out": more_out, "more_in": more_in}
