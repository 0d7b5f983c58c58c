"""What is to be done where one step of a walk meets the next: the turn, or a roundabout's exit."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from icosian.core.arrays import Flags, Floats, Indices, Integers
from icosian.routes.model import NetworkData, Walks, step_ends

# The names of turns, and the angle in degrees up to which each applies.
_TURNS = {"straight on": 25, "bear {}": 55, "{}": 130, "sharp {}": 181}
_BACK = 179  # Where each direction of a street is an edge, only the angle shows a turn back.
_CLEARLY = 20  # A branch could be taken for the step unless it turns by this much more,
_APART = 45  # and also parts from the step by this much.
_MOST_BRANCHES = 12  # at one junction, that are looked at


class Branches(NamedTuple):
    """The steps that could be made in place of those of a walk, other than turning back."""

    at: Integers  # The index in the walks of the step that is made. They are in this order.
    steps: Integers
    angles: Floats


class Roundabout(NamedTuple):
    """A way round from an entry to an exit."""

    first: int  # The index of the first step on the ring,
    leaving: int  # and of the step that leaves it.
    exit: int  # Counted from 1, after any full laps.
    laps: int
    side: str  # "left" or "right" if one could go round either way, and otherwise empty.

    @property
    def turn(self) -> str:
        """
        >>> Roundabout(0, 0, 3, 0, "").turn, Roundabout(0, 0, 12, 2, "left").turn
        ('take the 3rd exit', 'go left and round twice, then take the 12th exit')
        """
        endings = {} if self.exit // 10 % 10 == 1 else {1: "st", 2: "nd", 3: "rd"}
        take = f"take the {self.exit}{endings.get(self.exit % 10, 'th')} exit"
        times = {1: "once", 2: "twice"}.get(self.laps, f"{self.laps} times")
        going = " and ".join(filter(None, [self.side, f"round {times}" if self.laps else ""]))
        return f"go {going}, then {take}" if going else take


class Turns:
    """The turn before each step of some walks. Angles are in degrees to the right, or NaN."""

    def __init__(self, network: NetworkData, walks: Walks) -> None:
        self.network, self.walks, self.steps = network, walks, walks.steps
        self.here, self.there = step_ends(network, walks.edges, walks.forward)
        lines = network.lines
        # The direction in which each step of the network sets out.
        self.bearings = np.full(2 * len(network), np.nan) if lines is None else lines.bearings()
        self._backs = np.roll(self.steps, 1) ^ 1
        self.angles = self._angles(self._backs, self.steps)
        self.is_start = np.zeros(len(self.steps), dtype=bool)
        self.is_start[walks.starts[walks.starts < len(self.steps)]] = True
        self.is_back = (self.steps == self._backs) | (np.abs(self.angles) > _BACK)

    def _angles(self, backs: Indices | Integers, steps: Indices | Integers) -> Floats:
        angles: Floats = (self.bearings[steps] - self.bearings[backs]) % 360 - 180
        return angles

    @cached_property
    def branches(self) -> Branches:
        """A network with no positions has none, as they could not be told apart."""
        network = self.network
        origins = np.column_stack([network.tails, network.heads]).ravel()
        exits = np.flatnonzero(network.open_steps(np.full(len(network), network.lines is not None)))
        exits = exits[np.argsort(origins[exits], kind="stable")]
        firsts = np.searchsorted(origins[exits], np.arange(len(network.vertices) + 1))
        counts = np.diff(firsts)[self.here].clip(max=_MOST_BRANCHES) * ~self.is_start
        at = np.repeat(np.arange(len(counts)), counts)
        ranks = np.arange(len(at)) - (np.cumsum(counts) - counts)[at]
        steps = exits[firsts[self.here[at]] + ranks]
        angles = self._angles(self._backs[at], steps)
        is_back = (steps == self._backs[at]) | (np.abs(angles) > _BACK)
        kept = (steps != self.steps[at]) & ~is_back
        return Branches(at[kept], steps[kept], angles[kept])

    def _steps_with(self, branches: Flags) -> Flags:
        return np.bincount(self.branches.at[branches], minlength=len(self.steps)) > 0

    @cached_property
    def has_choice(self) -> Flags:
        return self._steps_with(np.ones(len(self.branches.at), dtype=bool))

    @cached_property
    def _is_rival(self) -> Flags:
        """Which branches could be taken by someone who has not been told to turn."""
        ours, theirs = self.angles[self.branches.at], self.branches.angles
        is_rival: Flags = np.abs(theirs) < np.abs(ours) + _CLEARLY
        return is_rival | (np.abs(theirs - ours) < _APART)

    @cached_property
    def is_fork(self) -> Flags:
        return self._steps_with(self._is_rival)

    def words(self, chosen: Integers) -> list[tuple[str, str]]:
        """For these steps: the turn and, if a branch makes the same turn, the side to keep to."""
        ours, theirs = self.angles[self.branches.at], self.branches.angles
        sectors = _sectors(ours)
        is_alike = np.where(sectors == 0, self._is_rival, sectors == _sectors(theirs))
        on_left, on_right = (self._steps_with(is_alike & f) for f in (theirs < ours, theirs > ours))
        sides = np.array(["", "right", "left", "middle"])[(on_left + 2 * on_right)[chosen]]
        angles = np.where(self.is_back, 180, self.angles)[chosen]
        return list(map(_words, angles.tolist(), sides.tolist()))

    @cached_property
    def _is_ring(self) -> Flags:
        """Which of the network's edges belong to a roundabout."""
        flags = [rule.is_roundabout for rule in self.network.way_rules]
        return np.array(flags or [False] * len(self.network), dtype=bool)

    def roundabouts(self) -> Iterator[Roundabout]:
        """Each passage that an exit describes: it does not start, end, turn back or fork inside."""
        is_on = self._is_ring[self.walks.edges]
        if not is_on.any():
            return
        has_other_way = self._steps_with(self._is_ring[self.branches.steps >> 1])
        is_unclear = self.is_start | self.is_back | has_other_way
        changes = np.flatnonzero(np.diff(is_on, prepend=False, append=False)).tolist()
        for first, leaving in zip(changes[::2], changes[1::2], strict=True):
            is_passage = leaving < len(is_on) and not self.is_start[[first, leaving]].any()
            if is_passage and not is_unclear[first + 1 : leaving].any():
                yield self._roundabout(first, leaving)

    def _roundabout(self, first: int, leaving: int) -> Roundabout:
        laps = first + np.flatnonzero(self.here[first:leaving] == self.here[first])
        passed = sum(len(self._exits(at)) for at in range(laps[-1] + 1, leaving))
        # Of several exits at one point, that which turns most sharply comes first.
        ours = self.angles[leaving]
        passed += sum(theirs * ours > ours * ours for theirs in self._exits(leaving))
        others = [angle for step, angle in self._branches_at(first) if self._is_ring[step >> 1]]
        side = "" if not others else "left" if self.angles[first] < others[0] else "right"
        return Roundabout(first, leaving, int(passed) + 1, len(laps) - 1, side)

    def _exits(self, at: int) -> list[float]:
        """The angles of the branches that leave a roundabout, where no rule bans the turn."""
        bans = self._bans
        return [
            angle
            for step, angle in self._branches_at(at)
            if not self._is_ring[step >> 1]
            and all(self.steps[at - len(way) : at].tolist() != way for way in bans.get(step, ()))
        ]

    @cached_property
    def _bans(self) -> dict[int, list[list[int]]]:
        """For a step, the sequences of steps after which it is banned."""
        bans: dict[int, list[list[int]]] = {}
        for *way, step in self.network.banned:
            bans.setdefault(step, []).append(way)
        return bans

    def _branches_at(self, at: int) -> list[tuple[int, float]]:
        rows = slice(*np.searchsorted(self.branches.at, [at, at + 1]))
        steps, angles = self.branches.steps[rows].tolist(), self.branches.angles[rows].tolist()
        return list(zip(steps, angles, strict=True))


def _sectors(angles: Floats) -> Floats:
    """A number that is the same for angles with the same name. It is 0 for straight on."""
    sectors: Floats = np.sign(angles) * np.digitize(np.abs(angles), list(_TURNS.values()))
    return sectors


def _words(angle: float, side: str) -> tuple[str, str]:
    if math.isnan(angle):
        return "", ""
    if abs(angle) > _BACK:
        return "turn back", ""
    name = next(name for name, limit in _TURNS.items() if abs(angle) < limit)
    if side and name == "straight on":
        return f"keep {side}", ""
    return name.format("right" if angle > 0 else "left"), side
