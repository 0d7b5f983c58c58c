"""`within` and `streets`, the connectors, and the answers that store a choice."""

import json
import pickle
import sys
import zipfile
from pathlib import Path

import networkx
import numpy as np
import osm_maps
import pytest
import recordings
import shapely
from support import ROOT

import icosian
from icosian import CheckError, InputError, check, postman_route, read_network
from icosian.core.problem import data_of

PARK, RUN = ROOT / "examples" / "park.geojson", ROOT / "examples" / "park_run.gpx"
STORED = Path(__file__).parents[1] / "stored" / "chosen-streets"

# Five streets side by side, each 111 m long, at x = 0 to 4, and joined by a lane at y = 0.
COMB_NODES = {10 * x + y + 1: (x, y) for x in range(5) for y in (0, 1)}
COMB_WAYS = {x + 1: ((10 * x + 1, 10 * x + 2), f"highway=residential name={x}") for x in range(5)}
COMB_WAYS[9] = ((1, 11, 21, 31, 41), "highway=service")


def box(west, east, south=0.2, north=0.8):
    corners = [(west, south), (east, south), (east, north), (west, north), (west, south)]
    return [[x / 1000, y / 1000] for x, y in corners]


def kml_ring(ring):
    text = " ".join(f"{x},{y},0" for x, y in ring)
    return f"<LinearRing><coordinates>\n{text}\n</coordinates></LinearRing>"


def poly_ring(name, ring):
    return "\n".join([name, *(f"   {x:E}   {y:E}" for x, y in ring), "END\n"])


OUTLINE, HOLE, ISLAND = box(-0.5, 2.5), box(0.5, 1.5, 0.3, 0.7), box(3.5, 4.5)
GEOMETRY = {"type": "MultiPolygon", "coordinates": [[OUTLINE, HOLE], [ISLAND]]}
KML = (
    f"<kml><Placemark><Polygon><outerBoundaryIs>{kml_ring(OUTLINE)}</outerBoundaryIs>"
    f"<innerBoundaryIs>{kml_ring(HOLE)}</innerBoundaryIs></Polygon></Placemark><Placemark><Polygon>"
    f"<outerBoundaryIs>{kml_ring(ISLAND)}</outerBoundaryIs></Polygon></Placemark></kml>"
)
POLY = f"town\n{poly_ring('1', OUTLINE)}{poly_ring('!2', HOLE)}{poly_ring('3', ISLAND[:-1])}END\n"


@pytest.fixture
def write_map(tmp_path):
    def write(nodes, ways, relations=(), tagged=None, kind="json"):
        return osm_maps.write(tmp_path, osm_maps.elements(nodes, ways, relations, tagged), kind)

    return write


@pytest.fixture
def comb(write_map):
    return write_map(COMB_NODES, COMB_WAYS)


def names(network):
    return sorted({network.names[edge] for edge in network.required})


def ways_walked(route):
    origins = data_of(route.network).origins
    return {origins[edge] for steps in route.routes or [route.steps] for edge, _ in steps}


@pytest.mark.parametrize(
    "text", [json.dumps({"type": "Feature", "geometry": GEOMETRY}), KML, POLY], ids=len
)
def test_a_file_gives_polygons_with_holes(comb, file, text):
    assert names(read_network(comb, within=file(text, "area"))) == ["0", "2", "4"]


def test_other_forms_of_a_polygon(comb, tmp_path):
    with zipfile.ZipFile(tmp_path / "area.kmz", "w") as archive:
        archive.writestr("doc.kml", KML)
    for area in (str(tmp_path / "area.kmz"), GEOMETRY, shapely.geometry.shape(GEOMETRY)):
        assert names(read_network(comb, within=area)) == ["0", "2", "4"]
    loop = {"type": "LineString", "coordinates": OUTLINE}
    assert names(read_network(comb, within=loop)) == ["0", "1", "2"]


def test_a_street_on_the_border_is_inside_and_one_that_is_mostly_outside_is_not(comb):
    assert names(read_network(comb, within=shapely.Polygon(box(1, 2)))) == ["1", "2"]
    assert names(read_network(comb, within=shapely.Polygon(box(0.7, 2.3, -1, 0.4)))) == [""]


