"""Looking for a simple reason why missing links or fixed edges leave no tour."""

from typing import Any, NamedTuple

import numpy as np

from icosian.core.arrays import Flags, first
from icosian.core.wording import some_of
from icosian.tours.check.witness import dead_ends, link_matrix, reachable
from icosian.tours.model import Circuit


class Obstacle(NamedTuple):
    reason: str
    witness: dict[str, Any] | None = None


EVERY_CASE = Obstacle("every order of the places needs a link that is missing")


def find_obstacle(circuit: Circuit) -> Obstacle | None:
    """None does not mean that there is a tour. It takes O(n^2) if links are missing."""
    count = len(circuit.places)

    def obstacle(kind: str, places: list[int], reason: str) -> Obstacle:
        names = some_of([circuit.places.name_of(place) for place in places])
        return Obstacle(reason.format(names), {"kind": kind, "places": places})

    if (place := circuit.clash()) is not None:
        return obstacle("fixed", [place], "no such trip has all the fixed edges at {}")
    if circuit.is_complete or circuit.table.max() < np.inf:
        return None
    links = link_matrix(circuit)
    if at := first(dead_ends(links)[:count]):
        return obstacle("dead_end", [at[0]], "{} has too few links to be both reached and left")
    for arcs, verb in ((links, "leads to"), (links.T, "leaves")):
        if len(cut_off := np.flatnonzero(~reachable(arcs, len(links) - 1))):
            reason = f"no link that the trip can take {verb} this group of places: {{}}"
            return obstacle("group", cut_off.tolist(), reason)
    if (place := _cut_vertex(links | links.T)) == count:
        return obstacle("cut", [], "the places fall into groups with no link between them")
    if place is not None:
        return obstacle("cut", [place], "the trip would have to pass through {} twice")
    return None


def _cut_vertex(links: Flags) -> int | None:
    """One whose removal splits a connected graph, by depth-first search (Hopcroft and Tarjan)."""
    size = len(links)
    depths, is_new = np.zeros(size, dtype=np.int64), np.arange(size) > 0
    path, lows = [0], [0]  # and the least depth that is linked to the subtree of each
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
