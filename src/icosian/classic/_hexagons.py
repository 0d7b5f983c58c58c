"""Hexagons (TopCoder): which of seven pieces can be the centre of a flower?"""

from collections.abc import Iterable, Sequence
from itertools import permutations

from icosian.core.errors import InputError, excerpt

PIECES = 7
SIDES = 6


def hexagons(pieces: Iterable[str | Sequence[int]]) -> list[int]:
    """Find the hexagons that can lie amid the other six, so that all touching sides are equal.

    Pieces may turn, but never flip. Each centre is tried with each order of the others around it.

    Parameters
    ----------
    pieces : iterable of str or of sequences of int
        Seven pieces. Each has the digits 1 to 6 in some order, one for each side, clockwise.

    Returns
    -------
    list of int
        The indices of the pieces that can be the centre, counting from 0, in ascending order.

    Raises
    ------
    InputError
        If there are not seven pieces, or one does not have each of the digits 1 to 6 once.

    Examples
    --------
    >>> from icosian.classic import hexagons
    >>> hexagons("546132 135426 412653 451362 152346 536124 123456".split())
    [6]
    """
    checked = _checked(pieces)
    return [
        index
        for index, centre in enumerate(checked)
        if any(_fits(centre, ring) for ring in permutations(checked[:index] + checked[index + 1 :]))
    ]


def _fits(centre: str, ring: Sequence[str]) -> bool:
    """Whether the pieces match, laid clockwise around the centre in this order.

    The digit that a piece must show to the centre decides how it is turned. The next side
    clockwise then faces the previous piece of the ring, and the previous side faces the next piece.
    """
    facing_back, facing_on = [], []
    for digit, piece in zip(centre, ring, strict=True):
        inner = piece.index(digit)
        facing_back.append(piece[(inner + 1) % SIDES])
        facing_on.append(piece[inner - 1])
    # Index -1 makes the last piece meet the first.
    return all(facing_on[i - 1] == facing_back[i] for i in range(SIDES))


def _checked(pieces: Iterable[str | Sequence[int]]) -> list[str]:
    checked = ["".join(map(str, piece)) for piece in pieces]
    general = "`icosian tiles` is the general command"
    if len(checked) != PIECES:
        raise InputError(f"the original problem has {PIECES} pieces, not {len(checked)}; {general}")
    for row, piece in enumerate(checked):
        if sorted(piece) != list("123456"):
            raise InputError(
                f"a piece is the digits 1 to 6 in some order, not {excerpt(piece)}; {general}",
                row=row,
            )
    return checked