@pytest.mark.parametrize(
    "circle",
    ["0.0008,0.002,120m", "0.0008 N, 0.002 E, 0.12 km", "0.0008,0.002,400ft", (8e-4, 2e-3, 120)],
)
def test_a_circle(comb, circle):
    assert names(read_network(comb, within=circle, streets="named")) == ["1", "2", "3"]


def test_a_circle_across_the_date_line(write_map):
    nodes = {1: (179_999, 0), 2: (-179_999, 0), 3: (-179_990, 0)}
    ways = {1: ((1, 2), "highway=road name=over"), 2: ((2, 3), "highway=road name=far")}
    assert names(read_network(write_map(nodes, ways), within="0,180,50m")) == ["over"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"type": "Point", "coordinates": [0, 0]}', "no polygon"),
        ('{"type": "Polygon", "coordinates": [[[0, 0], [1, 1], [0, 0]]]}', "three corners"),
        ('{"type": "Polygon", "coordinates": [[[0, 0], [5e5, 1], [0, 9]]]}', "must be in degrees"),
        (KML.replace("0.0002", "0,0002"), "line 1: .* is no longitude and latitude"),
        (POLY.partition("!2")[0] + "2\n0 0\n", "the ring '2' has no END"),
        ("a,b\n1,2\n", "no known format"),
    ],
)
def test_a_bad_area_file(comb, file, text, cause):
    with pytest.raises(InputError, match=rf"area\.txt.*{cause}"):
        read_network(comb, within=file(text, "area.txt"))


@pytest.mark.parametrize(
    ("choice", "cause"),
    [
        ({"within": "1,1,1km"}, "has no street in it: its radius is 1.00 km; the nearest is 15"),
        ({"within": "0.004,0.0005,30m"}, "the wrong way round"),
        ({"within": "0.001,0.002"}, "must be LAT,LON,RADIUS"),
        ({"within": "0,0,-1km"}, "must be LAT,LON,RADIUS"),
        ({"within": "91,0,1km"}, "must be LAT,LON,RADIUS"),
        ({"within": "lost.geojson"}, "lost.geojson: cannot be read"),
        ({"within": "Atlantis"}, "no whole boundary"),
        ({"within": 5}, "must be a polygon"),
        ({"streets": "residental"}, "'residental' is no class"),
        ({"streets": ""}, "is no class"),
        ({"streets": [1]}, "must be text"),
        ({"streets": "primary"}, "nothing to cover.*residential and service"),
        ({"streets": "named", "map_rules": 1}, "cannot be combined"),
        ({"done": [99]}, "from 0 to 8, not 99"),
    ],
)
def test_a_choice_that_cannot_be_met(comb, choice, cause):
    with pytest.raises(InputError, match=cause):
        read_network(comb, **choice)


def test_a_polygon_names_its_missing_package(comb, monkeypatch):
    monkeypatch.setitem(sys.modules, "shapely", None)
    with pytest.raises(InputError, match=r"pip install 'icosian\[areas\]'"):
        read_network(comb, within=GEOMETRY)
    assert read_network(comb, within="0,0,1km").required


@pytest.mark.parametrize("kind", ["xml", "pbf", "json"])
def test_the_boundaries_of_a_map(write_map, kind):
    corners = dict(enumerate([*OUTLINE[:4], *HOLE[:4], *ISLAND[:4]], 101))
    nodes = COMB_NODES | {node: (1000 * x, 1000 * y) for node, (x, y) in corners.items()}
    ways = COMB_WAYS | {21: ((101, 102, 103), ""), 22: ((101, 104, 103), "")}
    ways[23] = ((105, 106, 107, 108, 105), "")
    ways[24] = ((109, 110, 111, 112, 109), "place=quarter name=Isle")
    ways[25] = ((105, 106, 107, 108, 105), "place=quarter name=Twin")
    border = "type=boundary boundary=administrative"
    relations = [
        ("w21:outer w22:outer w23:inner", f"{border} name=Höfen name:en=Yards"),
        ("w21:outer w99:outer", f"{border} name=County"),
        ("w21:outer", f"{border} name=Open"),
        ("w21:outer w22:outer", f"{border} name=Twin admin_level=8"),
    ]
    path = write_map(nodes, ways, relations, {41: "place=hamlet name=Dot"}, kind)
    for name in ("Höfen", "hofen", "Yards", "relation/1"):
        assert names(read_network(path, within=name)) == ["0", "2"]
    assert names(read_network(path, within="Isle")) == ["4"]
    for name, cause in {
        "County": "cut off by the edge of this map; its whole boundaries are Höfen, Isle and Twin",
        "Open": "cut off",
        "Twin": r"several boundaries; give one of relation/4 \(level 8\) and way/25 \(quarter\)",
        "Dot": "only a point.* 0.00000,0.00400,1km",
        "Isles": "did you mean 'Isle'",
        "Atlantis": "its whole boundaries are Höfen",
    }.items():
        with pytest.raises(InputError, match=cause):
            read_network(path, within=name)


