"""`Workers`: the threads of one solve."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Self, TypeVar

from icosian.core.limits import Budget

Result = TypeVar("Result")


class Workers:
    """As many threads as the budget allows. They start when needed, and end with the `with` block.

    Kernels release the GIL, so the threads do run side by side. Results come back in the order of
    the tasks, which keeps a solve under a work limit repeatable.
    """

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self._pool = ThreadPoolExecutor(budget.threads, thread_name_prefix="icosian")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._pool.shutdown(cancel_futures=True)

    def map(self, task: Callable[..., Result], *arguments: Iterable[Any]) -> list[Result]:
        """Call the task as the built-in `map` would, with the calls side by side, and wait for all.

        A single call runs on the caller's thread, which saves waking another.
        """
        calls = list(zip(*arguments, strict=False))
        if len(calls) == 1:
            return [task(*calls[0])]
        return [future.result() for future in [self.submit(task, *call) for call in calls]]

    def submit(self, task: Callable[..., Result], *arguments: Any) -> Future[Result]:
        """Start a task that goes on while the caller does something else."""
        return self._pool.submit(task, *arguments)
