"""The ways, nodes and relations of an OpenStreetMap file, as arrays and plain objects.

Taking them from osmium one by one is ten times as slow as having it write them out as OPL, its
format with one line for each, and reading that in bulk.
"""

import ctypes
import html
import re
import tempfile
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from icosian.core.arrays import Floats, Integers
from icosian.core.errors import InputError
from icosian.core.wording import one_line
from icosian.files.xml import without_declaration
from icosian.geo.sphere import are_degrees
from icosian.streets.access import Tags

_OPL = "opl,add_metadata=version,locations_on_ways=true"
_CHUNK = 1 << 21  # bytes of OPL that are read at a time
_ESCAPE = re.compile("%([0-9a-f]+)%")
# A line has an id, a version, dV if it is visible, and tags. Then come x and y, nodes or members.
_PLACED_NODE = re.compile(r"\nn([^ ]+) [^ ]+ dV [^ ]+ x([^ ]+) y(.+)")
_TAGGED_NODE = re.compile(r"\nn([^ ]++) [^ ]++ dV T([^ ]+) x([^ ]*) y(.*)")
_WAY = re.compile(r"\nw([^ ]+) v([^ ]+) dV T([^ ]*) N(.*)")
_RELATION = re.compile(r"\nr([^ ]+) [^ ]+ dV T([^ ]*) M(.*)")
_DELETED = re.compile(
    r"""<(node|way|relation)(?=[^<>]*\saction=["']delete)[^<>]*?"""
    r"(?:/>|>(?:[^<]++|<(?:nd|tag|member)\b|</(?:nd|tag|member)>)*+</\1>)"
)
_MEMBER_SHAPE = re.compile(r"(<member\b[^<>]*[^/<>])>(?:\s*<nd\b[^<>]*>)*+\s*</member>")
_POINT = np.dtype([("id", np.int64), ("at", np.float64, 2)])


class OsmNode(NamedTuple):
    tags: Tags
    point: tuple[float, float]  # Longitude and latitude, or NaN.


class Member(NamedTuple):
    kind: str  # "n", "w" or "r"
    id: int
    role: str


class Relation(NamedTuple):
    tags: Tags
    members: list[Member]

    def ids(self, kind: str, *roles: str) -> list[int]:
        return [one.id for one in self.members if one.kind == kind and one.role in roles]

    def rings(self) -> list[int]:
        """The ways around a multipolygon and its holes."""
        return list(dict.fromkeys(self.ids("w", "outer", "inner", "")))


@dataclass(frozen=True, kw_only=True, eq=False)
class Elements:
    """The ways keep the file's order, and way w has the nodes from starts[w] to starts[w + 1]."""

    ids: Integers
    versions: Integers
    tag_sets: Integers  # For each way, which of the different sets of tags it has.
    tags: Callable[[int], Tags]  # The set of tags with this number.
    starts: Integers
    refs: Integers  # The nodes' ids.
    points: Floats  # Their longitudes and latitudes, or NaN where the file lacks them.
    nodes: dict[int, OsmNode]  # Only those with a wanted key.
    relations: dict[int, Relation]

    def newest(self) -> Integers:
        """The ways, without the second listing or the older version of any."""
        order = np.lexsort([-self.versions, self.ids])
        return np.sort(order[np.unique(self.ids[order], return_index=True)[1]])

    def numbers(self, ids: Collection[int]) -> dict[int, int]:
        """Where those of these ways are that the file has."""
        found = np.flatnonzero(np.isin(self.ids, list(ids)))
        found = found[np.argsort(self.versions[found], kind="stable")]
        return dict(zip(self.ids[found].tolist(), found.tolist(), strict=True))

    def span(self, way: int) -> slice:
        return slice(self.starts[way], self.starts[way + 1])


class Wanted(NamedTuple):
    """The keys for which an element of each kind is read."""

    nodes: Sequence[str] = ()
    ways: Sequence[str] = ()
    relations: Sequence[str] = ()
    way_ids: Collection[int] = ()  # Ways to read by their ids, if there are no keys for ways.


class OsmSource(Protocol):
    @property
    def remark(self) -> str:
        """What Overpass said, if it could not finish."""

    def read(self, wanted: Wanted) -> Elements: ...


