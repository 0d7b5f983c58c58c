"""`read_places`: from a file in any known format to `Places`."""

from icosian.core.errors import InputError, in_file
from icosian.files.compression import is_archive
from icosian.files.geojson import is_geojson
from icosian.files.json import is_json, parse_json
from icosian.files.tables import split_rows
from icosian.files.text import FilePath, decode, display_name, read_bytes
from icosian.files.workbooks import is_workbook, open_sheet
from icosian.files.xml import xml_root
from icosian.places.model import Places
from icosian.places.read.matrix import read_matrix
from icosian.places.read.options import Reading
from icosian.places.read.records import read_records
from icosian.places.read.table import read_table
from icosian.places.read.travel import is_travel, read_travel
from icosian.places.read.tsplib import is_tsplib, read_tsplib
from icosian.places.read.waypoints import read_geojson, read_gpx, read_kml, read_kmz

_KML = ("kml", "Document", "Folder", "Placemark")


def read_places(
    path: FilePath,
    *,
    matrix: bool = False,
    lat: str | int | None = None,
    lon: str | int | None = None,
    x: str | int | None = None,
    y: str | int | None = None,
    z: str | int | None = None,
    position: str | int | None = None,
    name: str | int | None = None,
    sheet: str | None = None,
    radius: float | None = None,
    encoding: str | None = None,
) -> Places:
    """Read a table, a workbook, JSON, GeoJSON, GPX, KML, KMZ, TSPLIB or the Travel format.

    The format is told from the content, except that a table of costs needs `matrix=True`, and `-`
    is standard input. `lat`, `lon`, `x`, `y`, `z`, `position` (both coordinates in one cell) and
    `name` choose columns, by heading or by number from 1. `sheet` names a workbook's sheet.
    `radius` is that of the sphere, in km, for latitudes and longitudes. Raises `InputError`, which
    gives the file, the line and the cause.
    """
    given = {"lat": lat, "lon": lon, "x": x, "y": y, "z": z, "position": position, "name": name}
    reading = Reading(
        matrix=matrix,
        chosen={role: str(column) for role, column in given.items() if column is not None},
        sheet=None if sheet is None else str(sheet),
        radius=radius,
        encoding=encoding,
    )
    with in_file(display_name(path)):
        data = read_bytes(path)
        if is_workbook(data, reading.sheet):
            with open_sheet(data, reading.sheet) as rows:
                return (read_matrix if matrix else read_table)(rows, reading)
        if is_archive(data):
            return read_kmz(data, reading)
        if root := xml_root(data, ("gpx", *_KML)):  # XML states its own encoding.
            return _read_xml(data if encoding is None else decode(data, encoding), root, reading)
        return _read_text(decode(data, encoding), reading)


def _read_xml(content: bytes | str, root: str, reading: Reading) -> Places:
    if root == "gpx":
        return read_gpx(content, reading)
    if root in _KML:
        return read_kml(content, reading)
    raise InputError(f"it is XML of the kind <{root}>, and neither GPX nor KML")


def _read_text(text: str, reading: Reading) -> Places:
    if is_json(text):
        document = parse_json(text)
        return (read_geojson if is_geojson(document) else read_records)(document, reading)
    if is_tsplib(text):
        return read_tsplib(text, reading)
    if reading.matrix:
        return read_matrix(split_rows(text), reading)
    if is_travel(text, reading):
        return read_travel(text, reading)
    return read_table(split_rows(text), reading)
