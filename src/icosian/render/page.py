"""An interactive map as one HTML file, which holds its data and the viewer in `viewer/`."""

import base64
import hashlib
import html
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from string import Template
from typing import Literal, NamedTuple

import numpy as np

from icosian.core.answer import Answer, Status
from icosian.core.arrays import Floats
from icosian.core.wording import gap_text
from icosian.files.output import plain_text
from icosian.geo import great_circles as globe
from icosian.geo.polylines import Polylines
from icosian.geo.units import quality_texts
from icosian.render import basemap as maps
from icosian.render.pictures import INK, ROUTE, START

Surface = Literal["earth", "sphere", "plane"]  # Only the Earth has coasts and map tiles.
Role = Literal["depot", "stop", "missed", "start", "cue"]  # The last two are on routes.
Projection = Callable[[Floats], Floats]  # to the unit square, from its top left

TILE_SERVER = "https://tile.openstreetmap.org"
# The scripts are joined in this order. The Makefile reads the next line.
SCRIPTS = "camera lines chart fleet room tiles sheet paint card gestures main"
GRID = 2**32  # Positions are whole numbers of these to the side: a centimetre on the Earth.
MOST_LATITUDE = 89  # Mercator's projection never reaches a pole.


class Band(NamedTuple):
    """Lines that lie under the route. Their `width` is a multiple of the route's."""

    label: str
    colour: str
    width: float
    lines: Polylines


class TripLegend(NamedTuple):
    """A walk that the legend names, and can show alone."""

    name: str
    facts: str
    size: int  # how many of the chart's stops it has, each with a leg
    is_round: bool  # whether the last leg leads back to the first stop
    shift: tuple[float, float]  # by how many line widths it is drawn aside


class Fleet(NamedTuple):
    """The walks as trips from depots. Stops after the last trip belong to none."""

    trips: Sequence[TripLegend]
    roles: Sequence[Role]  # of each stop
    fades_depot_legs: bool
    dashed: Sequence[int] = ()  # the legs along which a route serves nothing
    shifts_solid_legs: bool = True  # or only the dashed ones


@dataclass(frozen=True, kw_only=True)
class Chart:
    """What a page shows. Points are rows of (x, y) or, on a sphere, of (lon, lat)."""

    title: str
    facts: Mapping[str, str]
    note: str | None
    surface: Surface
    stops: Floats  # in visiting order
    names: Sequence[str]
    details: Mapping[str, Sequence[str]]  # under each label, a text for each stop
    legs: Polylines  # the way on from each stop; the last may have none
    has_end: bool  # whether the last stop is an end that differs from the start
    walks: Sequence[int] = (0,)  # the stops at which a walk starts, and the numbers start again
    colours: Sequence[str] = (ROUTE,)  # which the walks take in turn
    bands: Sequence[Band] = ()
    streets: Polylines | None = None  # shown where there are no map tiles
    fleet: Fleet | None = None


def quality_facts(answer: Answer, value_name: str, units: str | None = None) -> dict[str, str]:
    """The value and how good it is, as the command line's summary gives them."""
    value, bound = quality_texts(answer, units)
    facts = {value_name: value} if bound is None else {value_name: value, "bound": bound}
    if answer.gap is not None and answer.status is not Status.OPTIMAL:
        facts["gap"] = gap_text(answer.gap)
    return facts | {"status": answer.status.value}


