import json
import random

import networkx as nx
import pytest
from networks import has_trail, least_trail_count, network_of, random_edges

from icosian import Network, check, classic, euler_trail, fewest_trails


@pytest.mark.slow
@pytest.mark.parametrize("oneway", [0, 0.5, 1])
def test_a_trail_is_found_just_when_brute_force_finds_one(oneway):
    found = 0
    for seed in range(600):
        edges = random_edges(seed, 1 + seed % 5, 1 + seed % 8, oneway=oneway)
        options = {"closed": seed % 3 == 0, "start": edges[-1][1] if seed % 7 < 3 else None}
        answer = euler_trail(network_of(edges), **options)
        check(answer.network, answer, strict=True)
        assert (answer.status == "optimal") == has_trail(edges, **options), seed
        found += answer.status == "optimal"
    assert 100 < found < 500


@pytest.mark.slow
@pytest.mark.parametrize("oneway", [0, 0.5, 1])
def test_the_fewest_trails_match_brute_force(oneway):
    for seed in range(300):
        edges = random_edges(seed, 1 + seed % 11, 1 + seed % 8, oneway=oneway)
        answer = fewest_trails(network_of(edges))
        check(answer.network, answer, strict=True)
        assert (answer.status, answer.value) == ("optimal", least_trail_count(edges)), seed


@pytest.mark.slow
def test_trails_agree_with_classic():
    for seed in range(500):
        rng = random.Random(seed)
        pieces = [(rng.randint(0, 6), rng.randint(0, 6)) for _ in range(1 + seed % 100)]
        answer = euler_trail(Network.from_edges(pieces))
        check(answer.network, answer, strict=True)
        assert (answer.trails is None) == (classic.domino(pieces) is None), seed


@pytest.mark.slow
def test_a_long_trail_needs_no_recursion():
    network = Network.from_edges(
        [(n, (n + step) % 50_000) for n in range(50_000) for step in (1, 7)]
    )
    assert "trails" in check(network, euler_trail(network, closed=True)).verified


def test_a_trail_that_runs_out_of_work_says_so():
    ring = [(n, (n + 1) % 100_000) for n in range(100_000)]
    ring = [edge if edge[0] % 2 else edge[::-1] for edge in ring]
    network = Network.from_edges(ring, oneway=[n % 2 for n in range(len(ring))])
    answer = euler_trail(network, work_limit=0)
    assert (answer.status, answer.stopped) == ("unknown", "work")


def test_two_doubles_make_no_chain():
    answer = euler_trail(Network.from_edges([(1, 1), (2, 2)]))
    assert (answer.status, answer.witness) == ("infeasible", {"kind": "edges", "edges": [0, 1]})
    assert "not connected" in answer.reason


def test_a_lone_vertex_does_not_count():
    graph = nx.cycle_graph(3)
    graph.add_node("lone")
    assert euler_trail(graph, closed=True).value == 1


def test_the_reason_names_the_unbalanced_vertices():
    answer = euler_trail(Network.from_edges([("a", "b"), ("b", "c"), ("a", "c")], directed=True))
    assert answer.reason.endswith("a has 2 more out than in and c has 2 more in than out")


def test_a_square_with_two_tails_is_one_trail_in_any_order():
    edges = [tuple(edge) for edge in ("ab", "bc", "cd", "da", "ax", "ay")]
    for seed in range(30):
        random.Random(seed).shuffle(edges)
        assert fewest_trails(Network.from_edges(edges)).value == 1


def test_the_exercism_dominoes(data):
    cases = json.loads((data / "networks" / "exercism_dominoes.json").read_text())["cases"]
    assert len(cases) == 13
    for case in cases:
        answer = euler_trail(Network.from_edges(case["input"]["dominoes"]), closed=True)
        assert (answer.status == "optimal") == case["expected"], case["description"]
