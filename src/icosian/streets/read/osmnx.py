"""The way graphs of OSMnx, in which a two-way way is two arcs."""

import ast
import re
from collections import defaultdict
from collections.abc import Hashable
from typing import Any

import numpy as np

from icosian.core.arrays import Floats, as_floats
from icosian.core.errors import InputError, excerpt
from icosian.files.graphs import (
    Arc,
    AttributedGraph,
    arc_lengths,
    attribute,
    end_positions,
    require_attribute,
)
from icosian.files.switches import read_switches
from icosian.geo.polylines import Polylines
from icosian.geo.sphere import are_degrees
from icosian.streets import access
from icosian.streets.map import MapOptions, StreetMap, Way, make_street_map

_LINE = re.compile(r"\s*LINESTRING\s*Z?\s*\((.*)\)\s*", re.IGNORECASE | re.DOTALL)


def is_osmnx(graph: AttributedGraph) -> bool:
    return "crs" in graph.data


def read_osmnx(graph: AttributedGraph, options: MapOptions) -> StreetMap:
    require_attribute(graph.arcs, options.name)
    graph = graph._replace(arcs=[_as_drawn(arc) for arc in graph.arcs])
    ends = end_positions(graph, "x", "y")
    if ends is None:
        raise InputError("it has a 'crs', as a map has, but not every vertex has an x and a y")
    required = read_switches((arc.data.get("required") for arc in graph.arcs), "required")
    arcs, lines = [], []
    found: list[Way] = []
    # The edges so far that still lack their way back, by the ends and shape which that would have.
    awaited: dict[tuple[Hashable, Hashable, bytes], list[int]] = defaultdict(list)
    for row, arc in enumerate(graph.arcs):
        if not _counts(arc, options.mode):
            continue
        line = _line(arc, ends[2 * row : 2 * row + 2], row)
        may_have_twin = arc.is_directed and not _is_oneway(arc)
        if may_have_twin and (twins := awaited.get((arc.tail, arc.head, line.tobytes()))):
            twin = twins.pop()
            is_required = found[twin].required or bool(required[row])
            found[twin] = found[twin]._replace(oneway=0, required=is_required)
            continue
        if may_have_twin:
            awaited[arc.head, arc.tail, line[::-1].tobytes()].append(len(found))
        name = " / ".join(map(str, _values(arc, options.name or "name")))
        ways = [int(way) if str(way).isdecimal() else str(way) for way in _values(arc, "osmid")]
        oneway = int(arc.is_directed or _is_oneway(arc))
        found.append(Way(ways[0] if len(ways) == 1 else ways, name, oneway, bool(required[row])))
        arcs.append(arc)
        lines.append(line)

    if options.traffic == "walk":
        found = [way._replace(oneway=0) for way in found]
    points = np.concatenate([np.zeros((0, 2)), *lines])
    shapes = Polylines(points, np.cumsum([0, *map(len, lines)]), bool(are_degrees(points).all()))
    key = options.length or attribute(arcs, "length")
    return make_street_map(
        [end for arc in arcs for end in arc[:2]],
        shapes,
        found,
        options,
        origin="way",
        lengths=as_floats(arc_lengths(arcs, key), "lengths") if key else None,
        unit="m" if key == "length" else None,
    )


def _as_drawn(arc: Arc) -> Arc:
    """An undirected graph of OSMnx keeps each street's direction in `from` and `to`."""
    if not arc.is_directed and str(arc.data.get("from")) == str(arc.head):
        return arc._replace(tail=arc.head, head=arc.tail)
    return arc


def _is_oneway(arc: Arc) -> bool:
    return str(arc.data.get("oneway")).casefold() in ("true", "yes", "1")


def _counts(arc: Arc, mode: str) -> bool:
    """On foot every edge counts, as the user chose them."""
    tags = {key: value for key, value in arc.data.items() if isinstance(value, str)}
    kinds = () if mode == "walk" else _values(arc, "highway")
    return all(access.counts(tags | {"highway": str(kind)}, mode) for kind in kinds)


def _values(arc: Arc, key: str) -> list[Any]:
    """An edge that joins several ways has a list, which GraphML holds as Python's text for it."""
    value = arc.data.get(key)
    if isinstance(value, str) and re.fullmatch(r"\[[^\[\]]*\]", value):
        try:
            return list(ast.literal_eval(value))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return [value]
    return list(value) if isinstance(value, list) else [] if value is None else [value]


def _line(arc: Arc, ends: Floats, row: int) -> Floats:
    """The edge's points from its tail to its head. A straight edge has no geometry."""
    geometry = arc.data.get("geometry")
    if geometry is None or geometry == "":
        return ends
    match = _LINE.fullmatch(str(getattr(geometry, "wkt", geometry)))
    try:
        pairs = [point.split()[:2] for point in match[1].split(",")] if match else []
        line = np.array(pairs, dtype=np.float64).reshape(len(pairs), 2) + 0.0
    except ValueError:
        line = ends[:0]
    if len(line) < 2 or not np.isfinite(line).all():
        raise InputError(f"the geometry {excerpt(geometry)} is not a line", row=row)
    is_backwards = np.abs(line[[-1, 0]] - ends).sum() < np.abs(line[[0, -1]] - ends).sum()
    return line[::-1] if is_backwards else line
