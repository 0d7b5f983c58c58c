"""Routes that are split into trips, beside other methods. Prints the tables of docs/benchmarks.md.

ICOSIAN_DATA names the folder of real inputs. Run nothing else meanwhile.
"""

import math
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import mean

import numpy as np
from harness import COMMAND, main, run_measured
from scipy.sparse.csgraph import dijkstra

import icosian
from icosian.core.problem import data_of
from icosian.routes.answer import walks_of
from icosian.routes.engine.split.arcs import TripGraph
from icosian.routes.engine.split.cutting import RouteCutter
from icosian.routes.read.split import make_split, trip_limits

THREADS, RUN = 2, 10_000
# The capacity, and the total of Vidal's HGS-CARP after 20 s on one core.
GRITTING = {
    "egl-e1-A": (305, 3548),
    "egl-e3-C": (135, 10305),
    "egl-e4-A": (280, 6462),
    "egl-s1-A": (210, 5018),
    "egl-s2-B": (160, 13258),
    "egl-s4-C": (120, 20694),
    "egl-g1-A": (28600, 1014696),
}
CENTRES = {
    "north-bayreuth.osm.gz": "49.9833,11.6103",
    "andorra.osm.pbf": "42.5078,1.5211",
    "Helsinki.osm.pbf": "60.1699,24.9384",
    "monaco.osm.gz": "43.7384,7.4246",
    "campo-grande.osm.gz": "-20.4697,-54.5801",
}


def solved(network: icosian.Network, seconds: float, **options: object) -> icosian.Route:
    route = icosian.postman_route(network, time_limit=seconds, threads=THREADS, **options)
    icosian.check(network, route, strict=True)
    return route


def gritting(data: Path, runs: int) -> Iterator[list[object]]:
    """Lancashire's roads after 20 s. Percentages are of HGS-CARP's total."""
    yield ["Instance", "HGS-CARP", "icosian", "%", "Bound", "%"]
    rows = []
    for name, (capacity, peer) in GRITTING.items():
        network = icosian.read_network(data / f"gritting/{name}.csv")
        route = solved(network, 20, start="1", capacity=capacity)
        rows.append(above := [100 * (value / peer - 1) for value in (route.value, route.bound)])
        totals = [f"{value:,}" for value in (peer, route.value, route.bound)]
        yield [name, *totals[:2], f"{above[0]:+.2f}", totals[2], f"{above[1]:+.2f}"]
    value, bound = (f"{mean(column):+.2f}" for column in zip(*rows, strict=True))
    yield ["Mean", "", "", value, "", bound]


def by_cutting(network: icosian.Network, start: str) -> float:
    """The single best route of 10 s, cut at the best places."""
    data = data_of(network)
    instance, split = make_split(data, start, "allow", trip_limits(data, RUN, None, None))
    graph, steps = TripGraph(data, instance), walks_of(icosian.postman_route(network, start=start))
    route = graph.serving(steps.steps, instance.required)
    return sum(map(graph.length, RouteCutter(graph, split, route).trips()))


def by_pyvrp(network: icosian.Network, start: str, seed: int) -> float:
    """Each direction of a street is a client, and one of the two must be visited. In decimetres."""
    import pyvrp
    from pyvrp.stop import MaxRuntime

    data = data_of(network)
    instance, _ = make_split(data, start, "allow", trip_limits(data, RUN, None, None))
    graph = TripGraph(data, instance)
    arcs = np.flatnonzero(instance.required[graph.edges])
    starts, ends = (np.append(graph.source, nodes[arcs]) for nodes in (graph.tails, graph.heads))
    table = dijkstra(graph.matrix, indices=ends)[:, starts] + np.append(0, graph.lengths[arcs])
    np.fill_diagonal(table, 0)
    table = np.rint(10 * table).astype(np.int64)
    problem = pyvrp.ProblemData(
        [pyvrp.Location(0, 0)] * len(starts),
        [pyvrp.Client(at + 1, required=False, group=at // 2) for at in range(len(arcs))],
        [pyvrp.Depot(0)],
        [pyvrp.VehicleType(40, max_distance=10 * RUN)],
        [table],
        [0 * table],
        [pyvrp.ClientGroup([at, at + 1]) for at in range(0, len(arcs), 2)],
    )
    best = pyvrp.solve(problem, MaxRuntime(10), seed=seed, collect_stats=False).best
    return best.distance() / 10 if best.is_feasible() else math.inf


def runs(data: Path, _: int) -> Iterator[list[object]]:
    """The named streets within 1.5 km of a centre, in runs of 10 km: km in all after 10 s."""
    yield ["Map", "Edges", "Runs", "Shortest", "icosian", "Gap", "One route, cut", "PyVRP"]
    for name, start in CENTRES.items():
        path = data / "streets" / name
        network = icosian.read_network(path, within=f"{start},1.5km", streets="named")
        route, cut = solved(network, 10, start=start, max_length=RUN), by_cutting(network, start)
        with ProcessPoolExecutor(THREADS) as pool:
            peer = min(pool.map(by_pyvrp, [network] * THREADS, [start] * THREADS, range(THREADS)))
        counts = [f"{sum(map(len, route.served)):,}", len(route.routes)]
        ours = [f"{length / 1000:.2f}" for length in (min(route.lengths), route.value)]
        theirs = [f"{length / 1000:.2f}" for length in (cut, peer)]
        yield [name.partition(".")[0], *counts, *ours, f"{route.gap:.1%}", *theirs]


def city(data: Path, _: int) -> Iterator[list[object]]:
    """All 13,000 streets of campo-grande by car: the whole command, with the default limit."""
    name = "campo-grande.osm.gz"
    command = [COMMAND, "route", data / "streets" / name, "--mode", "drive", "--json"]
    command += [f"--start={CENTRES[name]}", "--threads", THREADS]
    yield ["Flags", "Trips", "Value, km", "Gap", "Seconds", "MB"]
    for flags in ("--max-length 100km", "--vehicles 8", "--capacity 40km --directed"):
        answer, seconds, megabytes = run_measured([*command, *flags.split()])
        figures = [f"{answer['value'] / 1000:,.1f}", f"{answer['gap']:.1%}", f"{seconds:.1f}"]
        yield [f"`{flags}`", len(answer["routes"]), *figures, f"{megabytes:.0f}"]


if __name__ == "__main__":
    main(__doc__, [gritting, runs, city])
