"""Running many jobs on any `concurrent.futures.Executor`, or on local processes."""

import os
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import islice
from multiprocessing import resource_tracker
from typing import Any, TypeVar

from icosian.core.errors import InputError, WorkerError
from icosian.core.solver import REPORT_EVERY
from icosian.core.version import VERSION
from icosian.core.wording import one_line

Job = TypeVar("Job")
Result = TypeVar("Result")

# Jobs that are handed to the caller's executor at once. It cannot say how many workers it has.
MOST_HANDED_OUT = 500


def require_executor(executor: object) -> None:
    if not (executor is None or isinstance(executor, Executor)):
        hint = ": use its get_executor()" if hasattr(executor, "get_executor") else ""
        raise InputError(
            f"`executor` must be a concurrent.futures.Executor, not {type(executor).__name__}{hint}"
        )


def run_jobs(
    task: Callable[[Job], Result],
    jobs: Iterable[Job],
    executor: Executor | None,
    *,
    processes: int,
    in_order: bool = False,
) -> Generator[tuple[Job, Future[Result]] | None]:
    """Yield each job with its future, once that is done, and None in between to show progress.

    Closing the generator cancels what is left, and ends any local processes at once.
    """
    local = _Processes()

    def submit(job: Job) -> Future[Result]:
        # As one callable, since Dask would search the arguments for tasks of its own.
        call = partial(_run_in_version, VERSION, task, job)
        try:
            return (executor or local).submit(call)
        except Exception as error:
            raise WorkerError(f"the workers take no more jobs ({_cause(error)})") from error

    capacity, waiting = processes if executor is None else MOST_HANDED_OUT, iter(jobs)
    running: dict[Future[Result], tuple[Job, bool]] = {}  # and whether this is its second try
    try:
        while True:
            for job in islice(waiting, capacity - len(running)):
                running[submit(job)] = job, False
            if not running:
                return
            watched = list(running)[: 1 if in_order else None]
            done = wait(watched, REPORT_EVERY, FIRST_COMPLETED).done
            if any(future.cancelled() for future in running):
                raise WorkerError("the jobs were cancelled, as when a scheduler is lost")
            for future in done:
                job, is_retry = running.pop(future)
                if executor is None and _has_died(future) and not is_retry:
                    running = {submit(job): (job, True), **running}
                else:
                    yield job, future
            yield None
    finally:
        for future in () if executor is None else running:
            future.cancel()
        local.shutdown()


def result_of(future: Future[Result]) -> Result:
    """The result. Each executor has its own exception for a lost worker, and all become ours."""
    try:
        return future.result()
    except Exception as error:
        raise WorkerError(f"a worker failed ({_cause(error)})") from error


def _cause(error: Exception) -> str:
    if isinstance(error, BrokenExecutor):
        return "its process ended, as when the memory runs out"
    return one_line(f"{type(error).__name__}: {error}").removesuffix(": ")[:300]


def _run_in_version(version: str, task: Callable[[Job], Result], job: Job) -> Result:
    """Another version may number things differently, and give a wrong result in silence."""
    if version != VERSION:
        raise RuntimeError(f"it has icosian {VERSION}, and not {version}")
    return task(job)


def _has_died(future: Future[Any]) -> bool:
    return isinstance(future.exception(), BrokenExecutor)


class _Processes(Executor):
    """Each process is a pool of its own, so one that dies takes only its own job with it.

    Unlike the standard library's, loky's processes can be killed, and do not run the caller's
    script again.
    """

    def __init__(self) -> None:
        self._last_jobs: dict[Any, Future[Any]] = {}  # of each pool

    def submit(self, task: Callable[..., Result], /, *job: Any, **_: Any) -> Future[Result]:
        from loky import ProcessPoolExecutor

        pool = next((pool for pool, last in self._last_jobs.items() if last.done()), None)
        pool = pool or ProcessPoolExecutor(1, initializer=_follow_parent, initargs=[os.getpid()])
        try:
            with _interrupts_held():
                future: Future[Result] = pool.submit(task, *job)
        except BrokenExecutor:
            del self._last_jobs[pool]
            return self.submit(task, *job)
        self._last_jobs[pool] = future
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        for pool in self._last_jobs:
            pool.shutdown(kill_workers=True)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Block Ctrl-C. A process that starts meanwhile inherits that, until it can ignore Ctrl-C."""
    with ExitStack() as stack:
        if os.name == "posix":
            resource_tracker.ensure_running()  # Starting it would lift the block.
            before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, which has the work to save, and do not outlive it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # Elsewhere, an orphan's parent does not change.
        threading.Thread(target=watch, daemon=True).start()
