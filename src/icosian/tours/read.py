"""`read_places`: from a file in any known format to `Places`."""

from icosian.core.errors import InputError, in_file
from icosian.files.text import FilePath, display_name, read_text
from icosian.tours.formats.matrix import read_matrix
from icosian.tours.formats.table import read_table
from icosian.tours.formats.travel import is_travel, read_travel
from icosian.tours.formats.tsplib import is_tsplib, read_tsplib
from icosian.tours.problem import Places


def read_places(
    path: FilePath,
    *,
    matrix: bool = False,
    lat: str | None = None,
    lon: str | None = None,
    x: str | None = None,
    y: str | None = None,
    name: str | None = None,
    encoding: str | None = None,
) -> Places:
    """Read a table of coordinates, a TSPLIB file or the Travel format; `-` is standard input.

    The format is told from the content, except that a table of costs needs `matrix=True`. `lat`,
    `lon`, `x`, `y` and `name` choose a table's columns by heading, where the usual headings do not.
    Raises `InputError`, which gives the file, the line and the cause.
    """
    given = {"lat": lat, "lon": lon, "x": x, "y": y, "name": name}
    chosen = {role: heading for role, heading in given.items() if heading is not None}
    if chosen.keys() & {"lat", "lon"} and chosen.keys() & {"x", "y"}:
        raise InputError("choose latitude and longitude columns, or x and y columns, not both")
    options: dict[str, object] = {"matrix": bool(matrix), "encoding": encoding, **chosen}
    with in_file(display_name(path)):
        text = read_text(path, encoding)
        if is_tsplib(text):
            reader = read_tsplib
        elif matrix:
            reader = read_matrix
        elif is_travel(text):
            reader = read_travel
        else:
            return read_table(text, chosen, options)
        if chosen:
            raise InputError("columns can be chosen only in a table of coordinates")
        return reader(text, options)
