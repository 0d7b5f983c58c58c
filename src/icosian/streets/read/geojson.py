"""GeoJSON lines, which meet where they share a point."""

from collections import Counter
from typing import Any

import numpy as np

from icosian.core.errors import InputError, excerpt
from icosian.core.wording import counted, some_of
from icosian.files.geojson import feature_name, features_of, geometries, is_on_earth, positions
from icosian.files.switches import read_switches
from icosian.streets import access
from icosian.streets.map import MapOptions, StreetMap, Way, make_street_map, split_lines


def read_geojson(document: Any, options: MapOptions) -> StreetMap:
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

    by_feature = _ways(features, options)
    kept = [(line, way) for line, n in zip(lines, owners, strict=True) if (way := by_feature[n])]
    points = np.concatenate([np.zeros((0, 2)), *(line for line, _ in kept)])
    nodes = np.unique(points.view(np.complex128).ravel(), return_inverse=True)[1]
    line_of = np.repeat(np.arange(len(kept), dtype=np.int32), [len(line) for line, _ in kept])
    split = split_lines(points, nodes, line_of, on_earth=on_earth)
    ends = points[split.ends.ravel()][:, :: -1 if on_earth else 1]

    warnings = [f"only lines count, so {ignored} play no part"] if others else []
    different = {min(line.tobytes(), line[::-1].tobytes()) for line, _ in kept}
    return make_street_map(
        [f"{one!r},{other!r}" for one, other in ends.tolist()],
        split.pieces,
        [kept[line][1] for line in split.lines.tolist()],
        options,
        origin="feature",
        warnings=warnings,
        repeated_lines=len(kept) - len(different),
    )


def _ways(features: list[dict[str, Any]], options: MapOptions) -> list[Way | None]:
    """What each feature's properties say. On foot every line counts, as the user chose them."""
    every = [_properties(feature) for feature in features]
    key = (options.name or "name").casefold()
    if options.name is not None and not any(key in properties for properties in every):
        raise InputError(f"no feature has a property {excerpt(options.name)}")
    try:
        required = read_switches([one.get("required", "") for one in every], "required")
    except InputError as error:
        raise InputError(f"{feature_name(error.row or 0)}: {error.cause}") from None
    found: list[Way | None] = []
    for number, properties in enumerate(every):
        tags = {tag: value.strip().casefold() for tag, value in properties.items()}
        oneway = access.direction(tags, options.traffic)
        counts = (
            options.mode == "walk" or "highway" not in tags or access.counts(tags, options.mode)
        )
        way = Way(number, properties.get(key, ""), oneway, bool(required[number]))
        found.append(way if counts else None)
    return found


def _properties(feature: dict[str, Any]) -> dict[str, str]:
    properties = feature.get("properties")
    items = properties.items() if isinstance(properties, dict) else ()
    return {key.casefold(): str(value) for key, value in items if value not in (None, "")}
