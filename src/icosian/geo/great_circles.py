"""Lines of (lon, lat): along great circles, and across the meridian where a map is cut open."""

import numpy as np

from icosian.core.arrays import Floats
from icosian.geo.polylines import Polylines, without_repeats
from icosian.geo.sphere import lonlat_of

# A piece of a great circle is drawn straight, so it spans no more than this many degrees of arc.
# Near a pole a short arc still bends, so the degrees of longitude are limited as well.
MOST_ARC, MOST_LONGITUDE = 1, 2


def central_longitude(lon: Floats) -> float:
    """The meridian opposite the widest gap between the places, where a map is best cut open."""
    around = np.sort(lon % 360)
    gaps = np.diff(around, append=around[0] + 360)
    widest = int(np.argmax(gaps))
    return float(around[widest] + gaps[widest] / 2) % 360 - 180


def best_centre(stops: Floats, line: Floats) -> float:
    """A centre that leaves the line uncut or, if that goes all the way round, spares the stops."""
    points = np.vstack([stops, line])
    centre = central_longitude(points[:, 0])
    goes_round = np.ptp(near_longitude(points, centre)[:, 0]) > 360 - 2 * MOST_LONGITUDE
    return central_longitude(stops[:, 0]) if goes_round else centre


def near_longitude(points: Floats, centre: float = 0) -> Floats:
    """The same points, within 180 degrees of `centre`. Those that already are keep every digit."""
    turns = np.round((points[:, 0] - centre) / 360)
    return points - np.outer(turns, (360, 0))


def great_circles(lines: Polylines) -> Polylines:
    """The same lines, with points added wherever a straight piece would leave the shortest way."""
    lon, lat = np.radians(lines.points).T
    vectors = np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
    ahead = np.roll(vectors, -1, axis=0)
    cosine = (vectors * ahead).sum(axis=1)
    heading = ahead - cosine[:, None] * vectors
    sine = np.linalg.norm(heading, axis=1)
    angle = np.arctan2(sine, cosine)
    unclear = sine < 1e-12  # Between antipodes, any way will do.
    heading[unclear] = np.cross(vectors[unclear], (0.48, 0.6, 0.64))
    heading /= np.linalg.norm(heading, axis=1, keepdims=True).clip(1e-300)

    across = np.abs((np.degrees(np.roll(lon, -1) - lon) + 180) % 360 - 180) * (angle > 1e-12)
    needed = np.maximum(np.degrees(angle) / MOST_ARC, across / MOST_LONGITUDE)
    pieces = np.ceil(needed - 1e-9).astype(np.int64).clip(1)
    pieces[lines.starts[1:] - 1] = 1
    firsts = np.append(0, np.cumsum(pieces))
    leg = np.repeat(np.arange(len(pieces)), pieces)
    turned = ((np.arange(len(leg)) - firsts[leg]) * (angle / pieces)[leg])[:, None]
    points = lonlat_of(vectors[leg] * np.cos(turned) + heading[leg] * np.sin(turned)).round(7)
    points[firsts[:-1]] = lines.points
    return Polylines(points, firsts[lines.starts])


def unwrapped(lines: Polylines, centre: float) -> Polylines:
    """Each line starts within 180 degrees of `centre`, and runs on past the map's side."""
    points = near_longitude(lines.points, centre)
    turns = np.cumsum(np.round(np.diff(points[:, 0], prepend=centre) / 360))
    turns -= np.repeat(turns[lines.starts[:-1]], np.diff(lines.starts))
    return Polylines(points - np.outer(turns, (360, 0)), lines.starts)


def cut_open(line: Floats, centre: float = 0) -> list[Floats]:
    """The parts of a line within 180 degrees of `centre`. Each runs right up to the cut.

    >>> [part.tolist() for part in cut_open(np.array([[179.0, 0], [-179, 2]]))]
    [[[179.0, 0.0], [180.0, 1.0]], [[-180.0, 1.0], [-179.0, 2.0]]]
    """
    line = near_longitude(line, centre)
    lon, lat = line.T
    # A point on the cut stays on the side from which the line comes: touching is not crossing.
    on_cut = np.abs(lon - centre) >= 180
    before = np.maximum.accumulate(np.where(on_cut, np.argmin(on_cut), np.arange(len(line))))
    sides = np.where(lon[before] < centre, -180, 180)
    lon[on_cut] = centre + sides[on_cut]

    jumps = np.flatnonzero(np.abs(np.diff(lon)) > 180)
    parts = np.split(line, jumps + 1)
    for number, at in enumerate(jumps.tolist()):
        share = (centre + sides[at] - lon[at]) / (lon[at + 1] + 2 * sides[at] - lon[at])
        height = lat[at] + share * (lat[at + 1] - lat[at])
        parts[number] = np.vstack([parts[number], (centre + sides[at], height)])
        parts[number + 1] = np.vstack([(centre - sides[at], height), parts[number + 1]])
    return list(map(without_repeats, parts))