def test_a_named_polygon_in_a_geojson_map(file):
    document = json.loads(PARK.read_text(encoding="utf-8"))
    shape = shapely.box(9.99, 49.99, 10.005, 50.01).__geo_interface__
    document["features"].append({"properties": {"name": "West"}, "geometry": shape})
    network = read_network(file(json.dumps(document), "park.geojson"), within="West")
    assert network == read_network(PARK, within=shape)
    assert 0 < len(network.required) < len(network)


KINDS = {
    "highway=residential name=High": True,
    "highway=primary name=Main maxspeed=50": True,
    "highway=trunk name=Boulevard sidewalk=both": True,
    "highway=service service=alley name=Mews": True,
    "highway=footway name=Lovers": True,
    "highway=footway name=High": False,
    "highway=footway footway=sidewalk name=Side": False,
    "highway=cycleway cycleway=crossing name=Zebra": False,
    "highway=service service=driveway name=Drive": False,
    "highway=service service=parking_aisle name=Row": False,
    "highway=trunk name=Bypass": False,
    "highway=secondary name=Turnpike maxspeed=100": False,
    "highway=residential": False,
}


def export(kind, write_map, file):
    """A row of ways with the tags of `KINDS`."""
    if kind in ("xml", "pbf", "json"):
        nodes = {x + 1: (x, 0) for x in range(len(KINDS) + 1)}
        return write_map(nodes, {x: ((x, x + 1), t) for x, t in enumerate(KINDS, 1)}, kind=kind)
    rows = [(x, osm_maps.tags_of(tags)) for x, tags in enumerate(KINDS)]
    if kind == "geojson":
        features = [
            {"properties": tags, "geometry": shapely.LineString([(x, 0), (x + 1, 0)])}
            for x, tags in rows
        ]
        document = {"type": "FeatureCollection", "features": features}
        return file(json.dumps(document, default=shapely.geometry.mapping), "map.geojson")
    graph = networkx.MultiDiGraph(crs="epsg:4326")
    graph.add_nodes_from((x, {"x": x / 1000, "y": 0.0}) for x in range(len(rows) + 1))
    graph.add_edges_from((x + back, x + 1 - back, tags) for x, tags in rows for back in (0, 1))
    assert icosian.Network.from_networkx(graph, streets="service,alley").required == (3,)
    networkx.write_graphml(graph, path := file("", "map.graphml"))
    return path


@pytest.mark.parametrize("kind", ["xml", "pbf", "json", "geojson", "graphml"])
def test_named_streets_and_classes_in_each_format(kind, write_map, file):
    path = export(kind, write_map, file)
    named = tuple(np.flatnonzero(list(KINDS.values())))
    assert read_network(path, streets="named").required == named
    assert read_network(path, streets="Residential, sidewalk").required == (0, 6, 12)
    assert read_network(path, streets=["named", "trunk"]).required == (*named, 10)
    assert len(read_network(path, streets="named", directed=True).required) == 2 * len(named)
    assert read_network(path, streets="all") == read_network(path)


def test_a_number_or_a_square_makes_no_named_street(write_map):
    ways = COMB_WAYS | {1: ((1, 2), "highway=tertiary ref=K7")}
    ways[20] = ((2, 12, 22, 2), "highway=pedestrian area=yes name=Market")
    assert names(read_network(write_map(COMB_NODES, ways), streets="named")) == [*"1234"]


