import math
import pickle
import random
from itertools import islice

import pytest
from puzzles import (
    LARGER_BOARDS,
    SMALL_BOARDS,
    cells_of,
    enumerate_all,
    pattern_of,
    planted,
    small_puzzle,
    turn,
    up_to_rotation,
)

import icosian
from icosian import InputError, Puzzle, count_tilings, iter_tilings, read_puzzle, solve_tiles
from icosian.classic import hexagons
from icosian.core.problem import data_of
from icosian.tiles.engine import choose, search


def agrees_with_enumeration(puzzle):
    solutions = enumerate_all(puzzle)
    distinct = set(up_to_rotation(puzzle, {pattern for _, pattern in solutions}))
    counted, one = count_tilings(puzzle), solve_tiles(puzzle)
    assert (counted.count, counted.count_labelled) == (len(distinct), len(solutions))
    assert counted.status == one.status == ("optimal" if solutions else "infeasible")
    listed = [pattern_of(puzzle, tiling.placements) for tiling in iter_tilings(puzzle)]
    assert sorted(up_to_rotation(puzzle, listed)) == sorted(distinct)
    if solutions:
        pattern_of(puzzle, one.placements)
    for answer in (counted, one):
        icosian.check(puzzle, answer)
    if (centre := data_of(puzzle).board.centre) is not None:
        centres = solve_tiles(puzzle, centres=True)
        assert set(centres.centres) == {tiles[centre] for tiles, _ in solutions}
        icosian.check(puzzle, centres)


@pytest.mark.slow
@pytest.mark.parametrize(("sides", "board"), SMALL_BOARDS + LARGER_BOARDS)
def test_every_question_agrees_with_enumeration(sides, board):
    for seed in range(10 if (sides, board) in SMALL_BOARDS else 3):
        agrees_with_enumeration(small_puzzle(sides, board, seed))


@pytest.mark.parametrize(
    "puzzle",
    [
        Puzzle(["a a a a"] * 4),
        Puzzle(["a b a b"] * 4),
        Puzzle(["a a b b"] * 4, fixed=True),
        Puzzle(["0 a a 0", "0 0 a a", "a a 0 0", "a 0 0 a"], fixed=True),
        Puzzle(["+a -a 0 0"] * 4, rim=0),
        Puzzle(["a b a b"] * 2 + ["a a b b"] * 2, pins=[((0, 0), 0, 0), ((1, 1), 1, 2)]),
        Puzzle(["a a a", "a b c", "a b c", "a c b"]),
    ],
)
def test_solutions_that_are_their_own_rotated_copies(puzzle):
    agrees_with_enumeration(puzzle)


@pytest.mark.slow
@pytest.mark.parametrize(("sides", "board"), SMALL_BOARDS)
def test_sets_that_are_their_own_mirror_image_or_relabelling(sides, board):
    rng, size, tried = random.Random(board), len(cells_of(board, sides)), 0
    while tried < 6:
        labels = rng.choice([["a", "b"], ["a", "b", "0"], ["+a", "-a", "0"]])
        other = dict(zip(labels, [labels[1], labels[0], "0"], strict=False))
        tiles = set()
        for _ in range(rng.randint(1, 4)):
            one = rng.choices(labels, k=sides)
            alike = [one, [other[label] for label in one]][: rng.choice([1, 2, 2])]
            alike += [tile[::-1] for tile in alike] * rng.choice([0, 1, 1])
            tiles |= {min(turn(tile, turns) for turns in range(sides)) for tile in alike}
        tiles = sorted(tiles) + [[labels[-1]] * sides] * (len(tiles) < size)
        if len(tiles) == size:
            agrees_with_enumeration(Puzzle(tiles, board=board))
            tried += 1


@pytest.mark.parametrize("seed", range(12))
def test_every_order_counts_the_same_with_and_without_label_pruning(seed, monkeypatch):
    sides, board = LARGER_BOARDS[seed % len(LARGER_BOARDS)]
    puzzle = planted(board, sides, seed, labels=4, rim="0", pins=seed % 3 // 2)
    expected, plan = len(enumerate_all(puzzle)), choose.SearchPlanner.plan
    order = random.Random(seed).sample(range(len(puzzle)), len(puzzle))
    monkeypatch.setattr(choose, "candidate_orders", lambda types: [order])
    for used in (False, True):
        monkeypatch.setattr(
            choose.SearchPlanner,
            "plan",
            lambda *a, label_pruning, u=used: plan(*a, label_pruning=u),
        )
        assert count_tilings(puzzle).count_labelled == expected


def flower_pieces(rng):
    """Seven orders of 1 to 6 that have a solution."""
    centre, ring = rng.sample(range(1, 7), 6), [0] * 6
    while any(len({centre[at], ring[at], ring[at - 1]}) < 3 for at in range(6)):
        ring = rng.choices(range(1, 7), k=6)
    inner = [[ring[at], centre[at], ring[at - 1]] for at in range(6)]
    return [centre, *(one + rng.sample(sorted({*centre} - {*one}), 3) for one in inner)]


def test_centres_agree_with_classic_hexagons():
    rng, sizes = random.Random(0), set()
    for _ in range(60):
        pieces = flower_pieces(rng)
        pieces[0] = rng.choice(pieces[:2])
        rng.shuffle(pieces)
        centres = solve_tiles(Puzzle(pieces), centres=True).centres
        assert list(centres) == list(hexagons(pieces))
        sizes.add(len(centres))
    assert sizes >= {0, 1, 2}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sides", "board", "rules"),
    [
        (4, "12x12", {"labels": 60, "rim": "edge"}),
        (4, "20x20", {"labels": 400, "rim": "edge", "pins": 5}),
        (4, "6x6", {"labels": 2}),
        (4, "6x6", {"labels": 10, "fixed": True}),
        (4, "#####/#.#.#/#####/..#..", {"labels": 3, "halves": True}),
        (4, "##..##/##..##", {"labels": 5}),
        (6, "hexagon:4", {"labels": 8, "halves": True}),
        (6, "hexagon:6", {"labels": 300}),
        (3, "hexagon:3", {"labels": 20, "rim": "edge"}),
    ],
)
def test_a_planted_solution_or_another_is_found(sides, board, rules):
    puzzle = planted(board, sides, 1, **rules)
    answer = solve_tiles(puzzle, work_limit=2_000_000)
    pattern_of(puzzle, answer.placements)
    assert icosian.check(puzzle, answer, strict=True).verified == ("input", "placements")


