"""`read_network`: from a file in any known format to a `Network`."""

import re

from icosian.core.errors import InputError, in_file
from icosian.files.graphs import read_graphml
from icosian.files.json import is_json, parse_json
from icosian.files.tables import split_rows
from icosian.files.text import FilePath, decode, display_name, read_bytes
from icosian.files.workbooks import is_workbook, open_sheet
from icosian.files.xml import xml_root
from icosian.routes.model import Network
from icosian.routes.read.domino import is_domino, read_domino
from icosian.routes.read.graph import read_attributed
from icosian.routes.read.options import Reading
from icosian.routes.read.table import read_table
from icosian.streets.read.geojson import read_geojson
from icosian.streets.read.osm import read_osm


def read_network(
    path: FilePath,
    *,
    directed: bool = False,
    mode: str = "walk",
    source: str | None = None,
    target: str | None = None,
    length: str | None = None,
    name: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Network:
    """Read an edge list, the Domino format, GraphML, GeoJSON or OpenStreetMap XML or PBF.

    The format is told from the content, and `-` is standard input. `directed` makes each edge of a
    list one-way, and each direction of a map's streets an edge. `mode` says which of a map's ways
    count, and whether one-way rules apply: "walk", "bike" or "drive". `source`, `target`, `length`
    and `name` choose columns by heading, where the usual headings do not, and `sheet` names a
    workbook's sheet. Raises `InputError`, which gives the file, the line and the cause.
    """
    given = {"source": source, "target": target, "length": length, "name": name}
    chosen = {role: str(heading) for role, heading in given.items() if heading is not None}
    if (source is None) != (target is None):
        raise InputError("choose both the source and the target column, or neither")
    sheet = None if sheet is None else str(sheet)
    reading = Reading(directed=directed, mode=mode, chosen=chosen, sheet=sheet, encoding=encoding)
    with in_file(display_name(path)):
        data = read_bytes(path)
        if is_workbook(data, reading.sheet):
            with open_sheet(data, reading.sheet) as rows:
                return read_table(rows, reading)
        if b"\x0a\x09OSMHeader" in data[:32]:
            return read_osm(data, "pbf", reading)
        if root := xml_root(data, ("osm", "graphml")):  # XML states its own encoding.
            return _read_xml(data if encoding is None else decode(data, encoding), root, reading)
        text = decode(data, encoding)
        if is_json(text):
            return read_geojson(parse_json(text), reading)
        if is_domino(text):
            return read_domino(text, reading)
        return read_table(split_rows(text), reading)


def _read_xml(content: bytes | str, root: str, reading: Reading) -> Network:
    if root == "osm":
        if isinstance(content, str):  # Without a declaration, it is UTF-8.
            content = re.sub(r"^\s*<\?xml[^>]*>", "", content).encode(errors="replace")
        return read_osm(content.lstrip(), "osm", reading)
    if root == "graphml":
        return read_attributed(read_graphml(content), reading)
    raise InputError(f"it is XML of the kind <{root}>, and neither GraphML nor OpenStreetMap")
