"""Seeded networks, and slow but plain answers for them. An edge is (from, to, length, oneway,
required)."""

import heapq
import random
from collections import defaultdict
from dataclasses import replace
from functools import cache

from icosian import Network
from icosian.core.problem import data_of, wrap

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


def with_bans(network, banned):
    return wrap(Network, replace(data_of(network), banned=tuple(banned)))


def open_steps(edges):
    """Where each step that may be made starts and ends."""
    steps = {2 * index: edge[:2] for index, edge in enumerate(edges)}
    return steps | {2 * index + 1: edge[1::-1] for index, edge in enumerate(edges) if not edge[3]}


def random_bans(seed, edges, count):
    rng, steps, banned = random.Random(seed), open_steps(edges), set()
    exits = defaultdict(list)
    for step, (here, _) in steps.items():
        exits[here].append(step)
    for first in rng.choices(list(steps), k=count):
        path = [first]
        for _ in range(rng.choice([1, 1, 1, 2, 3])):
            if onward := exits[steps[path[-1]][1]]:
                path.append(rng.choice(onward))
        if len(path) > 1:
            banned.add(tuple(path))
    return sorted(banned)


def needless_u_turns(edges, banned, last):
    """The steps that turn round after the `last` ones, if there is another way on.

    The edges must have at most one one-way edge from any vertex to another.
    """
    steps, step = open_steps(edges), last[-1]
    here, there = steps[step]
    exits = [one for one in steps if steps[one][0] == there and is_legal([*last, one], banned)]
    is_one_side = edges[step // 2][3] and here != there
    return [
        back
        for back in exits
        if len(exits) > 1
        and (back == step ^ 1 or (is_one_side and edges[back // 2][3] and steps[back][1] == here))
    ]


def is_legal(steps, banned):
    return not any(
        tuple(steps[at : at + len(one)]) == one for one in banned for at in range(len(steps))
    )


def shortest_legal(edges, banned, start=None, end=None, open=False, u_turns="allow"):
    """Dijkstra's method over the last steps that matter, and the edges that are still to walk."""
    is_closed = start == end if end is not None else not open
    is_circuit, steps = is_closed and start is None, open_steps(edges)
    required = sum(edge[4] << index for index, edge in enumerate(edges))
    if not required and (is_closed or None in (start, end)):
        return 0
    beginnings = {one[:count] for one in banned for count in range(1, len(one))}
    beginnings |= {(step,) for step in steps}
    # A circuit starts as if it had just made the steps with which it ends.
    queue = sorted((0, home, home, required) for home in (beginnings if is_circuit else [()]))
    seen = set()
    while queue:
        cost, *state = heapq.heappop(queue)
        home, last, left = state = tuple(state)
        if state in seen:
            continue
        seen.add(state)
        here = steps[last[-1]][1] if last else start
        is_at_end = here == start if is_closed else end in (None, here)
        if last and not left and (last == home if is_circuit else is_at_end):
            return cost
        needless = needless_u_turns(edges, banned, last) if last and u_turns != "allow" else []
        for step, (tail, _) in steps.items():
            endings = [(*last[at:], step) for at in range(len(last) + 1)]
            if (
                here in (None, tail)
                and step not in needless
                and not any(one in banned for one in endings)
            ):
                kept = next(one for one in endings if one in beginnings)
                entry = cost + edges[step // 2][2], home, kept, left & ~(1 << step // 2)
                heapq.heappush(queue, entry)
    return None
