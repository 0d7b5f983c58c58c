"""`TurnGraph`: which step may follow which, so that any path through it makes only legal turns."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from icosian.core.arrays import Flags, Indices, Integers
from icosian.streets.map import Banned

Steps = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class TurnGraph:
    """A state is a step that has just been made, and an arc is a legal turn to the next.

    Step 2e is edge e from its tail to its head, and 2e + 1 is the way back. The first states are
    the steps themselves, with the same numbers. Each further state is a step that was reached along
    the beginning of a banned sequence, and so remembers it (Aho and Corasick, 1975).

    U-turns are among the arcs unless they are banned. A step that is barred has no arcs.
    """

    steps: Indices  # The step of each state.
    starts: Indices  # The arcs of state s are those from starts[s] up to starts[s + 1].
    targets: Indices  # The state that each arc leads to.

    @classmethod
    def of(cls, size: int, tails: Indices, heads: Indices, is_open: Flags, banned: Banned) -> Self:
        """For edges between `size` vertices. `is_open` says for each step if it may be made."""
        origins = np.column_stack([tails, heads]).ravel()
        ends = np.column_stack([heads, tails]).ravel()
        exits = np.flatnonzero(is_open).astype(np.int32)
        exits = exits[np.argsort(origins[exits], kind="stable")]
        first_exit = np.searchsorted(origins[exits], np.arange(size + 1)).astype(np.int32)

        states: dict[Steps, int] = {(step,): step for step, *_ in banned}
        longer = list(dict.fromkeys(one[:n] for one in banned for n in range(2, len(one))))
        states |= {steps: state for state, steps in enumerate(longer, len(ends))}
        steps = np.append(np.arange(len(ends)), [one[-1] for one in longer]).astype(np.int32)

        # At first every exit from the end of a state's step is an arc.
        counts = np.diff(first_exit)[ends[steps]] * is_open[steps]
        starts = np.append(0, np.cumsum(counts)).astype(np.int32)
        offsets = np.repeat(first_exit[ends[steps]] - starts[:-1], counts)
        targets = exits[offsets + np.arange(len(offsets), dtype=np.int32)]
        is_banned = set(banned).__contains__
        for before, state in states.items():
            for arc in range(starts[state], starts[state + 1]):
                endings = list(_endings((*before, int(targets[arc]))))
                remembered = next((states[one] for one in endings if one in states), targets[arc])
                targets[arc] = -1 if any(map(is_banned, endings)) else remembered
        return cls(steps, starts, targets).only(targets >= 0)

    def __len__(self) -> int:
        return len(self.steps)

    def sources(self) -> Indices:
        """The state that each arc leads from."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.starts))

    def only(self, arcs: Flags) -> Self:
        """The same states, with only these arcs."""
        before = np.append(0, np.cumsum(arcs, dtype=np.int32)).astype(np.int32)
        return type(self)(self.steps, before[self.starts], self.targets[arcs])

    def sorted_by(self, keys: Integers) -> tuple[Self, Indices]:
        """The same graph with its states in the order of these keys, and the new number of each."""
        order, numbers = np.argsort(keys, kind="stable"), np.empty(len(self), dtype=np.int32)
        numbers[order] = np.arange(len(self))
        counts = np.diff(self.starts)[order]
        starts = np.append(0, np.cumsum(counts)).astype(np.int32)
        arcs = np.repeat(self.starts[order] - starts[:-1], counts) + np.arange(starts[-1])
        return type(self)(self.steps[order], starts, numbers[self.targets[arcs]]), numbers

    def after(self, state: int) -> Indices:
        """The states that can follow this one."""
        return self.targets[self.starts[state] : self.starts[state + 1]]

    def strong_components(self) -> Indices:
        """A number for each state, shared by those that a legal round trip can pass together.

        It is -1 for a state that is on no round trip.
        """
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import connected_components

        arcs = csr_array((np.ones(len(self.targets)), self.targets, self.starts), (len(self),) * 2)
        labels = connected_components(arcs, connection="strong")[1]
        is_on_trip = np.bincount(labels)[labels] > 1
        is_on_trip[self.targets[self.targets == self.sources()]] = True  # a loop
        return np.where(is_on_trip, labels, -1)


def _endings(steps: Steps) -> Iterator[Steps]:
    """The sequence, and what is left of it as steps are taken off its front."""
    return (steps[start:] for start in range(len(steps)))
