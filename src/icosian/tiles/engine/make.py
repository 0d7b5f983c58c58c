"""`make_puzzle`: label a board at random, and change it until its tiles fit in only that way."""

import math
from collections.abc import Callable
from string import ascii_lowercase

import numpy as np

from icosian.core.arrays import Integers, is_whole
from icosian.core.errors import InputError, excerpt
from icosian.core.limits import STEPS_PER_WORK_UNIT, Budget
from icosian.core.solver import Progress
from icosian.tiles.board import OUTSIDE, SHAPES, SQUARE, Board
from icosian.tiles.boards import make_board, usual_sides
from icosian.tiles.engine.search.team import Search
from icosian.tiles.labels import MOST_LABELS, label_text, mate, unsigned
from icosian.tiles.model import Puzzle, turned
from icosian.tiles.stock import Stock

DEFAULT_SECONDS = 60.0
MOST_ROUNDS = 2000
# Where the number of labels is ours to choose, it rises after so many rounds, or when a proof
# would take more than this work.
ROUNDS_PER_RISE, PROOF_WORK = 25, 20_000


def make_puzzle(
    board: str = "3x3",
    *,
    shape: str | None = None,
    labels: int | None = None,
    halves: bool = False,
    rim: object = None,
    fixed: bool = False,
    time_limit: float | None = None,
    work_limit: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Callable[[Progress], object] | None = None,
) -> Puzzle:
    """A shuffled puzzle that is proved to have one solution, apart from turning the whole board.

    `board`, `rim` and `fixed` are as for `Puzzle`. `shape` is "square", "hexagon" or "triangle", if
    not the board's usual one. There are up to so many `labels`, each in two `halves` if asked: by
    default, about the fewest for which the proof is quick. It uses one thread, so that a seed gives
    the same puzzle on any machine. Raises `TimeoutError` if there is none after `time_limit`
    seconds: 60, unless there is a `work_limit`.

    >>> make_puzzle("3x3", halves=True, seed=7)
    <Puzzle: 9 tiles on '3x3'>
    """
    if time_limit is None and work_limit is None:
        time_limit = DEFAULT_SECONDS
    budget = Budget(time_limit=time_limit, work_limit=work_limit, seed=seed, threads=threads)
    budget.threads = 1  # With more, the second solution that is found would depend on how many.
    most = (MOST_LABELS - 2) // (2 if halves else 1)
    if labels is not None and not (is_whole(labels) and 1 <= labels <= most):
        raise InputError(f"the number of labels must be 1 to {most:,}, not {excerpt(labels)}")
    draft = _Draft(make_board(board, _sides(board, shape)), halves, rim, fixed, budget.seed)
    count, rounds = int(labels or min(draft.fewest_labels(), most)), 0
    draft.relabel(count)
    for _ in range(MOST_ROUNDS):
        if progress is not None:
            progress(Progress(budget.clock.seconds, None, None))
        stock, may_rise = Stock(draft.puzzle()), labels is None and count < most
        pictures = _two_pictures(stock, budget, PROOF_WORK * STEPS_PER_WORK_UNIT * may_rise)
        if pictures is not None and len(pictures) == 1:
            stock.puzzle.__setstate__({"_solution": stock.placements(pictures[0])})
            return stock.puzzle
        if budget.exhausted:
            break
        rounds += 1
        if pictures is None or (may_rise and rounds >= ROUNDS_PER_RISE):
            count, rounds = min(most, max(count + 1, round(1.15 * count))), 0
            draft.relabel(count)
        else:
            draft.spoil(stock, pictures, count)
    within = f"within the {budget.exhausted} limit" if budget.exhausted else "in many tries"
    raise TimeoutError(
        f"no puzzle with one solution was found {within}, with {count} labels; more labels help, "
        "unless parts of the board can change places"
    )


def _sides(board: str, shape: str | None) -> int:
    if shape is None:
        return (usual_sides(board) if isinstance(board, str) else None) or SQUARE
    sides = {name: sides for sides, name in SHAPES.items()}.get(str(shape).removesuffix("s"))
    if sides is None:
        raise InputError(f"the shape is square, hexagon or triangle, not {excerpt(shape)}")
    return sides


def _two_pictures(stock: Stock, budget: Budget, most_steps: int) -> list[Integers] | None:
    """The only picture, or two. None if that takes too long."""
    search, found = Search(stock, budget), list[Integers]()
    allowed = budget.steps_left - most_steps if most_steps else -math.inf
    for pictures in search.each():
        found += list(pictures[:2])
        if len(found) >= 2 or search.is_finished:
            return found[:2]
        if budget.steps_left < allowed:
            break
    return None


class _Draft:
    """A number for the label on each side of each cell. Halves have signs, and the rim is 0."""

    def __init__(self, board: Board, halves: bool, rim: object, fixed: bool, seed: int) -> None:
        self._board, self._halves, self._fixed = board, halves, fixed
        self._rim = None if rim is None else label_text(rim)
        self._random = np.random.default_rng(seed)
        self._order = self._random.permutation(len(board))
        self._turns = self._random.integers(1 if fixed else board.sides, size=len(board))
        self._faces = np.zeros_like(board.neighbours)
        self._is_free = (board.neighbours != OUTSIDE) | (rim is None)
        names = [*ascii_lowercase, *(a + b for a in ascii_lowercase for b in ascii_lowercase)]
        numbers = map(str, range(1, MOST_LABELS + 1))
        taken = unsigned(self._rim or "")
        self._names = [name for name in (names if halves else numbers) if name != taken]

    def fewest_labels(self) -> int:
        """With fewer, tiles that are laid at random would be expected to match somehow."""
        board = self._board
        outer = (~self._is_free).sum(axis=1)
        ways = sum(math.lgamma(count + 1) for count in np.bincount(outer).tolist())
        ways += 0 if self._fixed else (outer == 0).sum() * math.log(board.sides)
        edges = max((board.neighbours != OUTSIDE).sum() / 2, 1)
        return max(2, math.ceil(math.exp(min(ways / edges, 9)) / (1 + self._halves)))

    def relabel(self, count: int) -> None:
        for cell, side in np.argwhere(self._is_free).tolist():
            self._roll(cell, side, count)

    def spoil(self, stock: Stock, pictures: list[Integers], count: int) -> None:
        """Change a side where one of these pictures, however it is turned, is not the planted."""
        planted = self._texts(self._faces)
        names = np.array(stock.puzzle._labels)
        differences = [
            min(
                (
                    names[stock.faces[stock.turned_picture(picture, turn)]] != planted
                    for turn in stock.symmetries
                ),
                key=np.sum,
            )
            for picture in pictures
        ]
        places = np.argwhere(max(differences, key=np.sum) & self._is_free)
        if len(places):
            cell, side = self._random.choice(places).tolist()
            self._roll(cell, side, count)

    def puzzle(self) -> Puzzle:
        tiles = self._texts(turned(self._faces, self._turns)[self._order])
        return Puzzle(tiles.tolist(), board=self._board.name, rim=self._rim, fixed=self._fixed)

    def _roll(self, cell: int, side: int, count: int) -> None:
        label = self._random.integers(count) + 1
        label *= self._random.choice([1, -1]) if self._halves else 1
        self._faces[cell, side] = label
        if (other := self._board.neighbours[cell, side]) != OUTSIDE:
            self._faces[other, self._board.facing[cell, side]] = -label if self._halves else label

    def _texts(self, faces: Integers) -> np.ndarray:
        names = ["+" * self._halves + name for name in self._names]
        texts: np.ndarray = np.array([self._rim or "", *names, *map(mate, reversed(names))])[faces]
        return texts
