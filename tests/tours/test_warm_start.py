"""The ascent on matrices, and the search and the linear program that start from it."""

from itertools import product

import numpy as np
import pytest
from scipy.sparse import csc_array
from scipy.sparse.csgraph import shortest_path
from scipy.sparse.linalg import splu
from support import endless, meter

from icosian import Places, check, shortest_tour
from icosian.core.problem import data_of
from icosian.tours.engine.proof import subsets, warm_start
from icosian.tours.engine.proof.arborescence import ArborescenceGraph
from icosian.tours.engine.proof.ascent import HeldKarpAscent, Preconditioner
from icosian.tours.engine.proof.boruvka import complete_one_tree
from icosian.tours.engine.proof.cuts.pool import TourCutPool
from icosian.tours.engine.proof.pricing import EdgePricer, RoughCosts
from icosian.tours.engine.space import SiteMapping
from icosian.tours.engine.space.candidates import GUIDED, find_candidates, guided_candidates
from icosian.tours.engine.space.costs import ScaledCosts
from icosian.tours.model import SymmetricTsp


def roads(size, seed, *, one_way=True, loops=0.1):
    """Distances along long dead ends and a few loops. Some places are at one point."""
    rng, streets = np.random.default_rng(seed), np.full((size, size), np.inf)
    links = [(a, a - 1 if rng.random() < 0.9 else rng.integers(a)) for a in range(1, size)]
    for a, b in [*links, *rng.integers(size, size=(int(loops * size), 2))]:
        streets[a, b] = length = rng.integers(0, 10) * 10
        streets[b, a] = length + one_way * rng.integers(0, length // 2 + 1)
    linked = np.nonzero(streets < np.inf)
    return shortest_path(csc_array((streets[linked], linked)))


def space_for(matrix):
    costs = ScaledCosts(SymmetricTsp(data_of(Places.from_matrix(matrix))), matrix.sum())
    return SiteMapping(costs, endless(), merge=False).space


def naive_arborescence(costs, penalties):
    size, weights = len(costs), costs + penalties[:, None]
    totals = []
    for parents in product(range(size), repeat=size - 1):
        parents = ancestors = np.array([0, *parents])
        for _ in range(size):
            ancestors = parents[ancestors]
        if not ancestors.any():
            totals.append(weights[parents[1:], np.arange(1, size)].sum())
    return min(totals) + weights[1:, 0].min() - penalties.sum()


@pytest.mark.parametrize("seed", range(12))
def test_the_cheapest_arborescence_is_found_and_a_one_tree_gives_no_less(seed):
    rng, size = np.random.default_rng(seed), 4 + seed % 3
    matrix = rng.integers(0, (4, 100)[seed % 2], (size, size)) * (1 - np.eye(size))
    space = space_for(matrix)
    costs = (matrix * space.costs.scale).astype(np.int64)
    tails, heads = np.nonzero(1 - np.eye(size))
    ends = np.c_[tails, heads + size].astype(np.int32)
    graph = ArborescenceGraph(2 * size, ends, costs[tails, heads])
    ascent = HeldKarpAscent(graph, space.costs.max_cost)
    for spread in (0, costs.max()):
        penalties = rng.integers(-spread, spread + 1, size)
        ascent.move_to(graph, penalties)
        assert ascent.best == naive_arborescence(costs, penalties)
        assert ascent.best <= complete_one_tree(space, graph.site_penalties(penalties), meter())[0]
    assert graph.edge_uses().sum() == 3 * size


def test_the_first_preconditioned_step_follows_the_solution_of_the_system():
    rng, size = np.random.default_rng(0), 30
    root = rng.random((size, size)) * (rng.random((size, size)) < 0.05)
    matrix = root @ root.T + np.eye(size)
    factors = splu(
        csc_array(matrix), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}
    )
    tails, heads = np.nonzero(1 - np.eye(size))
    ends = np.c_[tails, heads + size].astype(np.int32)
    graph = ArborescenceGraph(2 * size, ends, rng.integers(10**12, size=len(ends)))
    ascent = HeldKarpAscent(graph, 10**12, Preconditioner(factors))
    excess = np.bincount(tails, graph.edge_uses()) - 1
    ascent.climb(meter(), 1, ascent.best + 10**8, 2**62)
    direction = np.linalg.solve(matrix, excess)
    expected = 10**7 * direction / (direction @ excess)
    assert ascent.best_penalties() == pytest.approx(expected, abs=1.1)


def test_guided_candidates_take_the_edges_of_most_value_and_then_the_nearest():
    space, rng = space_for(roads(30, 0, one_way=False)), np.random.default_rng(0)
    edges = np.column_stack(np.nonzero(np.triu(rng.random((30, 30)) < 0.25, 1))).astype(np.int32)
    nearest, values = find_candidates(space, endless()), rng.random(len(edges))
    found = guided_candidates(space, nearest, edges, values)
    for site, (sites, costs) in enumerate(zip(*found, strict=True)):
        guided = [sum(edge) - site for edge in edges[np.argsort(-values)] if site in edge]
        assert set(sites) == set(list(dict.fromkeys([*guided, *nearest.sites[site]]))[:GUIDED])
        assert costs.tolist() == sorted(costs) == space.between(0 * sites + site, sites).tolist()


