"""The integer program of a route that makes no banned turn.

A column counts how often a route leaves a node by one exit, and the columns balance at every node.
They add up to traversals of edges, so the cuts of a route without bans hold for them as well.
"""

import numpy as np
from scipy.sparse import csr_array, vstack

from icosian.core.arrays import Floats, Integers
from icosian.core.graph import Graph
from icosian.core.linear import LinearProgram
from icosian.routes.engine.proof.cuts import NOISE
from icosian.routes.engine.proof.formulation import PostmanCuts, PostmanFormulation, incidence
from icosian.routes.engine.turns.states import RouteStates
from icosian.routes.model import PostmanInstance

MOST_CYCLE_CUTS = 100  # in one round


class LegalFormulation(PostmanFormulation):
    def __init__(self, instance: PostmanInstance, costs: Integers, states: RouteStates) -> None:
        nodes, entered = states.exits
        self._states, self._edges = states, states.edges[entered]
        is_oneway = np.ones(len(nodes), dtype=bool)
        self._exits = Graph(int(states.nodes.max()) + 1, nodes, states.nodes[entered], is_oneway)
        super().__init__(instance, costs)

    def _lay_out(self, instance: PostmanInstance, costs: Integers) -> None:
        states, exits, entered = self._states, self._exits, self._states.exits[1]
        columns, is_last = np.arange(len(exits)), entered == states.hub
        entries = [(self._edges[~is_last], columns[~is_last])]
        if not instance.is_closed:
            starts, ends = instance.end_candidates()
            is_first = exits.tails == states.nodes[states.hub]
            vertices = np.zeros(exits.size, dtype=np.int32)
            vertices[states.nodes] = states.ends
            start_links = np.searchsorted(starts, states.origins[entered[is_first]])
            end_links = len(starts) + np.searchsorted(ends, vertices[exits.tails[is_last]])
            entries.append((len(instance.edges) + start_links, columns[is_first]))
            entries.append((len(instance.edges) + end_links, columns[is_last]))
        where = tuple(np.concatenate(entries, axis=1))
        ones = np.ones(len(where[0]), dtype=np.int64)
        self.traversals = csr_array((ones, where), shape=(len(self.graph), len(exits)))

        has_choice = np.bincount(self._edges, minlength=len(states.required)) > 1
        lower = (states.required & ~has_choice)[self._edges].astype(np.int64)
        # Between two required edges, a shortest route enters no state twice.
        upper = np.where(is_last, 1, self.required.sum() + 2)
        self.program = LinearProgram(self.traversals.T @ costs, lower, upper)
        self.fixed_cost, self.counts_parity = 0, False
        self.program.add_rows(incidence(exits), np.zeros(exits.size, np.int64), equal=True)
        either = np.flatnonzero(instance.required & has_choice[: len(instance.edges)])
        self.program.add_rows(self.traversals[either], np.ones(len(either), np.int64))
        if is_last.any():
            self.program.add_rows(csr_array(1 * is_last[None]), np.ones(1, np.int64), equal=True)

    def own_cuts(self, values: Floats) -> list[PostmanCuts]:
        """Cuts against cycles that meet only at junctions where no legal turn joins them.

        A route that never leaves a set of nodes lies inside it or outside it. So, for any two
        required edges, it leaves the set, or serves the first outside, or the second inside.
        """
        exits, edges, is_used = self._exits, self._edges, values > NOISE
        components = exits.only(is_used).components()
        at_tail, at_head = components[exits.tails], components[exits.heads]
        is_serving = is_used & self._states.required[edges]
        served, by = np.unique([edges[is_serving], at_tail[is_serving]], axis=1)
        is_sole = np.bincount(served)[served] == 1
        labels, firsts = np.unique(by[is_sole], return_index=True)
        rows = []
        for label, edge in zip(labels[:MOST_CYCLE_CUTS], served[is_sole][firsts], strict=False):
            if len(others := np.setdiff1d(served, served[by == label])):
                is_inside = at_tail == label
                row = np.where(is_inside, (at_head != label) | (edges == others[0]), edges == edge)
                rows.append(csr_array(row[None].astype(np.int64)))
        if not rows:
            return []
        return [PostmanCuts(vstack(rows, format="csr"), np.ones(len(rows), dtype=np.int64))]
