"""A table's boxes as rules, without the conditions that exclude nothing."""

import numpy as np

from icosian.boxes.problem import Scene, unranked
from icosian.boxes.space.crew import Crew
from icosian.core.arrays import Floats, Indices
from icosian.core.wording import one_line

Condition = tuple[str, str, float]  # a column, ">=" or "<=", and a number
Rule = tuple[Condition, ...]
SIGNS = (">=", "<=")


def opened(scene: Scene, boxes: Indices) -> Floats:
    """Each box with an infinite side wherever that lets in no forbidden point.

    The sides that keep out the fewest points by themselves are tried first, so that few remain.
    """
    forbidden, axes = scene._ranks[~scene._is_wanted], len(scene.columns)
    ordered = np.sort(forbidden.T)
    kept_out = np.column_stack(
        [np.searchsorted(ordered[axis], boxes[:, axis]) for axis in range(axes)]
        + [
            len(forbidden) - np.searchsorted(ordered[axis], boxes[:, axes + axis], "right")
            for axis in range(axes)
        ]
    )
    widest, rows = np.repeat([-1, len(scene._ranks)], axes), np.arange(len(boxes))
    wide = boxes.copy()
    with Crew() as crew:
        tree = crew.tree(forbidden)
        for sides in np.argsort(kept_out, axis=1, kind="stable").T:
            wide[rows, sides] = widest[sides]
            is_needed = crew.each(tree.some_inside, wide) >= 0
            wide[rows[is_needed], sides[is_needed]] = boxes[rows[is_needed], sides[is_needed]]
    return np.where(wide == widest, np.repeat([-np.inf, np.inf], axes), unranked(scene, boxes))


def as_rules(columns: tuple[str, ...], boxes: Floats) -> tuple[Rule, ...]:
    return tuple(
        tuple(
            (column, sign, plain_number(value))
            for column, sides in zip(columns, box, strict=True)
            for sign, value in zip(SIGNS, sides, strict=True)
            if abs(value) < np.inf
        )
        for box in boxes.reshape(len(boxes), 2, len(columns)).swapaxes(1, 2).tolist()
    )


def plain_number(value: float) -> float:
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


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
