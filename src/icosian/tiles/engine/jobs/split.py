"""Splitting a count into jobs, and running one.

The faces on the first few cells of the search are hashed, and each job keeps the partial tilings
with its own number. So every picture belongs to exactly one job, by a rule that is written down in
full, and a job draws on many parts of the search, which evens out their sizes.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from icosian.core.arrays import Flags, Integers
from icosian.core.errors import InputError
from icosian.core.limits import Budget
from icosian.core.meter import Clock, Meter
from icosian.tiles.engine.search.choose import Trial
from icosian.tiles.engine.search.plan import Planner, Sieve
from icosian.tiles.engine.search.symmetry import count_stays
from icosian.tiles.engine.search.team import FACES_AT_ONCE
from icosian.tiles.model import Puzzle
from icosian.tiles.stock import Stock

# About a second. Shorter jobs lose less when they are cut off, but each has to be set up.
JOB_STEPS = 40_000_000
FEWEST_JOBS, MOST_JOBS = 16, 2**20
MOST_STEPS = 10**9 * JOB_STEPS  # A job on a cluster cannot be stopped, so none may take hours.
# Partial tilings for each job. More even out the jobs, but every job has to pass them all.
SPREAD = 32
MOST_REPEATED = 0.02  # of the whole search


@dataclass(frozen=True, eq=False)
class Split:
    """Job j has the pictures within `fits` whose `weights` add up to j, modulo `jobs`."""

    puzzle: Puzzle
    order: list[int]  # of the cells
    rations: bool
    fits: Flags
    pictures: int  # that each which is found stands for, or 0 if turned copies are found too
    weights: Integers  # by face, for each of the first cells
    jobs: int  # a power of two


class Tally(NamedTuple):
    pictures: int = 0  # with all turned copies
    stays: int = 0  # the turns that leave a picture as it is, over all of those
    example: Integers | None = None


class Job(NamedTuple):
    split: Split
    number: int
    seconds: float
    steps: int


def split_search(stock: Stock, trial: Trial, pictures: int, budget: Budget) -> Split | None:
    """None if the budget ran out."""
    plan, meter = trial.plan, budget.meter()
    if trial.steps > MOST_STEPS:
        raise InputError(
            f"this count would take some {trial.steps / JOB_STEPS:.0e} seconds of "
            "one core, which is too long to split into jobs"
        )
    jobs = int(np.clip(trial.steps / JOB_STEPS, FEWEST_JOBS, MOST_JOBS))
    for depth in range(1, len(plan.steps) + 1):
        top = Trial(replace(plan, steps=plan.steps[:depth])).backtracker()
        top.start()
        width = top.run(meter, 0)[0]
        if width >= SPREAD * jobs or top.placements * jobs > MOST_REPEATED * trial.placements:
            break
    budget.charge([meter])
    if budget.exhausted:
        return None
    jobs = 1 << (max(min(jobs, width), 1).bit_length() - 1)
    weights = np.random.default_rng(budget.seed).integers(jobs, size=(depth, len(stock.faces)))
    order = [step.cell for step in plan.steps]
    return Split(stock.puzzle, order, plan.rations, plan.fits, pictures, weights, jobs)


def run_job(job: Job) -> tuple[Tally | None, int]:
    """The job's tally, or None if a limit cut it short, and the steps that it took."""
    split, clock = job.split, Clock(job.seconds)
    stock, meter = Stock(split.puzzle), Meter(clock, job.steps, np.inf)
    sieve = Sieve(split.weights, split.jobs, job.number)
    plan = Planner(stock, clock).plan(split.fits, split.order, rations=split.rations, sieve=sieve)
    if plan is None:
        return None, 0
    worker, (pictures, stays, example) = Trial(plan).backtracker(), Tally()
    worker.start()
    while not (worker.is_idle or meter.is_spent):
        wanted = int(example is None) if split.pictures else FACES_AT_ONCE // len(stock.board)
        count, found = worker.run(meter, wanted)
        pictures += count * (split.pictures or 1)
        stays += count * split.pictures or count_stays(stock, found)
        example = found[0] if example is None and len(found) else example
    return Tally(pictures, stays, example) if worker.is_idle else None, meter.steps
