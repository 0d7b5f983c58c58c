"""The arguments that say who drives and what each stop asks for, before they are read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from icosian.core.errors import InputError, argument, excerpt
from icosian.fleet.read.cells import Cells
from icosian.places.model import PlacesData

# How distances between coordinates are rounded, and how a summary says so.
ROUNDINGS = {
    "nearest": "rounded to the nearest whole number",
    "one-decimal": "cut down to one decimal",
    "none": "not rounded",
}


@dataclass(frozen=True, kw_only=True)
class FleetOptions:
    """The arguments of `FleetProblem` as they were given, and the rounding."""

    vehicles: Any = None
    open: bool = False
    per_vehicle: Mapping[str, Any]  # capacity, shift, max_length, depart, start and end
    per_stop: Mapping[str, Any]  # demand, service, earliest, latest and prize
    speed: float | None = None  # in km/h
    by: str | None = None
    rounding: str | None = None

    def __post_init__(self) -> None:
        if self.by not in (None, "distance", "time"):
            raise InputError(f"{argument('by')} must be distance or time, not {excerpt(self.by)}")
        if self.rounding not in (None, *ROUNDINGS):
            cause = f"must be nearest, one-decimal or none, not {excerpt(self.rounding)}"
            raise InputError(f"{argument('rounding')} {cause}")


class VehicleTable(NamedTuple):
    """So many vehicles, and the columns that are known of them. Ends are names or indices."""

    size: int
    columns: Mapping[str, Cells]


@dataclass(frozen=True, kw_only=True)
class Instance:
    """What a file holds: places and, if it is a benchmark, the defaults of the options."""

    places: PlacesData
    file: str | None = None
    per_stop: Mapping[str, Cells] = field(default_factory=dict)
    per_vehicle: Mapping[str, Cells] = field(default_factory=dict)  # one value for all
    vehicles: int | VehicleTable | None = None
    rounding: str | None = None
