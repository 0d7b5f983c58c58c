"""Graphs with attributes: from NetworkX, or from GraphML."""

from typing import Any

import numpy as np

from icosian.core.errors import InputError, excerpt
from icosian.files.graphs import (
    Arc,
    Attributed,
    arc_lengths,
    attribute,
    end_positions,
)
from icosian.files.switches import read_switches
from icosian.geo.polylines import Shapes, are_degrees
from icosian.routes.model import Network, Source
from icosian.routes.read.options import Reading
from icosian.streets.read.osmnx import read_osmnx

_POSITIONS = [("lon", "lat"), ("longitude", "latitude"), ("x", "y"), ("pos",)]


def read_graph(graph: Any, reading: Reading) -> Network:
    if not hasattr(graph, "is_multigraph"):
        raise InputError(f"expected a NetworkX graph, not {type(graph).__name__}")
    is_directed = graph.is_directed()
    arcs = [Arc(tail, head, is_directed, data) for tail, head, data in graph.edges(data=True)]
    return read_attributed(Attributed(graph.graph, dict(graph.nodes(data=True)), arcs), reading)


def read_attributed(graph: Attributed, reading: Reading) -> Network:
    reading.refuse_columns("a graph", but=("length", "name"))
    if "name" in reading.chosen and not attribute(graph.arcs, reading.chosen["name"]):
        raise InputError(f"no edge has an attribute {excerpt(reading.chosen['name'])}")
    if "crs" in graph.data:
        return read_osmnx(graph, reading)
    arcs = graph.arcs
    length = reading.chosen.get("length") or attribute(arcs, "length", "weight", "distance")
    name = reading.chosen.get("name") or attribute(arcs, "name", "label")
    oneway = np.array(read_switches((arc.data.get("oneway") for arc in arcs), "oneway"))
    is_directed = [arc.is_directed or reading.directed for arc in arcs]
    # A program that marks some edges as required, or some as not, means the opposite by the rest.
    required = read_switches((arc.data.get("required") for arc in arcs), "required")
    return Network._of(
        [end for arc in arcs for end in arc[:2]],
        lengths=arc_lengths(arcs, length) if length else np.ones(len(arcs)),
        oneway=np.where(oneway == 0, is_directed, oneway),
        required=required,
        names=(arc.data.get(name) for arc in arcs) if name else None,
        lone=graph.nodes,
        shapes=_shapes(graph),
        source=Source(
            options=reading.options,
            length_warning=None if length else "no edge has a length or weight, so each counts 1",
        ),
    )


def _shapes(graph: Attributed) -> Shapes | None:
    for keys in _POSITIONS if graph.arcs else ():
        if (points := end_positions(graph, *keys)) is not None:
            on_earth = keys[0].startswith("lon") and bool(are_degrees(points).all())
            return Shapes.straight(points[0::2], points[1::2], on_earth=on_earth)
    return None
