"""Paths under random turn restrictions, against a search that remembers its last points."""

import heapq
import json
from dataclasses import replace
from itertools import groupby, pairwise, permutations

import numpy as np
import pytest
from street_maps import metres_of, network_of

from icosian import Places, along_roads
from icosian.core.limits import Budget
from icosian.core.problem import data_of
from icosian.places.along_streets import Travel, along_streets
from icosian.routes.read.network import as_street_map
from icosian.streets.map import DESTINATION, PRIVATE, PUBLIC, Traffic
from icosian.streets.turns import TurnGraph

DEGREE = 0.0005  # between the points of the grid; junctions lie at every second one


def middle(a, b):
    return (a[0] + b[0]) // 2, (a[1] + b[1]) // 2


def map_of(streets, banned=(), access=None):
    """From (tail, head, oneway), and banned sequences of junctions."""
    rows = [(a, b, np.array([a, b]) * DEGREE, oneway, None) for a, b, oneway in streets]
    steps = {one[:2]: 2 * number for number, one in enumerate(streets)}
    steps |= {(b, a): step + 1 for (a, b), step in steps.items()}
    traffic = Traffic(
        speeds=np.full((len(streets), 2), 36.0),
        delays=np.zeros((len(streets), 2)),
        access=np.array(access or [PUBLIC] * len(streets), dtype=np.int8)[:, None].repeat(2, 1),
        is_ferry=np.zeros(len(streets), dtype=bool),
        can_stop=np.ones(len(streets), dtype=bool),
    )
    banned = tuple(tuple(map(steps.get, pairwise(path))) for path in banned)
    street_map = as_street_map(data_of(network_of(rows)), "drive")
    return replace(street_map, banned=banned, traffic=traffic)


def on_map(street_map, stops, by="distance"):
    places = data_of(Places.from_latlon(np.array(stops)[:, ::-1] * DEGREE))
    return along_streets(places, street_map, Travel(mode="drive", by=by), "", Budget.unlimited())


def random_town(rng, side=3):
    corners = [(2 * x, 2 * y) for x in range(side) for y in range(side)]
    pairs = [
        (a, b) for a in corners for b in corners if (b[0] - a[0], b[1] - a[1]) in ((2, 0), (0, 2))
    ]
    streets = [(a, b, int(rng.choice([0, 0, 0, 0, 1, -1]))) for a, b in pairs]
    arcs = [(a, b) for a, b, way in streets if way >= 0] + [
        (b, a) for a, b, way in streets if way <= 0
    ]
    banned = []
    for _ in range(rng.integers(1, 9)):
        path = list(arcs[rng.integers(len(arcs))])
        for _ in range(rng.choice([1, 1, 2, 3])):
            if onward := [b for a, b in arcs if a == path[-1]]:
                path.append(onward[rng.integers(len(onward))])
        if len(path) > 2:
            banned.append(tuple(path))
    return streets, arcs, banned


def in_points(path):
    """The points of a banned sequence, from the middle of its first street to that of its last."""
    return tuple(point for a, b in pairwise(path) for point in (middle(a, b), b))[:-1]


def is_legal(points, arcs, banned):
    halves = {half for a, b in arcs for half in ((a, middle(a, b)), (middle(a, b), b))}
    runs = {tuple(points[start:end]) for end in range(len(points) + 1) for start in range(end)}
    return set(pairwise(points)) <= halves and runs.isdisjoint(map(in_points, banned))


def least_metres(start, end, arcs, banned):
    """U-turns are made only at junctions, and are counted at corners that have a way on."""
    queue, seen = [((0, 0.0), (start,))], set()
    while queue:
        (u_turns, metres), path = heapq.heappop(queue)
        if (here := path[-1]) == end:
            return u_turns, metres
        if path[-7:] in seen:
            continue
        seen.add(path[-7:])
        near = [(here[0] + x, here[1] + y) for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1))]
        onward = [one for one in near if is_legal([*path[-7:], one], arcs, banned)]
        for one in onward:
            is_u_turn = path[-2:-1] == (one,)
            if is_u_turn and sum(here) % 2:
                continue
            is_at_corner = is_u_turn and set(here) <= {0, 4} and len(onward) > 1
            step = metres_of(np.array([here, one]) * DEGREE)
            heapq.heappush(queue, ((u_turns + is_at_corner, metres + step), (*path, one)))
    return None


