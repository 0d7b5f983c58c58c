"""Choosing a plan: the order of the cells matters far more than the speed of the kernel."""

from dataclasses import dataclass, field
from statistics import mean

import numpy as np

from icosian.core.arrays import Integers
from icosian.core.limits import Budget
from icosian.tiles.engine.search.backtrack import Backtracker
from icosian.tiles.engine.search.orders import candidate_orders
from icosian.tiles.engine.search.plan import Plan, Planner
from icosian.tiles.engine.search.symmetry import Anchors
from icosian.tiles.stock import Stock

# Choosing may take this part of what the best plan so far would, and no more than so many steps.
SHARE, MOST_STEPS = 0.1, 100_000_000
STEPS_PER_PLANNED_CELL = 4000
FINALISTS, FINAL_PROBES = 4, 6
# Larger batches outgrow the cache, and smaller ones bring back the wrongly guessed branches.
BATCH_SIZES, MOST_WORDS = (32, 512), 2**21


@dataclass(eq=False)
class Trial:
    plan: Plan
    estimates: list[float] = field(default_factory=list)

    @property
    def placements(self) -> float:
        return mean(self.estimates)

    @property
    def steps(self) -> float:
        return self.placements * len(self.plan.start) / 4

    def backtracker(self) -> Backtracker:
        plan = self.plan
        words = len(plan.steps) * (len(plan.start) + 2 * plan.counter_words)
        return Backtracker(plan, int(np.clip(MOST_WORDS // words, *BATCH_SIZES)))


def choose_plan(
    stock: Stock, anchors: Anchors, budget: Budget, *, one_is_enough: bool
) -> tuple[Trial | None, Integers | None]:
    """The plan that promises the least work, if there was time, and any picture from a probe."""
    planner, meter, trials = Planner(stock, budget.clock), budget.meter(), list[Trial]()
    seeds, picture = np.random.default_rng(budget.seed), None

    def probe(trial: Trial) -> bool:
        """True if it is time to stop."""
        nonlocal picture
        estimate, found = trial.backtracker().probe(meter, int(seeds.integers(2**63)))
        if not (trial.estimates and meter.is_spent):
            trial.estimates.append(estimate)
        if picture is None and len(found):
            picture = found[0]
        return meter.is_spent or (one_is_enough and picture is not None)

    def has_paid(times: float) -> bool:
        return meter.steps > times * min(MOST_STEPS, SHARE * min(one.steps for one in trials))

    is_over = False
    for order, rations in ((one, way) for one in candidate_orders(stock) for way in (False, True)):
        plan = planner.plan(anchors.narrowed(order), order, rations=rations)
        if plan is None:
            is_over = True
            break
        trials.append(Trial(plan))
        meter.add(STEPS_PER_PLANNED_CELL * len(order))
        is_over = probe(trials[-1])
        trials = sorted(trials, key=lambda trial: trial.steps)[:FINALISTS]
        if is_over or has_paid(1):
            break
    for trial in trials * FINAL_PROBES:
        is_over = is_over or has_paid(1.5) or probe(trial)
    budget.charge([meter])
    return min(trials, key=lambda trial: trial.steps, default=None), picture
