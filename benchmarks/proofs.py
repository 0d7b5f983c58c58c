"""Proving tours optimal, beside CP-SAT. Prints the tables of docs/benchmarks.md.

ICOSIAN_DATA names the folder of real inputs. Run nothing else meanwhile.
"""

import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import harness
import numpy as np
from tsplib import THREADS, Instance, named, sized

import icosian

Table = Iterator[Sequence[object]]


class Proved(NamedTuple):
    tour: icosian.Tour
    checking: float  # seconds
    kilobytes: float

    @property
    def is_optimal(self) -> bool:
        return self.tour.status == "optimal"


def prove(instance: Instance, seconds: float, seed: int) -> Proved:
    tour, path = instance.solve(seconds, seed, proof=True), harness.scratch() / "proof"
    tour.save_proof(path)
    _, checking = harness.timed(
        lambda: icosian.check(instance.places, tour, proof=path, strict=True), runs=1
    )
    return Proved(tour, checking, path.stat().st_size / 1000)


def peer(instance: Instance, seconds: float) -> dict[str, Any]:
    np.save(path := harness.scratch() / "costs.npy", instance.matrix())
    script = Path(__file__).with_name("cp_sat.py")
    return harness.run_measured([sys.executable, script, path, seconds, THREADS]).answer


def small(data: Path, seeds: int) -> Table:
    """Up to 200 places, in 10 s."""
    yield "", "Runs", "Proved", "Under 1 s", "Median, s", "Slowest proof, s"
    instances = list(sized(data, 0, 200))
    runs = [prove(instance, 10, seed) for instance in instances for seed in range(seeds)]
    ours = [(run.is_optimal, run.tour.seconds) for run in runs]
    answers = [peer(instance, 10) for instance in instances]
    theirs = [(answer["proved"], answer["seconds"]) for answer in answers]
    for name, results in (("icosian", ours), ("CP-SAT", theirs)):
        proofs = [seconds for is_proved, seconds in results if is_proved]
        middle = median(seconds for _, seconds in results)
        quick = sum(seconds < 1 for seconds in proofs)
        yield name, len(results), len(proofs), quick, f"{middle:.2f}", f"{max(proofs):.2f}"
    checks = [run.checking for run in runs]
    quick = sum(seconds < 1 for seconds in checks)
    yield "icosian check", len(runs), "", quick, f"{median(checks):.3f}", f"{max(checks):.2f}"
    print("\nChecks that took longer than solving:", sum(r.checking > r.tour.seconds for r in runs))


def medium(data: Path, seeds: int) -> Table:
    """201 to 500 places in 60 s, and two larger ones in 120 s, from one seed."""
    yield "Instance", "icosian", "Check, s", "Proof, kB", "CP-SAT"
    for instance in [*sized(data, 201, 500), *named(data, "rat783", "pr1002")]:
        is_large = len(instance.places) > 500
        ours = prove(instance, 120 if is_large else 60, 0)
        theirs = "not run" if is_large else outcome(instance, **peer(instance, 60))
        mine = outcome(instance, ours.is_optimal, ours.tour.seconds, ours.tour.bound)
        yield instance.name, mine, f"{ours.checking:.2f}", f"{ours.kilobytes:,.0f}", theirs


def outcome(instance: Instance, proved: bool, seconds: float, bound: float) -> str:
    return f"{seconds:.2f} s" if proved else f"bound {instance.percent(bound):.2f}% below"


def large(data: Path, seeds: int) -> Table:
    """Bounds in 60 s, from one seed, in percent below the optimum."""
    yield "Instance", "Bound", "Status", "Seconds", "Check, s", "Proof, kB"
    for instance in named(data, "pr2392", "pcb3038", "fnl4461"):
        tour, checking, kilobytes = prove(instance, 60, 0)
        figures = f"{tour.seconds:.1f}", f"{checking:.2f}", f"{kilobytes:,.0f}"
        yield instance.name, f"{instance.percent(tour.bound):.3f}", tour.status, *figures


def checks(data: Path, seeds: int) -> Table:
    """Checking a large proof from its file, with the tour, in seconds. Solves have one seed."""
    yield "Places", "Solved for, s", "Gap, %", "Saving, s", "Proof, MB", "Check, s"
    rng, path = np.random.default_rng(0), harness.scratch() / "proof"
    cases = {one.name: one.places for one in named(data, "usa13509")}
    for count in (10**5, 10**6):
        cases[f"{count:,} on a plane"] = icosian.Places.from_xy(rng.random((count, 2)))
    cases["100,000 on the Earth"] = icosian.Places.from_latlon(rng.uniform(-80, 80, (10**5, 2)))
    for name, places in cases.items():
        seconds = 60 if len(places) > 10**5 else 10
        tour = icosian.shortest_tour(places, proof=True, time_limit=seconds, threads=THREADS)
        saving = harness.timed(tour.save_proof, path, runs=1)[1]
        check = partial(icosian.check, places, tour.to_dict(), proof=path, strict=True)
        checking, size = harness.timed(check, runs=seeds)[1], path.stat().st_size / 1e6
        figures = 100 * tour.gap, saving, size, checking
        yield name, seconds, *(f"{figure:.2f}" for figure in figures)


if __name__ == "__main__":
    harness.main(__doc__, [small, medium, large, checks])
