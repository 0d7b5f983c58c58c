"""Routes and trails beside LEMON and NetworkX. Prints the tables of docs/benchmarks.md.

ICOSIAN_DATA names the folder of real inputs, and `baselines/lemon_postman.cpp` lies beside that
folder. It needs g++ and LEMON's headers (Debian: liblemon-dev). Run nothing else meanwhile.
"""

import csv
import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path
from statistics import mean, median

import networkx as nx
import numpy as np
from harness import COMMAND, compiled, main, run_measured, scratch, timed
from inputs import street_grid

import icosian
from icosian.core.problem import data_of, wrap


def cities(data: Path, runs: int) -> Iterator[list[object]]:
    """Closed routes, in seconds. LEMON's figure is its matching alone; ours is all of solving."""
    lemon = compiled(data.parent / "baselines/lemon_postman.cpp")
    files = {name: data / f"networks/{name}.csv" for name in ("campo_grande", "bremen")}
    for edges in (10**5, 10**6):
        files[f"grid of {edges:,}"] = path = scratch() / f"{edges}.csv"
        np.savetxt(path, street_grid(edges), "%d", ",", header="from,to,length", comments="")
    yield ["Network", "Length", "icosian", "LEMON", "Whole command", "Peak memory, MB"]
    for name, path in files.items():
        ours, theirs = [], []
        for _ in range(runs):
            ours.append(run_measured([COMMAND, "route", path, "--json"]))
            theirs.append(json.loads(subprocess.check_output([lemon, path])))
            ours[-1].answer.update(steps=None, duals=None)
        answer = ours[0].answer
        if (answer["status"], answer["value"]) != ("optimal", theirs[0]["value"]):
            sys.exit(f"{name}: LEMON gives {theirs[0]['value']}, not {answer['value']}")
        yield [
            name,
            f"{answer['value']:,}",
            f"{median(run.answer['seconds'] for run in ours):.3f}",
            f"{median(run['seconds'] for run in theirs):.3f}",
            f"{median(run.seconds for run in ours):.1f}",
            f"{max(run.megabytes for run in ours):.0f}",
        ]


def by_networkx(network: icosian.Network) -> float:
    """The textbook method: distances between all odd vertices, and a matching on them."""
    graph = nx.MultiGraph()
    for ends, length in zip(network.edges, network.lengths, strict=True):
        graph.add_edge(*ends, weight=length)
    odd = [vertex for vertex, degree in graph.degree if degree % 2]
    far = {vertex: nx.single_source_dijkstra_path_length(graph, vertex) for vertex in odd}
    pairs = nx.Graph((a, b, {"weight": far[a][b]}) for a, b in combinations(odd, 2))
    return sum(network.lengths) + sum(far[a][b] for a, b in nx.min_weight_matching(pairs))


def towns(data: Path, runs: int) -> Iterator[list[object]]:
    """Closed routes that are small enough for NetworkX, in seconds."""
    yield ["Network", "Edges", "Length", "icosian", "NetworkX"]
    for path in [data / "networks/seven_bridges.csv", *sorted(data.glob("streets/*.graphml"))]:
        network = icosian.read_network(path)
        route, ours = timed(icosian.postman_route, network, runs=runs)
        icosian.check(network, route, strict=True)
        length, theirs = timed(by_networkx, network, runs=1)
        if abs(length - route.value) > 1e-6 * length:
            sys.exit(f"{path.name}: NetworkX gives {length}, not {route.value}")
        yield [path.stem, len(network), f"{route.value:,.1f}", f"{ours:.3f}", f"{theirs:.3f}"]


