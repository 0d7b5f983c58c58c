"""Counts the illegal moves of a track by car or bike, from an OpenStreetMap file read here alone.

It shares no code or table with icosian, and knows only the rules on which every router agrees.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

import osmium

KEYS = {"drive": ("motorcar", "motor_vehicle", "vehicle"), "bike": ("bicycle", "vehicle")}
SOLID = {"wall", "fence", "stile", "turnstile", "full-height_turnstile"}
BARRIERS = {"drive": SOLID | {"bollard", "block", "cycle_barrier", "chain"}, "bike": SOLID}

Point = tuple[int, int]  # in the file's own unit, a ten-millionth of a degree


class Segment(NamedTuple):
    tail: int
    head: int
    way: int
    is_forward: bool


class Audit:
    def __init__(self, path: Path, mode: str) -> None:
        self.mode, self.points, self.barriers = mode, {}, set()
        self.exits, self.one_way = defaultdict(list), {}
        self.restrictions = defaultdict(list)  # by the way that they start from
        for item in osmium.FileProcessor(path):
            tags = dict(item.tags)
            if item.is_node():
                self.points[item.id] = item.location.x, item.location.y
                if self._blocks(tags):
                    self.barriers.add(item.id)
            elif item.is_way() and ("highway" in tags or tags.get("route") == "ferry"):
                self._add_way(item.id, [node.ref for node in item.nodes], tags)
            elif item.is_relation() and tags.get("type", "").startswith("restriction"):
                self._add_restriction(item.members, tags)
        self.nodes_at = defaultdict(list)
        for node in self.exits:
            self.nodes_at[self.points[node]].append(node)

    def faults(self, line: Sequence[Sequence[float]]) -> Counter[str]:
        """For a track of (lon, lat). U-turns are counted too, though they are no fault."""
        segments = [segment for segment, _ in groupby(self._segments(line))]
        found = Counter[str]()
        for index, (one, other) in enumerate(pairwise(segments)):
            is_u_turn = one.tail == other.head
            found["U-turn"] += is_u_turn
            found["barrier"] += one.head in self.barriers and not is_u_turn
            found["wrong way"] += self.one_way.get(one.way) == (not one.is_forward)
            for restriction in self.restrictions[one.way]:
                found["banned turn"] += _breaks(segments[index : index + 500], *restriction)
        return found

    def _blocks(self, tags: dict[str, str]) -> bool:
        keys = [key for key in (*KEYS[self.mode], "access") if key in tags]
        if keys and "barrier" in tags:
            return tags[keys[0]] == "no"
        return tags.get("barrier") in BARRIERS[self.mode] and tags.get("bollard") != "rising"

    def _add_way(self, way: int, nodes: list[int], tags: dict[str, str]) -> None:
        for tail, head in pairwise(nodes):
            if tail in self.points and head in self.points:
                self.exits[tail].append(Segment(tail, head, way, True))
                self.exits[head].append(Segment(head, tail, way, False))
        has_exception = any("bicycle" in key or "cycleway" in key for key in tags)
        if tags.get("oneway") in ("yes", "-1") and not (self.mode == "bike" and has_exception):
            self.one_way[way] = tags["oneway"] == "yes"

    def _add_restriction(
        self, members: osmium.osm.RelationMemberList, tags: dict[str, str]
    ) -> None:
        keys = [*(f"restriction:{key}" for key in KEYS[self.mode]), "restriction"]
        kind = next((tags[key] for key in keys if key in tags), "")
        if not kind or set(KEYS[self.mode]) & set(tags.get("except", "").split(";")):
            return
        roles = defaultdict(list)
        for member in members:
            roles[member.role, member.type].append(member.ref)
        for way in roles["from", "w"]:
            parts = roles["via", "n"], roles["via", "w"], roles["to", "w"]
            self.restrictions[way].append((kind.startswith("only"), *parts))

    def _segments(self, line: Sequence[Sequence[float]]) -> Iterator[Segment]:
        """The segment of each move. A stop lies between two nodes, and makes two moves of one."""
        points = [(round(lon * 1e7), round(lat * 1e7)) for lon, lat in line]
        last = None
        for here, there in pairwise(point for point, _ in groupby(points)):
            near = self.nodes_at.get(here, []) + self.nodes_at.get(there, [])
            near += [] if last is None else [last.tail, last.head]
            choices = [one for node in near for one in self.exits[node]]
            choices += [Segment(b, a, way, not forward) for a, b, way, forward in choices]
            if choices:
                last = min(choices, key=lambda one: self._misfit(one, here, there))
                # A move that is on no way crosses a square, which a car never does.
                if self.mode == "drive" or self._misfit(last, here, there)[0] < 10:
                    yield last

    def _misfit(self, segment: Segment, here: Point, there: Point) -> tuple[int, bool]:
        """How much longer the segment gets by this move. Of equal ones, a legal one is taken."""
        tail, head = self.points[segment.tail], self.points[segment.head]
        longer = sum(map(math.dist, (tail, here, there), (here, there, head))) - math.dist(
            tail, head
        )
        return round(longer), self.one_way.get(segment.way) == (not segment.is_forward)


def _breaks(
    ahead: list[Segment], is_only: bool, via_nodes: list[int], via_ways: list[int], to: list[int]
) -> bool:
    """Whether these segments, of which the first is on the `from` way, break the restriction."""
    first, second = ahead[:2]
    if via_nodes:
        if first.head not in via_nodes or second.tail != first.head:
            return False
        is_to = second.way in to and (second.way != first.way or second.head == first.tail)
        return (second.way not in to) if is_only else is_to
    ways = [way for way, _ in groupby(one.way for one in ahead[1:])][: len(via_ways) + 1]
    if second.way not in via_ways or len(ways) <= len(via_ways):
        return False
    return (set(ways[:-1]) == set(via_ways) and ways[-1] in to) != is_only
