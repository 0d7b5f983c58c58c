import json
import math

import pytest
from support import ROOT, make

from icosian import CheckError, InputError, Places, check, read_places, shortest_tour

PLACES = {"real": make("globe", 9, 0), "whole": make("huge matrix", 9, 0)}

WRONG = {
    "a stop missing": lambda a: {"order": a["order"][:-1]},
    "a stop twice": lambda a: {"order": [*a["order"][:-1], 0]},
    "the start repeated": lambda a: {"order": [*a["order"], 0]},
    "a negative index": lambda a: {"order": [-9, *a["order"][1:]]},
    "an index too large": lambda a: {"order": [2**32, *a["order"][1:]]},
    "a float index": lambda a: {"order": [0.0, *a["order"][1:]]},
    "a boolean index": lambda a: {"order": [False, *a["order"][1:]]},
    "no order": lambda a: {"order": None},
    "another order": lambda a: {"order": a["order"][::2] + a["order"][1::2]},
    "a value too low": lambda a: {"value": a["value"] - 1},
    "a value too high": lambda a: {"value": a["value"] + 1},
    "a value of NaN": lambda a: {"value": math.nan},
    "a value as text": lambda a: {"value": str(a["value"])},
    "no value": lambda a: {"value": None},
    "a bound above the value": lambda a: {"bound": a["value"] + 1, "gap": -1 / a["value"]},
    "a bound of NaN": lambda a: {"bound": math.nan},
    "optimal with a gap": lambda a: {"bound": a["value"] - 1, "gap": 1 / a["value"]},
    "optimal with no bound": lambda a: {"bound": None, "gap": None},
    "a gap too small": lambda a: {"status": "feasible", "bound": a["value"] / 2, "gap": 0.1},
    "infeasible": lambda a: {"status": "infeasible"},
    "an unknown status": lambda a: {"status": ["best"]},
    "another unit": lambda a: {"unit": "miles"},
    "another input": lambda a: {"input": "sha256:0"},
    "another problem": lambda a: {"problem": "route"},
}


@pytest.mark.parametrize("costs", PLACES)
@pytest.mark.parametrize("fault", WRONG)
def test_wrong_answers_are_rejected(costs, fault):
    answer = shortest_tour(PLACES[costs]).to_dict()
    check(PLACES[costs], answer)
    with pytest.raises(CheckError):
        check(PLACES[costs], answer | WRONG[fault](answer))


def test_a_false_optimal_is_never_called_verified():
    crossed = Places.from_xy([(0, 0), (1, 1), (0, 1), (1, 0)])
    length = 2 + 2 * math.sqrt(2)
    answer = shortest_tour(crossed).to_dict()
    answer |= {"order": [0, 1, 2, 3], "legs": None, "value": length, "bound": length, "gap": 0}
    assert check(crossed, answer).unverified == ("bound", "optimal")
    with pytest.raises(CheckError, match="bound, optimal"):
        check(crossed, answer, strict=True)


def test_any_start_and_direction_is_accepted():
    answer = shortest_tour(PLACES["real"]).to_dict()
    *onward, back = answer["legs"]
    answer |= {"order": answer["order"][::-1], "legs": [*onward[::-1], back]}
    assert {"order", "legs"} <= {*check(PLACES["real"], answer).verified}


def test_a_later_format_is_refused_by_name():
    with pytest.raises(InputError, match="format 2"):
        check(PLACES["real"], shortest_tour(PLACES["real"]).to_dict() | {"format": 2})


@pytest.mark.parametrize("name", ["sphere", "plane", "matrix", "tsplib", "travel"])
def test_stored_answers_of_format_1_still_check(name):
    folder = ROOT / "tests" / "stored" / "format-1"
    options = json.loads((folder / f"{name}.json").read_text())["options"]
    places = read_places(folder / f"{name}.txt", **options)
    assert check(places, folder / f"{name}.json").verified == ("input", "order", "value")


def test_a_stored_witness_of_format_1_still_checks():
    stored = ROOT / "tests" / "stored" / "format-1" / "no-tour"
    places = read_places(stored.with_suffix(".txt"), matrix=True)
    assert "infeasible" in check(places, stored.with_suffix(".json"), strict=True).verified
