"""The JSON of Overpass and of OpenStreetMap's own API, with `out body` or `out geom`."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from icosian.core.errors import InputError, excerpt
from icosian.streets.access import Tags
from icosian.streets.read.elements import Elements, Member, OsmNode, Relation, Wanted, located

_NOWHERE = (np.nan, np.nan)
# Points that come with no ids get ids from here down, one for each position.
_FIRST_OWN_ID = -(10**12)


def is_overpass(document: Any) -> bool:
    return isinstance(document, dict) and "elements" in document and "type" not in document


@dataclass(frozen=True)
class OverpassJson:
    document: dict[str, Any]

    @property
    def remark(self) -> str:
        return str(self.document.get("remark") or "").strip()

    def read(self, wanted: Wanted) -> Elements:
        if not isinstance(listed := self.document["elements"], list):
            raise InputError("its 'elements' are not a list of nodes, ways and relations")
        found = _Found(wanted)
        for number, element in enumerate(listed):
            try:
                found.add(element)
            except (TypeError, ValueError, LookupError, AttributeError, OverflowError):
                cause = f"is no node, way or relation: {excerpt(element)}"
                raise InputError(f"element {number} (counting from 0) {cause}") from None
        return found.elements()


class _Found:
    """The wanted elements so far."""

    def __init__(self, wanted: Wanted) -> None:
        self.wanted = wanted
        self.ways: list[tuple[int, int, int]] = []  # id, version and number of nodes
        self.tags: list[Tags] = []
        self.refs: list[int | None] = []
        self.points: list[tuple[float, float]] = []
        self.placed: dict[int, tuple[float, float]] = {}
        self.nodes: dict[int, OsmNode] = {}
        self.relations: dict[int, Relation] = {}

    def add(self, element: Any) -> None:
        kind, wanted = element["type"], self.wanted
        if kind in ("area", "count") or element.get("visible") is False:
            return
        if kind not in ("node", "way", "relation"):
            raise ValueError
        number = _whole(element["id"])
        tags = {key: str(value) for key, value in (element.get("tags") or {}).items()}
        if kind == "node":
            if "lat" in element:
                self.placed[number] = _point(element)
            if tags.keys() & wanted.nodes:
                self.nodes[number] = OsmNode(tags, _point(element))
        elif kind == "way" and (tags.keys() & wanted.ways or number in wanted.way_ids):
            self._add_way(number, _whole(element.get("version", 0)), tags, element)
        elif kind == "relation":
            members = []
            for one in element.get("members", ()):
                members.append(Member(one["type"][0], _whole(one["ref"]), one.get("role", "")))
                if one["type"] == "way" and one["ref"] in wanted.way_ids and "geometry" in one:
                    self._add_way(one["ref"], -1, {}, one)  # Any listing of its own is newer.
            if tags.keys() & wanted.relations:
                self.relations[number] = Relation(tags, members)
        if kind == "way" and "nodes" in element and "geometry" in element:
            shape = zip(element["nodes"], element["geometry"], strict=True)
            self.placed.update((_whole(node), _point(point)) for node, point in shape if point)

    def _add_way(self, number: int, version: int, tags: Tags, way: Any) -> None:
        points = [_point(point) for point in way.get("geometry", ())]
        refs = [*map(_whole, way["nodes"])] if "nodes" in way else [None] * len(points)
        self.ways.append((number, version, len(refs)))
        self.tags.append(tags)
        self.refs += refs
        self.points += points or [_NOWHERE] * len(refs)

    def elements(self) -> Elements:
        at = {point: node for node, point in self.placed.items()}
        refs = [
            at.setdefault(point, _FIRST_OWN_ID - len(at)) if node is None else node
            for node, point in zip(self.refs, self.points, strict=True)
        ]
        ids, versions, sizes = np.array(self.ways, dtype=np.int64).reshape(-1, 3).T
        elements = Elements(
            ids=ids,
            versions=versions,
            tag_sets=np.arange(len(ids)),
            tags=self.tags.__getitem__,
            starts=np.append(0, np.cumsum(sizes)),
            refs=np.array(refs, dtype=np.int64),
            points=np.array(self.points).reshape(-1, 2),
            nodes=self.nodes,
            relations=self.relations,
        )
        points = np.array(list(self.placed.values())).reshape(-1, 2)
        return located(elements, np.array(list(self.placed), dtype=np.int64), points)


def _whole(number: Any) -> int:
    if type(number) is not int or abs(number) >= 2**63:
        raise ValueError
    return number


def _point(place: Any) -> tuple[float, float]:
    """Overpass writes null for a point outside the area that was asked for."""
    if not place or "lat" not in place:
        return _NOWHERE
    return float(place["lon"]) + 0.0, float(place["lat"]) + 0.0
