"""Tracks as GPX and GeoJSON."""

import json
from collections.abc import Mapping, Sequence

import numpy as np

from icosian.core.arrays import Floats

Track = tuple[Mapping[str, object], Floats]  # its properties, with a name; rows of (lon, lat)


def gpx_bytes(tracks: Sequence[Track]) -> bytes:
    from gpxpy.gpx import GPX, GPXTrack, GPXTrackPoint, GPXTrackSegment

    document = GPX()
    document.creator = "icosian"
    for properties, line in tracks:
        track = GPXTrack(name=str(properties["name"]))
        track.segments.append(GPXTrackSegment([GPXTrackPoint(y, x) for x, y in _positions(line)]))
        document.tracks.append(track)
    return document.to_xml().encode()


def geojson_bytes(tracks: Sequence[Track]) -> bytes:
    features = [
        {
            "type": "Feature",
            "properties": dict(properties),
            "geometry": {"type": "LineString", "coordinates": _positions(line)},
        }
        for properties, line in tracks
    ]
    return f"{json.dumps({'type': 'FeatureCollection', 'features': features})}\n".encode()


def _positions(line: Floats) -> list[list[float]]:
    """At least two, with longitudes from -180 to 180, as both formats require."""
    lon, lat = np.repeat(line, 2 if len(line) == 1 else 1, axis=0).T
    lon = np.where(np.abs(lon) > 180, (lon + 180) % 360 - 180, lon)
    return list(np.column_stack([lon, lat]).tolist())
