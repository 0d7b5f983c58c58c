"""Tour quality, bounds, time and memory, beside fast-tsp. Prints the tables of docs/benchmarks.md.

ICOSIAN_DATA names the folder of real inputs. Run nothing else meanwhile.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import fast_tsp
import numpy as np

import icosian
from icosian.tours.metrics import Metric, distances

THREADS = 2
PEERS_LARGEST_COST = 65_535  # fast-tsp takes no more, so larger costs are scaled down for it
COMMAND = Path(sys.executable).with_name("icosian")


def instances(data: Path, least: int, most: int) -> Iterator[tuple[str, icosian.Places, int]]:
    with (data / "tsplib/optima.csv").open() as file:
        for row in csv.DictReader(file):
            if least <= int(row["n"]) <= most:
                places = icosian.read_places(data / f"tsplib/{row['name']}.tsp")
                yield row["name"], places, int(row["optimum"])


def ours(places: icosian.Places, optimum: int, seconds: float, seed: int) -> icosian.Tour:
    tour = icosian.shortest_tour(places, time_limit=seconds, seed=seed, threads=THREADS)
    icosian.check(places, tour)
    if not tour.bound <= optimum <= tour.value:
        sys.exit(f"FALSE ANSWER: {tour}, but the optimum is {optimum}")
    return tour


def peer(places: icosian.Places, seconds: float) -> int:
    """The length of fast-tsp's tour. It needs a matrix, and is not charged for making that."""
    costs = places._data
    if places._metric is not Metric.MATRIX:
        rows = (np.broadcast_to(point, costs.shape) for point in costs)
        costs = np.array([distances(places._metric, row, costs, 0) for row in rows])
    costs = costs.astype(np.int64) * (1 - np.eye(len(costs), dtype=np.int64))
    fitted = np.rint(costs * min(1, PEERS_LARGEST_COST / costs.max())).astype(np.int64)
    order = fast_tsp.find_tour(fitted.tolist(), seconds, max_threads=THREADS)
    if sorted(order) != list(range(len(costs))):
        sys.exit("fast-tsp gave no tour")
    return int(costs[order, np.roll(order, -1)].sum())


def percent(value: float, optimum: int) -> float:
    return 100 * abs(value - optimum) / optimum


def small(data: Path, seeds: int) -> None:
    """Up to 200 places, in 2 s."""
    runs, peers = [], []
    for name, places, optimum in instances(data, 0, 200):
        runs += [(name, ours(places, optimum, 2, seed), optimum) for seed in range(seeds)]
        peers.append(peer(places, 2) == optimum)
    missed = [name for name, tour, optimum in runs if tour.value != optimum]
    proved = sum(tour.status == "optimal" for _, tour, _ in runs)
    print("| | Runs | Reached the optimum | Proved it |\n|---|---|---|---|")
    print(f"| icosian | {len(runs)} | {len(runs) - len(missed)} | {proved} |", *missed)
    print(f"| fast-tsp | {len(peers)} | {sum(peers)} | gives no bound |")


def medium(data: Path, seeds: int) -> None:
    """1,000 to 2,400 places, in 5 s: percent from the optimum."""
    print("| Instance | icosian | its worst seed | its bound | fast-tsp |\n|---|---|---|---|---|")
    rows = []
    for name, places, optimum in instances(data, 1000, 2400):
        tours = [ours(places, optimum, 5, seed) for seed in range(seeds)]
        gaps = [percent(tour.value, optimum) for tour in tours]
        bound = mean(percent(tour.bound, optimum) for tour in tours)
        theirs = mean(percent(peer(places, 5), optimum) for _ in range(seeds))
        rows.append([mean(gaps), max(gaps), bound, theirs])
        print(f"| {name} |", *(f"{figure:.2f} |" for figure in rows[-1]), flush=True)
    print("| mean |", *(f"{figure:.3f} |" for figure in np.mean(rows, axis=0)))


def bound(data: Path, seeds: int) -> None:
    """The bound on pr1002, in 10 s."""
    ((name, places, optimum),) = instances(data, 1002, 1002)
    lowest = min(ours(places, optimum, 10, seed).bound for seed in range(seeds))
    print(f"{name}: bound {lowest:,}, {percent(lowest, optimum):.2f}% below {optimum:,}")


def large(data: Path, seeds: int) -> None:
    """The whole command on 42,049 postal codes, with the default limit."""
    print("| Length, km | Gap to its bound | Solving, s | Command, s | Peak memory, MB |")
    print("|---|---|---|---|---|")
    for seed in range(seeds):
        started = time.perf_counter()
        command = [COMMAND, "tour", data / "places/us_zipcodes.csv", "--json", f"--seed={seed}"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            answer = json.load(process.stdout)
            kilobytes = os.wait4(process.pid, 0)[2].ru_maxrss  # in bytes on macOS
        print(
            f"| {answer['value']:,.0f} | {answer['gap']:.2%} | {answer['seconds']:.2f} "
            f"| {time.perf_counter() - started:.1f} | {kilobytes / 1000:.0f} |"
        )


if __name__ == "__main__":
    # `large` goes first, because a child's peak memory starts from this process's size.
    parts = {part.__name__: part for part in (large, small, medium, bound)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    if "ICOSIAN_DATA" not in os.environ:
        parser.error("set ICOSIAN_DATA to the folder of real inputs")
    for title in arguments.only or parts:
        print(f"\n{parts[title].__doc__}\n", flush=True)
        parts[title](Path(os.environ["ICOSIAN_DATA"]), arguments.seeds)
