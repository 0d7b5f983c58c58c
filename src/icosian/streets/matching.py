"""Map matching: which streets recorded tracks have covered."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.spatial import KDTree

from icosian.core.arrays import Flags, Floats, Indices, Integers
from icosian.files.recordings import Recording
from icosian.geo.polylines import Polylines
from icosian.geo.sphere import EARTH_RADIUS_KM, unit_vectors
from icosian.streets.viterbi import Viterbi

# All in metres. The costs in `viterbi.pyx` are for these spacings of nodes and of a track's points.
CELL, STRIDE = 5, 10
REACH = 25  # The farthest from a street that a track can join it.
SMOOTHING = 15  # Noise is averaged over this much of a track. More would cut its corners.
# In a recording, a step is a gap if it is this long, and so many times as long as is usual there.
GAP, GAP_RATIO = 50, 5
# A street is covered if no more than a tenth of it is missed, or this much and at most a third. Of
# a dead end it may be half, as smoothing shortens a turn back.
MAY_MISS = 20
TOO_SHORT = 10  # No track can show whether it took a shorter street, so passing its ends is enough.


def stretches(recording: Recording) -> list[Floats]:
    """The parts between its gaps, smoothed, with a point every `STRIDE` metres, in space.

    A line that was drawn has no times and uneven steps. It has no gaps or noise either.
    """
    points = 1000 * EARTH_RADIUS_KM * unit_vectors(recording.points[:, ::-1])
    steps = _distances(points[1:], points[:-1])
    if not steps.any():
        return []
    usual, long = np.percentile(steps[steps > 0], [50, 95])
    if not recording.has_times and (long > 3 * usual or usual > GAP / 2):
        return [_evenly_spaced(points)]
    ahead = min(10, len(steps))  # Noise lengthens each step, but hardly ten of them together.
    pace = np.median(_distances(points[ahead:], points[:-ahead])) / ahead
    window = 2 * int(SMOOTHING / max(pace, 1) / 2) + 1
    is_gap = steps > max(GAP, GAP_RATIO * usual)
    # A single point that lies far off is dropped, and the track goes on.
    points = points[~(np.append(False, is_gap) & np.append(is_gap, False))]
    is_gap = _distances(points[1:], points[:-1]) > max(GAP, GAP_RATIO * usual)
    parts = np.split(points, np.flatnonzero(is_gap) + 1)
    return [_evenly_spaced(uniform_filter1d(part, window, 0)) for part in parts if len(part) > 1]


def _distances(one: Floats, other: Floats) -> Floats:
    apart = one - other
    distances: Floats = np.sqrt(np.einsum("ij,ij->i", apart, apart))
    return distances


def _evenly_spaced(points: Floats) -> Floats:
    posts = np.append(0, np.cumsum(_distances(points[1:], points[:-1])))
    return _points_at(np.linspace(0, posts[-1], int(posts[-1] / STRIDE) + 2), posts, points)


def _points_at(places: Floats, posts: Floats, points: Floats) -> Floats:
    return np.column_stack([np.interp(places, posts, axis) for axis in points.T])


def traced(lines: Polylines, drawings: Sequence[Floats]) -> Flags:
    """Rows as from `Coverage.covered`, for drawn lines that have a street's very points.

    A route that was planned on this map thus counts in full, even among ways that lie too close
    together for matching to tell apart.
    """
    drawn = np.concatenate([_segment_keys(points[:-1], points[1:]) for points in drawings])
    here, there = lines.points, np.roll(lines.points, -1, axis=0)
    sides = np.isin(
        np.column_stack([_segment_keys(here, there), _segment_keys(there, here)]), drawn
    )
    sides[lines.starts[1:] - 1] = sides[(here == there).all(axis=1)] = True
    is_traced = np.column_stack([sides, sides.any(axis=1)])
    whole: Flags = np.logical_and.reduceat(is_traced, lines.starts[:-1])
    return whole & (lines.lengths() > 0)[:, None]


def _segment_keys(tails: Floats, heads: Floats) -> Integers:
    """A hash of each segment's ends, to the seven decimals that maps and tracks are written in."""
    keys = np.zeros(len(tails), dtype=np.int64)
    for column in np.round(1e7 * np.hstack([tails, heads])).astype(np.int64).T:
        keys = (keys + column) * 0x5851F42D4C957F2D
    return keys


