"""A plan as rows: one for each visit, and one for each stop that is left out."""

import math
from collections.abc import Iterator

from icosian.files.tables import Table
from icosian.fleet.model import FleetData
from icosian.fleet.write.figures import amount
from icosian.fleet.write.report import Report, Visit
from icosian.places.rows import table_of, unused_heading

Row = list[object]


def own_table(data: FleetData) -> Table:
    """The user's rows. Places that came from no table get their names, positions and needs."""
    table = table_of(data.places)
    if data.places.table:
        return table
    needs = {
        "demand": [str(amount(one)) if one else "" for one in data.demand.tolist()],
        "earliest": [str(time_cell(data, one)) if one else "" for one in data.earliest.tolist()],
        "latest": [
            str(time_cell(data, one)) if one < math.inf else "" for one in data.latest.tolist()
        ],
    }
    needs = {heading: cells for heading, cells in needs.items() if any(cells)}
    rows = [(*row, *cells) for row, *cells in zip(table.rows, *needs.values(), strict=True)]
    return Table((*table.headings, *needs), rows)


def plan_rows(report: Report) -> Iterator[Row]:
    """A header, each trip from its start to its end, and then the stops that are left out."""
    table, added = own_table(report.data), _added_headings(report)
    reason = ["reason"] if report.left_out else []
    headings = [
        unused_heading(heading, table.headings, "fleet_")
        for heading in ("vehicle", "stop", "kind", *added.values(), *reason)
    ]
    yield [*headings[:3], *table.headings, *headings[3:]]
    for number, visits in report.visits.items():
        vehicle = report.solution.trips[number].vehicle
        for stop, visit in enumerate(visits):
            cells = [_cell(report, visit, field) for field in added] + [None] * len(reason)
            yield [vehicle, stop, visit.kind, *table.rows[visit.place], *cells]
    for place, cause in report.left_out:
        yield [None, None, "left out", *table.rows[place], *[None] * len(added), cause]


def _added_headings(report: Report) -> dict[str, str]:
    """The fields of a visit that are known, each with a heading that gives its unit."""
    headings: dict[str, str] = {}
    seconds = "_s" if report.data.time_unit else ""
    if report.has_times:
        headings |= {"arrival": "arrival", "wait": f"wait{seconds}", "departure": "departure"}
    if report.has_loads:
        headings["load"] = "load"
    if report.has_distances:
        unit = report.shown_unit
        headings["distance"] = f"distance_{unit}" if unit else "distance"
    if report.has_durations:
        headings["duration"] = f"duration{seconds}"
    return headings


def _cell(report: Report, visit: Visit, field: str) -> object:
    """Distances are rounded to about a metre, and seconds to whole ones."""
    data, value = report.data, getattr(visit, field)
    if value is None:
        return None
    if field in ("arrival", "departure"):
        return time_cell(data, value)
    if field == "distance" and report.shown_unit:
        return round(report.converted(value), 3)
    if field in ("wait", "duration") and data.time_unit:
        return round(value)
    return amount(value) if field == "load" else few_digits(value)


def time_cell(data: FleetData, time: float) -> str | float:
    """On the clock, with any date, or else as a plain number."""
    if data.time_unit is None:
        return few_digits(time)
    return data.time_text(time) if data.clock is None else data.clock.text(time)


def few_digits(number: float) -> float:
    """A plain number to three decimals or, if it is small, to six digits.

    >>> few_digits(1234.56789), few_digits(0.000123456789), few_digits(12.0)
    (1234.568, 0.000123457, 12)
    """
    return amount(round(number, 3) if number >= 100 else float(f"{number:.6g}"))
