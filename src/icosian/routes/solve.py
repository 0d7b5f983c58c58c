"""`postman_route`: a matching or a flow where that is exact, and else a search and a proof."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from icosian.core.answer import REAL_TOLERANCE, Status, proves_optimal
from icosian.core.arrays import Flags
from icosian.core.errors import InputError
from icosian.core.limits import Budget
from icosian.core.problem import data_of
from icosian.core.solver import Interrupted, Progress, supervise
from icosian.routes.answer import Route
from icosian.routes.check.duals import Duals
from icosian.routes.check.scale import Scale
from icosian.routes.engine.cover import Cover
from icosian.routes.engine.obstacles import Obstacle, survey
from icosian.routes.engine.reasons import no_route
from icosian.routes.engine.search.moves import Moves
from icosian.routes.engine.search.searcher import Searcher
from icosian.routes.model import NetworkData, Walks, total_length
from icosian.routes.problem import Network, as_network
from icosian.routes.read.trip import Trip, plan_trip

MOST_PROVER_EDGES = 200_000  # Past this, one linear program takes longer than anyone waits.
MOST_STEPS = 50_000_000  # One-way edges can force a route to be far longer than its network.
SEARCH_SHARE = 0.3  # of the work, while the prover runs


def postman_route(
    network: Network | Any,
    *,
    start: object = None,
    end: object = None,
    open: bool = False,
    time_limit: float | None = None,
    work_limit: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Callable[[Progress], object] | None = None,
) -> Route:
    """The shortest walk along every required edge of a `Network` or NetworkX graph.

    It is closed unless `open` or `end` is given; an end that is not given is then free. `start` and
    `end` are vertices or, on a map, (latitude, longitude). A map is trimmed to what a round
    trip can cover, and any other network that cannot be covered is `infeasible`.

    With every edge required, and all two-way or all one-way, the method is exact and runs to its
    end. Otherwise it returns once the route is proved, or after `time_limit` seconds: 10, unless
    there is a `work_limit`. Ctrl-C raises `Interrupted`, whose `answer` is the best route so far.

    >>> route = postman_route(Network.from_edges([("a", "b", 1), ("b", "c", 2)]))
    >>> print(route.status, route.value, *route.vertices)
    optimal 6 a b c b a
    """
    public = as_network(network)
    network = data_of(public)
    is_pure = (network.oneway == 0).all() or network.oneway.all()
    budget = Budget(
        time_limit=time_limit,
        work_limit=work_limit,
        seed=seed,
        threads=threads,
        runs_to_end=bool(is_pure and network.required.all()),
        items=len(network),
    )
    trip = plan_trip(network, start, end, bool(open))
    solve = _Solve(network, trip, budget)

    def report() -> None:
        if progress is not None:
            bound = solve.bound  # first, so that it is never above a value that is falling
            progress(Progress(budget.clock.seconds, solve.value, bound))

    interrupted = supervise(solve.run, report=report, halt=budget.clock.halt)
    reason, witness = no_route(network, trip, solve.obstacle) if solve.obstacle else (None, None)
    first, last = (None if v is None else str(network.vertices[v]) for v in (trip.start, trip.end))
    route = Route(
        status=solve.status,
        value=solve.value,
        bound=None if solve.value is None else solve.bound,
        unit=network.unit,
        stopped="interrupt" if interrupted else solve.stopped or "done",
        input=network.digest,
        options={
            **network.options,
            "start": first,
            "end": None if trip.is_closed else last,
            "open": not trip.is_closed,
        },
        reason=reason,
        witness=witness,
        warnings=trip.warnings,
        left_out=tuple(trip.left_out.tolist()),
        network=public,
        _walks=solve.walks,
        _duals=None if solve.value is None else solve.duals,
        seconds=budget.clock.seconds,
    )
    if interrupted:
        raise Interrupted(route)
    report()
    return route


class _Solve:
    """The best route and bound so far, in the user's terms, and the work of improving them."""

    def __init__(self, network: NetworkData, trip: Trip, budget: Budget) -> None:
        self._network, self._trip, self._budget = network, trip, budget
        self._meter = budget.meter()
        self._lengths = network.lengths[trip.edges]
        self._best: Cover | None = None
        self._duals_bound: float = -1
        self.value: float | None = None
        self.bound: float = 0 if network.is_whole else 0.0
        self.duals: Duals | None = None
        self.obstacle: Obstacle | None = None
        self.walks: Walks | None = None
        self.stopped = budget.exhausted

    @property
    def status(self) -> Status:
        if self.value is None:
            return Status.INFEASIBLE if self.obstacle else Status.UNKNOWN
        return Status.OPTIMAL if proves_optimal(self.value, self.bound) else Status.FEASIBLE

    def run(self) -> None:
        found = survey(self._trip)
        if isinstance(found, Obstacle):
            self.obstacle, self.stopped = found, None
            return
        if self._trip.required.any() or len(self._trip.stops) > 1:
            longest = math.inf
            while self._solve_within(longest, found):
                longest = 2.0 * (self.value or 0)
        else:
            nothing = np.zeros(len(found), dtype=np.int64)
            self._keep(Cover(nothing, self._trip.required))
        if self._best is not None:
            if (count := self._best.times.sum()) > MOST_STEPS:
                raise InputError(f"the route has {count:,} steps; the limit is {MOST_STEPS:,}")
            edges, forward = self._best.steps(self._network, self._trip)
            self.walks = Walks(edges, forward, np.zeros(min(1, len(edges)), dtype=np.int32))
            if len(edges) < self._best.times.sum():
                self.value = total_length(self._network, edges)
        self._budget.charge([self._meter])
        self.stopped = None if self.status is Status.OPTIMAL else self._budget.exhausted

    def _solve_within(self, longest: float, usable: Flags) -> bool:
        """Solve with lengths cut off at `longest`. True if that proves to be far too high.

        An optional edge that is much longer than the whole route would make the scale too coarse.
        """
        scale = Scale.fit(self._lengths, is_whole=self._network.is_whole, longest=longest)
        moves = Moves(self._trip, scale.costs, self._meter)
        relaxed = self._relax(moves, scale)
        if relaxed is None:
            return False
        if self._trip.required.all() or relaxed.is_connected(self._trip):
            self._keep(relaxed)
        if not self._goes_on():
            return False
        searcher = Searcher(moves, usable, self._budget.seed)
        searcher.begin(relaxed)
        self._keep(searcher.best)
        if self._trip.graph.is_mixed and not self._meter.is_spent:
            self._ignoring_directions(moves, scale)  # often the better bound, but no route
        searcher.polish()
        self._keep(searcher.best)
        is_coarse = min(longest, self._lengths.max()) > 4 * (self.value or math.inf)
        if not is_coarse:
            self._search(searcher, moves, scale)
        return is_coarse and self._goes_on()

    def _goes_on(self) -> bool:
        return self.value is None or not (self.status is Status.OPTIMAL or self._meter.is_spent)

    def _relax(self, moves: Moves, scale: Scale) -> Cover | None:
        """The cheapest cover that need not be connected, and the bound that it gives."""
        if self._trip.graph.is_undirected:
            return self._ignoring_directions(moves, scale)
        if (found := moves.by_flow(self._trip.required, 0)) is None:
            return None
        self._prove(Duals("potentials", scale.exponent, found[1]), scale)
        return found[0]

    def _ignoring_directions(self, moves: Moves, scale: Scale) -> Cover:
        cover, depths = moves.by_matching(self._trip.required)
        self._prove(Duals("depths", scale.exponent, depths), scale)
        return cover

    def _search(self, searcher: Searcher, moves: Moves, scale: Scale) -> None:
        from icosian.routes.engine.proof.prover import Prover

        meter, searched = self._meter, 0
        prover = None
        if self._goes_on() and len(self._lengths) <= MOST_PROVER_EDGES:
            prover = Prover(self._trip, scale.costs, searcher, meter)
        # Costs that were rounded down can come no nearer to the lengths than this.
        slack = 0 if scale.is_whole else REAL_TOLERANCE / 2
        while not (meter.is_spent or self.status is Status.OPTIMAL):
            fractional = None
            enough = searcher.cost - int(slack * min(searcher.cost, 2**62))
            if prover is not None and prover.is_finished:
                if prover.bound >= enough:
                    return
                prover = None  # It has failed on some case, but a better route may still be found.
            if prover is not None:
                fractional = prover.advance(enough)
                if (bound := min(prover.bound, searcher.cost)) < math.inf:
                    self.bound = max(self.bound, scale.as_length(int(bound)))
            before = meter.steps
            if fractional is not None and searched <= SEARCH_SHARE * before:
                searcher.follow(*fractional)
            if prover is None or searched <= SEARCH_SHARE * meter.steps:
                searcher.wander()
            searched += meter.steps - before
            self._keep(searcher.best)

    def _prove(self, duals: Duals, scale: Scale) -> None:
        bound = scale.as_length(duals.bound(self._trip, scale.costs))
        if bound > self._duals_bound:
            self.duals, self._duals_bound, self.bound = duals, bound, max(self.bound, bound)

    def _keep(self, cover: Cover | None) -> None:
        if cover is not None and cover is not self._best:
            value = total_length(self._network, self._trip.edges, cover.times)
            if self.value is None or value <= self.value:
                self._best, self.value = cover, value
