"""A real Dask scheduler with two worker processes on loopback, one of which is killed midway."""

import json
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack

import numpy as np
import pytest
from distributed import Client
from puzzles import planted
from support import COMMAND

from icosian import count_tilings, read_places, shortest_tour

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]

# The worker is killed as it starts its third job.
DOOM = """
import itertools, os, signal
from distributed import WorkerPlugin

class Doom(WorkerPlugin):
    started = itertools.count(1)

    def transition(self, key, start, finish, **_):
        if finish == "executing" and next(self.started) == 3:
            os.kill(os.getpid(), signal.SIGKILL)

async def dask_setup(worker):
    await worker.plugin_add(Doom(), name="doom")
"""


class Cluster:
    def __init__(self, stack, folder):
        self._stack, self._folder = stack, folder
        file = folder / "scheduler.json"
        self._dask("scheduler", "--port", "0", "--scheduler-file", file)
        self.client = stack.enter_context(Client(scheduler_file=str(file), set_as_default=False))
        self.address = self.client.scheduler.address
        (folder / "doom.py").write_text(DOOM)
        worker = ["worker", self.address, "--no-nanny", "--nthreads=1"]
        self._doomed, self._spared = self._dask(*worker, "--preload=doom.py"), self._dask(*worker)
        self.client.wait_for_workers(2, timeout=100)

    def _dask(self, *arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        return self._start(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def _start(self, command, **streams):
        process = subprocess.Popen(list(map(str, command)), cwd=self._folder, text=True, **streams)
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process

    def icosian(self, *arguments):
        """What it prints. The spared worker is held back, so that the other gets its three jobs."""
        self._spared.send_signal(signal.SIGSTOP)
        command = [COMMAND, *arguments, "--scheduler", self.address]
        process = self._start(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        assert self._doomed.wait(200) == -signal.SIGKILL
        self._spared.send_signal(signal.SIGCONT)
        printed, errors = process.communicate(timeout=200)
        assert process.returncode == 0, errors
        return printed


@pytest.fixture
def cluster(tmp_path):
    with ExitStack() as stack:
        yield Cluster(stack, tmp_path)


@pytest.mark.slow
def test_a_batch_loses_no_file_and_writes_none_twice(cluster, tmp_path):
    paths = [tmp_path / f"{number}.csv" for number in range(24)]
    for seed, path in enumerate(paths):
        points = np.random.default_rng(seed).integers(1000, size=(30, 2))
        np.savetxt(path, points, "%d", ",", header="x,y", comments="")
    cluster.icosian("batch", "tour", *paths, "--out", "all.jsonl", "--time-limit", 100)
    lines = [json.loads(line) for line in (tmp_path / "all.jsonl").read_text().splitlines()]
    assert sorted(line["file"] for line in lines) == sorted(map(str, paths))
    for line in lines:
        assert line["value"] == pytest.approx(shortest_tour(read_places(line["file"])).value)


@pytest.mark.slow
def test_a_count_loses_no_job_and_adds_none_twice(cluster, tmp_path):
    puzzle = planted("6x6", 4, 1, labels=4, rim="edge")
    puzzle.save(tmp_path / "puzzle.txt")
    printed = cluster.icosian("tiles", "puzzle.txt", "--count", "--json")
    answer, alone = json.loads(printed), count_tilings(puzzle)
    assert (answer["count"], answer["count_labelled"]) == (alone.count, alone.count_labelled)


def test_a_scheduler_that_is_not_there_is_named(run, file):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        result = run("batch", "tour", file("x,y\n0,0\n"), "--scheduler", address)
    assert result.returncode == 2
    assert result.stderr.startswith(f"icosian: no Dask scheduler answers at {address}")
