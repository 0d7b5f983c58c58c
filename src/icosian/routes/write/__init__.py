"""Trails or a route as a file, in the format that the file's extension names."""

from pathlib import Path

from icosian.core.answer import Answer
from icosian.core.errors import InputError
from icosian.files.json import answer_json
from icosian.files.output import csv_bytes, output_format, unwritable, write_whole
from icosian.files.text import FilePath
from icosian.files.tracks import GEO_FORMATS, Feature, geo_bytes
from icosian.geo.polylines import Polylines
from icosian.geo.units import check_units
from icosian.routes.model import NetworkData, Walks, repeated_length, total_length
from icosian.routes.write.cues import cue_rows

FORMATS = (".csv", ".geojson", ".gpx", ".html", ".json", ".kml", ".png", ".svg")


def refuse_unwritable(network: NetworkData, path: FilePath) -> None:
    """Refuse a format that no walk through this network can be written in."""
    if Path(path).suffix.lower() in GEO_FORMATS and not network.on_earth:
        raise unwritable(path, "this network has no latitudes and longitudes")


def save(
    answer: Answer, network: NetworkData, walks: Walks | None, path: FilePath, units: str | None
) -> None:
    extension = output_format(path, FORMATS)
    refuse_unwritable(network, path)
    check_units(units, network.unit)
    if extension == ".json":
        content = answer_json(answer).encode()
    elif walks is None:
        raise InputError(f"not written, as there is no {answer.problem}", file=str(path))
    elif extension == ".csv":
        content = csv_bytes(cue_rows(network, walks, numbered=answer.problem == "trail"))
    elif extension in GEO_FORMATS and network.lines is not None:
        content = _tracks(answer, network, walks, network.lines, extension)
    elif extension == ".html":
        from icosian.routes.write.chart import page

        content = page(answer, network, walks, units)
    else:
        from icosian.routes.write.draw import picture

        content = picture(answer, network, walks, extension, units)
    write_whole(path, content)


def _tracks(
    answer: Answer, network: NetworkData, walks: Walks, lines: Polylines, extension: str
) -> bytes:
    tracks = []
    for number in range(len(walks.starts)):
        edges, forward, _ = walks.one(number)
        facts: dict[str, object] = {"name": f"Trail {number + 1}", "unit": network.unit}
        facts["length"] = total_length(network, edges)
        if answer.problem == "route":
            facts |= {"name": "Route", "repeated": repeated_length(network, walks)}
            facts |= {"bound": answer.bound, "status": answer.status.value}
        tracks.append(Feature(str(facts["name"]), facts, lines.along(edges, forward).joined()))
    return geo_bytes(extension, tracks)
