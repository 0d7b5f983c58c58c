"""`fewest_boxes`"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from icosian.boxes.answer import Cover
from icosian.boxes.engine.disjoint.partition import partition
from icosian.boxes.engine.grids import stacked_runs
from icosian.boxes.engine.overlapping import cover_overlapping
from icosian.boxes.engine.record import Record
from icosian.boxes.engine.space.crew import Crew, Spent
from icosian.boxes.model import WANTED, CoverData, SceneData
from icosian.boxes.problem import Scene
from icosian.core.answer import Status
from icosian.core.arrays import Indices
from icosian.core.errors import InputError
from icosian.core.limits import Budget
from icosian.core.problem import data_of
from icosian.core.solver import Interrupted, Progress, supervise


def fewest_boxes(
    scene: Scene,
    *,
    disjoint: bool = False,
    time_limit: float | None = None,
    work_limit: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Callable[[Progress], object] | None = None,
) -> Cover:
    """The fewest boxes that hold every wanted point and no forbidden one.

    It returns once that is proved, or after `time_limit` seconds: 10, unless there is a
    `work_limit`. With `disjoint`, boxes on a mask do not overlap; that method runs to its end.

    >>> plus = Scene.from_mask([[0, 1, 0], [1, 1, 1], [0, 1, 0]])
    >>> fewest_boxes(plus).boxes
    (((1, 0), (1, 2)), ((0, 1), (2, 1)))
    >>> fewest_boxes(plus, disjoint=True).value
    3
    """
    budget = Budget(
        time_limit=time_limit,
        work_limit=work_limit,
        seed=seed,
        threads=threads,
        runs_to_end=disjoint,
    )
    if not isinstance(scene, Scene):
        kind = type(scene).__name__
        raise InputError(f"expected a Scene, not {kind}: make one with Scene or read_scene")
    data = data_of(scene)
    if disjoint:
        _require_mask(data)

    def answer(**found: Any) -> Cover:
        options = {**data.options, "disjoint": bool(disjoint)}
        found |= {"unit": None, "input": data.digest, "options": options, "scene": scene}
        return Cover(seconds=budget.clock.seconds, warnings=data.warnings, **found)

    if (clash := data.clash) is not None:
        wanted, forbidden = (data.point_name(index) for index in clash)
        return answer(
            status=Status.INFEASIBLE,
            value=None,
            bound=None,
            stopped="done",
            reason=f"{wanted} is wanted and {forbidden} is forbidden, but they have one position",
            witness={"kind": "clash", "wanted": clash[0], "forbidden": clash[1]},
        )
    record: Record | None = None
    packed: dict[str, bytes] = {}

    def solve() -> None:
        nonlocal record
        # Sorting it now leaves little to do once time is up.
        record = Record(_in_order(data, _plain_cover(data)))
        with Crew(budget) as crew, suppress(Spent):
            if not record.is_proved:
                (partition if disjoint else cover_overlapping)(data, record, crew)
        packed["boxes"] = _in_order(data, record.boxes).tobytes()
        packed["proof"] = _proof(data, record).astype(np.int32).tobytes()

    def report() -> None:
        if progress is not None and record is not None:
            progress(Progress(budget.clock.seconds, len(record.boxes), record.bound))

    is_interrupted = supervise(solve, report=report, halt=budget.clock.halt)
    assert record is not None
    limit = "work" if budget.steps_left <= 0 else "time"
    cover = answer(
        status=Status.OPTIMAL if record.is_proved else Status.FEASIBLE,
        value=len(record.boxes),
        bound=record.bound,
        stopped="interrupt" if is_interrupted else "done" if record.is_proved else limit,
        _data=CoverData(**packed),
    )
    if is_interrupted:
        raise Interrupted(cover)
    report()
    return cover


def _require_mask(scene: SceneData) -> None:
    if scene.grid is None:
        what = "the space between points is free"
    elif not scene.is_mask and scene.wanted_count:
        free = scene.grid.size - scene.wanted_count - scene.forbidden_count
        what = f"this grid has free cells ({free:,})"
    else:
        return
    raise InputError(
        f"boxes that do not overlap need a mask, with every cell wanted or forbidden, and {what}. "
        "With free cells the problem is NP-hard, and the exact method does not apply"
    )


def _plain_cover(scene: SceneData) -> Indices:
    """One that is at hand however short the time."""
    if scene.grid is not None:
        return stacked_runs(scene.grid == WANTED)
    return np.tile(scene.ranks[scene.is_wanted], 2)


def _in_order(scene: SceneData, boxes: Indices) -> Indices:
    """By the low corner: in a grid, row by row."""
    major, minor = (0, min(1, len(scene.columns) - 1)) if scene.grid is None else (1, 0)
    keys = (boxes[:, major].astype(np.int64) << 32) + boxes[:, minor]
    if (keys[:-1] <= keys[1:]).all():
        return boxes
    return boxes.take(np.argsort(keys, kind="stable"), axis=0)


def _proof(scene: SceneData, record: Record) -> Indices:
    if record.crossings is not None:
        return record.crossings
    if not len(record.points):
        return record.points
    return np.column_stack([scene.wanted_indices()[record.points], record.weights])
