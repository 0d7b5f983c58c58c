"""What splitting into jobs costs. Prints the tables of docs/benchmarks.md."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from harness import COMMAND, main, run_measured, scratch, timed


def count(data: Path, runs: int) -> Iterator[list[object]]:
    """The whole command on a count, in seconds."""
    yield ["Puzzle", "Count", "On threads", "In jobs"]
    for name, rules in {"macmahon24": ["--rim=0", "--board=6x4"], "owen_7x7": []}.items():
        command = [COMMAND, "tiles", data / f"tiles/{name}.txt", *rules, "--count", "--json"]
        plain, jobs = map(run_measured, [command, [*command, "--checkpoint", scratch() / name]])
        if plain.answer["count"] != jobs.answer["count"]:
            sys.exit(f"{name}: the counts differ")
        yield [name, f"{jobs.answer['count']:,}", f"{plain.seconds:.1f}", f"{jobs.seconds:.1f}"]


def batch(data: Path, runs: int) -> Iterator[list[object]]:
    """100 tours of 50 places each, in seconds."""
    paths = [scratch() / f"{seed}.csv" for seed in range(100)]
    for seed, path in enumerate(paths):
        points = np.random.default_rng(seed).random((50, 2))
        np.savetxt(path, points, "%.6f", ",", header="x,y", comments="")
    run = partial(subprocess.run, check=True, stdout=subprocess.DEVNULL)
    together = timed(run, [COMMAND, "batch", "tour", *paths], runs=runs)[1]
    apart = sum(timed(run, [COMMAND, "tour", path], runs=1)[1] for path in paths)
    yield ["icosian batch", "One command each"]
    yield [f"{together:.1f}", f"{apart:.1f}"]


if __name__ == "__main__":
    main(__doc__, [count, batch])
