"""Seeded trips of every shape, and their shortest lengths by trying every way."""

import math
from functools import cache

import numpy as np
from support import exactly, full_matrix, make, places_of

from icosian import Places
from icosian.core.problem import data_of
from icosian.places.metrics import Metric


def one_way(rng, n):
    return rng.integers(0, 100, (n, n)).astype(float)


def both_ways(rng, n):
    return (upper := np.triu(one_way(rng, n), 1)) + upper.T


def thinned(rng, costs, links):
    """With about this many links left at each place, which may or may not allow a tour."""
    kept = rng.random(costs.shape) < links / len(costs)
    if (costs == costs.T).all():
        kept = np.triu(kept) | np.triu(kept).T
    return np.where(kept, costs, np.inf)


def fixing(rng, metric, data):
    """Mostly edges that one tour can have, and now and then others."""
    n = len(data)
    order = rng.permutation(n)
    edges = np.c_[order, np.roll(order, 1)][rng.random(n) < rng.choice([0.15, 0.5, 0.95])]
    if n > 1 and rng.random() < 0.2:
        edges = np.vstack([edges, rng.permutation(n)[:2]])
    return places_of(metric, data, fixed_edges=edges if n > 1 else ())


COSTS = {
    "plane": lambda rng, n: Places.from_xy(rng.random((n, 2))),
    "space": lambda rng, n: Places.from_xy(rng.random((n, 3))),
    "grid": lambda rng, n: Places.from_xy(rng.integers(0, 3, (n, 2))),
    "globe": lambda rng, n: make("globe", n, int(rng.integers(99))),
    "rounded": lambda rng, n: make("EUC_2D with duplicates", n, int(rng.integers(99))),
    "both ways": lambda rng, n: Places.from_matrix(both_ways(rng, n)),
    "one way": lambda rng, n: Places.from_matrix(one_way(rng, n)),
    "one way, real": lambda rng, n: Places.from_matrix(rng.random((n, n)) ** 4),
    "one way, tied": lambda rng, n: Places.from_matrix(one_way(rng, n) // 40),
    "one way, huge": lambda rng, n: Places.from_matrix(one_way(rng, n) + 10**13),
    "sparse": lambda rng, n: Places.from_matrix(thinned(rng, both_ways(rng, n), 4.5)),
    "sparse, real": lambda rng, n: Places.from_matrix(thinned(rng, both_ways(rng, n) / 7, 4)),
    "sparse, free": lambda rng, n: Places.from_matrix(thinned(rng, np.zeros((n, n)), 4)),
    "sparse, one way": lambda rng, n: Places.from_matrix(thinned(rng, one_way(rng, n), 3.5)),
    "fixed": lambda rng, n: fixing(rng, Metric.EUC, rng.integers(0, 9, (n, 2)).astype(float)),
    "fixed, sparse": lambda rng, n: fixing(rng, Metric.MATRIX, thinned(rng, both_ways(rng, n), 8)),
    "fixed, real": lambda rng, n: fixing(rng, Metric.MATRIX, both_ways(rng, n) / 7),
    "fixed, one way": lambda rng, n: fixing(rng, Metric.MATRIX, one_way(rng, n)),
}
SHAPES = {
    "closed": lambda a, b: {},
    "closed from a start": lambda a, b: {"start": a},
    "open": lambda a, b: {"open": True},
    "from a start": lambda a, b: {"start": a, "open": True},
    "to an end": lambda a, b: {"end": b},
    "from start to end": lambda a, b: {"start": a, "end": b},
}


def make_trip(costs, shape, n, seed):
    rng = np.random.default_rng([seed, n])
    return COSTS[costs](rng, n), SHAPES[shape](*rng.integers(n, size=2).tolist())


def shortest_length(places, start=None, end=None, open=False):
    """Or inf. It walks every order, and shares the work on orders that end alike."""
    costs, everyone = exactly(full_matrix(places)), frozenset(range(len(places)))
    closed = not open if end is None else start == end
    fixed = set(map(tuple, data_of(places).fixed_edges.tolist()))

    def taken(a, b):
        return {(a, b), (b, a)} & fixed if data_of(places).is_symmetric else {(a, b)} & fixed

    @cache
    def rest(first, here, left, owed):
        if not left:
            if closed:
                return math.inf if owed - taken(here, first) else costs[here][first]
            return math.inf if owed or end not in (None, here) else 0
        if any(not (left | {first, here}).issuperset(edge) for edge in owed):
            return math.inf
        return min(
            costs[here][there] + rest(first, there, left - {there}, owed - taken(here, there))
            for there in left
        )

    firsts = [start or 0] if closed or start is not None else everyone
    home = None if not closed else firsts[0]
    return min(rest(home, first, everyone - {first}, frozenset(fixed)) for first in firsts)
