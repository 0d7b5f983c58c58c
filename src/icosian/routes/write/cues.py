"""The cue sheet: a row for each stretch of one street, with the turn onto it."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import compress, pairwise

import numpy as np

from icosian.core.arrays import Flags, Floats, Integers
from icosian.files.output import short
from icosian.routes.model import NetworkData, Walks, lengths_of, positions, step_ends

# The names of turns, and the angle in degrees up to which each applies.
_TURNS = {"straight on": 25, "bear {}": 55, "{}": 130, "sharp {}": 181}
_BACK = 179  # Where each direction of a street is an edge, only the angle shows a turn back.
_NOTICEABLE = 55  # Staying on a street at a junction needs a cue only for a sharper turn,
_CLEARLY = 20  # or if it is not straighter by this much than every other branch of the street.
_MOST_BRANCHES = 6  # of one street at one junction, that are looked at


def cue_starts(network: NetworkData, walks: Walks) -> Flags:
    """The steps that need a cue: those onto a new street, and those where one could go astray."""
    edges = walks.edges
    here = step_ends(network, edges, walks.forward)[0]
    names = _name_numbers(network)
    is_new: Flags = (names[edges] != np.roll(names[edges], 1)) | _u_turns(walks)
    is_new[walks.starts] = True
    ends = np.append(network.tails, network.heads).astype(np.int64)
    if network.lines is not None and network.is_map:
        is_junction = np.bincount(ends)[here] > 2
        angles = np.abs(_angles(network, walks))
        is_new |= (angles > _BACK) | (is_junction & (angles > _NOTICEABLE))
        is_new |= _forks(network, walks) != 0
        return is_new
    # Without angles, one cue spans several edges only along a named street that does not fork.
    branches, counts = np.unique(ends * len(names) + np.tile(names, 2), return_counts=True)
    forks = counts[np.searchsorted(branches, here.astype(np.int64) * len(names) + names[edges])] > 2
    is_named = np.array([bool(name) for name in network.names or [""] * len(network)], dtype=bool)
    is_new |= forks | ~is_named[edges]
    return is_new


def cue_rows(network: NetworkData, walks: Walks, *, numbered: bool) -> Iterator[list[object]]:
    """The header and the rows. If the walks are `numbered`, the first column says which."""
    lines = network.lines
    points = positions(network, lines) if lines is not None and lines.on_earth else None
    yield [
        *(["trail"] if numbered else []),
        *("cue", "turn", "street", "from", "to", "length", "repeated", "total"),
        *(("lat", "lon") if points is not None else ()),
        *([] if network.is_map else ["edges"]),
    ]
    firsts = np.flatnonzero(cue_starts(network, walks))
    froms, tos = (ends.tolist() for ends in step_ends(network, walks.edges, walks.forward))
    angles = np.where(_u_turns(walks), 180, _angles(network, walks))[firsts].tolist()
    forks = _forks(network, walks).tolist()
    starts = {step: number for number, step in enumerate(walks.starts.tolist(), 1)}
    edges, repeats = walks.edges.tolist(), walks.repeats().tolist()
    lengths, add_up = lengths_of(network, walks.edges), sum if network.is_whole else math.fsum
    shown = partial(round, ndigits=2) if network.unit == "m" else short
    names, vertices, is_list = network.names, network.vertices, not network.is_map
    trail, cue, total = 0, 0, 0.0
    for (step, stop), angle in zip(pairwise([*firsts.tolist(), len(edges)]), angles, strict=True):
        turn = _turn(angle, forks[step])
        if step in starts:
            trail, cue, total, turn = starts[step], 0, 0, "start"
        length = add_up(lengths[step:stop])
        repeated = add_up(compress(lengths[step:stop], repeats[step:stop]))
        cue, total = cue + 1, total + length
        yield [
            *([trail] if numbered else []),
            *(cue, turn, names[edges[step]] if names else ""),
            *(str(vertices[froms[step]]), str(vertices[tos[stop - 1]])),
            *map(shown, (length, repeated, total)),
            *(points[froms[step], ::-1].tolist() if points is not None else ()),
            *([" ".join([str(edge + 1) for edge in edges[step:stop]])] if is_list else ()),
        ]


def _name_numbers(network: NetworkData) -> Integers:
    return np.unique(network.names or [""] * len(network), return_inverse=True)[1]


def _forks(network: NetworkData, walks: Walks) -> Integers:
    """For each step on a map, whether another branch of its street could be taken for it.

    It is 1 if the step is to the right of that branch, -1 if to the left, and 0 if there is none.
    """
    steps, sides = walks.steps, np.zeros(len(walks.edges), dtype=np.int64)
    if network.lines is None or not network.is_map:
        return sides
    origins = np.column_stack([network.tails, network.heads]).ravel().astype(np.int64)
    keys = origins * len(network) + np.repeat(_name_numbers(network), 2)
    exits = np.flatnonzero(network.open_steps(np.ones(len(network), dtype=bool)))
    exits = exits[np.argsort(keys[exits], kind="stable")]
    lows, highs = (np.searchsorted(keys[exits], keys[steps], side) for side in ("left", "right"))
    bearings, angles = network.lines.bearings(), _angles(network, walks)
    for branch in range(_MOST_BRANCHES):
        others = exits[np.minimum(lows + branch, highs - 1)]
        theirs = (angles + 180 + bearings[others] - bearings[steps]) % 360 - 180
        is_rival = (others != steps) & (np.abs(theirs) < np.abs(angles) + _CLEARLY)
        sides[is_rival] = np.sign(angles - theirs)[is_rival]
    return sides


def _u_turns(walks: Walks) -> Flags:
    edges, forward = walks.edges, walks.forward
    turns: Flags = (edges == np.roll(edges, 1)) & (forward != np.roll(forward, 1))
    return turns


def _angles(network: NetworkData, walks: Walks) -> Floats:
    """The turn before each step, in degrees to the right. NaN where it is not known."""
    if network.lines is None:
        return np.full(len(walks.edges), np.nan)
    bearings = network.lines.bearings()
    onward = bearings[2 * walks.edges + ~walks.forward]
    behind = np.roll(bearings[2 * walks.edges + walks.forward], 1)
    angles: Floats = (onward - behind) % 360 - 180
    return angles


def _turn(angle: float, fork: int) -> str:
    if math.isnan(angle):
        return ""
    if abs(angle) > _BACK:
        return "turn back"
    name = next(name for name, limit in _TURNS.items() if abs(angle) < limit)
    if fork and name == "straight on":
        return "keep right" if fork > 0 else "keep left"
    return name.format("right" if angle > 0 else "left")
