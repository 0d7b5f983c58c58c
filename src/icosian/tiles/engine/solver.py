"""`TileSolver`: backtracking over the cells, on threads or in jobs."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from icosian.core.arrays import Integers
from icosian.core.limits import Budget
from icosian.core.solver import Progress
from icosian.tiles.check.shortages import find_shortage
from icosian.tiles.engine.search import PatternSearch
from icosian.tiles.model import Placements, PuzzleData, Question
from icosian.tiles.model.tile_types import TileTypes

if TYPE_CHECKING:
    from icosian.tiles.engine.jobs import CountInJobs


class TileSolver:
    """Answers one question about a puzzle. `tilings` answers "all", and `run` answers the others.

    No search runs if counting shows that something is lacking. `shortage` then has the reason and
    its witness.
    """

    def __init__(self, puzzle: PuzzleData, question: Question, budget: Budget) -> None:
        self.types, self.question, self.budget = TileTypes(puzzle), question, budget
        self.shortage = find_shortage(self.types)
        self._search = PatternSearch(self.types, budget)
        self.jobs: CountInJobs | None = None  # If it is set, it counts in place of the search.
        self._centres: dict[int, Integers] = {}  # A pattern for each type that can be the centre.
        self._listed = 0  # How many solutions `tilings` has given out.

    def run(self) -> None:
        if self.shortage:
            return
        if self.question == "count":
            self._active.count()
        elif self.question == "one":
            self._search.first()
        else:
            self._find_centres()

    def tilings(self) -> Iterator[Placements | None]:
        """Each solution, and None after each time slice, so that the caller can show progress."""
        for patterns in () if self.shortage else self._search.each():
            for pattern in patterns:
                if self._listed and self.budget.clock.is_over:
                    break
                self._listed += 1
                yield self.types.placements(pattern)
            yield None

    def progress(self) -> Progress:
        found = len(self._centres) if self.question == "centres" else self._active.distinct
        return Progress(self.budget.clock.seconds, None, None, found, self._active.fraction)

    @property
    def is_finished(self) -> bool:
        if self.shortage or (self.question == "one" and self.example is not None):
            return True
        has_unlisted = self.question == "all" and self._listed != self._search.distinct
        return self._active.is_finished and not has_unlisted

    @property
    def example(self) -> Integers | None:
        """The pattern of one solution, if any is known."""
        if self.question == "all" and not self._listed:
            return None  # A probe may have found one, but an empty list must not claim it.
        return next(iter(self._centres.values()), self._active.example)

    @property
    def count(self) -> int:
        """The number of patterns up to rotation. Until the solver is finished, a lower bound."""
        if self.question == "all":
            return self._listed
        if self.is_finished or self.example is None:
            return self._active.distinct
        return max(self._active.distinct, 1)  # The example may come from a probe.

    @property
    def count_labelled(self) -> int:
        return self._active.with_copies * self.types.tilings_per_pattern

    def centre_examples(self) -> dict[int, Placements]:
        """For each tile that is known to fit the middle cell, a solution that has it there."""
        types, centre, examples = self.types, self.types.board.centre or 0, {}
        for tile_type, pattern in self._centres.items():
            laid = types.placements(pattern)
            # Every tile of this type can change places with the one in the middle.
            for cell in np.flatnonzero(types.type_of[pattern] == tile_type).tolist():
                swapped = list(laid)
                for here, there in ((cell, centre), (centre, cell)):
                    swapped[here] = types.placement(here, laid[there].tile, pattern[here])
                examples[laid[cell].tile] = tuple(swapped)
        return dict(sorted(examples.items()))

    @property
    def _active(self) -> "CountInJobs | PatternSearch":
        return self.jobs or self._search

    def _find_centres(self) -> None:
        """Search repeatedly, each time forbidding in the middle the types that were found there."""
        types, centre = self.types, self.types.board.centre
        assert centre is not None
        fits = types.fits.copy()
        # A rotation of the board changes the type of a fixed tile, and so gives a further centre.
        rotations = types.rotations if types.puzzle.fixed else types.rotations[:1]
        while (pattern := self._search.first()) is not None:
            for rotation in rotations:
                rotated = types.rotated_pattern(pattern, rotation)
                self._centres.setdefault(int(types.type_of[rotated[centre]]), rotated)
            fits[centre] &= ~np.isin(types.type_of, list(self._centres))
            self._search = PatternSearch(types, self.budget, fits)
            if self.budget.exhausted and fits[centre].any():
                return