def test_an_edge_list_is_chosen_from_as_far_as_it_tells(file):
    plain = file("from,to,name,required\na,b,High,yes\nb,c,,yes\nc,a,Low,no\n")
    assert read_network(plain, streets="named").required == (0,)
    assert read_network(plain, done=[0]).required == (1,)
    for choice, cause in [
        ({"streets": "primary"}, "needs OpenStreetMap's highway tags"),
        ({"within": "0,0,1km"}, "needs latitudes"),
        ({"done": RUN}, "needs latitudes"),
    ]:
        with pytest.raises(InputError, match=cause):
            read_network(plain, **choice)
    with pytest.raises(InputError, match="no edge has a name"):
        read_network(file("a,b\nb,c\n"), streets="named")
    placed = file("from_lat,from_lon,to_lat,to_lon\n0,0,0,1\n0,1,0,2\n")
    assert read_network(placed, within="0,1.5,1km").required == (1,)


def bypassed(detour, trunk="highway=trunk"):
    """Two streets, joined by 111 m of trunk road (way 3) and by a path (way 4) so far round."""
    nodes = {1: (0, 0), 2: (1, 0), 3: (2, 0), 4: (3, 0), 5: (1.5, detour / 2), 6: (9, 0)}
    ways = {1: ((1, 2), "highway=residential name=West"), 3: ((2, 3), trunk)}
    ways |= {2: ((3, 4), "highway=residential name=East"), 4: ((2, 5, 3), "highway=path")}
    return nodes, ways | {5: ((4, 6), "highway=trunk")}


@pytest.mark.parametrize(
    ("detour", "reading", "solving", "ways"),
    [
        (5, {}, {}, {1, 2, 4}),
        (5, {"directed": True}, {"u_turns": "dead-ends"}, {1, 2, 4}),
        (5, {}, {"start": 1, "max_length": "2km"}, {1, 2, 4}),
        (5, {"mode": "bike"}, {}, {1, 2, 3}),
        (15, {}, {}, {1, 2, 3}),
        (5, {}, {"start": 6}, {1, 2, 4, 5}),
        (5, {}, {"start": 1, "end": 6}, {1, 2, 4, 5}),
    ],
)
def test_connectors_on_foot_avoid_fast_roads(write_map, detour, reading, solving, ways):
    network = read_network(write_map(*bypassed(detour)), streets="named", **reading)
    route = postman_route(network, work_limit=2000, threads=1, **solving)
    assert ways_walked(route) == ways
    assert not route.warnings
    assert "value" in check(network, route).verified


def test_check_refuses_a_walk_on_a_closed_fast_road(write_map):
    path = write_map(*bypassed(5))
    network = read_network(path, streets="named")
    honest = postman_route(network).to_dict()
    short = postman_route(read_network(path, streets="named", mode="bike")).to_dict()
    assert short["value"] < honest["value"]
    with pytest.raises(CheckError, match="left out"):
        check(
            network, honest | {key: short[key] for key in ("steps", "value", "bound", "repeated")}
        )
    assert ways_walked(postman_route(read_network(path))) == {1, 2, 3, 4, 5}


def test_a_one_way_fast_road_is_opened_both_there_and_back(write_map):
    nodes, ways = bypassed(1, "highway=trunk oneway=yes")
    ways[4] = ((3, 5, 2), "highway=trunk oneway=yes")
    route = postman_route(read_network(write_map(nodes, ways), streets="named", directed=True))
    assert ways_walked(route) == {1, 2, 3, 4}


def test_fast_roads_stay_open_where_banned_turns_leave_no_other_way(write_map):
    ban = ("w1:from n2:via w4:to", "type=restriction restriction:foot=no_left_turn")
    network = read_network(write_map(*bypassed(5), [ban]), streets="named")
    route = postman_route(network, work_limit=2000)
    assert {1, 2, 3} <= ways_walked(route)
    assert "turns" in check(network, route).verified


def test_a_start_is_taken_to_the_part_of_the_map_with_the_chosen_streets(write_map):
    nodes = COMB_NODES | {91: (0, -1), 92: (1, -1)}
    path = write_map(nodes, COMB_WAYS | {20: ((91, 92), "highway=footway")})
    route = postman_route(read_network(path, streets="named"), start=(-0.001, 0))
    assert route.vertices[0] == 1
    assert ways_walked(route) == set(COMB_WAYS)


