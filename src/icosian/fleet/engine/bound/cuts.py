"""Rounded capacity cuts: sets of stops that a mix of paths enters too seldom for their loads."""

from typing import NamedTuple

import numpy as np

from icosian.core.arrays import Floats, Integers
from icosian.core.meter import Meter
from icosian.fleet.engine.bound.master import EntryRow
from icosian.fleet.model.relaxation import Relaxation

MOST_SEEDS, LARGEST_SET = 150, 150
LEAST_VIOLATION = 0.03


class GrownSets(NamedTuple):
    """Each row of `order` starts a chain of sets: its first stop, its first two, and so on."""

    order: Integers
    entries: Floats  # how often the mix enters each of those


def grow_sets(flows: Floats, random: np.random.Generator, meter: Meter) -> GrownSets:
    """Sets grow from single stops, side by side, each by the stop most strongly tied to it."""
    size = len(flows) - 1
    ties = (flows + flows.T)[:size, :size]
    joining = random.permutation(size)[:MOST_SEEDS]
    sets, steps = np.arange(len(joining)), min(size, LARGEST_SET)
    pull = np.tile(-flows.sum(axis=0)[:size], (len(sets), 1))
    order, entries = np.zeros((len(sets), steps), dtype=np.int64), np.zeros((len(sets), steps))
    for step in range(steps):
        order[:, step], entries[:, step] = joining, -pull[sets, joining]
        pull += ties[joining]
        pull[sets, joining] = -np.inf
        joining = pull.argmax(axis=1)
    meter.add(pull.size * steps // 16)
    return GrownSets(order, np.cumsum(entries, axis=1))


def violated_cuts(relaxation: Relaxation, sets: GrownSets, most: int) -> list[EntryRow]:
    order, required, size = sets.order, relaxation.ticks.is_required, relaxation.size
    loads = relaxation.demand * required
    needed = -(-np.cumsum(loads[order], axis=1) // max(relaxation.capacity, 1))
    needed = np.maximum(needed, np.cumsum(required[order], axis=1) > 0)
    violations = needed - sets.entries
    # A small set is worth more: its row is shorter, and holds the mix more tightly.
    scores = np.where(violations > LEAST_VIOLATION, violations / np.sqrt(needed.clip(min=1)), 0)
    cuts: list[EntryRow] = []
    uses = np.zeros(size)
    for seed in np.argsort(-scores.max(axis=1), kind="stable").tolist():
        members = np.sort(order[seed, : scores[seed].argmax() + 1])
        if scores[seed].any() and uses[members].min() < 2 and len(cuts) < most:
            uses[members] += 1
            cuts.append(EntryRow(tuple(members.tolist()), relaxation.fewest_entries(members)))
    return list(dict.fromkeys(cuts))
