"""Routes and trips that are given by their vertices, for tests of what is written."""

from itertools import pairwise

import numpy as np
import osm_maps

from icosian import Route, Status, read_network
from icosian.core.problem import data_of
from icosian.routes.model import NetworkSolution, Walks, step_ends, total_length

ROAD, RING = "highway=residential", "highway=residential junction=roundabout"


def osm_network(folder, nodes, ways, relations=(), **options):
    found = osm_maps.elements(nodes, ways, relations)
    return read_network(osm_maps.write(folder, found, "json"), **options)


def roundabout(folder, nodes=None, ways=None, **options):
    """Nodes 1 to 4 lie anticlockwise from the south, and a street leads from each to 11 to 14."""
    ring = {1: (0, -1), 2: (1, 0), 3: (0, 1), 4: (-1, 0)}
    ends = {10 + node: (3 * x, 3 * y) for node, (x, y) in ring.items()}
    names = zip(ring, ("South", "East", "North", "West"), strict=True)
    arms = {10 + node: ([node, 10 + node], f"{ROAD} name={name}") for node, name in names}
    arcs = {node: ([node, node % 4 + 1], RING) for node in ring}
    return osm_network(folder, ring | ends | (nodes or {}), arcs | arms | (ways or {}), **options)


def by_hand(network, *walks, serves=None, **limits):
    """A route through these vertices or, with a flag in `serves` for each step, trips."""
    data = data_of(network)
    allowed = np.flatnonzero(data.open_steps(np.ones(len(data), dtype=bool)))
    ends = zip(*step_ends(data, allowed >> 1, allowed & 1 == 0), allowed, strict=True)
    step_of = {(str(data.vertices[a]), str(data.vertices[b])): step for a, b, step in ends}
    steps = [step_of[pair] for walk in walks for pair in pairwise(map(str, walk))]
    starts = np.cumsum([0, *(len(walk) - 1 for walk in walks)], dtype=np.int32)[:-1]
    joined = Walks.of_steps(np.array(steps, dtype=np.int32))._replace(starts=starts)
    if serves is not None:
        limits = {"max_length": 1e9, "vehicles": None, "capacity": None} | limits
        serves = np.array(serves, dtype=bool)
    return Route(
        status=Status.FEASIBLE,
        value=total_length(data, joined.edges),
        bound=0,
        unit=data.unit,
        stopped="done",
        seconds=0,
        input=data.digest,
        options={**data.options, "open": False, **limits},
        network=network,
        _solution=NetworkSolution(joined, None, serves),
    )


def two_trips(folder, mode="walk", **limits):
    """From node 1, one serves the east of a square, and one reaches a street in the far west."""
    nodes = {1: (0, 0), 2: (2, 0), 3: (2, 2), 4: (-2, 0), 5: (-2, 2), 6: (-40, 0)}
    names = {(1, 2): "Low", (2, 3): "<b>&Äöü-Überlänge", (3, 1): "Back", (1, 4): "", (4, 5): "Far"}
    ways = {
        way: (ends, f"{ROAD} name={name}" if name else ROAD)
        for way, (ends, name) in enumerate((names | {(4, 6): "Too+far"}).items(), 1)
    }
    network = osm_network(folder, nodes, ways, mode=mode)
    return by_hand(network, [1, 2, 3, 1], [1, 4, 5, 4, 1], serves=[1, 1, 1, 0, 1, 0, 0], **limits)
