"""Graphs with attributes: from NetworkX, or from GraphML."""

from typing import Any

import numpy as np

from icosian.core.graph import number_vertices
from icosian.files.graphs import (
    AttributedGraph,
    arc_lengths,
    attribute,
    end_positions,
    require_attribute,
)
from icosian.files.switches import read_switches
from icosian.geo.polylines import Polylines
from icosian.geo.sphere import are_degrees
from icosian.routes.model import NetworkData
from icosian.routes.read.network import from_street_map, make_network
from icosian.routes.read.options import NetworkOptions
from icosian.streets.read import read_graph_map
from icosian.streets.read.osmnx import is_osmnx

_POSITIONS = [("lon", "lat"), ("longitude", "latitude"), ("x", "y"), ("pos",)]


def read_graph(graph: AttributedGraph, options: NetworkOptions) -> NetworkData:
    options.refuse_columns("a graph", but=("length", "name"))
    if is_osmnx(graph):
        return from_street_map(read_graph_map(graph, options.for_map), options.stored)
    require_attribute(graph.arcs, options.chosen.get("name"))
    arcs = graph.arcs
    length = options.chosen.get("length") or attribute(arcs, "length", "weight", "distance")
    name = options.chosen.get("name") or attribute(arcs, "name", "label")
    demand = attribute(arcs, "demand")
    oneway = np.array(read_switches((arc.data.get("oneway") for arc in arcs), "oneway"))
    is_directed = [arc.is_directed or options.directed for arc in arcs]
    # A program that marks some edges as required, or some as not, means the opposite by the rest.
    required = read_switches((arc.data.get("required") for arc in arcs), "required")
    return make_network(
        *number_vertices([end for arc in arcs for end in arc[:2]], graph.nodes),
        lengths=arc_lengths(arcs, length) if length else np.ones(len(arcs)),
        oneway=np.where(oneway == 0, is_directed, oneway),
        required=required,
        names=(arc.data.get(name) for arc in arcs) if name else None,
        lines=_lines(graph),
        demands=list[Any](arc.data.get(demand) for arc in arcs) if demand else None,
        options=options.stored,
        route_warning=None if length else "no edge has a length or weight, so each counts 1",
    )


def _lines(graph: AttributedGraph) -> Polylines | None:
    for keys in _POSITIONS if graph.arcs else ():
        if (points := end_positions(graph, *keys)) is not None:
            on_earth = keys[0].startswith("lon") and bool(are_degrees(points).all())
            return Polylines.straight(points[0::2], points[1::2], on_earth=on_earth)
    return None
