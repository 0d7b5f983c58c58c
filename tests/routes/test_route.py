import csv
import math
import pickle
import random
import signal
from itertools import pairwise

import pytest
from networks import LENGTHS, grid_edges, network_of, random_edges, shortest_route

import icosian
from icosian import InputError, Network, check, postman_route

KINDS = {
    "undirected": {},
    "directed": {"oneway": 1},
    "mixed": {"oneway": 0.5},
    "rural": {"required": 0.4},
    "directed rural": {"oneway": 1, "required": 0.3},
    "mixed rural": {"oneway": 0.4, "required": 0.4},
}


def some_ends(seed, edges):
    rng = random.Random(seed)
    start, end = (rng.choice(edges)[rng.randrange(2)] for _ in range(2))
    return rng.choice(
        [
            {},
            {"start": start},
            {"open": True},
            {"start": start, "open": True},
            {"end": end},
            {"start": start, "end": end},
        ]
    )


@pytest.mark.slow
@pytest.mark.parametrize("lengths", LENGTHS)
@pytest.mark.parametrize("kind", KINDS)
def test_small_routes_are_proved_and_match_brute_force(kind, lengths):
    for seed in range(100):
        count = 1 + seed % (14 if "rural" in kind else 9)
        edges = random_edges(seed, 2 + count // 2, count, lengths=lengths, **KINDS[kind])
        network, ends = network_of(edges), some_ends(seed, edges)
        route, best = postman_route(network, **ends), shortest_route(edges, **ends)
        is_exact = kind in ("undirected", "directed") or best is None
        check(network, route, strict=is_exact)
        if best is None:
            assert route.status == "infeasible", seed
            continue
        assert (route.status, route.stopped) == ("optimal", "done"), seed
        if isinstance(best, int):
            assert route.value == route.bound == best, seed
        else:
            assert route.bound <= best * (1 + 1e-12), seed
            assert route.value <= best * (1 + 1e-6), seed


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_scattered_streets_are_proved_and_match_brute_force(seed):
    edges = grid_edges(seed, 6, oneway=0.8 * (seed % 2), required=0)
    for index in random.Random(seed).sample(range(len(edges)), 8):
        edges[index] = (*edges[index][:4], True)
    ends = {"start": (0, 0), "open": seed % 3 == 0}
    route = postman_route(network_of(edges), **ends)
    check(route.network, route)
    assert (route.status, route.value) == ("optimal", shortest_route(edges, **ends))


@pytest.mark.parametrize("ends", [{}, {"open": True}, {"start": (0, 0), "end": (9, 9)}])
@pytest.mark.parametrize("both_ways", [False, True])
def test_the_duals_of_a_town_prove_its_route(ends, both_ways):
    edges = [edge[:3] for edge in grid_edges(1, 60) if edge[2] % 5 or edge[0][0] == edge[1][0]]
    if both_ways:
        edges += [
            (head, tail, 7) for tail, head, length in edges if length % 3 or tail[0] == head[0]
        ]
    network = Network.from_edges(edges, directed=both_ways)
    assert "optimal" in check(network, postman_route(network, **ends), strict=True).verified


@pytest.mark.parametrize(
    "kind", [{"oneway": 0.8}, {"required": 0.4}, {"oneway": 1, "required": 0.4}]
)
def test_a_search_that_is_cut_short_is_valid_and_repeatable(kind):
    network = network_of(grid_edges(2, 14, **kind))
    best = postman_route(network, time_limit=100)
    assert best.status == "optimal"
    for work in (0, 30, 300):
        route, again = (postman_route(network, work_limit=work, seed=3) for _ in range(2))
        check(network, route)
        assert (route.steps, route.bound) == (again.steps, again.bound)
        assert route.bound <= best.value <= route.value
        assert route.stopped == ("done" if route.status == "optimal" else "work")


@pytest.mark.slow
@pytest.mark.parametrize("kind", [{}, {"oneway": 0.8}, {"required": 0.4}])
def test_with_no_time_a_large_answer_is_still_true(kind):
    network = network_of(grid_edges(2, 150, **kind))
    route = postman_route(network, time_limit=0)
    check(network, route)
    assert route.status == "optimal" or route.stopped == "time"


def test_equal_real_lengths_do_not_stop_the_proof():
    edges = [(a, b, 0.1, *rules) for a, b, _, *rules in grid_edges(108, 5, required=0.2)]
    route = postman_route(network_of(edges), open=True)
    assert (route.status, route.value) == ("optimal", pytest.approx(1.6))


def test_a_star_takes_little_work():
    network = Network.from_edges([(0, leaf, 1 + leaf % 997) for leaf in range(1, 30_000)])
    assert "optimal" in check(network, postman_route(network, work_limit=500)).verified


def test_a_route_with_too_many_steps_is_refused():
    edges = [(0, 8000)] * 8000 + [(vertex + 1, vertex) for vertex in range(8000)]
    with pytest.raises(InputError, match="64,008,000 steps"):
        postman_route(Network.from_edges(edges, directed=True))


def test_ctrl_c_raises_with_the_best_route():
    network = network_of(grid_edges(2, 50, required=0.3))

    def press(progress):
        if progress.value is not None:
            signal.default_int_handler(2, None)

    with pytest.raises(icosian.Interrupted) as caught:
        postman_route(network, time_limit=math.inf, progress=press)
    assert "steps" in check(network, caught.value.answer).verified
    assert caught.value.answer.stopped == "interrupt"


@pytest.mark.parametrize(
    ("edges", "ends", "length"),
    [
        ([("a", "b", 10), ("a", "c", 1), ("c", "b", 1), ("a", "d", 1), ("d", "b", 1)], {}, 16),
        (["ab", "bc"], {"start": "a", "end": "c"}, 2),
        (["ab", "bc"], {}, 4),
        (["ab", "bc"], {"start": "a", "end": "a", "open": True}, 4),
        (["ab", "bc", "ca", "cd", "de", "ef", "fd"], {"open": True}, 7),
        ([], {}, 0),
    ],
)
def test_routes_that_trip_other_tools(edges, ends, length):
    route = postman_route(Network.from_edges([tuple(edge) for edge in edges]), **ends)
    assert (route.status, route.value) == ("optimal", length)


def test_a_one_way_dead_end_is_infeasible_and_named():
    edges = [("a", "b"), ("b", "c"), ("c", "a"), ("c", "d")]
    network = Network.from_edges(edges, oneway=[0, 0, 0, 1])
    route = postman_route(network)
    assert (route.status, route.value, route.witness) == (
        "infeasible",
        None,
        {"kind": "edges", "edges": [3]},
    )
    assert "c -> d" in route.reason
    assert postman_route(network, open=True).value == 4


@pytest.mark.parametrize(
    ("solver", "option"),
    [(postman_route, "start"), (postman_route, "end"), (icosian.euler_trail, "start")],
)
def test_an_unknown_end_is_refused_by_its_argument(solver, option):
    with pytest.raises(InputError, match=f"^`{option}` 'z' is no vertex"):
        solver(Network.from_edges([("a", "b")]), **{option: "z"})


@pytest.mark.parametrize(
    "start",
    [
        *((51.5, -0.1), [51.5, -0.1], "51.5,-0.1", " (51.5, -0.1) ", "+51.5;-0.1", "51.5\t-0.1"),
        *("51.5, \u22120.1", "51.5 N, 0.1 W", "0°6'W 51°30'N", "POINT (-0.1 51.5)"),
    ],
)
def test_a_position_picks_the_nearest_vertex_in_any_spelling(file, start):
    rows = "from,to,lat1,lon1,lat2,lon2\neast,west,51.5,0.1,51.5,-0.1\n"
    assert postman_route(icosian.read_network(file(rows)), start=start).vertices[0] == "west"


def test_a_name_that_reads_as_a_position_is_a_name_in_any_case(file):
    rows = "from,to,lat1,lon1,lat2,lon2\nMain,5 N 3 E,5,3,5.01,3\n"
    route = postman_route(icosian.read_network(file(rows)), start="5 n 3 e")
    assert route.vertices[0] == "5 N 3 E"


def test_u_turns_are_kept_for_dead_ends():
    route = postman_route(network_of(grid_edges(0, 20)))
    assert route.repeated > 0
    assert not any(one[0] == other[0] for one, other in pairwise(route.steps))


def test_a_route_goes_straight_over_a_crossing(file):
    lines = "x1,y1,x2,y2\n0,0,1,1\n0,0,-1,1\n0,0,1,-1\n0,0,-1,-1\n1,1,1,-1\n-1,1,-1,-1\n"
    route = postman_route(icosian.read_network(file(lines)))
    walked = [edge for edge, _ in route.steps]
    turns = {frozenset(pair) for pair in pairwise(walked + walked[:1]) if max(pair) < 4}
    assert turns == {frozenset({0, 3}), frozenset({1, 2})}


def test_a_route_survives_pickling():
    route = postman_route(network_of(grid_edges(0, 4)))
    assert pickle.loads(pickle.dumps(route)).to_dict() == route.to_dict()


@pytest.mark.slow
def test_rural_bounds_and_routes_enclose_the_published_optima(data):
    with (data / "rural" / "optima.csv").open() as file:
        optima = {row["name"]: int(row["optimum"]) for row in csv.DictReader(file)}
    for name, optimum in optima.items():
        network = icosian.read_network(data / "rural" / f"{name}.csv")
        route = postman_route(network, work_limit=10_000)
        check(network, route)
        assert 0.9 * optimum <= route.bound <= optimum <= route.value <= 1.05 * optimum, name
