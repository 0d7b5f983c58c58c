"""A graph whose vertices and edges have attributes, as in NetworkX and GraphML."""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np

from icosian.core.arrays import Floats, as_floats
from icosian.core.errors import InputError, excerpt


class Arc(NamedTuple):
    tail: Hashable
    head: Hashable
    is_directed: bool
    data: Mapping[str, Any]


class Attributed(NamedTuple):
    data: Mapping[str, Any]
    nodes: Mapping[Any, Mapping[str, Any]]
    arcs: list[Arc]


def attribute(arcs: list[Arc], *keys: str) -> str | None:
    """The first of these attributes that any edge has."""
    return next((key for key in keys if any(key in arc.data for arc in arcs)), None)


def arc_lengths(arcs: list[Arc], key: str) -> list[Any]:
    for arc in arcs:
        if arc.data.get(key) in (None, ""):
            ends = f"{excerpt(arc.tail)} to {excerpt(arc.head)}"
            raise InputError(f"the edge from {ends} has no {excerpt(key)}")
    return [arc.data[key] for arc in arcs]


def end_positions(graph: Attributed, *keys: str) -> Floats | None:
    """Rows of tail, head, tail and so on, if every vertex with an edge has such a position."""
    ends = (graph.nodes.get(end, {}) for arc in graph.arcs for end in arc[:2])
    try:
        points = as_floats([[data[key] for key in keys] for data in ends], "positions")
        points = points.reshape(2 * len(graph.arcs), 2)
    except (KeyError, ValueError):
        return None
    return points if (np.abs(points) < 1e100).all() else None
