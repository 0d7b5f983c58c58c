"""`RouteSolver`: a matching or a flow where that is exact, and otherwise a search and a proof."""

import math
from typing import Any

import numpy as np

from icosian.core.answer import REAL_TOLERANCE, Status, proves_optimal
from icosian.core.arrays import Flags, Floats
from icosian.core.errors import InputError
from icosian.core.limits import Budget
from icosian.core.solver import Progress
from icosian.routes.check.duals import Scale, dual_bound
from icosian.routes.engine.augment import Augmenter
from icosian.routes.engine.feasibility import RouteConflict, find_usable_edges
from icosian.routes.engine.reasons import no_route
from icosian.routes.engine.search import PostmanSearch
from icosian.routes.engine.walk_order import order_route
from icosian.routes.model import (
    NetworkData,
    NetworkSolution,
    PostmanInstance,
    RouteDuals,
    TraversalCounts,
    total_length,
)

MOST_PROOF_EDGES = 200_000  # Past this, one linear program takes longer than anyone waits.
MOST_STEPS = 50_000_000  # One-way edges can force a route to be far longer than its network.
SEARCH_SHARE = 0.3  # The part of the work that the search gets while branch and cut runs.


def refuse_too_long(steps: int) -> None:
    if steps > MOST_STEPS:
        raise InputError(f"the route has {steps:,} steps; the limit is {MOST_STEPS:,}")


def cutoff_for(cost: float, scale: Scale) -> float:
    """The bound that proves this cost. Real lengths were rounded down, so it need only be near."""
    return cost if scale.is_whole else cost - int(REAL_TOLERANCE / 2 * min(cost, 2**62))


class PostmanSolver:
    """What one route and trips share. `value` and `bound` are the best so far, as lengths."""

    def __init__(self, network: NetworkData, instance: PostmanInstance, budget: Budget) -> None:
        self.budget, self._network, self._instance = budget, network, instance
        self.value: float | None = None
        self.bound: float = 0 if network.is_whole else 0.0
        self.solution: NetworkSolution | None = None
        self.reason: str | None = None
        self.witness: dict[str, Any] | None = None

    @property
    def status(self) -> Status:
        if self.value is None:
            return Status.INFEASIBLE if self.reason else Status.UNKNOWN
        return Status.OPTIMAL if proves_optimal(self.value, self.bound) else Status.FEASIBLE

    @property
    def is_finished(self) -> bool:
        return self.status in (Status.OPTIMAL, Status.INFEASIBLE) or self.budget.is_within_gap

    def progress(self) -> Progress:
        bound = self.bound  # Read first, so that it is never above a value that is falling.
        return Progress(self.budget.clock.seconds, self.value, bound)

    def run(self) -> None:
        raise NotImplementedError


