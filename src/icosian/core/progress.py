"""Running a solver so that its caller sees progress and Ctrl-C is felt."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass

from icosian.core.answer import Answer, relative_gap

REPORT_EVERY = 0.1  # seconds


@dataclass(frozen=True)
class Progress:
    """The best value and bound so far, as a `progress` callback gets them.

    A search through tilings gives instead how many it has `found`, and an estimate of the
    `fraction` of it that is done.
    """

    seconds: float
    value: float | None
    bound: float | None
    found: int | None = None
    fraction: float | None = None

    @property
    def gap(self) -> float | None:
        """(value - bound) / value, or None without a bound."""
        return relative_gap(self.value, self.bound)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a solver. `answer` is the best that it had.

    It is raised rather than returned so that Ctrl-C still ends a loop over many problems.
    """

    def __init__(self, answer: Answer) -> None:
        super().__init__(answer)
        self.answer = answer


def supervise(
    job: Callable[[], None], *, report: Callable[[], None], halt: Callable[[], None]
) -> bool:
    """Run `job` to its end, calling `report` now and then. Return whether Ctrl-C was pressed.

    The job has a thread of its own, because Python delivers Ctrl-C to the main thread only: so it
    never lands in the middle of a solver's bookkeeping. `halt` must make the job return soon.
    """
    interrupted = False
    with ThreadPoolExecutor(1, thread_name_prefix="icosian") as thread:
        running = thread.submit(job)
        try:
            while wait([running], timeout=REPORT_EVERY).not_done:
                report()
        except KeyboardInterrupt:
            interrupted = True
        finally:
            halt()
    running.result()
    return interrupted
