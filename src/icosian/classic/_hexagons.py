"""Hexagons (TopCoder): which of seven pieces can be the centre of a flower?"""

from collections.abc import Iterable, Sequence
from itertools import permutations

from icosian.core.errors import InputError, excerpt

PIECES = 7
SIDES = 6


def hexagons(pieces: Iterable[str | Sequence[int]]) -> list[int]:
    """The pieces (from 0, ascending) that can be the centre, with all touching sides equal.

    A piece is the digits 1 to 6 in clockwise order. Pieces turn, but never flip. Tries each centre
    with each order of the rest around it.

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

    The centre's digit fixes each piece's turn. Clockwise from that digit, the next side faces the
    piece before it in the ring, and the side before faces the piece after it.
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
