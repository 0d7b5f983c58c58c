"""What a worker does with one file: read it, solve it, and put the answer into words."""

import hashlib
import inspect
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import icosian
from icosian.core.errors import InputError, excerpt, in_file
from icosian.core.wording import some_of
from icosian.files.text import read_packed

# For each problem: its reader, its usual solver, and the option that asks for another solver.
_PROBLEMS = {
    "tour": ("read_places", "shortest_tour", {}),
    "trail": ("read_network", "euler_trail", {"fewest": "fewest_trails"}),
    "route": ("read_network", "postman_route", {}),
    "tiles": ("read_puzzle", "solve_tiles", {"count": "count_tilings"}),
    "boxes": ("read_scene", "fewest_boxes", {}),
}
_NOT_IN_A_BATCH = {"progress", "proof", "initial", "executor", "checkpoint"}


class Call(NamedTuple):
    """A public function by its name, which a worker on another machine knows too."""

    name: str
    options: dict[str, Any]


class Task(NamedTuple):
    file: str
    content: bytes  # A worker may not see the file.
    calls: list[Call]  # each takes the result of the one before
    shared: dict[str, str]  # the files that a worker must have itself, with their digests


def plan_calls(problem: str, options: Mapping[str, Any]) -> list[Call]:
    """Give each option to the function that takes it."""
    if problem not in _PROBLEMS:
        raise InputError(f"{excerpt(problem)} is not among the problems {some_of(list(_PROBLEMS))}")
    reader, solver, others = _PROBLEMS[problem]
    left = dict(options)
    for option, other in others.items():
        solver = other if left.pop(option, False) else solver
    steps = [reader, *["along_roads"] * (problem == "tour" and "roads" in left), solver]
    calls = []
    for name in steps:
        taken = list(inspect.signature(getattr(icosian, name)).parameters)[1:]
        known = [key for key in taken if key in left and key not in _NOT_IN_A_BATCH]
        calls.append(Call(name, {key: left.pop(key) for key in known}))
    if left:
        names = some_of(list(map(excerpt, left)))
        raise InputError(f"this batch cannot take {names}, at least not with its other options")
    return calls


def file_digest(path: str) -> str:
    with in_file(path):
        return hashlib.sha256(read_packed(path)).hexdigest()


def run_task(task: Task) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        result: Any = Path(folder) / "input"
        result.write_bytes(task.content)
        try:
            for path, expected in task.shared.items():
                if file_digest(path) != expected:
                    raise InputError(f"the worker has another file at {path}")
            for name, options in task.calls:
                result = getattr(icosian, name)(result, **options)
        except InputError as error:
            if error.file is None or error.file.startswith(folder):
                error.file = task.file
            return {"error": str(error)}
    return dict(result.to_dict())
