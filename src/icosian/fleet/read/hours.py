"""Times of day and dates in cells, and the one clock on which a problem counts them."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np

from icosian.core.arrays import Floats
from icosian.core.errors import InputError
from icosian.files.numbers import is_number
from icosian.fleet.read.cells import Cell, Cells, Units
from icosian.geo.units import DAY, SECONDS, moment_in, seconds_in

# A bare number up to this may be an hour, minutes from midnight or a time such as 1730.
MOST_DOUBTFUL = 2400
# Spreadsheets count days from 1900. These are the years 2000 and 2100.
FIRST_SERIAL, LAST_SERIAL = 36_526, 73_051

_BETWEEN = re.compile(r"\s*(?:[-\u2013\u2014]|\.\.|\b(?:to|until|till|bis)\b)\s*", re.IGNORECASE)
_FROM = re.compile(r"(?:from|after|ab|>=?)\s*(.+)", re.IGNORECASE)
_UNTIL = re.compile(r"(?:by|before|until|till|bis|<=?)\s*(.+)", re.IGNORECASE)
_HALF_OF_DAY = re.compile(r"(\d\d?)[:.\d]*\s*([ap]\.?m\.?)?", re.IGNORECASE)


@dataclass(frozen=True)
class Hours:
    """For each of some cells: its time from midnight or nan, and its date if it has one."""

    cells: Cells
    times: Floats
    days: Sequence[date | None]
    zones: frozenset[timedelta] = frozenset()

    @property
    def dates(self) -> set[date]:
        return {day for day in self.days if day is not None}

    def since(self, day: date | None) -> Floats:
        """The times from the midnight that starts this day."""
        apart = [(one - day).days if one and day else 0 for one in self.days]
        return self.times + DAY * np.array(apart, dtype=np.float64)

    def on_days_of(self, starts: "Hours") -> "Hours":
        """These ends, where one without a date has that of its start."""
        if len(starts.days) != len(self.days):
            return self
        return replace(self, days=[a or b for a, b in zip(self.days, starts.days, strict=True)])


def read_hours(cells: Cells, units: Units, *, is_end: bool) -> Hours:
    """The times at which something starts or ends. A cell may give both, as in 10:00-11:00."""
    halves = [_half(cells, row, units, is_end) for row in range(len(cells.values))]
    own, days = replace(cells, values=halves), list[date | None]([None] * len(halves))
    if units.time is None:
        own.refuse_units(_is_time, own.time_unit, units.no_clock)
        return Hours(cells, own.numbers(), days)
    times, zones = _bare_times(own), set()
    for row in own.filled:
        if not math.isnan(times[row]):
            continue
        try:
            moment = moment_in(text := str(halves[row]))
        except InputError as error:
            raise cells.error(row, error.cause) from None
        if moment is not None:
            times[row], days[row] = moment.seconds or 0, moment.day
            if is_end and not times[row] and (moment.seconds is None or moment.day is None):
                times[row] = DAY  # A date alone, or 00:00 alone, ends with its day.
            zones.add(moment.zone)
        elif (seconds := seconds_in(text)) is not None:
            times[row] = seconds
        else:
            cause = "which is not a time such as 09:00, 9am or 2030-05-01 09:00"
            raise cells.error(row, cause + cells.remedy)
    return Hours(cells, times, days, frozenset(zone for zone in zones if zone is not None))


def looks_like_hours(cell: Cell) -> bool:
    """Whether it is clearly a time of day with no date, or two of them."""
    parts = [part for part in _BETWEEN.split(str(cell)) if part]
    return 0 < len(parts) <= 2 and all(not is_number(one) and _is_time(one) for one in parts)


def is_span(cell: str) -> bool:
    """Whether it has two parts, as 8-12 has, and so is no duration."""
    return _BETWEEN.search(cell[1:]) is not None and not is_number(cell)


def first_day(stops: Sequence[Hours], vehicles: Sequence[Hours]) -> date | None:
    """The day from whose midnight times are counted, if any is named.

    Over several days a time without a date could be on any of them, and so is refused.
    """
    hours = [*stops, *vehicles]
    if len(frozenset[timedelta]().union(*(one.zones for one in hours))) > 1:
        cause = "the times are in several time zones: give them all by the local clock"
        raise InputError(cause, file=next(one.cells.file for one in hours if one.zones))
    dates = sorted(day for one in hours for day in one.dates)
    if dates and dates[0] != dates[-1]:
        for one in hours:
            for row in np.flatnonzero(np.isfinite(one.times)).tolist():
                if one.days[row] is None:
                    raise one.cells.error(
                        row,
                        f"with no date, but other times are from {dates[0]} to {dates[-1]}: give "
                        f"each a date, as in '{dates[0]} 09:00', or plan one day at a time",
                    )
    return dates[0] if dates else None


def _is_time(text: str) -> bool | None:
    try:
        return True if moment_in(text) or seconds_in(text) is not None else None
    except InputError:  # It is a date, though it is not clear which.
        return True


def _half(cells: Cells, row: int, units: Units, is_end: bool) -> Cell:
    """The cell's start or end if it gives a span of time, and else all of it."""
    cell = cells.values[row]
    if not isinstance(cell, str) or not cell or is_number(cell):
        return cell
    for pattern, is_its_end in ((_FROM, False), (_UNTIL, True)):
        if (found := pattern.fullmatch(cell)) and not _BETWEEN.search(found[1]):
            return found[1] if is_end == is_its_end else ""
    for mark in _BETWEEN.finditer(cell := re.sub(r"(?i)^from\s+", "", cell)):
        start, end = cell[: mark.start()], cell[mark.end() :]
        is_zone = "T" in start and mark[0] == "-"  # as in 2030-05-01T09:00-05:00
        if not is_zone and all(not one or is_number(one) or _is_time(one) for one in (start, end)):
            is_clock = units.time is not None and cells.time_unit in (None, "h")
            return (_on_the_clock(start, end) if is_clock else (start, end))[is_end]
    return cell


