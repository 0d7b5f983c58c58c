"""`CountInJobs`: handing out the jobs of a count, and adding up what comes back."""

import os
from concurrent.futures import Executor
from contextlib import closing
from pathlib import Path

import numpy as np

from icosian.core.arrays import Integers
from icosian.core.jobs import require_executor, result_of, run_jobs
from icosian.core.limits import Budget
from icosian.files.output import output_format
from icosian.files.text import FilePath
from icosian.tiles.engine.jobs.checkpoint import Checkpoint, read_checkpoint, save_checkpoint
from icosian.tiles.engine.jobs.split import Job, Tally, run_job, split_search
from icosian.tiles.engine.search.choose import choose_plan
from icosian.tiles.engine.search.symmetry import Anchors
from icosian.tiles.stock import Stock

SAVE_EVERY = 2  # seconds


class CountInJobs:
    """It stands in for a `Search` that counts. A job adds to the count only once it is whole."""

    def __init__(
        self, stock: Stock, budget: Budget, *, executor: Executor | None, path: FilePath | None
    ) -> None:
        require_executor(executor)
        self._stock, self._budget, self._executor, self._path = stock, budget, executor, path
        self._state: Checkpoint | None = None
        if path is not None:
            output_format(path, None)
            if os.path.lexists(path):
                self._state = read_checkpoint(stock, Path(path))

    @property
    def example(self) -> Integers | None:
        return self._tally.example

    @property
    def different(self) -> int:
        """By Burnside's lemma. While jobs are left, there are at least so many."""
        return -(-self._tally.stays // len(self._stock.symmetries))

    @property
    def with_copies(self) -> int:
        return self._tally.pictures

    @property
    def fraction(self) -> float | None:
        return None if self._state is None else float(self._state.done.mean())

    @property
    def is_finished(self) -> bool:
        return self.fraction == 1

    @property
    def _tally(self) -> Tally:
        return Tally() if self._state is None else self._state.tally

    def count(self) -> None:
        self._state = self._state or self._plan()
        if self._state is not None:
            try:
                self._run(self._state)
            finally:
                self._save(self._state)

    def _plan(self) -> Checkpoint | None:
        anchors = Anchors(self._stock, self._stock.fits, only_counting=True)
        trial, example = choose_plan(self._stock, anchors, self._budget, one_is_enough=False)
        if trial is None:
            return None
        split = split_search(self._stock, trial, anchors.pictures, self._budget)
        if split is None:
            return None
        return Checkpoint(split, np.zeros(split.jobs, dtype=bool), Tally(example=example))

    def _run(self, state: Checkpoint) -> None:
        budget, clock, due = self._budget, self._budget.clock, 0.0
        steps, left = budget.steps_left, np.flatnonzero(~state.done).tolist()
        jobs = (Job(state.split, number, budget.seconds - clock.seconds, steps) for number in left)
        results = run_jobs(
            run_job, jobs, self._executor, processes=budget.threads, in_order=budget.counts_work
        )
        with closing(results):
            while not budget.exhausted and (result := next(results, False)) is not False:
                if isinstance(result, tuple):
                    tally, taken = result_of(result[1])
                    budget.steps_left -= taken
                    if tally is not None:
                        state.add(result[0].number, tally)
                if clock.seconds >= due:
                    self._save(state)
                    due = clock.seconds + SAVE_EVERY

    def _save(self, state: Checkpoint) -> None:
        if self._path is not None:
            save_checkpoint(state, self._stock, self._path)
