"""`euler_trail` and `fewest_trails`: every edge exactly once."""

from collections.abc import Callable
from typing import Any

import numpy as np

from icosian.core.answer import Status
from icosian.core.arrays import Integers, first
from icosian.core.graph import Graph
from icosian.core.limits import Budget
from icosian.core.meter import Meter
from icosian.core.problem import data_of
from icosian.core.solver import Interrupted, Progress, supervise
from icosian.routes.answer import Trails
from icosian.routes.check.loose_ends import from_start, rules_out_trail
from icosian.routes.engine import reasons
from icosian.routes.engine.flow.orient import orient
from icosian.routes.engine.walk.order import order_passes
from icosian.routes.model import NetworkData, Walks
from icosian.routes.problem import Network, as_network
from icosian.routes.read.trip import find_vertex

_Found = dict[str, Any]  # the members of the answer that solving gives


def euler_trail(
    network: Network | Any,
    *,
    closed: bool = False,
    start: object = None,
    time_limit: float | None = None,
    work_limit: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Callable[[Progress], object] | None = None,
) -> Trails:
    """One trail that uses each edge of a `Network` or NetworkX graph exactly once.

    If there is none, the answer is `infeasible`, and its `reason` and `witness` name the vertices
    or edges that show it. Lone vertices do not count, and lengths and `required` play no part.
    It takes linear time, unless some edges are one-way and some are not, which needs a flow.

    >>> euler_trail(Network.from_edges([(1, 2), (3, 2)])).trails
    (((0, True), (1, False)),)
    >>> euler_trail(Network.from_edges([(1, 2), (3, 2)]), closed=True).reason
    '2 vertices have an odd number of edges, and a closed trail allows none: 1 and 3'
    """
    budget = Budget(
        time_limit=time_limit, work_limit=work_limit, seed=seed, threads=threads, runs_to_end=True
    )
    public = as_network(network)
    network = data_of(public)
    warnings = list(network.all_warnings)
    vertex = find_vertex(network, start, "start", warnings)
    name = None if vertex is None else str(network.vertices[vertex])
    options = {"fewest": False, "closed": bool(closed), "start": name}

    def solve(meter: Meter) -> _Found:
        return _one_trail(network, vertex, bool(closed), meter)

    return _answer(public, solve, budget, options, warnings, progress)


def fewest_trails(
    network: Network | Any,
    *,
    time_limit: float | None = None,
    work_limit: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Callable[[Progress], object] | None = None,
) -> Trails:
    """The fewest trails that between them use each edge exactly once. Any network has them.

    >>> fewest_trails(Network.from_edges([(0, 1), (0, 2), (0, 3), (4, 4)])).value
    3
    """
    budget = Budget(
        time_limit=time_limit, work_limit=work_limit, seed=seed, threads=threads, runs_to_end=True
    )
    public = as_network(network)
    network = data_of(public)

    def solve(meter: Meter) -> _Found:
        graph = network.graph()
        if (oriented := _orient(graph, meter)) is None:
            return {}
        witness = reasons.signs_witness(network, graph, oriented[1])
        return {"_walks": _walk(network, graph, oriented[0], None), "witness": witness}

    options = {"fewest": True, "closed": False, "start": None}
    return _answer(public, solve, budget, options, list(network.all_warnings), progress)


def _one_trail(network: NetworkData, start: int | None, closed: bool, meter: Meter) -> _Found:
    graph = network.graph()
    if len(graph):
        components = graph.components()
        home = components[graph.tails[0] if start is None else start]
        if at := first(components[graph.tails] != home):
            return reasons.apart(network, [0, *at] if start is None else [*at], start)
    if graph.is_mixed and start is not None and not closed:
        oriented = orient(from_start(graph, start), meter)
    else:
        oriented = _orient(graph, meter)
    if oriented is None:
        return {}
    directions, signs = oriented[0][: len(graph)], oriented[1][: graph.size]
    if rules_out_trail(graph, signs, start, closed):
        return reasons.unbalanced(network, graph, signs, start, closed)
    return {"_walks": _walk(network, graph, directions, start)}


def _orient(graph: Graph, meter: Meter) -> tuple[Integers, Integers] | None:
    if graph.is_mixed:
        return orient(graph, meter)
    signs = np.sign(graph.surplus()) * (not graph.is_undirected)
    return np.ones(len(graph), dtype=np.int64), signs


def _walk(network: NetworkData, graph: Graph, directions: Integers, start: int | None) -> Walks:
    vertices = np.arange(graph.size, dtype=np.int32)
    if graph.is_undirected:
        starts, ends = vertices[graph.degrees() % 2 == 1], vertices[:0]
    else:
        surplus = graph.surplus(directions)
        starts, ends = (np.repeat(vertices, (way * surplus).clip(0)) for way in (1, -1))
    if start is not None and len(graph):
        if not len(starts):
            starts = ends = vertices[[start]]
        starts = np.roll(starts, int(starts[0] != start))
    edges = np.arange(len(graph), dtype=np.int32)
    forward = (directions > 0) ^ (network.oneway < 0)
    directed = not graph.is_undirected
    return order_passes(network, edges, forward, directed=directed, starts=starts, ends=ends)


def _answer(
    public: Network,
    solve: Callable[[Meter], _Found],
    budget: Budget,
    options: dict[str, Any],
    warnings: list[str],
    progress: Callable[[Progress], object] | None,
) -> Trails:
    network = data_of(public)
    found: _Found = {}
    meter = budget.meter()

    def report(count: int | None = None) -> None:
        if progress is not None:
            progress(Progress(budget.clock.seconds, count, count))

    interrupted = supervise(
        lambda: found.update(solve(meter)), report=report, halt=budget.clock.halt
    )
    budget.charge([meter])
    count = len(found["_walks"].starts) if "_walks" in found else None
    status = Status.INFEASIBLE if count is None else Status.OPTIMAL
    answer = Trails(
        status=status if found else Status.UNKNOWN,
        value=count,
        bound=count,
        unit=None,
        stopped="interrupt" if interrupted else "done" if found else budget.exhausted or "time",
        input=network.digest,
        options={**network.options, **options},
        warnings=tuple(warnings),
        network=public,
        seconds=budget.clock.seconds,
        **found,
    )
    if interrupted:
        raise Interrupted(answer)
    report(count)
    return answer
