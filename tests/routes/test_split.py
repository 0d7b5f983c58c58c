"""Routes that are split into round trips: the solver, its bound and the checker."""

import copy
import json
import math
import pickle
import random
from functools import cache

import pytest
from networks import grid_edges, network_of, random_bans, random_edges, shortest_legal, with_bans

import icosian
from icosian import CheckError, InputError, Network, check, postman_route
from icosian.routes.engine import split as engine
from icosian.routes.engine.split import first, search


def best_value(edges, demands, banned, u_turns, start, max_length, vehicles, capacity):
    """The shortest legal trip for each set of edges, and then every way to share them out."""
    required = frozenset(index for index, edge in enumerate(edges) if edge[4])
    is_balanced = max_length is None and capacity is None

    @cache
    def trip(served):
        own = [(*edge[:4], index in served) for index, edge in enumerate(edges)]
        if sum(demands[index] for index in served) > (capacity or math.inf):
            return math.inf
        length = shortest_legal(own, banned, start, u_turns=u_turns)
        return math.inf if length is None or length > (max_length or math.inf) else length

    @cache
    def best(left, trips):
        if not left or not trips:
            return math.inf if left else 0
        first, *rest = left
        parts = (
            frozenset([first, *(one for at, one in enumerate(rest) if bits >> at & 1)])
            for bits in range(2 ** len(rest))
        )
        pairs = ((trip(part), best(left - part, trips - 1)) for part in parts)
        return min(map(max if is_balanced else sum, pairs))

    return best(required, vehicles or len(required))


def small_case(seed):
    rng = random.Random(seed)
    size, lengths = rng.randint(2, 6), rng.choice(["whole", "whole", "ties and zeros", "real"])
    kind = {"lengths": lengths, "oneway": rng.choice([0, 0, 0.3, 1]), "required": 0.7}
    ring = [
        (at, (at + 1) % size, *edge[2:])
        for at, edge in enumerate(random_edges(seed, 1, size, **kind))
    ]
    edges = ring + random_edges(seed + 1, size, rng.randint(0, 8 - size), **kind)
    edges = list({edge[:2]: edge for edge in edges}.values())
    has_demands = rng.random() < 0.5
    demands = [rng.randint(0, 9) if has_demands else edge[2] for edge in edges]
    limits = {
        "max_length": sum(edge[2] for edge in edges) * rng.uniform(0.6, 1.3) + 0.01,
        "vehicles": rng.randint(1, 3),
        "capacity": max(max(demands), sum(demands) * rng.uniform(0.2, 0.6)) + 0.01,
    }
    chosen = rng.sample(list(limits), rng.choice([1, 1, 2, 3]))
    limits = {key: limit if key in chosen else None for key, limit in limits.items()}
    banned = random_bans(seed, edges, rng.choice([0, 0, 3]))
    network = Network.from_edges(
        [edge[:3] for edge in edges],
        oneway=[edge[3] for edge in edges],
        required=[edge[4] for edge in edges],
        demands=demands if has_demands else None,
    )
    options = {"start": rng.randrange(size), "u_turns": rng.choice(["allow"] * 3 + ["dead-ends"])}
    value = best_value(edges, demands, banned, **options, **limits)
    return with_bans(network, banned), options | limits, value


@pytest.mark.parametrize("seed", range(150))
def test_few_edges_are_split_optimally_or_shown_not_to_fit(seed):
    network, options, value = small_case(seed)
    route = postman_route(network, **options)
    check(network, json.loads(json.dumps(route.to_dict())))
    if value == math.inf:
        assert route.status == "infeasible"
        assert route.reason
        assert route.routes is None
    else:
        assert route.status == "optimal"
        assert route.value == pytest.approx(value, rel=1e-9)
        assert route.steps is None
        assert route.bound <= route.value


@pytest.mark.parametrize("in_regions", [False, True])
@pytest.mark.parametrize("seed", range(150))
def test_the_search_finds_the_optimum_and_the_cuts_never_pass_it(seed, in_regions, monkeypatch):
    monkeypatch.setattr(engine, "MOST_TASKS", 0)
    if in_regions:
        monkeypatch.setattr(search, "MOST_IN_ONE_PIECE", 0)
        monkeypatch.setattr(search, "REGION_EDGES", 3)
        monkeypatch.setattr(engine, "SLICE_STEPS", 100_000)
    network, options, value = small_case(seed)
    route = postman_route(network, **options, work_limit=2000 if in_regions else 20_000, threads=2)
    check(network, json.loads(json.dumps(route.to_dict())), strict=True)
    if route.value is None:
        assert value == math.inf or (in_regions and route.status == "unknown")
    else:
        assert route.bound <= value * (1 + 1e-12) <= route.value * (1 + 1e-9)
        assert in_regions or route.value <= value * (1 + 0.01 * bool(options["max_length"]) + 1e-9)


def town(side=9, **kind):
    return network_of(grid_edges(1, side, **kind))


