"""Walks as an interactive map, whose stops are the rows of the cue sheet."""

from itertools import accumulate

import numpy as np

from icosian.geo.polylines import Polylines
from icosian.render.page import Band, Chart, Fleet, Role, TripLegend, page_bytes, quality_facts
from icosian.routes.model import repeated_length, step_ends
from icosian.routes.write.cues import Cue
from icosian.routes.write.draw import mark_style
from icosian.routes.write.layout import drawn_lines
from icosian.routes.write.report import WalkReport


def page(report: WalkReport) -> bytes:
    network, walks, shown = report.network, report.walks, report.steps()
    lines = drawn_lines(network)
    each = [report.cues(number) for number in report.numbers]
    cues = [cue for one in each for cue in one]
    steps = lines.along(walks.edges[shown], walks.forward[shown])
    bounds = np.array([*(cue.first for cue in cues), shown.stop]) - shown.start
    legs = Polylines(steps.points, steps.starts[bounds])
    stops = legs.points[legs.starts[:-1]]
    here, there = step_ends(network, walks.edges, walks.forward)
    froms = [str(network.vertices[here[cue.first]]) for cue in cues]
    tos = [str(network.vertices[there[cue.stop - 1]]) for cue in cues]
    names = [cue.street for cue in cues] if network.is_map else froms
    details = _details(report, cues, tos)
    has_end = len(each) == 1 and bool(cues) and froms[0] != tos[-1]
    if has_end:
        stops = np.vstack([stops, legs.points[-1]])
        names.append(names[-1] if network.is_map else tos[-1])
        last = {"turn": "end", "total to here": report.text(cues[-1].total)}
        details = {label: [*texts, last.get(label, "")] for label, texts in details.items()}
    chart = Chart(
        title=_title(report),
        facts=_facts(report),
        note="Positions are estimated from the edges." if network.lines is None else None,
        surface="earth" if lines.on_earth else "plane",
        stops=stops,
        names=names,
        details=details,
        legs=legs,
        has_end=has_end,
        walks=[0, *accumulate(map(len, each))][:-1] if cues else [],
        colours=list(map(report.colour, report.numbers)),
        bands=[
            Band(label, *mark_style(report, label), lines.chosen(edges))
            for label, edges in report.marked_edges().items()
        ],
        fleet=_trips(report, cues) if report.is_split and cues else None,
    )
    return page_bytes(chart)


def _title(report: WalkReport) -> str:
    if report.is_part:
        return report.name(report.numbers[0])
    walks = "Route" if report.noun == "route" else f"{report.noun.title()}s"
    return f"{walks} over {report.edges_text()}"


def _facts(report: WalkReport) -> dict[str, str]:
    if report.is_part:
        return report.facts(report.numbers[0])
    if report.noun == "trail":
        return quality_facts(report.answer, "trails")
    facts = quality_facts(report.answer, report.value_name, report.units)
    if report.value_name == "longest":
        facts["in all"] = report.text(report.length())
    if report.is_split:
        return {"trips": f"{len(report.numbers):,}"} | facts
    return facts | {"repeated": report.text(repeated_length(report.network, report.walks))}


def _details(report: WalkReport, cues: list[Cue], tos: list[str]) -> dict[str, list[str]]:
    details = {}
    if len(report.numbers) > 1:
        details[report.noun] = [str(n + 1) for n in report.numbers for _ in report.cues(n)]
    details["turn"] = [cue.turn_and_side for cue in cues]
    if report.network.is_map:
        details["along"] = [cue.description for cue in cues]
    else:
        details |= {"along": [cue.street for cue in cues], "to": tos}
    details["next leg"] = [report.text(cue.length) for cue in cues]
    if report.is_split:
        details["serves"] = ["yes" if cue.serves else "no" for cue in cues]
    else:
        details["of that, repeated"] = [report.text(c.repeated) if c.repeated else "" for c in cues]
    before = zip(cues, [0, *(cue.total for cue in cues)], strict=False)
    totals = (0 if cue.turn == "start" else total for cue, total in before)
    return details | {"total to here": list(map(report.text, totals))}


def _trips(report: WalkReport, cues: list[Cue]) -> Fleet:
    trips = [
        TripLegend(
            report.label(number),
            f"serves {report.facts(number)['serves']}",
            len(report.cues(number)),
            True,
            report.shift(number),
        )
        for number in report.numbers
    ]
    roles: list[Role] = ["start" if cue.turn == "start" else "cue" for cue in cues]
    dashed = [leg for leg, cue in enumerate(cues) if not cue.serves]
    return Fleet(trips, roles, False, dashed, shifts_solid_legs=report.shifts_served)
