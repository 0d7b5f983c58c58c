"""A plan as an interactive map, with a colour for each vehicle."""

from icosian.core.arrays import Floats
from icosian.fleet.write.figures import facts_text
from icosian.fleet.write.report import MOST_PLAIN_TRIPS, Report
from icosian.geo.polylines import Polylines
from icosian.places.geometry import Geometry, streets_around, surface_of
from icosian.render.colours import colour_of
from icosian.render.page import Chart, Fleet, Role, TripLegend, page_bytes

# The rows of a card, in their order.
_LABELS = (
    *("vehicle", "left out", "departure", "back", "arrival", "wait", "window", "demand"),
    *("load on leaving", "next leg"),
)


def page(report: Report) -> bytes:
    """A round trip's end is told on the card of its start, as they stand on one spot."""
    (points, note), places = report.layout, report.data.places
    shown: list[tuple[int, Role, dict[str, str]]] = []
    lines: list[Floats] = []
    firsts, trips = [], []
    for number, visits in report.visits.items():
        details, legs = report.details(number), report.lines(number)
        is_round = visits[-1].kind == "end" and visits[-1].place == visits[0].place
        if is_round:
            details[0]["back"] = details.pop().get("arrival", "")
        firsts.append(len(shown))
        vehicle = {"vehicle": report.solution.trips[number].vehicle}
        for at, (visit, texts) in enumerate(zip(visits, details, strict=False)):
            shown.append(
                (visit.place, "stop" if visit.kind == "stop" else "depot", vehicle | texts)
            )
            lines.append(legs.line(at) if at < len(legs) else points[[visit.place]])
        facts = facts_text(report.trip_facts(number))
        trips.append(
            TripLegend(
                report.trip_title(number), facts, len(details), is_round, report.shift(number)
            )
        )
    visited = {place for place, _, _ in shown}
    shown += [(depot, "depot", {}) for depot in report.depots if depot not in visited]
    shown += [
        (stop, "missed", {"left out": why} | report.needs(stop)) for stop, why in report.left_out
    ]

    stops = points[[place for place, _, _ in shown]]
    geometry = Geometry(stops, Polylines.of(lines), places.degrees is not None, note)
    labels = [label for label in _LABELS if any(texts.get(label) for _, _, texts in shown)]
    chart = Chart(
        title=report.title,
        facts=report.facts,
        note=note,
        surface=surface_of(places),
        stops=stops,
        names=[report.names[place] for place, _, _ in shown],
        details={label: [texts.get(label, "") for _, _, texts in shown] for label in labels},
        legs=geometry.legs,
        has_end=False,
        walks=firsts,
        colours=list(map(colour_of, report.numbers)),
        streets=streets_around(places, geometry),
        fleet=Fleet(trips, [role for _, role, _ in shown], len(trips) > MOST_PLAIN_TRIPS),
    )
    return page_bytes(chart)
