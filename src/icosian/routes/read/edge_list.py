"""From the columns of an edge list to a `Network`, whether a file or a program gave them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from icosian.core.arrays import as_floats, first
from icosian.core.errors import InputError
from icosian.files.switches import read_switches
from icosian.geo.polylines import Shapes, are_degrees
from icosian.routes.model import Network, Source
from icosian.routes.read.columns import PLACES, says_degrees
from icosian.routes.read.options import Reading


def edge_list(
    columns: Mapping[str, Any],
    reading: Reading,
    *,
    headings: Mapping[str, str],
    warnings: Sequence[str] = (),
    length_warning: str | None = None,
) -> Network:
    """`columns` has the entries of each role, and `headings` what the user called them."""
    shapes = None
    if PLACES[0] in columns:
        points = as_floats([columns[role] for role in PLACES], "coordinates").T
        if at := first(~(np.abs(points) < 1e100)):
            raise InputError("a coordinate is missing, or not a finite number", row=at[0])
        # Programs write projected coordinates under these headings too.
        on_earth = says_degrees(headings[PLACES[0]]) and are_degrees(points.reshape(-1, 2)).all()
        shapes = Shapes.straight(points[:, :2], points[:, 2:], on_earth=bool(on_earth))
    if "source" in columns or shapes is None:
        ends: list[Any] = [None] * (2 * len(columns["source"]))
        ends[0::2], ends[1::2] = columns["source"], columns["target"]
    else:
        ordered = shapes.points[:, :: -1 if shapes.on_earth else 1]
        ends = [f"{one!r},{other!r}" for one, other in ordered.tolist()]

    oneway, required = _switches(columns, "oneway", 0), _switches(columns, "required", 1)
    if "optional" in columns and "required" not in columns:
        required = 1 - _switches(columns, "optional", 0)
    is_unmeasured = "length" not in columns and shapes is None
    return Network._of(
        ends,
        lengths=columns.get("length"),
        oneway=np.where(oneway == 0, int(reading.directed), oneway),
        required=required,
        names=columns.get("name"),
        shapes=shapes,
        source=Source(
            options=reading.options,
            columns=tuple(headings.values()),
            warnings=tuple(warnings),
            length_warning=length_warning if is_unmeasured else None,
        ),
    )


def _switches(columns: Mapping[str, Any], role: str, default: int) -> Any:
    cells = columns.get(role, default)
    if isinstance(cells, str) or not isinstance(cells, Iterable) or getattr(cells, "ndim", 1) == 0:
        return np.array(read_switches([cells], role)[0])
    return np.array(read_switches(cells, role))
