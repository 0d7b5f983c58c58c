import pytest

from icosian.core.limits import Budget


@pytest.mark.parametrize(
    ("limit", "items", "seconds"),
    [(1, 50_000, 1), (60, 10**6, 60), (2, 10**6, 1), (0.5, 10**6, 0), (0, 0, 0)],
)
def test_the_clock_ends_early_only_for_an_answer_that_would_be_late(limit, items, seconds):
    budget = Budget(time_limit=limit, work_limit=None, seed=0, threads=1, items=items)
    assert budget.seconds == pytest.approx(seconds)
