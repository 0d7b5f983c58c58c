"""Checking a tour against its places, with no solver."""

from collections.abc import Iterable

import numpy as np

from icosian.core.arrays import Indices, first, is_whole
from icosian.core.claims import (
    CheckReport,
    Claims,
    check_input,
    check_quality,
    check_value,
)
from icosian.core.errors import CheckError, excerpt
from icosian.tours.certificate import Line
from icosian.tours.problem import Places, tour_length


def check_tour(places: Places, claims: Claims, proof: Iterable[Line] | None = None) -> CheckReport:
    """Verify the order and its length, and the bound as far as the proof goes."""
    check_input(claims, places._digest, places.unit)
    length = tour_length(places, checked_order(claims.get("order"), len(places)))
    check_value(claims, length)
    verified, known = ["input", "order", "value"], length if len(places) <= 3 else 0
    if proof is not None:
        from icosian.tours.replay import proved_bound

        known = max(known, proved_bound(places, proof))
        verified.append("proof")
    quality = check_quality(claims, length, known_bound=known)
    return CheckReport((*verified, *quality.verified), quality.unverified)


def checked_order(order: object, size: int) -> Indices:
    order = order.tolist() if isinstance(order, np.ndarray) else order
    if not isinstance(order, list | tuple):
        raise CheckError(f"the order is {excerpt(order)}, not a list of places")
    for stop in order:
        if not (is_whole(stop) and 0 <= stop < size):
            raise CheckError(f"the order has {excerpt(stop)}, but places are 0 to {size - 1}")
    stops = np.array(order, dtype=np.int32)
    visits = np.bincount(stops, minlength=size)
    if at := first(visits != 1):
        raise CheckError(f"the order visits place {at[0]} {visits[at]} times, not once")
    return stops
