"""The points of a KML file, or of the one in a KMZ archive."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from icosian.core.errors import InputError, excerpt
from icosian.core.wording import some_of
from icosian.files.archives import member_names, read_members
from icosian.files.markup import parse_xml
from icosian.files.text import decode
from icosian.tours.formats.fields import Point, places_at
from icosian.tours.formats.reading import Reading
from icosian.tours.problem import Places

_TEXTS = ("name", "description", "address", "phoneNumber")
_OTHER_SHAPES = {
    "LineString": "line",
    "Polygon": "polygon",
    "Track": "track",
    "Model": "model",
    "NetworkLink": "network link",
}


def read_kmz(data: bytes, reading: Reading) -> Places:
    """The main file is the first at the top of the archive."""
    names = [name for name in member_names(data) if name.lower().endswith(".kml")]
    if not names:
        raise InputError("it is an archive, but no KMZ file or workbook: unpack it first")
    main, *rest = sorted(names, key=lambda name: name.count("/"))
    (content,) = read_members(data, [main])
    warnings = [f"only {excerpt(main)} is read, not {some_of(rest)}"] if rest else []
    text = content if reading.encoding is None else decode(content, reading.encoding)
    return read_kml(text, reading, warnings)


def read_kml(content: bytes | str, reading: Reading, warnings: Sequence[str] = ()) -> Places:
    reading.refuse_matrix("KML")
    reading.refuse_columns("KML", but=("name",))
    root, lines = parse_xml(content)
    others = Counter(_OTHER_SHAPES[one.tag] for one in root.iter() if one.tag in _OTHER_SHAPES)
    points = []
    for placemark, folder in _placemarks(root):
        fields = _fields(placemark, folder)
        points += [_point(point, fields, lines[point]) for point in placemark.iter("Point")]
        if not any(one.tag == "Point" or one.tag in _OTHER_SHAPES for one in placemark.iter()):
            others["unlocated placemark"] += 1
    return places_at(points, others, reading, warnings=warnings)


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


def _fields(placemark: Element, folder: str) -> dict[str, str]:
    texts = [(tag, placemark.findtext(tag)) for tag in _TEXTS]
    texts += [(one.get("name", ""), one.findtext("value")) for one in placemark.iter("Data")]
    texts += [(one.get("name", ""), one.text) for one in placemark.iter("SimpleData")]
    fields: dict[str, str] = {}
    for key, text in [*texts, ("folder", folder)]:
        if text := (text or "").strip():
            fields[f"data.{key}" if fields.get(key, text) != text else key] = text
    return fields


def _point(point: Element, fields: dict[str, str], line: int) -> Point:
    text = point.findtext("coordinates", "").strip()
    values = [value.strip() for value in text.split(",")]
    # Decimal commas would make four values; and a space, more than one point.
    if len(values) not in (2, 3) or any(re.search(r"\s", value) for value in values):
        raise InputError(f"a point needs longitude,latitude, not {excerpt(text)}", line=line)
    lon, lat, *height = values
    has_height = height and height[0].strip("0.")
    return Point(line, fields | {"altitude": height[0]} if has_height else fields, (lat, lon))
