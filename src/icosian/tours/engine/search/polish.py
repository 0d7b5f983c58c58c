"""The stages that improve the best tour itself, by Lin-Kernighan."""

from icosian.core.arrays import Indices
from icosian.core.meter import Meter
from icosian.tours.engine.search.kicks import Chain
from icosian.tours.engine.search.lin_kernighan import LinKernighan
from icosian.tours.engine.search.state import Search, Stage
from icosian.tours.engine.search.tour import ArrayTour


class Descent:
    """A tour on its way down to a local optimum."""

    def __init__(self, search: Search, order: Indices) -> None:
        self.is_done = False
        self.tour = ArrayTour(search.space, order)
        self._moves = LinKernighan(self.tour, *search.candidates)
        self._moves.wake_all(order)

    def run(self, meter: Meter) -> None:
        self.is_done = self._moves.run(meter)


def descend(search: Search) -> Stage:
    """One thread takes the best tour to a local optimum."""
    descent = Descent(search, search.best)

    def work(number: int, count: int, meter: Meter) -> None:
        if number == 0:
            descent.run(meter)

    while not descent.is_done:
        yield work
        search.offer(descent.tour.sites())


def polish(search: Search, kicks: float) -> Stage:
    """In each turn, every thread kicks its own copy of the best tour. Their gains are merged."""
    chains: dict[int, Chain] = {}

    def work(number: int, count: int, meter: Meter) -> None:
        moves = LinKernighan(ArrayTour(search.space, search.best), *search.candidates)
        chains[number] = Chain(moves, seeds[number])
        chains[number].run(meter, int(kicks / count) + 1)

    while kicks > 0:
        seeds = search.seeds()
        yield work
        for number in sorted(chains):
            chain = chains.pop(number)
            kicks -= chain.kicks
            (search.absorb if number else search.offer)(chain.order())
