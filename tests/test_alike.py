"""Every command takes columns, angles and positions alike, and names options as its user does."""

import json

import pandas
import pytest

import icosian
from icosian import InputError, Network, Places, Scene, read_network, read_places, read_scene

TABLES = {
    "places": (read_places, "a,b,c\n0,0,Home\n3,4,Shop\n", {"x": "a", "y": "b", "name": "c"}),
    "edges": (
        read_network,
        "d,a,b,c\n3,p,q,High\n4,q,r,Low\n",
        {"length": "d", "source": "a", "target": "b", "name": "c"},
    ),
    "points": (read_scene, "a,b,c\n3,1,yes\n5,3,no\n", {"label": "c"}),
}


@pytest.mark.parametrize("title", ["", "Survey\n", "Survey,,\n\n"])
@pytest.mark.parametrize("table", TABLES)
def test_a_column_is_chosen_by_its_number_as_by_its_heading(file, table, title):
    read, text, chosen = TABLES[table]
    headings = text.split()[0].split(",")
    numbers = {option: headings.index(heading) + 1 for option, heading in chosen.items()}
    assert read(file(title + text), **numbers) == read(file(text), **chosen)


@pytest.mark.parametrize("table", TABLES)
def test_numbers_choose_columns_where_there_is_no_header(file, table):
    read, text, chosen = TABLES[table]
    header, rows = text.split("\n", 1)
    numbers = {option: header.split(",").index(heading) + 1 for option, heading in chosen.items()}
    assert hash(read(file(rows), **numbers)) == hash(read(file(text), **chosen))


@pytest.mark.parametrize(
    ("read", "text", "option"),
    [
        (read_places, "x,y,c\n0,0,a\n", "name"),
        (read_network, "from,to,c\np,q,1\n", "length"),
        (read_scene, "a,b,label\n0,0,yes\n", "columns"),
    ],
)
def test_a_number_past_the_last_column_is_refused(file, read, text, option):
    with pytest.raises(InputError, match=f"`{option}` takes a heading, or a number from 1 to 3"):
        read(file(text), **{option: "4"})


def test_one_number_beside_the_usual_headings(file):
    assert read_network(file("from,to,a,b\np,q,1,2\n"), length=4).lengths == (2,)
    assert read_network(file("p,q,5\nq,r,6\n"), length=3).lengths == (5, 6)
    assert read_scene(file("a,b,label\n1,2,yes\n"), columns=[2]).columns == ("b",)
    table = {"a": [1], "b": [2], "c": ["no"]}
    assert Scene.from_table(table, label=3, columns=[2]).columns == ("b",)


def test_an_edge_is_not_taken_for_a_header(file):
    network = read_network(file("gate,pond\npond,hill\n"), source=1, target=2)
    assert network.edges == (("gate", "pond"), ("pond", "hill"))


def test_a_heading_that_is_a_number_keeps_its_meaning_for_boxes(file):
    scene = read_scene(file("0,1,2\n5,6,1\n7,8,0\n"), label=2)
    assert (scene.columns, scene.wanted.tolist()) == (("0", "1"), [[5, 6]])


@pytest.mark.parametrize(
    "top", ["start,end,2020", "0,1,2", "node,node,km", "Survey,2024\nfrom,to,km", "3,3", "# note"]
)
def test_no_header_is_taken_for_an_edge(file, top):
    network = read_network(file(f"{top}\n4,5,1\n5,6,3\n6,4,5\n"), source=1, target=2, length=3)
    assert network.lengths == (1, 3, 5)


@pytest.mark.parametrize(
    ("top", "label"),
    [("2019,2020,label", 3), ("0,1,2", 3), ("Survey,2024\nx,y,c", 3), ("10,20,2", 2), ("3,2,1", 1)],
)
def test_no_header_is_taken_for_a_point(file, top, label):
    scene = read_scene(file(f"{top}\n5,7,0\n8,4,1\n"), label=label)
    assert (scene.wanted.tolist(), scene.forbidden.tolist()) == ([[8, 4]], [[5, 7]])


def test_a_heading_of_lengths_may_be_a_number(file):
    assert read_network(file("from,to,2020\np,q,7\n"), length=3).lengths == (7,)


def test_a_series_is_rows_and_no_frame():
    assert Network.from_edges(pandas.Series([("a", "b"), ("c", "d")])).edges[0] == ("a", "b")
    with pytest.raises(InputError, match="no columns are called"):
        Network.from_edges({0: [1, 2], 1: [0, 2], 2: [0, 1]})


def test_angles_in_any_table(file):
    decimal, marked = "51.5,-0.25", "51°30'N,0.25 W"
    for read, text in (
        (read_places, "lat,lon\n{}\n51,0\n"),
        (read_network, "from_lat,from_lon,to_lat,to_lon\n{},51,0\n"),
        (read_scene, "lat,lon,label\n{},yes\n51,0,no\n"),
    ):
        assert read(file(text.format(marked))) == read(file(text.format(decimal)))


@pytest.mark.parametrize(
    "position", ["51.5 N, 0.1 W", "0°6'W 51°30'N", "(51.5,-0.1", "POINT(-0.1 51.5)", (51.5, -0.1)]
)
def test_a_start_in_any_spelling_of_a_position(file, position):
    places = Places.from_latlon([(51.4, 0), (51.5001, -0.1), (51.6, 0)])
    network = read_network(file("from_lat,from_lon,to_lat,to_lon\n51.4,0,51.5001,-0.1\n"))
    tour, route = (
        icosian.shortest_tour(places, start=position),
        icosian.postman_route(network, start=position),
    )
    assert (tour.order[0], route.vertices[0]) == (1, "51.5001,-0.1")
    assert tour.warnings == route.warnings == ()


def test_a_position_with_a_fault_says_which():
    with pytest.raises(InputError, match=r"`start` is .* must be below 60"):
        icosian.shortest_tour(Places.from_latlon([(51, 0)]), start="51°70'N 0°6'W")


def test_frames_of_any_form():
    records = [{"x": 0, "y": 1, "from": "p", "to": "q", "label": "yes"}]
    columns = {key: [value] for key, value in records[0].items()}
    for make in (Places.from_xy, Network.from_edges, Scene.from_table):
        assert make(records) == make(columns)


@pytest.mark.parametrize(
    ("command", "read", "text", "argument", "flag"),
    [
        ("tour", read_places, "0,1,2\n1,0,3\n2,3,0\n", "`x=1, y=2`", "--x 1 --y 2"),
        ("fleet", icosian.read_fleet_problem, "lat,lon,latest\n0,0,9am\n", "`speed`", "--speed"),
        ("route", read_network, "a,b,c,d\nk,l,m,n\n", "`source` and `target`", "--source and"),
        ("boxes", read_scene, "a,b\n1,2\n", "`label`", "--label"),
    ],
)
def test_a_message_names_the_argument_or_the_flag(file, run, command, read, text, argument, flag):
    with pytest.raises(InputError, match=argument) as refusal:
        read(path := file(text))
    assert "--" not in refusal.value.cause
    assert flag in run(command, path).stderr
    assert flag in json.loads(run("batch", command, path).stdout)["error"]
    (line,) = icosian.solve_files(command, [path])
    assert argument in line["error"]
