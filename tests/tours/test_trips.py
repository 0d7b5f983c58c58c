"""Open trips, one-way costs, missing links and fixed edges: exact, proved and checked."""

import csv
import math
import re

import numpy as np
import pytest
from support import places_of
from trips import COSTS, SHAPES, make_trip, shortest_length

from icosian import CheckError, InputError, Places, check, read_places, shortest_tour
from icosian.core.problem import data_of
from icosian.places.metrics import Metric
from icosian.tours.engine import proof as prover
from icosian.tours.engine import search as schedule
from icosian.tours.engine import solver
from icosian.tours.engine.proof import subsets

every_cost = pytest.mark.parametrize("costs", COSTS)
xy, matrix = Places.from_xy, Places.from_matrix


def assert_exact(places, ends):
    tour, length = (
        shortest_tour(places, **ends, proof=True, threads=1),
        shortest_length(places, **ends),
    )
    if length == math.inf:
        assert (tour.status, tour.order, tour.value, tour.bound) == ("infeasible", None, None, None)
        assert tour.reason
    else:
        assert (tour.status, tour.value) == ("optimal", pytest.approx(length, rel=1e-9, abs=0))
        assert tour.bound <= length * (1 + 1e-15)
    check(places, tour, strict=True)
    return tour


def graph(size, edges):
    costs = np.full((size, size), np.inf)
    for a, b in edges:
        costs[a, b] = costs[b, a] = 1
    return costs


def ring(size):
    return [(place, (place + 1) % size) for place in range(size)]


def petersen(n):
    """It has no round trip if n is 5, 11, 17 and so on, but no small cut shows that."""
    inner = [(n + i, n + (i + 2) % n) for i in range(n)]
    return matrix(graph(2 * n, [*ring(n), *((i, n + i) for i in range(n)), *inner]))


@pytest.mark.slow
@every_cost
def test_few_places_agree_with_brute_force(costs):
    for seed, shape in enumerate(SHAPES):
        for n in range(1, 8):
            assert_exact(*make_trip(costs, shape, n, seed))


@pytest.mark.slow
@every_cost
def test_the_search_and_the_prover_agree_with_brute_force(costs, monkeypatch):
    monkeypatch.setattr(subsets, "MOST_PLACES", 4)
    for seed, shape in enumerate([*SHAPES] * 2):
        if seed == len(SHAPES):
            monkeypatch.setattr(solver, "find_no_tour_reason", lambda tsp: None)
        places, ends = make_trip(costs, shape, 8 + seed % 3, seed)
        if not len(data_of(places).fixed_edges) or seed < len(SHAPES):
            assert_exact(places, ends)


@pytest.mark.slow
@every_cost
def test_bounds_from_one_trees_alone_hold_and_have_proofs(costs, monkeypatch):
    monkeypatch.setattr(subsets, "MOST_PLACES", 4)
    monkeypatch.setattr(prover, "MOST_SITES_TO_CUT", 0)
    monkeypatch.setattr(solver, "farthest_point_tour", lambda space: None)
    for seed, shape in enumerate(SHAPES):
        places, ends = make_trip(costs, shape, 9, seed)
        tour = shortest_tour(places, **ends, proof=True, work_limit=300, threads=1)
        assert check(places, tour).unverified == ()
        if tour.order:
            assert tour.bound <= shortest_length(places, **ends) * (1 + 1e-15)
            assert tour.gap < 0.5 or tour.value <= 1


@pytest.mark.slow
@every_cost
def test_sixty_places_are_proved_in_every_shape(costs):
    for seed, shape in enumerate(SHAPES):
        places, ends = make_trip(costs, shape, 60, seed)
        tour = shortest_tour(places, **ends, proof=True, work_limit=10**6, threads=2)
        assert tour.status in ("optimal", "infeasible")
        check(places, tour, strict=True)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("costs", ["plane", "one way", "fixed"])
def test_a_solve_with_no_time_still_keeps_to_its_trip(costs, shape):
    places, ends = make_trip(costs, shape, 300, 1)
    for limit in ({"time_limit": 0}, {"work_limit": 0}):
        check(places, shortest_tour(places, **ends, **limit))


