"""The points of GeoJSON, GPX, KML and KMZ files, each with its named values, as a table."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from icosian.core.errors import InputError, excerpt
from icosian.core.wording import counted, some_of
from icosian.files.compression import member_names, read_members
from icosian.files.geojson import features_of, geometries, is_on_earth, positions
from icosian.files.tables import Table, check_cells
from icosian.files.text import decode
from icosian.files.xml import parse_xml
from icosian.places.model import PlacesData
from icosian.places.read.options import PlacesOptions, numbered
from icosian.places.read.table import Located, places_of


class Waypoint(NamedTuple):
    line: int
    fields: Mapping[str, str]
    coordinates: tuple[str, str]


def cell_text(value: Any) -> str:
    """A JSON value as a table's cell."""
    if value is None or isinstance(value, str):
        return value or ""
    return repr(value) if type(value) in (int, float) else json.dumps(value, ensure_ascii=False)


def table_of(records: Sequence[Mapping[str, str]]) -> Table:
    """Keys that differ only in case are one column, unless some record has both."""
    keys = dict.fromkeys(key for record in records for key in record)
    check_cells(len(records), len(keys))
    apart = {key for shape in set(map(tuple, records)) for key in _twins(shape)}
    spellings: dict[str, str] = {}
    headings = {
        key: key if key.casefold() in apart else spellings.setdefault(key.casefold(), key)
        for key in keys
    }
    blank = dict.fromkeys(headings.values(), "")
    rows = (blank | {headings[key]: cell for key, cell in one.items()} for one in records)
    return Table(tuple(blank), [tuple(row.values()) for row in rows])


def _twins(keys: Iterable[str]) -> list[str]:
    return [key for key, count in Counter(map(str.casefold, keys)).items() if count > 1]


def places_at(
    points: Sequence[Waypoint],
    others: Counter[str],
    options: PlacesOptions,
    *,
    roles: tuple[str, str] = ("lat", "lon"),
    warnings: Sequence[str] = (),
) -> PlacesData:
    """The points of a map file. `others` counts, by their kind, the things that are no points."""
    ignored = some_of([counted(count, kind) for kind, count in (+others).items()])
    if not points:
        raise InputError(f"places must be points, and this has {ignored or 'none'}")
    own = table_of([point.fields for point in points])
    taken, added = set(map(str.casefold, own.headings)), roles
    while not taken.isdisjoint(added):
        added = (f"geometry.{added[0]}", f"geometry.{added[1]}")
    table = Table(
        own.headings + added,
        [row + point.coordinates for row, point in zip(own.rows, points, strict=True)],
    )
    if ignored:
        warnings = [*warnings, f"only points are places, which leaves out {ignored}"]
    columns = {role: index for index, role in enumerate(roles, len(own.headings))}
    lines = [point.line for point in points]
    return places_of(Located(table, lines, columns, warnings=tuple(warnings)), options)


def read_geojson(document: Any, options: PlacesOptions) -> PlacesData:
    options.refuse_matrix("GeoJSON")
    options.refuse_columns("GeoJSON", but=("name",))
    shapes, owners, fields, others = [], [], [], Counter[str]()
    for number, feature in enumerate(features_of(document)):
        parts = list(geometries(feature.get("geometry"), number))
        for kind, coordinates in parts or [("Point", [])]:
            if kind != "Point":
                others["line" if kind == "LineString" else "polygon"] += 1
            elif coordinates == []:
                others["unlocated feature"] += 1
            else:
                shapes.append(positions([coordinates], number))
                owners.append(number)
                fields.append(_feature_fields(feature, coordinates[2:]))
    on_earth = not shapes or is_on_earth(shapes, owners, document)
    points = [
        Waypoint(number, own, (repr(y), repr(x)) if on_earth else (repr(x), repr(y)))
        for number, own, shape in zip(owners, fields, shapes, strict=True)
        for x, y in shape.tolist()
    ]
    with numbered("feature"):
        return places_at(points, others, options, roles=("lat", "lon") if on_earth else ("x", "y"))


def _feature_fields(feature: dict[str, Any], height: list[Any]) -> dict[str, str]:
    properties = feature.get("properties")
    values = dict(properties) if isinstance(properties, dict) else {}
    if "id" in feature:
        values.setdefault("id", feature["id"])
    if height:
        values.setdefault("ele", height[0])
    return {key: cell_text(value) for key, value in values.items()}