@pytest.mark.parametrize("kind", [{}, {"oneway": 0.5}, {"required": 0.3}])
@pytest.mark.parametrize(
    "limits", [{"max_length": 2200}, {"capacity": 500}, {"vehicles": 5}], ids=str
)
def test_the_bound_counts_the_ways_out_and_home(kind, limits):
    network = town(**kind)
    route = postman_route(network, start=(0, 0), **limits, work_limit=60_000, threads=2)
    check(network, route, strict=True)
    single = postman_route(network, start=(0, 0), work_limit=1000)
    assert route.bound * limits.get("vehicles", 1) > 1.03 * single.value
    assert route.gap < 0.25


def test_a_large_network_is_improved_in_regions_and_repeatably(monkeypatch):
    monkeypatch.setattr(search, "MOST_IN_ONE_PIECE", 0)
    network, options = town(24), {"start": (9, 9), "max_length": 9000, "threads": 2}
    cut = postman_route(network, **options, work_limit=0)
    one, other = (postman_route(network, **options, work_limit=150_000) for _ in range(2))
    check(network, one, strict=True)
    assert one.routes == other.routes
    assert one.bound == other.bound
    assert one.value < cut.value


@pytest.mark.parametrize("limits", [{"max_length": 2500}, {"vehicles": 4}, {"capacity": 900}])
@pytest.mark.parametrize("seed", range(4))
def test_districts_keep_to_one_way_streets_and_turn_rules(seed, limits, monkeypatch):
    monkeypatch.setattr(engine, "MOST_WITHOUT_DISTRICTS", 0)
    monkeypatch.setattr(first, "WORTH_OF_DISTRICTS", 10)
    edges = grid_edges(seed, 9, oneway=0.4, required=0.8)
    network = with_bans(network_of(edges), random_bans(seed, edges, 5 * seed))
    options = {"start": (4, 4), "u_turns": "allow" if seed else "dead-ends", **limits}
    route = postman_route(network, **options, work_limit=15_000)
    assert len(route.routes) > 2
    check(network, route, strict=True)


def test_many_trips_have_a_good_bound_before_any_linear_program():
    network = town(20, oneway=0.3)
    route = postman_route(network, start=(0, 0), capacity=300, work_limit=0)
    assert route.witness["rings"]
    assert route.gap < 0.4
    check(network, route, strict=True)


@pytest.mark.parametrize("seed", range(8))
def test_rings_check_with_lengths_that_are_round_but_not_whole(seed):
    network = network_of(
        [(*edge[:2], edge[2] / 2, *edge[3:]) for edge in grid_edges(seed, 4, oneway=0.3)]
    )
    check(network, postman_route(network, start=(0, 0), capacity=150, work_limit=0), strict=True)


def test_balanced_trips_make_no_needless_detours_once_the_longest_is_settled():
    network = town(5)
    balanced = postman_route(network, start=(0, 0), vehicles=40, work_limit=50_000)
    limited = postman_route(network, start=(0, 0), max_length=balanced.value, work_limit=50_000)
    assert balanced.status == "optimal"
    assert sum(balanced.lengths) <= 1.1 * limited.value


def test_a_sum_that_floats_round_up_is_not_too_far():
    length = 10**15 - 1
    ring = Network.from_edges([(at, (at + 1) % 15, length) for at in range(15)], directed=True)
    assert (
        postman_route(ring, start=0, max_length=15 * length + 1, work_limit=100).status
        != "infeasible"
    )


def test_no_trip_is_a_stub():
    network = town(7)
    total = postman_route(network).value
    route = postman_route(network, start=(3, 3), max_length=0.47 * total, work_limit=60_000)
    assert len(route.routes) == 3
    assert min(route.lengths) >= 0.2 * total
    assert route.value <= 1.03 * total


def test_decimal_lengths_fit_a_limit_that_they_add_up_to():
    ring = Network.from_edges([(0, 1, 0.1), (1, 2, 0.1), (2, 0, 0.1)])
    assert len(postman_route(ring, start=0, max_length=0.3, capacity=0.3).routes) == 1


LANES = [("home", "a", 3), ("a", "b", 4), ("home", "c", 5)]


@pytest.mark.parametrize(
    ("limits", "reason", "kind"),
    [
        (
            {"max_length": 12},
            r"edge 2 (a - b) is too far from the start for a trip of 12",
            "too_far",
        ),
        ({"capacity": 4}, "too little for edge 3 (home - c)", "too_heavy"),
        ({"capacity": 5, "vehicles": 2}, "that takes at least 3 trips", "load"),
    ],
)
def test_a_reason_names_what_does_not_fit(limits, reason, kind):
    network = Network.from_edges(LANES)
    route = postman_route(network, start="home", **limits)
    assert reason in route.reason
    assert route.witness["kind"] == kind
    assert "infeasible" in check(network, route).verified
    easier = route.to_dict()
    easier["options"] |= {key: 3 * limit for key, limit in limits.items()}
    with pytest.raises(CheckError, match="does not show"):
        check(network, easier)


