"""Edges as a program holds them: rows, an array or a data frame."""

from collections.abc import Mapping, Set
from typing import Any

import numpy as np

from icosian.core.errors import InputError, excerpt
from icosian.files.columns import listed
from icosian.routes.model import Network
from icosian.routes.read.columns import find_columns
from icosian.routes.read.edge_list import edge_list
from icosian.routes.read.options import Reading

_ROLES = ("source", "target", "length")
_EXPECTED = "each edge must be (from, to) or (from, to, length)"
_USE_NETWORKX = "use Network.from_networkx with the graph"


def read_rows(edges: Any, given: Mapping[str, Any], *, directed: bool) -> Network:
    """What is `given` for a role, unless it is None, takes the place of that column."""
    # A graph's view of its edges is both of these. A multigraph's would give keys as lengths.
    if hasattr(edges, "is_multigraph") or (isinstance(edges, Mapping) and isinstance(edges, Set)):
        raise InputError(f"this is a NetworkX graph, or a view of one: {_USE_NETWORKX}")
    if isinstance(edges, np.ndarray) and edges.dtype.names:
        edges = {name: edges[name] for name in edges.dtype.names}
    is_table = isinstance(edges, Mapping) or hasattr(edges, "columns")
    columns, headings = _from_table(edges) if is_table else _from_rows(edges)
    for role in ("source", "target"):
        if role in columns:
            columns[role] = _whole_where_possible(columns[role])
    columns |= {role: entries for role, entries in given.items() if entries is not None}
    return edge_list(columns, Reading(directed=directed), headings=headings)


def _from_table(table: Any) -> tuple[dict[str, Any], dict[str, str]]:
    """A data frame, or a mapping from headings to columns."""
    labels = list(table if isinstance(table, Mapping) else table.columns)
    headings = [str(label) for label in labels]
    # Columns that are only numbered 1 and 2 are not the first and the second end.
    found = find_columns(["" if text.isdecimal() else text for text in headings], {})
    if found is None:
        if isinstance(table, Mapping) or labels not in ([0, 1], [0, 1, 2]):
            raise InputError(f"no columns are called from and to; {listed(headings)}")
        found = dict(zip(_ROLES, labels, strict=False))
    columns = {}
    for role, index in found.items():
        if labels.count(labels[index]) > 1:
            raise InputError(f"two columns are called {excerpt(headings[index])}")
        columns[role] = _listed(table[labels[index]], f"{excerpt(headings[index])} is no column")
    if len(set(map(len, columns.values()))) > 1:
        raise InputError("the columns have different numbers of rows")
    return columns, {role: headings[index] for role, index in found.items()}


def _from_rows(edges: Any) -> tuple[dict[str, Any], dict[str, str]]:
    if isinstance(edges, np.ndarray) and edges.ndim == 2 and edges.shape[1] in (2, 3):
        return dict(zip(_ROLES, edges.T.tolist(), strict=False)), {}
    rows = _listed(edges, _EXPECTED)
    if rows and all(isinstance(row, Mapping) for row in rows):
        keys = dict.fromkeys(key for row in rows for key in row)
        return _from_table({key: [row.get(key) for row in rows] for key in keys})
    rows = [row if type(row) is tuple else _listed(row, _EXPECTED, i) for i, row in enumerate(rows)]
    for number, row in enumerate(rows):
        if len(row) != len(rows[0]) or len(row) not in (2, 3):
            raise InputError(f"{_EXPECTED}, and all alike; found {excerpt(row)}", row=number)
    if rows and isinstance(rows[0][-1], Mapping):
        raise InputError(f"{_EXPECTED}; for edges with attributes, {_USE_NETWORKX}")
    columns = zip(*rows, strict=True) if rows else ((), ())
    return dict(zip(_ROLES, columns, strict=False)), {}


def _listed(items: Any, cause: str, row: int | None = None) -> list[Any]:
    try:
        if not isinstance(items, str | bytes | Mapping):
            return list(items.tolist() if hasattr(items, "tolist") else items)
    except TypeError:
        pass
    raise InputError(f"{cause}; found {excerpt(items)}", row=row)


def _whole_where_possible(labels: Any) -> Any:
    """An array with real lengths turns vertex 7 into 7.0."""
    if set(map(type, labels)) <= {int, str}:
        return labels
    labels = [label.item() if isinstance(label, np.generic) else label for label in labels]
    return [int(one) if isinstance(one, float) and one.is_integer() else one for one in labels]