def read_gpx(text: str, options: PlacesOptions) -> PlacesData:
    """The waypoints or, where there are none, the points of routes."""
    options.refuse_matrix("GPX")
    options.refuse_columns("GPX", but=("name",))
    root, lines = parse_xml(text)
    waypoints, tracks = root.findall("wpt"), root.findall("trk")
    stops = waypoints or root.findall("rte/rtept")
    if tracks and not stops:
        raise InputError(
            "it has only a track, which records a path; places must be waypoints, or the points "
            "of a route"
        )
    points = [
        Waypoint(lines[stop], _gpx_fields(stop), (stop.get("lat", ""), stop.get("lon", "")))
        for stop in stops
    ]
    routes = root.findall("rte") if waypoints else []
    return places_at(points, Counter(route=len(routes), track=len(tracks)), options)


def _gpx_fields(stop: Element) -> dict[str, str]:
    """Every value inside it, at any depth, since extensions hold addresses and the like."""
    values: dict[str, list[str]] = {}
    for element in stop.iterfind(".//*"):
        if text := element.get("href") or (element.text or "").strip():
            values.setdefault(element.tag, []).append(text)
    fields = {tag: "; ".join(texts) for tag, texts in values.items()}
    # An extension, such as a geocache's, may have a name of its own.
    return fields | ({"name": name.strip()} if (name := stop.findtext("name")) else {})


_TEXTS = ("name", "description", "address", "phoneNumber")
_OTHER_SHAPES = {
    "LineString": "line",
    "Polygon": "polygon",
    "Track": "track",
    "Model": "model",
    "NetworkLink": "network link",
}


def read_kmz(data: bytes, options: PlacesOptions) -> PlacesData:
    """The main file is the first at the top of the archive."""
    names = [name for name in member_names(data) if name.lower().endswith(".kml")]
    if not names:
        raise InputError("it is an archive, but no KMZ file or workbook: unpack it first")
    main, *rest = sorted(names, key=lambda name: name.count("/"))
    (content,) = read_members(data, [main])
    warnings = [f"only {excerpt(main)} is read, not {some_of(rest)}"] if rest else []
    return read_kml(decode(content, options.encoding), options, warnings)


def read_kml(text: str, options: PlacesOptions, warnings: Sequence[str] = ()) -> PlacesData:
    options.refuse_matrix("KML")
    options.refuse_columns("KML", but=("name",))
    root, lines = parse_xml(text)
    others = Counter(_OTHER_SHAPES[one.tag] for one in root.iter() if one.tag in _OTHER_SHAPES)
    points = []
    for placemark, folder in _placemarks(root):
        fields = _placemark_fields(placemark, folder)
        points += [_point(point, fields, lines[point]) for point in placemark.iter("Point")]
        if not any(one.tag == "Point" or one.tag in _OTHER_SHAPES for one in placemark.iter()):
            others["unlocated placemark"] += 1
    return places_at(points, others, options, warnings=warnings)


def _placemarks(root: Element) -> Iterator[tuple[Element, str]]:
    """In the file's order, each with the name of the folder that holds it."""
    waiting = [(root, "")]
    while waiting:
        element, folder = waiting.pop()
        if element.tag == "Placemark":
            yield element, folder
            continue
        if element.tag == "Folder":
            folder = element.findtext("name", "").strip()
        waiting += [(child, folder) for child in reversed(element)]


def _placemark_fields(placemark: Element, folder: str) -> dict[str, str]:
    texts = [(tag, placemark.findtext(tag)) for tag in _TEXTS]
    texts += [(one.get("name", ""), one.findtext("value")) for one in placemark.iter("Data")]
    texts += [(one.get("name", ""), one.text) for one in placemark.iter("SimpleData")]
    fields: dict[str, str] = {}
    for key, text in [*texts, ("folder", folder)]:
        if text := (text or "").strip():
            fields[f"data.{key}" if fields.get(key, text) != text else key] = text
    return fields


def _point(point: Element, fields: dict[str, str], line: int) -> Waypoint:
    text = point.findtext("coordinates", "").strip()
    values = [value.strip() for value in text.split(",")]
    # Decimal commas would make four values; and a space, more than one point.
    if len(values) not in (2, 3) or any(re.search(r"\s", value) for value in values):
        raise InputError(f"a point needs longitude,latitude, not {excerpt(text)}", line=line)
    lon, lat, *height = values
    has_height = height and height[0].strip("0.")
    return Waypoint(line, fields | {"altitude": height[0]} if has_height else fields, (lat, lon))
