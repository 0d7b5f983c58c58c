"""Whether any route exists and, if none does, the one or two edges that show it."""

from collections import defaultdict
from dataclasses import dataclass
from graphlib import TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from icosian.core.arrays import Flags, first
from icosian.routes.model import PostmanInstance


@dataclass(frozen=True)
class RouteConflict:
    """At most two required edges that no route between the instance's ends can cover."""

    edges: tuple[int, ...]


class _Requirement(NamedTuple):
    """A required edge or a given end, and the strong components that it leads from and to."""

    before: int
    after: int
    edge: int | None


def find_usable_edges(instance: PostmanInstance) -> RouteConflict | Flags:
    """A set of edges that includes the required ones and that one route can cover, or a conflict.

    A route can go anywhere inside a strongly connected component, but cannot come back to one that
    it has left. So a route exists if the components that it must visit can be put in a chain.
    """
    graph, components = instance.graph, instance.graph.strong_components()
    before, after = components[graph.tails], components[graph.heads]
    required = np.flatnonzero(instance.required)
    needed = np.unique(components[instance.required_vertices])
    if len(needed) <= 1:
        within: Flags = np.isin(before, needed) & (before == after)
        return within
    if instance.is_closed or graph.is_undirected:
        if at := first(before[required] != after[required]):
            return RouteConflict((int(required[at]),))
        ends = [end for end in (instance.start, instance.end) if end is not None]
        if len(set(components[ends])) == 2:
            return RouteConflict(())
        home = components[ends[0]] if ends else before[required[0]]
        stranded = int(required[before[required] != home][0])
        return RouteConflict((stranded,) if ends else (int(required[0]), stranded))

    exits: dict[int, list[tuple[int, int]]] = defaultdict(list)
    order: TopologicalSorter[int] = TopologicalSorter(dict.fromkeys(needed.tolist(), ()))
    for edge in np.flatnonzero(before != after).tolist():
        exits[int(before[edge])].append((int(after[edge]), edge))
        order.add(int(after[edge]), int(before[edge]))
    rank = {component: number for number, component in enumerate(order.static_order())}

    inner = required[before[required] == after[required]]
    one_per_component = inner[np.unique(before[inner], return_index=True)[1]]
    edges = np.append(one_per_component, required[before[required] != after[required]])
    requirements = [_Requirement(int(before[e]), int(after[e]), e) for e in edges.tolist()]
    requirements.sort(key=lambda item: (rank[item.before], rank[item.after]))
    if instance.start is not None:
        at_start = int(components[instance.start])
        requirements.insert(0, _Requirement(at_start, at_start, None))
    if instance.end is not None:
        at_end = int(components[instance.end])
        requirements.append(_Requirement(at_end, at_end, None))

    chain = instance.required.copy()
    for one, other in pairwise(requirements):
        path = _path(exits, rank, one.after, other.before)
        if path is None:
            return RouteConflict(tuple(item.edge for item in (one, other) if item.edge is not None))
        chain[path] = True
    visited = np.concatenate([needed, before[chain], after[chain]])
    usable: Flags = chain | (np.isin(before, visited) & (before == after))
    return usable


def _path(
    exits: dict[int, list[tuple[int, int]]], rank: dict[int, int], source: int, target: int
) -> list[int] | None:
    """The edges of a path between two components. Only those ranked between them are searched."""
    came_by: dict[int, tuple[int, int]] = {}
    reached = [source]
    for component in reached:
        for onward, edge in exits[component]:
            if onward not in came_by and rank[onward] <= rank[target]:
                came_by[onward] = (component, edge)
                reached.append(onward)
    if target != source and target not in came_by:
        return None
    path = []
    while target != source:
        target, edge = came_by[target]
        path.append(edge)
    return path
