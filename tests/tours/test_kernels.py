"""Each kernel against a naive version."""

import numpy as np
import pytest
from support import KINDS, endless, full_matrix, integer_costs, make, meter, space_of

from icosian import Places
from icosian.core.meter import Clock
from icosian.core.problem import data_of
from icosian.tours.engine.proof.ascent import HeldKarpAscent, OneTreeGraph
from icosian.tours.engine.proof.boruvka import complete_one_tree
from icosian.tours.engine.search.greedy import greedy_tour
from icosian.tours.engine.search.kicks import ChainedLinKernighan
from icosian.tours.engine.search.lin_kernighan import LinKernighan
from icosian.tours.engine.search.partition_crossover import cross
from icosian.tours.engine.search.tour import ArrayTour
from icosian.tours.engine.space import SiteMapping
from icosian.tours.engine.space.candidates import find_candidates
from icosian.tours.engine.space.costs import ScaledCosts
from icosian.tours.engine.space.kdtree import SiteSpace
from icosian.tours.model import SymmetricTsp

every_kind = pytest.mark.parametrize("kind", KINDS)


def is_tour(order, space):
    return sorted(order) == list(range(space.size))


def naive_one_tree(costs, penalties):
    weights = costs + penalties[:, None] + penalties
    total = int(np.sort(weights[0, 1:])[:2].sum()) - 2 * int(penalties.sum())
    nearest = dict(enumerate(weights[1, 2:].tolist(), 2))
    while nearest:
        site = min(nearest, key=nearest.get)
        total += nearest.pop(site)
        nearest = {other: min(w, int(weights[site, other])) for other, w in nearest.items()}
    return total


@every_kind
def test_integer_costs_are_the_distances_scaled_and_rounded_down(kind):
    places = make(kind, 120, 0)
    space = space_of(places)
    expected = full_matrix(places)[np.ix_(space.places(), space.places())] * space.costs.scale
    found = integer_costs(space) * (1 - np.eye(120))
    slack = 0 if data_of(places).is_whole else 1e-14 * expected
    assert (found <= expected + slack).all()
    assert (found >= np.floor(expected - slack)).all()
    assert space.costs.max_cost * 120 <= 2**59


@every_kind
def test_candidates_start_with_the_nearest(kind):
    space = space_of(make(kind, 200, 0))
    costs, candidates = integer_costs(space), find_candidates(space, endless(), nearest=5)
    for site, (sites, prices) in enumerate(zip(*candidates, strict=True)):
        real = sites[sites >= 0]
        assert len({site, *real}) == len(real) + 1
        assert (
            prices[: len(real)].tolist() == costs[site, real].tolist() == sorted(costs[site, real])
        )
        assert prices[:5].tolist() == sorted(np.delete(costs[site], site))[:5]


@pytest.mark.parametrize(
    "centres", [[(10, 10), (11, 13)], [(0, 179.5), (0.2, -179.5)], [(89.5, 20), (89.5, -160)]]
)
def test_candidates_join_clusters_across_the_date_line_and_a_pole(centres):
    points = np.repeat(centres, 100, axis=0) + np.random.default_rng(0).normal(0, 1e-3, (200, 2))
    space = space_of(Places.from_latlon(points))
    tails, heads, _ = find_candidates(space, endless()).edges()
    cluster = space.places() // 100
    assert set(cluster[tails[cluster[tails] != cluster[heads]]]) == {0, 1}