class RouteSolver(PostmanSolver):
    """One solve of a postman problem.

    `run` has three stages. It tests whether any route exists, chooses how often to traverse each
    edge, and puts those traversals in order. Only the second stage affects the bound. A solve that
    `is_quick` ends with its first locally optimal route.
    """

    def __init__(
        self,
        network: NetworkData,
        instance: PostmanInstance,
        budget: Budget,
        *,
        is_quick: bool = False,
    ) -> None:
        super().__init__(network, instance, budget)
        self._is_quick, self._meter = is_quick, budget.meter()
        self._lengths = network.lengths[instance.edges]
        self._best: TraversalCounts | None = None
        self._duals: RouteDuals | None = None
        self._duals_bound: float = -1

    def run(self) -> None:
        usable = find_usable_edges(self._instance)
        if isinstance(usable, RouteConflict):
            self.reason, self.witness = no_route(self._network, self._instance, usable)
            return
        if self._instance.is_trivial:
            self._keep_route(
                TraversalCounts(np.zeros(len(usable), np.int64), self._instance.required)
            )
        else:
            self._solve(usable)
        if self._best is not None:
            self._order_traversals(self._best)
        self.budget.charge([self._meter])

    def _solve(self, usable: Flags) -> None:
        longest = math.inf
        while self._solve_with_cap(longest, usable):
            longest = 2.0 * (self.value or 0)

    def _order_traversals(self, counts: TraversalCounts) -> None:
        refuse_too_long(steps := counts.times.sum())
        walk = order_route(self._network, self._instance, counts)
        self.solution = NetworkSolution(walk, self._duals)
        if len(walk.edges) < steps:  # Circuits that were not connected to the route are gone.
            self.value = total_length(self._network, walk.edges)

    def _solve_with_cap(self, longest: float, usable: Flags) -> bool:
        """Solve with lengths capped at `longest`. Return whether to try again with a lower cap.

        An optional edge that is much longer than the whole route would make the scale too coarse.
        """
        scale = Scale.fit(self._lengths, is_whole=self._network.is_whole, longest=longest)
        augmenter = Augmenter(self._instance, scale.costs, self._meter)
        relaxed = self._relax(augmenter, scale)
        if relaxed is None:
            return False
        if self._instance.required.all() or relaxed.is_connected(self._instance):
            self._keep_route(relaxed)
        if not self._should_continue():
            return False
        search = PostmanSearch(self._network, augmenter, usable, self.budget.seed)
        search.construct(relaxed)
        self._keep_route(search.best)
        if self._instance.graph.is_mixed and not (self._meter.is_spent or self._is_quick):
            self._relax_directions(augmenter, scale)  # It gives no route, but often a better bound.
        search.improve_best()
        self._keep_route(search.best)
        is_coarse = min(longest, self._lengths.max()) > 4 * (self.value or math.inf)
        if not (is_coarse or self._is_quick):
            self._search_and_prove(search, scale)
        return is_coarse and self._should_continue()

    def _should_continue(self) -> bool:
        return self.value is None or not (self.is_finished or self._meter.is_spent)

    def _relax(self, augmenter: Augmenter, scale: Scale) -> TraversalCounts | None:
        """The cheapest solution that need not be connected. Its bound is kept."""
        if self._instance.graph.is_undirected:
            return self._relax_directions(augmenter, scale)
        if (found := augmenter.by_flow(self._instance.required, 0)) is None:
            return None
        counts, potentials = found
        self._keep_duals(RouteDuals("potentials", scale.exponent, potentials), scale)
        return counts

    def _relax_directions(self, augmenter: Augmenter, scale: Scale) -> TraversalCounts:
        """As `_relax`, but as if every edge were two-way."""
        counts, depths = augmenter.by_matching(self._instance.required)
        self._keep_duals(RouteDuals("depths", scale.exponent, depths), scale)
        return counts

    def _search_and_prove(self, search: PostmanSearch, scale: Scale) -> None:
        """Alternate rounds of branch and cut with trials of the search, until the gap closes."""
        from icosian.routes.engine.proof import PostmanBranchAndCut
        from icosian.routes.engine.proof.formulation import formulate

        def offer_whole(values: Floats) -> None:
            assert formulation is not None
            if (counts := formulation.counts(values)) and counts.is_connected(self._instance):
                search.offer(counts)

        if not self._should_continue():
            return
        meter, proof = self._meter, None
        search_steps = meter.steps if search.is_scattered else 0  # It has had a long start.
        if formulation := formulate(self._instance, scale.costs, MOST_PROOF_EDGES, meter):
            proof = PostmanBranchAndCut(formulation, offer_whole, meter)
        while not (meter.is_spent or self.is_finished):
            fractional = None
            cutoff = cutoff_for(search.cost, scale)
            if proof is not None and proof.is_finished:
                if proof.bound >= cutoff:
                    return
                proof = None  # It has failed on some node, but a better route may still be found.
            if proof is not None:
                fractional = proof.advance(search.cost, cutoff)
                if (bound := min(proof.bound, search.cost)) < math.inf:
                    self.bound = max(self.bound, scale.as_length(int(bound)))
            before = meter.steps
            if formulation and fractional is not None and search_steps <= SEARCH_SHARE * before:
                search.round_fractional(*formulation.times_and_net(fractional))
            if proof is None or search_steps <= SEARCH_SHARE * meter.steps:
                search.perturb()
            search_steps += meter.steps - before
            self._keep_route(search.best)

    def _keep_duals(self, duals: RouteDuals, scale: Scale) -> None:
        """Keep these duals if they prove more than any before."""
        bound = dual_bound(duals, self._instance, scale)
        if bound > self._duals_bound:
            self._duals, self._duals_bound, self.bound = duals, bound, max(self.bound, bound)

    def _keep_route(self, counts: TraversalCounts | None) -> None:
        """Keep a connected solution if it is no longer than the best."""
        if counts is not None and counts is not self._best:
            value = total_length(self._network, self._instance.edges, counts.times)
            if self.value is None or value <= self.value:
                self._best, self.value = counts, value
