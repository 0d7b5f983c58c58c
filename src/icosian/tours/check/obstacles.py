"""Plain reasons why missing links or fixed edges leave no tour, and witnesses that show them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from icosian.core.arrays import Flags, first, is_whole
from icosian.core.wording import some_of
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
    links = _links(circuit)
    if at := first(_dead_ends(links)[:count]):
        return obstacle("dead_end", [at[0]], "{} has too few links to be both reached and left")
    for arcs, verb in ((links, "leads to"), (links.T, "leaves")):
        if len(cut_off := np.flatnonzero(~_reached(arcs, len(links) - 1))):
            reason = f"no link that the trip can take {verb} this group of places: {{}}"
            return obstacle("group", cut_off.tolist(), reason)
    if (place := _cut_vertex(links | links.T)) == count:
        return obstacle("cut", [], "the places fall into groups with no link between them")
    if place is not None:
        return obstacle("cut", [place], "the trip would have to pass through {} twice")
    return None


def is_witness(circuit: Circuit, witness: Mapping[str, Any]) -> bool:
    kind, places, count = witness.get("kind"), witness.get("places"), len(circuit.places)
    if not (isinstance(places, list) and all(is_whole(p) and 0 <= p < count for p in places)):
        return False
    if kind == "fixed":
        return places == [circuit.clash()]
    if circuit.is_complete:
        return False
    links = _links(circuit)
    inside = np.isin(np.arange(len(links)), places)
    if kind == "dead_end":
        return bool(_dead_ends(links)[inside].any())
    if kind == "group" and 0 < inside.sum() < len(links):
        return not (links[inside][:, ~inside].any() and links[~inside][:, inside].any())
    if kind == "cut" and len(places) <= 1:
        inside[count:] = not places  # With no place, it is the hub that holds the rest together.
        rest = (links | links.T)[~inside][:, ~inside]
        return len(rest) > 1 and not _reached(rest, 0).all()
    return False


def _links(circuit: Circuit) -> Flags:
    """Which place can follow which. An open trip's hub comes last, and leads from end to start."""
    links, trip = circuit.table < np.inf, circuit.trip
    if not (circuit.is_one_way or trip.closed):
        links = np.pad(links, (0, 1))
        links[-1, slice(None) if trip.start is None else trip.start] = True
        links[slice(None) if trip.end is None else trip.end, -1] = True
    np.fill_diagonal(links, False)
    return links


def _dead_ends(links: Flags) -> Flags:
    """Places that lack one neighbour to come from and another to go to."""
    neighbours = (links | links.T).sum(axis=1)
    lacking: Flags = ~links.any(axis=0) | ~links.any(axis=1) | (neighbours < min(len(links) - 1, 2))
    return lacking & (len(links) > 1)


def _reached(links: Flags, source: int) -> Flags:
    seen: Flags = np.arange(len(links)) == source
    newest = seen.copy()
    while newest.any():
        newest = links[newest].any(axis=0) & ~seen
        seen |= newest
    return seen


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
