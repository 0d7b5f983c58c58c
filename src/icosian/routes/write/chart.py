"""Trails or a route as an interactive map, whose stops are the rows of the cue sheet."""

from typing import Any

import numpy as np

from icosian.core.answer import Answer
from icosian.core.wording import counted
from icosian.geo.polylines import Polylines
from icosian.geo.units import quantity_text
from icosian.render.page import Band, Chart, page_bytes, quality_facts
from icosian.routes.model import NetworkData, Walks, repeated_length
from icosian.routes.write.cues import cue_rows, cue_starts
from icosian.routes.write.draw import REPEATED, TRAILS, UNUSED
from icosian.routes.write.layout import drawn_lines

Cue = dict[str, Any]  # a row of the cue sheet, by its headings


def page(answer: Answer, network: NetworkData, walks: Walks, units: str | None) -> bytes:
    is_route = answer.problem == "route"
    lines = drawn_lines(network)
    legs, cues = _legs(network, walks, lines)
    stops = legs.points[legs.starts[:-1]]
    has_end = len(walks.starts) == 1 and bool(cues) and cues[0]["from"] != cues[-1]["to"]
    if has_end:
        stops = np.vstack([stops, legs.points[-1]])
        cues.append({"turn": "end", "from": cues[-1]["to"], "street": cues[-1]["street"]})
    times = np.bincount(walks.edges, minlength=len(network))
    chart = Chart(
        title=f"{'Route' if is_route else 'Trails'} over {counted(len(network), 'edge')}",
        facts=_facts(answer, network, walks, units),
        note="Positions are estimated from the edges." if network.lines is None else None,
        surface="earth" if lines.on_earth else "plane",
        stops=stops,
        names=[cue["street" if network.is_map else "from"] for cue in cues],
        details=_details(network, cues, units, numbered=len(walks.starts) > 1),
        legs=legs,
        has_end=has_end,
        walks=[number for number, cue in enumerate(cues) if cue["turn"] == "start"],
        colours=TRAILS,
        bands=[
            Band("not walked", UNUSED, 0.8, lines.chosen(times == 0)),
            Band("repeated", REPEATED, 3.2, lines.chosen(times > 1)),
        ],
    )
    return page_bytes(chart)


def _legs(network: NetworkData, walks: Walks, lines: Polylines) -> tuple[Polylines, list[Cue]]:
    """The line of each cue, and its row."""
    if not len(walks.edges):
        return Polylines.of([]), []
    steps = lines.along(walks.edges, walks.forward)
    header, *rows = cue_rows(network, walks, numbered=True)
    legs = Polylines(steps.points, steps.starts[np.append(cue_starts(network, walks), True)])
    return legs, [dict(zip(map(str, header), row, strict=True)) for row in rows]


def _facts(answer: Answer, network: NetworkData, walks: Walks, units: str | None) -> dict[str, str]:
    if answer.problem == "trail":
        return quality_facts(answer, "trails")
    repeated = quantity_text(repeated_length(network, walks), answer.unit, units)
    return quality_facts(answer, "length", units) | {"repeated": repeated}


def _details(
    network: NetworkData, cues: list[Cue], units: str | None, *, numbered: bool
) -> dict[str, list[str]]:
    def length(value: float | None) -> str:
        return "" if value is None else quantity_text(value, network.unit, units)

    before = [0, *(cue.get("total") for cue in cues)]
    details = {"trail": [str(cue["trail"]) for cue in cues]} if numbered else {}
    details["turn"] = [cue["turn"] for cue in cues]
    if not network.is_map:
        details["along"] = [cue["street"] if "to" in cue else "" for cue in cues]
        details["to"] = [cue.get("to", "") for cue in cues]
    return details | {
        "next leg": [length(cue.get("length")) for cue in cues],
        "of that, repeated": [length(cue.get("repeated") or None) for cue in cues],
        "total to here": [
            length(0 if cue["turn"] == "start" else total)
            for cue, total in zip(cues, before, strict=False)
        ],
    }
