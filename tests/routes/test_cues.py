"""Cue sheets on maps: forks, roundabouts, descriptions, units, and the trips of a split."""

import csv
import math

import pytest
from walked import RING, ROAD, by_hand, osm_network, roundabout

from icosian import Network, postman_route, read_network


@pytest.fixture
def sheet(tmp_path):
    def sheet(answer, *keys, **options):
        answer.save(path := tmp_path / "cues.csv", **options)
        rows = list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))
        if len(keys) == 1:
            return [row[keys[0]] for row in rows]
        return [tuple(map(row.get, keys)) for row in rows] if keys else rows

    return sheet


def junction(folder, angles, tags):
    """From node 1 north to node 2, where a way leaves at each angle to nodes 3, 4 and so on."""
    nodes, ways = {1: (0, -1), 2: (0, 0)}, {1: ([1, 2], tags[0])}
    for node, (angle, text) in enumerate(zip(angles, tags[1:], strict=True), 3):
        nodes[node] = math.sin(math.radians(angle)), math.cos(math.radians(angle))
        ways[node] = [2, node], text
    return osm_network(folder, nodes, ways)


@pytest.mark.parametrize(
    "names", [("", "", ""), ("A", "A", "A"), ("A", "A", "B"), ("", "", "B"), ("A", "B", "A")]
)
@pytest.mark.parametrize(
    ("angles", "turn"),
    [
        ((-15, 15), "keep left"),
        ((5, -35), "keep right"),
        ((40, 0), "bear right"),
        ((-90, 90), "left"),
    ],
)
def test_a_fork_has_a_cue_whatever_its_ways_are_called(tmp_path, sheet, names, angles, turn):
    tags = [f"{ROAD} name={name}" if name else ROAD for name in names]
    assert sheet(by_hand(junction(tmp_path, angles, tags), [1, 2, 3]), "turn") == ["start", turn]


@pytest.mark.parametrize(
    ("angles", "instructions"),
    [
        ((0, 90, -90), []),
        ((0, 30, -30), ["Keep middle onto A"]),
        ((70, 120, -90), ["Turn right and keep left onto A"]),
        ((-30, -50, 90), ["Bear left and keep right onto A"]),
    ],
)
def test_a_cue_tells_its_branch_from_the_others(tmp_path, sheet, angles, instructions):
    network = junction(tmp_path, angles, [f"{ROAD} name=A"] * 4)
    assert sheet(by_hand(network, [1, 2, 3]), "instruction") == ["Head north on A", *instructions]


def test_a_turn_back_names_its_junction(tmp_path, sheet):
    network = junction(tmp_path, (0, 90), [f"{ROAD} name={name}" for name in "AAB"])
    assert sheet(by_hand(network, [1, 2, 1]), "instruction")[1] == "At B, turn back on A"


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(
    ("nodes", "turn", "street"),
    [
        ([11, 1, 2, 12], "take the 1st exit", "East"),
        ([11, 1, 2, 3, 4, 14], "take the 3rd exit", "West"),
        ([11, 1, 2, 3, 4, 1, 11], "take the 4th exit", "South"),
        ([11, 1, 2, 3, 4, 1, 2, 3, 13], "go round once, then take the 2nd exit", "North"),
    ],
)
def test_a_roundabout_is_one_cue(tmp_path, sheet, directed, nodes, turn, street):
    route = by_hand(roundabout(tmp_path, mode="drive", directed=directed), nodes)
    _, row = sheet(route)
    assert (row["turn"], row["street"], row["from"]) == (turn, street, "1")
    assert row["instruction"] == f"At the roundabout, {turn} onto {street}"
    assert float(row["total"]) == pytest.approx(route.value, abs=0.01)


@pytest.mark.parametrize(
    ("changes", "turn"),
    [
        ({"ways": {12: ([12, 2], f"{ROAD} oneway=yes")}}, "take the 2nd exit"),
        ({"ways": {12: ([12, 2], "highway=footway")}}, "take the 2nd exit"),
        (
            {
                "relations": [
                    ("w1:from n2:via w12:to", "type=restriction restriction=no_right_turn")
                ]
            },
            "take the 2nd exit",
        ),
        ({"ways": {15: ([4, 15], ROAD)}, "nodes": {15: (-3, 1)}}, "take the 4th exit"),
        ({"ways": {15: ([4, 15], ROAD)}, "nodes": {15: (-3, -1)}}, "take the 3rd exit"),
    ],
)
def test_only_exits_that_can_be_taken_count(tmp_path, sheet, changes, turn):
    network = roundabout(tmp_path, mode="drive", **changes)
    assert sheet(by_hand(network, [11, 1, 2, 3, 4, 14]), "turn") == ["start", turn]


