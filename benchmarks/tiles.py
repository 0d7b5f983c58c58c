"""Tile counts beside a row scan in C++ and miniexact. Prints the tables of docs/benchmarks.md.

ICOSIAN_DATA names the folder of real inputs, and `baselines/row_scan.cpp` lies beside that folder.
It needs g++. The parts whose names begin with `earlier` need ICOSIAN_EARLIER instead, which names
the `python` or the `icosian` command of another installation. Run nothing else meanwhile.
"""

import json
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from multiprocessing import Pool
from multiprocessing import TimeoutError as PoolTimeout
from pathlib import Path
from statistics import median

import miniexact
import numpy as np
from harness import compiled, main, run_measured, scratch, timed
from peers import EARLIER

import icosian
from icosian.core.problem import data_of

PEER_SECONDS = 60
COUNTS = {"drive_ya_nuts": 1, "circus_puzzler": 2, "one_tough_puzzle": 1, "scramble_cowboys": 1}
COUNTS |= {"scramble_insects": 1, "scramble_wizards": 1, "macmahon24": 53_312}
COUNTS |= {"owen_4x4": 9, "owen_5x5": 4, "owen_6x6": 65, "owen_7x7": 6297}
# The first framed puzzles that took the row scan 3 to 15 s. None has tiles that are alike, or the
# same after half a turn, as it would count their pictures twice.
SEEDS = (204, 248, 880, 1092, 1843, 2365, 2462, 2607)


def row_scan(program: Path, path: Path, limit: float) -> dict[str, float] | None:
    try:
        return dict(json.loads(subprocess.check_output([program, path], timeout=limit)))
    except subprocess.TimeoutExpired:
        return None


def exact_cover(puzzle: icosian.Puzzle) -> tuple[int, float]:
    """Every assignment, by Knuth's algorithm C: each edge is an item, coloured by its label."""
    data = data_of(puzzle)
    board, solver = data.board, miniexact.miniexacts_c()
    cells = [solver.primary(f"cell{cell}") for cell in range(len(puzzle))]
    tiles = [solver.primary(f"tile{tile}") for tile in range(len(puzzle))]
    pairs = [(a, int(b)) for a, row in enumerate(board.neighbours) for b in row if a < b]
    edges = {pair: solver.secondary(f"edge{pair}") for pair in pairs}
    colours = [solver.color(f"label{number}") for number in range(len(data.label_names))]
    for cell, tile, turns in np.ndindex(len(puzzle), len(puzzle), board.sides):
        shown = np.roll(data.label_numbers[tile], turns)
        sides = list(zip(board.neighbours[cell], shown, strict=True))
        if all(puzzle.rim in (None, data.label_names[label]) for b, label in sides if b < 0):
            solver.add(cells[cell])
            solver.add(tiles[tile])
            for other, label in sides:
                if other > cell:
                    solver.add(edges[cell, other], colours[label])
                elif other >= 0:
                    solver.add(edges[other, cell], colours[data.mates[label]])
            solver.add(0)
    started, found = time.perf_counter(), 0
    while solver.solve() == 10:
        found += 1
    return found, time.perf_counter() - started


def published(data: Path, runs: int) -> Iterator[list[object]]:
    """Whole counts, in seconds. The row scan reads only framed boards."""
    program = compiled(data.parent / "baselines/row_scan.cpp")
    yield ["Puzzle", "Count", "icosian", "Row scan", "miniexact"]
    for name, expected in COUNTS.items():
        path = data / f"tiles/{name}.txt"
        rules = {"rim": 0, "board": "6x4"} if name == "macmahon24" else {}
        puzzle = icosian.read_puzzle(path, **rules)
        answer, seconds = timed(icosian.count_tilings, puzzle, runs=runs if len(puzzle) < 49 else 1)
        scanned = covered = f"over {PEER_SECONDS}"
        agrees = answer.count == expected
        if not name.startswith("owen"):
            scanned = ""
        elif scan := row_scan(program, path, PEER_SECONDS):
            scanned, agrees = f"{scan['seconds']:.3f}", agrees and scan["count"] == expected
        with Pool(1) as pool:
            try:
                found, took = pool.apply_async(exact_cover, [puzzle]).get(PEER_SECONDS)
                covered, agrees = f"{took:.3f}", agrees and found == answer.count_labelled
            except PoolTimeout:
                pass
        if not agrees:
            sys.exit(f"{name}: the counts differ")
        yield [name, f"{expected:,}", f"{seconds:.3f}", scanned, covered]


