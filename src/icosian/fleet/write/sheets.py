"""A plan as a workbook: a summary, a sheet for each driver, and the stops that are left out."""

import math
from collections.abc import Callable, Mapping, Sequence

from icosian.files.xlsx import (
    Cell,
    Worksheet,
    clock_cell,
    duration_cell,
    rounded,
    xlsx_bytes,
)
from icosian.fleet.write import figures
from icosian.fleet.write.report import Report
from icosian.render.colours import colour_of

Columns = dict[str, list[Cell]]
Numbers = Sequence[float | None]


def workbook(report: Report) -> bytes:
    table, own = report.table, report.typed_rows
    sheets = [_driver_sheet(report, number) for number in report.numbers]
    if report.left_out:
        rows = [[*own[stop], reason] for stop, reason in report.left_out]
        sheets.append(Worksheet("Left out", report.title, [*table.headings, "Reason"], rows))
    return xlsx_bytes([_summary(report), *sheets] if report.only is None else sheets)


def _summary(report: Report) -> Worksheet:
    """A row for each vehicle that is used, and their total."""
    data, trips = report.data, report.solution.trips
    capacities = [data.vehicles[trip.vehicle].capacity for trip in report.solution.plan]

    def totalled(numbers: Numbers) -> Numbers:
        return [*numbers, math.fsum(filter(None, numbers))]

    columns: Columns = {"Vehicle": [*(trip.vehicle for trip in trips), "Total"]}
    columns["Stops"] = list(totalled([len(trip.stops) for trip in trips]))
    if report.has_loads:
        columns["Load"] = _cells(figures.amount, totalled([trip.load for trip in trips]))
        if min(capacities, default=math.inf) < math.inf:
            columns["Capacity"] = [*(one if one < math.inf else None for one in capacities), None]
    if report.has_distances:
        columns |= _distances(report, "Distance", totalled([trip.distance for trip in trips]))
    if report.has_durations and data.times is not None:
        driven = [data.total(data.times, trip) for trip in report.solution.plan]
        columns |= _durations(report, "Travel", totalled(driven))
    if report.has_times:
        columns["Start"] = _times(report, [*(trip.departure for trip in trips), None])
        columns["End"] = _times(report, [*(trip.end for trip in trips), None])
        if any(waits := [math.fsum(trip.waits or ()) for trip in trips]):
            columns |= _durations(report, "Waiting", totalled(waits))
    subtitle = f"{report.title}: {figures.facts_text(report.facts)}"
    return Worksheet("Summary", subtitle, list(columns), list(zip(*columns.values(), strict=True)))


def _driver_sheet(report: Report, number: int) -> Worksheet:
    """The times stand before the user's own columns, and the load and the next leg after them."""
    data, visits, own = report.data, report.visits[number], report.typed_rows
    before: Columns = {
        "Stop": [at if one.kind == "stop" else one.kind.title() for at, one in enumerate(visits)]
    }
    after: Columns = {}
    if report.has_times:
        before["Arrive"] = _times(report, [one.arrival for one in visits])
        waits = [one.wait if figures.wait_text(data, one.wait or 0) else None for one in visits]
        if any(waits):
            before |= _minutes(report, "Wait", waits)
        before["Leave"] = _times(report, [one.departure for one in visits])
    if report.has_loads:
        after["Load on leaving"] = _cells(figures.amount, [one.load for one in visits])
    if report.has_distances:
        after |= _distances(report, "Next leg", [one.distance for one in visits])
    if report.has_durations:
        heading = "Next leg" if data.time_unit else "Next leg (time)"
        after |= _minutes(report, heading, [one.duration for one in visits])

    def cells(columns: Mapping[str, Sequence[Cell]], at: int) -> list[Cell]:
        return [column[at] for column in columns.values()]

    rows = [
        [*cells(before, at), *own[one.place], *cells(after, at)] for at, one in enumerate(visits)
    ]
    subtitle = figures.facts_text(report.trip_facts(number))
    if data.clock and data.clock.day:
        subtitle = f"{data.clock.day}: {subtitle}"
    title = report.trip_title(number)
    headings = [*before, *report.table.headings, *after]
    return Worksheet(title, subtitle, headings, rows, colour_of(number))


def _cells(cell: Callable[[float], Cell], numbers: Numbers) -> list[Cell]:
    return [None if number is None else cell(number) for number in numbers]


def _plain(numbers: Numbers) -> list[Cell]:
    """Numbers with no unit, whose decimal points line up unless they are whole or small."""
    known = [number for number in numbers if number is not None]
    if all(float(number).is_integer() for number in known) or max(known) < 1:
        return _cells(figures.few_digits, numbers)
    return _cells(lambda number: rounded(number, 2), numbers)


def _times(report: Report, times: Numbers) -> list[Cell]:
    if report.data.time_unit is None:
        return _plain(times)
    return _cells(lambda time: clock_cell(report.data.clock, time), times)


def _distances(report: Report, heading: str, distances: Numbers) -> Columns:
    if report.shown_unit is None:
        return {heading: _plain(distances)}
    cells = _cells(lambda distance: rounded(report.converted(distance), 1), distances)
    return {f"{heading} ({report.shown_unit})": cells}


def _durations(report: Report, heading: str, durations: Numbers) -> Columns:
    if report.data.time_unit is None:
        return {heading: _plain(durations)}
    return {f"{heading} (h:mm)": _cells(duration_cell, durations)}


def _minutes(report: Report, heading: str, durations: Numbers) -> Columns:
    if report.data.time_unit is None:
        return {heading: _plain(durations)}
    return {f"{heading} (min)": _cells(lambda seconds: rounded(seconds / 60, 0), durations)}
