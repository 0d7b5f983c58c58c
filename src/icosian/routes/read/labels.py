"""The names of vertices and streets, as people type them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from icosian.core.errors import excerpt
from icosian.core.names import clean_name
from icosian.core.wording import INVISIBLE

_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[+-]?\d{1,3})?", re.IGNORECASE)
_TYPESET = str.maketrans("\u2018\u2019\u2013", "''-")


def are_clean(cells: Iterable[str]) -> bool:
    """Whether they are all letters and digits of ASCII, which `clean_labels` would not change."""
    text = "".join(cells)
    return text.isascii() and text.isalnum()


def clean_labels(cells: Iterable[str]) -> dict[str, str]:
    """Each vertex's name, without what cannot be seen, or the .0 that a program gave a number."""
    labels = {cell: cell for cell in cells}
    for cell in labels:
        if not cell.isalnum() or not cell.isascii():
            labels[cell] = clean_name(cell.translate(INVISIBLE))
    if all(label.isdecimal() or re.fullmatch(r"-?\d+(\.0)?", label) for label in labels.values()):
        return {cell: label.removesuffix(".0") for cell, label in labels.items()}
    return labels


def typo_warnings(vertices: Sequence[str]) -> Iterator[str]:
    """Warnings about vertices that may be typing errors, each of which would change the network."""
    text = "".join(vertices)
    if text.isascii() and text.isdecimal() and all(one[0] != "0" or one == "0" for one in vertices):
        return
    seen: dict[object, str] = {}
    for vertex in vertices:
        if (other := seen.setdefault(_likeness(vertex), vertex)) != vertex:
            yield f"{excerpt(other)} and {excerpt(vertex)} look alike, but count as two vertices"
            break
    words = [vertex for key, vertex in seen.items() if isinstance(key, str)]
    if len(words) == 1 and len(seen) > 3:
        yield f"{excerpt(words[0])} counts as a vertex, though all the others are numbers"


def _likeness(label: str) -> object:
    text = unicodedata.normalize("NFKC", label).translate(_TYPESET).rstrip(".")
    if _NUMBER.fullmatch(text):
        return Decimal(text)
    return text.casefold() if len(label) > 1 else text  # Diagrams have both a and A.
