"""The best trips for a few required edges, by dynamic programming over their subsets."""

import numpy as np

from icosian.core.arrays import Floats, Integers
from icosian.routes.engine.split.region import TripRegion
from icosian.routes.model.split import Split

MOST_TASKS, MOST_MODES = 12, 120


def best_trips(region: TripRegion, split: Split) -> list[list[int]] | None:
    """The modes of each trip, or None if no trips keep to the limits. Ties go to even trips."""
    count, limits = len(region), split.limits
    owners = np.repeat(np.arange(count), np.diff(region.first_modes))
    walked = _shortest_walks(region, owners)
    lengths = (walked + region.table[region.ends, region.sink]).min(axis=1)
    loads = (np.arange(2**count)[:, None] >> np.arange(count) & 1) @ region.demands
    lengths[(lengths > min(split.longest, region.endless)) | (loads > split.heaviest)] = np.inf

    # Each set, with each part of it that has its lowest task.
    sets, parts = np.zeros((2, 1), dtype=np.int64)
    for bit in 1 << np.arange(count):
        sets, parts = np.r_[sets, sets | bit, sets | bit], np.r_[parts, parts, parts | bit]
    is_kept = ((sets & -sets & parts) > 0) & (lengths[parts] < np.inf)
    sets, parts = sets[is_kept], parts[is_kept]

    # For each set: the value, then the total, and then the sum of squares, with one trip more.
    best, choices = np.full((3, 2**count), np.inf), []
    best[:, 0] = 0
    for _ in range(min(count, limits.vehicles or count)):
        rest, length = best[:, sets ^ parts], lengths[parts]
        tried = rest + np.array([length, length, length**2])
        if limits.is_balanced:
            tried[0] = np.maximum(rest[0], length)
        left = np.flatnonzero(rest[0] < np.inf)
        for row in range(3):
            best[row, 1:] = np.inf
            np.minimum.at(best[row], sets[left], tried[row, left])
            left = left[tried[row, left] == best[row, sets[left]]]
        choices.append(np.zeros(2**count, dtype=np.int64))
        choices[-1][sets[left]] = parts[left]
    if best[0, -1] == np.inf:
        return None
    trips, unserved = [], 2**count - 1
    while unserved:
        part = int(choices.pop()[unserved])
        trips.append(_modes_in_order(region, owners, walked, part))
        unserved ^= part
    return trips


def _shortest_walks(region: TripRegion, owners: Integers) -> Floats:
    """By set and mode: the shortest walk from the source that does the set, and that mode last."""
    links, sets = region.table[np.ix_(region.ends, region.starts)], np.arange(2 ** len(region))
    walked = np.full((len(sets), len(owners)), np.inf)
    sizes = (sets[:, None] >> np.arange(len(region)) & 1).sum(axis=1)
    for size in range(len(region)):
        layer = sets[sizes == size]
        for mode, task in enumerate(owners.tolist()):
            done = layer[layer >> task & 1 == 0]
            reached = (walked[done] + links[:, mode]).min(axis=1)
            first = region.table[region.source, region.starts[mode]]
            walked[done | 1 << task, mode] = (reached if size else first) + region.lengths[task]
    return walked


def _modes_in_order(region: TripRegion, owners: Integers, walked: Floats, part: int) -> list[int]:
    modes, node = [], region.sink
    while part:
        modes.append(int(np.argmin(walked[part] + region.table[region.ends, node])))
        node, part = region.starts[modes[-1]], part ^ 1 << int(owners[modes[-1]])
    return modes[::-1]
