"""The same places, with the distances between them on a street map as their costs."""

import hashlib
from collections.abc import Callable

import numpy as np

from icosian.core.arrays import Flags, Floats
from icosian.core.errors import InputError
from icosian.core.wording import one_line, some_of
from icosian.geo.sphere import EARTH_RADIUS_KM, FAR
from icosian.places.metrics import Metric
from icosian.places.model import PlacesData, check_count, make_places
from icosian.streets.graph import StreetGraph
from icosian.streets.map import StreetMap
from icosian.streets.paths import Adjacency, StreetPaths, cut_at
from icosian.streets.snap import SAME, Segments, Snaps, snap_to_one_piece

# With no stop within this many metres of a street, the map is not theirs.
WRONG_MAP = 20_000
# More stops than this with one fault share one warning.
MOST_SINGLE = 3
# A usual street's length over that of its line. Miles and feet fall outside these.
STRAIGHTEST, MOST_WINDING = 0.95, 1.55


def stop_degrees(places: PlacesData) -> Floats:
    """The places' rows of (lat, lon), once it is clear that they can go on a map."""
    if (degrees := places.degrees) is None:
        has = "a matrix of costs" if places.metric is Metric.MATRIX else "x and y"
        raise InputError(f"a tour along roads needs latitudes and longitudes, not {has}")
    if places.radius != EARTH_RADIUS_KM:
        raise InputError("roads lie on the Earth, so the places cannot have another radius")
    check_count(len(places), as_matrix=True)
    return degrees


def along_streets(
    places: PlacesData, street_map: StreetMap, mode: str, map_name: str
) -> PlacesData:
    """Snap each place to a street, and find the shortest path from each to each."""
    degrees = stop_degrees(places)
    if not street_map.lines.on_earth:
        raise InputError("the roads need latitudes and longitudes, and these have only x and y")
    obey_oneway = mode != "walk" and bool(street_map.oneway.any())
    km, unit_warnings = _km(street_map)
    graph = StreetGraph.of(street_map, km, obey_oneway=obey_oneway).without_twins()
    nearest = _nearest(graph, degrees)
    used = snap_to_one_piece(graph, degrees, nearest)
    warnings = [f"{map_name}: {told}" for told in (*street_map.warnings, *unit_warnings)]
    warnings += _stop_warnings(places, nearest.away, used.away)
    graph, junctions = cut_at(graph, used)
    adjacency = Adjacency(graph)
    roads = StreetPaths(
        degrees=degrees,
        km=adjacency.matrix(junctions),
        map_digest=_map_digest(street_map, obey_oneway),
        warnings=tuple(warnings),
        streets=graph.lines,
        points=used.points,
        junctions=junctions,
        adjacency=adjacency,
    )
    stale = places.roads.warnings if places.roads else ()  # about a map that they were on before
    return make_places(
        Metric.MATRIX,
        roads.km,
        unit="km",
        names=places.names,
        fixed_edges=places.fixed_edges,
        roads=roads,
        options=places.options,
        warnings=(*(told for told in places.warnings if told not in stale), *warnings),
        table=places.table,
        columns=places.columns,
    )


def _km(street_map: StreetMap) -> tuple[Floats, list[str]]:
    """Each street's km, and any warning. An edge list's lengths may be anything, even minutes."""
    lengths = street_map.lengths
    if street_map.unit == "m":
        return lengths / 1000, []
    measured = street_map.lines.lengths() / 1000
    if (lengths == 1).all() or not measured.any():
        return measured, []
    per_km = np.median(lengths[measured > 0] / measured[measured > 0])
    for unit, size in (("metres", 1000), ("km", 1)):
        if STRAIGHTEST <= per_km / size <= MOST_WINDING:
            return lengths / size, [f"the lengths are taken as {unit}, which fits the positions"]
    return measured, ["the lengths seem to be neither metres nor km, so the lines are measured"]


def _map_digest(street_map: StreetMap, obey_oneway: bool) -> str:
    """A map with lengths of its own leaves its lines out of its digest, but here they count."""
    heading = f"{street_map.digest} {street_map.unit == 'm'} {obey_oneway}\n"
    digest = hashlib.sha256(heading.encode())
    digest.update(np.ascontiguousarray(street_map.lines.starts, dtype="<i8").data)
    digest.update(np.ascontiguousarray(street_map.lines.points, dtype="<f8").data)
    return digest.hexdigest()


def _nearest(graph: StreetGraph, degrees: Floats) -> Snaps:
    """The nearest point of the nearest street to each stop, unless the map is not theirs."""
    segments = Segments(graph.lines, np.ones(len(graph.km), dtype=bool))
    nearest = segments.snap(degrees)
    if (least := nearest.away.min()) <= WRONG_MAP:
        return nearest
    hint = "is it the right map, and are latitude and longitude the right way round?"
    may_be_swapped = np.abs(degrees[:, 1]).max() <= 90
    if may_be_swapped and segments.snap(degrees[:, ::-1]).away.min() <= WRONG_MAP:
        hint = "latitude and longitude seem to be swapped, in the stops or in the map"
    raise InputError(f"every stop is {_distance(least)} or more from its streets: {hint}")


def _stop_warnings(places: PlacesData, nearest: Floats, used: Floats) -> list[str]:
    """Warnings, from each stop's metres to its nearest street, and to the street that is used."""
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


def _name(places: PlacesData, stop: int) -> str:
    name = one_line(places.name_of(stop))
    return name if places.names and places.names[stop] else f"stop {name}"


def _distance(metres: float) -> str:
    """
    >>> _distance(412.3), _distance(1260), _distance(5_432_100)
    ('412 m', '1.3 km', '5,432 km')
    """
    if metres < 999.5:
        return f"{metres:.0f} m"
    return f"{metres / 1000:,.{1 if metres < 99_950 else 0}f} km"
