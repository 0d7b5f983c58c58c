"""Puzzles from Python objects: checking the labels, the tiles and the pins, and numbering them."""

import re
import unicodedata
from collections.abc import Iterable, Sized
from typing import Any

import numpy as np

from icosian.core.arrays import is_real
from icosian.core.errors import InputError, excerpt
from icosian.core.problem import digest_of
from icosian.core.wording import INVISIBLE
from icosian.tiles.model import HEX_COLOUR, MOST_LABELS, Placement, PuzzleData, as_placement, mate
from icosian.tiles.model.board import MOST_CELLS, SHAPES, Board, Cell, board_for_tiles, cell_text

# Removes invisible marks, and replaces each kind of dash with a minus sign.
_TIDY = INVISIBLE | dict.fromkeys(map(ord, "\u2010\u2011\u2013\u2212"), "-")
_SEPARATORS = re.compile(r"""[\s,;|()\[\]"']+""")


def puzzle_data(
    tiles: Any, board: str | None, rim: object, fixed: bool, pins: Iterable[Any]
) -> PuzzleData:
    """The data for these arguments, which are those of `Puzzle`."""
    if isinstance(tiles, str) or not isinstance(tiles, Iterable):
        raise InputError(f"the tiles must be a list of tiles, not {excerpt(tiles)}")
    if isinstance(tiles, Sized) and len(tiles) > MOST_CELLS:
        raise InputError(f"{len(tiles):,} tiles are more than the limit of {MOST_CELLS:,}")
    rows = _tile_rows(np.asarray(tiles, dtype=object) if hasattr(tiles, "columns") else tiles)
    present = {label for row in rows for label in row}
    rows = [[_signed(label, present) for label in row] for row in rows]
    rim_label = None if rim is None else _signed(label_text(rim), present)
    written = [label for row in rows for label in row]
    names = _with_mates(written if rim_label is None else [*written, rim_label])
    rim_labels = None if rim_label is None else written.count(rim_label)
    layout = board_for_tiles(board, len(rows), len(rows[0]), rim_labels=rim_labels, fixed=fixed)

    number_of = {label: number for number, label in enumerate(names)}
    numbers = [[number_of[label] for label in row] for row in rows]
    mates, pinned = [number_of[mate(label)] for label in names], _checked_pins(pins, layout, fixed)
    # Stored answers and checkpoints hold the digest of this tuple's text, so it must never change.
    facts = layout.cells, numbers, mates, number_of.get(rim_label or ""), fixed, *map(tuple, pinned)
    return PuzzleData(
        digest=digest_of(f"puzzle {facts}"),
        options={"board": layout.name, "rim": rim_label, "fixed": fixed},
        warnings=_case_warnings(names),
        tiles=tuple(map(tuple, rows)),
        board=layout,
        rim=rim_label,
        fixed=fixed,
        pins=pinned,
        label_names=names,
        label_numbers=np.array(numbers, dtype=np.int64),
        mates=np.array(mates, dtype=np.int64),
    )


def label_text(label: object) -> str:
    """Any label as text: 1, 1.0 and "1" are the same."""
    text = unicodedata.normalize("NFC", str(label)).translate(_TIDY).strip()
    if label is None or text == "" or (not isinstance(label, str) and text in ("nan", "<NA>")):
        raise InputError("a label is missing")
    if not text.isprintable():
        raise InputError(f"the label {excerpt(text)} has a control character")
    if text.startswith("#") and not re.fullmatch(HEX_COLOUR, text):
        raise InputError(f"the label {excerpt(text)} starts with #, and is no colour")
    if _SEPARATORS.search(text) or re.search("[@:]", text):
        raise InputError(f"the label {excerpt(text)} has a space, or one of , ; : | @ ( ) [ ] \" '")
    return text.removesuffix(".0") if is_real(label) else text


def split_labels(line: str) -> list[str]:
    """The labels of a line. If nothing separates them, each is one character, after any sign.

    >>> split_labels("1, 2, 3"), split_labels("+a-b+a")
    (['1', '2', '3'], ['+a', '-b', '+a'])
    """
    line = unicodedata.normalize("NFC", line).translate(_TIDY)
    words = [word for word in _SEPARATORS.split(line) if word]
    return re.findall(r"[+-]?.\ufe0f?", words[0]) if len(words) == 1 else words


def _tile_rows(tiles: Iterable[Any]) -> list[list[str]]:
    """Each tile's labels. All tiles must have one shape."""
    rows: list[list[str]] = []
    for tile in tiles:
        try:
            if not isinstance(tile, Iterable):
                raise InputError(f"a tile is a list of labels, or a text, not {excerpt(tile)}")
            row = list(map(label_text, split_labels(tile) if isinstance(tile, str) else tile))
            if rows and len(row) != len(rows[0]):
                cause = f"this tile has {len(row)} sides, and the first has {len(rows[0])}"
                raise InputError(cause)
            if len(row) not in SHAPES:
                raise InputError(f"a tile has 3, 4 or 6 sides, not {len(row)}")
        except InputError as error:
            raise InputError(error.cause, row=len(rows)) from None
        rows.append(row)
    if not rows:
        raise InputError("there are no tiles")
    return rows


def _signed(label: str, present: set[str]) -> str:
    """Where -x is present, a plain x can only mean +x."""
    return f"+{label}" if f"-{label}" in present else label


def _with_mates(labels: Iterable[str]) -> tuple[str, ...]:
    """The distinct labels in the order of their first use, each followed by its mate."""
    names = tuple(dict.fromkeys(one for label in labels for one in (label, mate(label))))
    if len(names) > MOST_LABELS:
        raise InputError(f"{len(names):,} labels are more than the limit of {MOST_LABELS:,}")
    return names


def _checked_pins(pins: Iterable[Any], board: Board, fixed: bool) -> tuple[Placement, ...]:
    checked: dict[Cell, Placement] = {}
    for pin in (as_placement(entry, board, fixed) for entry in pins):
        if pin.cell in checked:
            cause = f"two tiles are pinned to the cell {cell_text(pin.cell)}"
            raise InputError(cause, row=pin.tile)
        if any(other.tile == pin.tile for other in checked.values()):
            raise InputError("this tile is pinned twice", row=pin.tile)
        checked[pin.cell] = pin
    return tuple(sorted(checked.values()))


def _case_warnings(labels: Iterable[str]) -> tuple[str, ...]:
    """Labels that differ only in case may have been meant as two halves."""
    seen: dict[str, str] = {}
    for label in labels:
        if (other := seen.setdefault(label.casefold(), label)) != label:
            return (f"{other!r} and {label!r} are different labels; halves are +x and -x",)
    return ()
