"""A plain scan of a walk for the turns that it must not make."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from icosian.core.arrays import Flags
from icosian.core.errors import CheckError
from icosian.routes.model import NetworkData, Walks, step_ends


def banned_sequences(
    network: NetworkData, walks: Walks, *, is_circuit: bool = False
) -> Iterator[tuple[int, tuple[int, ...]]]:
    """Each banned sequence in the walks, with the step at which it starts.

    A circuit is one walk that goes on from its last step to its first.
    """
    by_first: dict[int, list[tuple[int, ...]]] = defaultdict(list)
    for sequence in network.banned:
        by_first[sequence[0]].append(sequence)
    steps = walks.steps
    stops = np.append(walks.starts[1:], len(steps))
    for at in np.flatnonzero(np.isin(steps, list(by_first))).tolist():
        stop = stops[np.searchsorted(walks.starts, at, side="right") - 1]
        for sequence in by_first[int(steps[at])]:
            ahead = steps.take(range(at, at + len(sequence)), mode="wrap")
            if (is_circuit or at + len(sequence) <= stop) and tuple(ahead.tolist()) == sequence:
                yield at, sequence


def check_turns(network: NetworkData, walks: Walks, *, is_circuit: bool = False) -> None:
    for at, sequence in banned_sequences(network, walks, is_circuit=is_circuit):
        last = (at + len(sequence) - 1) % len(walks.edges)
        raise CheckError(f"step {last} makes a banned turn: {_turn_text(network, sequence)}")


def check_u_turns(network: NetworkData, walk: Walks, is_open: Flags, *, is_circuit: bool) -> None:
    """Each U-turn must be the only way on, among the open steps and the turns that are allowed."""
    steps, backs = walk.steps.tolist(), network.steps_back.tolist()
    origins = np.column_stack([network.tails, network.heads]).ravel().tolist()
    exits = defaultdict(list)
    for step in np.flatnonzero(is_open).tolist():
        exits[origins[step]].append(step)
    banned = set(network.banned)
    lengths = {len(sequence) - 1 for sequence in banned}

    def may_follow(at: int, step: int) -> bool:
        return not any(
            (*(steps[earlier % len(steps)] for earlier in range(at - length, at)), step) in banned
            for length in lengths
            if is_circuit or length <= at
        )

    for at in range(0 if is_circuit else 1, len(steps)):
        before, step = steps[at - 1], steps[at]
        if step == backs[before] and any(
            other != step and may_follow(at, other) for other in exits[origins[step]]
        ):
            turn = _turn_text(network, (before, step))
            raise CheckError(f"step {at} makes a U-turn where there is another way on: {turn}")


def _turn_text(network: NetworkData, steps: Sequence[int]) -> str:
    """Such as `from edge 4 (Mill Lane) onto edge 7, at vertex 12`."""
    turn = Walks.of_steps(np.array(steps, dtype=np.int32))
    texts = [
        f"edge {edge}"
        + (f" ({network.names[edge]})" if network.names and network.names[edge] else "")
        for edge in turn.edges.tolist()
    ]
    via = f" by {' and '.join(texts[1:-1])}" if len(texts) > 2 else ""
    vertex = network.vertices[step_ends(network, turn.edges, turn.forward)[0][-1]]
    return f"from {texts[0]}{via} onto {texts[-1]}, at vertex {vertex}"
