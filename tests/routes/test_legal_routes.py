"""Routes and trails where some turns are banned. Step 2e is edge e forward, and 2e + 1 backward."""

import csv
import json
import math
import random
import signal

import pytest
from networks import (
    grid_edges,
    is_legal,
    network_of,
    random_bans,
    random_edges,
    shortest_legal,
    with_bans,
)

import icosian
from icosian import CheckError, InputError, Network, check, postman_route


def numbered(steps):
    return [2 * edge + (not forward) for edge, forward in steps]


def small_case(seed, **kind):
    rng = random.Random(seed)
    size = 2 + seed % 4
    edges = random_edges(seed, size, size + seed % 3 + 1, **kind)
    if seed % 5:  # A ring makes it likely that there is a route.
        edges[:size] = [(n, (n + 1) % size, *edge[2:]) for n, edge in enumerate(edges[:size])]
    edges = list(
        {edge[:2] if edge[3] else index: edge for index, edge in enumerate(edges)}.values()
    )
    start, end = (rng.choice(edges)[rng.randrange(2)] for _ in range(2))
    choices = [{}, {"start": start}, {"open": True}, {"end": end}, {"start": start, "end": end}]
    return edges, random_bans(seed, edges, rng.randrange(6)), rng.choice(choices)


KINDS = {
    "undirected": {},
    "directed": {"oneway": 1},
    "mixed": {"oneway": 0.4, "lengths": "real"},
    "rural": {"required": 0.5, "lengths": "ties and zeros"},
    "mixed rural": {"oneway": 0.4, "required": 0.5},
}


def assert_matches_brute_force(seed, u_turns, **kind):
    edges, banned, ends = small_case(seed, **kind)
    network = with_bans(network_of(edges), banned)
    route = postman_route(network, u_turns=u_turns, work_limit=20_000, **ends)
    check(network, route)
    best = shortest_legal(edges, banned, u_turns=u_turns, **ends)
    if best is None:
        assert route.status in ("infeasible", "unknown"), seed
    else:
        assert is_legal(numbered(route.steps) * (1 if ends else 4), banned), seed
        assert route.bound - 1e-9 <= best <= route.value + 1e-9, seed
        assert route.status == "feasible" or route.value == pytest.approx(best), seed
    return route.status


@pytest.mark.slow
@pytest.mark.parametrize("u_turns", ["allow", "dead-ends"])
@pytest.mark.parametrize("kind", KINDS)
def test_small_routes_are_legal_and_match_brute_force(kind, u_turns):
    statuses = [assert_matches_brute_force(seed, u_turns, **KINDS[kind]) for seed in range(60)]
    assert statuses.count("optimal") + statuses.count("infeasible") >= 57


def test_a_longer_ban_can_make_a_dead_end():
    network = with_bans(network_of([(n, n + 1, 1, False, n < 2) for n in range(3)]), [(0, 2, 4)])
    route = postman_route(network, u_turns="dead-ends", start=0)
    assert (route.status, route.value) == ("optimal", 4)
    check(network, route)


def town(side=12, **kind):
    edges = grid_edges(2, side, **kind)
    return with_bans(network_of(edges), random_bans(0, edges, side * 4))


@pytest.mark.slow
@pytest.mark.parametrize("u_turns", ["allow", "dead-ends"])
@pytest.mark.parametrize("kind", [{}, {"oneway": 0.3}, {"required": 0.4}])
def test_a_search_that_is_cut_short_is_legal_and_repeatable(kind, u_turns):
    network = town(**kind)
    best = postman_route(network, u_turns=u_turns, work_limit=10_000)
    assert best.gap < 0.05
    for work in (0, 300):
        route, again = (postman_route(network, u_turns=u_turns, work_limit=work) for _ in range(2))
        assert "turns" in check(network, route).verified
        assert (route.steps, route.bound) == (again.steps, again.bound)
        assert route.bound <= best.value
        assert best.bound <= route.value


