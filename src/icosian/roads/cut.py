"""Cutting streets at the stops, so that every stop is a junction."""

import numpy as np

from icosian.core.arrays import Indices, Integers
from icosian.roads.snap import SAME, Snaps
from icosian.roads.streets import Streets
from icosian.routes.shapes import Shapes


def cut_at(streets: Streets, snaps: Snaps) -> tuple[Streets, Indices]:
    """The same map with more junctions, and the junction of each stop."""
    posts, starts, edges = streets.mileposts(), streets.shapes.starts, snaps.edges
    along = posts[snaps.rows] + snaps.onward
    at_tail = along - posts[starts[edges]] < SAME
    at_head = posts[starts[edges + 1] - 1] - along < SAME
    junctions = np.where(at_tail, streets.tails[edges], streets.heads[edges])

    between = np.flatnonzero(~(at_tail | at_head))
    between = between[np.argsort(along[between], kind="stable")]
    is_new = np.diff(along[between], prepend=-np.inf) >= SAME
    junctions[between] = streets.size + np.cumsum(is_new) - 1
    return _cut(streets, snaps, between[is_new]), junctions


def _cut(streets: Streets, snaps: Snaps, stops: Integers) -> Streets:
    """These stops lie apart, in the order of the lines, and become the next junctions."""
    edges, rows, count = snaps.edges[stops], snaps.rows[stops] + 1, len(stops)
    old, added = streets.shapes, streets.size + np.arange(count)
    # Each new point comes twice: it ends one line and starts the next.
    points = np.insert(old.points, rows.repeat(2), snaps.points[stops].repeat(2, axis=0), axis=0)
    moved = old.starts + 2 * np.searchsorted(rows, old.starts)
    shapes = Shapes(points, np.insert(moved, edges + 1, rows + 2 * np.arange(count) + 1), True)

    # A street's cost, which may be the file's own, is shared in proportion to the parts' lines.
    owners = np.insert(np.arange(len(streets.km)), edges, edges)
    km, parts = streets.km[owners], np.flatnonzero(np.isin(owners, edges))
    metres = shapes.along(parts.astype(np.int32), np.ones(len(parts), dtype=bool)).lengths()
    km[parts] *= (metres / np.bincount(owners[parts], metres)[owners[parts]])[:, None]
    tails, heads = (
        np.insert(streets.tails, edges + 1, added),
        np.insert(streets.heads, edges, added),
    )
    return Streets(streets.size + count, tails, heads, km, shapes)
