"""Puzzle files, which have a tile on each line, and any settings before them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from icosian.core.errors import InputError, excerpt, in_file, on_lines
from icosian.files.columns import Columns, find_header
from icosian.files.tables import Row, Sheet
from icosian.files.text import FilePath, display_name, filled_lines, read_text
from icosian.tiles.model import HEX_COLOUR, PuzzleData, unsigned
from icosian.tiles.model.board import MOST_CELLS, SHAPES
from icosian.tiles.read.objects import puzzle_data, split_labels

FORMAT = 1
LARGEST_PUZZLE = 2**23  # bytes: enough for the largest mask
LONGEST_LINE = 4096

_SETTING = re.compile(r"(format|board|mask|rim|fixed)\s*[:=]\s*(.*)", re.IGNORECASE)
_COMMENT = re.compile(rf"(^|\s)(?!{HEX_COLOUR}\b)#.*")
_PIN = re.compile(r"\s*\(?(-?\d{1,9})[,\s]+(-?\d{1,9})\)?(?:[,\s]+turns[:\s]*(\d{1,9}))?[,;\s]*")
_SIZE = re.compile(r'"?(\d+)[\s,;|"]+(\d+)[\s,;|"]*')
_SIDE_NAMES = [
    *map(str.split, ["top right bottom left", "up right down left", "north east south west"]),
    *map(list, ["nesw", "trbl", "urdl"]),
    *([f"side{first + side}" for side in range(sides)] for sides in SHAPES for first in (0, 1)),
]
_YES_OR_NO = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}


@dataclass
class _PuzzleParts:
    """What has been read of a file. `lines` has the line number of each tile."""

    settings: dict[str, Any] = field(default_factory=dict)
    mask: list[str] = field(default_factory=list)
    tiles: list[list[str]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    pins: list[tuple[tuple[int, int], int, int]] = field(default_factory=list)


def read_puzzle_file(
    path: FilePath, board: str | None, rim: object, fixed: bool, encoding: str | None
) -> PuzzleData:
    """The data for these arguments, which are those of `read_puzzle`."""
    parts = _PuzzleParts()
    with in_file(display_name(path)):
        for number, line in filled_lines(read_text(path, encoding, largest=LARGEST_PUZZLE)):
            try:
                _read_line(parts, number, line)
            except InputError as error:
                raise InputError(error.cause, line=number) from None
        _drop_header(parts)
        _refuse_title(parts)
        stated = parts.settings
        if parts.mask and "board" in stated:
            raise InputError("it has both a board and a mask")
        with on_lines(parts.lines):
            puzzle = puzzle_data(
                parts.tiles,
                board=stated.get("board", "/".join(parts.mask) or None) if board is None else board,
                rim=stated.get("rim") if rim is None else rim,
                fixed=bool(fixed) or stated.get("fixed", False),
                pins=parts.pins,
            )
    return replace(puzzle, options={**puzzle.options, "encoding": encoding})


def _read_line(parts: _PuzzleParts, number: int, line: str) -> None:
    if len(line) > LONGEST_LINE:
        raise InputError(f"it is longer than the limit of {LONGEST_LINE:,} characters")
    # A spreadsheet fills each row to the same width, and may put a cell in quotation marks.
    line = re.sub(r'^"([^"]*[:#][^"]*)"$', r"\1", line.rstrip(",;|\t "))
    setting = _SETTING.fullmatch(line)
    if setting and setting[1].lower() == "mask":
        parts.mask.append(row := re.sub(r"\s#\s*[^#.\s].*", "", setting[2]).rstrip())
        if stray := re.search(r"[^#./\s]", row):
            raise InputError(f"a mask has # for a cell and . for a gap, not {excerpt(stray[0])}")
        return
    if setting:
        value = setting[2][:1] + re.sub(r"\s#.*", "", setting[2][1:])
        _set(parts, setting[1].lower(), value.strip())
        return
    if re.fullmatch(r"#*\.[#.]*", line):
        raise InputError("this looks like a row of a mask; start each with 'mask:'")
    tile, at, pin = _COMMENT.sub("", line).partition("@")
    labels = split_labels(tile)
    if not (labels or at):
        return
    if not parts.tiles and (size := _SIZE.fullmatch(tile)):  # A width and a height imply a rim.
        _set(parts, "board", f"{size[1]}x{size[2]}")
        _set(parts, "rim", "0")
        return
    if ":" in tile:
        raise InputError(
            f"{excerpt(line)} is no tile, and no format, board, mask, rim or fixed; a title or a "
            "comment starts with #"
        )
    if at:
        if not (place := _PIN.fullmatch(pin)):
            raise InputError(f"a pin is '@ X,Y' or '@ X,Y turns N', not {excerpt('@' + pin)}")
        parts.pins.append(((int(place[1]), int(place[2])), len(parts.tiles), int(place[3] or 0)))
    if len(parts.tiles) == MOST_CELLS:
        raise InputError(f"there are more tiles than the limit of {MOST_CELLS:,}")
    parts.tiles.append(labels)
    parts.lines.append(number)


def _drop_header(parts: _PuzzleParts) -> None:
    """Drop a row that names the sides in words that no tile has, with any titles above it."""
    rows, pinned = list(map(tuple, parts.tiles)), {tile for _, tile, _ in parts.pins}
    below: set[str] = set()  # The labels under the header.

    def sides_in(index: int) -> Columns | None:
        names = re.sub(r"(side|edge)[ _-]?", "side", " ".join(row := rows[index]).lower()).split()
        if sorted(names) not in map(sorted, _SIDE_NAMES):
            return None
        below.update(_labels(rows[index + 1 :]))
        is_used = any(word in below and not word.isdecimal() for word in row)
        if is_used or index in pinned or (index and max(map(len, row)) == 1):
            return {}
        if names not in _SIDE_NAMES:
            cause = "by this header, the sides are not clockwise from the top"
            raise InputError(cause, line=parts.lines[index])
        return {name: column for column, name in enumerate(names)}

    def is_tile(row: Row, _: Columns) -> bool:
        looks_like_one = len(row) == len(rows[-1]) and not below.isdisjoint(_labels([row]))
        return looks_like_one or any(rows[tile] == row for tile in pinned)

    if header := find_header(Sheet(parts.lines, rows[:-1], ""), sides_in, is_tile, "tile"):
        del parts.tiles[: header.start], parts.lines[: header.start]
        parts.pins = [(cell, tile - header.start, turns) for cell, tile, turns in parts.pins]


def _refuse_title(parts: _PuzzleParts) -> None:
    """Refuse a first row of words that no other tile has: a title would pass for a tile."""
    first, *others = parts.tiles or [[]]
    is_wordy = any(len(label) > 2 and label.isalpha() for label in first)
    if is_wordy and len(others) > 2 and not _labels(others) & _labels([first]):
        raise InputError(
            "no other tile has any of these labels; if this is a title, start it with #",
            line=parts.lines[0],
        )


def _labels(tiles: Iterable[Iterable[str]]) -> set[str]:
    return {unsigned(label) for tile in tiles for label in tile}


def _set(parts: _PuzzleParts, key: str, value: str) -> None:
    if key in parts.settings:
        raise InputError(f"the {key} is given twice")
    if not value:
        raise InputError(f"the {key} is empty")
    if key == "format" and value != str(FORMAT):
        raise InputError(f"it has format {excerpt(value)}; this version reads format {FORMAT}")
    if key == "fixed" and value.lower() not in _YES_OR_NO:
        raise InputError(f"fixed is yes or no, not {excerpt(value)}")
    parts.settings[key] = _YES_OR_NO[value.lower()] if key == "fixed" else value