@pytest.mark.slow
@pytest.mark.parametrize("shape", SHAPES)
def test_regions_keep_the_ends_and_the_fixed_edges(shape, monkeypatch):
    monkeypatch.setattr(schedule, "LARGE_REGION", 300)
    monkeypatch.setattr(schedule, "REGION", 100)
    monkeypatch.setattr(schedule, "_populations", lambda search, member: ())
    points = np.random.default_rng(0).integers(0, 10**4, (600, 2)).astype(float)
    places = places_of(Metric.EUC, points, fixed_edges=[(2, 3), (3, 4), (5, 6)])
    tour = shortest_tour(places, **SHAPES[shape](0, 2), work_limit=4000, threads=2)
    check(places, tour)
    assert tour.gap < 0.03


def test_the_cheap_direction_is_taken():
    tour = shortest_tour(matrix([[0, 9, 1], [1, 0, 9], [9, 1, 0]]))
    assert (tour.value, tour.order) == (3, (0, 2, 1))


def test_an_end_in_the_middle_of_a_line_is_reached_last():
    tour = shortest_tour(xy([0, 1, 2, 10], [0] * 4), start=0, end=2)
    assert (tour.status, tour.value, tour.closed, tour.order[-1]) == ("optimal", 18, False, 2)


@pytest.mark.slow
@pytest.mark.parametrize("size", [6, 600])
def test_a_ring_is_the_only_tour_and_a_broken_one_has_none(size):
    shuffled = np.random.default_rng(0).permutation(size)
    edges = shuffled[np.array(ring(size))]
    costs = graph(size, edges)
    costs[*edges[0]] = costs[*edges[0, ::-1]] = 0
    assert shortest_tour(matrix(costs)).value == size - 1
    broken = matrix(graph(size, edges[1:]))
    tour = shortest_tour(broken)
    assert tour.status == "infeasible"
    assert f"{min(edges[0]) + 1} has too few links" in tour.reason
    assert "infeasible" in check(broken, tour).verified
    assert shortest_tour(broken, open=True).value == size - 1


TRIANGLES = [*ring(3), (3, 4), (4, 5), (5, 3)]


@pytest.mark.parametrize(
    ("costs", "ends", "kind", "reason"),
    [
        (graph(6, TRIANGLES), {}, "group", "group of places: a, b and c"),
        (graph(6, TRIANGLES), {"open": True}, "cut", "fall into groups"),
        (graph(6, [*TRIANGLES, (2, 3)]), {}, "cut", "through [cd] twice"),
        (graph(6, ring(6)[1:]), {"start": "a", "end": "c"}, "dead_end", "^b has too few links"),
    ],
)
def test_no_tour_comes_with_a_reason_and_a_witness(costs, ends, kind, reason):
    places = matrix(costs, names="abcdef")
    tour = shortest_tour(places, **ends)
    assert tour.witness["kind"] == kind
    assert re.search(reason, tour.reason)
    assert check(places, tour.to_dict(), strict=True)


@pytest.mark.parametrize("costs", ["sparse", "sparse, one way", "fixed, sparse", "both ways"])
def test_no_witness_is_accepted_where_there_is_a_tour(costs):
    nothing = {"status": "infeasible", "order": None, "value": None, "bound": None, "gap": None}
    tried = 0
    for seed, shape in enumerate([*SHAPES] * 3):
        places, ends = make_trip(costs, shape, 2 + seed % 4, seed)
        if (tour := shortest_tour(places, **ends)).order:
            for kind in ("fixed", "dead_end", "group", "cut"):
                for bits in range(2 ** len(places)):
                    named = [place for place in range(len(places)) if bits >> place & 1]
                    witness = {"witness": {"kind": kind, "places": named}}
                    with pytest.raises(CheckError, match="witness"):
                        check(places, tour.to_dict() | nothing | witness)
            tried += 1
    assert tried > 8


@pytest.mark.parametrize("n", [5, 11])
def test_where_no_plain_reason_exists_a_proof_shows_that_there_is_no_tour(n, tmp_path):
    places = petersen(n)
    tour = shortest_tour(places, proof=True)
    assert (tour.status, tour.witness) == ("infeasible", None)
    assert check(places, tour.to_dict()).unverified == ("infeasible",)
    tour.save_proof(tmp_path / "proof")
    check(places, tour.to_dict(), proof=tmp_path / "proof", strict=True)
    assert shortest_tour(places, open=True).value == 2 * n - 1


def test_a_limit_before_any_tour_is_unknown():
    tour = shortest_tour(petersen(29), work_limit=1, threads=1)
    assert (tour.status, tour.stopped, tour.order, tour.bound) == ("unknown", "work", None, None)


