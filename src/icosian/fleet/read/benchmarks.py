"""The formats of benchmarks: VRPLIB, as CVRPLIB and PyVRP write it, and Solomon's (1987)."""

import re
from collections.abc import Sequence
from dataclasses import replace

from icosian.core.arrays import Floats
from icosian.core.errors import InputError, excerpt, on_lines
from icosian.files.numbers import is_number, parse_numbers
from icosian.files.text import filled_lines
from icosian.fleet.model import MOST_FLEET_PLACES, plain_number
from icosian.fleet.read.cells import Cells
from icosian.fleet.read.options import Instance, VehicleTable
from icosian.places.metrics import Metric
from icosian.places.model import check_count, make_places
from icosian.places.read.options import PlacesOptions
from icosian.places.read.tsplib import (
    TSPLIB,
    Dialect,
    Entries,
    Entry,
    numbered_rows,
    places_of_entries,
    read_entries,
)

# The roles of the values that follow a node's number in each section.
STOP_SECTIONS = {
    "DEMAND_SECTION": ["demand"],
    "SERVICE_TIME_SECTION": ["service"],
    "TIME_WINDOW_SECTION": ["earliest", "latest"],
    "PRIZE_SECTION": ["prize"],
}
# Each has one value for all vehicles or, as a section, a value for each.
LIMITS = {
    "CAPACITY": "capacity",
    "VEHICLES_MAX_DISTANCE": "max_length",
    "VEHICLES_MAX_DURATION": "shift",
}
OTHERS = ["VEHICLES", "DISTANCE", "SERVICE_TIME", "DEPOT_SECTION", "VEHICLES_DEPOT_SECTION"]
TYPES = ["CVRP", "ACVRP", "DCVRP", "VRP", "HFVRP", "MDVRP"]
TYPES += ["VRPTW", "CVRPTW", "PCVRPTW", "PC-VRPTW", "MDVRPTW"]
VRPLIB = Dialect(
    "VRPLIB",
    [*TYPES, *TSPLIB.types],
    [*TSPLIB.keywords, *STOP_SECTIONS, *LIMITS, *(f"{key}_SECTION" for key in LIMITS), *OTHERS],
)
SOLOMON_COLUMNS = ["demand", "earliest", "latest", "service"]  # after the number, x and y

_COUNT = re.compile(r"0*[1-9][0-9]{0,8}")
_SOLOMON_HEADER = re.compile(
    r"(?i)cust\W*no\W*x\w*\W*y\w*\W*demand\W*ready.*due.*service\W*(time)?"
)


def check_fleet_count(places: int) -> None:
    if places > MOST_FLEET_PLACES:
        cause = f"{places:,} places are more than the limit of {MOST_FLEET_PLACES:,} for a fleet"
        raise InputError(cause)


def read_vrplib(text: str, options: PlacesOptions, file: str) -> Instance:
    entries = read_entries(text, VRPLIB)
    if _COUNT.fullmatch(entries["DIMENSION"].value):
        check_fleet_count(int(entries["DIMENSION"].value))
    places, per_stop = places_of_entries(entries, options), dict[str, Cells]()
    for keyword, roles in STOP_SECTIONS.items():
        if section := entries.get(keyword):
            what = "value" if len(roles) == 1 else "values"
            rows, lines = numbered_rows(section, len(places), len(roles), what=what)
            per_stop |= _columns(roles, rows, lines, file)
    if prizes := per_stop.get("prize"):  # As in PyVRP, a stop with no prize must be served.
        per_stop["prize"] = replace(prizes, values=[prize or "" for prize in prizes.values])
    if "SERVICE_TIME" in entries:
        _refuse_both(entries, "SERVICE_TIME", "SERVICE_TIME_SECTION")
        per_stop["service"] = _single(entries["SERVICE_TIME"], file)
    limits = {role: _single(entries[key], file) for key, role in LIMITS.items() if key in entries}
    if distance := entries.get("DISTANCE"):
        limits[_role_of_distance(entries, "service" in per_stop)] = _single(distance, file)
    depots = _depots(entries, len(places))
    limits["start"] = Cells(values=depots[:1], label="the depot", is_single=True)
    is_cut = places.metric is Metric.EUC and "latest" in per_stop
    return Instance(
        places=places,
        file=file,
        per_stop=per_stop,
        per_vehicle=limits,
        vehicles=_vehicles(entries, depots, file),
        rounding="one-decimal" if is_cut else None,
    )


def _columns(
    roles: Sequence[str], rows: Floats, lines: Sequence[int], file: str
) -> dict[str, Cells]:
    labels = {"earliest": "the earliest time", "latest": "the latest time"}
    return {
        role: Cells(
            values=list(map(plain_number, values)),
            label=labels.get(role, f"the {role}"),
            file=file,
            lines=lines,
        )
        for role, values in zip(roles, rows.T.tolist(), strict=True)
    }


def _single(entry: Entry, file: str) -> Cells:
    if not is_number(entry.value):
        raise InputError(
            f"{entry.keyword} is {excerpt(entry.value)}, not a number", line=entry.line
        )
    number = parse_numbers([entry.value], lambda _: (entry.line, entry.keyword)).item()
    values = [plain_number(number)]
    return Cells(values=values, label=entry.keyword, file=file, lines=[entry.line], is_single=True)