def driven(places, order):
    line = np.vstack([leg.line for leg in places.roads.legs(np.array(order))])
    points = [
        point for point, _ in groupby(map(tuple, np.rint(line / DEGREE).astype(int).tolist()))
    ]
    filled = points[:1]
    for a, b in pairwise(points):
        filled += [middle(a, b), b] if abs(a[0] - b[0]) + abs(a[1] - b[1]) == 2 else [b]
    return filled


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(60))
def test_legs_are_the_shortest_and_any_order_of_them_is_legal(seed):
    rng = np.random.default_rng(seed)
    streets, arcs, banned = random_town(rng)
    points = sorted({one for a, b in arcs for one in (a, b, middle(a, b))})
    wished = [points[one] for one in rng.choice(len(points), 4, replace=False)]
    places = on_map(map_of(streets, banned), wished)
    stops = list(map(tuple, np.rint(places.roads.points / DEGREE).astype(int).tolist()))
    assert places.is_complete
    for order in permutations(range(4), 3):
        assert is_legal(driven(places, [*order, order[0], order[1]]), arcs, banned)
    restricted = {point for path in banned for point in in_points(path)[1:-1]}
    for a, b in permutations(range(4), 2):
        (leg,) = places.roads.legs(np.array([a, b]))
        assert 1000 * leg.km == pytest.approx(metres_of(leg.line), abs=1e-3)
        assert leg.km == pytest.approx(places.array[a, b])
        u_turns, metres = least_metres(stops[a], stops[b], arcs, banned) or (1, 0)
        if restricted.isdisjoint([stops[a], stops[b]]) and not u_turns:
            assert 1000 * leg.km == pytest.approx(metres, abs=1e-3)


@pytest.mark.parametrize("seed", range(30))
def test_the_turn_graph_allows_just_the_walks_without_a_banned_sequence(seed):
    rng = np.random.default_rng(seed)
    tails, heads = rng.integers(0, 3, (2, 4), dtype=np.int32)
    origins, ends = np.c_[tails, heads].ravel(), np.c_[heads, tails].ravel()
    is_open = rng.random(8) < 0.85
    walks = [[(step,) for step in np.flatnonzero(is_open).tolist()]]
    for _ in range(4):
        walks.append(
            [(*one, s) for one in walks[-1] for (s,) in walks[0] if ends[one[-1]] == origins[s]]
        )
    banned = tuple(some[rng.integers(len(some))] for some in walks[1:4] * 3 if some)
    turns = TurnGraph.of(3, tails, heads, is_open, banned)
    paths = walks[0]
    for _ in range(4):
        paths = [(*path, state) for path in paths for state in turns.after(path[-1]).tolist()]
    legal = [
        walk
        for walk in walks[4]
        if not any(walk[start:end] in banned for end in range(6) for start in range(end))
    ]
    assert sorted(tuple(turns.steps[list(path)].tolist()) for path in paths) == sorted(legal)


A, B, C, D, WEST, EAST = (0, 0), (2, 0), (2, 20), (0, 20), (-2, 0), (4, 0)
BLOCK = [(A, B, 0), (B, C, 0), (C, D, 0), (D, A, 0), (WEST, A, 0), (B, EAST, 0)]