def test_with_no_time_a_large_answer_is_still_true():
    network = town(100)
    route = postman_route(network, time_limit=0, u_turns="dead-ends")
    check(network, route)
    assert route.stopped == "time"


def test_ctrl_c_raises_with_a_legal_route():
    network = town(40, required=0.3)

    def press(progress):
        if progress.value is not None:
            signal.default_int_handler(2, None)

    with pytest.raises(icosian.Interrupted) as caught:
        postman_route(network, time_limit=math.inf, progress=press)
    assert "turns" in check(network, caught.value.answer).verified


TRIANGLE = Network.from_edges([("a", "b"), ("b", "c"), ("c", "a")], directed=True)


def test_only_a_route_with_no_start_turns_from_its_last_step_into_its_first():
    network = with_bans(TRIANGLE, [(4, 0)])
    assert postman_route(network, start="a").value == 3
    route = postman_route(network)
    assert route.status == "infeasible"
    assert "not allowed" in route.reason


@pytest.mark.parametrize(
    ("banned", "start", "message"),
    [
        ((0, 2), "a", "step 1 makes a banned turn: from edge 0 onto edge 1, at vertex b"),
        ((0, 2, 4), "a", "step 2 makes a banned turn: from edge 0 by edge 1 onto edge 2"),
        ((4, 0), None, "step 0 makes a banned turn: from edge 2 onto edge 0, at vertex a"),
    ],
)
def test_check_names_a_banned_turn(banned, start, message):
    route = postman_route(TRIANGLE, start=start)
    assert "turns" not in check(TRIANGLE, route).verified
    with pytest.raises(CheckError, match=message):
        check(with_bans(TRIANGLE, [banned]), route)


def test_check_names_a_needless_u_turn():
    edges = [("a", "b"), ("b", "c"), ("c", "d"), ("d", "b")]
    network = Network.from_edges(edges, required=[1, 0, 0, 0])
    claims = postman_route(network, start="a").to_dict()
    claims["options"]["u_turns"] = "dead-ends"
    with pytest.raises(CheckError, match="step 1 makes a U-turn"):
        check(network, claims)
    assert postman_route(network, start="a", u_turns="dead-ends").value == 5


def test_an_unknown_rule_for_u_turns_is_refused():
    with pytest.raises(InputError, match="`u_turns` must be allow or dead-ends"):
        postman_route(TRIANGLE, u_turns="never")


@pytest.mark.slow
@pytest.mark.parametrize("oneway", [0, 0.5, 1])
def test_trails_are_legal_and_optimal_only_if_no_ban_has_cut_them(oneway):
    for seed in range(60):
        edges = random_edges(seed, 4, 10, oneway=oneway)
        banned, plain = random_bans(seed, edges, 4), network_of(edges)
        network, least = with_bans(plain, banned), icosian.fewest_trails(plain).value
        for answer in (icosian.fewest_trails(network), icosian.euler_trail(network)):
            check(network, answer)
            assert all(is_legal(numbered(trail), banned) for trail in answer.trails or ())
            assert (answer.status == "optimal") == (answer.value == least)
            assert bool(answer.warnings) == (answer.status in ("feasible", "unknown"))


def test_a_trail_is_reordered_round_a_ban_and_check_rejects_one_that_is_not():
    petals = Network.from_edges([(0, 0)] * 3, directed=True)
    trail = icosian.euler_trail(petals)
    network = with_bans(petals, [tuple(numbered(trail.trails[0])[:2])])
    assert "turns" in check(network, icosian.euler_trail(network), strict=True).verified
    with pytest.raises(CheckError, match="banned turn"):
        check(network, trail)


def street(name, *points, **tags):
    line = {"type": "LineString", "coordinates": [[x / 1000, y / 1000] for x, y in points]}
    return {"type": "Feature", "properties": {"name": name, **tags}, "geometry": line}


@pytest.fixture
def map_file(file):
    return lambda *streets: file(json.dumps({"type": "FeatureCollection", "features": streets}))


