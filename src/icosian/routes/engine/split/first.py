"""The trips that the search starts from."""

import numpy as np

from icosian.core.limits import Budget
from icosian.routes.engine.route_solver import RouteSolver
from icosian.routes.engine.split.arcs import ArcWalk, TripGraph
from icosian.routes.engine.split.cutting import RouteCutter
from icosian.routes.engine.split.districts import Districts
from icosian.routes.engine.turns import LegalRouteSolver
from icosian.routes.model import NetworkData, PostmanInstance
from icosian.routes.model.split import Split

# Districts are drawn so many times at most, until this part of the budget is spent.
DRAWINGS, DRAWN_UNTIL = 20, 0.3
WORTH_OF_DISTRICTS = 1.02  # Trips that keep to them are preferred, even if so much longer.


def single_route(
    network: NetworkData, instance: PostmanInstance, graph: TripGraph, budget: Budget
) -> ArcWalk | None:
    """A good route over all required edges, unless time runs out or the turns allow none."""
    kind = RouteSolver if instance.turns is None else LegalRouteSolver
    solver = kind(network, instance, budget, is_quick=True)
    solver.run()
    return solver.solution and graph.serving(solver.solution.walks.steps, instance.required)


def by_districts(
    graph: TripGraph, split: Split, route: ArcWalk, trips: list[ArcWalk], budget: Budget
) -> list[ArcWalk]:
    """The best cutting of the route in the order of some districts, or else these trips."""
    vehicles, random = split.limits.vehicles or np.inf, np.random.default_rng(budget.seed)
    measure = max if split.limits.is_balanced else sum
    value = measure(map(graph.length, trips))
    longest = value if split.limits.is_balanced else split.longest
    best = max(len(trips), vehicles), WORTH_OF_DISTRICTS * value
    for _ in range(DRAWINGS):
        if budget.part_spent >= DRAWN_UNTIL:
            break
        meter = budget.time_slices(1, steps=budget.steps_left // 4, seconds=budget.seconds / 4)[0]
        ordered = Districts(graph, split, route, longest, random, meter).route()
        budget.charge([meter])
        if ordered is None:
            break
        new = RouteCutter(graph, split, ordered).trips()
        if (rank := (max(len(new), vehicles), measure(map(graph.length, new)))) < best:
            best, trips = rank, new
    return trips