@pytest.mark.parametrize("limits", [{}, {"max_length": "2km"}, {"vehicles": 2}])
def test_with_all_done_the_route_is_empty(comb, limits):
    network = read_network(comb, done=range(9))
    route = postman_route(network, start=1, **limits)
    assert (route.status, route.value) == ("optimal", 0)
    check(network, route, strict=True)


def test_an_answer_holds_its_question(comb, file):
    network = read_network(comb, within=file(POLY, "area.poly"), streets="named", done=[0, 1])
    assert (network.done, network.required) == ((0,), (2, 4))
    assert pickle.loads(pickle.dumps(network)) == network
    answer = json.loads(json.dumps(postman_route(network).to_dict()))
    choice = {key: answer["options"][key] for key in ("within", "streets", "done")}
    check(read_network(comb, **choice), answer)
    for other in ({}, choice | {"done": []}):
        with pytest.raises(CheckError, match="another choice of streets"):
            check(read_network(comb, **other), answer)
    for change in ({"done": [0, 2]}, {"done": []}, {"within": None}):
        forged = answer | {"options": answer["options"] | change}
        with pytest.raises(CheckError):
            check(network, forged)
        with pytest.raises(CheckError):
            check(read_network(comb, **choice | change), forged)


@pytest.mark.parametrize("name", ["polygon", "circle"])
def test_a_stored_choice_still_checks(name, run):
    result = run("check", STORED / "map.osm", STORED / f"{name}.json")
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_command_checks_an_answer_after_its_files_are_gone(comb, file, run, tmp_path):
    area, track = file(KML, "area.kml"), file(recordings.gpx([(0, 1e-6), (0, 1e-3)]), "run.gpx")
    result = run("route", comb, "--within", area, "--done", track, "--out", "answer.json")
    assert "done    1 edge, 111 m (33.3%)\nleft    2 edges, 222 m\n" in result.stdout
    assert "it is the input" in run("route", comb, "--done", track, "--out", track).stderr
    area.unlink()
    answer = json.loads((tmp_path / "answer.json").read_text())
    for done, status in (([0], 0), ([0, 2], 1), ([0, 1], 1), ([str(track)], 2), ([99], 2)):
        answer["options"]["done"] = done
        assert run("check", comb, file(json.dumps(answer), "answer.json")).returncode == status


def test_a_batch_solves_again_once_the_tracks_have_grown(comb, file, tmp_path):
    (tmp_path / "runs").mkdir()
    file(recordings.gpx([(0, 1e-6), (0, 1e-3)]), "runs/1.gpx")
    options = {"within": file(KML, "area.kml"), "done": tmp_path / "runs", "jobs": 1}
    options |= {"results": tmp_path / "results.jsonl", "vehicles": 2, "work_limit": 100}

    def solve():
        (line,) = icosian.solve_files("route", [comb], **options)
        return line.get("skipped") or line["options"]["done"]

    assert solve() == [0]
    file("", "runs/photo.jpg")
    assert solve() is True
    file(recordings.gpx([(2e-3, 0), (2e-3, 1e-3)]), "runs/2.gpx")
    assert solve() == [0, 2]


def test_the_batch_command_takes_the_flags_of_choosing_and_splitting(run):
    flags = ["--within", "50.003,10.005,400m", "--streets", "named", "--done", RUN]
    flags += ["--vehicles", 3, "--max-length", "4km", "--capacity", "3km", "--work-limit", 100]
    options = json.loads(run("batch", "route", PARK, *flags).stdout)["options"]
    assert (options["vehicles"], options["max_length"], len(options["done"])) == (3, 4000, 4)


def test_hints_are_for_a_route_that_nobody_would_want(write_map, run):
    path = write_map(COMB_NODES | {41: (400, 0)}, COMB_WAYS | {5: ((31, 42), "highway=path")})
    hints = run("route", path).stdout.split("\nhint")[1:]
    assert "--streets named" in hints[0]
    assert "--max-length 10km" in hints[1]
    assert "hint" not in run("route", path, "--streets", "named").stdout
    assert "hint" not in run("route", PARK).stdout


def test_a_district_of_a_real_map(data):
    path = data / "streets" / "monaco.osm.gz"
    network = read_network(path, within="Monaco-Ville", streets="named")
    assert "Avenue Saint-Martin" in names(network)
    assert "Boulevard des Moulins" not in names(network)
    check(network, postman_route(network, work_limit=1000))
