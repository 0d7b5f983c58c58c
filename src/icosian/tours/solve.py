"""`shortest_tour`: its options, and its answer."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from icosian.core.answer import Status
from icosian.core.arrays import Indices
from icosian.core.errors import CheckError, InputError
from icosian.core.limits import Budget
from icosian.core.progress import Interrupted, Progress, supervise
from icosian.tours.answer import Tour
from icosian.tours.certificate import MOST_PLACES
from icosian.tours.check import checked_order
from icosian.tours.effort import Effort
from icosian.tours.problem import Places


def shortest_tour(
    places: Places,
    *,
    initial: Tour | ArrayLike | None = None,
    search_only: bool = False,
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

    The result is no longer than `initial`, a tour or an order of the places. `search_only` gives
    all the effort to the search, and no bound. With `proof`, the tour carries a proof of its bound,
    for `check` and for `Tour.save_proof`.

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
    if proof and search_only:
        raise InputError("a search alone gives no bound, and so no proof")
    start = _start(places, initial)
    solve = Effort(places, start, budget, bounds=not search_only, records=bool(proof))

    def report() -> None:
        if progress is not None:
            # The bound is read first, so that it is never above a value that is falling.
            bound = None if search_only else solve.bound
            progress(Progress(budget.clock.seconds, solve.value, bound))

    interrupted = supervise(solve.run, report=report, halt=budget.clock.halt)
    tour = Tour(
        status=Status.OPTIMAL if solve.is_proved and not search_only else Status.FEASIBLE,
        value=solve.value,
        bound=None if search_only else solve.bound,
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


def _start(places: Places, initial: Tour | ArrayLike | None) -> Indices:
    if initial is None:
        return np.arange(len(places), dtype=np.int32)
    order = initial.order if isinstance(initial, Tour) else np.asarray(initial, dtype=object)
    try:
        return checked_order(order, len(places))
    except CheckError as error:
        raise InputError(f"the initial tour does not fit the places: {error}") from None


def _from_first_place(order: Indices) -> tuple[int, ...]:
    """The same cycle from place 0, towards the lower of its neighbours: one cycle, one order."""
    order = np.roll(order, -int(np.argmin(order)))
    if len(order) > 2 and order[1] > order[-1]:
        order = np.roll(order[::-1], 1)
    return tuple(order.tolist())
