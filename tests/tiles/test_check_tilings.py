import json

import pytest
from puzzles import planted
from support import ROOT

from icosian import CheckError, Puzzle, check, count_tilings, read_puzzle, solve_tiles
from icosian.tiles.model import placement_dicts

PUZZLE = planted("3x3", 4, 0, labels=9, rim="edge")


def changed(placements, index, **changes):
    return [one | changes if at == index else one for at, one in enumerate(placements)]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda laid: laid[1:], "each cell once"),
        (lambda laid: changed(laid, 0, cell=[1, 0]), "each cell once"),
        (lambda laid: changed(laid, 0, cell=[7, 7]), "no cell 7,7"),
        (lambda laid: changed(laid, 0, tile=laid[1]["tile"]), "each tile once"),
        (lambda laid: changed(laid, 0, tile=-1), "no tile"),
        (lambda laid: changed(laid, 4, turns=(laid[4]["turns"] + 1) % 4), "meets"),
        (lambda laid: changed(laid, 0, turns=4), "0 to 3 turns"),
        (lambda laid: changed(laid, 0, turns=0.5), "whole numbers"),
        (lambda laid: "all of them", "should be a list"),
    ],
)
def test_a_false_tiling_is_rejected(spoil, cause):
    answer = solve_tiles(PUZZLE).to_dict()
    with pytest.raises(CheckError, match=cause):
        check(PUZZLE, answer | {"placements": spoil(answer["placements"])})


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ({"rim": "a"}, "on the rim"),
        ({"fixed": True}, "a fixed tile"),
        ({"pins": [((0, 0), 0, 0)]}, "pinned"),
    ],
)
def test_every_rule_is_checked(rules, cause):
    puzzle = Puzzle(["a b a a", "a a a a"], board="2x1", **rules)
    claims = solve_tiles(puzzle).to_dict() | {"status": "optimal", "reason": None, "witness": None}
    claims["placements"] = placement_dicts([((0, 0), 0, 3), ((1, 0), 1, 0)])
    with pytest.raises(CheckError, match=cause):
        check(puzzle, claims)


def test_a_count_is_named_as_not_verified():
    answer = count_tilings(PUZZLE)
    assert check(PUZZLE, answer).unverified == ("count", "count_labelled")
    for claims in ({"count": 0}, {"count_labelled": 1000}, {"status": "feasible"}, {"value": 1}):
        with pytest.raises(CheckError):
            check(PUZZLE, answer.to_dict() | claims)
    with pytest.raises(CheckError):
        check(PUZZLE, answer, strict=True)


def test_a_rotated_copy_in_a_list_is_rejected():
    answer = solve_tiles(PUZZLE)
    copy = [((2 - y, x), tile, (turns + 1) % 4) for (x, y), tile, turns in answer.placements]
    with pytest.raises(CheckError, match="same pattern"):
        check(PUZZLE, answer.to_dict() | {"tilings": [answer.placements, copy]})


def test_a_centre_needs_its_example():
    answer = solve_tiles(PUZZLE, centres=True).to_dict()
    with pytest.raises(CheckError, match="the examples have the centres"):
        check(PUZZLE, answer | {"centres": [(answer["centres"][0] + 1) % 9]})


@pytest.mark.parametrize(
    "witness",
    [
        {"kind": "rim"},
        {"kind": "pairs"},
        {"kind": "pairs_across", "side": 0},
        {"kind": "tiles_for_cells", "cells": [[0, 0]] * 9},
        {"kind": "cells_for_tiles", "tiles": [0] * 9},
    ],
)
def test_a_false_witness_is_rejected(witness):
    claims = {"status": "infeasible", "placements": None, "reason": "none", "witness": witness}
    with pytest.raises(CheckError):
        check(PUZZLE, solve_tiles(PUZZLE).to_dict() | claims)


@pytest.mark.parametrize("name", ["tiling", "tilings", "centres", "no-tiling"])
def test_stored_answers_and_puzzles_of_format_1_still_check(name):
    stored = ROOT / "tests" / "stored" / "format-1" / name
    answer = json.loads(stored.with_suffix(".json").read_text())
    assert len(check(read_puzzle(stored.with_suffix(".txt")), answer).verified) > 1