def test_threads_share_a_count_without_loss(monkeypatch):
    puzzle = planted("4x4", 4, 2, labels=6)
    alone = count_tilings(puzzle, threads=1)
    monkeypatch.setattr(search, "SLICE_STEPS", 1)
    assert alone.count > 100
    for threads in (2, 7):
        assert count_tilings(puzzle, threads=threads, work_limit=10**9).count == alone.count
        assert sum(1 for _ in iter_tilings(puzzle, threads=threads)) == alone.count


def test_counts_are_exact_beyond_64_bits():
    answer = count_tilings(Puzzle(["a a a a"] * 100))
    assert (answer.count, answer.count_labelled) == (1, math.factorial(100) * 4**100)


def test_a_count_that_is_cut_short_is_only_a_lower_bound():
    puzzle = planted("5x5", 4, 0, labels=3)
    answer, again = (count_tilings(puzzle, work_limit=3000, threads=2) for _ in range(2))
    assert (answer.status, answer.stopped, answer.count) == ("feasible", "work", None)
    assert answer.count_at_least == again.count_at_least > 0
    assert not answer.to_dict().keys() & {"count", "count_labelled"}
    icosian.check(puzzle, answer)
    tilings = iter_tilings(puzzle, work_limit=50)
    assert list(islice(tilings, 10**6))
    assert tilings.stopped == "work"


def test_a_limit_before_any_solution_claims_nothing():
    puzzle = planted("11x11", 4, 0, labels=12)
    for centres in (False, True):
        answer = solve_tiles(puzzle, centres=centres, time_limit=0.05)
        assert (answer.status, answer.stopped, answer.centres) == ("unknown", "time", None)
        icosian.check(puzzle, answer)


def test_progress_ends_with_the_count():
    reports = []
    answer = count_tilings(planted("3x3", 4, 0, labels=3), progress=reports.append)
    assert (reports[-1].found, reports[-1].fraction) == (answer.count, 1)


@pytest.mark.parametrize(
    ("puzzle", "reason"),
    [
        (Puzzle(["-cat -cat -dog -dog"] * 8 + ["+cat +dog -cat -dog"]), "12 matching pairs"),
        (Puzzle(["0 a a a"] * 4, rim=0), "the rim needs 8 sides labelled 0, and the tiles have 4"),
        (Puzzle(["a b c b"] * 4, fixed=True), "across tiles' top sides"),
        (Puzzle(["0 0 a a"] * 3 + ["0 a 0 a"], rim=0), "no cell for tile 4|only 3 tiles"),
    ],
)
def test_a_shortage_is_the_reason_and_is_verified(puzzle, reason):
    answer = solve_tiles(puzzle)
    assert answer.status == "infeasible"
    assert any(part in answer.reason for part in reason.split("|"))
    assert "infeasible" in icosian.check(puzzle, answer, strict=True).verified


def test_otherwise_the_reason_is_the_search():
    puzzle = Puzzle(["a w a x", "b y b z", "a b c d", "a b d c"])
    answer = solve_tiles(puzzle)
    assert "the search was complete" in answer.reason
    assert icosian.check(puzzle, answer).unverified == ("infeasible",)


def test_a_board_without_a_middle_has_no_centres():
    with pytest.raises(InputError, match=r"`centres` .* no cell at its centre"):
        solve_tiles(Puzzle(["a a a a"] * 4), centres=True)


def test_puzzles_and_answers_pickle_and_do_not_change():
    puzzle = planted("2x2", 4, 0, labels=3, pins=1)
    answer = solve_tiles(puzzle)
    assert pickle.loads(pickle.dumps(answer)) == answer
    with pytest.raises(AttributeError):
        puzzle.rim = "1"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "rules", "count", "labelled"),
    [
        ("drive_ya_nuts", {}, 1, 6),
        ("circus_puzzler", {}, 2, 96),
        ("one_tough_puzzle", {}, 1, 4),
        ("scramble_cowboys", {}, 1, 4),
        ("scramble_insects", {}, 1, 4),
        ("scramble_wizards", {}, 1, 4),
        ("macmahon24", {"rim": 0, "board": "6x4"}, 53_312, 54_591_488),
        ("owen_4x4", {}, 9, 36),
        ("owen_5x5", {}, 4, 16),
        ("owen_6x6", {}, 65, 260),
    ],
)
def test_published_counts(data, name, rules, count, labelled):
    puzzle = read_puzzle(data / "tiles" / f"{name}.txt", **rules)
    answer = count_tilings(puzzle)
    assert (answer.count, answer.count_labelled) == (count, labelled)
    if count < 100:
        assert len(list(iter_tilings(puzzle))) == count
