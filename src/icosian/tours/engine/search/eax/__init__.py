"""A genetic algorithm with edge assembly crossover, or EAX (Nagata and Kobayashi, 2013).

A population starts as local optima, and its members are crossed until they stop improving.
"""

import math
from collections.abc import Generator, Sequence

import numpy as np

from icosian.core.arrays import Indices
from icosian.core.meter import Meter
from icosian.tours.engine.search.eax.crossover import EaxOperator
from icosian.tours.engine.search.eax.population import Population
from icosian.tours.engine.search.greedy import greedy_tour
from icosian.tours.engine.search.stages import Descent, Stage, TourSearch, Work

FEWEST_MEMBERS = 8  # in a population, and in one thread's share of it
CHILDREN = 30  # tried in one crossover
GENERATIONS = 5  # in one time slice, after which the threads get new shares
# At first a child takes one AB-cycle, until the share of crossovers that gain falls to SLOW. Then
# it takes up to MOST_CYCLES, until that share falls to STALLED.
SLOW, STALLED = 0.3, 0.02
MOST_CYCLES = 6
# When only this part of the allowance is left, the worse half of the population is dropped. That
# happens again each time that the allowance left halves.
HURRY = 0.2
SAFETY = 0.9  # the part of its allowance that a population is planned to take
GREEDY_STEPS = 50  # for each site


def effort_ratio(size: int) -> float:
    """The whole effort of a population on this many sites, as a multiple of its initialisation."""
    return 1.5 + size / 3000


def evolve(
    search: TourSearch, members: int, allowance: float = math.inf, elites: Sequence[Indices] = ()
) -> Generator[Work, None, int]:
    """Run a population of `members` tours, or fewer if the allowance of effort is too small.

    Returns how many it had. `elites` are good tours from earlier populations. They join late, as
    they would otherwise crowd out the others.
    """
    population, deadline = Population(search.space), search.spent + allowance
    initial_effort = allowance / effort_ratio(search.space.size)
    yield from _initialise(search, population, members, search.spent + SAFETY * initial_effort)
    members = len(population)
    evolution = _Evolution(search, population, deadline, HURRY * allowance)
    yield from evolution.run(1, SLOW)
    for order in elites:
        population.add(order)
    yield from evolution.run(MOST_CYCLES, STALLED)
    search.absorb(population.order(int(np.argmin(population.lengths()))))
    return members


def _initialise(search: TourSearch, population: Population, members: int, until: float) -> Stage:
    """Fill the population with local optima, or stop early once the effort spent is `until`."""
    randoms = [np.random.default_rng(seed) for seed in search.seeds()]
    started: dict[int, Descent] = {}
    ready: list[list[Indices]] = [[] for _ in randoms]

    def work(number: int, count: int, meter: Meter) -> None:
        while len(ready[number]) * count < members - len(population) and not meter.is_spent:
            if number not in started:
                order = greedy_tour(search.space, search.candidates, search.clock, randoms[number])
                meter.add(GREEDY_STEPS * len(order))
                started[number] = Descent(search, order)
            started[number].run(meter)
            if started[number].is_done:
                ready[number].append(started.pop(number).tour.sites())

    while len(population) < (members if search.spent < until else FEWEST_MEMBERS):
        yield work
        for orders in ready:
            while orders:
                population.add(orders.pop())


class _Evolution:
    """Crosses a population's members, generation after generation."""

    def __init__(
        self, search: TourSearch, population: Population, deadline: float, hurry: float
    ) -> None:
        self._search, self._population = search, population
        self._deadline, self._hurry = deadline, hurry
        self._operators = [
            EaxOperator(population, *search.candidates, seed) for seed in search.seeds()
        ]

    def run(self, most_cycles: int, least_rate: float) -> Stage:
        search, population = self._search, self._population

        def work(number: int, count: int, meter: Meter) -> None:
            count = min(count, max(len(parents) // FEWEST_MEMBERS, 1))
            if number < count:
                share = parents[number::count].tolist()
                self._operators[number].run(share, CHILDREN, most_cycles, GENERATIONS, meter)

        counts = np.zeros(2, dtype=np.int64)  # of crossovers and of successes
        while True:
            self._cull()
            parents = search.random.permutation(len(population))
            yield work
            for operator in self._operators:
                counts += operator.commit()
            if (lengths := population.lengths()).min() < search.length:
                search.offer(population.order(int(np.argmin(lengths))))
            if counts[0] >= (GENERATIONS - 1) * len(population):
                if counts[1] <= least_rate * counts[0]:
                    return
                counts[:] = 0

    def _cull(self) -> None:
        """Drop the worse half of the members if the deadline is near."""
        population = self._population
        if self._deadline - self._search.spent < self._hurry:
            self._hurry /= 2
            kept = max(len(population) // 2, FEWEST_MEMBERS)
            for number in sorted(
                np.argsort(population.lengths(), kind="stable")[kept:], reverse=True
            ):
                population.drop(number)
