"""Search on the order in which a route serves its required edges, with shortest paths between.

Where those edges lie scattered, the problem is close to the travelling salesman's, and a tree and a
matching leave a route several percent too long.
"""

import math
from abc import ABC, abstractmethod
from typing import Generic, TypeVar

import numpy as np

from icosian.core.arrays import Indices, Integers, exact_dot
from icosian.core.graph import Graph
from icosian.core.meter import Meter
from icosian.routes.engine.sequence.distances import EndDistances
from icosian.routes.engine.sequence.k_opt import ServiceKOpt
from icosian.routes.engine.walk_order import route_walk
from icosian.routes.model import NetworkData, PostmanInstance, TraversalCounts

ROUTE_BITS = 28  # The first route costs 2 to this power, on the kernels' scale.
MOST_KICKS = 2000  # in one trial, or one for each end of a service
# The most work for one trial. Distances are dear where thousands of edges meet at one vertex.
TRIAL_STEPS, TRIAL_STEPS_PER_ARC = 20_000_000, 50

AnyRoute = TypeVar("AnyRoute")


class SequenceSearch(ABC, Generic[AnyRoute]):
    """A subclass gives the arcs and the ends of the services, as `EndDistances` takes them.

    `cost` is that of some route. Nothing here is exact: what it finds is only offered to a search.
    """

    def __init__(
        self,
        arcs: Graph,
        costs: Integers,
        ends: tuple[Indices, Indices],
        cost: float,
        meter: Meter,
        seed: int,
    ) -> None:
        self._arcs = np.argsort(arcs.tails, kind="stable").astype(np.int32)
        arcs, unit = arcs.only(self._arcs), 2**ROUTE_BITS / max(cost, 1)
        weights = np.minimum(costs[self._arcs] * unit, 2 ** (ROUTE_BITS + 1)).astype(np.int32)
        first = np.searchsorted(arcs.tails, np.arange(arcs.size + 1)).astype(np.int32)
        self._distances = EndDistances(first, arcs.tails, arcs.heads, weights, *ends, meter)
        self._most_steps = TRIAL_STEPS + TRIAL_STEPS_PER_ARC * len(arcs)
        self._random = np.random.default_rng(seed)
        self._k_opt = ServiceKOpt(self._distances, int(self._random.integers(2**62)))
        self._kicks = min(MOST_KICKS, len(ends[0]))
        self._cost = math.inf  # of the route that the last trial found, or else was given

    def improve(self, route: AnyRoute, cost: float, *, kicks: bool = True) -> AnyRoute | None:
        """One trial from a route of this cost. If the last trial found that, this one goes on."""
        before = self._k_opt.cost
        self._distances.allow(self._most_steps)
        if is_new := cost != self._cost:
            entered = self._services(route)
            entered = entered[np.sort(self._one_pass_each(entered >> 1))]
            self._k_opt.load(np.roll(np.column_stack([entered, entered ^ 1]), -1).ravel())
        self._k_opt.improve(self._kicks if kicks else 0)
        self._cost = cost
        self._distances.allow(self._most_steps)
        if not (is_new or self._k_opt.cost < before) or (walk := self._k_opt.walk()) is None:
            return None
        route, found = self._route(np.where(walk < 0, walk, self._arcs[walk.clip(0)]))
        self._cost = min(cost, found)
        return route

    def _one_pass_each(self, services: Indices) -> Integers:
        shuffled = self._random.permutation(len(services))
        return shuffled[np.unique(services[shuffled], return_index=True)[1]]

    @abstractmethod
    def _services(self, route: AnyRoute) -> Indices:
        """The end at which the route enters a service, each time that it does."""

    @abstractmethod
    def _route(self, walk: Integers) -> tuple[AnyRoute, int]:
        """The route along the arcs and services of `ServiceKOpt.walk`, and its cost."""


class PostmanSequence(SequenceSearch[TraversalCounts]):
    """Each required edge is a service, whose even end is its tail.

    Unless the route is a circuit, service 0 is the rest between its end and its start. Two more
    vertices stand for those, with arcs that cost nothing from and to where they may be.
    """

    def __init__(
        self,
        network: NetworkData,
        instance: PostmanInstance,
        costs: Integers,
        cost: float,
        meter: Meter,
        seed: int,
    ) -> None:
        self._network, self._instance, self._costs = network, instance, costs
        graph, self._rests = instance.graph, int(not instance.is_circuit)
        origins = np.column_stack([graph.tails, graph.heads]).ravel()
        is_open = np.column_stack([np.ones(len(graph), dtype=bool), ~graph.oneway]).ravel()
        self._steps = steps = np.flatnonzero(is_open)
        self._served = served = np.flatnonzero(np.repeat(instance.required, 2))
        tails, heads = origins[steps], origins[steps ^ 1]
        entries, exits = (
            np.where(is_open[way], origins[served], -1) for way in (served, served ^ 1)
        )
        if self._rests:
            (starts, ends), before, after = instance.end_candidates(), graph.size, graph.size + 1
            tails = np.concatenate([tails, np.full_like(starts, before), ends])
            heads = np.concatenate([heads, starts, np.full_like(ends, after)])
            entries, exits = np.append((after, -1), entries), np.append((-1, before), exits)
        arcs = Graph(graph.size + 2, tails, heads, np.ones(len(tails), dtype=bool))
        costs = np.pad(costs[steps >> 1], (0, len(arcs) - len(steps)))
        both = entries.astype(np.int32), exits.astype(np.int32)
        super().__init__(arcs, costs, both, cost, meter, seed)

    def _services(self, route: TraversalCounts) -> Indices:
        network, instance = self._network, self._instance
        walk = route_walk(network, instance, route)
        edges = np.searchsorted(instance.edges, walk.edges)
        steps = 2 * edges + (walk.forward == (network.oneway[walk.edges] < 0))
        entered = np.searchsorted(self._served, steps[instance.required[edges]]) + 2 * self._rests
        return np.pad(entered, (self._rests, 0)).astype(np.int32)

    def _route(self, walk: Integers) -> tuple[TraversalCounts, int]:
        served = self._served[-1 - walk[walk < 0][self._rests :] - 2 * self._rests]
        steps = np.append(served, self._steps[walk[(walk >= 0) & (walk < len(self._steps))]])
        along, against = np.bincount(steps, minlength=2 * len(self._costs)).reshape(-1, 2).T
        net = (along + against) % 2 if self._instance.graph.is_undirected else along - against
        return TraversalCounts(net, along + against > 0), exact_dot(self._costs, along + against)