def test_a_proof_for_one_trip_does_not_prove_another(tmp_path):
    places, _ = make_trip("plane", "closed", 30, 0)
    shortest_tour(places, start=0, end=1, proof=True).save_proof(tmp_path / "proof")
    for ends in ({}, {"open": True}):
        with pytest.raises(CheckError, match="proof is wrong"):
            check(places, shortest_tour(places, **ends), proof=tmp_path / "proof")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"order": [1, 0, 2, 3]}, "starts at place 1, not at 0"),
        ({"order": [0, 1, 3, 2]}, "ends at place 2, not at 3"),
        ({"order": [0, 2, 1, 3]}, "from place 0 to 2, where there is no link"),
        ({"options": {"start": 0}}, "'value' is 4, not 3"),
        ({"options": {"start": 1}}, "starts at place 0, not at 1"),
        ({"options": {"start": 4}}, "index from 0 to 3"),
        ({"options": {"open": "yes"}}, "not valid options"),
        ({"order": None}, "no solution"),
    ],
)
def test_check_holds_an_answer_to_its_trip(change, message):
    places = matrix(graph(4, [*ring(4), (1, 3)]))
    with pytest.raises(CheckError, match=message):
        check(places, shortest_tour(places, start=0, end=3).to_dict() | change)


def test_check_wants_every_fixed_edge_in_its_direction():
    places = places_of(Metric.MATRIX, np.arange(16.0).reshape(4, 4), fixed_edges=[(1, 2)])
    answer = shortest_tour(places).to_dict()
    with pytest.raises(CheckError, match="lacks the fixed edge from 1 to 2"):
        check(places, answer | {"order": [0, 3, 2, 1]})


TOWNS = xy(range(5), [0] * 5, names=["Köln", "São  Paulo", "Bonn", "Bonn", "7"])


@pytest.mark.parametrize(("start", "index"), [("Köln", 0), (" sao paulo", 1), ("7", 4), (3, 3)])
def test_a_start_is_a_name_or_an_index(start, index):
    tour = shortest_tour(TOWNS, start=start)
    assert tour.order[0] == tour.options["start"] == index
    assert shortest_tour(TOWNS, start=start, end=index, open=True).closed


@pytest.mark.parametrize(
    ("ends", "message"),
    [
        ({"start": "Bonn"}, "places 3 and 4; choose one, as in `start=2`"),
        ({"end": "Kölle"}, "did you mean 'Köln'"),
        ({"end": "Rome"}, "called Köln, São Paulo"),
        ({"start": 5}, "index from 0 to 4"),
        ({"start": True}, "index from 0 to 4"),
        ({"end": 0, "initial": range(5)}, "does not fit: the order ends at place 4"),
    ],
)
def test_an_end_that_is_unclear_is_refused(ends, message):
    with pytest.raises(InputError, match=message):
        shortest_tour(TOWNS, **ends)


CITIES = Places.from_latlon([(48.9, 2.4), (41.9, 12.5), (51.5, -0.1), (52.5, 13.4)])


@pytest.mark.parametrize("london", ["51.5 N, 0.1 W", "51.5,-0.1", (51.501, -0.1)])
def test_an_end_can_be_a_position(london):
    first, last = shortest_tour(CITIES, start=london), shortest_tour(CITIES, end=london)
    assert first.order[0] == first.options["start"] == last.order[-1] == last.options["end"] == 2
    assert first.warnings == last.warnings == ()
    assert "order" in check(CITIES, last.to_dict()).verified


def test_a_position_far_from_every_place_gets_a_warning_or_is_refused():
    tour = shortest_tour(CITIES, start=(51.6, -0.1))
    assert tour.order[0] == 2
    assert tour.warnings == ("`start` is 11,120 m from the nearest place, at 51.500000,-0.100000",)
    with pytest.raises(InputError, match=r"`end` is .* latitude first"):
        shortest_tour(CITIES, end=(-0.1, 51.5))
    with pytest.raises(InputError, match="`start` must be a name, or an index"):
        shortest_tour(TOWNS, start=(1.0, 0.0))


@pytest.mark.slow
def test_published_one_way_optima(data):
    with (data / "atsp" / "optima.csv").open() as file:
        for row in csv.DictReader(file):
            places = read_places(data / "atsp" / f"{row['name']}.atsp")
            tour = shortest_tour(places, work_limit=40_000, threads=2)
            assert tour.bound <= tour.value == int(row["optimum"]), row["name"]


def test_a_published_fixed_edge(data):
    tour = shortest_tour(read_places(data / "tsplib/linhp318.tsp"), work_limit=10**6, threads=2)
    assert (tour.status, tour.value) == ("optimal", 45_214)
