"""Whether any route can cover a trip's edges and, if none can, the few edges that show it."""

from collections import defaultdict
from dataclasses import dataclass
from graphlib import TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from icosian.core.arrays import Flags, first
from icosian.routes.read.trip import Trip


@dataclass(frozen=True)
class Obstacle:
    """At most two required edges which, with the trip's ends, no route can cover."""

    edges: tuple[int, ...]


class _Duty(NamedTuple):
    """A required edge, or an end of the trip, and the pieces that it leads from and to."""

    before: int
    after: int
    edge: int | None


def survey(trip: Trip) -> Obstacle | Flags:
    """An obstacle, or else a connected set of edges that one route can cover, with all required.

    A route can wander at will inside a strongly connected piece, but never comes back to one. So
    it exists if the pieces that it must visit can be put in a chain.
    """
    graph, pieces = trip.graph, trip.graph.strong_components()
    before, after = pieces[graph.tails], pieces[graph.heads]
    required = np.flatnonzero(trip.required)
    needed = np.unique(pieces[trip.stops])
    if len(needed) <= 1:
        within: Flags = np.isin(before, needed) & (before == after)
        return within
    if trip.is_closed or graph.is_undirected:
        if at := first(before[required] != after[required]):
            return Obstacle((int(required[at]),))
        ends = [end for end in (trip.start, trip.end) if end is not None]
        if len(set(pieces[ends])) == 2:
            return Obstacle(())
        home = pieces[ends[0]] if ends else before[required[0]]
        stranded = int(required[before[required] != home][0])
        return Obstacle((stranded,) if ends else (int(required[0]), stranded))

    exits: dict[int, list[tuple[int, int]]] = defaultdict(list)
    order: TopologicalSorter[int] = TopologicalSorter({piece: [] for piece in needed.tolist()})
    for edge in np.flatnonzero(before != after).tolist():
        exits[int(before[edge])].append((int(after[edge]), edge))
        order.add(int(after[edge]), int(before[edge]))
    rank = {piece: number for number, piece in enumerate(order.static_order())}

    inner = required[before[required] == after[required]]
    standing_for_all = inner[np.unique(before[inner], return_index=True)[1]]
    edges = np.append(standing_for_all, required[before[required] != after[required]])
    duties = [_Duty(int(before[edge]), int(after[edge]), edge) for edge in edges.tolist()]
    duties.sort(key=lambda duty: (rank[duty.before], rank[duty.after]))
    if trip.start is not None:
        duties.insert(0, _Duty(int(pieces[trip.start]), int(pieces[trip.start]), None))
    if trip.end is not None:
        duties.append(_Duty(int(pieces[trip.end]), int(pieces[trip.end]), None))

    chain = trip.required.copy()
    for one, other in pairwise(duties):
        path = _path(exits, rank, one.after, other.before)
        if path is None:
            return Obstacle(tuple(duty.edge for duty in (one, other) if duty.edge is not None))
        chain[path] = True
    visited = np.concatenate([needed, before[chain], after[chain]])
    usable: Flags = chain | (np.isin(before, visited) & (before == after))
    return usable


def _path(
    exits: dict[int, list[tuple[int, int]]], rank: dict[int, int], source: int, target: int
) -> list[int] | None:
    """The edges from one piece to another. Only pieces that rank between the two are searched."""
    came_by: dict[int, tuple[int, int]] = {}
    reached = [source]
    for piece in reached:
        for onward, edge in exits[piece]:
            if onward not in came_by and rank[onward] <= rank[target]:
                came_by[onward] = (piece, edge)
                reached.append(onward)
    if target != source and target not in came_by:
        return None
    path = []
    while target != source:
        target, edge = came_by[target]
        path.append(edge)
    return path
