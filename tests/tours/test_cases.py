"""Small inputs that trip other tools, and real ones with known answers."""

import math

import numpy as np
import pytest
from support import full_matrix

import icosian
from icosian import Places, read_places, shortest_tour

xy, latlon, matrix = Places.from_xy, Places.from_latlon, Places.from_matrix


def grid(width, height):
    return xy([(x, y) for x in range(width) for y in range(height)])


@pytest.mark.parametrize(
    ("places", "length"),
    [
        (xy([(3, 4)]), 0),
        (xy([(0, 0), (3, 4)]), 10),
        (xy([(0, 0), (3, 4), (3, 0)]), 12),
        (xy([(0, 0), (0.1, 0.1), (0.1, 0), (0, 0.1)]), 0.4),
        (
            matrix(
                [[0, 2.5, 1.5, 1.5], [2.5, 0, 1.5, 1.5], [1.5, 1.5, 0, 2.5], [1.5, 1.5, 2.5, 0]]
            ),
            6,
        ),
        (grid(6, 6), 36),
        (grid(5, 5), 24 + math.sqrt(2)),
        (grid(7, 7), 48 + math.sqrt(2)),
        (grid(9, 9), 80 + math.sqrt(2)),
        (xy([(0, 0), (1, 0), (0, 0), (1, 1), (0, 1)]), 4),
        (xy([(7, 7)] * 500), 0),
        (xy([(0, 0), (1, 1), (0, 1), (1, 0)] * 5000), 4),
        (matrix([[0, 1, 5], [1, 0, 1], [5, 1, 0]]), 7),
        (latlon([(0, 179), (0, -179), (1, 179), (1, -179)]), 667.137),
        (latlon([(10, 20), (-10, -160)]), 40_030.229),
        (latlon([(90, lon) for lon in range(-180, 180, 10)]), 0),
    ],
)
def test_known_lengths_are_proved(places, length):
    tour = shortest_tour(places, work_limit=200_000, threads=2)
    assert (tour.status, tour.value) == ("optimal", pytest.approx(length, rel=1e-6))
    assert sorted(tour.order) == list(range(len(places)))


def test_one_cycle_has_one_start_and_direction():
    angles = np.random.default_rng(0).random(40) * 2 * math.pi
    places = xy(np.cos(angles), np.sin(angles))
    (order,) = {shortest_tour(places, seed=seed).order for seed in range(4)}
    assert order[0] == 0
    assert order[1] < order[-1]


@pytest.mark.slow
@pytest.mark.parametrize("factor", [1000, 10**9])
def test_large_whole_costs_stay_exact(data, factor):
    costs = full_matrix(read_places(data / "tsplib/pr76.tsp")).astype(np.int64) * factor
    tour = shortest_tour(matrix(costs), work_limit=30_000, threads=2)
    assert tour.bound <= tour.value == 108_159 * factor


@pytest.mark.slow
def test_published_optima_up_to_200_places(data, optima):
    solved = 0
    for name, optimum in optima.items():
        path = data / f"tsplib/{name}.tsp"
        if (
            name != "linhp318"
            and path.stat().st_size < 100_000
            and len(places := read_places(path)) <= 200
        ):
            tour = shortest_tour(places, work_limit=40_000, threads=2)
            assert tour.bound <= optimum == tour.value, name
            solved += 1
    assert solved > 40


@pytest.mark.slow
@pytest.mark.parametrize("name", ["att532", "gr666", "si535", "lu980", "dsj1000", "pr1002"])
def test_larger_published_optima_lie_between_bound_and_value(data, optima, name):
    tour = shortest_tour(read_places(data / f"tsplib/{name}.tsp"), work_limit=60_000, threads=2)
    assert 0.98 * optima[name] < tour.bound <= optima[name] <= tour.value < 1.01 * optima[name]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["tsplib/usa13509.tsp", "places/us_zipcodes.csv"])
def test_large_inputs_give_a_valid_tour_in_a_second(data, name):
    places = read_places(data / name)
    assert "order" in icosian.check(places, shortest_tour(places, time_limit=1)).verified


@pytest.mark.parametrize(
    ("name", "count", "km"),
    [
        ("us_state_capitals.json", 50, 26_234.320),
        ("us_state_capitals.tsv", 50, 26_243.465),
        ("blue_hills.gpx", 46, 15.343),
        ("ballparks.geojson", 279, None),
        ("infrastructure_club.kml", 1364, None),
        ("us_airports.csv", 3376, None),
        ("us_zipcodes.csv", 42_049, None),
    ],
)
def test_real_files_read_with_no_flags(data, name, count, km):
    places = read_places(data / "places" / name)
    assert (len(places), places.unit) == (count, "km")
    if km:
        tour = shortest_tour(places)
        assert (tour.status, round(tour.value, 3)) == ("optimal", km)
