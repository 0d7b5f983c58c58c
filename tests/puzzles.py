"""Seeded puzzles, and their solutions by plain enumeration, with a geometry of its own."""

import random
from collections import Counter

from icosian import Puzzle

STEPS = {
    4: [(0, -1), (1, 0), (0, 1), (-1, 0)],
    6: [(0, -1), (1, -1), (1, 0), (0, 1), (-1, 1), (-1, 0)],
    "up": [(1, 0), (0, 1), (-1, 0)],
    "down": [(0, -1), (1, 0), (-1, 0)],
}
SMALL_BOARDS = [
    *((4, board) for board in ("1x1", "2x1", "1x3", "2x2", "3x2", ".#./###/.#.", "##./.##")),
    *((6, board) for board in ("1x1", "2x1", "1x3", "triangle:2", "2x2")),
    *((3, board) for board in ("1x1", "2x1", "triangle:2", "hexagon:1", "5x1")),
]
LARGER_BOARDS = [
    (4, "3x3"),
    (4, "###/#.#/###"),
    (6, "flower"),
    (6, "triangle:3"),
    (3, "triangle:3"),
]


def cells_of(board, sides):
    for count in range(1, 1025):
        try:
            return Puzzle([[0] * sides] * count, board=board).cells
        except ValueError as error:
            if " has " not in str(error):
                raise
    raise AssertionError(board)


def around(cell, sides):
    steps = STEPS[("up", "down")[sum(cell) % 2] if sides == 3 else sides]
    return [(cell[0] + x, cell[1] + y) for x, y in steps]


def mate(label):
    return {"+": "-", "-": "+"}.get(label[0], label[0]) + label[1:]


def turn(labels, turns):
    return tuple(labels[(side - turns) % len(labels)] for side in range(len(labels)))


def planted(board, sides, seed, *, labels, halves=False, rim=None, fixed=False, pins=0, spoilt=0):
    """Cut from a labelled board. `spoilt` sides are then labelled anew."""
    rng, cells, shown = random.Random(seed), cells_of(board, sides), {}

    def roll():
        return (rng.choice("+-") if halves else "") + str(rng.randrange(labels))

    for cell in cells:
        for other in around(cell, sides):
            met = shown.get((other, cell))
            shown[cell, other] = mate(met) if met else roll() if other in cells else rim or roll()
    for _ in range(spoilt):
        shown[rng.choice(list(shown))] = roll()
    tiles, places = [], []
    for tile, cell in enumerate(rng.sample(cells, len(cells))):
        turns = 0 if fixed else rng.randrange(sides)
        tiles.append(turn([shown[cell, other] for other in around(cell, sides)], -turns))
        places.append((cell, tile, turns))
    return Puzzle(tiles, board=board, rim=rim, fixed=fixed, pins=places[:pins])


def small_puzzle(sides, board, seed):
    """With any mix of rules, and so few labels that tiles and whole solutions are symmetric."""
    rng = random.Random(f"{sides} {board} {seed}")
    halves = rng.random() < 0.3
    return planted(
        board,
        sides,
        seed,
        labels=rng.choice([2, 2, 3] if (sides, board) in SMALL_BOARDS else [5, 7]) - halves,
        halves=halves,
        rim=rng.choice([None, None, "edge", "+0" if halves else "0"]),
        fixed=sides != 3 and rng.random() < 0.25,
        pins=rng.choice([0, 0, 0, 1, 2]),
        spoilt=rng.choice([0, 0, 0, 1]),
    )


def fits(puzzle, shown, cell, labels):
    sides = len(labels)
    for label, other in zip(labels, around(cell, sides), strict=True):
        if other in shown and shown[other][around(other, sides).index(cell)] != mate(label):
            return False
        if other not in puzzle.cells and puzzle.rim not in (None, label):
            return False
    return True


def enumerate_all(puzzle):
    """Each assignment of tiles and turns, as its tiles and its pattern, cell by cell."""
    turnings = range(1 if puzzle.fixed else len(puzzle.tiles[0]))
    pins = {cell: [(tile, turns)] for cell, tile, turns in puzzle.pins}
    free = [(tile, turns) for tile in range(len(puzzle)) for turns in turnings]

    def extend(used, shown):
        if len(used) == len(puzzle):
            yield used, tuple(shown.values())
            return
        cell = puzzle.cells[len(used)]
        for tile, turns in pins.get(cell, free):
            if tile not in used and fits(
                puzzle, shown, cell, laid := turn(puzzle.tiles[tile], turns)
            ):
                yield from extend((*used, tile), shown | {cell: laid})

    return list(extend((), {}))


def symmetries(puzzle):
    """Where each cell goes and how it turns, for each map of a connected puzzle to itself."""
    sides, cells = len(puzzle.tiles[0]), puzzle.cells
    pins = {cell: turn(puzzle.tiles[tile], turns) for cell, tile, turns in puzzle.pins}

    def follow(start):
        moves, queue = {cells[0]: start}, [cells[0]]
        for cell in queue:
            image, shift = moves[cell]
            beyond = turn(around(image, sides), -shift)
            for other, target in zip(around(cell, sides), beyond, strict=True):
                if (other in cells) != (target in cells):
                    return None
                if other in cells and other not in moves:
                    back = around(target, sides).index(image) - around(other, sides).index(cell)
                    moves[other] = (target, back % sides)
                    queue.append(other)
        return moves

    for cell in cells:
        for shift in range(sides):
            moves = follow((cell, shift))
            after = Counter(turn(tile, shift) for tile in puzzle.tiles)
            if (
                moves
                and all(pins.get(moves[at][0]) == turn(pins[at], moves[at][1]) for at in pins)
                and (not puzzle.fixed or after == Counter(puzzle.tiles))
            ):
                yield moves


def up_to_rotation(puzzle, patterns):
    """The least rotated copy of each pattern."""
    maps = list(symmetries(puzzle))

    def moved(pattern, moves):
        cells = zip(puzzle.cells, pattern, strict=True)
        return tuple(sorted((moves[cell][0], turn(face, moves[cell][1])) for cell, face in cells))

    return [min(moved(pattern, moves) for moves in maps) for pattern in patterns]


def pattern_of(puzzle, placements):
    """What a tiling shows, once it is found to be valid."""
    assert sorted(tile for _, tile, _ in placements) == list(range(len(puzzle)))
    assert set(puzzle.pins) <= set(placements)
    assert not (puzzle.fixed and any(turns for _, _, turns in placements))
    shown = {cell: turn(puzzle.tiles[tile], turns) for cell, tile, turns in placements}
    assert all(fits(puzzle, shown, cell, shown[cell]) for cell in puzzle.cells)
    return tuple(shown[cell] for cell in puzzle.cells)
