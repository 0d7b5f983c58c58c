"""`RouteStates`: the graph in which every legal route of an instance is a cycle."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from icosian.core.arrays import Flags, Indices
from icosian.routes.model import NetworkData, PostmanInstance, step_ends
from icosian.streets.turns import TurnGraph

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class RouteStates:
    """The states and arcs of the instance's `TurnGraph` that a route could use.

    A route that starts and ends at rest is closed through one more state, the *hub*. That has the
    step -1 and an edge of its own, after the instance's, and a route passes it exactly once.

    Each state ends at a *node*. Those that restrict no turn after them share the node of their
    vertex, and any other has one of its own. That keeps flows and linear programs small.
    """

    turns: TurnGraph
    hub: int  # -1 if there is none.
    edges: Indices  # The instance's edge for each state.
    origins: Indices  # The vertex at which each state starts, and -1 for the hub.
    ends: Indices  # The same for where it ends.
    is_usable: Flags
    is_safe: Flags  # The states of one component in which a route can cover all, if there is one.

    def __init__(self, network: NetworkData, instance: PostmanInstance, turns: TurnGraph) -> None:
        numbers = np.zeros(len(network), dtype=np.int32)
        numbers[instance.edges] = np.arange(len(instance.edges))
        self.edges, self.required = numbers[turns.steps >> 1], instance.required
        self.origins, self.ends = step_ends(network, turns.steps >> 1, turns.steps & 1 == 0)
        self._size, self.hub = instance.graph.size, -1

        components = turns.strong_components()
        wanted = (components >= 0) & self.required[self.edges]
        count = len(self.required)
        pairs = np.unique(components[wanted].astype(np.int64) * count + self.edges[wanted])
        complete = np.flatnonzero(np.bincount(pairs // count) == self.required.sum())
        self.is_safe = components == complete[0] if len(complete) else components >= 0
        if instance.is_circuit:
            self.is_usable = np.isin(components, complete)
            turns = turns.only(components[turns.sources()] == components[turns.targets])
        else:
            turns = self._with_hub(network, instance, turns)
            components = turns.strong_components()
            self.is_usable = (components == components[self.hub]) & (components >= 0)
        self.turns = turns.only(self.is_usable[turns.sources()] & self.is_usable[turns.targets])

    def _with_hub(
        self, network: NetworkData, instance: PostmanInstance, turns: TurnGraph
    ) -> TurnGraph:
        self.hub, (starts, ends) = len(turns), instance.end_candidates()
        is_open = network.open_steps(instance.edges)
        firsts = np.flatnonzero(is_open & np.isin(self.origins[: len(is_open)], starts))
        lasts = np.flatnonzero(is_open[turns.steps] & np.isin(self.ends, ends))
        sources = np.concatenate([turns.sources(), lasts, np.full(len(firsts), self.hub)])
        targets = np.concatenate([turns.targets, np.full(len(lasts), self.hub), firsts])
        arcs = _matrix(sources, targets, (self.hub + 1, self.hub + 1))

        self.edges = np.append(self.edges, np.int32(len(self.required)))
        self.required, self.is_safe = np.append(self.required, True), np.append(self.is_safe, True)
        steps, self.origins, self.ends = (
            np.append(values, np.int32(-1)) for values in (turns.steps, self.origins, self.ends)
        )
        return TurnGraph(steps, arcs.indptr.astype(np.int32), arcs.indices.astype(np.int32))

    def __len__(self) -> int:
        return len(self.turns)

    def uncovered(self) -> Indices:
        """The required edges that have no usable state. If there is one, there is no route."""
        counts = np.bincount(self.edges[self.is_usable], minlength=len(self.required))
        return np.flatnonzero(self.required & (counts == 0)).astype(np.int32)

    @cached_property
    def nodes(self) -> Indices:
        """The node at the end of each state."""
        turns, count = self.turns, len(self)
        is_plain = self.is_usable & (turns.steps == np.arange(count))
        exits = np.bincount(self.origins[is_plain], minlength=self._size)
        allowed = np.bincount(turns.sources()[is_plain[turns.targets]], minlength=count)
        is_free = (allowed == exits[self.ends]) & self.is_usable & (turns.steps >= 0)
        is_free[turns.sources()[~is_plain[turns.targets] & (turns.targets != self.hub)]] = False
        keys = np.where(is_free, self.ends, self._size + np.arange(count))
        keys[~self.is_usable] = -1
        return np.unique(keys, return_inverse=True)[1].astype(np.int32)

    @cached_property
    def exits(self) -> tuple[Indices, Indices]:
        """Each way to leave a node, in order of the nodes: that node, and the state entered."""
        is_first = np.zeros(len(self), dtype=bool)
        is_first[np.unique(self.nodes, return_index=True)[1]] = True
        turns = self.turns.only(is_first[self.turns.sources()])
        nodes = self.nodes[turns.sources()]
        order = np.argsort(nodes, kind="stable")
        return nodes[order], turns.targets[order]

    def missing_arcs(self) -> "csr_array":
        """An entry wherever a usable state starts at the end of another, but cannot follow it."""
        from scipy.sparse import csr_array

        real = np.flatnonzero(self.is_usable & (self.turns.steps >= 0))
        shape = len(self), self._size
        meeting = _matrix(real, self.ends[real], shape) @ _matrix(real, self.origins[real], shape).T
        arcs = _matrix(self.turns.sources(), self.turns.targets, meeting.shape)
        return csr_array(meeting > arcs)

    def cycle_of(self, steps: Indices) -> Indices:
        """The states of a walk, after the hub if there is one. It may make banned turns."""
        states = steps.copy() if self.hub < 0 else np.append(np.int32(self.hub), steps)
        has_copies = np.bincount(self.turns.steps + 1)[self.turns.steps[states] + 1] > 1
        for at in np.flatnonzero(has_copies).tolist():
            options = self.turns.after(states[at - 1])
            states[at] = next(iter(options[self.turns.steps[options] == states[at]]), states[at])
        return states


def _matrix(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> "csr_array":
    from scipy.sparse import csr_array

    return csr_array((np.ones(len(rows), dtype=np.int8), (rows, columns)), shape=shape)
