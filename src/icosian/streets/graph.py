"""`StreetGraph`: a map as a traveller sees it, with each street's line and costs each way."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from icosian.core.arrays import Flags, Floats, Indices, Integers
from icosian.core.graph import Graph
from icosian.geo.polylines import Polylines
from icosian.streets.map import Banned
from icosian.streets.turns import TurnGraph


@dataclass(frozen=True, kw_only=True, eq=False)
class StreetGraph:
    """A row of two is for the way from a street's tail to its head, and for the way back."""

    size: int  # How many junctions.
    tails: Indices
    heads: Indices
    lines: Polylines
    km: Floats  # Rows, with inf for a direction that is barred.
    seconds: Floats  # Rows.
    access: NDArray[np.int8]  # Rows of PUBLIC, DESTINATION or PRIVATE.
    can_stop: Flags
    banned: Banned

    @cached_property
    def turns(self) -> TurnGraph:
        is_open = np.isfinite(self.km).ravel()
        return TurnGraph.of(self.size, self.tails, self.heads, is_open, self.banned)

    def step_ends(self) -> Indices:
        """The junction at which each step arrives."""
        return np.column_stack([self.heads, self.tails]).ravel()

    def without_twins(self) -> "StreetGraph":
        """Edges with the same ends and line are one street, with the lower costs each way.

        A directed graph has two for a two-way street, and a stop on it may leave by either.
        """
        low, high = np.minimum(self.tails, self.heads), np.maximum(self.tails, self.heads)
        pairs = low.astype(np.int64) * self.size + high
        _, pair_of, counts = np.unique(pairs, return_inverse=True, return_counts=True)
        same_step = np.arange(2 * len(pairs))  # The step of the first twin that each stands for.
        seen: dict[tuple[int, int, bytes], int] = {}
        for edge in np.flatnonzero(counts[pair_of] > 1).tolist():
            tail, head, line = self.tails[edge], self.heads[edge], self.lines.line(edge)
            if (step := seen.get((tail, head, line.tobytes()))) is not None:
                same_step[2 * edge : 2 * edge + 2] = step, step ^ 1
            else:
                seen[head, tail, line[::-1].tobytes()] = 2 * edge + 1
                seen[tail, head, line.tobytes()] = 2 * edge
        kept = same_step[::2] == np.arange(0, len(same_step), 2)
        if kept.all():
            return self
        steps = 2 * (np.cumsum(kept) - 1)[same_step // 2] + same_step % 2
        is_open = np.isfinite(self.km).ravel()

        def least(rows: NDArray[np.generic], most: float) -> Floats:
            merged = np.full(2 * kept.sum(), most)
            np.minimum.at(merged, steps[is_open], rows.ravel()[is_open])
            return merged.reshape(-1, 2)

        return replace(
            self,
            tails=self.tails[kept],
            heads=self.heads[kept],
            lines=self.lines.chosen(kept),
            km=least(self.km, np.inf),
            seconds=least(self.seconds, np.inf),
            access=least(self.access, self.access.max()).astype(np.int8),
            can_stop=self.can_stop[kept],
            banned=tuple(tuple(steps[list(one)].tolist()) for one in self.banned),
        )

    def pieces(self) -> Indices:
        """A number for each street, shared by those that one legal round trip can pass.

        It is -1 for a street that is on no round trip.
        """
        if self.banned:
            # The two directions of a street may lie in different pieces. The larger counts.
            labels, pieces = self.turns.strong_components(), np.full(len(self.km), -1, np.int32)
            by_size = np.argsort(np.where(labels < 0, 0, np.bincount(labels + 1)[labels + 1]))
            pieces[self.turns.steps[by_size] // 2] = labels[by_size]
            return pieces
        forward, back = np.isfinite(self.km).T
        tails = np.where(forward, self.tails, self.heads)
        heads = np.where(forward, self.heads, self.tails)
        pieces = Graph(self.size, tails, heads, forward != back).strong_components()
        return np.where(pieces[tails] == pieces[heads], pieces[tails], -1)

    def mileposts(self) -> Floats:
        """For each point of the lines, the metres up to it along all of them, end to end."""
        return np.cumsum(np.append(0, self.lines.steps()[:-1]))

    def cut(self, edges: Integers, rows: Integers, points: Floats) -> "StreetGraph":
        """The same map with a new junction at each of these points, numbered from `size`.

        Each lies on its street in `edges`, before its row of the lines' points. They must lie
        apart, and come in the order of the lines.
        """
        old, count = self.lines, len(edges)
        added = self.size + np.arange(count)
        # Each new point comes twice: it ends one line and starts the next.
        points = np.insert(old.points, rows.repeat(2), points.repeat(2, axis=0), axis=0)
        moved = old.starts + 2 * np.searchsorted(rows, old.starts)
        starts = np.insert(moved, edges + 1, rows + 2 * np.arange(count) + 1)
        lines = Polylines(points, starts, on_earth=True)

        # A street's costs, which may be the file's own, are shared out by the parts' lines.
        owners = np.insert(np.arange(len(self.km)), edges, edges)
        is_part, shares = np.isin(owners, edges), np.ones(len(owners))
        metres = lines.chosen(is_part).lengths()
        shares[is_part] = metres / np.bincount(owners[is_part], metres)[owners[is_part]]

        def parts_of(step: int) -> range:
            first, last = np.searchsorted(owners, [step // 2, step // 2 + 1]).tolist()
            return range(2 * last - 1, 2 * first, -2) if step % 2 else range(2 * first, 2 * last, 2)

        banned = []
        for first, *via, last in self.banned:
            path = (parts_of(first)[-1], *(part for step in via for part in parts_of(step)))
            banned.append((*path, parts_of(last)[0]))
            if via and last == via[-1] ^ 1:  # Nor may one turn round before the end of the street.
                banned += [(*path[:-n], path[-n - 1] ^ 1) for n in range(1, len(parts_of(last)))]
        return StreetGraph(
            size=self.size + count,
            tails=np.insert(self.tails, edges + 1, added),
            heads=np.insert(self.heads, edges, added),
            lines=lines,
            km=self.km[owners] * shares[:, None],
            seconds=self.seconds[owners] * shares[:, None],
            access=self.access[owners],
            can_stop=self.can_stop[owners],
            banned=tuple(banned),
        )
