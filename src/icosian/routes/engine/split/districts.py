"""Putting a route's traversals in an order that finishes one district before it starts the next.

A route that keeps straight on crosses the whole map again and again, and so would trips that are
cut from it. But its traversals balance at each node, so they fall into short cycles, and any cycles
that touch make a closed walk.
"""

import heapq
import math
from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from icosian.core.meter import Meter
from icosian.routes.engine.split.arcs import ArcWalk, TripGraph
from icosian.routes.model.split import Split

# Each drawing takes a number from these ranges: the part of a trip that a district may fill, with
# the rest left for pockets between districts, and how much sooner it grows towards the start.
FILL, HOMEWARD = (0.75, 0.95), (0, 0.6)
CORRIDOR = 0.7  # The most of a trip that a district's first cycle may fill.
MOST_MISFITS = 20  # A district is full once so many cycles have been too large for it.
STEPS_PER_NODE = 40  # that a search comes to


@dataclass
class District:
    traversals: list[int] = field(default_factory=list)  # by their places in the route
    length: float = 0
    load: float = 0
    way: float = math.inf  # to its gate and back
    gate: int = -1


class Districts:
    """Each grows from the farthest node that is left, until it is as much as a trip can do."""

    def __init__(
        self,
        graph: TripGraph,
        split: Split,
        route: ArcWalk,
        longest: float,
        random: np.random.Generator,
        meter: Meter,
    ) -> None:
        self._meter = meter
        self._fill, self._homeward = random.uniform(*FILL), random.uniform(*HOMEWARD)
        self._graph, self._route, self._limits = graph, route, (longest, split.heaviest)
        self._tails, self._heads = (
            ends[route.arcs].tolist() for ends in (graph.tails, graph.heads)
        )
        self._lengths = graph.lengths[route.arcs].tolist()
        self._loads = (np.append(split.demands, 0)[graph.edges[route.arcs]] * route.serves).tolist()
        self._ways = (graph.out + graph.home).tolist()
        self._left = self._by_tail(range(len(route.arcs)))

    def route(self) -> ArcWalk | None:
        """The districts in turn, with paths between them. None if time or a path is lacking."""
        graph, districts = self._graph, []
        # The traversals from the source to the sink are on no cycle.
        stem = [] if graph.source == graph.sink else self._shortest(graph.source, graph.sink)
        self._take(stem)
        touching: dict[int, list[District]] = defaultdict(list)
        for seed in sorted(self._left, key=self._ways.__getitem__, reverse=True):
            while self._left[seed]:
                new = self._grow(seed)
                nodes = dict.fromkeys(self._tails[at] for at in new.traversals)
                hosts = (old for node in nodes for old in touching[node] if self._fits(old, new, 1))
                if host := min(hosts, key=lambda old: old.length + old.way, default=None):
                    self._add(host, new)
                else:
                    districts.append(host := new)
                for node in nodes:
                    touching[node].append(host)
                if self._meter.is_spent:
                    return None
        return self._linked(stem[:-1], districts)

    def _grow(self, seed: int) -> District:
        """It takes the cycles at the nodes that it has, nearest to the seed first."""
        district, queue, misfits = District(), [(0.0, 0.0, seed)], 0
        cycle, distance = self._corridor(seed), 0.0
        if not self._fits(district, self._part(cycle), CORRIDOR):
            cycle = self._shortest(seed, seed)
        while True:
            part = self._part(cycle)
            if district.traversals and not self._fits(district, part, self._fill):
                misfits += 1
            else:
                self._add(district, part)
                self._take(cycle)
                walked = 0.0
                for at in cycle:
                    walked += self._lengths[at]
                    away, there = distance + min(walked, part.length - walked), self._heads[at]
                    heapq.heappush(
                        queue, (away + self._homeward * self._ways[there] / 2, away, there)
                    )
            while queue and not self._left[queue[0][2]]:
                heapq.heappop(queue)
            if not queue or misfits == MOST_MISFITS:
                return district
            _, distance, node = heapq.heappop(queue)
            cycle = self._shortest(node, node)

    def _corridor(self, seed: int) -> list[int]:
        """A cycle that comes as near to the start as any, so that a trip serves on its way."""
        came_by = self._tree(seed, None)
        gate = min(came_by, key=self._ways.__getitem__)
        self._take(there := self._path(came_by, seed, gate))
        back = [] if gate == seed else self._shortest(gate, seed)
        for at in there:
            self._left[self._tails[at]].append(at)
        return there + back

    def _part(self, cycle: list[int]) -> District:
        length, load = (
            sum(map(sizes.__getitem__, cycle)) for sizes in (self._lengths, self._loads)
        )
        gate = min((self._heads[at] for at in cycle), key=self._ways.__getitem__)
        return District(cycle, length, load, self._ways[gate], gate)

    def _fits(self, district: District, part: District, fill: float) -> bool:
        length = district.length + part.length + min(district.way, part.way)
        return (
            length <= fill * self._limits[0] and district.load + part.load <= fill * self._limits[1]
        )

    @staticmethod
    def _add(district: District, part: District) -> None:
        district.traversals += part.traversals
        district.length, district.load = district.length + part.length, district.load + part.load
        district.way, district.gate = min((district.way, district.gate), (part.way, part.gate))

    def _by_tail(self, traversals: Iterable[int]) -> dict[int, list[int]]:
        exits = defaultdict(list)
        for at in traversals:
            exits[self._tails[at]].append(at)
        return exits

    def _take(self, traversals: list[int]) -> None:
        for at in traversals:
            self._left[self._tails[at]].remove(at)

    def _shortest(self, start: int, goal: int) -> list[int]:
        """The fewest traversals that are left and lead from one node to the other."""
        return self._path(self._tree(start, goal), start, goal)

    def _tree(self, start: int, goal: int | None) -> dict[int, int]:
        """The traversal by which a breadth-first search comes to each node, up to the goal."""
        came_by: dict[int, int] = {}
        queue = deque([start])
        while queue and goal not in came_by:
            for at in self._left[queue.popleft()]:
                if (there := self._heads[at]) not in came_by:
                    came_by[there] = at
                    queue.append(there)
        self._meter.add(STEPS_PER_NODE * (len(came_by) + 10))
        return came_by

    def _path(self, came_by: dict[int, int], start: int, goal: int) -> list[int]:
        path = [came_by[goal]]
        while (node := self._tails[path[-1]]) != start:
            path.append(came_by[node])
        return path[::-1]

    def _circuit(self, district: District) -> list[int]:
        """Hierholzer's method, from the gate."""
        exits, node, done = self._by_tail(district.traversals), district.gate, []
        pending: list[int] = []
        while exits[node] or pending:
            if exits[node]:
                pending.append(exits[node].pop())
                node = self._heads[pending[-1]]
            else:
                done.append(pending.pop())
                node = self._tails[done[-1]]
        return done[::-1]

    def _linked(self, stem: list[int], districts: list[District]) -> ArcWalk | None:
        """The nearest district comes next, so that small ones can share a trip."""
        graph, (arcs, serves) = self._graph, self._route
        gates = np.unique([district.gate for district in districts]).astype(np.int32)
        searches, parts = graph.searches(gates), [ArcWalk(arcs[stem], serves[stem])]
        here = self._heads[stem[-1]] if stem else graph.source
        while districts:
            self._meter.add(STEPS_PER_NODE * graph.size // 4)
            goals = np.searchsorted(gates, [district.gate for district in districts])
            distances = graph.distances(searches, here)[goals]
            if distances[nearest := int(distances.argmin())] == math.inf or self._meter.is_spent:
                return None
            order = self._circuit(districts.pop(nearest))
            parts += [
                graph.path(searches, here, goals[nearest]),
                ArcWalk(arcs[order], serves[order]),
            ]
            here = self._heads[order[-1]]
        return ArcWalk.joined(parts)
