"""Looking for a simple reason why missing links or fixed edges leave no tour."""

from typing import Any, NamedTuple

import numpy as np

from icosian.core.arrays import Flags, first
from icosian.core.wording import some_of
from icosian.tours.check.witness import dead_ends, link_matrix, reachable
from icosian.tours.model import SymmetricTsp


class NoTourReason(NamedTuple):
    """Why there is no tour, as an answer states it."""

    reason: str
    witness: dict[str, Any] | None = None


EXHAUSTIVE_SEARCH = NoTourReason("every order of the places needs a link that is missing")


def find_no_tour_reason(tsp: SymmetricTsp) -> NoTourReason | None:
    """A reason with its witness. It takes O(n^2) if links are missing.

    Only simple reasons are tried, so None does not mean that there is a tour.
    """
    count = len(tsp.places)

    def with_witness(kind: str, places: list[int], reason: str) -> NoTourReason:
        names = some_of([tsp.places.name_of(place) for place in places])
        return NoTourReason(reason.format(names), {"kind": kind, "places": places})

    if (place := tsp.pin_conflict()) is not None:
        return with_witness("fixed", [place], "no such trip has all the fixed edges at {}")
    if tsp.is_complete or tsp.table.max() < np.inf:
        return None
    links = link_matrix(tsp)
    if at := first(dead_ends(links)[:count]):
        return with_witness("dead_end", [at[0]], "{} has too few links to be both reached and left")
    for arcs, verb in ((links, "leads to"), (links.T, "leaves")):
        if len(cut_off := np.flatnonzero(~reachable(arcs, len(links) - 1))):
            reason = f"no link that the trip can take {verb} this group of places: {{}}"
            return with_witness("group", cut_off.tolist(), reason)
    if (place := _cut_vertex(links | links.T)) == count:
        return with_witness("cut", [], "the places fall into groups with no link between them")
    if place is not None:
        return with_witness("cut", [place], "the trip would have to pass through {} twice")
    return None


def _cut_vertex(links: Flags) -> int | None:
    """A vertex whose removal splits the graph, by depth-first search (Hopcroft and Tarjan)."""
    size = len(links)
    depths, is_new = np.zeros(size, dtype=np.int64), np.arange(size) > 0
    path, lows = [0], [0]  # `lows` has the least depth that each vertex's subtree is linked to.
    while is_new.any() or len(path) > 1:
        here = path[-1]
        if at := first(links[here] & is_new):
            depths[at], is_new[at] = len(path), False
            path.append(at[0])
            lows.append(int(depths[links[at] & ~is_new].min()))
            continue
        path.pop()
        low = lows.pop()
        if is_new.any() if len(path) == 1 else low == len(path) - 1:
            return path[-1]
        lows[-1] = min(lows[-1], low)
    return None
