"""Edges as a program holds them: rows, an array or a data frame."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from icosian.core.errors import InputError, excerpt
from icosian.files.headings import listed
from icosian.routes.formats.columns import find_columns
from icosian.routes.formats.edge_list import edge_list
from icosian.routes.formats.reading import Reading
from icosian.routes.problem import Network

_ROLES = ("source", "target", "length")


def read_rows(edges: Any, given: Mapping[str, Any], *, directed: bool) -> Network:
    """What is `given` for a role, unless it is None, takes the place of that column."""
    if hasattr(edges, "is_multigraph"):
        raise InputError("this is a NetworkX graph: use Network.from_networkx")
    columns, headings = _from_frame(edges) if hasattr(edges, "columns") else (_from_rows(edges), {})
    for role in ("source", "target"):
        if role in columns:
            columns[role] = _whole_where_possible(columns[role])
    columns |= {role: entries for role, entries in given.items() if entries is not None}
    return edge_list(columns, Reading(directed=directed), headings=headings)


def _from_frame(frame: Any) -> tuple[dict[str, Any], dict[str, str]]:
    labels = list(frame.columns)
    headings = [str(label) for label in labels]
    found = find_columns(headings, {})
    if found is None:
        if labels not in ([0, 1], [0, 1, 2]):
            raise InputError(f"no columns are called from and to; {listed(headings)}")
        found = dict(zip(_ROLES, labels, strict=False))
    columns = {role: frame[labels[index]].to_list() for role, index in found.items()}
    if "name" in columns:
        columns["name"] = [
            None if str(name) in ("nan", "<NA>") else name for name in columns["name"]
        ]
    return columns, {role: headings[index] for role, index in found.items()}


def _from_rows(edges: Any) -> dict[str, Any]:
    expected = "each edge must be (from, to) or (from, to, length)"
    if isinstance(edges, np.ndarray) and edges.ndim == 2 and edges.shape[1] in (2, 3):
        return dict(zip(_ROLES, edges.T.tolist(), strict=False))
    try:
        if isinstance(edges, str | bytes | Mapping):
            raise TypeError
        rows = [tuple(row) for row in edges]
    except TypeError:
        raise InputError(f"{expected}; found {excerpt(edges)}") from None
    for number, row in enumerate(rows):
        if len(row) != len(rows[0]) or len(row) not in (2, 3):
            raise InputError(f"{expected}, and all alike; found {excerpt(row)}", row=number)
    columns = zip(*rows, strict=True) if rows else ((), ())
    return dict(zip(_ROLES, columns, strict=False))


def _whole_where_possible(labels: Any) -> Any:
    """An array with real lengths turns vertex 7 into 7.0."""
    if set(map(type, labels)) <= {int, str}:
        return labels
    labels = [label.item() if isinstance(label, np.generic) else label for label in labels]
    return [int(one) if isinstance(one, float) and one.is_integer() else one for one in labels]
