"""`TrailSolver`: one trail that uses every edge exactly once, or the fewest such trails."""

from typing import Any

import numpy as np

from icosian.core.answer import Status
from icosian.core.arrays import Integers, first
from icosian.core.graph import Graph
from icosian.core.limits import Budget
from icosian.core.solver import Progress
from icosian.core.wording import counted
from icosian.routes.check.trail_bound import rules_out_trail, with_forced_start
from icosian.routes.check.turns import banned_sequences
from icosian.routes.engine.flow import orient
from icosian.routes.engine.reasons import disconnected, signs_witness, unbalanced
from icosian.routes.engine.walk_order import order_trails, reordered
from icosian.routes.model import NetworkData, NetworkSolution, Walks

REORDERINGS = 4  # Each avoids the last turn of the longer sequences that the one before has made.


class TrailSolver:
    """One solve of a trail problem. With `fewest`, there is no `start` and it is not `closed`."""

    def __init__(
        self, network: NetworkData, budget: Budget, *, fewest: bool, closed: bool, start: int | None
    ) -> None:
        self.budget = budget
        self.bound: int | None = None
        self.warnings: list[str] = []
        self.solution: NetworkSolution | None = None
        self.reason: str | None = None
        self.witness: dict[str, Any] | None = None
        self._network, self._meter = network, budget.meter()
        self._fewest, self._closed, self._start = fewest, closed, start

    @property
    def value(self) -> int | None:
        """The number of trails. It meets the bound, unless banned turns have cut some in two."""
        return None if self.solution is None else len(self.solution.walks.starts)

    @property
    def status(self) -> Status:
        if self.solution is None:
            return Status.INFEASIBLE if self.reason else Status.UNKNOWN
        return Status.OPTIMAL if self.value == self.bound else Status.FEASIBLE

    @property
    def is_finished(self) -> bool:
        return self.status is not Status.UNKNOWN or bool(self.warnings)

    def progress(self) -> Progress:
        return Progress(self.budget.clock.seconds, self.value, self.bound)

    def run(self) -> None:
        network, graph, start = self._network, self._network.graph(), self._start
        if not self._fewest and (edges := self._disconnected_edges(graph)):
            self.reason, self.witness = disconnected(network, edges, start)
        elif (oriented := self._orient(graph)) is not None:
            directions, signs = oriented[0][: len(graph)], oriented[1][: graph.size]
            if self._fewest:
                self.witness = signs_witness(network, graph, signs)
            elif rules_out_trail(graph, signs, start, self._closed):
                self.reason, self.witness = unbalanced(network, graph, signs, start, self._closed)
            if self.reason is None:
                self._keep_legal(order_trails(network, graph, directions, start))
        self.budget.charge([self._meter])

    def _keep_legal(self, walks: Walks) -> None:
        """Reorder the trails to avoid banned turns, and cut them at any that are left."""
        network, least = self._network, len(walks.starts)
        avoided: set[tuple[int, ...]] = {steps for steps in network.banned if len(steps) == 2}
        made = []
        if network.banned or (network.is_map and network.oneway.any()):
            for _ in range(REORDERINGS):
                walks = reordered(network, walks, sorted(avoided))
                if not (made := list(banned_sequences(network, walks))):
                    break
                avoided |= {steps[-2:] for _, steps in made}
        if made:
            cuts = np.unique([at + len(steps) - 1 for at, steps in made]).astype(np.int32)
            turns = counted(len(cuts), "banned turn")
            if not self._fewest:
                self.warnings.append(
                    f"the best trail that was found makes {turns}, so it is not given; "
                    "whether a legal one exists is not known"
                )
                return
            walks = walks._replace(starts=np.union1d(walks.starts, cuts))
            self.warnings.append(f"trails were cut at {turns}, so fewer trails may be possible")
        self.bound, self.solution = least, NetworkSolution(walks)

    def _disconnected_edges(self, graph: Graph) -> list[int]:
        """An edge that is not connected to the start or, with no start, two that are apart."""
        if not len(graph):
            return []
        components = graph.components()
        home = components[graph.tails[0] if self._start is None else self._start]
        if (at := first(components[graph.tails] != home)) is None:
            return []
        return [0, *at] if self._start is None else [*at]

    def _orient(self, graph: Graph) -> tuple[Integers, Integers] | None:
        """Directions and signs, as from `orient`. Any for a dummy edge and vertex come last."""
        if graph.is_mixed:
            if self._start is not None and not self._closed:
                graph = with_forced_start(graph, self._start)
            return orient(graph, self._meter)
        signs = np.zeros(graph.size, np.int64) if graph.is_undirected else np.sign(graph.surplus())
        return np.ones(len(graph), dtype=np.int64), signs
