"""The options that an answer stores, with which `read_fleet_problem` reads its problem again."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from icosian.files.columns import column_called
from icosian.fleet.model import plain_number
from icosian.fleet.read.cells import Cells, Units
from icosian.fleet.read.options import FleetOptions
from icosian.places.model import PlacesData


def stored_options(
    places: PlacesData, options: FleetOptions, cells: Mapping[str, Cells], units: Units
) -> dict[str, Any]:
    """`cells` are those that the options chose or the headings did, by their role."""
    stored = {role: _stored_cells(role, one, places) for role, one in cells.items()}
    stored |= {"open": True if options.open else None, "speed": options.speed}
    if units.cost == "s" or options.by or places.options.get("by"):
        stored["by"] = "time" if units.cost == "s" else "distance"
    if places.roads:
        stored["map_rules"] = places.options.get("map_rules", 1)
    return {**places.options, **{key: one for key, one in stored.items() if one is not None}}


def _stored_cells(role: str, cells: Cells, places: PlacesData) -> Any:
    """What gives the same cells again: their heading, their one value, or all of them."""
    if role in ("start", "end"):
        return np.asarray(cells.values[0]).tolist()
    if cells.is_single:
        number = cells.bare_numbers().item()
        return plain_number(number) if math.isfinite(number) else cells.values[0] or "none"
    headings = places.table.headings if places.table else ()
    is_named = cells.heading and column_called(headings, cells.heading) is not None
    return cells.heading if is_named else list(cells.values)
