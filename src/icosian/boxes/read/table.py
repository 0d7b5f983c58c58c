"""A table with a header, a label on each row, and columns of numbers."""

from dataclasses import replace

import numpy as np

from icosian.boxes.model import SceneData, scene_of_points
from icosian.boxes.read.labels import (
    LABEL_HEADINGS,
    ROW_NUMBERS,
    TRUTHS,
    left_out_warnings,
    wanted_rows,
)
from icosian.core.arrays import Floats
from icosian.core.errors import InputError, argument, excerpt, on_lines
from icosian.core.wording import INVISIBLE
from icosian.files.columns import MOST_TITLE_ROWS, column_called, listed, plain, usual_column
from icosian.files.numbers import is_number, parse_amounts
from icosian.files.tables import SAMPLE_ROWS, Row, Sheet, Table, fit


def read_table(
    sheet: Sheet, label: str | None, want: str | None, chosen: list[str] | None, invert: bool
) -> SceneData:
    start, labelled = _find_header(sheet, label)
    lines = sheet.lines[start + 1 :]
    headings = tuple(one.translate(INVISIBLE).strip() for one in sheet.rows[start])
    table = fit(headings, lines, sheet.rows[start + 1 :])
    used, left_out = _coordinates(table, labelled, chosen)
    cells = list(zip(*table.rows, strict=True)) or [()] * len(headings)
    columns = [_numbers(cells[one], headings[one], lines, sheet.delimiter) for one in used]
    with on_lines(lines):
        is_wanted, want, warnings = wanted_rows(cells[labelled], want)
        warnings += left_out_warnings(left_out)
        target = f"{headings[labelled]} {'!=' if invert else '='} {want}"
        names = tuple(headings[one] for one in used)
        scene = scene_of_points(np.column_stack(columns), is_wanted ^ invert, names)
    return replace(scene, lines=lines, target=target, warnings=sheet.warnings + warnings)


def _find_header(sheet: Sheet, label: str | None) -> tuple[int, int]:
    """Its row, and the label's column. Only titles may stand above it."""
    top = sheet.rows[:MOST_TITLE_ROWS]
    for index, row in enumerate(top):
        found = (
            usual_column(row, LABEL_HEADINGS, option="label")
            if label is None
            else column_called(row, label)
        )
        if found is not None:
            return index, found
        if sum(map(is_number, row)) > len(row) / 3:
            break
    likeliest = max(range(index + 1), key=lambda at: sum(map(bool, top[at])))
    raise InputError(
        f"no single column is called {excerpt(label or 'label')}; {listed(top[likeliest])}. "
        f"A table needs a header, and {argument('label')} names the column that says which rows "
        "are wanted; a grid has no title",
        line=sheet.lines[likeliest],
    )


def _coordinates(table: Table, label: int, chosen: list[str] | None) -> tuple[list[int], list[str]]:
    """The columns to use, and the headings of those that are left out without being asked."""
    used, left_out = [], []
    if chosen is not None:
        for name in chosen:
            if (column := column_called(table.headings, name)) is None or column == label:
                cause = f"no single column of numbers is called {excerpt(name)}"
                raise InputError(f"{cause}; {listed(table.headings)}")
            used.append(column)
    else:
        sample = table.rows[:: 1 + len(table.rows) // SAMPLE_ROWS]
        for column, heading in enumerate(table.headings):
            cells = tuple(row[column] for row in sample if row[column])
            if column == label or not (heading or cells):
                continue
            is_numeric = 2 * sum(map(is_number, _as_digits(cells))) >= len(cells)
            is_numeric &= not sample or any(row[column] for row in table.rows)
            if is_numeric and not ROW_NUMBERS.fullmatch(plain(heading)):
                used.append(column)
            else:
                left_out.append(heading or f"column {column + 1}")
    if not used:
        raise InputError(f"it has no column of numbers beside the label; {listed(table.headings)}")
    return used, left_out


def _as_digits(cells: Row) -> Row:
    return tuple(TRUTHS.get(cell.casefold(), cell) for cell in cells)


def _numbers(cells: Row, heading: str, lines: list[int], delimiter: str) -> Floats:
    def locate(index: int) -> tuple[int, str]:
        return lines[index], f"the {excerpt(heading)} cell"

    if any(cell.casefold() in TRUTHS for cell in cells[:SAMPLE_ROWS]):
        cells = _as_digits(cells)
    return parse_amounts(cells, locate, delimiter)
