"""One solve of a tour: setting up the search and the prover, and keeping the best of both."""

from collections.abc import Callable
from functools import partial

import numpy as np

from icosian.core.answer import Stopped, proves_optimal
from icosian.core.arrays import Indices
from icosian.core.limits import Budget
from icosian.tours.certificate import Proof
from icosian.tours.problem import Places, tour_length
from icosian.tours.proof import subsets
from icosian.tours.proof.outline import outline
from icosian.tours.proof.prover import Prover, prove_few, prove_nothing
from icosian.tours.proof.record import CERTIFIED
from icosian.tours.search.greedy import greedy_tour
from icosian.tours.search.state import Search
from icosian.tours.space.candidates import find_candidates
from icosian.tours.space.layout import Layout
from icosian.tours.space.scale import REAL_MARGIN, Costs
from icosian.tours.turns import Turns


class Effort:
    """The best tour and bound so far, in the user's terms, and the work of improving them.

    Without `bounds`, it takes only those that cost nothing. If it `records`, it ends with a proof.
    """

    def __init__(
        self, places: Places, start: Indices, budget: Budget, *, bounds: bool, records: bool
    ) -> None:
        self._places, self._budget = places, budget
        self._bounds, self._records = bounds, records
        self.order = start
        self.value = tour_length(places, start)
        self.bound = 0 * self.value
        self.stopped: Stopped = "done"
        self.proof: Proof | None = None
        self._make_proof: Callable[[], Proof] = partial(prove_nothing, places)
        if len(places) <= 3:
            self._take_exact(start, margin=0)

    @property
    def is_proved(self) -> bool:
        return proves_optimal(self.value, self.bound)

    def run(self) -> None:
        small = len(self._places) <= subsets.MOST_SITES
        while not self.is_proved and (small or not self._budget.clock.is_over):
            costs = Costs(self._places, self.value)
            self._run_with(costs)
            if self._budget.exhausted or not costs.too_coarse_for(self.value):
                break
        if not self.is_proved:
            self.stopped = self._budget.exhausted or "done"
        if self._records:
            self.proof = self._make_proof()

    def _run_with(self, costs: Costs) -> None:
        """Work until the tour is proved, the budget is spent or a finer scale is called for."""
        budget, clock = self._budget, self._budget.clock
        merged = Layout(costs, clock, merge=True)
        whole = merged if merged.keeps_optimum else Layout(costs, clock, merge=False)
        if whole.space.size <= subsets.MOST_SITES:
            order = subsets.shortest_order(self._places, whole.space.places())
            self._offer(whole.to_places(order))
            self._take_exact(whole.space.places()[order])
            return
        if merged.space.size <= subsets.MOST_SITES:  # too few sites to search among
            order = subsets.shortest_order(self._places, merged.space.places())
            self._offer(merged.to_places(order))
            merged = whole

        if self._bounds and not clock.is_over:
            corners = outline(self._places, merged.space)
            if corners is not None:
                self._take_exact(corners)
        candidates = find_candidates(merged.space, clock)
        if candidates is None:
            self._offer(merged.to_places(np.arange(merged.space.size, dtype=np.int32)))
            return
        start = greedy_tour(merged.space, candidates, clock)
        search = Search(
            merged.space, candidates, start, clock, seed=budget.seed, threads=budget.threads
        )
        self._offer(merged.to_places(search.best))
        if not self._bounds:
            self._search_alone(search, merged)
            return
        if whole is not merged:
            candidates = find_candidates(whole.space, clock)
        if candidates is not None:
            start = whole.to_sites(self.order)
            prover = Prover(whole.space, candidates, start, clock, records=self._records)
            self._search_and_prove(search, merged, prover, whole)

    def _search_alone(self, search: Search, searched: Layout) -> None:
        with Turns(self._budget, search, searched.to_sites(self.order), None) as turns:
            while not self._must_stop(search.space.costs):
                before = search.length
                turns.take()
                if search.length < before:
                    self._offer(searched.to_places(search.best))

    def _search_and_prove(
        self, search: Search, searched: Layout, prover: Prover, proved: Layout
    ) -> None:
        costs, make_proof = proved.space.costs, partial(prover.proof, self._places)
        with Turns(self._budget, search, searched.to_sites(self.order), prover) as turns:
            self._raise_bound(costs.true_bound(prover.bound), make_proof)
            # Past the cutoff, the integer costs can tell no more.
            while not self._must_stop(costs) and prover.bound < prover.cutoff:
                before = search.length
                if (found := turns.take()) is not None:
                    self._offer(proved.to_places(found))
                    search.absorb(searched.to_sites(proved.to_places(found)))
                if search.length < before or found is not None:
                    self._offer(searched.to_places(search.best))
                    prover.know_tour(proved.to_sites(self.order))
                self._raise_bound(costs.true_bound(prover.bound), make_proof)
            if self.is_proved:
                self._budget.clock.halt()  # The prover may be deep in a linear program.
        if prover.better_tour is not None:
            self._offer(proved.to_places(prover.better_tour))
        self._raise_bound(costs.true_bound(prover.bound), make_proof)

    def _must_stop(self, costs: Costs) -> bool:
        return bool(self.is_proved or self._budget.exhausted or costs.too_coarse_for(self.value))

    def _offer(self, order: Indices) -> None:
        value = tour_length(self._places, order)
        if value < self.value:
            self.order, self.value = order, value

    def _take_exact(self, tour: Indices, margin: float = REAL_MARGIN) -> None:
        """Take the bound of a shortest tour through a few places, or through all positions."""
        length = tour_length(self._places, tour)
        bound = length if self._places._whole else length * (1 - margin)
        self._raise_bound(bound, partial(prove_few, self._places, tour, self._budget))

    def _raise_bound(self, bound: float, make_proof: Callable[[], Proof]) -> None:
        if bound > self.value:
            raise AssertionError(f"a bug in icosian: bound {bound} is above a tour of {self.value}")
        if self._records and not self._places._whole:
            bound *= CERTIFIED
        if bound > self.bound:
            self.bound, self._make_proof = bound, make_proof
