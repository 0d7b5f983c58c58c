"""Seeded street maps, and distances on them by plain methods that share no code with ours."""

import math
from itertools import pairwise

import networkx as nx
import numpy as np

from icosian import Network
from icosian.core.graph import number_vertices
from icosian.core.problem import data_of, wrap
from icosian.geo.polylines import Polylines
from icosian.routes.read.network import make_network

RADIUS = 6_371_008.8


def network_of(streets):
    """From (tail, head, line of (lon, lat), oneway, metres or None)."""
    lines = [np.array(street[2], dtype=float) for street in streets]
    lengths = [street[4] for street in streets]
    data = make_network(
        *number_vertices([end for street in streets for end in street[:2]]),
        oneway=[street[3] for street in streets],
        lengths=None if None in lengths else lengths,
        unit="m",
        lines=Polylines(np.concatenate(lines), np.cumsum([0, *map(len, lines)]), True),
    )
    return wrap(Network, data)


def streets_of(network):
    data = data_of(network)
    parts = network.edges, map(data.lines.line, range(len(data))), data.oneway, network.lengths
    return [(*ends, *rest) for ends, *rest in zip(*parts, strict=True)]


def random_points(rng, count, centre, span):
    """Rows of (lon, lat)."""
    points = centre + span * rng.uniform(-1, 1, (count, 2))
    points[:, 0] = (points[:, 0] + 180) % 360 - 180
    return points


def random_streets(rng, centre, span, own_lengths):
    """A ring, so that all is one piece, with chords, parallels and loops. Most are one-way."""
    junctions = random_points(rng, 8, centre, span)
    ends = [(a, (a + 1) % 8, rng.integers(2)) for a in range(8)]
    ends += [(*rng.integers(8, size=2).tolist(), rng.integers(-1, 2)) for _ in range(8)]
    ends += [(0, 1, -1), (3, 3, 1)]
    streets = []
    for number, (tail, head, oneway) in enumerate(ends):
        bends = random_points(rng, rng.integers(2 if number >= 8 else 0, 4), centre, span)
        line = np.vstack([junctions[tail], bends, junctions[head]])
        length = metres_of(line) * rng.choice([0, 1, 3]) if own_lengths else None
        streets.append((tail, head, line, oneway, length))
    return streets


def vectors(points):
    lon, lat = np.radians(points).T
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], axis=-1)


def metres_between(one, other):
    return 2 * RADIUS * np.arcsin(np.linalg.norm(one - other, axis=-1) / 2)


def metres_of(line):
    points = vectors(line)
    return math.fsum(metres_between(points[:-1], points[1:]))


def snap_by_trying_all(streets, stops):
    """Each stop's street, the share of that which lies before it, and its point as a vector."""
    lines = [vectors(street[2]) for street in streets]
    a, b = np.vstack([line[:-1] for line in lines]), np.vstack([line[1:] for line in lines])
    owners = np.repeat(np.arange(len(lines)), [len(line) - 1 for line in lines])
    lengths, normals = metres_between(a, b), np.cross(a, b - a)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-300)
    for stop in vectors(stops):
        feet = stop - normals * (normals @ stop)[:, None]
        feet /= np.linalg.norm(feet, axis=1, keepdims=True)
        is_on = metres_between(a, feet) + metres_between(feet, b) < lengths + 1e-6
        points = np.stack([a, b, np.where(is_on[:, None], feet, a)], axis=1)
        segment, which = divmod(metres_between(points, stop).argmin(), 3)
        street, point = owners[segment], points[segment, which]
        before = lengths[:segment][owners[:segment] == street].sum()
        share = (before + metres_between(a[segment], point)) / lengths[owners == street].sum()
        yield street, round(share, 10), point


def plain_costs(streets, stops):
    """The matrix in km, and the points at which the stops meet the streets."""
    snaps, graph = list(snap_by_trying_all(streets, stops)), nx.MultiDiGraph()
    names = {}
    for number, (tail, head, line, oneway, length) in enumerate(streets):
        here = {share: (number, share) for street, share, _ in snaps if street == number}
        names[number] = here = here | {0: tail, 1: head}
        for low, high in pairwise(sorted(here)):
            km = (high - low) * (metres_of(line) if length is None else length) / 1000
            if oneway >= 0:
                graph.add_edge(here[low], here[high], weight=km)
            if oneway <= 0:
                graph.add_edge(here[high], here[low], weight=km)
    nodes = [names[street][share] for street, share, _ in snaps]
    rows = [nx.single_source_dijkstra_path_length(graph, node) for node in nodes]
    return np.array([[row[node] for node in nodes] for row in rows]), [one[2] for one in snaps]


def largest_piece(streets):
    graph = nx.DiGraph()
    graph.add_edges_from(street[:2] for street in streets if street[3] >= 0)
    graph.add_edges_from(street[1::-1] for street in streets if street[3] <= 0)
    piece = max(nx.strongly_connected_components(graph), key=len)
    return [street for street in streets if {*street[:2]} <= piece]