def test_a_street_that_no_legal_turn_enters_is_left_out(map_file):
    path = map_file(street("A", (0, 0), (1, 0), (2, 0)), street("B", (1, 0), (1, 1)))
    network = with_bans(icosian.read_network(path), [(0, 4), (3, 4)])
    route = postman_route(network)
    assert (route.status, route.left_out) == ("optimal", (2,))
    assert "by legal turns" in route.warnings[0]
    with pytest.raises(CheckError, match="left_out"):
        check(network, route.to_dict() | {"left_out": []})


def test_a_street_before_a_one_way_exit_from_the_map_is_a_dead_end(map_file):
    out = street("Out", (1, 0), (2, 0), highway="primary", oneway="yes")
    path = map_file(street("A", (0, 0), (1, 0), highway="primary"), out)
    route = postman_route(icosian.read_network(path, mode="drive"), u_turns="dead-ends")
    assert (route.left_out, len(route.steps)) == ((1,), 2)
    assert "turns" in check(route.network, route).verified


def test_trimming_keeps_the_most_required_length_and_counts_only_that(map_file):
    far = street("Far", (10, 0), (20, 0), required=False), street("End", (20, 0), (21, 0))
    path = map_file(street("Near", (0, 0), (3, 0)), *far)
    route = postman_route(icosian.read_network(path))
    assert route.left_out == (1, 2)
    assert "1 edge, 111" in route.warnings[0]
    assert "25.0% of the required length" in route.warnings[0]
    assert postman_route(icosian.read_network(path, map_rules=1)).left_out == (0,)


@pytest.mark.parametrize("side", [5, 6, 9])
def test_both_sides_of_every_street_need_hardly_a_u_turn(map_file, side, run):
    rows = [[(x, y) for x in range(side)] for y in range(side)]
    lines = [*rows, *zip(*rows, strict=True)]
    path = map_file(*(street(str(n), *line, highway="primary") for n, line in enumerate(lines)))
    route = postman_route(icosian.read_network(path, mode="drive", directed=True))
    u_turns = sum(a == b for a, b in zip(route.vertices, route.vertices[2:], strict=False))
    assert u_turns <= 1
    summary = run("route", path, "--mode", "drive", "--directed").stdout
    assert ["U-turns", str(u_turns)] in [line.split() for line in summary.splitlines()]


@pytest.mark.parametrize(
    ("other", "taken", "turns"),
    [
        ((0, 3), (1, 2), ["start", "bear right"]),
        ((1, 5), (-1, 5), ["start", "keep left"]),
        ((1, 3), (0, 3), ["start", "keep left"]),
        ((2, 2), (0, 3), ["start"]),
    ],
)
def test_a_fork_of_one_street_has_a_cue_unless_the_way_is_clear(
    map_file, tmp_path, other, taken, turns
):
    branches = street("Oak", (0, 1), other, required=False), street("Oak", (0, 1), taken)
    network = icosian.read_network(map_file(street("Oak", (0, 0), (0, 1)), *branches))
    postman_route(network, start=(0, 0), open=True).save(path := tmp_path / "cues.csv")
    assert [row["turn"] for row in csv.DictReader(path.read_text().splitlines())] == turns


def test_the_command_takes_the_rules(map_file, run):
    path = map_file(street("A", (0, 0), (1, 0), (1, 1), (0, 0)))
    options = json.loads(run("route", path, "--u-turns", "dead-ends", "--json").stdout)["options"]
    assert (options["u_turns"], options["map_rules"]) == ("dead-ends", 2)
    for command in ("route", "trail"):
        answer = json.loads(run(command, path, "--map-rules", "1", "--json").stdout)
        assert answer["options"].get("map_rules", 1) == 1


@pytest.mark.slow
@pytest.mark.parametrize("directed", [False, True])
def test_a_real_town_is_driven_legally_and_nearly_optimally(data, directed):
    path = data / "streets" / "Helsinki.osm.pbf"
    network = icosian.read_network(path, mode="drive", directed=directed)
    route = postman_route(network, work_limit=30_000)
    assert "turns" in check(network, route).verified
    assert route.gap <= 0.02
