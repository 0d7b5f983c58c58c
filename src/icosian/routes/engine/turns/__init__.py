"""`LegalRouteSolver`: routes where some turns are banned, which is hard on any network."""

import math

import numpy as np

from icosian.core.arrays import Flags, Floats, Indices
from icosian.routes.check.duals import Scale
from icosian.routes.engine.augment import Augmenter
from icosian.routes.engine.reasons import no_legal_route
from icosian.routes.engine.route_solver import (
    MOST_PROOF_EDGES,
    RouteSolver,
    cutoff_for,
    refuse_too_long,
)
from icosian.routes.engine.search import PostmanSearch
from icosian.routes.engine.turns.search import LegalSearch
from icosian.routes.engine.turns.states import RouteStates
from icosian.routes.engine.walk_order import TurnPreferences, route_walk
from icosian.routes.model import NetworkSolution, TraversalCounts, Walks, total_length

SEARCH_SHARE = 0.3  # The part of the work that the search gets while branch and cut runs.
# The search has the start to itself, until so many trials in a row gain less than this part.
FIRST_TRIALS, LEAST_GAIN = 6, 1e-4
# The solve ends once neither value nor bound has moved for so many rounds, and for so many times
# the work that it took to reach them.
IDLE_ROUNDS, IDLE_FACTOR = 100, 3


class LegalRouteSolver(RouteSolver):
    """The methods that ignore the bans give the first bound, and routes to make legal."""

    def _solve(self, usable: Flags) -> None:
        network, instance, meter = self._network, self._instance, self._meter
        assert instance.turns is not None
        states = RouteStates(network, instance, instance.turns)
        if len(uncovered := states.uncovered()):
            self.reason = no_legal_route(network, instance, uncovered)
            return
        scale = Scale.fit(self._lengths, is_whole=network.is_whole)
        augmenter = Augmenter(instance, scale.costs, meter)
        if (counts := self._relax(augmenter, scale)) is None:
            return
        relaxed = PostmanSearch(network, augmenter, usable, self.budget.seed)
        search = self._search = LegalSearch(
            states,
            scale.costs,
            TurnPreferences(network),
            relaxed,
            meter,
            self.budget.seed,
            self._keep_value,
        )
        relaxed.construct(counts)
        self._adopt(relaxed.best)
        if instance.graph.is_mixed and not (meter.is_spent or self._is_quick):
            self._relax_directions(augmenter, scale)
        if not (meter.is_spent or self.is_finished):
            relaxed.improve_best()
            self._adopt(relaxed.best)
        if not self.is_finished:
            search.resequence(search.best, kicks=False)
        if not (self._is_quick and search.best is not None):
            if not relaxed.is_scattered or search.best is None:
                self._search_alone()
            self._search_and_prove_legal(states, scale)
        if search.best is not None:
            refuse_too_long(len(search.best))
            self.solution = NetworkSolution(Walks.of_steps(search.best_steps()), self._duals)

    def _adopt(self, counts: TraversalCounts | None) -> None:
        """Try to make a legal route of one that ignores the bans."""
        if counts is not None:
            refuse_too_long(counts.times.sum())
            self._search.adopt(route_walk(self._network, self._instance, counts).steps)

    def _keep_value(self, steps: Indices) -> None:
        self.value = total_length(self._network, steps >> 1)

    def _search_alone(self) -> None:
        """Make trials while they gain, since the first linear program can take long."""
        failures = 0
        while failures < FIRST_TRIALS and not (self._meter.is_spent or self.is_finished):
            cost = self._search.cost
            self._search.perturb()
            failures = 0 if self._search.cost < cost * (1 - LEAST_GAIN) else failures + 1

    def _search_and_prove_legal(self, states: RouteStates, scale: Scale) -> None:
        """Alternate rounds of branch and cut with trials of the search, while either gains."""
        from icosian.routes.engine.proof import PostmanBranchAndCut
        from icosian.routes.engine.turns.formulation import formulate_legal

        def offer_whole(values: Floats) -> None:
            assert formulation is not None
            if not formulation.escapes(values):
                search.offer_whole(formulation.flows(values))

        meter, search, proof = self._meter, self._search, None
        if meter.is_spent or self.is_finished:
            return
        if formulation := formulate_legal(
            self._instance, scale.costs, states, MOST_PROOF_EDGES, meter
        ):
            proof = PostmanBranchAndCut(formulation, offer_whole, meter)
        search_steps = idle_rounds = last_gain = 0
        standing = None
        while not (meter.is_spent or self.is_finished):
            values, cutoff = None, cutoff_for(search.cost, scale)
            if proof is not None and proof.is_finished:
                if proof.bound >= cutoff:
                    return
                proof = None  # It has failed on some node, but a better route may still be found.
            if proof is None and search.best is None:
                return
            if proof is not None:
                values = proof.advance(search.cost, cutoff)
                if (bound := min(proof.bound, search.cost)) < math.inf:
                    self.bound = max(self.bound, scale.as_length(int(bound)))
                else:
                    self.reason = no_legal_route(self._network, self._instance, np.zeros(0, "i"))
            before = meter.steps
            if proof is None or search_steps <= SEARCH_SHARE * before:
                if formulation and values is not None:
                    search.round_fractional(formulation.flows(values))
                search.perturb()
            search_steps += meter.steps - before
            idle_rounds += 1
            if standing != (now := (search.cost, proof and proof.bound)):
                standing, idle_rounds, last_gain = now, 0, meter.steps
            elif idle_rounds > IDLE_ROUNDS and meter.steps > (1 + IDLE_FACTOR) * last_gain:
                return
