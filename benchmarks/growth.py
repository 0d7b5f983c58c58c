"""Time and memory at a usual size and at ten times that. Prints a table of docs/benchmarks.md."""

import json
import resource
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import main, run_measured, scratch, timed
from inputs import CASES

import icosian

# The usual size, and for a search that would not end, its work for each item of the input.
SIZES = {
    "tour, places": (10_000, 2),
    "tour, one-way costs": (250_000, 0.1),
    "route, streets": (100_000, None),
    "route, streets, open": (100_000, None),
    "route, edges of a tree, open": (100_000, None),
    "route, streets, some one-way": (30_000, 2),
    "route, streets, some required": (30_000, 2),
    "trails, streets, some one-way": (100_000, None),
    "count, tiles": (100, None),
    "boxes, cells": (400_000, 0.1),
    "boxes, cells, disjoint": (400_000, None),
    "boxes, points": (20_000, 2),
    "boxes, rows of 10 columns": (2_000, 10),
}
STAGES = ["Reading", "Solving", "Checking", "Writing", "Drawing"]


def stages(name: str, path: str, work: str) -> None:
    """In a process of its own, for the sake of its peak memory. Imports are left out."""
    import matplotlib.figure  # noqa: F401

    case = CASES[name]
    for function in (case.reader, case.solver):
        getattr(icosian, function)
    start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    problem, reading = timed(case.read, Path(path), runs=1)
    answer, solving = timed(lambda: case.solve(problem, work_limit=json.loads(work)), runs=1)
    checking = timed(icosian.check, problem, answer, runs=1)[1]
    saving = [timed(answer.save, scratch() / f"out.{kind}", runs=1)[1] for kind in ("csv", "png")]
    print(json.dumps({"seconds": [reading, solving, checking, *saving], "start": start / 1000}))


def growth(data: Path, runs: int) -> Iterator[list[object]]:
    """Seconds at the usual size and at ten times that, and the memory that is added, in MB."""
    yield ["Problem, and what is counted", "Usual size", *STAGES, "Memory"]
    for name, (usual, work) in SIZES.items():
        figures = []
        for size in (usual, 10 * usual):
            limit = json.dumps(work and int(work * size))
            command = [sys.executable, __file__, "--stages", name, CASES[name].make(size), limit]
            run = run_measured(command)
            seconds = [f"{one:.2f}" for one in run.answer["seconds"]]
            figures.append([*seconds, f"{run.megabytes - run.answer['start']:.0f}"])
        yield [name, f"{usual:,}", *map(" → ".join, zip(*figures, strict=True))]


if __name__ == "__main__":
    if sys.argv[1:2] == ["--stages"]:
        stages(*sys.argv[2:])
    else:
        main(__doc__, [growth])
