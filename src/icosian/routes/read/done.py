"""Which edges of a network recorded tracks have covered."""

from collections.abc import Iterable

import numpy as np

from icosian.core.arrays import Flags, Indices
from icosian.files.recordings import read_recordings
from icosian.files.text import FilePath
from icosian.geo.polylines import Polylines
from icosian.routes.model import NetworkData
from icosian.streets.classes import is_roadway
from icosian.streets.matching import Coverage, stretches, traced

MARGIN = 0.005  # Degrees around the chosen streets, within which the others are matched too.


def covered_edges(
    network: NetworkData, chosen: Flags, paths: Iterable[FilePath], warnings: list[str]
) -> Flags:
    """It is exact only for the chosen edges. Where each side is an edge, the direction counts.

    Roadways are matched as if there were no paths, so that a pavement counts for its street.
    Paths are matched among all the ways, so that a street does not count for a path beside it.
    """
    assert network.lines is not None
    lines, is_covered = network.lines, np.zeros((len(network), 3), dtype=bool)
    if not chosen.any():
        return chosen
    points = lines.chosen(chosen).points
    lows, highs = (f.reduceat(lines.points, lines.starts[:-1]) for f in (np.minimum, np.maximum))
    is_near = (lows <= points.max(axis=0) + MARGIN) & (highs >= points.min(axis=0) - MARGIN)
    near = np.flatnonzero(is_near.all(axis=1)).astype(np.int32)
    is_road = np.array([*map(is_roadway, network.way_rules)] or [True] * len(network))

    layers = []
    for is_judged, edges in ((is_road, near[is_road[near]]), (~is_road, near)):
        if (is_judged & chosen).any():
            streets, street_of, is_along = _streets(lines, edges)
            shapes = lines.along(streets, np.ones(len(streets), dtype=bool))
            coverage = Coverage(shapes, network.tails[streets], network.heads[streets])
            at = is_judged[edges]
            layers.append((coverage, edges[at], street_of[at], is_along[at]))
    has_tracks, drawings = False, []
    for recording in read_recordings(paths, warnings):
        has_tracks = True
        if not recording.has_times:
            drawings.append(recording.points)
        for stretch in stretches(recording):
            for coverage, *_ in layers:
                coverage.add(stretch)
    for coverage, edges, street_of, is_along in layers:
        rows = coverage.covered()[street_of]
        is_covered[edges] = np.where(is_along[:, None], rows, rows[:, [1, 0, 2]])
    if drawings:
        is_covered |= traced(lines, drawings)

    steps = 2 * np.arange(len(network)) + (network.oneway < 0)
    is_side = network.steps_back[steps] != steps ^ 1
    found: Flags = is_covered[np.arange(len(network)), np.where(is_side, steps & 1, 2)]
    if has_tracks and not (found & chosen).any():
        warnings.append("the tracks cover none of these streets")
    return found


def _streets(lines: Polylines, edges: Indices) -> tuple[Indices, Indices, Flags]:
    """An edge for each different line; which of those each edge is; and if it runs that way."""
    firsts: list[int] = []
    known: dict[bytes, tuple[int, bool]] = {}
    found = []
    for edge in edges.tolist():
        line = lines.line(edge)
        if (key := line.tobytes()) not in known:
            known[line[::-1].tobytes()] = len(firsts), False
            known[key] = len(firsts), True
            firsts.append(edge)
        found.append(known[key])
    street_of, is_along = np.array(found, dtype=np.int32).T
    return np.array(firsts, dtype=np.int32), street_of, is_along.astype(bool)
