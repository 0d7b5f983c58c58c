"""`along_roads`: the same places, with the distances between them on a street map."""

import hashlib
import os
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import numpy as np

from icosian.core.arrays import Floats
from icosian.core.earth import EARTH_RADIUS_KM
from icosian.core.errors import InputError, in_file
from icosian.files.text import FilePath, display_name
from icosian.roads.piece import snap_to_one_piece
from icosian.roads.read import read_map
from icosian.roads.remarks import require_near, stop_warnings
from icosian.roads.snap import Segments, Snaps
from icosian.roads.stops import StopsOnStreets
from icosian.roads.streets import Streets
from icosian.routes.formats.reading import Reading
from icosian.routes.problem import Network
from icosian.tours import validate
from icosian.tours.metrics import Metric
from icosian.tours.problem import Places, degrees_of


def along_roads(places: Places, roads: FilePath | Network | Any, *, mode: str = "drive") -> Places:
    """The same places, with the shortest distances along the streets, in km, as their costs.

    `roads` is the path of a street file that `read_network` reads, a `Network` or an OSMnx graph.
    `mode` says which streets count, and whether one-way rules apply: "walk", "bike" or "drive".
    Each place is taken to the nearest point of the nearest street, within one piece of the map in
    which all can be reached and left. That takes one run of Dijkstra's algorithm for each place.

    Raises `InputError` if the places or the roads have no latitudes and longitudes, or if every
    place is far from the map.
    """
    degrees = _degrees(places)
    Reading(mode=mode)  # Refuses an unknown mode, which is no fault of the file.
    path = os.fspath(roads) if isinstance(roads, str | os.PathLike) else None
    with in_file(display_name(path)) if path else nullcontext():
        streets, map_digest, map_warnings = read_map(roads, mode)
        nearest = _nearest(streets, degrees)
        used = snap_to_one_piece(streets, degrees, nearest)
    warnings = [f"{display_name(path) if path else 'the roads'}: {told}" for told in map_warnings]
    warnings += stop_warnings(places, nearest.away, used.away)

    stops = StopsOnStreets(degrees, streets, used, _digest(places, degrees, map_digest), warnings)
    source = replace(
        places._source,
        roads=stops,
        warnings=(*_own_warnings(places), *warnings),
        options={**places._source.options, "roads": path, "mode": mode},
    )
    along = Places._of(
        Metric.MATRIX, stops.km, names=places.names, fixed=places._fixed, source=source
    )
    if len(places._fixed) and not along._symmetric:
        raise InputError("fixed edges have no direction, and so do not fit one-way streets")
    return along


def _degrees(places: Places) -> Floats:
    if not isinstance(places, Places):
        raise InputError(
            f"expected Places, not {type(places).__name__}: make them with Places.from_latlon or "
            "read_places"
        )
    degrees = degrees_of(places)
    if degrees is None:
        has = "a matrix of costs" if places._metric is Metric.MATRIX else "x and y"
        raise InputError(f"a tour along roads needs latitudes and longitudes, not {has}")
    if places._radius != EARTH_RADIUS_KM:
        raise InputError("roads lie on the Earth, so the places cannot have another radius")
    validate.count(len(places), as_matrix=True)
    return degrees


def _nearest(streets: Streets, degrees: Floats) -> Snaps:
    segments = Segments(streets.shapes, np.ones(len(streets.km), dtype=bool))
    nearest = segments.snap(degrees)
    require_near(segments, degrees, nearest.away)
    return nearest


def _own_warnings(places: Places) -> list[str]:
    """Without those about a map that the places were on before."""
    before = places._source.roads
    stale = before.warnings if isinstance(before, StopsOnStreets) else ()
    return [told for told in places._source.warnings if told not in stale]


def _digest(places: Places, degrees: Floats, map_digest: str) -> str:
    """Of what was given, and of nothing that a maths library has computed."""
    digest = hashlib.sha256(f"roads {len(places)} {map_digest}\n".encode())
    digest.update(np.ascontiguousarray(degrees, dtype="<f8").data)
    digest.update(places._fixed.astype("<i4").tobytes())
    return f"sha256:{digest.hexdigest()}"
