"""Street maps from OpenStreetMap files, GeoJSON lines and the graphs of OSMnx."""

from icosian.files.document import Document
from icosian.files.json import is_json, parse_json
from icosian.files.workbooks import is_workbook
from icosian.files.xml import without_declaration, xml_root
from icosian.streets.map import MapOptions, StreetMap
from icosian.streets.read.geojson import read_geojson
from icosian.streets.read.osm import read_osm
from icosian.streets.read.osmnx import is_osmnx, read_osmnx

XML_ROOTS = ("osm", "graphml")


def read_map(document: Document, options: MapOptions) -> StreetMap | None:
    """The map in the file, or None if the file is not in a format for maps."""
    if b"\x0a\x09OSMHeader" in document.data[:32]:
        return read_osm(document.data, "pbf", options)
    if is_workbook(document.data, None):
        return None
    root = xml_root(document.text, XML_ROOTS)
    if root == "osm":  # Osmium takes only bytes, which without a declaration are UTF-8.
        return read_osm(without_declaration(document.text).encode(errors="replace"), "osm", options)
    if root == "graphml" and is_osmnx(document.graph):
        return read_osmnx(document.graph, options)
    return read_geojson(parse_json(document.text), options) if is_json(document.text) else None
