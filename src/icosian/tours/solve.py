"""`shortest_tour`: the search and the bound, taking turns on the threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import numpy as np

from icosian.core.answer import Status, Stopped, proves_optimal
from icosian.core.arrays import Indices
from icosian.core.errors import InputError
from icosian.core.limits import Budget
from icosian.core.progress import Interrupted, Progress, supervise
from icosian.tours.answer import Tour
from icosian.tours.problem import Places, tour_length
from icosian.tours.proof import subsets
from icosian.tours.proof.outline import outline_bound
from icosian.tours.proof.prover import Prover
from icosian.tours.search.searcher import Searcher, Walker
from icosian.tours.space.candidates import find_candidates
from icosian.tours.space.layout import Layout
from icosian.tours.space.scale import REAL_MARGIN, Costs

# Threads meet after each turn to merge their results, which takes O(n). Short turns end a solve
# soon after its proof, and long ones waste less on meetings.
SHORTEST_TURN = 0.01  # seconds
TURN_PER_SITE = 2e-5
STEPS_PER_SECOND = 50_000_000  # to size the turns under a work limit


def shortest_tour(
    places: Places,
    *,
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
    solve = _Solve(places, budget)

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
        seconds=budget.clock.seconds,
    )
    if interrupted:
        raise Interrupted(tour)
    report()
    return tour


class _Solve:
    """The best tour and bound so far, in the user's terms, and the work of improving them."""

    def __init__(self, places: Places, budget: Budget) -> None:
        self._places, self._budget = places, budget
        self.order: Indices = np.arange(len(places), dtype=np.int32)
        self.value = tour_length(places, self.order)
        self.bound = self.value if len(places) <= 3 else 0 * self.value
        self.stopped: Stopped = "done"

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

    def _run_with(self, costs: Costs) -> None:
        """Work until the tour is proved, the budget is spent or a finer scale is called for."""
        clock = self._budget.clock
        merged = Layout(costs, clock, merge=True)
        whole = merged if merged.keeps_optimum else Layout(costs, clock, merge=False)
        if whole.space.size <= subsets.MOST_SITES:
            self._offer(whole.to_places(subsets.shortest_order(self._places, whole.space.places())))
            self._raise_bound(self.value if costs.whole else self.value * (1 - REAL_MARGIN))
            return
        if merged.space.size <= subsets.MOST_SITES:  # too few sites to search among
            order = subsets.shortest_order(self._places, merged.space.places())
            self._offer(merged.to_places(order))
            merged = whole

        if not clock.is_over:
            self._raise_bound(outline_bound(self._places, merged.space))
        candidates = find_candidates(merged.space, clock)
        if candidates is None:
            self._offer(merged.to_places(np.arange(merged.space.size, dtype=np.int32)))
            return
        searcher = Searcher(merged.space, candidates, clock)
        self._offer(merged.to_places(searcher.best))
        if whole is not merged:
            candidates = find_candidates(whole.space, clock)
        if candidates is not None:
            prover = Prover(whole.space, candidates, whole.to_sites(self.order))
            self._take_turns(searcher, merged, prover, whole)

    def _take_turns(
        self, searcher: Searcher, searched: Layout, prover: Prover, proved: Layout
    ) -> None:
        budget, costs = self._budget, proved.space.costs
        walkers = [Walker(searcher, budget.seed, number) for number in range(budget.threads)]
        seconds = max(SHORTEST_TURN, TURN_PER_SITE * proved.space.size)
        with ThreadPoolExecutor(budget.threads, thread_name_prefix="icosian") as pool:
            for turn in count():
                self._raise_bound(costs.true_bound(prover.bound))
                if self.is_proved or budget.exhausted or costs.too_coarse_for(self.value):
                    return
                if prover.bound >= costs.cutoff(proved.space.length(proved.to_sites(self.order))):
                    return  # The integer costs can tell no more.

                # The prover takes the last walker's thread; if there is one only, every other turn.
                proving = not prover.finished and (budget.threads > 1 or turn % 2 == 1)
                walking = walkers[: budget.threads - proving]
                tasks = [walker.advance for walker in walking] + [prover.advance] * proving
                meters = budget.turns(
                    len(tasks), steps=int(seconds * STEPS_PER_SECOND), seconds=seconds
                )
                list(pool.map(lambda task, meter: task(meter), tasks, meters))
                budget.charge(meters)

                gains = [walker.report() for walker in walking]
                if proving and prover.better_tour is not None:
                    found = proved.to_places(prover.better_tour)
                    self._offer(found)
                    gains.append(searcher.absorb(searched.to_sites(found)))
                if any(gains):
                    self._offer(searched.to_places(searcher.best))
                    prover.know_tour(proved.space.length(proved.to_sites(self.order)))

    def _offer(self, order: Indices) -> None:
        value = tour_length(self._places, order)
        if value < self.value:
            self.order, self.value = order, value

    def _raise_bound(self, bound: float) -> None:
        if bound > self.value:
            raise AssertionError(f"a bug in icosian: bound {bound} is above a tour of {self.value}")
        self.bound = max(self.bound, bound)


def _from_first_place(order: Indices) -> tuple[int, ...]:
    """The same cycle from place 0, towards the lower of its neighbours: one cycle, one order."""
    order = np.roll(order, -int(np.argmin(order)))
    if len(order) > 2 and order[1] > order[-1]:
        order = np.roll(order[::-1], 1)
    return tuple(order.tolist())
