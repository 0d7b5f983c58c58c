"""`StreetMap`: the streets of a map that count for one mode of travel, between their junctions."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from icosian.core.arrays import Flags, Floats, Indices, Integers
from icosian.core.errors import InputError, arguments
from icosian.core.graph import Directions, checked_lengths, graph_digest, number_vertices
from icosian.geo.polylines import Polylines

# The newest rules by which maps are read. Answers name theirs, so each number's rules are kept.
MAP_RULES = 2
# Who may use a street: anyone, only those who go to or from a place on it, or only with leave.
PUBLIC, DESTINATION, PRIVATE = 0, 1, 2

# Sequences of steps that no path may contain. Step 2s is street s forward, and 2s + 1 backward. Two
# steps are a banned turn, and more are a restriction by way.
Banned = tuple[tuple[int, ...], ...]


@dataclass(frozen=True, kw_only=True)
class MapOptions:
    """The options with which a map is read."""

    mode: str  # Whose streets count.
    traffic: str  # The mode whose one-way rules apply.
    name: str | None = None  # The tag that holds the streets' names, if the user chose one.
    length: str | None = None  # The same for a graph's lengths.
    rules: int = MAP_RULES
    # Whether the map is to reach stops, and so has private roads, driveways and ways on which a
    # bike is pushed. A route along every street leaves those out.
    for_stops: bool = False


class Way(NamedTuple):
    """What the streets of one OpenStreetMap way or GeoJSON feature have in common."""

    origin: object  # Its id or its index.
    name: str
    oneway: int
    required: bool = True


@dataclass(frozen=True, kw_only=True, eq=False)
class Traffic:
    """How the streets can be travelled. A row of two is for the way forward and the way back."""

    speeds: Floats  # Rows of km/h, at the mode's usual pace.
    delays: Floats  # Rows of seconds, at signals and gates on the street or at its far end.
    access: NDArray[np.int8]  # Rows of PUBLIC, DESTINATION or PRIVATE.
    is_ferry: Flags
    can_stop: Flags  # Not in a tunnel, nor on a bridge, a motorway or a ferry.


@dataclass(frozen=True, kw_only=True, eq=False)
class StreetMap:
    """A street leads from the junction at its tail to that at its head, and passes no other.

    A barrier is no junction: each street that leads to it has a dead end of its own there.
    """

    junctions: tuple[Hashable, ...]  # Their ids, in the order in which the streets first name them.
    tails: Indices
    heads: Indices
    lines: Polylines
    lengths: Floats
    unit: str | None  # of the lengths
    oneway: Directions
    digest: str
    rules: int = MAP_RULES
    traffic: Traffic | None = None  # None for a file without tags, and under rules 1.
    banned: Banned = ()
    warnings: tuple[str, ...] = ()
    # The rest matters only to a route along every street.
    is_measured: bool = False  # Whether the lengths are those of the lines, and not the file's own.
    ways: Sequence[Way] = ()  # The way that each street is a part of.
    origin: str | None = None  # What the file calls those: "way" or "feature".
    repeated_lines: int = 0  # How many lines the file draws again over the same points.

    def __len__(self) -> int:
        return len(self.tails)


def make_street_map(
    ends: Sequence[Hashable],
    lines: Polylines,
    ways: Sequence[Way],
    options: MapOptions,
    *,
    origin: str,
    lengths: Floats | None = None,
    unit: str | None = None,
    warnings: Sequence[str] = (),
    repeated_lines: int = 0,
) -> StreetMap:
    """`ends` is tail, head, tail, head and so on. Without `lengths`, the lines are measured."""
    if not ways:
        raise InputError(f"it has no street that counts with {arguments(mode=options.mode)}")
    numbers, junctions = number_vertices(ends)
    if is_measured := lengths is None:
        lengths, unit = lines.lengths(), "m" if lines.on_earth else None
    lengths = checked_lengths(lengths, len(ways))
    oneway = np.array([way.oneway for way in ways], dtype=np.int8)
    required = np.array([way.required for way in ways], dtype=bool)
    sizes = (lines.starts, lines.points) if is_measured else (lengths,)
    return StreetMap(
        junctions=junctions,
        tails=numbers[0::2].copy(),
        heads=numbers[1::2].copy(),
        lines=lines,
        lengths=lengths,
        unit=unit,
        oneway=oneway,
        digest=graph_digest(numbers, oneway, required, *sizes),
        warnings=tuple(warnings),
        is_measured=is_measured,
        ways=ways,
        origin=origin,
        rules=options.rules,
        repeated_lines=repeated_lines,
    )


class SplitLines(NamedTuple):
    """The pieces into which lines are cut."""

    pieces: Polylines
    lines: Indices  # the line that each piece is part of
    ends: Integers  # for each piece, the indices of its first and last point among those given


def split_lines(points: Floats, nodes: Integers, lines: Indices, *, on_earth: bool) -> SplitLines:
    """Cut lines wherever they share a node. Each point has its node and its line, in order."""
    is_first = np.diff(lines, prepend=-1) != 0
    kept = np.flatnonzero(is_first | (nodes != np.roll(nodes, 1)))
    kept = kept[np.bincount(lines[kept], minlength=1)[lines[kept]] > 1]
    nodes, lines = nodes[kept], lines[kept]
    _, places, visits = np.unique(nodes, return_inverse=True, return_counts=True)
    is_end = (np.diff(lines, prepend=-1) != 0) | (np.diff(lines, append=-1) != 0)
    cuts = np.flatnonzero(is_end | (visits[places] > 1))
    ends = np.column_stack([cuts[:-1], cuts[1:]])[lines[cuts[:-1]] == lines[cuts[1:]]]
    counts = ends[:, 1] - ends[:, 0] + 1
    starts = np.append(0, np.cumsum(counts))
    picked = np.arange(starts[-1]) + np.repeat(ends[:, 0] - starts[:-1], counts)
    return SplitLines(
        Polylines(points[kept[picked]], starts, on_earth), lines[ends[:, 0]], kept[ends]
    )
