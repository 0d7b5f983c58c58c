"""OpenStreetMap's turn restrictions, as the sequences of steps that they ban."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import islice

import numpy as np

from icosian.core.arrays import Integers
from icosian.streets import access
from icosian.streets.map import Banned, StreetMap
from icosian.streets.read.elements import Elements, Relation
from icosian.streets.rules import Rules

Steps = tuple[int, ...]

# Degrees to the right. They tell which turn is meant where a way is not split at the junction.
_ANGLES = {"left_turn": -90, "right_turn": 90, "straight_on": 0, "u_turn": 180}
_WIDEST = 89
# A restriction by way that allows more partial paths than this is taken for broken.
_MOST_PATHS = 10_000


def banned_steps(
    street_map: StreetMap, way_ids: Integers, elements: Elements, rules: Rules
) -> Banned:
    """`way_ids` has each street's way. `rules` counts what cannot be obeyed."""
    mode = rules.options.mode
    relations = {
        number: one
        for number, one in elements.relations.items()
        if access.restriction(one.tags, mode) or access.restriction(one.tags, mode, ":conditional")
    }
    if not relations:
        return ()
    members = {one.id for found in relations.values() for one in found.members if one.kind == "w"}
    junctions = _Junctions(street_map, way_ids, elements, members)
    banned: set[Steps] = set()
    for number, relation in relations.items():
        if not junctions.concerns(relation):
            continue
        is_conditional = access.restriction(relation.tags, mode, ":conditional") is not None
        rules.conditional += is_conditional or access.has_hours(relation.tags)
        if kind := access.restriction(relation.tags, mode):
            if (found := junctions.bans(relation, kind)) is None:
                rules.broken.append(number)
            banned.update(found or ())
    return tuple(sorted(banned))


