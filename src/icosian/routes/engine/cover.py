"""`Cover`: how often a route passes along each edge, which is all that its length depends on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from icosian.core.arrays import Flags, Indices, Integers
from icosian.routes.engine.walk.order import order_passes
from icosian.routes.model import NetworkData
from icosian.routes.read.trip import Trip


@dataclass(frozen=True, eq=False)
class Cover:
    """`net` counts the passes along each edge less those against it, or if the graph is undirected
    whether their number is odd. A `walked` edge whose net is 0 is walked there and back.
    """

    net: Integers
    walked: Flags

    @cached_property
    def times(self) -> Integers:
        return np.where(self.net == 0, 2 * self.walked, np.abs(self.net))

    def is_connected(self, trip: Trip) -> bool:
        components = trip.graph.only(self.times > 0).components()[trip.stops]
        return bool((components == components[:1]).all())

    def steps(self, network: NetworkData, trip: Trip) -> tuple[Indices, Flags]:
        """The route through a connected cover. Circuits that stray from it are left out."""
        graph = trip.graph
        passes = np.repeat(np.arange(len(graph), dtype=np.int32), self.times)
        if not len(trip.stops) or not len(passes):
            return passes[:0], np.zeros(0, dtype=bool)
        is_way_back = (self.net[passes] == 0) & (np.diff(passes, prepend=-1) == 0)
        edges = trip.edges[passes]
        forward = ((self.net[passes] >= 0) & ~is_way_back) ^ (network.oneway[edges] < 0)
        start, end = self._ends(trip)
        walks = order_passes(
            network,
            edges,
            forward,
            directed=not graph.is_undirected,
            starts=np.array([start], dtype=np.int32),
            ends=np.array([end], dtype=np.int32),
        )
        count = walks.starts[1] if len(walks.starts) > 1 else len(passes)
        if graph.degrees(self.times)[start] == 0:
            count = 0
        return walks.edges[:count], walks.forward[:count]

    def _ends(self, trip: Trip) -> tuple[int, int]:
        graph = trip.graph
        if graph.is_undirected:
            loose = np.flatnonzero(graph.degrees(self.net) % 2).tolist()
            if loose and (loose[0] == trip.end or loose[1] == trip.start):
                loose.reverse()
        else:
            surplus = graph.surplus(self.net)
            loose = [*np.flatnonzero(surplus > 0), *np.flatnonzero(surplus < 0)]
        if loose:
            return loose[0], loose[1]
        given = trip.end if trip.start is None else trip.start
        home = int(graph.tails[np.argmax(trip.required)]) if given is None else given
        return home, home
