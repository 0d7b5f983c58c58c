"""One solve of a tour: setting up the search and the prover, and keeping the best of both."""

import math
from collections.abc import Callable
from functools import partial

from icosian.core.answer import Stopped, proves_optimal
from icosian.core.arrays import Indices
from icosian.core.limits import Budget
from icosian.tours.check.obstacles import EVERY_CASE, Obstacle, find_obstacle
from icosian.tours.engine.proof import subsets
from icosian.tours.engine.proof.outline import outline
from icosian.tours.engine.proof.prover import Prover, prove_few, prove_nothing
from icosian.tours.engine.proof.record import CERTIFIED
from icosian.tours.engine.search.greedy import greedy_tour, tree_order
from icosian.tours.engine.search.state import Search
from icosian.tours.engine.space.candidates import find_candidates, with_hub
from icosian.tours.engine.space.layout import Layout
from icosian.tours.engine.space.scale import REAL_MARGIN, Costs
from icosian.tours.engine.turns import Turns
from icosian.tours.model import Circuit
from icosian.tours.read import Proof


class Effort:
    """The best cycle and bound so far, in the input's unit, and the work of improving them.

    `value` is inf while the cycle takes a missing link. Without `bounds`, it takes only those that
    cost nothing. If it `records`, it ends with a proof.
    """

    def __init__(
        self, circuit: Circuit, start: Indices, budget: Budget, *, bounds: bool, records: bool
    ) -> None:
        self._circuit, self._budget = circuit, budget
        self._bounds, self._records = bounds, records
        self.cycle, self.value, self._measure = start, math.inf, (math.inf, math.inf)
        self.bound: float = 0 if circuit.whole else 0.0
        self.obstacle: Obstacle | None = None
        self.stopped: Stopped = "done"
        self.proof: Proof | None = None
        self._make_proof: Callable[[], Proof] = partial(prove_nothing, circuit)
        if circuit.clash() is None:
            self._offer(start)
            if circuit.size <= 3:
                self._take_exact(start, margin=0)

    @property
    def is_proved(self) -> bool:
        """Whether the cycle is known to be the shortest, or all are known to take missing links."""
        if self.value == math.inf:
            return self.obstacle is not None
        return proves_optimal(self.value, self.bound)

    def run(self) -> None:
        small = subsets.fits(self._circuit, self._circuit.size)
        if self.value == math.inf and (small or not self._budget.clock.is_over):
            self.obstacle = find_obstacle(self._circuit) or self.obstacle
        while not self.is_proved and (small or not self._budget.clock.is_over):
            costs = Costs(self._circuit, self.value)
            self._run_with(costs)
            if self._budget.exhausted or not costs.too_coarse_for(self.value):
                break
        if not self.is_proved:
            self.stopped = self._budget.exhausted or "done"
        if self._records:
            self.proof = self._make_proof()

    def _run_with(self, costs: Costs) -> None:
        """Work until the tour is proved, the budget is spent or a finer scale is called for."""
        circuit, budget, clock = self._circuit, self._budget, self._budget.clock
        merged = Layout(costs, clock, merge=True)
        whole = merged if merged.keeps_optimum else Layout(costs, clock, merge=False)
        if subsets.fits(circuit, whole.space.size):
            self._take_exact(self._solve_few(whole))
            return
        if subsets.fits(circuit, merged.space.size):  # too few sites to search among
            self._solve_few(merged)
            merged = whole

        if self._bounds and not clock.is_over:
            corners = outline(merged.space)
            if corners is not None:
                self._take_exact(corners)
        candidates = find_candidates(merged.space, clock)
        if candidates is None:
            self._offer(merged.to_places(tree_order(merged.space)))
            return
        start = greedy_tour(merged.space, candidates, clock)
        search = Search(
            *with_hub(merged.space, candidates),
            start,
            clock,
            seed=budget.seed,
            threads=budget.threads,
        )
        self._offer(merged.to_places(search.best))
        if not self._bounds:
            self._search_alone(search, merged)
            return
        if whole is not merged:
            candidates = find_candidates(whole.space, clock)
        if candidates is not None:
            start = whole.to_sites(self.cycle)
            prover = Prover(whole.space, candidates, start, clock, records=self._records)
            self._search_and_prove(search, merged, prover, whole)

    def _search_alone(self, search: Search, searched: Layout) -> None:
        with Turns(self._budget, search, searched.to_sites(self.cycle), None) as turns:
            while not self._must_stop(search.space.costs):
                before = search.length
                turns.take()
                if search.length < before:
                    self._offer(searched.to_places(search.best))

    def _search_and_prove(
        self, search: Search, searched: Layout, prover: Prover, proved: Layout
    ) -> None:
        costs, make_proof = proved.space.costs, prover.proof
        with Turns(self._budget, search, searched.to_sites(self.cycle), prover) as turns:
            self._raise_bound(costs.true_bound(prover.bound), make_proof)
            # Past the cutoff, the integer costs can tell no more.
            while not self._must_stop(costs) and prover.bound < prover.cutoff:
                before = search.length
                if (found := turns.take()) is not None:
                    self._offer(proved.to_places(found))
                    search.absorb(searched.to_sites(proved.to_places(found)))
                if search.length < before or found is not None:
                    self._offer(searched.to_places(search.best))
                    prover.know_tour(proved.to_sites(self.cycle))
                self._raise_bound(costs.true_bound(prover.bound), make_proof)
            if self.is_proved:
                self._budget.clock.halt()  # The prover may be deep in a linear program.
        if prover.better_tour is not None:
            self._offer(proved.to_places(prover.better_tour))
        self._raise_bound(costs.true_bound(prover.bound), make_proof)

    def _must_stop(self, costs: Costs) -> bool:
        return bool(self.is_proved or self._budget.exhausted or costs.too_coarse_for(self.value))

    def _solve_few(self, layout: Layout) -> Indices:
        """The shortest cycle through the layout's sites or, if they have none, the first one."""
        cycle = subsets.shortest_cycle(self._circuit, layout.space.places())
        if cycle is None:
            return self.cycle
        self._offer(layout.to_places(layout.to_sites(cycle)))
        return cycle

    def _offer(self, cycle: Indices) -> None:
        missing, length = measure = self._circuit.measure(cycle)
        if measure < self._measure:
            self.cycle, self._measure = cycle, measure
            self.value = math.inf if missing else length

    def _take_exact(self, cycle: Indices, margin: float = REAL_MARGIN) -> None:
        """Take the bound of a shortest cycle through a few nodes, or through all positions."""
        length = self._circuit.length(cycle)
        bound = length if self._circuit.whole else length * (1 - margin)
        self._raise_bound(bound, partial(prove_few, self._circuit, cycle, self._budget))

    def _raise_bound(self, bound: float, make_proof: Callable[[], Proof]) -> None:
        if bound > self.value:
            raise AssertionError(f"a bug in icosian: bound {bound} is above a tour of {self.value}")
        if self._records and not self._circuit.whole:
            bound *= CERTIFIED
        if bound > self.bound:
            self.bound, self._make_proof = bound, make_proof
        if self.value == math.inf and self._circuit.rules_out_all(self.bound):
            self.obstacle = EVERY_CASE
