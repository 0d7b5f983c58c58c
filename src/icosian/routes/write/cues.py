"""Cues: one for each stretch of one street, with the turn onto it."""

import math
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from icosian.core.arrays import Flags
from icosian.routes.model import NetworkData, Walks, lengths_of
from icosian.routes.write.descriptions import Descriptions, street_keys
from icosian.routes.write.turns import Roundabout, Turns

_NOTICEABLE = 55  # degrees: staying on a street at a junction needs a cue only for a sharper turn.
_COMPASS = (
    "north",
    "north-east",
    "east",
    "south-east",
    "south",
    "south-west",
    "west",
    "north-west",
)
# These have rows only where a trip starts or stops serving in the course of a roundabout.
_STAY, _LEAVE = "stay on the roundabout", "leave the roundabout"


class Cue(NamedTuple):
    """A row of the cue sheet."""

    first: int  # It is for the steps of the walks from this one,
    stop: int  # up to this one.
    turn: str
    side: str  # The branch to keep to, if several make that turn. At the start, a compass point.
    roundabout: Roundabout | None
    street: str
    description: str
    onto: str  # The name or else the description of the way that the turn leads to.
    landmark: str  # For a turn back, the street at whose junction it is.
    is_needed: bool  # Whether someone who keeps straight on without it could go astray.
    length: float
    repeated: float
    total: float
    serves: bool

    @property
    def turn_and_side(self) -> str:
        has_side = self.side and self.turn != "start"
        return f"{self.turn} and keep {self.side}" if has_side else self.turn

    @property
    def instruction(self) -> str:
        """Such as "Turn left onto Mill Lane"."""
        turn, link = self.turn, "onto"
        if self.roundabout:
            action = f"At the roundabout, {turn}"
        elif turn == "start":
            action, link = f"Head {self.side}" if self.side else "Start", "on"
        elif turn == "turn back":
            action = f"At {self.landmark}, turn back" if self.landmark else "Turn back"
            link = "on"
        elif turn in ("straight on", ""):
            action, link = "Continue", "on"
        else:
            verb = "turn " if turn.split()[0] in ("left", "right", "sharp") else ""
            action = f"{verb}{self.turn_and_side}".capitalize()
        return f"{action} {link} {self.onto}" if self.onto and turn != _STAY else action


def cues_of(network: NetworkData, walks: Walks, serves: Flags | None) -> list[list[Cue]]:
    """The cues of each walk. In a split, a cue's steps either all serve or all do not."""
    if not len(walks.edges):
        return [[] for _ in walks.starts]
    turns = Turns(network, walks)
    roundabouts = {one.first: one for one in turns.roundabouts()}
    is_new, inside = _needs_cue(turns), dict[int, str]()
    for one in roundabouts.values():
        inside |= dict.fromkeys(range(one.first + 1, one.leaving), _STAY) | {one.leaving: _LEAVE}
    is_new[list(inside)] = False
    if serves is not None:
        is_new |= serves != np.roll(serves, 1)
    is_needed, has_choice = (turns.is_back | turns.is_fork).tolist(), turns.has_choice.tolist()

    firsts = np.flatnonzero(is_new)
    edges, repeats = walks.edges.tolist(), walks.repeats().tolist()
    lengths, add_up = lengths_of(network, walks.edges), sum if network.is_whole else math.fsum
    names, is_start = network.names or [""] * len(network), turns.is_start.tolist()
    descriptions = Descriptions(network, walks) if network.way_rules else None

    def way(first: int, stop: int) -> tuple[str, str]:
        name = names[edges[first]]
        return name, descriptions.of(first, stop) if descriptions and not name else ""

    cues: list[list[Cue]] = []
    total: float = 0
    stretches = pairwise([*firsts.tolist(), len(edges)])
    for (first, stop), (turn, side) in zip(stretches, turns.words(firsts), strict=True):
        street, description = way(first, stop)
        onto, landmark = street or description, ""
        needed = is_needed[first] or (has_choice[first] and turn != "straight on")
        if roundabout := roundabouts.get(first):
            turn, side, needed, leaving = roundabout.turn, "", True, roundabout.leaving
            onward = way(leaving, max(stop, leaving + 1))
            street, description = onward if leaving < stop else (street, description)
            onto = "".join(onward)
        elif first in inside:
            turn, side, needed = inside[first], "", False
        elif is_start[first]:
            turn, side, total = "start", _compass_point(turns, first), 0
            cues.append([])
        elif turn == "turn back" and descriptions:
            landmark = descriptions.landmark(first - 1)
        length = add_up(lengths[first:stop])
        repeated = add_up(compress(lengths[first:stop], repeats[first:stop]))
        total += length
        words = turn, side, roundabout, street, description, onto, landmark
        is_served = serves is not None and bool(serves[first])
        cues[-1].append(Cue(first, stop, *words, needed, length, repeated, total, is_served))
    return cues


def _needs_cue(turns: Turns) -> Flags:
    """The steps onto a new street, and those where one could go astray."""
    network, edges = turns.network, turns.walks.edges
    keys = np.array(street_keys(network))
    streets = np.unique(keys, return_inverse=True)[1]
    is_new: Flags = (streets[edges] != np.roll(streets[edges], 1)) | turns.is_back | turns.is_start
    ends = np.append(network.tails, network.heads).astype(np.int64)
    if network.lines is not None and network.is_map:
        is_junction = np.bincount(ends)[turns.here] > 2
        is_new |= turns.is_fork | (is_junction & (np.abs(turns.angles) > _NOTICEABLE))
        return is_new
    # In a list, one cue spans several edges only along a named street that does not fork.
    branches, counts = np.unique(ends * len(keys) + np.tile(streets, 2), return_counts=True)
    taken = np.searchsorted(branches, turns.here.astype(np.int64) * len(keys) + streets[edges])
    is_named = np.array([bool(name) for name in network.names or [""] * len(network)], dtype=bool)
    is_new |= (counts[taken] > 2) | ~is_named[edges]
    return is_new


def _compass_point(turns: Turns, step: int) -> str:
    bearing = turns.bearings[turns.steps[step]]
    return _COMPASS[round(bearing / 45) % 8] if turns.network.on_earth and bearing >= 0 else ""
