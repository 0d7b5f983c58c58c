"""`Inquiry`: one question about a puzzle, the searches that it takes, and its answer."""

from collections.abc import Iterator
from concurrent.futures import Executor
from typing import Any

import numpy as np

from icosian.core.answer import Status, Stopped
from icosian.core.arrays import Integers
from icosian.core.errors import InputError, excerpt
from icosian.core.limits import Budget
from icosian.core.solver import Progress
from icosian.files.text import FilePath
from icosian.tiles.answer import Placements, Question, Tiling, tiling_of
from icosian.tiles.check.shortages import find_shortage
from icosian.tiles.engine.jobs.count import CountInJobs
from icosian.tiles.engine.search.team import Search
from icosian.tiles.model import Puzzle, require_puzzle
from icosian.tiles.stock import Stock

COMPLETE = "no tiling exists: the search was complete"


class Inquiry:
    def __init__(self, puzzle: Puzzle, question: Question, budget: Budget) -> None:
        self.stock, self.budget = Stock(require_puzzle(puzzle)), budget
        self._puzzle, self._question = puzzle, question
        if question == "centres" and self.stock.board.centre is None:
            raise InputError(f"the board {excerpt(puzzle.board)} has no cell at its centre")
        self._shortage = find_shortage(self.stock)
        self._search = Search(self.stock, budget)
        self._jobs: CountInJobs | None = None
        self._centred: dict[int, Integers] = {}  # a picture for each kind that can be the centre
        self._listed = 0
        self._limit: Stopped | None = None

    def use_jobs(self, executor: Executor | None, checkpoint: FilePath | None) -> None:
        """Split a count into jobs."""
        self._jobs = CountInJobs(self.stock, self.budget, executor=executor, path=checkpoint)

    def run(self) -> None:
        """Answer any question but "all"."""
        if self._shortage:
            return
        if self._question == "count":
            (self._jobs or self._search).count()
        elif self._question == "one":
            self._search.first()
        else:
            self._find_centres()
        self._limit = self.budget.exhausted

    def pictures(self) -> Iterator[Integers | None]:
        """Answer "all". None comes between turns, so that the caller is never kept waiting."""
        for pictures in () if self._shortage else self._search.each():
            for picture in pictures:
                if self._listed and self.budget.clock.is_over:
                    break
                self._listed += 1
                yield picture
            yield None
        self._limit = self.budget.exhausted

    def _find_centres(self) -> None:
        """Search again and again, without the centres that are known."""
        stock, centre = self.stock, self.stock.board.centre
        assert centre is not None
        fits = stock.fits.copy()
        while (picture := self._search.first()) is not None:
            # Fixed tiles change their kind when the board turns.
            for turn in stock.symmetries[: None if self._puzzle.fixed else 1]:
                image = stock.turned_picture(picture, turn)
                self._centred.setdefault(int(stock.kinds[image[centre]]), image)
            fits[centre] &= ~np.isin(stock.kinds, list(self._centred))
            self._search = Search(stock, self.budget, fits)
            if self.budget.exhausted and fits[centre].any():
                return

    def progress(self) -> Progress:
        search = self._jobs or self._search
        found = len(self._centred) if self._question == "centres" else search.different
        return Progress(self.budget.clock.seconds, None, None, found, search.fraction)

    def answer(self, *, interrupted: bool = False) -> Tiling:
        search = self._jobs or self._search
        example = next(iter(self._centred.values()), search.example)
        is_finished = bool(self._shortage) or search.is_finished
        is_finished |= self._question == "one" and example is not None
        is_finished &= self._question != "all" or self._listed == search.different
        found: dict[str, Any] = {}
        if self._question == "centres":
            examples = self._centre_examples()
            found["centres" if is_finished else "centres_at_least"] = tuple(examples)
            found["_examples"] = tuple(examples.values())
        elif self._question != "one" and is_finished:
            found["count"] = search.different
            found["count_labelled"] = search.with_copies * self.stock.ways_per_picture
        elif self._question == "all":
            found["count_at_least"] = self._listed
            example = example if self._listed else None  # which a probe may have seen
        elif self._question == "count":
            found["count_at_least"] = max(search.different, int(example is not None))

        if example is not None:
            status = Status.OPTIMAL if is_finished else Status.FEASIBLE
            found["placements"] = self.stock.placements(example)
        elif is_finished:
            status = Status.INFEASIBLE
            found["reason"], found["witness"] = self._shortage or (COMPLETE, None)
        else:
            status = Status.UNKNOWN
        stopped: Stopped = "done" if is_finished else self._limit or "time"
        found |= {"status": status, "stopped": "interrupt" if interrupted else stopped}
        return tiling_of(self._puzzle, self.budget.clock.seconds, self._question, **found)

    def _centre_examples(self) -> dict[int, Placements]:
        centre = self.stock.board.centre or 0
        examples = {}
        for kind, picture in self._centred.items():
            laid = self.stock.placements(picture)
            for cell in np.flatnonzero(self.stock.kinds[picture] == kind).tolist():
                swapped = list(laid)
                for here, there in ((cell, centre), (centre, cell)):
                    swapped[here] = self.stock.placement(here, laid[there].tile, picture[here])
                examples[laid[cell].tile] = tuple(swapped)
        return dict(sorted(examples.items()))
