"""GeoJSON lines, which meet where they share a point."""

from collections import Counter
from typing import Any

import numpy as np

from icosian.core.errors import InputError, excerpt
from icosian.core.wording import counted, some_of
from icosian.files.geojson import feature_name, features_of, geometries, is_on_earth, positions
from icosian.files.switches import read_switches
from icosian.routes.model import Network
from icosian.routes.read.options import Reading
from icosian.streets import access as streets
from icosian.streets.map import Street, map_network, split_lines


def read_geojson(document: Any, reading: Reading) -> Network:
    reading.refuse_columns("GeoJSON", but=("name",))
    features = features_of(document)
    lines, owners, others = [], [], Counter[str]()
    for number, feature in enumerate(features):
        for kind, coordinates in geometries(feature.get("geometry"), number):
            if kind == "LineString":
                lines.append(positions(coordinates, number))
                owners.append(number)
            else:
                others[kind] += 1
    ignored = some_of([counted(count, kind.lower()) for kind, count in others.items()])
    if not any(len(line) > 1 and (line != line[0]).any() for line in lines):
        raise InputError(f"a network needs lines, and this has {ignored or 'none'}")
    on_earth = is_on_earth(lines, owners, document)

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


def _streets(features: list[dict[str, Any]], reading: Reading) -> list[Street | None]:
    """What each feature's properties say. On foot every line counts, as the user chose them."""
    every = [_properties(feature) for feature in features]
    key = reading.chosen.get("name", "name").casefold()
    if "name" in reading.chosen and not any(key in properties for properties in every):
        raise InputError(f"no feature has a property {excerpt(reading.chosen['name'])}")
    try:
        required = read_switches([one.get("required", "") for one in every], "required")
    except InputError as error:
        raise InputError(f"{feature_name(error.row or 0)}: {error.cause}") from None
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
