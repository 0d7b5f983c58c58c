"""A table with a place on each row, with or without a header."""

import re
from collections import Counter
from collections.abc import Mapping

from icosian.core.errors import InputError, excerpt
from icosian.files.columns import MOST_TITLE_ROWS, heading_key, listed
from icosian.files.numbers import is_number
from icosian.files.tables import SAMPLE_ROWS, Row, Sheet, fit
from icosian.geo.angles import position_in
from icosian.places.model import Places
from icosian.places.read.columns import POSITION, column_number, find_coordinates, whole_position
from icosian.places.read.guess import guess_columns, holds_coordinate
from icosian.places.read.options import Reading
from icosian.places.read.rows import Located, places_of


def read_table(sheet: Sheet, reading: Reading, *, lat_first: bool = True) -> Places:
    """`lat_first` says whether that order is the custom where this table comes from."""
    sheet = _with_whole_positions(sheet)
    width = max(map(len, sheet.rows[:SAMPLE_ROWS]))
    numbers = {role: column_number(text, width) for role, text in reading.axes.items()}
    columns = {role: index for role, index in numbers.items() if index is not None}
    if columns == numbers and ("position" in columns or len(columns.keys() - {"z"}) == 2):
        found = _by_content(sheet, columns, is_sure=True)
    elif (headed := _by_headings(sheet, reading.axes)) is not None:
        found = headed
    elif not numbers and (guess := guess_columns(sheet.rows, lat_first=lat_first)):
        found = _by_content(sheet, guess.columns, is_sure=guess.is_sure, doubt=guess.doubt)
        if guess.refusal:
            raise InputError(guess.refusal)
    else:
        raise _no_header(sheet, reading.axes)
    return places_of(found, reading)


def _with_whole_positions(sheet: Sheet) -> Sheet:
    """A plain list of positions has no columns, though it has commas and spaces."""
    if sheet.delimiter not in (",", " "):
        return sheet
    between = ", " if sheet.delimiter == "," else " "
    top, sample = sheet.rows[0], sheet.rows[:SAMPLE_ROWS]
    broken = sum(
        bool(re.search(r"[°NSEW()]", text := between.join(row)) and position_in(text))
        for row in sample
        if len(row) > 2 or not all(map(holds_coordinate, row))
    )
    if 2 * broken >= len(sample) or (len(top) == 1 and heading_key(top[0]) in POSITION):
        return sheet._replace(rows=[(between.join(row),) for row in sheet.rows])
    return sheet


def _by_headings(sheet: Sheet, chosen: Mapping[str, str]) -> Located | None:
    """Below the first row that names the coordinates. Only titles may stand above it."""
    for index, row in enumerate(sheet.rows[:MOST_TITLE_ROWS]):
        if columns := find_coordinates(row, chosen):
            for line, above in zip(sheet.lines, sheet.rows[:index], strict=False):
                if all(map(holds_coordinate, _cells(above, columns))):
                    raise InputError("this place stands above the header", line=line)
            lines = sheet.lines[index + 1 :]
            table = fit(row, lines, sheet.rows[index + 1 :])
            columns = columns if chosen else whole_position(table, columns)
            return Located(table, lines, columns, sheet.delimiter, warnings=sheet.warnings)
    return None


def _by_content(
    sheet: Sheet, columns: Mapping[str, int], *, is_sure: bool, doubt: str | None = None
) -> Located:
    """The places start where these columns hold coordinates, or below a header above that."""
    top = sheet.rows[:MOST_TITLE_ROWS]
    start = next((i for i, row in enumerate(top) if not _may_be_title(row, columns)), 0)
    headers = [i for i in range(start) if _may_be_header(top[i], columns)]
    warnings = [*sheet.warnings, *filter(None, [doubt])]
    if headers:
        if not is_sure:  # Its headings are none of the usual ones, so the numbers may be anything.
            raise _no_header(sheet, {})
        at = max(headers, key=lambda index: sum(map(bool, top[index])))
        start, headings = at + 1, top[at]
        if heading_key(_cells(headings, columns)[0]) not in POSITION:
            warnings.append(f"line {sheet.lines[at]} is taken for the header")
    else:
        usual = Counter(map(len, sheet.rows[start:])).most_common(1)[0][0]
        headings = tuple(f"column {i + 1}" for i in range(max(usual, max(columns.values()) + 1)))
        warnings += [
            f"line {line} is taken for a title: {excerpt(' '.join(row).strip())}"
            for line, row in zip(sheet.lines, top[:start], strict=False)
            if not row[0].startswith("#")
        ]
    table = fit(headings, sheet.lines[start:], sheet.rows[start:], has_header=bool(headers))
    ordered = dict(sorted(columns.items()))  # lat before lon, and x before y
    return Located(table, sheet.lines[start:], ordered, sheet.delimiter, True, tuple(warnings))


def _cells(row: Row, columns: Mapping[str, int]) -> list[str]:
    return [row[index] if index < len(row) else "" for index in columns.values()]


def _may_be_title(row: Row, columns: Mapping[str, int]) -> bool:
    cells = _cells(row, columns)
    if "position" in columns:
        return not (position_in(cells[0]) or re.search(r"\d[.,°]", cells[0]))
    return not any(map(holds_coordinate, cells)) or (len(row) == 1 and is_number(row[0]))


def _may_be_header(row: Row, columns: Mapping[str, int]) -> bool:
    cells = _cells(row, columns)
    return all(cells) and len(set(cells)) == len(cells) and not row[0].startswith("# ")


def _no_header(sheet: Sheet, chosen: Mapping[str, str]) -> InputError:
    top = sheet.rows[:MOST_TITLE_ROWS]
    likeliest = max(range(len(top)), key=lambda i: sum(map(bool, top[i])))
    if any(text.isdecimal() for text in chosen.values()):
        return InputError(
            f"choose both coordinates, by numbers from 1 to {len(top[likeliest])} or by headings; "
            f"{listed(top[likeliest])}",
            line=sheet.lines[likeliest],
        )
    wanted = " and ".join(map(excerpt, chosen.values())) or "latitude and longitude, or x and y"
    return InputError(
        f"no header names {wanted}; {listed(top[likeliest])}. Choose columns, by heading or "
        "number, with --lat and --lon, --x and --y or --position, or use --matrix for a table of "
        "costs",
        line=sheet.lines[likeliest],
    )