def _refuse_both(entries: Entries, one: str, other: str) -> None:
    if one in entries and other in entries:
        raise InputError(f"give {one} or {other}, not both", line=entries[other].line)


def _role_of_distance(entries: Entries, has_service: bool) -> str:
    """In CVRPLIB's files, DISTANCE limits a trip's length together with its service times."""
    if not has_service:
        _refuse_both(entries, "DISTANCE", "VEHICLES_MAX_DISTANCE")
        return "max_length"
    if "TIME_WINDOW_SECTION" in entries:
        cause = "DISTANCE may or may not count service and waiting: write VEHICLES_MAX_DISTANCE"
        raise InputError(f"{cause} or VEHICLES_MAX_DURATION", line=entries["DISTANCE"].line)
    _refuse_both(entries, "DISTANCE", "VEHICLES_MAX_DURATION")
    return "shift"


def _first_number(entries: Entries) -> int:
    """The number of the first node, which is 1 unless the file lists a node 0."""
    lists = [entries[key].body for key in ("NODE_COORD_SECTION", *STOP_SECTIONS) if key in entries]
    return 0 if any(text.split()[0] == "0" for body in lists for _, text in body) else 1


def _depots(entries: Entries, size: int) -> list[int]:
    """The section lists their nodes, and -1 may end it."""
    if (section := entries.get("DEPOT_SECTION")) is None:
        return [0]
    words = [(line, word) for line, content in section.body for word in content.split()]
    words, base = words[:-1] if words and words[-1][1] == "-1" else words, _first_number(entries)
    for line, word in words:
        if not (re.fullmatch(r"[0-9]{1,9}", word) and 0 <= int(word) - base < size):
            cause = f"the depot {excerpt(word)} is none of the {size:,} nodes"
            raise InputError(cause, line=line)
    if not words:
        raise InputError("DEPOT_SECTION names no depot", line=section.line)
    return list(dict.fromkeys(int(word) - base for _, word in words))


def _vehicles(entries: Entries, depots: list[int], file: str) -> int | VehicleTable | None:
    roles = {**LIMITS, "VEHICLES_DEPOT": "start"}
    sections = {key: entries[f"{key}_SECTION"] for key in roles if f"{key}_SECTION" in entries}
    if len(depots) > 1 and "VEHICLES_DEPOT" not in sections:
        cause = "several depots need a VEHICLES_DEPOT_SECTION, which gives each vehicle its own"
        raise InputError(cause, line=entries["DEPOT_SECTION"].line)
    if not sections and "VEHICLES" not in entries:
        return None
    if not _COUNT.fullmatch((entry := entries["VEHICLES"]).value):
        raise InputError(f"VEHICLES is {excerpt(entry.value)}, not a count", line=entry.line)
    count, columns = int(entry.value), dict[str, Cells]()
    for key, section in sections.items():
        _refuse_both(entries, key, section.keyword)
        rows, lines = numbered_rows(section, count, 1, what="value", item="vehicle")
        if key == "VEHICLES_DEPOT":
            rows -= _first_number(entries)
            if set(rows.ravel().tolist()) != set(depots):
                cause = f"{section.keyword} must name every depot, and no other node"
                raise InputError(cause, line=section.line)
        columns |= _columns([roles[key]], rows, lines, file)
    return VehicleTable(count, columns) if columns else count


def read_solomon(text: str, options: PlacesOptions, file: str) -> Instance:
    """A name, the number of vehicles and their capacity, and then a line for each place."""
    options.refuse_columns("a Solomon file")
    options.refuse_radius("a Solomon file")
    options.refuse_matrix("a Solomon file")
    lines = filled_lines(text)
    start = next(i for i, (_, one) in enumerate(lines) if re.search(r"(?i)\bCAPACITY\b", one))
    if len(lines) < start + 5:
        raise InputError("it ends before its first place", line=lines[-1][0])
    (line, fleet), *titles = lines[start + 1 : start + 4]
    if len(words := fleet.split()) != 2 or not _COUNT.fullmatch(words[0]):
        cause = f"expected the number of vehicles and their capacity, found {excerpt(fleet)}"
        raise InputError(cause, line=line)
    if not _SOLOMON_HEADER.fullmatch(titles[1][1]):
        wanted = "CUST NO., XCOORD., YCOORD., DEMAND, READY TIME, DUE DATE and SERVICE TIME"
        raise InputError(f"expected CUSTOMER, and then the headings {wanted}", line=titles[1][0])
    body = [(number, one) for number, one in lines[start + 4 :] if not one.startswith("#")]
    check_count(len(body), as_matrix=False)
    check_fleet_count(len(body))
    rows, numbers = numbered_rows(Entry("CUSTOMER", line, "", body), len(body), 6, what="values")
    base = min(int(float(one.split()[0].replace(",", "."))) for _, one in body)
    with on_lines(numbers):
        places = make_places(
            Metric.EUCLIDEAN,
            rows[:, :2],
            names=range(base, base + len(rows)),
            options=options.stored,
        )
    return Instance(
        places=places,
        file=file,
        per_stop=_columns(SOLOMON_COLUMNS, rows[:, 2:], numbers, file),
        per_vehicle={"capacity": _single(Entry("CAPACITY", line, words[1]), file)},
        vehicles=int(words[0]),
        rounding="one-decimal",
    )
