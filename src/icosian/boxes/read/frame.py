"""A data frame, or a mapping of headings to columns."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np

from icosian.boxes.model import Scene, Source, point_rows
from icosian.boxes.read.labels import LABEL_HEADINGS, ROW_NUMBERS, left_out_warnings, wanted_rows
from icosian.core.errors import InputError, excerpt
from icosian.core.wording import some_of
from icosian.files.columns import column_called, plain, usual_column
from icosian.files.numbers import is_number
from icosian.files.tables import SAMPLE_ROWS


def read_frame(table: Any, label: str | None, want: object, chosen: list[str] | None) -> Scene:
    if not hasattr(table, "keys"):
        raise InputError(f"the table must be a data frame or a mapping, not {excerpt(table)}")
    keys = list(table.keys())
    headings = list(map(str, keys))

    def key_of(name: object) -> Any:
        if (column := column_called(headings, str(name))) is None:
            raise InputError(f"no single column is called {excerpt(name)}; found {some_of(keys)}")
        return keys[column]

    if label is None:
        usual = usual_column(headings, LABEL_HEADINGS, flag="label")
        label = "label" if usual is None else headings[usual]
    label, left_out = key_of(label), []
    if chosen is None:
        others = [key for key in keys if key != label]
        left_out = [key for key in others if not _is_coordinate(str(key), table[key])]
        used = [key for key in others if key not in left_out]
    elif label in (used := list(map(key_of, chosen))):
        raise InputError(f"{excerpt(label)} is the label, so it cannot be one of the columns")
    if getattr(table[label], "ndim", 1) != 1:
        raise InputError(f"the column {excerpt(label)} must have one label for each row")
    is_wanted, want, warnings = wanted_rows(list(table[label]), want)
    parts = [point_rows(table[key], f"the column {excerpt(key)}", None) for key in used]
    for key, part in zip(used, parts, strict=True):
        if len(part) and part.shape[1] != 1:
            cause = f"must have one number for each row, not {part.shape[1]}"
            raise InputError(f"the column {excerpt(key)} {cause}")
    if not parts or any(len(part) != len(is_wanted) for part in parts):
        raise InputError("a table needs a label and columns of numbers, all of one length")
    points = np.hstack([part[:, :1] for part in parts])
    source = Source(target=f"{label} = {want}", warnings=warnings + left_out_warnings(left_out))
    return Scene._of_points(points, is_wanted, tuple(map(str, used)), source)


def _is_coordinate(heading: str, column: Any) -> bool:
    is_flat = isinstance(column, Iterable) and getattr(column, "ndim", 1) == 1
    cells = list(islice(column, SAMPLE_ROWS)) if is_flat else []
    words = sum(isinstance(cell, str) and not is_number(cell) for cell in cells)
    return 2 * words <= len(cells) and not ROW_NUMBERS.fullmatch(plain(heading))
