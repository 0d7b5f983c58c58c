"""GPX waypoints or, where there are none, the points of routes."""

from collections import Counter
from xml.etree.ElementTree import Element

from icosian.core.errors import InputError
from icosian.files.markup import parse_xml
from icosian.tours.formats.fields import Point, places_at
from icosian.tours.formats.reading import Reading
from icosian.tours.problem import Places


def read_gpx(content: bytes | str, reading: Reading) -> Places:
    reading.refuse_matrix("GPX")
    reading.refuse_columns("GPX", but=("name",))
    root, lines = parse_xml(content)
    waypoints, tracks = root.findall("wpt"), root.findall("trk")
    stops = waypoints or root.findall("rte/rtept")
    if tracks and not stops:
        raise InputError(
            "it has only a track, which records a path; places must be waypoints, or the points "
            "of a route"
        )
    points = [
        Point(lines[stop], _fields(stop), (stop.get("lat", ""), stop.get("lon", "")))
        for stop in stops
    ]
    routes = root.findall("rte") if waypoints else []
    return places_at(points, Counter(route=len(routes), track=len(tracks)), reading)


def _fields(stop: Element) -> dict[str, str]:
    """Every value inside it, at any depth, since extensions hold addresses and the like."""
    values: dict[str, list[str]] = {}
    for element in stop.iterfind(".//*"):
        if text := element.get("href") or (element.text or "").strip():
            values.setdefault(element.tag, []).append(text)
    fields = {tag: "; ".join(texts) for tag, texts in values.items()}
    # An extension, such as a geocache's, may have a name of its own.
    return fields | ({"name": name.strip()} if (name := stop.findtext("name")) else {})
