"""The linear programs that all families share."""

import math

import numpy as np
import pytest
from scipy.sparse import csr_array
from support import endless, meter

from icosian.core import simplex
from icosian.core.meter import Meter
from icosian.core.simplex import Outcome, Simplex


def random_cover(size=600):
    rng, program = np.random.default_rng(0), Simplex()
    program.add_columns(1 + rng.random(size), np.zeros(size), np.ones(size), csr_array((size, 0)))
    rows = csr_array(rng.random((size, size)) * (rng.random((size, size)) < 0.03))
    program.add_rows(rows, np.full(size, 0.3), np.full(size, np.inf))
    return program


def test_a_solve_that_follows_a_long_one_still_watches_its_meter(monkeypatch):
    monkeypatch.setattr(simplex, "MOST_UNWATCHED", 50_000)
    program, fresh = random_cover(), random_cover()
    assert program.solve(meter(), iterations=550) is Outcome.PAUSED
    spent = [Meter(endless(), 0, math.inf) for _ in range(2)]
    assert program.solve(spent[0]) is fresh.solve(spent[1]) is Outcome.PAUSED
    assert spent[0].steps == spent[1].steps
    assert program.solve(meter()) is Outcome.OPTIMAL
    assert fresh.solve(meter()) is Outcome.OPTIMAL
    assert program.objective == pytest.approx(fresh.objective)
