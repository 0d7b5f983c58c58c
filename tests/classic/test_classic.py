import math
import random
from itertools import combinations, combinations_with_replacement, pairwise, permutations, product

import pytest

from icosian import InputError
from icosian.classic import domino, hexagons, topcraft, travel


def is_chain(pieces, chain):
    laid = [pieces[index] if forward else pieces[index][::-1] for index, forward in chain]
    return sorted(index for index, _ in chain) == list(range(len(pieces))) and all(
        a[1] == b[0] for a, b in pairwise(laid)
    )


def can_chain(pieces, end=None):
    return not pieces or any(
        can_chain(pieces[:i] + pieces[i + 1 :], right)
        for i, piece in enumerate(pieces)
        for left, right in (piece, piece[::-1])
        if end in (None, left)
    )


def test_domino_agrees_with_backtracking():
    rng, outcomes = random.Random(1), set()
    for _ in range(1500):
        pieces = [(rng.randrange(5), rng.randrange(5)) for _ in range(rng.randint(1, 6))]
        chain = domino(pieces)
        assert is_chain(pieces, chain) if chain else not can_chain(pieces)
        outcomes.add(chain is None)
    assert outcomes == {True, False}


def test_domino_finds_a_planted_chain_of_the_largest_size():
    rng = random.Random(2)
    for _ in range(20):
        pieces = [tuple(rng.sample(p, 2)) for p in pairwise(rng.choices(range(7), k=101))]
        rng.shuffle(pieces)
        assert is_chain(pieces, domino(pieces))


def test_two_doubles_make_no_chain_though_no_number_is_odd():
    assert domino([(1, 1), (2, 2)]) is None


def test_travel_is_accurate_for_near_and_antipodal_cities():
    assert travel(1e12, [(45, 10), (45 + 1e-7, 10)]) == round(2e12 * math.radians(1e-7))
    assert travel(1e9, [(10, 20), (-10, -160)]) == round(2e9 * math.pi)
    assert travel(1000, [(5, 5)]) == 0


def test_travel_rounds_halves_up():
    assert travel(2.5 / (2 * math.pi), [(90, 0), (-90, 0)]) == 3


def flower_centres(pieces):
    """Lays pieces in every turn. Side s of a cell faces direction s, and meets side s + 3."""

    def completes(centre, ring, left):
        at = len(ring)
        if at == 6:
            return ring[5][1] == ring[0][4]
        return any(
            completes(centre, [*ring, turned], left - {i})
            for i in left
            for turned in (pieces[i][t:] + pieces[i][:t] for t in range(6))
            if turned[(at + 3) % 6] == centre[at]
            and (at == 0 or ring[-1][(at + 1) % 6] == turned[(at + 4) % 6])
        )

    return [i for i in range(7) if completes(pieces[i], [], set(range(7)) - {i})]


@pytest.mark.slow
def test_hexagons_agrees_with_laying_the_pieces_out():
    rng, found = random.Random(3), 0
    all_pieces = ["".join(p) for p in permutations("123456")]
    for _ in range(80):
        pieces = rng.choices(all_pieces, k=7)
        centres = hexagons(pieces)
        assert centres == flower_centres(pieces)
        found += bool(centres)
    assert found >= 5


def fewest_rectangles(grid):
    cells = {(r, c): unit for r, row in enumerate(grid) for c, unit in enumerate(row)}
    wanted = {cell for cell in cells if cells[cell] == "1"}
    spans = list(combinations_with_replacement(range(len(grid)), 2))
    boxes = [set(product(range(a, b + 1), range(c, d + 1))) for a, b in spans for c, d in spans]
    allowed = {frozenset(box & wanted) for box in boxes if all(cells[c] != "2" for c in box)}
    for count in range(len(wanted) + 1):
        if any(set().union(*chosen) == wanted for chosen in combinations(allowed, count)):
            return count
    raise AssertionError


def test_topcraft_agrees_with_trying_all_sets_of_rectangles():
    rng = random.Random(4)
    for _ in range(200):
        grid = ["".join(rng.choices(".12", k=4)) for _ in range(4)]
        assert topcraft(grid) == fewest_rectangles(grid)


@pytest.mark.parametrize(
    ("grid", "fewest"), [(["212", "111", "212"], 2), (["121"], 2), (["..2"], 0), (["1.1"], 1)]
)
def test_topcraft_cases(grid, fewest):
    assert topcraft(grid) == fewest


@pytest.mark.parametrize(
    ("call", "command"),
    [
        (lambda: domino([(1, 2)] * 101), "trail"),
        (lambda: domino([(1, 7)]), "trail"),
        (lambda: travel(1, [(0, 0)] * 11), "tour"),
        (lambda: hexagons(["123456"] * 8), "tiles"),
        (lambda: hexagons(["123455"] * 7), "tiles"),
        (lambda: topcraft(["." * 11]), "boxes"),
        (lambda: topcraft(["1" * 7] * 3), "boxes"),
    ],
)
def test_input_past_the_contest_names_the_general_command(call, command):
    with pytest.raises(InputError, match=f"icosian {command}"):
        call()
