"""`LegalSequence`: search on the order of the required edges, with legal paths between them."""

import numpy as np

from icosian.core.arrays import Indices, Integers, exact_dot
from icosian.core.graph import Graph
from icosian.core.meter import Meter
from icosian.routes.engine.sequence import SequenceSearch
from icosian.routes.engine.turns.states import RouteStates


class LegalSequence(SequenceSearch[Indices]):
    """Its routes are cycles of states. The vertices are the start of each state, then the nodes.

    A service is made by one state in each direction: the first that is usable. The hub's is last.
    """

    def __init__(
        self, states: RouteStates, costs: Integers, cost: float, meter: Meter, seed: int
    ) -> None:
        self._states, self._costs = states, costs
        (nodes, entered), ends = states.exits, states.nodes + len(states)
        self._real = np.flatnonzero(states.is_usable & (states.turns.steps >= 0)).astype(np.int32)
        tails = np.append(self._real, nodes + len(states))
        heads = np.append(ends[self._real], entered)
        arcs = Graph(int(ends.max()) + 1, tails, heads, np.ones(len(tails), dtype=bool))

        services = np.cumsum(states.required, dtype=np.int32)[states.edges] - 1
        self._entered = 2 * services + (states.turns.steps & 1)  # for each state
        serving = np.flatnonzero(states.is_usable & states.required[states.edges])
        found, firsts = np.unique(self._entered[serving], return_index=True)
        self._entries = np.full(2 * states.required.sum(), -1, dtype=np.int32)
        exits = self._entries.copy()
        self._entries[found], exits[found ^ 1] = serving[firsts], ends[serving[firsts]]
        weights = np.pad(self._costs[self._real], (0, len(nodes)))
        super().__init__(arcs, weights, (self._entries, exits), cost, meter, seed)

    def _services(self, route: Indices) -> Indices:
        states = self._states
        route = np.roll(route, -np.argmax(route == states.hub))
        return self._entered[route[states.required[states.edges[route]]]]

    def _route(self, walk: Integers) -> tuple[Indices, int]:
        walk = walk[walk < len(self._real)]
        cycle = np.where(walk < 0, self._entries[-1 - walk.clip(max=-1)], self._real[walk.clip(0)])
        return cycle, exact_dot(self._costs, np.bincount(cycle, minlength=len(self._costs)))
