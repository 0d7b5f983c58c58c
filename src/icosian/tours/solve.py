"""`shortest_tour`: the search and the bound, taking turns on the threads."""

from collections.abc import Callable
from functools import partial

import numpy as np

from icosian.core.answer import Status, Stopped, proves_optimal
from icosian.core.arrays import Indices
from icosian.core.errors import InputError
from icosian.core.limits import Budget
from icosian.core.progress import Interrupted, Progress, supervise
from icosian.tours.answer import Tour
from icosian.tours.certificate import MOST_PLACES, Proof
from icosian.tours.problem import Places, tour_length
from icosian.tours.proof import subsets
from icosian.tours.proof.outline import outline
from icosian.tours.proof.prover import Prover, prove_few, prove_nothing
from icosian.tours.proof.record import CERTIFIED
from icosian.tours.search.searcher import Searcher, Walker
from icosian.tours.space.candidates import find_candidates
from icosian.tours.space.layout import Layout
from icosian.tours.space.scale import REAL_MARGIN, Costs
from icosian.tours.turns import Turns


def shortest_tour(
    places: Places,
    *,
    proof: bool = False,
    time_limit: float | None = None,
    work_limit: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Callable[[Progress], object] | None = None,
) -> Tour:
    """The shortest round trip through all the places that can be found, with a true lower bound.

    Returns as soon as the tour is proved optimal, or else after `time_limit` seconds: 10, unless
    there is a `work_limit`. With a work limit alone, the same places, seed and threads always give
    the same tour and bound. `progress` is called on the caller's thread, ten times a second.

    With `proof`, the tour carries a proof of its bound, for `check` and for `Tour.save_proof`.

    Raises `InputError` for a bad option. Ctrl-C raises `Interrupted`, a `KeyboardInterrupt` whose
    `answer` is the best tour so far.

    >>> square = Places.from_xy([(0, 0), (1, 1), (0, 1), (1, 0)])
    >>> tour = shortest_tour(square)
    >>> print(tour.status, tour.value, tour.order)
    optimal 4.0 (0, 2, 1, 3)
    """
    budget = Budget(time_limit=time_limit, work_limit=work_limit, seed=seed, threads=threads)
    if not isinstance(places, Places):
        raise InputError(
            f"expected Places, not {type(places).__name__}: make them with Places.from_latlon, "
            "from_xy or from_matrix, or with read_places"
        )
    if proof and len(places) > MOST_PLACES:
        raise InputError(f"a proof can cover {MOST_PLACES:,} places, not {len(places):,}")
    solve = _Solve(places, budget, records=bool(proof))

    def report() -> None:
        if progress is not None:
            bound = solve.bound  # first, so that it is never above a value that is falling
            progress(Progress(budget.clock.seconds, solve.value, bound))

    interrupted = supervise(solve.run, report=report, halt=budget.clock.halt)
    tour = Tour(
        status=Status.OPTIMAL if solve.is_proved else Status.FEASIBLE,
        value=solve.value,
        bound=solve.bound,
        unit=places.unit,
        stopped="interrupt" if interrupted else solve.stopped,
        input=places._digest,
        options=dict(places._source.options),
        order=_from_first_place(solve.order),
        places=places,
        _proof=solve.proof,
        seconds=budget.clock.seconds,
    )
    if interrupted:
        raise Interrupted(tour)
    report()
    return tour


class _Solve:
    """The best tour and bound so far, in the user's terms, and the work of improving them."""

    def __init__(self, places: Places, budget: Budget, *, records: bool) -> None:
        self._places, self._budget, self._records = places, budget, records
        self.order: Indices = np.arange(len(places), dtype=np.int32)
        self.value = tour_length(places, self.order)
        self.bound = 0 * self.value
        self._make_proof: Callable[[], Proof] = partial(prove_nothing, places)
        if len(places) <= 3:
            self._take_exact(self.order, margin=0)
        self.stopped: Stopped = "done"
        self.proof: Proof | None = None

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
        clock = self._budget.clock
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

        if not clock.is_over and (corners := outline(self._places, merged.space)) is not None:
            self._take_exact(corners)
        candidates = find_candidates(merged.space, clock)
        if candidates is None:
            self._offer(merged.to_places(np.arange(merged.space.size, dtype=np.int32)))
            return
        searcher = Searcher(merged.space, candidates, clock)
        self._offer(merged.to_places(searcher.best))
        if whole is not merged:
            candidates = find_candidates(whole.space, clock)
        if candidates is not None:
            start = whole.to_sites(self.order)
            prover = Prover(whole.space, candidates, start, clock, records=self._records)
            self._take_turns(searcher, merged, prover, whole)

    def _take_turns(
        self, searcher: Searcher, searched: Layout, prover: Prover, proved: Layout
    ) -> None:
        budget, costs = self._budget, proved.space.costs
        walkers = [Walker(searcher, budget.seed, number) for number in range(budget.threads)]
        make_proof = partial(prover.proof, self._places)
        cutoff = costs.cutoff(proved.space.length(proved.to_sites(self.order)))
        with Turns(budget, walkers, prover, proved.space.size) as turns:
            while True:
                self._raise_bound(costs.true_bound(prover.bound), make_proof)
                if self.is_proved:
                    budget.clock.halt()  # The prover may be deep in a linear program.
                # Past the cutoff, the integer costs can tell no more.
                if budget.exhausted or costs.too_coarse_for(self.value) or prover.bound >= cutoff:
                    break
                walking, found = turns.take()
                gains = [walker.report() for walker in walking]
                if found is not None:
                    self._offer(proved.to_places(found))
                    gains.append(searcher.absorb(searched.to_sites(proved.to_places(found))))
                if any(gains) or found is not None:
                    self._offer(searched.to_places(searcher.best))
                    prover.know_tour(best := proved.to_sites(self.order))
                    cutoff = costs.cutoff(proved.space.length(best))
        if prover.better_tour is not None:
            self._offer(proved.to_places(prover.better_tour))
        self._raise_bound(costs.true_bound(prover.bound), make_proof)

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


def _from_first_place(order: Indices) -> tuple[int, ...]:
    """The same cycle from place 0, towards the lower of its neighbours: one cycle, one order."""
    order = np.roll(order, -int(np.argmin(order)))
    if len(order) > 2 and order[1] > order[-1]:
        order = np.roll(order[::-1], 1)
    return tuple(order.tolist())
