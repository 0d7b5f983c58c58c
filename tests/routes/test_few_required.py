"""Routes with few required edges: the reduced graph, sifting, and the search on their order."""

import math
import random
import signal

import numpy as np
import pytest
from networks import (
    LENGTHS,
    grid_edges,
    network_of,
    random_bans,
    random_edges,
    shortest_legal,
    shortest_route,
    with_bans,
)

import icosian
from icosian import check, postman_route
from icosian.core.limits import Budget
from icosian.core.problem import data_of
from icosian.routes.engine import search
from icosian.routes.engine.proof import PostmanBranchAndCut, reduction
from icosian.routes.engine.proof.formulation import formulate
from icosian.routes.engine.route_solver import RouteSolver
from icosian.routes.engine.turns.formulation import formulate_legal
from icosian.routes.engine.turns.states import RouteStates
from icosian.routes.read.instance import make_instance


@pytest.fixture
def forced(monkeypatch):
    """Every network is reduced and resequenced, and every path has to be priced in."""
    monkeypatch.setattr(reduction, "MOST_TERMINALS", 1)
    monkeypatch.setattr(reduction, "NEAREST", 0)
    monkeypatch.setattr(reduction, "FEWEST_REACHED", 0)
    monkeypatch.setattr(search, "MOST_REQUIRED", 1)


def small_case(seed, lengths, oneway):
    """A ring with chords, loops and parallel edges, of which a few are required, and some ends."""
    rng, size = random.Random(seed), 5 + seed % 9
    edges = random_edges(seed, size, size + 2 + seed % 7, lengths=lengths, oneway=oneway)
    if seed % 6:
        edges[:size] = [(n, (n + 1) % size, *edge[2:]) for n, edge in enumerate(edges[:size])]
    edges = list({edge[:2] if edge[3] else at: edge for at, edge in enumerate(edges)}.values())
    required = rng.sample(range(len(edges)), rng.randint(1, 5))
    edges = [(*edge[:4], at in required) for at, edge in enumerate(edges)]
    start, end = (rng.choice(edges)[rng.randrange(2)] for _ in range(2))
    given = [{"start": start}, {"end": end}, {"start": start, "end": end}]
    return edges, rng.choice([{}, {"open": True}, {"start": start, "open": True}, *given])


def instance_of(network, start=None, end=None, open=False, u_turns="allow"):
    return make_instance(data_of(network), start, end, open, u_turns)


def bound_alone(network, **options):
    """What branch and cut proves with no route to compare with, which could hide a false bound."""
    data, meter = data_of(network), Budget.unlimited().meter()
    instance, costs = instance_of(network, **options), data.lengths.astype(np.int64)
    if instance.turns is None:
        formulation = formulate(instance, costs, 100, meter)
    else:
        states = RouteStates(data, instance, instance.turns)
        formulation = formulate_legal(instance, costs, states, 100, meter)
    proof = PostmanBranchAndCut(formulation, lambda _: None, meter)
    for _ in range(60):
        if not proof.is_finished:
            proof.advance(math.inf, math.inf)
    return proof.bound


@pytest.mark.slow
@pytest.mark.usefixtures("forced")
@pytest.mark.parametrize("lengths", LENGTHS)
@pytest.mark.parametrize("oneway", [0, 0.4, 1])
def test_small_routes_are_proved_and_match_brute_force(oneway, lengths):
    for seed in range(50):
        edges, ends = small_case(seed, lengths, oneway)
        route, best = postman_route(network_of(edges), **ends), shortest_route(edges, **ends)
        check(route.network, route)
        assert route.status == ("infeasible" if best is None else "optimal"), seed
        if best is not None:
            assert route.bound <= best * (1 + 1e-12), seed
            assert route.value == (best if isinstance(best, int) else pytest.approx(best)), seed


@pytest.mark.slow
@pytest.mark.usefixtures("forced")
@pytest.mark.parametrize("lengths", ["whole", "ties and zeros"])
@pytest.mark.parametrize("oneway", [0, 0.4, 1])
def test_the_reduced_graph_keeps_the_optimum_and_cut_off_searches_only_lower_it(
    oneway, lengths, monkeypatch
):
    lowered = 0
    for seed in range(40):
        edges, ends = small_case(seed, lengths, oneway)
        if (best := shortest_route(edges, **ends)) is not None:
            assert bound_alone(network_of(edges), **ends) == best, seed
            with monkeypatch.context() as patch:
                patch.setattr(reduction, "MOST_SEARCH_STEPS", 10 + 2 * seed)
                bound = bound_alone(network_of(edges), **ends)
                route = postman_route(network_of(edges), work_limit=300, **ends)
            check(route.network, route)
            assert max(bound, route.bound) <= best <= route.value, seed
            lowered += bound < best
    assert lowered


@pytest.mark.slow
@pytest.mark.usefixtures("forced")
@pytest.mark.parametrize("u_turns", ["allow", "dead-ends"])
@pytest.mark.parametrize(("oneway", "lengths"), [(0, "whole"), (0.5, "ties and zeros")])
def test_legal_routes_and_their_bounds_match_brute_force(oneway, lengths, u_turns, monkeypatch):
    proved = []
    for seed in range(40):
        edges, ends = small_case(seed, lengths, oneway)
        banned, options = random_bans(seed, edges, 6), {"u_turns": u_turns, **ends}
        if (best := shortest_legal(edges, banned, **options)) is not None:
            network = with_bans(network_of(edges), banned)
            route = postman_route(network, work_limit=5000, **options)
            check(network, route)
            bounds = [route.bound, bound_alone(network, **options)]
            with monkeypatch.context() as patch:
                patch.setattr(reduction, "MOST_SEARCH_STEPS", 50 + 10 * seed)
                assert max(*bounds, bound_alone(network, **options)) <= best <= route.value, seed
            proved.append(min(bounds) == route.value)
    assert sum(proved) > 0.8 * len(proved)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("oneway", "options"),
    [(0, {}), (0.8, {"start": (0, 0), "open": True}), (0.5, {"u_turns": "dead-ends"})],
)
def test_a_town_with_few_streets_left_has_a_small_gap_and_is_repeatable(oneway, options):
    network = network_of(grid_edges(3, 60, oneway=oneway, required=0.007))
    for work in (0, 1000, 40_000):
        route, again = (postman_route(network, work_limit=work, **options) for _ in range(2))
        check(network, route)
        assert (route.steps, route.bound) == (again.steps, again.bound)
    assert route.gap < (0.05 if "u_turns" in options else 0.02)


def test_a_quick_route_is_resequenced(monkeypatch):
    network, values = network_of(grid_edges(3, 40, oneway=0.5, required=0.02)), []
    for share in (1, 0):
        monkeypatch.setattr(search, "MOST_REQUIRED", share)
        budget = Budget.unlimited()
        solver = RouteSolver(data_of(network), instance_of(network), budget, is_quick=True)
        solver.run()
        values.append(solver.value)
    assert values[0] < 0.98 * values[1]


def test_ctrl_c_raises_with_the_best_route():
    network = network_of(grid_edges(2, 100, required=0.02))

    def press(progress):
        if progress.value is not None:
            signal.default_int_handler(2, None)

    with pytest.raises(icosian.Interrupted) as caught:
        postman_route(network, time_limit=math.inf, progress=press)
    assert "steps" in check(network, caught.value.answer).verified
