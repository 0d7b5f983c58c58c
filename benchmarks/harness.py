"""What the benchmark scripts share: timing, building a peer, and printing tables."""

import argparse
import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

COMMAND = Path(sys.executable).with_name("icosian")

# A child's peak memory starts from its parent's size, so a small process starts it.
_MEASURE = """
import resource, subprocess, sys
status = subprocess.run(sys.argv[1:]).returncode
print(status, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""

Part = Callable[[Path, int], Iterator[Sequence[object]]]


class Run(NamedTuple):
    answer: dict[str, Any]
    seconds: float
    megabytes: float


def run_measured(command: Sequence[object], allowed: Sequence[int] = (0, 1, 3)) -> Run:
    """Run a command that prints one line of JSON, or nothing, and ends with an allowed status."""
    started = time.perf_counter()
    printed = subprocess.check_output([sys.executable, "-c", _MEASURE, *map(str, command)])
    seconds = time.perf_counter() - started
    *answer, last = printed.splitlines()
    status, kilobytes = last.split()  # in bytes on macOS
    if int(status) not in allowed:
        sys.exit(f"{command[0]} ended with status {int(status)}")
    return Run(json.loads(answer[0]) if answer else {}, seconds, int(kilobytes) / 1000)


def timed(function: Callable[..., Any], *arguments: Any, runs: int) -> tuple[Any, float]:
    """The result, and the median of the seconds."""
    seconds = []
    for _ in range(runs):
        started = time.perf_counter()
        result = function(*arguments)
        seconds.append(time.perf_counter() - started)
    return result, median(seconds)


@cache
def _scratch_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()


def scratch() -> Path:
    """A folder that lasts until the script ends."""
    return Path(_scratch_folder().name)


def compiled(source: Path) -> Path:
    program = scratch() / source.stem
    subprocess.run(["g++", "-O3", "-w", "-o", program, source], check=True)
    return program


def main(description: str, parts: Sequence[Part]) -> None:
    """Each part yields a table's header and then its rows."""
    named = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--only", choices=named, action="append")
    parser.add_argument("--runs", type=int, default=3, help="repeats, or seeds")
    arguments = parser.parse_args()
    if "ICOSIAN_DATA" not in os.environ:
        parser.error("set ICOSIAN_DATA to the folder of real inputs")
    # An installed package has its bytecode. A clone may not, and would compile itself in each run.
    compileall.compile_dir(str(files("icosian")), quiet=1)
    for name in arguments.only or named:
        print(f"\n{named[name].__doc__}\n", flush=True)
        rows = named[name](Path(os.environ["ICOSIAN_DATA"]).resolve(), arguments.runs)
        for number, row in enumerate(rows):
            print("|", " | ".join(map(str, row)), "|", flush=True)
            if number == 0:
                print("|---" * len(row) + "|")
