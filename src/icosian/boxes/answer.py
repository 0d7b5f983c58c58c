"""`Cover`: the boxes, their rules, and the test of new points."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from icosian.boxes.engine.space.crew import Crew
from icosian.boxes.model import Scene, by_name, point_rows, ranked, ranked_boxes, unranked
from icosian.boxes.rules import Rule, as_rules, opened, plain_numbers
from icosian.core.answer import Answer
from icosian.core.arrays import Flags, Floats, Indices, first
from icosian.core.errors import InputError
from icosian.files.text import FilePath

Box = tuple[tuple[float, ...], tuple[float, ...]]

MOST_HURRIED_RULES = 2000  # After Ctrl-C, JSON does not wait for more to be made.


@dataclass(frozen=True, kw_only=True)
class Cover(Answer):
    """The answer of `fewest_boxes`. Immutable and picklable.

    `value` is the number of `boxes`. If a wanted point is also forbidden, there are none, and
    `reason` says so. `warnings` are those from reading the scene.
    """

    problem: ClassVar[str] = "boxes"

    scene: Scene = field(repr=False)
    # Arrays of 32-bit numbers, as bytes: a million boxes would take seconds to become tuples.
    _boxes: bytes = field(default=b"", repr=False)  # in ranks
    _proof: bytes = field(default=b"", repr=False)  # the pairs of `weights` or `crossings`

    @cached_property
    def boxes(self) -> tuple[Box, ...] | None:
        """The low and the high corner of each, which belong to it."""
        lists = self._box_lists()
        return None if lists is None else tuple((tuple(low), tuple(high)) for low, high in lists)

    @cached_property
    def rules(self) -> tuple[Rule, ...] | None:
        """For a table: each box as the conditions that it needs, such as ("age", ">=", 18)."""
        if self.value is None or self.scene._source.target is None:
            return None
        return as_rules(self.scene.columns, self._reach)

    def contains(self, points: ArrayLike | Mapping[str, ArrayLike]) -> Flags | bool:
        """Whether the rules of a table, or else the boxes, hold this point or each of these.

        A data frame, a mapping or a row of a data frame gives its coordinates by name.
        """
        if self.value is None:
            raise InputError(f"there is no cover to test points with: {self.reason}")
        columns = self.scene.columns
        if _is_named(points, columns):
            named: Any = points
            parts = [named[key] for key in by_name(named, columns, "the points")]
            is_single = all(np.ndim(part) == 0 for part in parts)
            rows = point_rows(parts, "the points", None).T
        else:
            is_number = np.isscalar(points)
            rows = point_rows([points] if is_number else points, "the points", columns)
            is_flat = len(rows) > 0 and np.asarray(points).ndim == 1
            is_single = is_number or (is_flat and len(columns) > 1)
            rows = rows.T if is_single else rows
        if rows.shape[1] != len(columns):
            raise InputError(f"a point has {len(columns)} coordinates here, not {rows.shape[1]}")
        if at := first(np.isnan(rows)):
            raise InputError("a coordinate is missing", row=at[0])
        values, ranks = ranked(rows)
        with Crew() as crew:
            counts = crew.ask(crew.tree(ranks).overlaps, ranked_boxes(values, self._reach))[0]
        return bool(counts[0]) if is_single else counts > 0

    def to_dict(self) -> dict[str, Any]:
        """The answer as `--json` prints it."""
        proof = np.frombuffer(self._proof, dtype=np.int32).reshape(-1, 2).tolist()
        is_hurried = self.stopped == "interrupt" and len(self._ranks) > MOST_HURRIED_RULES
        rules = None if is_hurried else self.rules
        return super().to_dict() | {
            "columns": list(self.scene.columns),
            "boxes": self._box_lists(),
            "rules": None if rules is None else [list(map(list, one)) for one in rules],
            "crossings" if self.options["disjoint"] else "weights": proof,
        }

    def save(self, path: FilePath) -> None:
        """Write a .csv, .geojson, .json, .png, .svg or .txt file, whole or not at all."""
        from icosian.boxes.write import save

        save(self, path)

    def _repr_png_(self) -> bytes | None:
        """The picture that Jupyter shows, if there is a solution."""
        from icosian.boxes.write import can_be_drawn
        from icosian.boxes.write.draw import picture

        return (
            picture(self, ".png") if self.value is not None and can_be_drawn(self.scene) else None
        )

    @property
    def _ranks(self) -> Indices:
        return np.frombuffer(self._boxes, dtype=np.int32).reshape(-1, 2 * len(self.scene.columns))

    @cached_property
    def _reach(self) -> Floats:
        is_table = self.scene._source.target is not None
        return (opened if is_table else unranked)(self.scene, self._ranks)

    def _box_lists(self, most: int | None = None) -> list[list[list[float]]] | None:
        if self.value is None:
            return None
        ranks = self._ranks[:most]
        shape = (len(ranks), 2, len(self.scene.columns))
        if self.scene._grid is not None:
            cells: Any = ranks.reshape(shape)
            return list(cells.tolist())
        return plain_numbers(unranked(self.scene, ranks).reshape(shape))


def _is_named(points: Any, columns: tuple[str, ...]) -> bool:
    """Whether this is a mapping, or a series that is a row of a data frame and not a list."""
    if hasattr(points, "columns") or not hasattr(points, "keys"):
        return False
    keys = list(points.keys())
    if isinstance(points, Mapping) or set(columns) <= set(map(str, keys)):
        return True
    return len(columns) > 1 and any(isinstance(key, str) for key in keys)
