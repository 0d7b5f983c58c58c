"""The Earth on a flat picture: coasts, and lines that follow great circles."""

import json
from importlib.resources import files

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.ticker import FuncFormatter

from icosian.core.arrays import Floats

SEA, LAND = "#f4f8fb", "#e3e1d9"
COASTS_FROM = 15  # degrees across: on a smaller map, these coarse coasts would mislead


def central_longitude(lon: Floats) -> float:
    """The meridian opposite the widest gap between the places, where a map is best cut open."""
    around = np.sort(lon % 360)
    gaps = np.diff(around, append=around[0] + 360)
    widest = int(np.argmax(gaps))
    return float(around[widest] + gaps[widest] / 2) % 360 - 180


def near_longitude(lon: Floats, centre: float) -> Floats:
    """The same meridians, within 180 degrees of `centre`."""
    return (lon - centre + 180) % 360 - 180 + centre


def great_circles(vectors: Floats, centre: float) -> Floats:
    """Rows of (lon, lat) along the line through these unit vectors, with NaN where it is cut."""
    start, end = vectors[:-1], vectors[1:]
    cosine = (start * end).sum(axis=1, keepdims=True)
    angle = np.arccos(np.clip(cosine[:, 0], -1, 1))
    heading = end - cosine * start
    unclear = np.linalg.norm(heading, axis=1) < 1e-12  # Between antipodes, any way will do.
    heading[unclear] = np.cross(start[unclear], (0.48, 0.6, 0.64))
    heading /= np.linalg.norm(heading, axis=1, keepdims=True).clip(1e-300)

    pieces = np.ceil(np.degrees(angle)).astype(np.int64).clip(1)
    leg = np.repeat(np.arange(len(start)), pieces)
    turned = (np.arange(len(leg)) - (np.cumsum(pieces) - pieces)[leg]) * (angle / pieces)[leg]
    along = start[leg] * np.cos(turned)[:, None] + heading[leg] * np.sin(turned)[:, None]
    x, y, z = np.vstack([along, vectors[-1:]]).T
    lon = near_longitude(np.degrees(np.arctan2(y, x)), centre)
    line = np.column_stack([lon, np.degrees(np.arctan2(z, np.hypot(x, y)))])
    return np.insert(line, np.flatnonzero(np.abs(np.diff(lon)) > 180) + 1, np.nan, axis=0)


def draw_globe(axes: Axes, centre: float, *, coasts: bool) -> None:
    """Give axes whose limits are set a map's proportions, labels and, if asked, land."""
    (west, east), (south, north) = axes.get_xlim(), axes.get_ylim()
    axes.set_xlim(max(west, centre - 180), min(east, centre + 180))
    axes.set_ylim(max(south, -90), min(north, 90))
    axes.set_aspect(1 / max(np.cos(np.radians((south + north) / 2)), 0.2))
    axes.xaxis.set_major_formatter(
        FuncFormatter(lambda x, _: _degrees((x + 180) % 360 - 180, "EW"))
    )
    axes.yaxis.set_major_formatter(FuncFormatter(lambda y, _: _degrees(y, "NS")))
    if coasts and max(east - west, north - south) >= COASTS_FROM:
        axes.set_facecolor(SEA)
        outlines = json.loads(files("icosian.files").joinpath("coasts.json").read_bytes())
        for kind, colour in (("land", LAND), ("water", SEA)):
            rings = [np.add(ring, (turn, 0)) for ring in outlines[kind] for turn in (-360, 0, 360)]
            seen = [ring for ring in rings if ring[:, 0].max() > west and ring[:, 0].min() < east]
            shapes = PolyCollection(seen, color=colour, linewidth=0.4, zorder=0)
            axes.add_collection(shapes, autolim=False)


def _degrees(value: float, sides: str) -> str:
    value = round(value, 8)
    return f"{abs(value):.10g}°{sides[int(value < 0)] if value % 180 else ''}"
