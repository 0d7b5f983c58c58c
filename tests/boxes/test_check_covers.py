import json

import pytest
from scenes import mixed
from support import ROOT

from icosian import CheckError, Scene, check, fewest_boxes, read_scene
from icosian.boxes.engine.cover.team import SetCover
from icosian.boxes.engine.space.crew import Spent

PLUS = Scene.from_mask([[0, 1, 0], [1, 1, 1], [0, 1, 0]])
TABLE = Scene.from_table({"x": [0, 1, 2], "y": [0, 0, 0], "ok": [1, 0, 1]}, label="ok", want=1)
BARS = [[[1, 0], [1, 2]], [[0, 1], [2, 1]]]


@pytest.mark.parametrize(
    ("scene", "claims", "cause"),
    [
        (PLUS, {"boxes": BARS[:1]}, "no box holds the cell 0,1"),
        (PLUS, {"boxes": [[[0, 0], [2, 2]]]}, "cell 0,0, which is forbidden"),
        (PLUS, {"boxes": [*BARS, BARS[0]]}, "'value' is 3"),
        (PLUS, {"boxes": [BARS[0], [[0, 1], [3, 1]]]}, "not a cell"),
        (PLUS, {"boxes": [BARS[0], BARS[1][::-1]]}, "low corner"),
        (PLUS, {"boxes": [[1, 0, 1, 2]]}, "2 lists of 2 numbers"),
        (PLUS, {"boxes": [[[1, None], [1, 2]]]}, "2 lists of 2 numbers"),
        (PLUS, {"options": {"disjoint": True}}, "overlap at the cell 1,1"),
        (PLUS, {"weights": [[0, 1]]}, "for a wanted point"),
        (PLUS, {"weights": [[1, -1]]}, "for a wanted point"),
        (TABLE, {"boxes": [[[0, 0], [1, 0]], [[2, 0], [2, 0]]]}, "forbidden"),
        (TABLE, {"boxes": [[[0, 0], [0, 0]]] * 2}, "no box holds point 2"),
        (TABLE, {"rules": [[], [["x", ">=", 2]]]}, "rule 0 holds point 1"),
        (TABLE, {"rules": [[["x", "<=", -1]], [["x", ">=", 2]]]}, "not a side"),
        (TABLE, {"rules": [[["x", "<=", 0]]]}, "a rule for each box"),
        (TABLE, {"columns": ["y", "x"]}, "the columns are x and y"),
        (Scene([2.0**53 + 4], [0]), {"boxes": [[[2**53 + 3], [2**53 + 3]]]}, "exactly"),
        (Scene([2.0**53 + 4], [0]), {"boxes": [[[0.5], [2**53 + 3]]]}, "exactly"),
    ],
)
def test_a_false_cover_is_rejected(scene, claims, cause):
    with pytest.raises(CheckError, match=cause):
        check(scene, fewest_boxes(scene).to_dict() | claims)


@pytest.mark.parametrize("witness", [(0, 1), (0, 0), (1, 1), (0, 9)])
def test_a_false_witness_is_rejected(witness):
    claims = dict.fromkeys(("boxes", "value", "bound", "gap")) | {"status": "infeasible"}
    claims["witness"] = dict(zip(("wanted", "forbidden"), witness, strict=True))
    with pytest.raises(CheckError, match="witness"):
        check(TABLE, fewest_boxes(TABLE).to_dict() | claims)


@pytest.mark.parametrize("axes", [1, 2, 3])
def test_no_weights_verify_a_bound_above_the_optimum(axes):
    scene = mixed(0, 25, axes)
    answer = fewest_boxes(scene).to_dict()
    more = answer["value"] + 1
    answer |= {"boxes": answer["boxes"] + answer["boxes"][:1], "value": more, "bound": more}
    every = [[at, 1] for at in range(25)]
    for weights in (answer["weights"], answer["weights"] * 2, every, every[:1] * 99):
        assert check(scene, answer | {"weights": weights}).unverified == ("bound", "optimal")


def test_the_bound_of_a_cover_that_stops_early_is_verified(monkeypatch):
    def stop(*arguments):
        raise Spent

    monkeypatch.setattr(SetCover, "take_turn", stop)
    scene = mixed(0, 200)
    assert "bound" in check(scene, fewest_boxes(scene), strict=True).verified


def test_crossings_are_real_and_share_no_chord():
    answer = fewest_boxes(PLUS, disjoint=True).to_dict()
    assert check(PLUS, answer | {"crossings": []}).unverified == ("bound", "optimal")
    for crossings in ([[1, 1], [2, 1]], [[0, 0]], [[-1, 1]], [[9, 9]]):
        with pytest.raises(CheckError, match="crossing"):
            check(PLUS, answer | {"crossings": crossings})


@pytest.mark.parametrize("name", ["boxes", "disjoint", "rules", "no-boxes"])
def test_stored_answers_of_format_1_still_check(name):
    stored = ROOT / "tests" / "stored" / "format-1" / name
    answer = json.loads(stored.with_suffix(".json").read_text())
    scene = read_scene(stored.with_suffix(".txt"), want=answer["options"]["want"])
    assert {"optimal", "infeasible"} & set(check(scene, answer).verified)
