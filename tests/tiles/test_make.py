import pytest
from puzzles import enumerate_all, pattern_of, up_to_rotation

from icosian import InputError, count_tilings, make_puzzle
from icosian.core.problem import data_of


@pytest.mark.parametrize(
    ("board", "rules"),
    [
        ("3x3", {"halves": True}),
        ("3x3", {"fixed": True}),
        ("4x3", {"rim": 0}),
        ("flower", {"labels": 6}),
        ("triangle:3", {}),
        ("hexagon:1", {"shape": "triangle", "halves": True}),
        ("###/#.#/###", {"rim": "x"}),
    ],
)
def test_enumeration_finds_only_the_answer(board, rules):
    puzzle = make_puzzle(board, seed=3, **rules)
    solution = data_of(puzzle).solution
    patterns = set(up_to_rotation(puzzle, [pattern for _, pattern in enumerate_all(puzzle)]))
    assert patterns == set(up_to_rotation(puzzle, [pattern_of(puzzle, solution)]))
    assert [placement.tile for placement in solution] != list(range(len(puzzle)))


def test_the_seed_decides():
    first, again, other = (make_puzzle("5x5", rim=0, seed=seed) for seed in (1, 1, 2))
    assert first == again != other
    assert count_tilings(first).count == 1


def test_it_gives_up_rather_than_give_two_solutions():
    with pytest.raises(TimeoutError, match=r"within `work_limit`.*more labels with `labels`"):
        make_puzzle("4x4", labels=2, work_limit=500)


@pytest.mark.parametrize("rules", [{"labels": 0}, {"shape": "circle"}, {"seed": -1}])
def test_bad_options_are_refused(rules):
    (name,) = rules
    with pytest.raises(InputError, match=f"^`{name}` must be"):
        make_puzzle("3x3", **rules)
