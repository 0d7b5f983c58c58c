from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from networks import random_edges
from support import meter

from icosian.core.graph import Graph
from icosian.routes.engine.matching import cheapest_join


def by_networkx(edges, terminals, free_ends):
    """The cheapest pairing by distances. Each free end is paired with a dummy terminal."""
    graph = nx.MultiGraph()
    graph.add_weighted_edges_from(edge[:3] for edge in edges)
    far = {one: nx.single_source_dijkstra_path_length(graph, one) for one in terminals}
    pairs = nx.Graph()
    pairs.add_weighted_edges_from((a, b, far[a][b]) for a, b in combinations(terminals, 2))
    for dummy in range(-free_ends, 0):
        pairs.add_weighted_edges_from((dummy, other, 0) for other in list(pairs) or terminals)
    return sum(pairs.edges[pair]["weight"] for pair in nx.min_weight_matching(pairs))


def connected_case(seed, size, lengths):
    rng = np.random.default_rng(seed)
    edges = random_edges(seed, size, int(size * rng.uniform(1, 3)), lengths=lengths)
    for vertex in range(1, size):
        edges[vertex] = (vertex, int(rng.integers(max(0, vertex - 6), vertex)), *edges[vertex][2:])
    tails, heads = (np.array([edge[side] for edge in edges], np.int32) for side in (0, 1))
    graph = Graph(size, tails, heads, np.zeros(len(edges), bool))
    odd = rng.random(size) < rng.uniform(0.2, 1)
    return edges, graph, np.array([edge[2] for edge in edges], np.int64), odd


@pytest.mark.slow
@pytest.mark.parametrize("lengths", ["whole", "ties and zeros", "huge"])
def test_joins_cost_what_networkx_finds(lengths):
    for seed in range(1000):
        size, free_ends = 2 + seed % (40 if seed % 7 == 0 else 16), (0, 0, 1, 2)[seed % 4]
        edges, graph, costs, odd = connected_case(seed, size, lengths)
        odd[0] ^= (odd.sum() + free_ends) % 2 == 1
        join = cheapest_join(graph, costs, odd, free_ends, meter())
        assert ((graph.degrees(join.edges) % 2 == 1) != odd).sum() <= free_ends, seed
        terminals = np.flatnonzero(odd).tolist()
        assert costs[join.edges].sum() == by_networkx(edges, terminals, free_ends), seed


def test_a_join_that_is_cut_short_is_still_a_join():
    _, graph, costs, odd = connected_case(0, 60_000, "whole")
    odd[0] ^= odd.sum() % 2 == 1
    hasty, best = (cheapest_join(graph, costs, odd, 0, meter(steps)) for steps in (1, 2**60))
    assert np.array_equal(graph.degrees(hasty.edges) % 2, odd)
    assert costs[hasty.edges].sum() > costs[best.edges].sum()
