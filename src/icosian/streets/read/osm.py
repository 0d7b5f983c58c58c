"""OpenStreetMap's own files, XML and PBF."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from icosian.core.errors import InputError, excerpt
from icosian.core.wording import counted, one_line
from icosian.streets import access
from icosian.streets.map import MapOptions, StreetMap, Way, make_street_map, split_lines

_NOWHERE = (np.nan, np.nan)


def read_osm(data: bytes, kind: str, options: MapOptions) -> StreetMap:
    """`kind` is "osm" or "pbf". A way is broken where the file lacks one of its nodes."""
    ways: list[Way] = []
    nodes: list[int] = []
    counts = []
    places: dict[int, tuple[float, float]] = {}
    key, is_key_used = options.name or "name", options.name is None
    for way in _objects(data, kind, wanted_nodes=None):
        try:
            tags = dict(way.tags)
        except UnicodeError:
            raise InputError(f"way {way.id} has a tag that is not UTF-8 text") from None
        is_key_used |= key in tags
        if way.visible and access.counts(tags, options.mode):
            name = tags.get(key, tags.get("ref", ""))
            ways.append(Way(way.id, name, access.direction(tags, options.traffic)))
            counts.append(len(way.nodes))
            for node in way.nodes:
                nodes.append(node.ref)
                if node.location.valid():  # Overpass can write positions into the ways.
                    places[node.ref] = (node.lon, node.lat)
    if not is_key_used:
        raise InputError(f"no street has a tag {excerpt(key)}")
    for node in _objects(data, kind, wanted_nodes=nodes):
        if node.location.valid():
            places[node.id] = (node.lon, node.lat)

    points = np.array([places.get(node, _NOWHERE) for node in nodes]).reshape(-1, 2)
    is_known = ~np.isnan(points[:, 0])
    if ways and not is_known.any():
        raise InputError("it has ways, but not the nodes that give their positions")
    way_of = np.repeat(np.arange(len(ways)), counts)
    is_break = (np.diff(way_of, prepend=-1) != 0) | ~np.roll(is_known, 1)
    ids = np.array(nodes, dtype=np.int64)[is_known]
    lines = np.cumsum(is_break, dtype=np.int32)[is_known]
    split = split_lines(points[is_known], ids, lines, on_earth=True)
    warnings = []
    if broken := len(np.unique(way_of[~is_known])):
        warnings.append(
            f"parts of {counted(broken, 'way')} are missing: the file lacks their nodes"
        )
    return make_street_map(
        ids[split.ends].ravel().tolist(),
        split.pieces,
        [ways[way] for way in way_of[is_known][split.ends[:, 0]].tolist()],
        options,
        origin="way",
        warnings=warnings,
    )


def _objects(data: bytes, kind: str, wanted_nodes: list[int] | None) -> Iterator[Any]:
    """The highways, or these nodes. Two passes, as a file may have its ways before its nodes."""
    try:
        import osmium
    except ImportError:
        raise InputError(
            "reading OpenStreetMap files needs one more package: pip install 'icosian[osm]'"
        ) from None
    entities = osmium.osm.WAY if wanted_nodes is None else osmium.osm.NODE
    objects = osmium.FileProcessor(osmium.io.FileBuffer(data, kind), entities)
    if wanted_nodes is None:
        objects.with_filter(osmium.filter.KeyFilter("highway"))
    elif min(wanted_nodes, default=0) >= 0:  # An editor's new nodes have ids that it cannot take.
        objects.with_filter(osmium.filter.IdFilter(wanted_nodes))
    try:
        yield from objects
    except (RuntimeError, ValueError, osmium.InvalidLocationError) as error:
        cause = one_line(str(error)[:200])
        raise InputError(f"it is not a whole OpenStreetMap file: {cause}") from None