def test_a_walker_is_told_which_way_to_go_round(tmp_path, sheet):
    network = roundabout(tmp_path)
    turns = [sheet(by_hand(network, [11, 1, by, 3, 13]), "turn")[1] for by in (2, 4)]
    assert turns == [f"go {side}, then take the 2nd exit" for side in ("right", "left")]


@pytest.mark.parametrize(
    ("nodes", "turns"),
    [
        ([1, 2, 12], ["start", "bear right"]),
        ([11, 1, 2], ["start", "bear right"]),
        ([11, 1, 2, 1, 11], ["start", "bear right", "turn back", "bear left"]),
    ],
)
def test_no_exit_is_counted_where_it_would_mislead(tmp_path, sheet, nodes, turns):
    assert sheet(by_hand(roundabout(tmp_path), nodes), "turn") == turns


def test_serving_can_change_within_a_roundabout(tmp_path, sheet):
    route = by_hand(roundabout(tmp_path, mode="drive"), [11, 1, 2, 3, 13], serves=[0, 0, 1, 0])
    assert sheet(route, "instruction", "description", "serves")[1:] == [
        ("At the roundabout, take the 2nd exit onto North", "roundabout", "no"),
        ("Stay on the roundabout", "roundabout", "yes"),
        ("Leave the roundabout onto North", "", "no"),
    ]


@pytest.mark.parametrize(
    ("tags", "onward", "description"),
    [
        ("highway=track", f"{ROAD} name=Mill+Lane", "track towards Mill Lane"),
        ("highway=steps", ROAD, "steps"),
        ("highway=footway", None, "footpath to a dead end"),
        ("highway=primary_link", ROAD, "slip road"),
        (f"{RING} name=Ring", ROAD, ""),
    ],
)
def test_a_way_with_no_name_is_described(tmp_path, sheet, tags, onward, description):
    ways = {1: ([1, 2], tags)} | ({2: ([2, 3], onward)} if onward else {})
    network = osm_network(tmp_path, {1: (0, 0), 2: (0, 1), 3: (1, 1)}, ways)
    assert sheet(by_hand(network, [1, 2]), "description") == [description]


def test_a_pavement_is_known_by_the_street_beside_it(tmp_path, sheet):
    nodes = {1: (0, 0), 2: (0, 2), 3: (0.1, 0), 4: (0.1, 2), 5: (0.12, 1), 6: (1, 1), 7: (-0.1, 0)}
    ways = {
        1: ([1, 2], f"{ROAD} name=Beside"),
        2: ([5, 6], f"{ROAD} name=Across"),
        3: ([3, 4], "highway=footway footway=sidewalk"),
        4: ([3, 1, 7], "highway=footway footway=crossing"),
    }
    network = osm_network(tmp_path, nodes, ways)
    assert sheet(by_hand(network, [3, 1, 7]), "description") == ["crossing over Beside"]
    both = by_hand(network, [1, 3, 4])
    assert sheet(both, "description") == ["crossing, then pavement along Beside"]


def test_units_add_columns_and_change_none(tmp_path, sheet):
    route = postman_route(roundabout(tmp_path))
    plain, miles = sheet(route), sheet(route, units="mi")
    released = ["cue", "turn", "street", "from", "to", "length", "repeated", "total", "lat", "lon"]
    assert list(plain[0])[:10] == released
    for one, other in zip(plain, miles, strict=True):
        for key in ("length", "total"):
            metres = float(other.pop(f"{key}_mi")) * 1609.344
            assert metres == pytest.approx(float(one[key]), abs=1)
        assert one == other
    assert float(sheet(route, "total_km", units="km")[-1]) == round(route.value / 1000, 3)


def test_a_split_says_what_each_trip_serves(sheet):
    network = Network.from_edges([(1, 2, 3), (2, 3, 4)], names=["Long", "Long"])
    route = by_hand(network, [1, 2, 1], [1, 2, 3, 2, 1], serves=[1, 0, 0, 1, 0, 0])
    assert sheet(route, "trip", "cue", "edges", "serves", "total") == [
        ("1", "1", "1", "yes", "3"),
        ("1", "2", "1", "no", "6"),
        ("2", "1", "1", "no", "3"),
        ("2", "2", "2", "yes", "7"),
        ("2", "3", "2 1", "no", "14"),
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "mode"), [("Helsinki.osm.pbf", "walk"), ("monaco.osm.gz", "drive")]
)
def test_every_cue_of_a_real_map_has_words(data, sheet, name, mode):
    route = postman_route(read_network(data / "streets" / name, mode=mode), work_limit=1)
    rows = sheet(route)
    assert all(row["street"] or row["description"] for row in rows)
    assert [row["from"] for row in rows[1:]] == [row["to"] for row in rows[:-1]]
    assert float(rows[-1]["total"]) == pytest.approx(route.value, abs=0.01)
    assert mode == "walk" or any("exit" in row["turn"] for row in rows)
