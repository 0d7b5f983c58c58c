"""Checking a tour against its places, with no solver."""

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
from icosian.tours.problem import Places, tour_length


def check_tour(places: Places, claims: Claims) -> CheckReport:
    """Verify the order and its length. A bound needs a proof, which answers do not carry."""
    check_input(claims, places._digest, places.unit)
    length = tour_length(places, _checked_order(claims.get("order"), len(places)))
    check_value(claims, length)
    only_one_tour = len(places) <= 3
    quality = check_quality(claims, length, known_bound=length if only_one_tour else 0)
    return CheckReport(("input", "order", "value", *quality.verified), quality.unverified)


def _checked_order(order: object, size: int) -> Indices:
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
