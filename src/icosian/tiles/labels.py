"""What is written on a tile's sides, and which labels meet."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from icosian.core.arrays import is_real
from icosian.core.errors import InputError, excerpt
from icosian.core.wording import INVISIBLE
from icosian.tiles.board import SHAPES

MOST_LABELS = 1024  # so that those of six sides fit in 64 bits
COLOUR = "#(?:[0-9a-fA-F]{3}){1,2}"  # Any other # starts a comment.

_TIDY = INVISIBLE | dict.fromkeys(map(ord, "\u2010\u2011\u2013\u2212"), "-")
_SEPARATORS = re.compile(r"""[\s,;|()\[\]"']+""")


def label_text(label: object) -> str:
    """Any label as text: 1, 1.0 and "1" are the same."""
    text = unicodedata.normalize("NFC", str(label)).translate(_TIDY).strip()
    if label is None or text == "" or (not isinstance(label, str) and text in ("nan", "<NA>")):
        raise InputError("a label is missing")
    if not text.isprintable():
        raise InputError(f"the label {excerpt(text)} has a control character")
    if text.startswith("#") and not re.fullmatch(COLOUR, text):
        raise InputError(f"the label {excerpt(text)} starts with #, and is no colour")
    if _SEPARATORS.search(text) or re.search("[@:]", text):
        raise InputError(f"the label {excerpt(text)} has a space, or one of , ; : | @ ( ) [ ] \" '")
    return text.removesuffix(".0") if is_real(label) else text


def split_labels(line: str) -> list[str]:
    """The labels of a line. With nothing between them, each is one character and any sign.

    >>> split_labels("1, 2, 3"), split_labels("+a-b+a")
    (['1', '2', '3'], ['+a', '-b', '+a'])
    """
    line = unicodedata.normalize("NFC", line).translate(_TIDY)
    words = [word for word in _SEPARATORS.split(line) if word]
    return re.findall(r"[+-]?.\ufe0f?", words[0]) if len(words) == 1 else words


def tile_rows(tiles: Iterable[Any]) -> list[list[str]]:
    """Each tile's labels, once it is clear that all tiles have one shape."""
    rows: list[list[str]] = []
    for tile in tiles:
        try:
            if not isinstance(tile, Iterable):
                raise InputError(f"a tile is a list of labels, or a text, not {excerpt(tile)}")
            row = list(map(label_text, split_labels(tile) if isinstance(tile, str) else tile))
            if rows and len(row) != len(rows[0]):
                raise InputError(
                    f"this tile has {len(row)} sides, and the first has {len(rows[0])}"
                )
            if len(row) not in SHAPES:
                raise InputError(f"a tile has 3, 4 or 6 sides, not {len(row)}")
        except InputError as error:
            raise InputError(error.cause, row=len(rows)) from None
        rows.append(row)
    if not rows:
        raise InputError("there are no tiles")
    return rows


def mate(label: str) -> str:
    """The label that this one must meet: the other half, or else itself."""
    if len(label) > 1 and label[0] in "+-":
        return "+-"[label[0] == "+"] + label[1:]
    return label


def signed(label: str, present: set[str]) -> str:
    """Beside -x, a plain x can only mean +x."""
    return f"+{label}" if f"-{label}" in present else label


def unsigned(label: str) -> str:
    return label if mate(label) == label else label[1:]
