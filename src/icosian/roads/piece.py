"""The piece of a map that serves the stops best. Within it, each can be reached from any other."""

import numpy as np

from icosian.core.arrays import Floats
from icosian.core.errors import InputError
from icosian.roads.snap import Segments, Snaps
from icosian.roads.streets import Streets

# How many to try of the longest pieces, and of those that are nearest for the most stops.
LONGEST, NEAREST = 3, 8
# Metres added to each stop's distance: the more, the less it matters to be right on a street.
EASY_WALK = 100
# A longer piece wins if it is at most this many times as far from the stops.
LEEWAY = 1.05


def snap_to_one_piece(streets: Streets, degrees: Floats, nearest: Snaps) -> Snaps:
    """Snap to the piece that is nearest to the stops, by the geometric mean of their distances.

    Between two towns that is a vote, which one stray stop cannot swing. But a car park that is
    nearest for most stops loses to the streets round it, if those also reach the others.
    """
    pieces = streets.pieces()
    is_inside = pieces >= 0
    if not is_inside.any():
        raise InputError("its streets are all one-way, and no round trip can be made on them")
    km = np.bincount(pieces[is_inside], streets.km.min(axis=1)[is_inside])
    # Rounded, so that the last digit of a measured length cannot decide.
    by_length = np.unique(pieces[is_inside])
    by_length = by_length[np.argsort(-km[by_length].astype(np.float32), kind="stable")]
    votes = np.bincount(pieces[nearest.edges] + 1, minlength=len(km) + 1)[1:][by_length]
    if votes[0] == len(degrees):
        return nearest

    is_tried = np.arange(len(votes)) < LONGEST
    favourites = np.argsort(-votes, kind="stable")[:NEAREST]
    is_tried[favourites] |= votes[favourites] > 0
    tried = [Segments(streets.shapes, pieces == one).snap(degrees) for one in by_length[is_tried]]
    means = np.exp([np.log(snaps.away + EASY_WALK).mean() for snaps in tried])
    return tried[np.argmax(means <= LEEWAY * means.min())]
