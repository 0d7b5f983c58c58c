"""Small random fleet problems with every rule, and a brute force that knows nothing of icosian."""

import math
import random
from dataclasses import dataclass
from functools import cache
from itertools import combinations, pairwise, permutations

import icosian

INF = math.inf
DAY = 120


@dataclass(frozen=True)
class Van:
    start: int
    end: int | None
    capacity: float
    earliest: int
    latest: float
    shift: float
    max_length: float
    departs: bool


@dataclass(frozen=True)
class Case:
    """All numbers are whole. The problem has them in a `unit`, such as 0.1 or 1 / 3."""

    costs: tuple
    demand: tuple
    service: tuple
    earliest: tuple
    latest: tuple
    prize: tuple
    vans: tuple
    unit: float

    @property
    def stops(self):
        depots = {end for van in self.vans for end in (van.start, van.end)}
        return [place for place in range(len(self.costs)) if place not in depots]

    def problem(self):
        def given(amounts):
            return [None if one == INF else one * self.unit for one in amounts]

        names = [f"p{place}" for place in range(len(self.costs))]
        rows = []
        for number, van in enumerate(self.vans):
            keys = ("capacity", "depart" if van.departs else "earliest", "latest", "shift")
            limits = given([van.capacity, van.earliest, van.latest, van.shift, van.max_length])
            rows.append(
                dict(zip((*keys, "max_length"), limits, strict=True))
                | {"name": f"van {number}", "start": names[van.start]}
                | {"end": None if van.end is None else names[van.end]}
            )
        columns = ("demand", "service", "earliest", "latest", "prize")
        return icosian.FleetProblem(
            icosian.Places.from_matrix(list(map(given, self.costs)), names=names),
            vehicles=rows,
            open=True,
            **{column: given(getattr(self, column)) for column in columns},
        )

    def travel(self, van, stops):
        """That of a trip, or inf if it breaks a rule however it leaves."""
        path = [van.start, *stops, *([] if van.end is None else [van.end])]
        length = sum(self.costs[a][b] for a, b in pairwise(path))
        if length > van.max_length or sum(self.demand[stop] for stop in stops) > van.capacity:
            return INF
        is_free = van.shift < INF and not van.departs
        for leaves in range(van.earliest, DAY if is_free else van.earliest + 1):
            now = leaves
            for here, there in pairwise(path):
                now += self.costs[here][there]
                if there in stops:
                    if now > self.latest[there]:
                        return INF
                    now = max(now, self.earliest[there]) + self.service[there]
            if now <= van.latest and now - leaves <= van.shift:
                return length
        return INF


def random_case(seed, stops=6, *, prizes=True):
    """Each rule is there in some cases, with limits that often bind exactly."""
    rng = random.Random(seed)

    def maybe(chance, least, most):
        return rng.randint(least, most) if rng.random() < chance else INF

    depots = rng.choice([1, 1, 2])
    size = depots + rng.randint(max(1, stops - 3), stops)
    points = [(rng.randint(0, 12), rng.randint(0, 12)) for _ in range(size)]
    is_plane, missing = rng.random() < 0.5, rng.choice([0, 0, 0.25])

    def cost(a, b):
        if a == b or is_plane:
            return round(math.dist(points[a], points[b]))
        return INF if rng.random() < missing else rng.randint(0, 20)

    loads, windows, hours, shifts, lengths, optional = (rng.choice([0, 0.8]) for _ in range(6))

    def van():
        start, earliest = rng.randrange(depots), rng.choice([0, 0, 10])
        return Van(
            start=start,
            end=rng.choice([start, start, None, rng.randrange(depots)]),
            capacity=maybe(loads, 6, 14),
            earliest=earliest,
            latest=earliest + maybe(hours, 35, 90),
            shift=maybe(shifts, 25, 60),
            max_length=maybe(lengths, 20, 45),
            departs=rng.random() < 0.3,
        )

    count = rng.randint(1, 4)
    vans = tuple(van() for _ in range(count)) if rng.random() < 0.5 else (van(),) * count
    ends = {end for one in vans for end in (one.start, one.end)}

    def column(value, at_depots):
        return tuple(at_depots if place in ends else value() for place in range(size))

    earliest = column(lambda: rng.randint(0, 50) if rng.random() < windows else 0, 0)
    spans = column(lambda: maybe(windows, 0, 40), INF)
    return Case(
        costs=tuple(tuple(cost(a, b) for b in range(size)) for a in range(size)),
        demand=column(lambda: rng.randint(0, 6), 0),
        service=column(lambda: rng.choice([0, 0, 2, 5]), 0),
        earliest=earliest,
        latest=tuple(map(sum, zip(earliest, spans, strict=True))),
        prize=column(lambda: maybe(optional * prizes * 0.7, 1, 25), INF),
        vans=vans,
        unit=rng.choice([1, 1, 0.1, 1 / 3]),
    )


@cache
def served_at(case, *, balance=False):
    """For each set of stops that the vans can serve, the least total travel or longest trip."""
    stops, best = case.stops, {frozenset(): 0}
    subsets = [some for size in range(1, len(stops) + 1) for some in combinations(stops, size)]

    @cache
    def trips(van):
        found = (
            (some, min(case.travel(van, one) for one in permutations(some))) for some in subsets
        )
        return [(frozenset(some), travel) for some, travel in found if travel < INF]

    for van in case.vans:
        for done, so_far in list(best.items()):
            for some, travel in trips(van):
                value = max(so_far, travel) if balance else so_far + travel
                if not done & some and value < best.get(done | some, INF):
                    best[done | some] = value
    return best


def optimum(case, *, balance=False, dropped=()):
    """In the problem's unit. It is inf if there is no plan."""
    stops = set(case.stops).difference(dropped)
    values = [
        travel + sum(case.prize[stop] for stop in stops - served)
        for served, travel in served_at(case, balance=balance).items()
        if served <= stops
    ]
    return min(values) * case.unit


def fewest_dropped(case):
    required = {stop for stop in case.stops if case.prize[stop] == INF}
    return min(len(required - served) for served in served_at(case))


def true_value(case, plan, *, balance=False):
    """That of an answer's trips and lost prizes. It is inf if a trip breaks a rule."""
    vans = [case.vans[int(trip.vehicle.split()[1])] for trip in plan.trips]
    served = [stop for trip in plan.trips for stop in trip.stops]
    assert len({trip.vehicle for trip in plan.trips}) == len(vans)
    assert sorted([*served, *(one.stop for one in plan.left_out)]) == case.stops
    travel = [case.travel(van, trip.stops) for van, trip in zip(vans, plan.trips, strict=True)]
    lost = sum(prize for one in plan.left_out if (prize := case.prize[one.stop]) < INF)
    return (max(travel, default=0) if balance else sum(travel) + lost) * case.unit