@pytest.mark.parametrize(
    ("level", "stops", "is_used"),
    [
        (PUBLIC, [WEST, EAST], True),
        (DESTINATION, [WEST, EAST], False),
        (DESTINATION, [WEST, middle(A, B)], True),
        (DESTINATION, [A, B], True),
        (PRIVATE, [WEST, EAST], False),
        (PRIVATE, [A, B], False),
        (PRIVATE, [WEST, middle(A, B)], True),
    ],
)
def test_a_limited_street_reaches_a_stop_and_is_no_short_cut(level, stops, is_used):
    places = on_map(map_of(BLOCK, access=[level] + [PUBLIC] * 5), stops)
    assert (places.array[[0, 1], [1, 0]] < 1).tolist() == [is_used] * 2


def test_a_banned_turn_at_a_stop_excuses_no_private_short_cut():
    street_map = map_of(BLOCK, [(D, A, B)], access=[PRIVATE] + [PUBLIC] * 5)
    assert (on_map(street_map, [A, B]).array[[0, 1], [1, 0]] > 1).all()


def test_a_stop_at_a_junction_excuses_no_banned_turn():
    places = on_map(map_of(BLOCK, [(WEST, A, B)]), [WEST, A, EAST])
    assert D in driven(places, [0, 1, 2])
    assert "turns are restricted at stop 2" in places.warnings[0]


def test_a_turn_takes_time_and_going_straight_on_takes_none():
    places = on_map(map_of(BLOCK), [WEST, EAST, middle(A, D)], by="time")
    straight, turning = (places.roads.legs(np.array([0, stop]))[0] for stop in (1, 2))
    assert (places.unit, straight.seconds) == ("s", pytest.approx(100 * straight.km))
    assert 2 < turning.seconds - 100 * turning.km < 10
    assert places.array[0, 1:] == pytest.approx([straight.seconds, turning.seconds])


def test_a_stop_is_not_taken_to_where_one_cannot_stop():
    street_map = map_of(BLOCK)
    in_tunnel = replace(street_map.traffic, can_stop=np.arange(6) > 0)
    places = on_map(replace(street_map, traffic=in_tunnel), [(0.8, 0.1), EAST])
    assert places.roads.points[0] / DEGREE == pytest.approx([0, 0.1], abs=1e-6)
    assert places.array[0, 1] < 0.3


@pytest.mark.parametrize("clockwise", [False, True])
def test_the_turn_across_the_traffic_takes_longer(file, clockwise):
    ring = [(6, 0), (7, -1), (8, 0), (7, 1), (6, 0)][:: -1 if clockwise else 1]
    lines = [([(-2, 0), (0, 0), (6, 0)], {}), ([(0, 2), (0, 0), (0, -2)], {})]
    features = [
        {
            "properties": {"highway": "residential", **tags},
            "geometry": {"type": "LineString", "coordinates": (np.array(line) * DEGREE).tolist()},
        }
        for line, tags in [*lines, (ring, {"junction": "roundabout"})]
    ]
    roads = file(json.dumps({"type": "FeatureCollection", "features": features}))
    stops = Places.from_latlon(np.array([(0, -2), (2, 0), (-2, 0)]) * DEGREE)
    _, left, right = data_of(along_roads(stops, roads, by="time")).array[0]
    assert right - left == pytest.approx(4.4 if clockwise else -4.4)


@pytest.mark.parametrize("by", ["distance", "time"])
@pytest.mark.parametrize("seed", range(12))
def test_the_other_measure_is_that_of_the_same_paths(seed, by):
    rng = np.random.default_rng(seed)
    streets, _, banned = random_town(rng, side=4)
    access = rng.choice([PUBLIC, PUBLIC, DESTINATION, PRIVATE], len(streets)).tolist()
    stops = rng.uniform(0, 6, (6, 2)).tolist()
    places = on_map(map_of(streets, banned, access), [*stops, stops[0]], by)
    other = places.roads.other_costs()
    assert not other.diagonal().any()
    for pair in permutations(range(len(places)), 2):
        (leg,) = places.roads.legs(np.array(pair))
        expected = leg.km if by == "time" else leg.seconds
        assert other[pair] == pytest.approx(expected if places.array[pair] < np.inf else np.inf)