def test_too_few_vehicles_for_the_length_are_proved_so():
    route = postman_route(town(), start=(0, 0), max_length=2500, vehicles=3, work_limit=50_000)
    assert "3 trips of 2500 cannot cover" in route.reason.replace(",", "")
    assert "infeasible" in check(town(), route).verified


def test_a_map_loses_the_streets_that_are_too_far_and_names_them():
    park = icosian.read_network("examples/park.geojson")
    route = postman_route(park, start="50.002 N, 10.012 E", max_length="2km", work_limit=5000)
    check(park, route, strict=True)
    assert route.left_out
    assert max(route.lengths) <= 2000 == route.options["max_length"]
    names = {park.names[edge] for edge in route.left_out} - {""}
    assert any("too far" in text and any(name in text for name in names) for text in route.warnings)


def test_with_nothing_required_there_is_no_trip():
    network = Network.from_edges(LANES, required=False)
    route = postman_route(network, max_length=5)
    assert (route.status, route.value, route.routes, route.served) == ("optimal", 0, (), ())
    assert "start at home" in route.warnings[0]
    assert not check(network, route).unverified


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"max_length": "10km"}, "give a bare number"),
        ({"max_length": 0}, "above 0"),
        ({"max_length": "far"}, "above 0"),
        ({"capacity": math.nan}, "above 0"),
        ({"vehicles": 0}, "whole number"),
        ({"vehicles": 2, "open": True}, "cannot be combined"),
        ({"vehicles": 2, "end": "b"}, "cannot be combined"),
    ],
)
def test_limits_that_make_no_sense_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        postman_route(Network.from_edges(LANES), **options)


def test_a_demand_column_matters_only_with_a_capacity(tmp_path):
    path = tmp_path / "roads.csv"
    path.write_text("from;to;Length (km);Demand (kg)\nh;a;1,5;30\nh;b;2;\nh;c;1;40\n")
    route = postman_route(icosian.read_network(path), start="h", capacity="50", max_length="5mi")
    assert not any({0, 2} <= set(edges) for edges in route.served)
    assert route.value == 9
    path.write_text("from,to,length,demand\nh,a,1,high\n")
    assert postman_route(icosian.read_network(path), start="h", vehicles=1).value == 2
    with pytest.raises(InputError, match=r"line 2.*'high'"):
        postman_route(icosian.read_network(path), capacity=5)


@cache
def solved_town():
    network = town(5)
    return network, postman_route(
        network, start=(0, 0), max_length=1100, capacity=600, work_limit=20_000
    )


def test_trips_can_be_pickled():
    route = solved_town()[1]
    assert pickle.loads(pickle.dumps(route)).to_dict() == route.to_dict()


CUT = {"vertices": [3, 4], "crossing": 0, "reach": 0}


def _move_an_edge(answer):
    walked = {edge for edge, _ in answer["routes"][0]}
    edge = next(edge for edge in answer["served"][1] if edge not in walked)
    answer["served"][1].remove(edge)
    answer["served"][0].append(edge)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda answer: answer["served"][0].pop(), "served 0 times"),
        (lambda answer: answer["served"][0].append(answer["served"][1][0]), "served 2 times"),
        (_move_an_edge, "does not walk it"),
        (lambda answer: answer["routes"][0].pop(), "from the start and back"),
        (lambda answer: answer["routes"][0].pop(3), "does not start where"),
        (lambda answer: answer["served"].pop(), "lists of served edges"),
        (lambda answer: answer["options"].update(max_length=max(answer["lengths"]) - 1), "long"),
        (lambda answer: answer["options"].update(capacity=200), "may serve 200"),
        (lambda answer: answer["options"].update(vehicles=2), "at most 2"),
        (lambda answer: answer.update(value=answer["value"] - 1), "'value' is"),
        (lambda answer: answer["lengths"].__setitem__(0, 1), "'lengths' is"),
        (lambda answer: answer.update(left_out=[0]), "left_out"),
        (lambda answer: answer["witness"]["sets"].append(CUT | {"crossing": 2**55}), "more off"),
        (lambda answer: answer["witness"]["sets"].append(CUT | {"reach": -1}), "whole numbers"),
        (lambda answer: answer["witness"].update(longest=5), "only balanced"),
        (lambda answer: answer["witness"].update(scale=200), "too fine"),
        (lambda answer: answer["witness"].update(sets=[], rings=False), "cannot be verified"),
    ],
)
def test_check_rejects_false_claims(spoil, cause):
    network, route = solved_town()
    answer = copy.deepcopy(route.to_dict())
    check(network, answer, strict=True)
    spoil(answer)
    with pytest.raises(CheckError, match=cause):
        check(network, answer, strict=True)


def test_check_rejects_a_banned_turn_within_a_trip():
    network, route = solved_town()
    turn = tuple(2 * edge + (not forward) for edge, forward in route.routes[0][2:4])
    with pytest.raises(CheckError, match="banned turn"):
        check(with_bans(network, [turn]), route)
