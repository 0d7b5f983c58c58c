"""`read_scene`: from a text grid, a PNG mask or a table to a `Scene`."""

from collections.abc import Iterable

import numpy as np

from icosian.boxes.model import FORBIDDEN, FREE, WANTED, Scene, Source, listed
from icosian.boxes.read.grid import is_grid, read_grid
from icosian.boxes.read.image import PNG_START, read_image
from icosian.boxes.read.table import read_table
from icosian.core.errors import InputError, in_file
from icosian.files.tables import split_rows
from icosian.files.text import FilePath, decode, display_name, read_bytes
from icosian.files.workbooks import is_workbook, open_sheet


def read_scene(
    path: FilePath,
    *,
    label: str | None = None,
    want: object = None,
    columns: Iterable[str] | None = None,
    invert: bool = False,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Scene:
    """Read a text grid, a PNG mask or a table; `-` is standard input.

    A table's rows are wanted if their `label` column has the value `want`, and `columns` are the
    coordinates, if not all that hold numbers. `invert` swaps wanted and forbidden, and `sheet`
    names a workbook's sheet. Raises `InputError`, which gives the file, the line and the cause.
    """
    chosen = None if columns is None else list(map(str, listed(columns)))
    label, goal = (None if one is None else str(one) for one in (label, want))
    options = {"label": label, "want": goal, "columns": chosen}
    is_table = any(value is not None for value in options.values())
    if sheet is not None:
        options["sheet"] = sheet = str(sheet)
    source = Source(options={**options, "invert": bool(invert), "encoding": encoding})
    with in_file(display_name(path)):
        data = read_bytes(path)
        if is_workbook(data, sheet):
            with open_sheet(data, sheet) as rows:
                return read_table(rows, label, goal, chosen, invert, source)
        if data.startswith(PNG_START):
            if is_table:
                raise InputError("it is a picture, and only a table has labels and columns")
            grid, warnings = read_image(data)
            source = source._replace(warnings=warnings)
        elif is_grid(text := decode(data, encoding)) and not is_table:
            grid = read_grid(text, invert)
        else:
            return read_table(split_rows(text), label, goal, chosen, invert, source)
    if invert:
        grid = np.array([FREE, FORBIDDEN, WANTED], dtype=np.uint8)[grid]
    return Scene._of_grid(grid, source)
