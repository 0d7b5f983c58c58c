"""Choosing what to branch on: how often a set of stops is entered."""

from typing import Any

import numpy as np

from icosian.core.arrays import Floats
from icosian.fleet.engine.bound.master import EntryRow

SETS=0.2
FRACTIONAL = 1e-4


def fractional_row(flows: Floats, proximity: Floats, sets) -> EntryRow | None:
    """A set that the mix enters a fractional number of times, with that number rounded down.

    All the stops together count the trips, and a single one says whether it is served. Two are
    entered once if a leg joins them, and else twice: so if all pairs are whole, all legs are.
    """
    size = len(flows) - 1
    visits, ties = flows.sum(axis=0)[:size], (flows + flows.T)[:size, :size]
    pairs = np.triu(visits[:, None] + visits - ties, 1)
    if _fraction(trips := flows[size].sum()) > 0.05:
        return EntryRow(tuple(range(size)), int(trips))
    if _fraction(visits).max() > FRACTIONAL:
        return EntryRow((int(_fraction(visits).argmax()),), 0)
    if _fraction(pairs).max() <= FRACTIONAL:
        return None
    if SETS:
        apart = np.minimum(proximity, proximity.T).clip(max=1e100)
        # How far each set is from the other stops.
        ranked = apart[sets.order[:, :, None], sets.order[:, None, :]]
        nearest = np.minimum.accumulate(ranked, axis=1)
        isolation = np.where(np.triu(np.ones(ranked.shape[1:], dtype=bool), 1), nearest, np.inf).min(axis=2)
        isolation[:, -1] = 0
        scores = _fraction(sets.entries) * (isolation + SETS * apart[ties > 0].mean())
        scores[:, 0] = 0
        seed, last = np.unravel_index(scores.argmax(), scores.shape)
        if _fraction(sets.entries[seed, last]) > 0.1:
            return EntryRow(tuple(sorted(sets.order[seed, :last + 1].tolist())), int(sets.entries[seed, last]))
    # A long leg that is half used moves the bound most.
    lengths = np.where(ties > 0, np.minimum(proximity, proximity.T), 0)
    weights = 1 + lengths / (lengths[ties > 0].mean() or 1)
    scores = np.where(_fraction(pairs) > FRACTIONAL, _fraction(pairs) * weights, 0)
    pair = np.unravel_index(scores.argmax(), pairs.shape)
    return EntryRow(tuple(map(int, pair)), int(pairs[pair]))


def _fraction(entries: Any) -> Any:
    return np.abs(entries - np.round(entries))
