"""`Crew`: runs the queries of one solve or check on its threads, within its budget."""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

from icosian.boxes.engine.space.tree import Tree
from icosian.core.arrays import Indices
from icosian.core.limits import Budget
from icosian.core.meter import Meter

LEAST_SHARE = 2000  # of queries, for a thread

Result = TypeVar("Result")
Array = TypeVar("Array", bound=NDArray[Any])


class Spent(Exception):
    """The budget has ended."""


class TooLarge(Exception):
    """A method would take more steps or memory than it is allowed."""


class Crew(ThreadPoolExecutor):
    def __init__(self, budget: Budget | None = None) -> None:
        self.budget = budget or Budget(
            time_limit=None, work_limit=None, seed=0, threads=None, runs_to_end=True
        )
        super().__init__(self.budget.threads)
        self._reserve = 0  # of steps

    @contextmanager
    def allowance(self, steps: int) -> Iterator[None]:
        self._reserve = max(self.budget.steps_left - steps, 0)
        try:
            yield
        finally:
            self._reserve = 0

    def meter(self, steps: int = 2**62) -> Meter:
        return Meter(
            self.budget.clock, min(steps, self.budget.steps_left - self._reserve), math.inf
        )

    def settle(self, meters: list[Meter]) -> None:
        self.budget.charge(meters)
        if self.budget.exhausted:
            raise Spent
        if self.budget.steps_left <= self._reserve:
            raise TooLarge

    def ask(self, query: Callable[..., Result], *arguments: object) -> Result:
        meter = self.meter()
        result = query(*arguments, meter)
        self.settle([meter])
        return result

    def each(self, query: Callable[[Indices, Meter], Array], items: Indices) -> Array:
        """The same, for a query whose items can be shared out."""
        count = min(self.budget.threads, 1 + len(items) // LEAST_SHARE)
        meters = [self.meter() for _ in range(count)]
        shares = np.array_split(np.ascontiguousarray(items), count)
        results = list((self.map if count > 1 else map)(query, shares, meters))
        self.settle(meters)
        joined: Array = np.concatenate(results)  # type: ignore[assignment]
        return joined

    def tree(self, points: Indices, stretch: float = 1) -> Tree:
        tree, meter = Tree(points, self.budget.clock, stretch), self.meter()
        meter.add(points.size * len(points).bit_length() // 4)
        self.settle([meter])
        return tree

    def incidence(self, tree: Tree, boxes: Indices, most: int) -> csc_array:
        """Which points (rows) each box (column) holds, unless that is more than `most` entries."""
        ends = np.cumsum(np.append(0, self.each(tree.counts, boxes)))
        if ends[-1] > most:
            raise TooLarge
        entries = np.ones(ends[-1]), self.each(tree.members, boxes), ends.astype(np.int32)
        return csc_array(entries, shape=(tree.size, len(boxes)))
