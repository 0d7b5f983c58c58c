"""`Search`: backtrackers that share one search between the threads."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from typing import NamedTuple

import numpy as np

from icosian.core.arrays import Flags, Integers
from icosian.core.limits import Budget
from icosian.core.meter import Meter
from icosian.tiles.engine.search.backtrack import Backtracker
from icosian.tiles.engine.search.choose import Trial, choose_plan
from icosian.tiles.engine.search.symmetry import Anchors, drop_copies
from icosian.tiles.stock import Stock

# Longer turns cost less to start, but a thread that runs dry waits for the end of one.
TURN_STEPS, TURN_SECONDS = 2_000_000, 0.04
TURNS_PER_RESTART = 4
FACES_AT_ONCE = 100_000  # of the pictures that a backtracker hands over


class _Catch(NamedTuple):
    pictures: Integers  # those that were kept
    different: int
    with_copies: int
    example: Integers  # no picture, or one, which may be a turned copy


class Search:
    """The pictures that `fits` allows. That must not change under the puzzle's symmetries.

    Call one of `first`, `count` and `each`, once. They end early if the budget does.
    """

    def __init__(self, stock: Stock, budget: Budget, fits: Flags | None = None) -> None:
        self._stock, self._budget = stock, budget
        self._fits = stock.fits if fits is None else fits
        self._trial: Trial | None = None
        self._pictures = (
            0  # that each which is found stands for, or 0 if turned copies are found too
        )
        self._workers: list[Backtracker] = []
        self.example: Integers | None = None
        self.different = 0  # pictures so far, up to turns
        self.with_copies = 0
        self.is_finished = False

    @property
    def fraction(self) -> float | None:
        """An estimate of how much is done."""
        if self.is_finished or self._trial is None:
            return 1.0 if self.is_finished else None
        done = sum(worker.placements for worker in self._workers)
        return min(done / max(self._trial.placements, 1), 0.99)

    def first(self) -> Integers | None:
        """Probes serve as restarts, which a loose puzzle needs once an early choice is bad."""
        if not (trial := self._begin(one_is_enough=True)):
            return None
        seeds, probers = np.random.default_rng([self._budget.seed, 1]), list[Backtracker]()

        def restart(number: int, meter: Meter, seed: int) -> Integers:
            for offset in count():
                found = probers[number].probe(meter, seed + offset)[1]
                if len(found) or meter.is_spent:
                    break
            return found

        with ThreadPoolExecutor(self._budget.threads) as pool:
            turns = self._turns(pool, lambda worker, meter: self._fish(worker, meter, 1), None)
            for turn in count(1):
                if self.example is not None or next(turns, None) is None:
                    break
                if turn % TURNS_PER_RESTART == 0 and self.example is None:
                    probers += [trial.backtracker() for _ in self._workers[len(probers) :]]
                    meters = self._budget.time_slices(len(probers), steps=TURN_STEPS, seconds=None)
                    starts = seeds.integers(2**62, size=len(probers)).tolist()
                    found = np.vstack(list(pool.map(restart, count(), meters, starts)))
                    self._budget.charge(meters)
                    self.example = found[0] if len(found) else None
        return self.example

    def count(self) -> None:
        if not self._begin(only_counting=True):
            return

        def job(worker: Backtracker, meter: Meter) -> _Catch:
            if self._pictures:
                return self._fish(worker, meter, int(self.example is None))
            kept, different, with_copies, example = self._fish(worker, meter, self._handful)
            while not (worker.is_idle or meter.is_spent):
                more = self._fish(worker, meter, self._handful)
                different, with_copies = different + more.different, with_copies + more.with_copies
            return _Catch(kept, different, with_copies, example)

        with ThreadPoolExecutor(self._budget.threads) as pool:
            for _ in self._turns(pool, job, TURN_SECONDS):
                pass

    def each(self) -> Iterator[Integers]:
        """The pictures of each turn, which may be none."""
        if not self._begin():
            return
        with ThreadPoolExecutor(self._budget.threads) as pool:
            yield from self._turns(pool, lambda w, meter: self._fish(w, meter, self._handful), None)

    @property
    def _handful(self) -> int:
        return FACES_AT_ONCE // len(self._stock.board)

    def _begin(self, *, one_is_enough: bool = False, only_counting: bool = False) -> Trial | None:
        anchors = Anchors(self._stock, self._fits, only_counting=only_counting)
        self._pictures = anchors.pictures
        self._trial, self.example = choose_plan(
            self._stock, anchors, self._budget, one_is_enough=one_is_enough
        )
        return self._trial

    def _fish(self, worker: Backtracker, meter: Meter, wanted: int) -> _Catch:
        found, pictures = worker.run(meter, wanted)
        if self._pictures:
            found *= self._pictures
            return _Catch(pictures, found // len(self._stock.symmetries), found, pictures[:1])
        meter.add(pictures.size)
        least, with_copies = drop_copies(self._stock, pictures)
        return _Catch(least, len(least), with_copies, pictures[:1])

    def _turns(
        self,
        pool: ThreadPoolExecutor,
        job: Callable[[Backtracker, Meter], _Catch],
        seconds: float | None,
    ) -> Iterator[Integers]:
        assert self._trial is not None
        busy = self._workers = [self._trial.backtracker()]
        busy[0].start()
        while True:
            meters = self._budget.time_slices(len(busy), steps=TURN_STEPS, seconds=seconds)
            catches = list((pool.map if len(busy) > 1 else map)(job, busy, meters))
            self._budget.charge(meters)
            self.different += sum(catch.different for catch in catches)
            self.with_copies += sum(catch.with_copies for catch in catches)
            if self.example is None:
                self.example = next((row for catch in catches for row in catch.example), None)
            self.is_finished = all(worker.is_idle for worker in busy)
            yield np.vstack([catch.pictures for catch in catches])
            if self.is_finished or self._budget.exhausted:
                return
            busy = self._share_out(self._trial)

    def _share_out(self, trial: Trial) -> list[Backtracker]:
        """Each busy worker gives half of its part to an idle one, while there are any."""
        busy = [worker for worker in self._workers if not worker.is_idle]
        while len(self._workers) < min(2 * len(busy), self._budget.threads):
            self._workers.append(trial.backtracker())
        idle = [worker for worker in self._workers if worker.is_idle]
        for giver, taker in zip(busy, idle, strict=False):
            giver.share(taker)
        return [worker for worker in self._workers if not worker.is_idle]