def trail(data: Path, runs: int) -> Iterator[list[object]]:
    """A closed trail along a random walk of 200,000 edges among 50,000 vertices, in seconds."""
    walk = np.random.default_rng(0).integers(50_000, size=200_000)
    edges = np.column_stack([walk, np.roll(walk, -1)])
    network, graph = icosian.Network.from_edges(edges), nx.MultiGraph(edges.tolist())
    answer, ours = timed(icosian.euler_trail, network, runs=runs)
    icosian.check(network, answer, strict=True)
    theirs = timed(lambda: list(nx.eulerian_circuit(graph, keys=True)), runs=runs)[1]
    yield ["icosian", "NetworkX", "Times as fast"]
    yield [f"{ours:.3f}", f"{theirs:.2f}", f"{theirs / ours:.0f}"]


def rural(data: Path, runs: int) -> Iterator[list[object]]:
    """Rural routes in 10 s, as the mean over the seeds: percent from the published optimum."""
    yield ["Instance", "Edges", "Route", "Bound", "Seconds", "Proved"]
    gaps = []
    with (data / "rural/optima.csv").open() as file:
        optima = {row["name"]: int(row["optimum"]) for row in csv.DictReader(file)}
    for name, optimum in optima.items():
        network = icosian.read_network(data / f"rural/{name}.csv")
        routes = [icosian.postman_route(network, seed=seed) for seed in range(runs)]
        for route in routes:
            icosian.check(network, route)
            if not route.bound <= optimum <= route.value:
                sys.exit(f"FALSE ANSWER: {route}, but the optimum is {optimum}")
        over = mean(100 * (route.value / optimum - 1) for route in routes)
        gaps.append([over, mean(100 * (1 - route.bound / optimum) for route in routes)])
        seconds = mean(route.seconds for route in routes)
        proved = f"{sum(route.status == 'optimal' for route in routes)} of {runs}"
        yield [name, len(network), *(f"{gap:.2f}" for gap in gaps[-1]), f"{seconds:.1f}", proved]
    yield ["mean", "", *(f"{gap:.3f}" for gap in np.mean(gaps, axis=0)), "", ""]


def few_required_grid(side: int, seed: int) -> icosian.Network:
    """A grid in which one street in 200 is required."""
    rng, at = np.random.default_rng(seed), np.arange(side * side).reshape(side, side)
    ends = np.hstack([[at[:, :-1].ravel(), at[:, 1:].ravel()], [at[:-1].ravel(), at[1:].ravel()]]).T
    lengths, required = rng.integers(50, 200, len(ends)), rng.random(len(ends)) < 0.005
    return icosian.Network.from_edges(ends, lengths=lengths, required=required)


def with_few_required(town: icosian.Network, share: float, seed: int) -> icosian.Network:
    """The same map, with its one-way streets and banned turns, and a random share required."""
    required = np.random.default_rng(seed).random(len(town)) < share
    return wrap(icosian.Network, replace(data_of(town), required=required))


def few_required(data: Path, runs: int) -> Iterator[list[object]]:
    """Closed routes with few required streets in 10 s: the gap in percent, over the seeds."""
    cases = {f"grid of side {side}, 0.5%": partial(few_required_grid, side) for side in (101, 201)}
    for mode in ("walk", "drive"):
        town = icosian.read_network(data / "streets/campo-grande.osm.gz", mode=mode)
        for share in (0.005, 0.02, 0.1, 0.3):
            cases[f"campo-grande, {mode}, {share:.1%}"] = partial(with_few_required, town, share)
    yield ["Network, and share required", "Edges", "Mean gap", "Worst gap", "Seconds", "Proved"]
    for name, make in cases.items():
        routes = [icosian.postman_route(make(seed)) for seed in range(runs)]
        for route in routes:
            icosian.check(route.network, route)
        gaps = [100 * route.gap for route in routes]
        yield [
            name,
            len(routes[0].network),
            f"{mean(gaps):.2f}",
            f"{max(gaps):.2f}",
            f"{mean(route.seconds for route in routes):.1f}",
            f"{sum(route.status == 'optimal' for route in routes)} of {runs}",
        ]


if __name__ == "__main__":
    main(__doc__, [cities, towns, trail, rural, few_required])
