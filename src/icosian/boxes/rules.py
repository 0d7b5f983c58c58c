"""A table's boxes as rules, without the conditions that exclude nothing."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from icosian.boxes.engine.space.crew import Crew
from icosian.boxes.model import Scene, unranked
from icosian.core.arrays import Flags, Floats, Indices
from icosian.core.wording import one_line

Condition = tuple[str, str, float]  # a column, ">=" or "<=", and a number
Rule = tuple[Condition, ...]
SIGNS = (">=", "<=")


def opened(scene: Scene, boxes: Indices) -> Floats:
    """Each box with an infinite side wherever that lets in no forbidden point.

    The sides that keep out the fewest points by themselves are tried first, so that few remain.
    """
    forbidden, axes = scene._ranks[~scene._is_wanted], len(scene.columns)
    # For each side: the forbidden points that it keeps out, and that a side through each would.
    kept_out = np.empty(boxes.shape, dtype=np.int32)
    depths = np.empty((2 * axes, len(forbidden)), dtype=np.min_scalar_type(len(forbidden)))
    for axis, ranks in enumerate(forbidden.T):
        counts = np.bincount(ranks, minlength=len(scene._values[axis]))
        above = len(forbidden) - counts.cumsum()
        for side, beyond in ((axis, len(forbidden) - above - counts), (axes + axis, above)):
            kept_out[:, side], depths[side] = beyond[boxes[:, side]], beyond[ranks]
    orders = np.argsort(kept_out, axis=1, kind="stable")
    if 2**axes < len(forbidden):  # With more axes, a tree cannot split them all.
        is_needed = _needed_by_tree(forbidden, boxes, orders)
    else:
        is_needed = np.zeros(boxes.shape, dtype=bool)
        for flags, limits, order in zip(is_needed, kept_out, orders, strict=True):
            flags[_needed_by_bits(depths, limits.tolist(), order.tolist())] = True
    return np.where(is_needed, unranked(scene, boxes), np.repeat([-np.inf, np.inf], axes))


def _needed_by_tree(forbidden: Indices, boxes: Indices, orders: NDArray[np.intp]) -> Flags:
    widest = np.repeat([-1, np.iinfo(np.int32).max], forbidden.shape[1])
    wide, rows = boxes.copy(), np.arange(len(boxes))
    with Crew() as crew:
        tree = crew.tree(forbidden)
        for sides in orders.T:
            wide[rows, sides] = widest[sides]
            is_needed = crew.each(tree.some_inside, wide) >= 0
            wide[rows[is_needed], sides[is_needed]] = boxes[rows[is_needed], sides[is_needed]]
    flags: Flags = wide != widest
    return flags


def _needed_by_bits(depths: NDArray[Any], limits: list[int], order: list[int]) -> list[int]:
    """The sides of one box. A set of forbidden points is a whole number, with a bit for each.

    Once the last sides in the order keep out every point, those before them need no look.
    """
    everything = (1 << depths.shape[1]) - 1
    tried, left = [], everything
    for side in reversed(order):
        if not left:
            break
        bits = np.packbits(depths[side] >= limits[side], bitorder="little")
        within = int.from_bytes(bits.tobytes(), "little")
        tried.append((side, within, left))
        left &= within
    needed, left = [], everything
    for side, within, within_later in reversed(tried):
        if left & within_later:
            needed.append(side)
            left &= within
    return needed


def as_rules(columns: tuple[str, ...], boxes: Floats) -> tuple[Rule, ...]:
    sides = boxes.reshape(len(boxes), 2, len(columns)).swapaxes(1, 2)
    places = np.nonzero(np.isfinite(sides))
    rules: list[list[Condition]] = [[] for _ in boxes]
    for box, axis, end, value in zip(
        *(one.tolist() for one in places), plain_numbers(sides[places]), strict=True
    ):
        rules[box].append((columns[axis], SIGNS[end], value))
    return tuple(map(tuple, rules))


def plain_numbers(values: Floats) -> list[Any]:
    """As nested lists, in which whole numbers are integers."""
    is_whole = (values == np.floor(values)) & (np.abs(values) < 2**53)
    numbers = values.astype(object)
    numbers[is_whole] = values[is_whole].astype(np.int64).astype(object)
    return list(numbers.tolist())


def rule_text(rule: Rule) -> str:
    """
    >>> rule_text((("age", ">=", 18), ("age", "<=", 65), ("debt", "<=", 0.5)))
    '18 <= age <= 65 and debt <= 0.5'
    """
    limits: dict[str, dict[str, float]] = {}
    for column, sign, value in rule:
        limits.setdefault(column, {})[sign] = value
    parts = []
    for column, sides in limits.items():
        name, (low, high) = one_line(column), map(sides.get, SIGNS)
        if low is None or high is None:
            parts.append(f"{name} <= {high}" if low is None else f"{name} >= {low}")
        else:
            parts.append(f"{name} = {low}" if low == high else f"{low} <= {name} <= {high}")
    return " and ".join(parts) or "always"
