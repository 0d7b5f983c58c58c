import json
import random

import pytest
from networks import network_of, random_edges, shortest_route
from support import ROOT

from icosian import (
    CheckError,
    Network,
    check,
    euler_trail,
    fewest_trails,
    postman_route,
    read_network,
)

LOLLIPOP = Network.from_edges(
    [("a", "b", 1), ("b", "c", 2), ("c", "a", 3), ("c", "d", 4)], oneway=[1, 0, 0, 0]
)
ROUND = [[0, True], [1, True], [3, True], [3, False], [2, True]]
STAR = Network.from_edges([(0, 1), (0, 2), (0, 3)])


def route_with(**changes):
    return postman_route(LOLLIPOP, start="a").to_dict() | {"steps": ROUND} | changes


def test_the_route_that_the_others_spoil_is_right():
    assert not check(LOLLIPOP, route_with()).unverified


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"steps": ROUND[:2] + ROUND[4:]}, "edge 3 is required"),
        ({"steps": ROUND[:4]}, "does not start and end"),
        ({"steps": ROUND[1:] + ROUND[:1]}, "does not start and end"),
        ({"steps": ROUND[:1] + ROUND[2:]}, "does not start where"),
        ({"steps": [[edge, not way] for edge, way in ROUND[::-1]]}, "wrong way"),
        ({"steps": [[4, True]]}, "not the index"),
        ({"steps": [[-1, True]]}, "not the index"),
        ({"steps": [0]}, "not a step"),
        ({"value": 13, "bound": 13}, "'value' is 14"),
        ({"repeated": 0}, "'repeated' is 4"),
        ({"bound": 15}, "above"),
        ({"left_out": [3]}, "left_out"),
        ({"input": "sha256:0"}, "another input"),
        ({"duals": {"scale": 0, "depths": [99, 0, 0, 0]}}, "too steep"),
        ({"duals": {"scale": 0, "potentials": [0, 0, 0, 5]}}, "rises by more"),
        ({"duals": {"scale": 0, "depths": [0]}}, "each vertex"),
        ({"duals": []}, "need a scale"),
    ],
)
def test_a_false_route_is_rejected(changes, cause):
    with pytest.raises(CheckError, match=cause):
        check(LOLLIPOP, route_with(**changes))


def test_a_longer_route_cannot_pass_as_optimal():
    steps = [*ROUND[:4], *ROUND[2:]]
    claims = route_with(steps=steps, value=22, bound=22, repeated=12)
    assert check(LOLLIPOP, claims).unverified == ("bound", "optimal")
    with pytest.raises(CheckError):
        check(LOLLIPOP, claims, strict=True)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["depths", "potentials"])
def test_no_duals_prove_more_than_the_optimum(kind):
    tried = 0
    for seed in range(300):
        rng = random.Random(seed)
        edges = random_edges(seed, 4, 6, lengths="ties and zeros", oneway=0.3, required=0.7)
        edges = [(a, b, length + 1, *rules) for a, b, length, *rules in edges]
        network, is_open = network_of(edges), seed % 2 == 0
        claims = postman_route(network, open=is_open).to_dict()
        if not claims["steps"] or (is_open and edges[claims["steps"][-1][0]][3]):
            continue
        edge, way = claims["steps"][-1]
        claims["steps"] += [[edge, not way]] if is_open else claims["steps"]
        value = sum(edges[edge][2] for edge, _ in claims["steps"])
        bound = shortest_route(edges, open=is_open) + 1
        claims |= {"status": "feasible", "value": value, "bound": bound, "gap": 1 - bound / value}
        del claims["repeated"]
        for _ in range(10):
            values = [rng.randint(0, 2) + 50 * (seed % 3) for _ in network.vertices]
            scale = int(kind == "potentials")
            duals = {"duals": {"scale": scale, kind: values}}
            assert check(network, claims | duals).unverified == ("bound",), seed
            tried += 1
    assert tried > 1000


@pytest.mark.parametrize("witness", [{"edges": []}, {"edges": [0, 3]}, {"odd": ["c", "d"]}, 5])
@pytest.mark.parametrize("solver", [postman_route, euler_trail])
def test_a_false_impossibility_is_rejected(solver, witness):
    nothing = dict.fromkeys(("value", "bound", "gap", "steps", "trails"))
    claims = solver(LOLLIPOP).to_dict() | nothing | {"status": "infeasible", "witness": witness}
    with pytest.raises(CheckError):
        check(LOLLIPOP, claims)


@pytest.mark.parametrize(
    ("trails", "cause"),
    [
        ([[[0, False], [1, True]]], "used 0 times"),
        ([[[0, False], [1, True]], [[2, True], [2, False]]], "used 2 times"),
        ([[[0, True], [1, True]], [[2, True]]], "does not start where"),
    ],
)
def test_false_trails_are_rejected(trails, cause):
    with pytest.raises(CheckError, match=cause):
        check(STAR, fewest_trails(STAR).to_dict() | {"trails": trails})


def test_too_many_trails_cannot_pass_as_fewest():
    many = {"trails": [[[edge, True]] for edge in range(3)], "value": 3, "bound": 3}
    assert check(STAR, fewest_trails(STAR).to_dict() | many).unverified == ("bound", "optimal")


@pytest.mark.parametrize(
    "name", ["route", "one-way-route", "map-route", "no-route", "trails", "no-trail"]
)
def test_stored_answers_of_format_1_still_check(name):
    folder = ROOT / "tests" / "stored" / "format-1"
    directed = json.loads((folder / f"{name}.json").read_text())["options"]["directed"]
    network = read_network(folder / f"{name}.txt", directed=directed)
    assert {"optimal", "infeasible"} & set(check(network, folder / f"{name}.json").verified)
