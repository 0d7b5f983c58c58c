"""Trails or a route as a file, in the format that the file's extension names."""

from pathlib import Path

from icosian.core.errors import InputError
from icosian.core.problem import data_of
from icosian.files.json import answer_json
from icosian.files.output import csv_bytes, output_format, write_whole
from icosian.files.text import FilePath
from icosian.files.tracks import GEO_FORMATS, Feature, geo_bytes
from icosian.geo.polylines import Polylines
from icosian.routes.answer import NetworkAnswer, Route
from icosian.routes.model import NetworkData, Walks, total_length
from icosian.routes.write.cues import cue_rows

FORMATS = (".csv", ".geojson", ".gpx", ".html", ".json", ".kml", ".png", ".svg")


def refuse_unwritable(network: NetworkData, path: FilePath) -> None:
    """Refuse a format that no walk through this network can be written in."""
    if Path(path).suffix.lower() in GEO_FORMATS and not network.on_earth:
        cause = "cannot be written: this network has no latitudes and longitudes"
        raise InputError(cause, file=str(path))


def save(answer: NetworkAnswer, path: FilePath) -> None:
    extension = output_format(path, FORMATS)
    network, walks = data_of(answer.network), answer._walks
    refuse_unwritable(network, path)
    if extension == ".json":
        content = answer_json(answer).encode()
    elif walks is None:
        raise InputError(f"not written, as there is no {answer.problem}", file=str(path))
    elif extension == ".csv":
        content = csv_bytes(cue_rows(network, walks, numbered=not isinstance(answer, Route)))
    elif extension in GEO_FORMATS and network.lines is not None:
        content = _tracks(answer, walks, network.lines, extension)
    elif extension == ".html":
        from icosian.routes.write.chart import page

        content = page(answer, walks)
    else:
        from icosian.routes.write.draw import picture

        content = picture(answer, walks, extension)
    write_whole(path, content)


def _tracks(answer: NetworkAnswer, walks: Walks, shapes: Polylines, extension: str) -> bytes:
    tracks = []
    for number in range(len(walks.starts)):
        edges, forward, _ = walks.one(number)
        facts: dict[str, object] = {
            "name": f"Trail {number + 1}",
            "unit": data_of(answer.network).unit,
        }
        facts["length"] = total_length(data_of(answer.network), edges)
        if isinstance(answer, Route):
            facts |= {"name": "Route", "repeated": answer.repeated, "bound": answer.bound}
            facts["status"] = answer.status.value
        tracks.append(Feature(str(facts["name"]), facts, shapes.along(edges, forward).joined()))
    return geo_bytes(extension, tracks)
