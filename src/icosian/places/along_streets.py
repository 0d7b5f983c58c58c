"""`along_roads`: the same places, with the distances between them on a street map."""

import hashlib
import os
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import numpy as np

from icosian.core.arrays import Flags, Floats
from icosian.core.errors import InputError, in_file
from icosian.core.wording import one_line, some_of
from icosian.files.text import FilePath, display_name
from icosian.geo.sphere import EARTH_RADIUS_KM
from icosian.places import validate
from icosian.places.metrics import Metric
from icosian.places.model import Places, degrees_of, name_of
from icosian.routes.model import Network
from icosian.routes.read.options import Reading
from icosian.routes.read.trip import FAR
from icosian.streets.graph import Streets
from icosian.streets.oldread import read_map
from icosian.streets.paths import StopsOnStreets
from icosian.streets.snap import SAME, Segments, Snaps, snap_to_one_piece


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


# With no stop within this many metres of a street, the map is not theirs.
TOO_FAR = 20_000
# More stops than this with one fault share one warning.
MOST_SINGLE = 3


def require_near(segments: Segments, degrees: Floats, away: Floats) -> None:
    if away.min() <= TOO_FAR:
        return
    hint = "is it the right map, and are latitude and longitude the right way round?"
    if np.abs(degrees[:, 1]).max() <= 90 and segments.snap(degrees[:, ::-1]).away.min() <= TOO_FAR:
        hint = "latitude and longitude seem to be swapped, in the stops or in the map"
    raise InputError(f"every stop is {_distance(away.min())} or more from its streets: {hint}")


def stop_warnings(places: Places, nearest: Floats, used: Floats) -> list[str]:
    """From each stop's metres to its nearest street, and to the street that is used."""
    is_moved = used > nearest + SAME

    def told(flags: Flags, one: Callable[[str, str], str], many: str) -> list[str]:
        stops = np.flatnonzero(flags)
        stops = stops[np.argsort(-used[stops].round(), kind="stable")].tolist()
        found = [(_name(places, stop), _distance(used[stop])) for stop in stops]
        if len(found) <= MOST_SINGLE:
            return [one(name, away) for name, away in found]
        listed = some_of([f"{name} ({away})" for name, away in found], most=5)
        return [f"{len(found):,} stops {many}: {listed}"]

    return told(
        (used > FAR) & ~is_moved,
        "{} is {} from the nearest street".format,
        f"are over {FAR} m from the nearest street",
    ) + told(
        is_moved,
        "the street nearest to {} cannot be both reached and left, so one {} away is used".format,
        "are nearest to a street that cannot be both reached and left, so one further away is used",
    )


def _name(places: Places, stop: int) -> str:
    name = one_line(name_of(places, stop))
    return name if places.names and places.names[stop] else f"stop {name}"


def _distance(metres: float) -> str:
    """
    >>> _distance(412.3), _distance(1260), _distance(5_432_100)
    ('412 m', '1.3 km', '5,432 km')
    """
    if metres < 999.5:
        return f"{metres:.0f} m"
    return f"{metres / 1000:,.{1 if metres < 99_950 else 0}f} km"
