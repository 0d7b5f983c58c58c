"""`solve_tiles`, `count_tilings` and `iter_tilings`."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor

from icosian.core.answer import Stopped
from icosian.core.limits import Budget
from icosian.core.solver import REPORT_EVERY, Interrupted, Progress, supervise
from icosian.files.text import FilePath
from icosian.tiles.answer import Tiling, tiling_of
from icosian.tiles.engine.inquiry import Inquiry
from icosian.tiles.model import Puzzle

Reporter = Callable[[Progress], object]


def solve_tiles(
    puzzle: Puzzle,
    *,
    centres: bool = False,
    time_limit: float | None = None,
    work_limit: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Reporter | None = None,
) -> Tiling:
    """One solution, or the reason why there is none. With `centres`, also every tile that can lie
    in the middle cell. It runs to its end, unless there is a limit.

    >>> solve_tiles(Puzzle(["a b c d", "e f c g"])).placements[0].cell
    (0, 0)
    >>> solve_tiles(Puzzle(["a a a a"] * 4, rim=0)).reason
    'the rim needs 8 sides labelled 0, and the tiles have 0'
    """
    budget = Budget(
        time_limit=time_limit, work_limit=work_limit, seed=seed, threads=threads, runs_to_end=True
    )
    return _answer(Inquiry(puzzle, "centres" if centres else "one", budget), progress)


def count_tilings(
    puzzle: Puzzle,
    *,
    checkpoint: FilePath | None = None,
    executor: Executor | None = None,
    time_limit: float | None = None,
    work_limit: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Reporter | None = None,
) -> Tiling:
    """How many solutions there are. It runs to its end, unless there is a limit.

    `count` is the number of different pictures, up to the turns that map the whole puzzle to
    itself. `count_labelled` is the number of assignments of a tile and a turn to each cell.

    With a `checkpoint` or an `executor`, the count is split into jobs. They go to the executor, or
    else to `threads` local processes. The file keeps what is done, for a later call to go on from.

    >>> answer = count_tilings(Puzzle(["a a a a"] * 4))
    >>> answer.count, answer.count_labelled
    (1, 6144)
    """
    budget = Budget(
        time_limit=time_limit, work_limit=work_limit, seed=seed, threads=threads, runs_to_end=True
    )
    inquiry = Inquiry(puzzle, "count", budget)
    if checkpoint is not None or executor is not None:
        inquiry.use_jobs(executor, checkpoint)
    return _answer(inquiry, progress)


def iter_tilings(
    puzzle: Puzzle,
    *,
    time_limit: float | None = None,
    work_limit: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Reporter | None = None,
) -> "Tilings":
    """Each solution as it is found, without turned copies: one for each that `count` counts.

    The iterator's `stopped` is None until it ends, and then "done", or the limit that ended it.

    >>> tilings = iter_tilings(Puzzle(["a b c d", "a b e f"]))
    >>> len(list(tilings)), tilings.stopped
    (2, 'done')
    """
    budget = Budget(
        time_limit=time_limit, work_limit=work_limit, seed=seed, threads=threads, runs_to_end=True
    )
    return Tilings(Inquiry(puzzle, "all", budget), progress)


class Tilings(Iterator[Tiling]):
    def __init__(self, inquiry: Inquiry, progress: Reporter | None) -> None:
        self.stopped: Stopped | None = None
        self._inquiry, self._progress = inquiry, progress
        self._tilings = self._find()

    def __next__(self) -> Tiling:
        return next(self._tilings)

    def _find(self) -> Iterator[Tiling]:
        inquiry, due = self._inquiry, 0.0
        for picture in inquiry.pictures():
            if picture is not None:
                placements = inquiry.stock.placements(picture)
                yield tiling_of(
                    inquiry.stock.puzzle, inquiry.budget.clock.seconds, placements=placements
                )
            if self._progress is not None and inquiry.budget.clock.seconds >= due:
                self._progress(inquiry.progress())
                due = inquiry.budget.clock.seconds + REPORT_EVERY
        self.stopped = inquiry.answer().stopped
        if self._progress is not None:
            self._progress(inquiry.progress())


def _answer(inquiry: Inquiry, progress: Reporter | None) -> Tiling:
    def report() -> None:
        if progress is not None:
            progress(inquiry.progress())

    if supervise(inquiry.run, report=report, halt=inquiry.budget.clock.halt):
        raise Interrupted(inquiry.answer(interrupted=True))
    report()
    return inquiry.answer()