@every_kind
def test_the_complete_one_tree_is_the_cheapest_under_any_penalties(kind):
    rng = np.random.default_rng(0)
    for n in (3, 4, 9, 30, 130):
        space = space_of(make(kind, n, 1))
        costs = integer_costs(space)
        unsplit = SiteSpace(space.costs, space.places(), Clock(0))
        for size in (0, space.costs.max_cost // 100, 2 * space.costs.max_cost):
            penalties = rng.integers(-size, size + 1, n)
            bound, edges = complete_one_tree(space, penalties, meter())
            degrees = np.bincount(edges.ravel(), minlength=n)
            assert bound == naive_one_tree(costs, penalties)
            assert bound == costs[*edges.T].sum() + (degrees - 2) @ penalties
            assert bound == complete_one_tree(unsplit, penalties, meter())[0]


@every_kind
def test_the_ascent_reports_the_bound_of_its_penalties(kind):
    space = space_of(make(kind, 40, 0))
    costs, ends = integer_costs(space), np.column_stack(np.triu_indices(40, 1)).astype(np.int32)
    ascent = HeldKarpAscent(OneTreeGraph(40, ends, costs[*ends.T]), space.costs.max_cost)
    start = ascent.best
    length = space.length(greedy_tour(space, find_candidates(space, endless()), endless()))
    ascent.climb(meter(), 200, length, length)
    assert start <= ascent.best == naive_one_tree(costs, ascent.best_penalties()) <= length


@every_kind
def test_the_chain_keeps_a_tour_and_its_true_length(kind):
    for n in (5, 6, 8, 13, 40, 400):
        space = space_of(make(kind, n, 0))
        start = np.random.default_rng(n).permutation(n).astype(np.int32)
        tour = ArrayTour(space, start)
        search = LinKernighan(tour, *find_candidates(space, endless()))
        search.activate_all(start)
        chain, best = ChainedLinKernighan(search, n), tour.length
        for round_number in range(30):
            chain.run(meter(10_000), 20 * round_number)
            assert is_tour(chain.order(), space)
            assert best >= tour.length == space.length(chain.order())
            best = tour.length


def test_or_opt_moves_a_site_where_no_two_opt_move_gains():
    costs = np.full((9, 9), 50)
    for a, b, cost in [*((i, (i + 1) % 9, 10) for i in range(9)), (0, 2, 9), (1, 5, 9), (1, 6, 9)]:
        costs[a, b] = costs[b, a] = cost
    space, ring = space_of(Places.from_matrix(costs)), np.arange(9, dtype=np.int32)
    tour = ArrayTour(space, ring)
    search = LinKernighan(tour, *find_candidates(space, endless()))
    search.activate_all(ring)
    assert search.run(meter())
    assert space.length(tour.sites()) == 87 * space.costs.scale


@every_kind
def test_crossover_gives_a_tour_no_longer_than_its_base(kind):
    rng = np.random.default_rng(0)
    for n in (5, 6, 9, 20, 80) * 8:
        space = space_of(make(kind, n, 0))
        base = rng.permutation(n).astype(np.int32)
        donor = np.roll(base, rng.integers(n))
        for _ in range(rng.integers(6)):
            a, b = sorted(rng.integers(0, n, 2))
            donor[a:b] = donor[a:b][::-1]
        child = cross(space, base, donor, endless())
        assert is_tour(child, space)
        assert space.length(child) <= space.length(base)


def test_crossover_takes_the_good_half_of_each_parent():
    angles = np.linspace(0, 6, 30)
    space = space_of(Places.from_xy(np.cos(angles), np.sin(angles)))
    best = np.argsort(space.places()).astype(np.int32)
    base, donor = best.copy(), best.copy()
    base[[3, 4]], donor[[20, 21]] = best[[4, 3]], best[[21, 20]]
    assert space.length(cross(space, base, donor, endless())) == space.length(best)


def test_merging_keeps_one_site_for_each_position():
    places = make("grid", 300, 0)
    mapping = SiteMapping(ScaledCosts(SymmetricTsp(data_of(places)), 100), endless(), merge=True)
    order = np.random.default_rng(0).permutation(25).astype(np.int32)
    assert mapping.space.size == 25
    assert sorted(mapping.to_places(order)) == list(range(300))
    assert mapping.to_sites(mapping.to_places(order)).tolist() == order.tolist()