def page_bytes(chart: Chart) -> bytes:
    script = "\n".join(_viewer_file(f"{name}.js") for name in SCRIPTS.split())
    facts = (
        f"<div><dt>{html.escape(label)}</dt> <dd>{html.escape(text)}</dd></div>"
        for label, text in chart.facts.items()
    )
    page = Template(_viewer_file("page.html")).substitute(
        title=html.escape(chart.title),
        facts="".join(facts),
        note=html.escape(chart.note or ""),
        # With no "<" in it, no name can end the element that holds the data.
        data=json.dumps(_data(chart), separators=(",", ":")).replace("<", "\\u003c"),
        style=_viewer_file("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        hosts=TILE_SERVER if chart.surface == "earth" else "'none'",
    )
    return page.encode()


def _viewer_file(name: str) -> str:
    return files("icosian.render").joinpath("viewer", name).read_text(encoding="utf-8")


def _data(chart: Chart) -> dict[str, object]:
    is_flat, is_earth = chart.surface == "plane", chart.surface == "earth"
    # The map opens on the route or, if that is empty, on what there is.
    shown = [chart.stops, chart.legs.points]
    framed = np.vstack(shown if len(chart.stops) else shown + [b.lines.points for b in chart.bands])
    framed = framed if len(framed) else np.zeros((1, 2))
    legs = chart.legs if is_flat else globe.great_circles(chart.legs)
    centre = 0 if is_flat else globe.best_centre(framed, legs.points)
    project = _fitted(framed) if is_flat else _mercator

    def near(points: Floats) -> Floats:
        return points if is_flat else globe.near_longitude(points, centre)

    def packed(lines: Polylines) -> dict[str, list[int]]:
        lines = lines if is_flat else globe.unwrapped(globe.great_circles(lines), centre)
        return _packed(lines, project)

    frame = project(near(np.vstack([framed, legs.points])))
    coasts = maps.coast_outlines() if is_earth else {}
    return {
        "wraps": not is_flat,
        "tiles": TILE_SERVER if is_earth else None,
        "frame": [*frame.min(axis=0).tolist(), *frame.max(axis=0).tolist()],
        "grid": GRID,
        "palette": {"ink": INK, "start": START, "sea": maps.SEA, "land": maps.LAND}
        | {"street": maps.STREET, "walks": list(chart.colours)},
        "stops": _packed(Polylines.of([near(chart.stops)]), project),
        "names": list(map(plain_text, chart.names)),
        "details": {label: list(map(plain_text, texts)) for label, texts in chart.details.items()},
        "legs": packed(chart.legs),
        "hasEnd": chart.has_end,
        "walks": list(chart.walks),
        "bands": [
            band._asdict() | {"lines": packed(band.lines)} for band in chart.bands if band.lines
        ],
        "streets": packed(chart.streets or Polylines.of([])),
        "coasts": {kind: _packed(Polylines.of(rings), project) for kind, rings in coasts.items()},
    } | ({"fleet": _fleet_data(chart.fleet)} if chart.fleet else {})


def _fleet_data(fleet: Fleet) -> dict[str, object]:
    trips = [
        {
            "name": plain_text(name),
            "facts": facts,
            "size": size,
            "isRound": is_round,
            "shift": shift,
        }
        for name, facts, size, is_round, shift in fleet.trips
    ]
    legs = {"fadesDepotLegs": fleet.fades_depot_legs, "dashed": list(fleet.dashed)}
    legs["shiftsSolidLegs"] = fleet.shifts_solid_legs
    return {"trips": trips, "roles": list(fleet.roles), **legs}


def _packed(lines: Polylines, project: Projection) -> dict[str, list[int]]:
    """Each point as the step from the one before, which takes few digits."""
    cells = np.round(project(lines.points) * GRID).astype(np.int64)
    steps = np.diff(cells, axis=0, prepend=0)
    return {"steps": steps.ravel().tolist(), "counts": np.diff(lines.starts).tolist()}


def _mercator(points: Floats) -> Floats:
    """The square is the world of the map tiles."""
    lon, lat = points.T
    north = np.arcsinh(np.tan(np.radians(lat.clip(-MOST_LATITUDE, MOST_LATITUDE))))
    return np.column_stack([0.5 + lon / 360, 0.5 - north / (2 * np.pi)])


def _fitted(framed: Floats) -> Projection:
    low, high = framed.min(axis=0), framed.max(axis=0)
    side = (high - low).max() or 1
    return lambda points: (0.5 + (points - (low + high) / 2) / side * (1, -1)).clip(-1e6, 1e6)
