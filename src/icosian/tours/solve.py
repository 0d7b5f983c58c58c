"""`shortest_tour`: its options, and its answer."""

import math
import os
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from icosian.core.answer import Status
from icosian.core.arrays import Indices
from icosian.core.errors import CheckError, InputError
from icosian.core.limits import Budget
from icosian.core.solver import Interrupted, Progress, supervise
from icosian.files.json import read_answer
from icosian.files.text import FilePath
from icosian.places.problem import Places, places_data
from icosian.tours.answer import Tour
from icosian.tours.check import checked_order
from icosian.tours.engine.effort import Effort
from icosian.tours.model import Circuit, tour_length
from icosian.tours.problem import plan_trip
from icosian.tours.read import MOST_PLACES

Initial = Tour | Mapping[str, Any] | FilePath | ArrayLike


def shortest_tour(
    places: Places,
    *,
    start: int | str | tuple[float, float] | None = None,
    end: int | str | tuple[float, float] | None = None,
    open: bool = False,
    initial: Initial | None = None,
    search_only: bool = False,
    proof: bool = False,
    time_limit: float | None = None,
    work_limit: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Callable[[Progress], object] | None = None,
) -> Tour:
    """The shortest trip through all the places that can be found, with a true lower bound.

    `start` and `end` are names, or indices from 0. The trip returns to its start unless it is
    `open` or has another `end`; an end that is not given is then free. Where links are missing, the
    status can be `infeasible`, or `unknown` if a limit came before any tour.

    Returns as soon as the tour is proved optimal, or else after `time_limit` seconds: 10, unless
    there is a `work_limit`. With a work limit alone, the same places, seed and threads always give
    the same tour and bound. `progress` is called on the caller's thread, ten times a second.

    The result is no longer than `initial`: an order of the places, or a tour in any form that
    `check` takes. `search_only` gives all the effort to the search, and no bound. With `proof`, the
    tour carries a proof of its bound, for `check` and for `Tour.save_proof`.

    Raises `InputError` for a bad option. Ctrl-C raises `Interrupted`, a `KeyboardInterrupt` whose
    `answer` is the best tour so far.

    >>> square = Places.from_xy([(0, 0), (1, 1), (0, 1), (1, 0)])
    >>> tour = shortest_tour(square)
    >>> print(tour.status, tour.value, tour.order)
    optimal 4.0 (0, 2, 1, 3)
    >>> shortest_tour(square, start=2, end=0).order
    (2, 1, 3, 0)
    """
    data = places_data(places)
    budget = Budget(
        time_limit=time_limit, work_limit=work_limit, seed=seed, threads=threads, items=len(places)
    )
    if isinstance(proof, str | os.PathLike):
        raise InputError("proof is True or False; the tour's save_proof then writes the file")
    if proof and len(places) > MOST_PLACES:
        raise InputError(f"a proof can cover {MOST_PLACES:,} places, not {len(places):,}")
    if proof and search_only:
        raise InputError("a search alone gives no bound, and so no proof")
    circuit = Circuit(data, plan_trip(data, start, end, open))
    cycle = circuit.first_cycle() if initial is None else _initial_cycle(circuit, initial)
    solve = Effort(circuit, cycle, budget, bounds=not search_only, records=bool(proof))

    def report() -> None:
        if progress is not None:
            # The bound is read first, so that it is never above a value that is falling.
            bound, value = solve.bound + circuit.offset, solve.value + circuit.offset
            known = (value, None if search_only else bound) if value < math.inf else (None, None)
            progress(Progress(budget.clock.seconds, *known))

    interrupted = supervise(solve.run, report=report, halt=budget.clock.halt)
    tour = Tour(
        **_findings(circuit, solve, search_only),
        unit=places.unit,
        stopped="interrupt" if interrupted else solve.stopped,
        input=data.digest,
        options={**data.options, **circuit.trip.options},
        closed=circuit.trip.closed,
        warnings=(*data.warnings, *circuit.trip.warnings),
        places=places,
        _proof=solve.proof,
        seconds=budget.clock.seconds,
    )
    if interrupted:
        raise Interrupted(tour)
    report()
    return tour


def _initial_cycle(circuit: Circuit, initial: Initial) -> Indices:
    given: Any = read_answer(initial) if isinstance(initial, str | os.PathLike) else initial
    if isinstance(given, Tour | Mapping):
        order = given.order if isinstance(given, Tour) else given.get("order")
        if order is None:
            raise InputError("the initial answer holds no tour")
    else:
        order = np.asarray(given, dtype=object)
    try:
        return circuit.to_cycle(checked_order(order, circuit.places, circuit.trip))
    except CheckError as error:
        raise InputError(f"the initial tour does not fit: {error}") from None


def _findings(circuit: Circuit, solve: Effort, search_only: bool) -> dict[str, Any]:
    """What the solve found, in terms of the places."""
    if solve.value == math.inf:
        nothing = {"status": Status.UNKNOWN, "value": None, "bound": None, "order": None}
        if solve.obstacle is None:
            return nothing
        return {**nothing, "status": Status.INFEASIBLE, **solve.obstacle._asdict()}
    order, value = circuit.to_order(solve.cycle), solve.value
    if circuit.offset:
        value = tour_length(circuit.places, order, circuit.trip.closed)
    return {
        "status": Status.OPTIMAL if solve.is_proved and not search_only else Status.FEASIBLE,
        "value": value,
        "bound": None if search_only else min(solve.bound + circuit.offset, value),
        "order": tuple(order.tolist()),
    }
