"""GeoJSON lines, which meet where they share a point."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from icosian.core.arrays import Floats, first
from icosian.core.errors import InputError, excerpt
from icosian.core.wording import counted, some_of
from icosian.routes.formats import streets
from icosian.routes.formats.maps import Street, map_network, split_lines
from icosian.routes.formats.reading import Reading
from icosian.routes.formats.switches import read_switches
from icosian.routes.problem import Network
from icosian.routes.shapes import are_degrees


def read_geojson(text: str, reading: Reading) -> Network:
    reading.refuse_columns("GeoJSON", but=("name",))
    document = _parse(text)
    features = _features(document)
    lines, owners, others = [], [], Counter[str]()
    for number, feature in enumerate(features):
        for kind, coordinates in _geometries(feature.get("geometry"), number):
            if kind == "LineString":
                lines.append(_points(coordinates, number))
                owners.append(number)
            else:
                others[kind] += 1
    ignored = some_of([counted(count, kind.lower()) for kind, count in others.items()])
    if not any(len(line) > 1 and (line != line[0]).any() for line in lines):
        raise InputError(f"a network needs lines, and this has {ignored or 'none'}")
    on_earth = _is_on_earth(lines, owners, document.get("crs"))

    by_feature = _streets(features, reading)
    kept = [
        (line, street) for line, n in zip(lines, owners, strict=True) if (street := by_feature[n])
    ]
    points = np.concatenate([np.zeros((0, 2)), *(line for line, _ in kept)])
    nodes = np.unique(points.view(np.complex128).ravel(), return_inverse=True)[1]
    line_of = np.repeat(np.arange(len(kept), dtype=np.int32), [len(line) for line, _ in kept])
    pieces = split_lines(points, nodes, line_of, on_earth=on_earth)
    ends = points[pieces.ends.ravel()][:, :: -1 if on_earth else 1]

    warnings = [f"only lines count, so {ignored} play no part"] if others else []
    if twice := len(kept) - len({min(line.tobytes(), line[::-1].tobytes()) for line, _ in kept}):
        warnings.append(f"{counted(twice, 'line')} drawn again over the same points: each counts")
    return map_network(
        [f"{one!r},{other!r}" for one, other in ends.tolist()],
        pieces.shapes,
        [kept[line][1] for line in pieces.lines.tolist()],
        reading,
        origin="feature",
        warnings=warnings,
    )


def _parse(text: str) -> dict[str, Any]:
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"it is not valid JSON: {error.msg}", line=error.lineno) from None
    except (RecursionError, ValueError):
        raise InputError("it is nested too deeply, or has a number that is too long") from None
    if not (isinstance(document, dict) and "type" in document):
        raise InputError("it is JSON, but not GeoJSON: it has no 'type'")
    return document


def _features(document: dict[str, Any]) -> list[dict[str, Any]]:
    if document["type"] != "FeatureCollection":
        return [document if document["type"] == "Feature" else {"geometry": document}]
    features = document.get("features")
    if not (isinstance(features, list) and all(isinstance(one, dict) for one in features)):
        raise InputError("its 'features' are not a list of features")
    return features


def _geometries(geometry: Any, number: int) -> Iterator[tuple[str, Any]]:
    """The kind and the coordinates of each single geometry in this one."""
    match geometry:
        case None:
            return
        case {"type": "GeometryCollection", "geometries": list(members)}:
            for member in members:
                yield from _geometries(member, number)
        case {
            "type": "MultiLineString" | "MultiPoint" | "MultiPolygon",
            "coordinates": list(parts),
        }:
            yield from ((geometry["type"].removeprefix("Multi"), part) for part in parts)
        case {"type": "LineString" | "Point" | "Polygon", "coordinates": list(coordinates)}:
            yield geometry["type"], coordinates
        case _:
            raise InputError(f"{_feature(number)} is no GeoJSON geometry: {excerpt(geometry)}")


def _points(coordinates: Any, number: int) -> Floats:
    """Heights are dropped."""
    try:
        points = np.array([(x, y) for x, y, *_ in map(list.copy, coordinates)], dtype=np.float64)
        if (np.abs(points) < 1e100).all():
            return points.reshape(-1, 2) + 0.0
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"{_feature(number)} has a position that is not a pair of numbers")


def _is_on_earth(lines: list[Floats], owners: list[int], crs: object) -> bool:
    """GeoJSON is in degrees, unless it names another reference system."""
    points = np.concatenate(lines)
    at = first(~are_degrees(points))
    if at is None or not (crs is None or re.search(r"CRS84|\b4326\b", str(crs))):
        return at is None
    number = np.repeat(owners, [len(line) for line in lines])[at]
    hint = (
        "GeoJSON has longitude first" if are_degrees(points[:, ::-1]).all() else "is it projected?"
    )
    raise InputError(
        f"{_feature(number)} has {points[at].tolist()}, which is no longitude and latitude, and "
        f"the file names no other 'crs'; {hint}"
    )


def _streets(features: list[dict[str, Any]], reading: Reading) -> list[Street | None]:
    """What each feature's properties say. On foot every line counts, as the user chose them."""
    every = [_properties(feature) for feature in features]
    key = reading.chosen.get("name", "name").casefold()
    if "name" in reading.chosen and not any(key in properties for properties in every):
        raise InputError(f"no feature has a property {excerpt(reading.chosen['name'])}")
    try:
        required = read_switches([one.get("required", "") for one in every], "required")
    except InputError as error:
        raise InputError(f"{_feature(error.row or 0)}: {error.cause}") from None
    traffic = streets.traffic_mode(reading.mode, reading.directed)
    found: list[Street | None] = []
    for number, properties in enumerate(every):
        tags = {tag: value.strip().casefold() for tag, value in properties.items()}
        oneway = streets.direction(tags, traffic)
        counts = (
            reading.mode == "walk" or "highway" not in tags or streets.counts(tags, reading.mode)
        )
        street = Street(number, properties.get(key, ""), oneway, bool(required[number]))
        found.append(street if counts else None)
    return found


def _properties(feature: dict[str, Any]) -> dict[str, str]:
    properties = feature.get("properties")
    items = properties.items() if isinstance(properties, dict) else ()
    return {key.casefold(): str(value) for key, value in items if value not in (None, "")}


def _feature(number: int) -> str:
    return f"feature {number} (counting from 0)"