class Coverage:
    """What tracks have covered so far of some streets, each of which is cut into short cells."""

    def __init__(self, lines: Polylines, tails: Indices, heads: Indices) -> None:
        self.lengths = lines.lengths()
        self.counts = np.maximum(np.round(self.lengths / CELL), 1).astype(np.int64)
        self.firsts = np.cumsum(self.counts) - self.counts
        streets = np.repeat(np.arange(len(lines)), self.counts)
        metres = (self.lengths / self.counts)[streets]

        # The nodes are the junctions, and then the start of each cell but a street's first.
        points = 1000 * EARTH_RADIUS_KM * unit_vectors(lines.points[:, ::-1])
        junctions, ends = np.unique(np.column_stack([tails, heads]).ravel(), return_inverse=True)
        onward = np.arange(len(streets)) - self.firsts[streets]
        posts = np.append(0, np.cumsum(lines.steps()[:-1]))
        places = (posts[lines.starts[streets]] + onward * metres)[onward > 0]
        positions = np.vstack([np.zeros((len(junctions), 3)), _points_at(places, posts, points)])
        positions[ends[0::2]] = points[lines.starts[:-1]]
        positions[ends[1::2]] = points[lines.starts[1:] - 1]
        froms = len(junctions) + np.cumsum(onward > 0) - 1
        tos = froms + 1
        froms[self.firsts], tos[self.firsts + self.counts - 1] = ends[0::2], ends[1::2]

        # Step 2c is cell c forward, and 2c + 1 backward. The arcs are the steps, sorted by origin.
        origins = np.column_stack([froms, tos]).ravel()
        self.steps = np.argsort(origins, kind="stable")
        starts = np.searchsorted(origins[self.steps], np.arange(len(positions) + 1))
        targets = origins[self.steps ^ 1].astype(np.int32)
        self.viterbi = Viterbi(positions, starts.astype(np.int32), targets, metres[self.steps // 2])
        self.tree = KDTree(positions, balanced_tree=False)
        self.targets, self.ends = targets, ends.reshape(-1, 2)
        self.is_dead_end = np.bincount(ends)[self.ends] == 1
        self.is_taken = np.zeros(len(targets), dtype=np.uint8)

    def add(self, stretch: Floats) -> None:
        """Mark what one of the `stretches` of a recording has covered."""
        away, nearest = self.tree.query(stretch, distance_upper_bound=REACH)
        if (is_near := np.isfinite(away)).any():
            nodes = np.where(is_near, nearest, -1).astype(np.int32)
            self.viterbi.follow(stretch, nodes, self.is_taken)

    def covered(self) -> Flags:
        """A row for each street: whether it is covered forward, backward, and either way."""
        is_taken = np.zeros(len(self.steps), dtype=bool)
        is_taken[self.steps] = self.is_taken
        sides = is_taken.reshape(-1, 2)
        is_missed = ~np.column_stack([sides, sides.any(axis=1)])
        missed = np.add.reduceat(is_missed, self.firsts, dtype=np.int64) / self.counts[:, None]
        most = np.where(self.is_dead_end.any(axis=1), 1 / 2, 1 / 3)
        allowed = np.clip(MAY_MISS / np.maximum(self.lengths, 1), 0.1, most)
        is_covered: Flags = missed <= allowed[:, None]
        is_passed = np.isin(self.ends, self.targets[self.is_taken > 0])
        is_reached = is_passed.any(axis=1) & (is_passed | self.is_dead_end).all(axis=1)
        is_covered[:, 2] |= is_reached & (self.lengths < TOO_SHORT)
        return is_covered
