"""What a network must satisfy. It is checked here, once, so that kernels need not."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from icosian.core.arrays import Floats, Indices, as_floats, first, is_whole
from icosian.core.errors import InputError, excerpt

MOST_EDGES = 20_000_000
# Sums of lengths between these stay far from overflow and underflow.
LONGEST = 1e100
SHORTEST = 1e-100


def numbered(
    ends: Sequence[Hashable] | NDArray[Any], lone: Iterable[Hashable]
) -> tuple[Indices, tuple[Hashable, ...]]:
    """Number the vertices in order of appearance. Gives each end's number, and the vertices."""
    if len(ends) > 2 * MOST_EDGES:
        raise InputError(f"{len(ends) // 2:,} edges are more than the limit of {MOST_EDGES:,}")
    labels = ends.tolist() if isinstance(ends, np.ndarray) else ends
    numbers: dict[Hashable, int] = {}
    try:
        found = np.array([numbers.setdefault(end, len(numbers)) for end in labels], dtype=np.int32)
    except TypeError as error:
        raise InputError(f"a vertex must be a number, a text or a tuple ({error})") from None
    vertices = (*numbers, *(vertex for vertex in lone if vertex not in numbers))
    if set(map(type, vertices)) not in ({int}, {str}) or "" in numbers:
        _refuse_unclear(vertices, found)
    return found, vertices


def _refuse_unclear(vertices: Sequence[Hashable], numbers: Indices) -> None:
    """Answers name vertices by their text, so each needs one of its own."""
    seen: dict[str, Hashable] = {}
    for number, vertex in enumerate(vertices):
        text = str(vertex)
        if text == "" or _is_missing(vertex):
            cause = "one of this edge's vertices is missing"
        elif seen.setdefault(text, vertex) is not vertex:
            cause = f"the vertices {excerpt(seen[text])} and {excerpt(vertex)} differ only in type"
        else:
            continue
        at = first(numbers == number)
        raise InputError(cause, row=at[0] // 2 if at else None)


def lengths(given: ArrayLike | None, count: int) -> Floats:
    if given is None:
        return np.ones(count)
    values = _one_each(as_floats(given, "lengths"), count, "lengths")
    if at := first(~((values == 0) | ((values >= SHORTEST) & (values <= LONGEST)))):
        length = values[at]
        if np.isnan(length):
            raise InputError("the length is missing, or not a number", row=at[0])
        cause = "negative" if length < 0 else f"not between {SHORTEST:g} and {LONGEST:g}, or 0"
        raise InputError(f"the length {length:g} is {cause}", row=at[0])
    if values.max(initial=0) >= 2**53:
        for row, length in enumerate(np.array(given, dtype=object).tolist()):
            if is_whole(length) and int(length) != int(values[row]):
                raise InputError(f"{length} is above 2**53 and cannot be held exactly", row=row)
    return values


def choices(given: ArrayLike, count: int, what: str, allowed: Sequence[int]) -> NDArray[np.int8]:
    """One of the allowed values for each edge, from one for each or one for all."""
    values = as_floats(given, f"the entries of {what}")
    values = _one_each(np.full(count, values) if values.ndim == 0 else values, count, what)
    if at := first(~np.isin(values, allowed)):
        raise InputError(f"{what} must be true or false, not {values[at]:g}", row=at[0])
    return values.astype(np.int8)


def names(given: Iterable[object] | None, count: int) -> tuple[str, ...] | None:
    if given is None:
        return None
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise InputError(f"names must have an entry for each edge, not be {excerpt(given)}")
    texts = tuple("" if _is_missing(name) else str(name) for name in given)
    if len(texts) != count:
        raise InputError(f"there are {count} edges but {len(texts)} names")
    return texts if any(texts) else None


def _is_missing(entry: object) -> bool:
    return not isinstance(entry, str) and str(entry) in ("None", "nan", "<NA>")


def _one_each(values: Floats, count: int, what: str) -> Floats:
    if values.shape != (count,):
        raise InputError(f"there are {count} edges, but {what} has the shape {values.shape}")
    return values
