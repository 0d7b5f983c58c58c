"""Seeded networks, and slow but plain answers for them. An edge is (from, to, length, oneway,
required)."""

import heapq
import random
from functools import cache

from icosian import Network

LENGTHS = {
    "whole": lambda rng: rng.randint(1, 100),
    "ties and zeros": lambda rng: rng.randint(0, 2),
    "real": lambda rng: rng.random() ** 4,
    "huge": lambda rng: 10**14 + rng.randint(0, 9),
    "far apart": lambda rng: rng.choice([1e-3, 1.0, 1.0, 1e12]) * (1 + rng.random()),
}


def random_edges(seed, vertices, edges, *, lengths="whole", oneway=0, required=1):
    """With loops and parallel edges. `oneway` and `required` are each edge's chances."""
    rng = random.Random(seed)
    return [
        (
            rng.randrange(vertices),
            rng.randrange(vertices),
            LENGTHS[lengths](rng),
            rng.random() < oneway,
            rng.random() < required,
        )
        for _ in range(edges)
    ]


def grid_edges(seed, side, *, oneway=0, required=1):
    """Streets, inside a two-way ring road and between two-way avenues, so that all are reached."""
    rng = random.Random(seed)
    edges = []
    for x in range(side):
        for y in range(side):
            for there in [(x + 1, y), (x, y + 1)]:
                if max(there) < side:
                    ends = rng.sample([(x, y), there], 2)
                    is_oneway = there[1] == y > 0 and rng.random() < oneway
                    edges.append((*ends, rng.randint(10, 99), is_oneway, rng.random() < required))
    return edges


def network_of(edges):
    return Network.from_edges(
        [edge[:3] for edge in edges],
        oneway=[edge[3] for edge in edges],
        required=[edge[4] for edge in edges],
    )


def ways_of(edges):
    for index, (tail, head, length, oneway, _) in enumerate(edges):
        yield index, tail, head, length
        if not oneway:
            yield index, head, tail, length


def shortest_route(edges, start=None, end=None, open=False):
    """Dijkstra's method over (start, vertex, edges still to walk). None if there is no route."""
    is_closed = start == end if end is not None else not open
    ways = list(ways_of(edges))
    required = sum(edge[4] << index for index, edge in enumerate(edges))
    homes = {vertex for edge in edges for vertex in edge[:2]} if start is None else {start}
    queue, seen = [(0, home, home, required) for home in homes], set()
    heapq.heapify(queue)
    while queue:
        cost, *state = heapq.heappop(queue)
        home, here, left = state = tuple(state)
        if not left and (here == home if is_closed else end in (None, here)):
            return cost
        if state not in seen:
            seen.add(state)
            for index, tail, head, length in ways:
                if tail == here:
                    heapq.heappush(queue, (cost + length, home, head, left & ~(1 << index)))
    return None


def least_trail_count(edges):
    ways = list(ways_of(edges))

    @cache
    def further(here, left):
        return min(
            (
                (tail != here) + further(head, left - {index})
                for index, tail, head, _ in ways
                if index in left
            ),
            default=0,
        )

    return further(None, frozenset(range(len(edges))))


def has_trail(edges, start=None, closed=False):
    ways = list(ways_of(edges))

    @cache
    def goes_on(home, here, left):
        if not left:
            return here == home or not closed
        return any(
            goes_on(home, head, left - {index})
            for index, tail, head, _ in ways
            if tail == here and index in left
        )

    homes = {way[1] for way in ways} if start is None else {start}
    return any(goes_on(home, home, frozenset(range(len(edges)))) for home in homes)
