"""`shortest_tour` against brute force, `classic` and planted answers."""

import math
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat

import numpy as np
import pytest
from support import KINDS, brute_force, by_subsets, full_matrix, make

import icosian
from icosian import InputError, Places, shortest_tour
from icosian.core.problem import data_of
from icosian.tours.engine import solver
from icosian.tours.engine.proof import subsets

every_kind = pytest.mark.parametrize("kind", KINDS)


def idle(number, count, meter):
    meter.add(100_000)


def assert_shortest(places, tour, optimum):
    icosian.check(places, tour)
    assert (tour.status, tour.stopped) == ("optimal", "done")
    assert tour.bound <= optimum * (1 if data_of(places).is_whole else 1 + 1e-14)
    assert tour.value == (
        optimum if data_of(places).is_whole else pytest.approx(optimum, rel=1e-6, abs=0)
    )


@pytest.mark.slow
@every_kind
def test_small_inputs_agree_with_brute_force(kind):
    for n in range(1, 9):
        for seed in range(4):
            places = make(kind, n, seed)
            assert_shortest(places, shortest_tour(places), brute_force(full_matrix(places)))


def test_whole_costs_stay_exact_when_a_barred_link_must_be_used():
    costs = full_matrix(make("whole matrix", 9, 0)).copy()
    costs[0, 2:] = costs[2:, 0] = 10**18
    places = Places.from_matrix(costs)
    assert_shortest(places, shortest_tour(places), brute_force(costs))


def test_a_matrix_in_which_all_want_the_same_neighbours():
    tolls = np.random.default_rng(0).integers(0, 10**6, 400)
    places = Places.from_matrix(tolls[:, None] + tolls)
    tour = shortest_tour(places, work_limit=1000)
    icosian.check(places, tour)
    assert tour.bound <= tour.value == 2 * tolls.sum()


def test_agrees_with_classic_travel():
    rng = np.random.default_rng(0)
    for _ in range(60):
        n, radius = rng.integers(1, 9), int(rng.integers(1, 10**6))
        cities = np.column_stack([rng.integers(-90, 91, n), rng.integers(-180, 181, n)])
        tour = shortest_tour(Places.from_latlon(cities, radius=radius))
        assert math.floor(tour.value + 0.5) == icosian.classic.travel(radius, cities.tolist())


@pytest.mark.slow
@every_kind
@pytest.mark.parametrize("search", ["on", "off"])
def test_the_engine_for_large_inputs_is_exact_on_small_ones(kind, search, monkeypatch):
    """With the search off, branch and cut must find the better tours itself."""
    monkeypatch.setattr(subsets, "MOST_PLACES", 5)
    monkeypatch.setattr(subsets, "SAMPLE_SIZE", 2)
    if search == "off":
        monkeypatch.setattr(solver, "improve", lambda search, given: repeat(idle))
    for seed in range(14):
        places = make(kind, 6 + seed % 7, seed)
        tour = shortest_tour(places, work_limit=10**6, threads=1 + seed % 3)
        assert_shortest(places, tour, by_subsets(full_matrix(places)))


@pytest.mark.slow
@every_kind
def test_a_bound_cut_short_is_never_above_the_optimum(kind, monkeypatch):
    for seed in range(3):
        places = make(kind, 15, seed)
        optimum = shortest_tour(places).value
        with monkeypatch.context() as patch:
            patch.setattr(subsets, "MOST_PLACES", 5)
            for work in (0, 1, 3, 10, 30, 100):
                tour = shortest_tour(places, work_limit=work, threads=2)
                assert tour.bound <= optimum
                assert tour.status == "feasible" or tour.value <= optimum * (1 + 1e-6)


@pytest.mark.slow
@every_kind
def test_larger_inputs_get_a_valid_tour_near_its_bound(kind):
    places = make(kind, 300, 0)
    tour = shortest_tour(places, work_limit=20_000, threads=2)
    icosian.check(places, tour)
    assert tour.gap < 0.25


def test_places_along_a_line_are_proved_without_work():
    places = make("line", 3000, 0)
    assert_shortest(
        places, shortest_tour(places, work_limit=0), 2 * np.ptp(data_of(places).array[:, 0])
    )


def test_a_tour_planted_on_a_circle_is_found_and_proved():
    angles = np.random.default_rng(0).permutation(2000) * (2 * math.pi / 2000)
    places = Places.from_xy(np.cos(angles), np.sin(angles))
    assert_shortest(places, shortest_tour(places), 4000 * math.sin(math.pi / 2000))


@pytest.mark.slow
@pytest.mark.parametrize("threads", [1, 2, 5])
def test_a_work_limit_repeats_even_beside_other_solves(threads):
    places = make("plane", 600, 0)

    def outcome(seed):
        tour = shortest_tour(places, work_limit=6000, seed=seed, threads=threads)
        return tour.order, tour.value, tour.bound, tour.stopped

    with ThreadPoolExecutor(4) as pool:
        one, same, again, other = pool.map(outcome, [7, 7, 7, 8])
    assert one == same == again != other
    assert one[3] == "work"


@pytest.mark.parametrize("seconds", [0, 0.001, 0.02, 0.1])
def test_any_time_limit_gives_a_valid_tour(seconds):
    places = make("globe", 20_000, 0)
    tour = shortest_tour(places, time_limit=seconds)
    icosian.check(places, tour)
    assert (tour.status, tour.stopped) == ("feasible", "time")


def test_progress_comes_on_the_callers_thread_and_only_improves():
    seen = []
    tour = shortest_tour(
        make("plane", 3000, 0),
        time_limit=0.5,
        progress=lambda p: seen.append((p, threading.get_ident())),
    )
    values, bounds = [p.value for p, _ in seen], [p.bound for p, _ in seen]
    assert {thread for _, thread in seen} == {threading.get_ident()}
    assert (values, bounds) == (sorted(values, reverse=True), sorted(bounds))
    assert (values[-1], bounds[-1], seen[-1][0].gap) == (tour.value, tour.bound, tour.gap)


def test_ctrl_c_raises_with_the_best_tour():
    places, threads = make("plane", 3000, 0), threading.active_count()
    with pytest.raises(icosian.Interrupted) as caught:
        shortest_tour(
            places, time_limit=math.inf, progress=lambda _: signal.default_int_handler(2, None)
        )
    icosian.check(places, caught.value.answer)
    assert caught.value.answer.stopped == "interrupt"
    assert threading.active_count() == threads


def test_an_error_in_the_callback_stops_the_solver():
    with pytest.raises(ZeroDivisionError):
        shortest_tour(make("plane", 3000, 0), time_limit=math.inf, progress=lambda _: 1 / 0)


@pytest.mark.parametrize(
    "option",
    [
        {"time_limit": math.nan},
        {"time_limit": "5"},
        {"work_limit": 1.5},
        {"seed": -1},
        {"threads": 0},
    ],
)
def test_bad_options_are_refused(option):
    with pytest.raises(InputError):
        shortest_tour(make("plane", 5, 0), **option)


def test_answers_are_immutable_and_picklable(capsys):
    tour = shortest_tour(make("globe", 20, 0))
    assert pickle.loads(pickle.dumps(tour)) == tour
    with pytest.raises(AttributeError):
        tour.value = 0
    assert capsys.readouterr() == ("", "")