def _on_the_clock(start: str, end: str) -> tuple[str, str]:
    """The two ends of a span such as 9-17 or 1-3pm, each as a time that can stand alone."""
    one, other = _HALF_OF_DAY.fullmatch(start), _HALF_OF_DAY.fullmatch(end)
    if one and other and other[2] and not one[2]:
        is_same_half = int(one[1]) % 12 <= int(other[1]) % 12
        return start + (other[2] if is_same_half else "am"), end
    start, end = (re.sub(r"^(\d\d?)(?:\.(\d\d))?$", _with_colon, text) for text in (start, end))
    return start, end


def _with_colon(found: re.Match[str]) -> str:
    return f"{found[1]}:{found[2] or '00'}"


def _bare_times(cells: Cells) -> Floats:
    """Bare numbers as seconds. In text, those that likely mean something else are refused."""
    numbers = cells.bare_numbers()
    if unit := cells.time_unit:
        return numbers * SECONDS[unit]
    rows = [row for row in cells.filled if isinstance(cells.values[row], str)]
    rows = [row for row in rows if 0 < numbers[row] < math.inf]
    if not rows:
        return numbers
    least, most, has_parts = numbers[rows].min(), numbers[rows].max(), (numbers[rows] % 1).any()
    if cells.heading and most <= 1 and has_parts:  # A spreadsheet's times, without their format.
        return np.round(numbers * DAY / 60) * 60 if _are_minutes(numbers[rows]) else numbers * DAY
    if most <= MOST_DOUBTFUL:
        remedy = f"write a time such as 09:00, or for seconds {cells.advice(rows[0], 's')}"
        raise cells.error(rows[0], f"which has no unit: {remedy}")
    if has_parts and least >= FIRST_SERIAL and most <= min(LAST_SERIAL, least + 366):
        cause = "which seems to be a spreadsheet's date: format it as one, or for seconds"
        raise cells.error(rows[0], f"{cause} {cells.advice(rows[0], 's')}")
    return numbers


def _are_minutes(fractions: Floats) -> bool:
    """Whether these parts of a day are whole minutes, but for the digits that were not saved."""
    minutes = fractions * DAY / 60
    return bool((np.abs(minutes - np.round(minutes)) < 0.1).all())
