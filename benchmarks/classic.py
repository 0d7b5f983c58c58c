"""Wall time of `icosian classic`, start-up included, on the slowest inputs of the largest size."""

import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

COMMAND = Path(sys.executable).with_name("icosian")
INPUTS, REPEATS = 8, 5


def domino(rng: random.Random) -> list[str]:
    pieces = [f"{a} {b}" for a, b in pairwise(rng.choices(range(7), k=101))]
    return ["100", *rng.sample(pieces, 100)]


def travel(rng: random.Random) -> list[str]:
    return ["6371", *(f"{rng.randint(-90, 90)} {rng.randint(-180, 180)}" for _ in range(10))]


def hexagons(rng: random.Random) -> list[str]:
    return ["".join(rng.sample("123456", 6)) for _ in range(7)]


def topcraft(rng: random.Random) -> list[str]:
    cells = rng.sample(("1" * 20 + "2" * rng.randint(3, 30)).ljust(100, "."), 100)
    return ["".join(cells[start : start + 10]) for start in range(0, 100, 10)]


def seconds(problem: str, lines: list[str]) -> float:
    started = time.perf_counter()
    text = "\n".join(lines).encode()
    subprocess.run([COMMAND, "classic", problem], input=text, capture_output=True, check=True)
    return time.perf_counter() - started


def slowest(generate: Callable[[random.Random], list[str]]) -> float:
    inputs = [generate(random.Random(seed)) for seed in range(INPUTS)]
    return max(
        statistics.median(seconds(generate.__name__, lines) for _ in range(REPEATS))
        for lines in inputs
    )


if __name__ == "__main__":
    print("| Problem | Seconds |\n|---|---|")
    for generator in (domino, travel, hexagons, topcraft):
        print(f"| {generator.__name__} | {slowest(generator):.2f} |", flush=True)
