"""The life of one population: it is sown with local optima, and crossed until it stops gaining."""

import math
from collections.abc import Generator, Sequence

import numpy as np

from icosian.core.arrays import Indices
from icosian.core.meter import Meter
from icosian.tours.engine.search.assembly.breeder import Breeder
from icosian.tours.engine.search.assembly.population import Population
from icosian.tours.engine.search.greedy import greedy_tour
from icosian.tours.engine.search.polish import Descent
from icosian.tours.engine.search.state import Search, Stage, Work

FEWEST_MEMBERS = 8  # also of one thread's share
CHILDREN = 30  # of one crossover
GENERATIONS = 5  # in one turn, after which the members are dealt out again
# A child takes one AB-cycle until fewer crossovers than this gain. Then it takes up to MOST_CYCLES,
# until fewer than that do.
SLOW, STALLED = 0.3, 0.02
MOST_CYCLES = 6
# Once this part of the allowance is left, the population halves each time that the rest does.
HURRY = 0.2
SAFETY = 0.9  # the part of its allowance that a population is planned to take
GREEDY_STEPS = 50  # for each site


def sowings(size: int) -> float:
    """About how many times its sowing a population takes in all, for this many sites."""
    return 1.5 + size / 3000


def evolve(
    search: Search, members: int, allowance: float = math.inf, elders: Sequence[Indices] = ()
) -> Generator[Work, None, int]:
    """Run a population of this size, or the largest that fits the allowance. Returns which it was.

    `elders` are good tours. They join late, as they would crowd out the others before.
    """
    population, deadline = Population(search.space), search.spent + allowance
    sowing = allowance / sowings(search.space.size)
    yield from _sow(search, population, members, search.spent + SAFETY * sowing)
    members = len(population)
    breeding = _Breeding(search, population, deadline, HURRY * allowance)
    yield from breeding.run(1, SLOW)
    for order in elders:
        population.add(order)
    yield from breeding.run(MOST_CYCLES, STALLED)
    search.absorb(population.order(int(np.argmin(population.lengths()))))
    return members


def _sow(search: Search, population: Population, members: int, until: float) -> Stage:
    randoms = [np.random.default_rng(seed) for seed in search.seeds()]
    started: dict[int, Descent] = {}
    sown: list[list[Indices]] = [[] for _ in randoms]

    def work(number: int, count: int, meter: Meter) -> None:
        while len(sown[number]) * count < members - len(population) and not meter.is_spent:
            if number not in started:
                order = greedy_tour(search.space, search.candidates, search.clock, randoms[number])
                meter.add(GREEDY_STEPS * len(order))
                started[number] = Descent(search, order)
            started[number].run(meter)
            if started[number].is_done:
                sown[number].append(started.pop(number).tour.sites())

    while len(population) < (members if search.spent < until else FEWEST_MEMBERS):
        yield work
        for orders in sown:
            while orders:
                population.add(orders.pop())


class _Breeding:
    def __init__(
        self, search: Search, population: Population, deadline: float, hurry: float
    ) -> None:
        self._search, self._population = search, population
        self._deadline, self._hurry = deadline, hurry
        self._breeders = [Breeder(population, *search.candidates, seed) for seed in search.seeds()]

    def run(self, most_cycles: int, least_rate: float) -> Stage:
        search, population = self._search, self._population

        def work(number: int, count: int, meter: Meter) -> None:
            count = min(count, max(len(ring) // FEWEST_MEMBERS, 1))
            if number < count:
                share = ring[number::count].tolist()
                self._breeders[number].run(share, CHILDREN, most_cycles, GENERATIONS, meter)

        counts = np.zeros(2, dtype=np.int64)  # of crossovers and of successes
        while True:
            self._cull()
            ring = search.random.permutation(len(population))
            yield work
            for breeder in self._breeders:
                counts += breeder.hand_in()
            if (lengths := population.lengths()).min() < search.length:
                search.offer(population.order(int(np.argmin(lengths))))
            if counts[0] >= (GENERATIONS - 1) * len(population):
                if counts[1] <= least_rate * counts[0]:
                    return
                counts[:] = 0

    def _cull(self) -> None:
        population = self._population
        if self._deadline - self._search.spent < self._hurry:
            self._hurry /= 2
            kept = max(len(population) // 2, FEWEST_MEMBERS)
            for number in sorted(
                np.argsort(population.lengths(), kind="stable")[kept:], reverse=True
            ):
                population.drop(number)