def framed(seed: int, size: int = 7) -> list[tuple[int, ...]]:
    """Cut from a board with few labels along its frame, and more inside, as Eternity II is."""
    rng = np.random.default_rng(seed)
    frame, inner = rng.integers(2, 6), rng.integers(6, 9)
    across, down = (frame + 1 + rng.integers(inner, size=(size + 1, size)) for _ in range(2))
    for edges in (across, down):
        edges[:, [0, -1]] = 1 + rng.integers(frame, size=(size + 1, 2))
        edges[[0, -1]] = 0
    tiles = np.dstack([across[:-1], down[1:].T, across[1:], down[:-1].T]).reshape(-1, 4)
    least = (min(tuple(np.roll(tile, turns).tolist()) for turns in range(4)) for tile in tiles)
    return sorted(least)


def framed_file(seed: int) -> Path:
    path = scratch() / f"seed_{seed}.txt"
    np.savetxt(path, framed(seed), "%d", header="7 7", comments="")
    return path


def generated(data: Path, runs: int) -> Iterator[list[object]]:
    """Counts of generated framed 7x7 puzzles, in seconds."""
    program, ratios = compiled(data.parent / "baselines/row_scan.cpp"), []
    yield ["Seed", "Count", "icosian", "Row scan", "Times as fast"]
    for seed in SEEDS:
        path = framed_file(seed)
        if not (scan := row_scan(program, path, PEER_SECONDS)):
            sys.exit(f"seed {seed}: the row scan took over {PEER_SECONDS} s")
        answer, seconds = timed(icosian.count_tilings, icosian.read_puzzle(path), runs=runs)
        if answer.count != scan["count"]:
            sys.exit(f"seed {seed}: the row scan counts {scan['count']}, not {answer.count}")
        ratios.append(scan["seconds"] / seconds)
        yield [seed, answer.count, f"{seconds:.2f}", f"{scan['seconds']:.2f}", f"{ratios[-1]:.1f}"]
    yield ["median", "", "", "", f"{median(ratios):.1f}"]


def beside_earlier(paths: Iterable[Path], runs: int, *options: str) -> Iterator[list[object]]:
    """The two commands take turns on each puzzle. The seconds are those that they report."""
    assert EARLIER
    yield ["Puzzle", "Count", "icosian", "Earlier release", "Times as fast"]
    # With -I, the earlier release cannot import ours through PYTHONPATH.
    pythons, ratios = ([sys.executable], [Path(EARLIER).with_name("python"), "-I"]), []
    for path in paths:
        rules = ["--rim", "0", "--board", "6x4"] if path.stem == "macmahon24" else []
        command = ["-m", "icosian", "tiles", path, "--json", "--time-limit", 3600, *rules, *options]
        answers = [
            run_measured([*python, *command, "--seed", seed], allowed=[0]).answer
            for seed in range(runs)
            for python in pythons
        ]
        if len({(answer["status"], answer.get("count")) for answer in answers}) > 1:
            sys.exit(f"{path.stem}: the answers differ")
        ours, theirs = (median(one["seconds"] for one in answers[first::2]) for first in (0, 1))
        ratios.append(theirs / ours)
        found = answers[0].get("count", "")
        yield [path.stem, found, f"{ours:.3f}", f"{theirs:.3f}", f"{ratios[-1]:.1f}"]
    if len(ratios) > 1:
        yield ["median", "", "", "", f"{median(ratios):.1f}"]


def earlier_generated(data: Path, runs: int) -> Iterator[list[object]]:
    """Counts of generated framed 7x7 puzzles beside the earlier release, in seconds."""
    return beside_earlier(map(framed_file, SEEDS), runs, "--count")


def earlier_owen(data: Path, runs: int) -> Iterator[list[object]]:
    """One count of owen_7x7 beside the earlier release, in seconds."""
    return beside_earlier([data / "tiles/owen_7x7.txt"], 1, "--count")


def earlier_others(data: Path, runs: int) -> Iterator[list[object]]:
    """Counts of the other published puzzles beside the earlier release, in seconds."""
    paths = [data / f"tiles/{name}.txt" for name in COUNTS if name != "owen_7x7"]
    return beside_earlier(paths, runs, "--count")


def earlier_one(data: Path, runs: int) -> Iterator[list[object]]:
    """Finding one solution beside the earlier release, in seconds. Much of this is luck."""
    paths = [data / f"tiles/{name}.txt" for name in COUNTS]
    return beside_earlier([*paths, *map(framed_file, SEEDS)], runs)


if __name__ == "__main__":
    earlier = [earlier_generated, earlier_owen, earlier_others, earlier_one] if EARLIER else []
    main(__doc__, [published, generated, *earlier])
