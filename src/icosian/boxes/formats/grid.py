"""Text with a character for each cell."""

import re

import numpy as np

from icosian.boxes.problem import FORBIDDEN, FREE, WANTED, Grid, check_size
from icosian.core.errors import InputError, excerpt
from icosian.files.text import filled_lines

_KINDS = [
    {"1": WANTED, "2": FORBIDDEN, ".": FREE},
    {"#": WANTED, ".": FORBIDDEN},
    {"1": WANTED, "0": FORBIDDEN},
]
_KNOWN = "a grid has 1 (wanted), 2 (forbidden) and . (free); a mask has # and ., or 1 and 0"
_BETWEEN = " \t\xa0,;"
_AROUND = "\"'[]{}" + _BETWEEN
_SPACED = re.compile(f"[^{_BETWEEN}]([{_BETWEEN}]+[^{_BETWEEN}])*")


def is_grid(text: str) -> bool:
    """Whether the first line is mostly cells, and so not a header."""
    line = re.sub(f"[{re.escape(_AROUND)}]", "", filled_lines(text[:10_000] + ".")[0][1])
    return 4 * len(re.findall("[012#.\u2026]", line)) >= 3 * len(line) > 0


def read_grid(text: str) -> Grid:
    lines, rows = list[int](), list[str]()
    for number, line in filled_lines(text):
        row = line.strip(_AROUND).replace("\u2026", "...")  # as a word processor joins dots
        if any(mark in row for mark in _BETWEEN):
            if not _SPACED.fullmatch(row):
                cause = (
                    "its cells are neither side by side nor all separated; a table needs a header"
                )
                raise InputError(cause, line=number)
            row = row.translate(dict.fromkeys(map(ord, _BETWEEN)))
        if rows and len(row) != len(rows[0]):
            raise InputError(
                f"it has {len(row):,} cells, and the first row {len(rows[0]):,}", line=number
            )
        lines.append(number)
        rows.append(row)
    check_size(len(rows[0]), len(rows))
    cells = "".join(rows)
    # The kind that fits for the longest is the one that was meant.
    fitting = [re.match(f"[{''.join(kind)}]*", cells) for kind in _KINDS]
    ends = [match.end() if match else 0 for match in fitting]
    if (end := max(ends)) < len(cells):
        row_at, column = divmod(end, len(rows[0]))
        raise InputError(
            f"cell {column + 1} is {excerpt(cells[end])}; {_KNOWN}", line=lines[row_at]
        )
    meanings = np.zeros(128, dtype=np.uint8)
    for mark, meaning in _KINDS[ends.index(end)].items():
        meanings[ord(mark)] = meaning
    return meanings[np.frombuffer(cells.encode(), dtype=np.uint8)].reshape(len(rows), -1)