class _Junctions:
    """The steps at the junctions of the ways that restrictions name."""

    def __init__(
        self, street_map: StreetMap, way_ids: Integers, elements: Elements, members: set[int]
    ) -> None:
        self.map, self.way_ids = street_map, way_ids
        self.nodes = {  # of every member that the file has, be it in this mode's map or not
            way: set(elements.refs[elements.span(number)].tolist())
            for way, number in elements.numbers(members).items()
        }
        self.missing = set(elements.refs[np.isnan(elements.points[:, 0])].tolist())
        self.origins = np.column_stack([street_map.tails, street_map.heads]).ravel()
        self.is_open = (street_map.oneway[:, None] != [-1, 1]).ravel()
        is_member = np.isin(way_ids, list(members)).repeat(2)
        self.steps: dict[int, list[int]] = defaultdict(list)  # by way
        self.leaving: dict[Hashable, list[int]] = defaultdict(list)  # by node
        for step in np.flatnonzero(np.isin(self.origins, self.origins[is_member])).tolist():
            self.leaving[self.end(step ^ 1)].append(step)
            if is_member[step]:
                self.steps[self.way(step)].append(step)

    def way(self, step: int) -> int:
        return int(self.way_ids[step // 2])

    def end(self, step: int) -> Hashable:
        return self.map.junctions[int(self.origins[step ^ 1])]

    def concerns(self, relation: Relation) -> bool:
        """Whether the mode can come to it by its `from` way or, if it has none, by any way."""
        ways = relation.ids("w", "from") or relation.ids("w", "to", "via", "")
        return any(way in self.steps for way in ways)

    def bans(self, relation: Relation, kind: str) -> list[Steps] | None:
        """The sequences that it bans, or None if it is broken."""
        froms, vias, tos = (relation.ids("w", role) for role in ("from", "via", "to"))
        via_nodes = relation.ids("n", "via")
        command, _, turn = kind.partition("_")
        if command not in ("no", "only") or not (froms and tos and (vias or via_nodes)):
            return None
        if turn.endswith("_on_red"):  # One may still turn, on green.
            return []
        if command == "no" and not (
            any(way in self.steps for way in tos) and all(way in self.steps for way in vias)
        ):
            return []  # The mode cannot make this turn anyway.
        arrivals = [step for way in froms for step in self.steps.get(way, ())]
        if vias:
            paths = list(islice(self._along(arrivals, set(vias)), _MOST_PATHS))
            if len(paths) == _MOST_PATHS:
                return None
            if shut := [way for way in vias if way not in self.steps]:
                tos = shut  # The mode must follow it as far as it can.
            else:
                paths = [path for path in paths if {*map(self.way, path[1:])} == {*vias}]
        else:
            paths = [(step,) for step in arrivals if self.end(step) in via_nodes]
            ways = [way for way in (*froms, *tos) if way in self.nodes]
            is_whole = all(self.nodes[way].issuperset(via_nodes) for way in ways)
            if not paths and is_whole and (command == "no" or self.missing.issuperset(via_nodes)):
                return []  # The junction has no other street, or lies beyond the border.
        return self._bans_after(paths, tos, turn, is_only=command == "only")

    def _along(self, arrivals: list[int], vias: set[int]) -> Iterator[Steps]:
        """Each path that goes on from an arrival along these ways, and uses no street twice."""
        paths: list[Steps] = [(step,) for step in arrivals]
        while paths:
            yield (path := paths.pop())
            for step in self.leaving[self.end(path[-1])]:
                if self.way(step) in vias and step not in path and step ^ 1 not in path:
                    paths.append((*path, step))

    def _bans_after(
        self, paths: list[Steps], tos: list[int], turn: str, *, is_only: bool
    ) -> list[Steps] | None:
        """The `paths` lead from the `from` way to where the `to` way should begin."""
        paths = [
            path
            for path in paths
            if any(self.end(path[-1]) in self.nodes.get(way, ()) for way in tos)
        ]
        if not paths:
            return None
        if not (open_paths := self._open(paths)):
            return []
        if not any(way in self.steps for way in tos):  # The one exit is shut to this mode.
            return list(self._others(open_paths[0], open_paths)) if len(open_paths) == 1 else None
        turns = [
            (*path, step)
            for path in paths
            for step in self.leaving[self.end(path[-1])]
            if self.way(step) in tos
        ]
        if turn == "u_turn" and (back := [one for one in turns if one[1] == one[0] ^ 1]):
            turns = back
        elif len(turns) > 1 and turn in _ANGLES:
            turns = [one for one in turns if self._fits(one, _ANGLES[turn])]
            if not turns:
                return None
        turns = self._open(turns)
        if not is_only:
            return turns
        if not turns:
            return None  # It commands a turn against a one-way rule.
        return [ban for one in turns for ban in self._others(one[:-1], turns)]

    def _open(self, paths: list[Steps]) -> list[Steps]:
        return [path for path in paths if self.is_open[list(path)].all()]

    def _others(self, path: Steps, allowed: list[Steps]) -> Iterator[Steps]:
        """Each way of leaving the path, at any junction on it, that no allowed sequence takes."""
        for count in range(1, len(path) + 1):
            onward = [one[count] for one in allowed if one[count:] and one[:count] == path[:count]]
            for step in self.leaving[self.end(path[count - 1])]:
                if self.is_open[step] and not any(self._is_same(step, one) for one in onward):
                    yield (*path[:count], step)

    def _is_same(self, step: int, other: int) -> bool:
        """Whether two steps from one junction are one street, as when two ways overlap."""
        a, b = (self.map.lines.line(one // 2)[:: -1 if one % 2 else 1] for one in (step, other))
        return self.end(step) == self.end(other) and np.array_equal(a, b)

    def _fits(self, steps: Steps, angle: int) -> bool:
        first_and_last = np.array([steps[0], steps[-1]], dtype=np.int32)
        bearings = self.map.lines.along(first_and_last // 2, first_and_last % 2 == 0).bearings()
        turned = bearings[2] - bearings[1] - 180
        return not abs((turned - angle + 180) % 360 - 180) > _WIDEST