@dataclass(frozen=True)
class OsmFile:
    """XML or PBF."""

    data: bytes
    kind: str  # "osm" or "pbf"
    remark: str = ""

    @classmethod
    def of_xml(cls, text: str, *, keep_deleted: bool = False) -> "OsmFile":
        """Osmium knows neither what JOSM marks as deleted, nor Overpass's shapes of members."""
        if "delete" in text and not keep_deleted:
            text = _DELETED.sub("", text)
        if "</member>" in text:
            text = _MEMBER_SHAPE.sub(r"\1/>", text)
        remark = re.search("<remark>([^<]*)", text)
        # Osmium takes only bytes, which without a declaration are UTF-8.
        data = without_declaration(text).encode(errors="replace")
        return cls(data, "osm", html.unescape(remark[1]).strip() if remark else "")

    def read(self, wanted: Wanted) -> Elements:
        # Osmium finds the positions fastest, but only of nodes with positive ids that come before
        # their ways. That is usual in PBF. Otherwise every node is written out and looked up here.
        if self.kind == "pbf":
            elements = _parse(self._opl(wanted, locate=True), wanted, locate=False)
            if not np.isnan(elements.points).any():
                return elements
        return _parse(self._opl(wanted, locate=False), wanted, locate=True)

    def _opl(self, wanted: Wanted, *, locate: bool) -> Iterator[str]:
        """Whole lines, many at a time, each after a line break."""
        try:
            import osmium
        except ImportError:
            raise InputError(
                "reading OpenStreetMap files needs one more package: pip install 'icosian[osm]'"
            ) from None
        handlers: list[Any] = []
        filters = {osmium.osm.RELATION: wanted.relations}
        if wanted.ways:
            filters[osmium.osm.WAY] = wanted.ways
        if locate:
            filters[osmium.osm.NODE] = wanted.nodes
            handlers.append(osmium.NodeLocationsForWays(osmium.index.create_map("flex_mem")))
            handlers[0].ignore_errors()
        for kind, keys in filters.items():
            handlers.append(osmium.filter.KeyFilter(*keys or [""]))
            handlers[-1].enable_for(kind)
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            path = Path(folder, "map.opl")
            writer = osmium.SimpleWriter(osmium.io.File(str(path), _OPL))
            try:
                with writer, osmium.io.Reader(osmium.io.FileBuffer(self.data, self.kind)) as reader:
                    osmium.apply(reader, *handlers, writer)
            except (RuntimeError, ValueError, IndexError, osmium.InvalidLocationError) as error:
                _keep_if_failed(writer)
                cause = one_line(str(error)[:200])
                raise InputError(f"it is not a whole OpenStreetMap file: {cause}") from None
            handlers.clear()
            with path.open(encoding="utf-8", errors="replace", newline="\n") as lines:
                while chunk := lines.read(_CHUNK):
                    yield f"\n{chunk}{lines.readline()}"


def _keep_if_failed(writer: Any) -> None:
    """Keep a writer that cannot be closed for ever, as osmium aborts if one is destroyed."""
    try:
        writer.close()
    except RuntimeError:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(writer))


def _parse(chunks: Iterator[str], wanted: Wanted, *, locate: bool) -> Elements:
    """With `locate`, the nodes' own lines give the positions, and not only the ways' lines."""
    numbers: dict[str, int] = {}
    ways, refs, placed = [np.zeros((0, 4), np.int64)], [_points("")], [_points("")]
    nodes, relations = {}, {}
    keys = [f"{key}=" for key in wanted.nodes]
    for chunk in chunks:
        if locate:
            placed.append(_points("\n".join(map(" ".join, _PLACED_NODE.findall(chunk)))))
        for node, text, x, y in _TAGGED_NODE.findall(chunk):
            if any(key in text for key in keys):
                nodes[int(node)] = OsmNode(_tags(text), (float(x or "nan"), float(y or "nan")))
        for relation, text, members in _RELATION.findall(chunk):
            listed = (one.partition("@") for one in members.split(",") if one)
            found = [Member(one[0], int(one[1:]), role) for one, _, role in listed]
            relations[int(relation)] = Relation(_tags(text), found)
        rows = _WAY.findall(chunk)
        if not wanted.ways:
            rows = [row for row in rows if int(row[0]) in wanted.way_ids]
        if rows:
            ids, versions, texts, lists = zip(*rows, strict=True)
            tag_sets = [numbers.setdefault(text, len(numbers)) for text in texts]
            counts = [listed.count("n") for listed in lists]
            ways.append(np.array([[*map(int, ids)], [*map(int, versions)], tag_sets, counts]).T)
            text = "\n".join(lists).translate(str.maketrans(",xy", "\n  ", "n"))
            refs.append(_points(f"{text}\n".replace("  \n", " nan nan\n")))

    way_ids, way_versions, way_tags, sizes = np.concatenate(ways).T
    listed_nodes, tag_texts = np.concatenate(refs), list(numbers)
    elements = Elements(
        ids=way_ids,
        versions=way_versions,
        tag_sets=way_tags,
        tags=lambda number: _tags(tag_texts[number]),
        starts=np.append(0, np.cumsum(sizes)),
        refs=listed_nodes["id"],
        points=listed_nodes["at"],
        nodes=nodes,
        relations=relations,
    )
    if not locate:
        return elements
    known = np.concatenate(placed)
    return located(elements, known["id"], known["at"])


def located(elements: Elements, ids: Integers, points: Floats) -> Elements:
    """With these positions of nodes, and else those that any way gives for them. The last wins."""
    ids, points = np.append(elements.refs, ids), np.vstack([elements.points, points])
    known = np.flatnonzero(are_degrees(points))
    known = known[np.argsort(ids[known], kind="stable")]
    at = np.searchsorted(ids[known], elements.refs, side="right") - 1
    found = np.full_like(elements.points, np.nan)
    if len(known):
        is_found = ids[known[at]] == elements.refs
        found[is_found] = points[known[at[is_found]]]
    return replace(elements, points=found)


def _points(text: str) -> Any:
    """Lines of an id, a longitude and a latitude."""
    return np.loadtxt(text.split("\n"), _POINT, ndmin=1) if text.strip() else np.zeros(0, _POINT)


def _tags(text: str) -> Tags:
    pairs = (pair.partition("=") for pair in text.split(",") if pair)
    return {_unescaped(key): _unescaped(value) for key, _, value in pairs}


def _unescaped(text: str) -> str:
    if "%" not in text:
        return text
    return _ESCAPE.sub(lambda match: chr(min(int(match[1], 16), 0x10FFFF)), text)
