"""Which rows of a table are wanted."""

from collections.abc import Sequence

import numpy as np

from icosian.core.arrays import Flags, first
from icosian.core.errors import InputError, excerpt
from icosian.core.wording import some_of
from icosian.files.numbers import is_number
from icosian.files.text import INVISIBLE

_YES_AND_NO = [("yes", "no"), ("1", "0"), ("1", "-1"), ("true", "false"), ("wanted", "forbidden")]


def wanted_rows(labels: Sequence[object], want: object) -> tuple[Flags, str, tuple[str, ...]]:
    """Also the wanted label as text, and any warnings. Without `want`, labels must be yes or no."""
    numbers: dict[str, int] = {}
    codes = np.array([numbers.setdefault(str(label), len(numbers)) for label in labels], dtype=int)
    texts = list(map(_text, numbers))
    is_missing = np.isin(texts, ["", "nan", "<NA>"])[codes] | np.array(
        [one is None for one in labels], bool
    )
    if at := first(is_missing):
        raise InputError("the label is missing", row=at[0])
    found, folded = some_of(sorted(set(texts))), [text.casefold() for text in texts]
    if want is None:
        goal = next((pair[0] for pair in _YES_AND_NO if set(folded) <= set(pair)), "")
        if not goal:
            raise InputError(f"the labels are {found}; say which is wanted with --want")
    else:
        goal = _text(str(want))
    matches = [text == goal.casefold() for text in folded]
    spellings = sorted({text for text, match in zip(texts, matches, strict=True) if match})
    warnings: tuple[str, ...] = ()
    if len(spellings) > 1 and not any(goal.casefold() in pair for pair in _YES_AND_NO):
        matches = [text == goal for text in texts]
        warnings = (f"{some_of(spellings)} are different labels; only {excerpt(goal)} is wanted",)
    elif want is not None and not spellings:
        warnings = (f"no row has the label {excerpt(goal)}; the labels are {found}",)
    return np.array(matches, dtype=bool)[codes], goal, warnings


def _text(label: str) -> str:
    """1, 1.0 and 1,0 are one label."""
    text = label.translate(INVISIBLE).strip()
    return text[:-2] if is_number(text) and text.endswith((".0", ",0")) else text
