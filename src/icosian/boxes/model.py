"""`Scene`: the points that boxes must hold, and those that they must not."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, timedelta
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from icosian.core.arrays import Flags, Floats, Indices, Integers, as_floats, first
from icosian.core.errors import InputError, excerpt
from icosian.core.problem import Frozen
from icosian.core.wording import some_of

FREE, WANTED, FORBIDDEN = 0, 1, 2
MOST_CELLS, MOST_COLUMNS = 2**26, 1000

Grid = NDArray[np.uint8]


class Source(NamedTuple):
    """What a scene knows of where it came from."""

    options: Mapping[str, Any] = {}
    lines: Sequence[int] | None = None  # of each point
    target: str | None = None  # in a table: what makes a row wanted, as "label = value"
    warnings: tuple[str, ...] = ()


class Scene(Frozen):
    """Wanted and forbidden points: two arrays, lists or data frames with a row for each point.

    Immutable and picklable. `columns`, `wanted` and `forbidden` are public, and the other
    attributes are not. Points count from 0 in the order given, wanted ones first; in a table by
    row; and in a grid cell by cell, row after row.

    >>> Scene([(0, 0), (2, 2)], [(1, 1)])
    <Scene: 2 wanted and 1 forbidden, in x and y>
    """

    columns: tuple[str, ...]
    _grid: Grid | None  # A grid has none of the next three.
    _values: tuple[Floats, ...]  # the different ones of each column, in order
    _ranks: Indices  # of each point among those
    _is_wanted: Flags
    _counts: tuple[int, int]  # wanted and forbidden
    _clash: tuple[int, int] | None = None  # a wanted and a forbidden point at one position
    _digest: str
    _source: Source

    def __init__(
        self, wanted: ArrayLike, forbidden: ArrayLike, *, columns: Iterable[str] | None = None
    ) -> None:
        if columns is None and hasattr(wanted, "columns"):
            columns = list(map(str, wanted.columns))
        names = None if columns is None else tuple(listed(columns))
        good = point_rows(wanted, "the wanted points", names)
        bad = point_rows(forbidden, "the forbidden points", names)
        if len(good) and len(bad) and good.shape[1] != bad.shape[1]:
            widths = f"{good.shape[1]} coordinates, and forbidden ones {bad.shape[1]}"
            raise InputError(f"wanted points have {widths}")
        points = np.vstack([part for part in (good, bad) if len(part)] or [good])
        self._set_points(points, np.arange(len(points)) < len(good), names, Source())

    @classmethod
    def from_table(
        cls,
        table: Any,
        *,
        label: str | None = None,
        want: object = None,
        columns: Iterable[str] | None = None,
    ) -> "Scene":
        """From a data frame, or a mapping of headings to columns. The answer then has rules.

        Rows whose `label` is `want` are wanted. What is not given is found as in a file.
        """
        from icosian.boxes.read.frame import read_frame

        return read_frame(table, label, want, None if columns is None else listed(columns))

    @classmethod
    def from_mask(cls, mask: ArrayLike) -> Self:
        """From rows of cells that are wanted (true, or not 0) or forbidden."""
        cells = _cells(mask, "the mask")
        return cls._of_grid(FORBIDDEN - (cells != 0).view(np.uint8), Source())

    @classmethod
    def from_grid(cls, grid: ArrayLike) -> Self:
        """From rows of cells that are free (0), wanted (1) or forbidden (2)."""
        cells = _cells(grid, "the grid")
        if at := first(~np.isin(cells, (FREE, WANTED, FORBIDDEN))):
            raise InputError(f"a cell is 0, 1 or 2, not {cells[at]}", row=at[0])
        return cls._of_grid(cells.astype(np.uint8), Source())

    @classmethod
    def _of_grid(cls, grid: Grid, source: Source) -> Self:
        scene, grid = cls.__new__(cls), np.ascontiguousarray(grid)
        counts = tuple(int(np.count_nonzero(grid == kind)) for kind in (WANTED, FORBIDDEN))
        state = {"columns": ("x", "y"), "_grid": grid, "_counts": counts, "_source": source}
        scene.__setstate__(state | {"_digest": _digest(f"grid {grid.shape}", grid)})
        return scene

    @classmethod
    def _of_points(
        cls, points: Floats, is_wanted: Flags, columns: tuple[str, ...], source: Source
    ) -> Self:
        scene = cls.__new__(cls)
        scene._set_points(points, is_wanted, columns, source)
        return scene

    def _set_points(
        self, points: Floats, is_wanted: Flags, columns: tuple[str, ...] | None, source: Source
    ) -> None:
        axes = points.shape[1]
        if not 0 < axes <= MOST_COLUMNS:
            raise InputError(f"a point has 1 to {MOST_COLUMNS:,} coordinates, not {axes:,}")
        if columns is None:
            columns = tuple("xyz"[:axes] if axes <= 3 else (f"x{axis}" for axis in range(axes)))
        if len(set(columns)) != axes or not all(isinstance(one, str) for one in columns):
            raise InputError(f"the {axes} columns need different names, not {some_of(columns)}")
        if at := first(~np.isfinite(points)):
            cause = f"{excerpt(columns[at[1]])} is {points[at]}, not a finite number"
            raise InputError(cause, row=at[0])
        values, ranks = ranked(points)
        self.__setstate__(
            {
                "columns": columns,
                "_grid": None,
                "_values": values,
                "_ranks": ranks,
                "_is_wanted": is_wanted,
                "_counts": (int(is_wanted.sum()), int((~is_wanted).sum())),
                "_clash": _clash(ranks, is_wanted),
                "_digest": _digest(f"points {points.shape}", points.astype("<f8"), is_wanted),
                "_source": source,
            }
        )

    @property
    def wanted(self) -> Floats:
        """A row for each point. In a grid, x is the column and y the row."""
        return self._points(WANTED)

    @property
    def forbidden(self) -> Floats:
        return self._points(FORBIDDEN)

    def _points(self, kind: int) -> Floats:
        if self._grid is not None:
            return cells_of(self._grid == kind).astype(np.float64)
        return unranked(self, self._ranks[self._is_wanted == (kind == WANTED)])

    def __repr__(self) -> str:
        counts = "{:,} wanted and {:,} forbidden".format(*self._counts)
        return f"<Scene: {counts}, in {some_of(self.columns, most=4)}>"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Scene):
            return NotImplemented
        return (self._digest, self.columns) == (other._digest, other.columns)

    def __hash__(self) -> int:
        return hash(self._digest)


def listed(columns: Iterable[str]) -> list[str]:
    """One string is one heading."""
    return [columns] if isinstance(columns, str) else list(columns)


def by_name(points: Any, columns: tuple[str, ...], what: str) -> list[Any]:
    """The keys of a data frame, a series or a mapping that stand for these columns."""
    keys = {str(key): key for key in points.keys()}  # noqa: SIM118 (a series yields its values)
    if missing := [name for name in columns if name not in keys]:
        raise InputError(f"{what} have no column called {excerpt(missing[0])}")
    return [keys[name] for name in columns]


def point_rows(points: Any, what: str, columns: tuple[str, ...] | None) -> Floats:
    """A flat list has a number for each point. A data frame gives the columns of these names."""
    if columns is not None and hasattr(points, "columns"):
        points = points[by_name(points, columns, what)]
    if _has_times(points):
        raise InputError(f"{what} must be numbers, not dates or durations: give days or seconds")
    rows = as_floats(points, what)
    if rows.ndim not in (1, 2):
        raise InputError(f"{what} must have a row for each point, not the shape {rows.shape}")
    if (is_large := np.isfinite(rows) & (np.abs(rows) >= 2**53)).any():
        given = np.asarray(points, dtype=object)[is_large].tolist()
        if any(isinstance(one, int | np.integer) and int(one) != float(one) for one in given):
            raise InputError(f"in {what}, a whole number beyond 2**53 cannot be held exactly")
    if rows.shape == (0,):
        return rows.reshape(0, len(columns or "xy"))
    return rows[:, None] if rows.ndim == 1 else rows


def ranked(points: Floats) -> tuple[tuple[Floats, ...], Indices]:
    """The different values of each column, and where each point's are among them."""
    values, ranks = zip(*(np.unique(one, return_inverse=True) for one in points.T), strict=True)
    return values, np.column_stack(ranks).astype(np.int32)


