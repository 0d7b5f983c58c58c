"""The names of places, vertices and streets: tidying them, and finding one that a user typed."""

import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches

from icosian.core.errors import excerpt
from icosian.core.wording import some_of

MOST_NAMES_COMPARED = 50_000  # in looking for one that was misspelt


def called(names: Sequence[str], name: str) -> list[int]:
    """The indices of this name as it is spelt or, failing that, in any case, accents or spacing.

    >>> called(["Genève", "Bern"], "geneve ")
    [0]
    """
    if found := [index for index, one in enumerate(names) if one == name]:
        return found
    wanted = _plain(name)
    return [index for index, one in enumerate(names) if _plain(one) == wanted]


def suggestion(names: Sequence[str], name: str) -> str:
    """What to try instead of a name that is not among them."""
    if similar := get_close_matches(name, dict.fromkeys(names[:MOST_NAMES_COMPARED]), n=1):
        return f"did you mean {excerpt(similar[0])}?"
    return f"they are called {some_of(names, most=4)}"


def _plain(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name).casefold()
    if not letters.isascii():
        letters = "".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf"))
    return " ".join(letters.split())


def clean_name(text: str) -> str:
    """The name with plain single spaces, so that two pieces of one street have one name."""
    return " ".join(unicodedata.normalize("NFC", text.replace("\0", "")).split())
