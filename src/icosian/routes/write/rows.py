"""The cue sheet as a table."""

from collections.abc import Iterator
from functools import partial

from icosian.files.output import short
from icosian.geo.units import METRES
from icosian.routes.model import positions, step_ends
from icosian.routes.write.report import WalkReport


def cue_rows(report: WalkReport) -> Iterator[list[object]]:
    """The header and the rows. Columns that not every release had come last."""
    network, walks, units = report.network, report.walks, report.units
    lines, is_numbered = network.lines, report.noun != "route"
    points = positions(network, lines) if lines is not None and lines.on_earth else None
    yield [
        *([report.noun] if is_numbered else []),
        *("cue", "turn", "street", "from", "to", "length", "repeated", "total"),
        *(("lat", "lon") if points is not None else ()),
        *(("description", "instruction") if network.is_map else ["edges"]),
        *(["serves"] if report.is_split else []),
        *((f"length_{units}", f"total_{units}") if units else ()),
    ]
    froms, tos = step_ends(network, walks.edges, walks.forward)
    shown = partial(round, ndigits=2) if network.unit == "m" else short
    scale = METRES[network.unit] / METRES[units] if network.unit and units else None
    for number in report.numbers:
        for count, cue in enumerate(report.cues(number), 1):
            here, there = froms.item(cue.first), tos.item(cue.stop - 1)
            row: list[object] = [number + 1] if is_numbered else []
            row += count, cue.turn, cue.street
            row += str(network.vertices[here]), str(network.vertices[there])
            row += map(shown, (cue.length, cue.repeated, cue.total))
            if points is not None:
                row += points[here, ::-1].tolist()
            if network.is_map:
                row += cue.description, cue.instruction
            else:
                edges = walks.edges[cue.first : cue.stop].tolist()
                row.append(" ".join([str(edge + 1) for edge in edges]))
            if report.is_split:
                row.append("yes" if cue.serves else "no")
            if scale:
                row += round(scale * cue.length, 3), round(scale * cue.total, 3)
            yield row