def unranked(scene: Scene, ranks: Indices) -> Floats:
    """Points or boxes in the input's own numbers."""
    if scene._grid is not None:
        return ranks.astype(np.float64)
    axes = len(scene.columns)
    return np.column_stack([scene._values[at % axes][one] for at, one in enumerate(ranks.T)])


def ranked_boxes(values: Sequence[Floats], boxes: Floats) -> Indices:
    """Boxes that hold the same of the points with these values."""
    lows, highs = np.split(boxes.T, 2)
    sides = [np.searchsorted(*pair) for pair in zip(values, lows, strict=True)]
    sides += [np.searchsorted(*pair, "right") - 1 for pair in zip(values, highs, strict=True)]
    return np.column_stack(sides).astype(np.int32)


def ranked_points(scene: Scene) -> tuple[Indices, Indices]:
    """The wanted points, and the forbidden ones: of a grid, only those beside other cells."""
    if scene._grid is None:
        return scene._ranks[scene._is_wanted], scene._ranks[~scene._is_wanted]
    clear = np.pad(scene._grid != FORBIDDEN, 1)
    is_beside = clear[:-2, 1:-1] | clear[2:, 1:-1] | clear[1:-1, :-2] | clear[1:-1, 2:]
    return cells_of(scene._grid == WANTED), cells_of(is_beside & ~clear[1:-1, 1:-1])