@pytest.mark.parametrize(
    "trip", [{}, {"open": True}, {"start": 3, "open": True}, {"start": 1, "end": 2}]
)
@pytest.mark.parametrize("one_way", [False, True])
@pytest.mark.parametrize("missing", [0, 0.6])
def test_a_warm_start_proves_the_same_optimum(monkeypatch, trip, one_way, missing):
    for seed in range(3):
        rng, matrix = np.random.default_rng(seed), roads(24, seed, one_way=one_way, loops=0.5)
        is_missing = np.triu(rng.random(matrix.shape) < missing, 1)
        matrix[is_missing | is_missing.T] = np.inf
        places = Places.from_matrix(matrix)
        expected = shortest_tour(places, **trip, work_limit=10**6)
        with monkeypatch.context() as patch:
            patch.setattr(warm_start, "FEWEST_PLACES", 17)
            patch.setattr(warm_start, "CLUSTERED", 100)
            tour = shortest_tour(places, **trip, work_limit=10**6, proof=True)
        assert tour.value == expected.bound
        assert "optimal" in check(places, tour).verified


@pytest.mark.parametrize("one_way", [False, True])
@pytest.mark.parametrize("is_open", [False, True])
def test_long_dead_ends_soon_get_a_close_bound_that_checks_and_repeats(one_way, is_open):
    places = Places.from_matrix(roads(300, 0, one_way=one_way, loops=0))
    tour, again = (
        shortest_tour(places, open=is_open, work_limit=30_000, threads=2, proof=True) for _ in "12"
    )
    assert tour.gap < 0.002
    assert "bound" in check(places, tour).verified
    assert (tour.bound, list(tour.order)) == (again.bound, list(again.order))


@pytest.mark.parametrize("one_way", [False, True])
@pytest.mark.parametrize("reach", [1e-3, 1, 1e5])
def test_rough_costs_change_no_pricing_scan(one_way, reach):
    space, rng = space_for(roads(40, 0, one_way=one_way)), np.random.default_rng(0)
    sites, pool = rng.permutation(space.size).astype(np.int32), TourCutPool(space.size)
    cuts = pool.add_sets(rng.choice(space.size, 9, replace=False) for _ in range(5))
    usual = int(500 * space.costs.scale)
    rough = RoughCosts(space.size, int(reach * usual))
    for limit in (0, usual, 0, 0):
        weights = rng.integers(usual // 9, size=5)
        pricer = EdgePricer(pool, rng.integers(-usual, usual, space.size), cuts, weights)
        exact, found = (pricer.scan(space, sites, limit, 3, meter(), one) for one in (None, rough))
        assert exact.deficit < 0
        assert all(map(np.array_equal, exact, found))


def test_a_network_that_would_take_long_to_factor_gets_no_preconditioner():
    def preconditioner(matrix):
        space = space_for(matrix)
        tree = complete_one_tree(space, np.zeros(space.size, dtype=np.int64), meter())[1]
        return warm_start.laplacian(space, find_candidates(space, endless()), tree)

    size, rng = 4000, np.random.default_rng(0)
    assert preconditioner(rng.random((size, size)) * (1 - np.eye(size))) is None
    assert preconditioner(roads(1000, 0)) is not None


@pytest.mark.parametrize("seed", range(24))
def test_a_warm_start_agrees_with_dynamic_programming(monkeypatch, seed):
    """Clusters with one-way costs, of which some have places at one point, or missing links."""
    rng, size = np.random.default_rng(seed), 12
    points = 1000 * rng.random((3, 2))[rng.integers(3, size=size)] + 30 * rng.random((size, 2))
    matrix = np.linalg.norm(points[:, None] - points, axis=2) * rng.uniform(1, 1.3, (size, size))
    if seed % 3 == 1:
        copies = rng.integers(size // 2, size=size)
        matrix = np.rint(matrix[np.ix_(copies, copies)])
    elif seed % 3 == 2:
        matrix[rng.random(matrix.shape) < 0.6] = np.inf
    np.fill_diagonal(matrix, 0)
    places, is_open = Places.from_matrix(matrix), bool(seed % 2)
    exact = shortest_tour(places, open=is_open)
    monkeypatch.setattr(subsets, "fits", lambda tsp, size: False)
    monkeypatch.setattr(warm_start, "FEWEST_PLACES", size)
    monkeypatch.setattr(warm_start, "CLUSTERED", 100)
    tour = shortest_tour(places, open=is_open, work_limit=10**6, proof=True)
    assert (tour.status, tour.value) == (exact.status, pytest.approx(exact.value))
    check(places, tour, strict=True)
