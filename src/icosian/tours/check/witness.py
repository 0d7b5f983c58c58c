"""Verifying a witness: a few places which show that missing links or fixed edges leave no tour."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from icosian.core.arrays import Flags, is_whole
from icosian.tours.model import SymmetricTsp


def is_witness(tsp: SymmetricTsp, witness: Mapping[str, Any]) -> bool:
    """Whether the witness rules out every tour. docs/tours.md describes its kinds."""
    kind, places, count = witness.get("kind"), witness.get("places"), len(tsp.places)
    if not (isinstance(places, list) and all(is_whole(p) and 0 <= p < count for p in places)):
        return False
    if kind == "fixed":
        return places == [tsp.pin_conflict()]
    if tsp.is_complete:
        return False
    links = link_matrix(tsp)
    inside = np.isin(np.arange(len(links)), places)
    if kind == "dead_end":
        return bool(dead_ends(links)[inside].any())
    if kind == "group" and 0 < inside.sum() < len(links):
        return not (links[inside][:, ~inside].any() and links[~inside][:, inside].any())
    if kind == "cut" and len(places) <= 1:
        inside[count:] = not places  # With no place named, the dummy is taken out.
        rest = (links | links.T)[~inside][:, ~inside]
        return len(rest) > 1 and not reachable(rest, 0).all()
    return False


def link_matrix(tsp: SymmetricTsp) -> Flags:
    """Which place can follow which.

    An open trip's dummy has the last row and column, and leads from the trip's end to its start.
    """
    links, trip = tsp.table < np.inf, tsp.trip
    if not (tsp.is_one_way or trip.closed):
        links = np.pad(links, (0, 1))
        links[-1, slice(None) if trip.start is None else trip.start] = True
        links[slice(None) if trip.end is None else trip.end, -1] = True
    np.fill_diagonal(links, False)
    return links


def dead_ends(links: Flags) -> Flags:
    """Places that lack one neighbour to come from and another to go to."""
    neighbours = (links | links.T).sum(axis=1)
    lacking: Flags = ~links.any(axis=0) | ~links.any(axis=1) | (neighbours < min(len(links) - 1, 2))
    return lacking & (len(links) > 1)


def reachable(links: Flags, source: int) -> Flags:
    """The places that a path from `source` leads to, by breadth-first search."""
    seen: Flags = np.arange(len(links)) == source
    newest = seen.copy()
    while newest.any():
        newest = links[newest].any(axis=0) & ~seen
        seen |= newest
    return seen
