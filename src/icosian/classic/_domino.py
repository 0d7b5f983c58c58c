"""Domino (SGU 101): lay all the pieces in one chain, so that touching halves are equal."""

from collections import Counter
from collections.abc import Iterable, Sequence

from icosian.core.errors import InputError, excerpt

MOST_PIECES = 100


def domino(pieces: Iterable[Sequence[int]]) -> list[tuple[int, bool]] | None:
    """Lay all the dominoes in one chain, so that touching halves are equal.

    Each number is a vertex and each piece an edge, so a chain is an Euler trail. One exists when
    the edges are connected and at most two vertices have an odd degree. Fleury's algorithm finds
    it, by crossing a bridge only when no other edge is left.

    Parameters
    ----------
    pieces : iterable of (int, int)
        Up to 100 dominoes, each with two numbers from 0 to 6.

    Returns
    -------
    list of (int, bool) or None
        The chain from left to right, or None if there is none. Each item has the piece's index,
        counting from 0, and True if the piece lies as it was given or False if it is flipped.

    Raises
    ------
    InputError
        If there are too many pieces, or one is not two numbers from 0 to 6.

    Examples
    --------
    >>> from icosian.classic import domino
    >>> domino([(1, 2), (3, 2)])
    [(0, True), (1, False)]
    >>> domino([(1, 1), (2, 2)]) is None
    True
    """
    unused = _checked(pieces)
    if not unused:
        return []
    degree = Counter(number for piece in unused.values() for number in piece)
    odd = [number for number in degree if degree[number] % 2]
    end = min(odd or degree)
    if len(odd) > 2 or _reachable(end, unused.values()) != set(degree):
        return None

    chain = []
    while unused:
        fitting = [index for index, piece in unused.items() if end in piece]
        index = next((i for i in fitting if not _is_bridge(i, unused)), fitting[0])
        left, right = unused.pop(index)
        chain.append((index, left == end))
        end = right if left == end else left
    return chain


def _is_bridge(index: int, pieces: dict[int, tuple[int, int]]) -> bool:
    left, right = pieces[index]
    return right not in _reachable(left, (pieces[i] for i in pieces if i != index))


def _reachable(start: int, pieces: Iterable[tuple[int, int]]) -> set[int]:
    links = set(pieces)
    reached = {start}
    while crossing := [link for link in links if (link[0] in reached) != (link[1] in reached)]:
        reached.update(*crossing)
    return reached


def _checked(pieces: Iterable[Sequence[int]]) -> dict[int, tuple[int, int]]:
    checked = {}
    for row, piece in enumerate(pieces):
        if row == MOST_PIECES:
            raise InputError(
                f"the original problem has at most {MOST_PIECES} pieces; "
                "`icosian trail` is the general command"
            )
        if len(piece) != 2 or any(number not in range(7) for number in piece):
            raise InputError(
                f"a piece is two numbers from 0 to 6, not {excerpt(piece)}; "
                "`icosian trail` is the general command",
                row=row,
            )
        checked[row] = (piece[0], piece[1])
    return checked
