"""A count in jobs is the same count, however it is split, stopped and resumed."""

import shutil
from concurrent.futures import Executor, Future, ThreadPoolExecutor

import pytest
from puzzles import (
    LARGER_BOARDS,
    SMALL_BOARDS,
    enumerate_all,
    planted,
    small_puzzle,
    up_to_rotation,
)
from support import ROOT

from icosian import InputError, Puzzle, WorkerError, check, count_tilings, read_puzzle
from icosian.core import jobs
from icosian.tiles.engine import jobs as tile_jobs

STORED = ROOT / "tests" / "stored" / "format-1"


class Here(Executor):
    """Runs each job at once, until it has run so many."""

    def __init__(self, most=None):
        self.most, self.ran = most, 0

    def submit(self, call):
        future = Future()
        if self.ran == self.most:
            future.set_exception(OSError("the machine is gone"))
        else:
            self.ran += 1
            future.set_result(call())
        return future


def counts(answer):
    return answer.status, answer.count, answer.count_labelled


def loose():
    return planted("5x5", 4, 1, labels=3, rim="edge")


@pytest.mark.slow
@pytest.mark.parametrize(("sides", "board"), SMALL_BOARDS + LARGER_BOARDS)
def test_jobs_count_as_plain_enumeration_does(sides, board, monkeypatch):
    monkeypatch.setattr(tile_jobs, "MOST_REPEATED", 1000)  # so that even these are split
    for seed in range(4):
        monkeypatch.setattr(tile_jobs, "PREFIXES_PER_JOB", [1, 32][seed % 2])
        puzzle = small_puzzle(sides, board, seed)
        patterns = [pattern for _, pattern in enumerate_all(puzzle)]
        answer = count_tilings(puzzle, executor=Here(), seed=seed)
        assert answer.count_labelled == len(patterns)
        assert answer.count == len(set(up_to_rotation(puzzle, set(patterns))))
        check(puzzle, answer)


def test_local_processes_and_threads_give_the_same_count(tmp_path):
    expected = counts(count_tilings(loose()))
    assert counts(count_tilings(loose(), checkpoint=tmp_path / "count", threads=2)) == expected
    with ThreadPoolExecutor(3) as threads:
        assert counts(count_tilings(loose(), executor=threads)) == expected


@pytest.mark.parametrize("puzzle", [loose(), planted("4x3", 4, 0, labels=2)])
def test_a_count_resumes_after_each_loss_of_its_workers(puzzle, tmp_path):
    path = tmp_path / "count"
    for seed in range(100):
        workers = Here(most=3)
        try:
            answer = count_tilings(puzzle, checkpoint=path, executor=workers, seed=seed)
            break
        except WorkerError:
            continue
    assert counts(answer) == counts(count_tilings(puzzle))
    assert seed > 1
    assert counts(count_tilings(puzzle, checkpoint=path, executor=Here(most=0))) == counts(answer)


def test_a_count_that_is_cut_short_claims_only_a_part(tmp_path):
    puzzle, seen = loose(), []
    whole = count_tilings(puzzle).count
    for work in (2**power for power in range(30)):
        answer = count_tilings(puzzle, checkpoint=tmp_path / "c", executor=Here(), work_limit=work)
        if answer.count is not None:
            break
        assert answer.stopped == "work"
        seen.append(answer.count_at_least)
    assert answer.count == whole
    assert any(1 < part < whole for part in seen)
    assert max(seen) <= whole


def test_a_stored_checkpoint_resumes(tmp_path):
    path = shutil.copy(STORED / "count.checkpoint", tmp_path)
    puzzle, workers = read_puzzle(STORED / "count.txt"), Here()
    answer = count_tilings(puzzle, checkpoint=path, executor=workers)
    assert counts(answer) == counts(count_tilings(puzzle))
    assert workers.ran == 9  # of 16


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text[:100], "not the checkpoint"),
        (lambda text: "my notes", "not the checkpoint"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "has format 2"),
        (lambda text: text.replace('"pictures": ', '"pictures": 1'), "changed or damaged"),
        (lambda text: text.replace('"sha256:', '"sha256:0'), "another puzzle"),
    ],
)
def test_a_wrong_checkpoint_is_refused_and_left_alone(change, cause, file):
    text = change((STORED / "count.checkpoint").read_text())
    path = file(text, "count")
    with pytest.raises(InputError, match=cause):
        count_tilings(read_puzzle(STORED / "count.txt"), checkpoint=path)
    assert path.read_text() == text


def test_a_worker_with_another_version_refuses(monkeypatch):
    class Elsewhere(Here):
        def submit(self, call):
            with monkeypatch.context() as patch, ThreadPoolExecutor(1) as thread:
                patch.setattr(jobs, "VERSION", "9.9")
                return thread.submit(call)

    with pytest.raises(WorkerError, match=r"it has icosian 9\.9"):
        count_tilings(loose(), executor=Elsewhere())


def test_an_executor_must_be_one():
    with pytest.raises(InputError, match="Executor, not int"):
        count_tilings(Puzzle(["a a a a"]), executor=4)


def test_a_count_without_end_is_not_split():
    with pytest.raises(InputError, match="too long to split"):
        count_tilings(planted("14x14", 4, 0, labels=9), executor=Here(most=0))