def is_mask(scene: Scene) -> bool:
    return scene._grid is not None and sum(scene._counts) == scene._grid.size


def wanted_indices(scene: Scene) -> Integers:
    return np.flatnonzero(scene._is_wanted if scene._grid is None else scene._grid == WANTED)


def point_name(scene: Scene, index: int) -> str:
    if scene._grid is not None:
        return "the cell {1},{0}".format(*divmod(index, scene._grid.shape[1]))
    if scene._source.lines is not None:
        return f"the point on line {scene._source.lines[index]}"
    return f"point {index} (counting from 0)"


def check_size(width: int, height: int) -> None:
    if width * height > MOST_CELLS:
        raise InputError(f"{width:,} by {height:,} cells are more than the limit of {MOST_CELLS:,}")


def _has_times(points: Any) -> bool:
    """NumPy would take them as counts of some unit, and a missing one as a huge number."""
    try:
        array = np.asarray(points)
    except (TypeError, ValueError):
        return False  # `as_floats` gives the cause.
    times = (np.datetime64, np.timedelta64, date, timedelta)
    if array.dtype.kind == "O":
        return any(isinstance(one, times) for one in array.flat)
    return array.dtype.kind in "Mm"


def _clash(ranks: Indices, is_wanted: Flags) -> tuple[int, int] | None:
    places = np.zeros(len(ranks), dtype=np.int64)
    for column in ranks.T:
        known, places = np.unique(places * len(ranks) + column, return_inverse=True)
        if len(known) == len(ranks):
            return None
    if not (at := first(is_wanted & np.isin(places, places[~is_wanted]))):
        return None
    return at[0], int(np.argmax(~is_wanted & (places == places[at])))


def _cells(grid: ArrayLike, what: str) -> NDArray[Any]:
    is_plain = type(grid) is np.ndarray and grid.dtype.kind in "biu"
    cells = np.asarray(grid) if is_plain else as_floats(grid, what)
    if cells.ndim != 2 or not cells.size:
        raise InputError(f"{what} must have rows and columns, not the shape {cells.shape}")
    check_size(*cells.shape[::-1])
    if at := first(np.isnan(cells)):
        raise InputError("a cell is missing", row=at[0])
    return cells


def cells_of(flags: Flags) -> Indices:
    """x and y of those that are true, row by row."""
    places, width = np.flatnonzero(flags).astype(np.int32), flags.shape[1]
    rows = places // width
    return np.column_stack([places - rows * width, rows])


def _digest(kind: str, *arrays: NDArray[Any]) -> str:
    digest = hashlib.sha256(kind.encode())
    for array in arrays:
        digest.update(array.tobytes())
    return f"sha256:{digest.hexdigest()}"
