"""Seeded scenes, and their fewest boxes by plain search."""

from functools import cache
from itertools import combinations_with_replacement, product

import numpy as np

from icosian import Scene


def tied(seed, axes, points, span):
    """Points on a small lattice, so that many share a coordinate and some a position."""
    rng = np.random.default_rng([seed, axes])
    rows, is_wanted = rng.integers(span, size=(points, axes)), rng.random((span,) * axes) < 0.55
    is_wanted = is_wanted[tuple(rows.T)]
    return Scene(rows[is_wanted] * 0.5 - 1, rows[~is_wanted] * 0.5 - 1)


def mixed(seed, count, axes=2):
    rng = np.random.default_rng(seed)
    return Scene(rng.random((count, axes)), rng.random((count, axes)))


def inside(points, box):
    return ((box[0] <= points) & (points <= box[1])).all(axis=1)


def assert_valid(scene, cover):
    """Also that each box is shrunk to its points."""
    wanted, is_covered = scene.wanted, np.zeros(len(scene.wanted), dtype=bool)
    for box in cover.boxes:
        held = inside(wanted, box)
        assert not inside(scene.forbidden, box).any()
        assert np.array_equal(box, [wanted[held].min(axis=0), wanted[held].max(axis=0)])
        is_covered |= held
    assert is_covered.all()
    assert cover.value == len(cover.boxes)


def selections(scene):
    """Each set of wanted points that a box can hold, as bits."""
    sides, wanted = [], scene.wanted
    for ours, theirs in zip(wanted.T, scene.forbidden.T, strict=True):
        points = np.append(ours, theirs)
        ranges = combinations_with_replacement(np.unique(ours), 2)
        held = (np.flatnonzero((low <= points) & (points <= high)) for low, high in ranges)
        sides.append([sum(1 << at for at in one.tolist()) for one in held])
    found = {-1}
    for side in sides:
        found = {one & other for one, other in product(found, side)}
    return {bits for bits in found if 0 < bits < 1 << len(wanted)}


def largest(sets):
    return {one for one in sets if not any(one != other == one | other for other in sets)}


def fewest(sets, count, *, disjoint=False):
    @cache
    def rest(left):
        if not left:
            return 0
        fitting = (one for one in sets if one & left & -left and not (disjoint and one & ~left))
        return 1 + min(rest(left & ~one) for one in fitting)

    return rest((1 << count) - 1)


def brute_force(scene, *, disjoint=False):
    sets = selections(scene)
    return fewest(sets if disjoint else largest(sets), len(scene.wanted), disjoint=disjoint)
