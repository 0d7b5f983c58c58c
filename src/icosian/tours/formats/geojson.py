"""GeoJSON points, with their properties."""

from collections import Counter
from typing import Any

from icosian.files.features import features_of, geometries, is_on_earth, positions
from icosian.tours.formats.fields import Point, cell_text, places_at
from icosian.tours.formats.reading import Reading, numbered
from icosian.tours.problem import Places


def read_geojson(document: Any, reading: Reading) -> Places:
    reading.refuse_matrix("GeoJSON")
    reading.refuse_columns("GeoJSON", but=("name",))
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
                fields.append(_fields(feature, coordinates[2:]))
    on_earth = not shapes or is_on_earth(shapes, owners, document)
    points = [
        Point(number, own, (repr(y), repr(x)) if on_earth else (repr(x), repr(y)))
        for number, own, shape in zip(owners, fields, shapes, strict=True)
        for x, y in shape.tolist()
    ]
    with numbered("feature"):
        return places_at(points, others, reading, roles=("lat", "lon") if on_earth else ("x", "y"))


def _fields(feature: dict[str, Any], height: list[Any]) -> dict[str, str]:
    properties = feature.get("properties")
    values = dict(properties) if isinstance(properties, dict) else {}
    if "id" in feature:
        values.setdefault("id", feature["id"])
    if height:
        values.setdefault("ele", height[0])
    return {key: cell_text(value) for key, value in values.items()}
