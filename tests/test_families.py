"""What every family does in the same way."""

import json
import pickle

import pytest
from support import ROOT

import icosian
from icosian import FleetProblem, InputError, Network, Places, Puzzle, Scene

APART = Network.from_edges([("a", "b"), ("c", "d")])
IMPOSSIBLE = [
    (icosian.shortest_tour, Places.from_matrix([[0, 1, 1], [1, 0, 1], [None, None, 0]])),
    (icosian.plan_fleet, FleetProblem(Places.from_xy([(0, 0), (3, 4)]), demand=3, capacity=2)),
    (icosian.postman_route, APART),
    (icosian.euler_trail, APART),
    (icosian.solve_tiles, Puzzle(["a a a a"] * 4, rim=0)),
    (icosian.fewest_boxes, Scene([(0, 0)], [(0, 0)])),
]


@pytest.mark.parametrize(("solver", "problem"), IMPOSSIBLE)
def test_an_answer_gives_its_reason_and_cannot_be_changed(solver, problem):
    answer = solver(problem)
    before = json.dumps(told := answer.to_dict())
    assert isinstance(answer, icosian.Answer)
    assert told["reason"]
    assert told["witness"]["kind"].isidentifier()
    assert told["warnings"] == list(answer.warnings)
    with pytest.raises(TypeError):
        answer.options["open"] = True
    for value in [*answer.witness.values(), *told["witness"].values()]:
        if isinstance(value, list):
            value.append(99)
    assert json.dumps(pickle.loads(pickle.dumps(answer)).to_dict()) == before
    icosian.check(problem, answer, strict=True)


@pytest.mark.parametrize("kind", [Places, Network])
def test_a_constructor_that_is_not_public_names_those_that_are(kind):
    with pytest.raises(InputError, match=rf"{kind.__name__}\.from_"):
        kind([(0, 1), (1, 2)])


def test_a_start_is_found_whatever_its_case_and_a_slip_gets_a_suggestion():
    names = ["Home", "Café", "Pond"]
    places = Places.from_xy([(0, 0), (1, 0), (1, 1)], names=names)
    network = Network.from_edges(list(zip(names, names[1:] + names[:1], strict=True)))
    assert icosian.shortest_tour(places, start="cafe").order[0] == 1
    assert icosian.postman_route(network, start="cafe").vertices[0] == "Café"
    for solver, problem in ((icosian.shortest_tour, places), (icosian.euler_trail, network)):
        with pytest.raises(InputError, match="did you mean 'Pond'"):
            solver(problem, start="Ponds")


def test_a_frame_is_read_as_its_file_is(file):
    table = {"id": [1, 2, 3, 4], "name": list("abcd"), "age": [20, 40, 30, 50]}
    table["Label"] = ["yes", "yes", "no", "no"]
    rows = [table, *zip(*table.values(), strict=True)]
    path = file("".join(",".join(map(str, row)) + "\n" for row in rows))
    covers = map(icosian.fewest_boxes, (Scene.from_table(table), icosian.read_scene(path)))
    one, other = ((cover.value, cover.scene, cover.warnings) for cover in covers)
    assert one == other
    assert one[0] == 2


def test_labels_that_differ_only_in_case_are_warned_of():
    (warning,) = icosian.solve_tiles(Puzzle(["Red red a a"])).warnings
    assert "'Red' and 'red'" in warning


def test_an_initial_tour_has_any_form_that_check_takes(tmp_path):
    places = icosian.read_places(ROOT / "examples" / "travel.txt")
    (tour := icosian.shortest_tour(places)).save(path := tmp_path / "tour.json")
    for initial in (tour, tour.to_dict(), path):
        assert icosian.shortest_tour(places, initial=initial, work_limit=0).value <= tour.value
    with pytest.raises(InputError, match="holds no tour"):
        icosian.shortest_tour(places, initial=icosian.euler_trail(APART).to_dict())
    with pytest.raises(InputError, match="save_proof"):
        icosian.shortest_tour(places, proof="tour.proof")


def test_check_says_when_its_files_are_swapped_or_of_two_problems(run):
    bridges = ROOT / "examples" / "koenigsberg.csv"
    run("tour", ROOT / "examples" / "travel.txt", "--out", "tour.json")
    assert "the input comes first" in run("check", "tour.json", bridges).stderr
    assert "read as by icosian tour" in run("check", bridges, "tour.json").stderr
