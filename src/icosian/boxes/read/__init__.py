"""From a file (a text grid, a PNG mask or a table) or a Python object to `SceneData`."""

from dataclasses import replace

import numpy as np

from icosian.boxes.model import FORBIDDEN, FREE, WANTED, SceneData, scene_of_grid
from icosian.boxes.read.grid import PNG_START, is_grid, read_grid, read_image
from icosian.boxes.read.table import read_table
from icosian.core.errors import InputError, argument, in_file
from icosian.core.wording import some_of
from icosian.files.tables import split_rows
from icosian.files.text import FilePath, decode, display_name, read_bytes
from icosian.files.workbooks import is_workbook, open_sheet


def read_file(
    path: FilePath,
    *,
    label: str | None,
    want: str | None,
    columns: list[str] | None,
    invert: bool,
    sheet: str | None,
    encoding: str | None,
) -> SceneData:
    """The arguments are those of `read_scene`. The file's content decides which kind it is."""
    is_table = any(option is not None for option in (label, want, columns))
    warnings: tuple[str, ...] = ()
    with in_file(display_name(path)):
        data = read_bytes(path)
        if is_workbook(data, sheet):
            with open_sheet(data, sheet) as rows:
                return read_table(rows, label, want, columns, invert)
        if data.startswith(PNG_START):
            if is_table:
                options = some_of(list(map(argument, ("label", "want", "columns"))))
                raise InputError(f"it is a picture, and only a table takes {options}")
            grid, warnings = read_image(data)
        elif is_grid(text := decode(data, encoding)) and not is_table:
            grid = read_grid(text, invert)
        else:
            return read_table(split_rows(text), label, want, columns, invert)
    if invert:
        grid = np.array([FREE, FORBIDDEN, WANTED], dtype=np.uint8)[grid]
    return replace(scene_of_grid(grid), warnings=warnings)
