"""Files as other programs write them: each gives the right places, or a message with the remedy."""

import csv
import io
import json
import math
import pickle

import numpy as np
import pytest
from samples import read_matrix

from icosian import (
    InputError,
    Places,
    check,
    read_fleet_problem,
    read_places,
    shortest_tour,
    with_costs,
)
from icosian.core.problem import data_of

TOWN = {"Gate": (47.5, 8.7), "Pond": (47.52, 8.7), "Barn": (47.52, 8.73)}
PLACES = Places.from_latlon(list(TOWN.values()), names=TOWN)
ROWS = "".join(f"{name},{lat},{lon}\n" for name, (lat, lon) in TOWN.items())


def warnings_of(places):
    return " ".join(data_of(places).warnings)


def feature(lon, lat, **properties):
    point = {"type": "Point", "coordinates": [lon, lat]}
    return {"type": "Feature", "geometry": point, "properties": properties}


def geojson(*features):
    return json.dumps({"type": "FeatureCollection", "features": features})


SAVED = [
    feature(lon, lat, google_maps_url="maps/?cid=7", location={"address": "Lane", "name": name})
    for name, (lat, lon) in TOWN.items()
]


def test_takeout_has_nested_names_and_places_with_no_position(file):
    places = read_places(file(geojson(*SAVED, feature(0, 0, google_maps_url="maps/?q=Lost"))))
    assert places == PLACES
    assert "q=Lost" in warnings_of(places)


def test_a_nested_property_is_also_a_column_of_its_own(file):
    path = file(geojson(*SAVED))
    assert {"location", "location.name"} <= set(data_of(read_places(path)).table.headings)
    assert json.loads(read_places(path, name="location").names[0])["name"] == PLACES.names[0]


def test_a_dropped_pin_has_its_position_in_its_link(file):
    pin = feature(0, 0, google_maps_url="maps/?q=47.6,-8.25")
    assert data_of(read_places(file(geojson(*SAVED, pin)))).degrees[3].tolist() == [47.6, -8.25]


def test_in_other_files_a_place_at_zero_stays_with_a_warning(file):
    places = read_places(file(f"name,lat,lon\n{ROWS}Lost,0,0\n"))
    assert len(places) == 4
    assert "'Lost' (line 5) is at 0,0" in warnings_of(places)
    assert "skip_unlocated" in warnings_of(read_places(file(geojson(*SAVED, feature(0, 0)))))
    assert not warnings_of(read_places(file("lat,lon\n0,0\n0.01,0.02\n")))


@pytest.mark.parametrize("cells", ["0,0", "0.000,-0.0", ",", "0°0'0\"N,0°0'0\"E", "nan,nan"])
def test_places_with_no_position_can_be_left_out(file, cells):
    places = read_places(file(f"name,lat,lon\nLost,{cells}\n{ROWS}"), skip_unlocated=True)
    assert places == PLACES
    assert "'Lost' (line 2)" in warnings_of(places)


def test_only_places_with_no_position_at_all_are_left_out(file):
    assert len(read_places(file(f"name,lat,lon\n{ROWS}Quito,0,-78\n"), skip_unlocated=True)) == 4
    with pytest.raises(InputError, match=r"line 5.*is empty$"):
        read_places(file(f"name,lat,lon\n{ROWS}Half,,8\n"), skip_unlocated=True)
    with pytest.raises(InputError, match="no place has a position"):
        read_places(file("lat,lon\n0,0\n"), skip_unlocated=True)
    with pytest.raises(InputError, match="no rows to leave out"):
        read_matrix(file("0,1\n1,0\n"), skip_unlocated=True)


@pytest.mark.parametrize("command", [["tour"], ["fleet", "--work-limit", "1"]])
def test_an_answer_remembers_that_places_were_left_out(run, file, command):
    path = file(f"name,lat,lon\n{ROWS}Lost,0,0\n")
    assert run(*command, path, "--skip-unlocated", "--out", "a.json").returncode == 0
    assert run("check", path, "a.json").returncode == 0


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("X,Y,name\n8.7012,47.5034,a\n8.7345,47.5221,b\n", "lat='Y', lon='X'"),
        ("x,y\n8.7,47.5\n8.73,47.52\n", "lat='y', lon='x'"),
        ("X,Y,name\n-74.0060,40.7128,a\n139.6917,35.6895,b\n", "lat='Y', lon='X'"),
        ("x,y\n35.6895,139.6917\n34.6937,135.5023\n", "lat='x', lon='y'"),
        ('[{"x": 8.7012, "y": 47.5034}, {"x": 8.7345, "y": 47.5221}]', "lat='y', lon='x'"),
    ],
)
def test_degrees_under_x_and_y_stay_flat_with_a_warning(file, text, flags):
    places = read_places(file(text))
    assert places.unit is None
    assert flags in warnings_of(places)
    assert not warnings_of(read_places(file(text), x="x", y="y"))


@pytest.mark.parametrize(
    "rows", ["0.12345,0.91234\n0.81234,0.11234\n0.01234,0.02345", "10,20\n30,40", "500.5,3\n501,3"]
)
def test_plain_x_and_y_get_no_warning(file, rows):
    assert not warnings_of(read_places(file(f"x,y\n{rows}\n")))


@pytest.mark.parametrize(
    "header",
    [
        "Nome,Latitudine,Longitudine",
        "naam,breedtegraad,lengtegraad",
        "Nazwa,Szerokość geograficzna,Długość geograficzna",
        "nazwa,szerokosc,dlugosc",
        "Название,Широта,Долгота",
        "Όνομα,Γεωγραφικό πλάτος,Γεωγραφικό μήκος",
        "Ort,Breitengrad,Laengengrad",
    ],
)
def test_headings_in_other_languages(file, header):
    assert read_places(file(f"{header}\n{ROWS}")) == PLACES
    columns = zip(*((name, *at) for name, at in TOWN.items()), strict=True)
    assert Places.from_latlon(dict(zip(header.split(","), columns, strict=True))) == PLACES


def test_x_and_y_win_over_headings_in_other_languages(file):
    places = read_places(file("x,y,latitudine,longitudine\n0,0,47,8\n3,4,48,9\n"))
    assert places.to_matrix()[0, 1] == 5
    assert "lat=3, lon=4" in warnings_of(places)
    assert read_places(file("Rechtswert,Hochwert\n0,0\n3,4\n")) == places


@pytest.mark.parametrize(
    ("stops", "vans"),
    [
        ("Bedarf,Servicezeit (min),Frühestens,Spätestens", "Fahrzeug,Kapazität,Von,Abfahrt"),
        (
            "Demande,Durée (min),Au plus tôt,Au plus tard",
            "Véhicule,Capacité,Départ,Heure de départ",
        ),
        ("peso,duracion (min),hora inicio,hora fin", "vehiculo,capacidad,origen,hora de salida"),
    ],
)
def test_a_fleet_in_other_languages(file, stops, vans):
    def digest(stops, vans):
        text = f"name,lat,lon,{stops}\nA,47,8,0,0,8:00,18:00\nB,47.1,8,3,10,9:00,11:00\n"
        vehicles = file(f"{vans}\nVan,5,A,8:30\n", "vans.csv")
        problem = read_fleet_problem(file(text), vehicles=vehicles, speed=30)
        assert not problem.warnings
        return data_of(problem).digest

    english = digest("demand,service (min),earliest,latest", "name,capacity,start,depart")
    assert digest(stops, vans) == english


def test_a_tour_says_that_it_ignores_loads_and_hours(file):
    path = file("x,y,demand,Time window,latest,notes\n0,0,1,9-12,,a\n3,4,2,9-10,,b\n")
    (told,) = shortest_tour(read_places(path)).warnings
    assert "does not use 'demand' and 'Time window'" in told


def test_a_tour_says_that_it_ignores_service_only_where_that_is_a_time(file):
    timed = file("x,y,Service (min)\n0,0,\n3,4,5\n")
    (told,) = shortest_tour(read_places(timed)).warnings
    assert "does not use 'Service (min)'" in told
    assert not shortest_tour(read_places(file("x,y,Service\n0,0,bakery\n3,4,bank\n"))).warnings


COSTS = [[0, 4, 7], [5, 0, 2], [9, 3, 0]]
PAIRS = [("ABC"[a], "ABC"[b], COSTS[a][b]) for a in range(3) for b in range(3) if a != b]
PAIR_ROWS = "".join("{},{},{}\n".format(*pair) for pair in PAIRS)


@pytest.mark.parametrize(
    "text",
    [
        f"from,to,cost\n{PAIR_ROWS}",
        f"InputID,TargetID,Distance\n{PAIR_ROWS}A,A,0\nA,B,4\n",
        f"Von,Nach,Preis\n{PAIR_ROWS}",
        PAIR_ROWS,
        json.dumps([{"origin": a, "destination": b, "cost": cost} for a, b, cost in PAIRS]),
        json.dumps(PAIRS),
    ],
)
def test_a_list_of_pairs(file, text):
    assert read_matrix(file(text)) == Places.from_matrix(COSTS, names="ABC")
    with pytest.raises(InputError, match=r"lists pairs.*matrix=True"):
        read_places(file(text))


def test_a_pair_that_is_listed_one_way_counts_both_ways(file):
    places = read_matrix(file("from,to,cost\n2,1,5\n1,3,7\n3,2,1\n3,1,inf\n3,10,2\n"))
    inf = math.inf
    assert places.names == ("1", "2", "3", "10")
    expected = [[0, 5, 7, inf], [5, 0, 1, inf], [inf, 1, 0, 2], [inf, inf, 2, 0]]
    assert places.to_matrix().tolist() == expected
    assert "both ways (3 here)" in warnings_of(places)
    assert "lacks 2 pairs" in warnings_of(places)


def test_names_in_pairs_that_look_alike(file):
    text = "from,to,cost\nKöln,Ulm,1\nUlm,{},2\n"
    assert len(read_matrix(file(text.format("Ko\u0308ln")))) == 2
    assert "read as two places" in warnings_of(read_matrix(file(text.format("KÖLN."))))


def test_pairs_with_distances_and_times(file):
    path = file("from,to,distance (m),time (min),oneway\nA,B,1500,2,no\nB,A,500,3,no\n")
    by_time, by_distance = (shortest_tour(read_matrix(path, by=by)) for by in ("time", None))
    assert (by_time.value, by_time.unit, by_time.distance) == (300, "s", 2)
    assert (by_distance.value, by_distance.unit) == (2, "km")
    assert "not 'oneway'" in by_time.warnings[0]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("A,B,1\nA,B,2", "line 2.*listed again"),
        ("A,B,1\nB,,2", "line 3.*lacks one of its places"),
        ("A,B,1\nB,A,-2", "line 3.*negative"),
        ("A,B,far", "line 2.*not a number"),
        ("\n".join(f"{n},{n + 1},1" for n in range(15_000)), "limit of 15,000"),
    ],
    ids=range(5),
)
def test_bad_pairs(file, rows, cause):
    with pytest.raises(InputError, match=cause):
        read_matrix(file(f"from,to,cost\n{rows}\n"))


@pytest.mark.parametrize(
    "text",
    [
        "km,start,end,mill\nstart,0,4,7\nend,5,0,2\nmill,9,3,0\n",
        "start,mill,end\n0,4,7\n5,0,2\n9,3,0\n",
        "DE,DO,KM\n-,4,7\n5,-,2\n9,3,-\n",
    ],
)
def test_a_square_matrix_is_not_taken_for_pairs(file, text):
    assert read_matrix(file(text)).to_matrix().tolist() == COSTS


def test_pairs_are_joined_to_places_by_name_or_id(file):
    places = read_places(file("name,id,x,y\nC,3,0,0\nA,1,0,1\nB,2,1,1\n"))
    for names in ("ABC", "123"):
        rows = PAIR_ROWS.translate(str.maketrans("ABC", names))
        joined = with_costs(places, file(f"from,to,cost\n{rows}", "pairs.csv"))
        assert joined.to_matrix().tolist() == [[0, 9, 3], [7, 0, 4], [2, 5, 0]]
    with pytest.raises(InputError, match="other places"):
        with_costs(places, file(PAIR_ROWS.replace("C", "Z"), "pairs.csv"))


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        (",A,B\nA,0,1\nB,1,0\n", "square table of costs"),
        ('{"A": {"B": 1}, "B": {"A": 2}}', "it is a matrix"),
        ('{"durations": [[0, 1], [1, 0]], "distances": [[0, 1], [1, 0]]}', "it is a matrix"),
        ("x1,y1,x2,y2\n0,0,1,1\n", "read_network"),
        ('WKT,name\n"LINESTRING (0 0, 1 1)",a\n', "1 line; .*read_network"),
        ("TYPE: TOUR\nTOUR_SECTION\n1\n-1\n", "initial"),
    ],
)
def test_a_file_of_another_kind_is_named(file, text, remedy):
    with pytest.raises(InputError, match=remedy):
        read_places(file(text))


def test_more_of_what_routers_reply(file):
    hopper = {"distances": [[0, 900], [800, 0]], "times": [[0, 60], [70, 0]]}
    assert shortest_tour(read_matrix(file(json.dumps(hopper)), by="time")).value == 130
    routes = [
        {"originIndex": a, "destinationIndex": b, "staticDuration": "9s", "fallbackInfo": {}}
        for a in range(2)
        for b in range(2)
    ]
    tour = shortest_tour(read_matrix(file(json.dumps(routes)), by="time"))
    assert tour.value == 18
    assert "fell back" in tour.warnings[0]
    valhalla = {"sources_to_targets": {"durations": hopper["times"]}, "warnings": [{"text": "Hm"}]}
    assert "'Hm'" in warnings_of(read_matrix(file(json.dumps(valhalla)), by="time"))
    osrm = {"durations": hopper["times"], "sources": [{"location": [8, 47]}, {"location": [9, 48]}]}
    assert data_of(read_matrix(file(json.dumps(osrm)))).degrees.tolist() == [[47, 8], [48, 9]]


def element(kind, number, name=None, **fields):
    return {"type": kind, "id": number, **fields} | ({"tags": {"name": name}} if name else {})


@pytest.mark.parametrize(
    "barn",
    [
        [element("way", 1, "Barn", center={"lat": 47.52, "lon": 8.73})],
        [
            element(
                "relation",
                1,
                "Barn",
                bounds={"minlat": 47.51, "maxlat": 47.53, "minlon": 8.72, "maxlon": 8.74},
            )
        ],
        [
            element("way", 1, "Barn", nodes=[8, 9]),
            element("node", 8, lat=47.51, lon=8.72),
            element("node", 9, lat=47.53, lon=8.74),
        ],
    ],
)
def test_overpass(file, barn):
    nodes = [element("node", 1, "Gate", lat=47.5, lon=8.7)]
    nodes += [element("node", 2, "Pond", lat=47.52, lon=8.7), element("way", 3, "Lost", nodes=[7])]
    places = read_places(file(json.dumps({"elements": nodes + barn, "remark": "timed out"})))
    assert places == PLACES
    assert "timed out" in warnings_of(places)
    assert "1 element with no position" in warnings_of(places)


def test_wkt_among_lines_and_polygons(file):
    text = 'WKT,name\n"LINESTRING (8 47, 9 48)",Road\n"POLYGON ((0 0, 1 1, 1 0, 0 0))",Field\n'
    text += "".join(f'"MULTIPOINT (({x} {y}))",{name}\n' for name, (y, x) in TOWN.items())
    places = read_places(file(text))
    assert places == PLACES
    assert "1 line and 1 polygon" in warnings_of(places)


@pytest.mark.parametrize(("prefix", "east"), [("", 500_000), ("SRID=25832;", 0)])
def test_projected_wkt_is_flat(file, prefix, east):
    text = f"name,geom\na,{prefix}POINT({east} 0)\nb,{prefix}POINT({east + 3} 4)\n"
    assert read_places(file(text)).to_matrix()[0, 1] == 5


def test_what_map_files_say_against_their_points(file):
    mark = "<Placemark><Point><coordinates>8,47</coordinates></Point></Placemark>"
    kml = f"<kml><Folder><visibility>0</visibility>{mark}</Folder>{mark}</kml>"
    assert "1 hidden placemark" in warnings_of(read_places(file(kml)))
    gpx = '<gpx><wpt lat="1" lon="2"><fix>none</fix></wpt></gpx>'
    assert "no fix for 1 point" in warnings_of(read_places(file(gpx)))


def test_kml_in_shift_jis(file):
    kml = '<?xml version="1.0" encoding="Shift_JIS"?><kml><Placemark><name>京都</name><Point>'
    kml += "<coordinates>135.8,35</coordinates></Point></Placemark></kml>"
    assert read_places(file(kml.encode("shift_jis"))).names == ("京都",)


def test_geom_is_in_whole_metres(file):
    text = "DIMENSION: 3\nEDGE_WEIGHT_TYPE: GEOM\nNODE_COORD_SECTION\n1 0 0\n2 0 90\n3 0.5 0\n"
    quarter, half_degree = (int(6378388 * math.radians(angle) + 1) for angle in (90, 0.5))
    assert shortest_tour(read_places(file(text))).value == 2 * quarter + half_degree
    assert data_of(read_fleet_problem(file(text), speed=3.6)).times[0, 1] == pytest.approx(quarter)


@pytest.mark.parametrize(
    "edges",
    [
        "EDGE_LIST\nEDGE_DATA_SECTION\n1 3\n3 2\n2 4\n4 1\n1 2\n-1",
        "ADJ_LIST\nEDGE_DATA_SECTION\n1 2 3 4 -1\n2 3 4 -1\n-1",
    ],
)
def test_only_listed_edges_exist(file, edges):
    listed = f"DIMENSION: 4\nEDGE_DATA_FORMAT: {edges}\n"
    cycle = shortest_tour(read_places(file(f"TYPE: HCP\n{listed}")))
    assert (cycle.value, cycle.order) == (4, (0, 2, 1, 3))
    corners = "EDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 3 0\n3 3 4\n4 0 4\n"
    assert shortest_tour(read_places(file(f"TYPE: TSP\n{corners}{listed}"))).value == 18
    with pytest.raises(InputError, match="none of the nodes 1 to 3"):
        read_places(file(f"TYPE: HCP\n{listed}".replace("N: 4", "N: 3")))
    with pytest.raises(InputError, match="limit of 15,000"):
        read_places(file(f"TYPE: HCP\n{listed}".replace("N: 4", "N: 15001")))


def npy(array):
    np.save(saved := io.BytesIO(), array)
    return saved.getvalue()


def test_npy(file):
    points = np.array([[0, 0], [3, 4], [6, 1]])
    for array in (points, points.astype(">f4"), np.asfortranarray(points)):
        assert read_places(file(npy(array))) == Places.from_xy(points)
    assert len(read_fleet_problem(file(npy(points)))) == 3
    assert read_matrix(file(npy(COSTS))) == Places.from_matrix(COSTS)
    assert "if they are costs" in warnings_of(read_places(file(npy(COSTS))))
    assert read_places(file(npy(points)), lat=2, lon=1) == Places.from_latlon(points[:, ::-1])
    fields = [("name", "S4"), ("lat", float), ("lon", float)]
    named = np.array([(name, *at) for name, at in TOWN.items()], fields)
    assert read_places(file(npy(named))) == PLACES


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (npy(np.array([[{}, 1]], dtype=object)), "pickled"),
        (npy(np.zeros((2, 3, 2))), "shortest_tours"),
        (npy(np.zeros((4, 4))), "matrix=True"),
        (npy(np.zeros((2, 2), complex)), "complex128"),
        (npy(np.zeros((2, 2)))[:-1], "not one array"),
        (
            npy(np.zeros((2, 2))).replace(b"(2, 2), }" + b" " * 11, b"(999999999999, 2), }"),
            "not one",
        ),
        (npy(np.zeros((2, 2)))[:30], "header is damaged"),
        (npy([[0, math.nan]]), "not a finite number"),
    ],
    ids=range(8),
)
def test_bad_npy(file, content, cause):
    with pytest.raises(InputError, match=cause):
        read_places(file(content))


@pytest.mark.parametrize("array", [np.eye(3), np.zeros(2, [("x", "i4"), ("y", "f8")])])
def test_a_damaged_npy_is_read_or_refused(file, array):
    rng, refused = np.random.default_rng(1), 0
    for _ in range(300):
        data = bytearray(npy(array))
        data[rng.integers(6, len(data))] = rng.choice(list(b"\0\xff019-(),'[{OUVS "))
        try:
            read_places(file(bytes(data)))
        except InputError:
            refused += 1
    assert refused


def test_further_columns_of_a_data_frame_reach_the_csv(tmp_path):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"Name": ["a", "b"], "Latitude": [47, 48], "Longitude": [8, 9]})
    places = Places.from_latlon(frame.assign(phone=["012", None], boxes=[1.5, math.nan]))
    tour = shortest_tour(pickle.loads(pickle.dumps(places)))
    tour.save(tmp_path / "tour.csv")
    rows = list(csv.DictReader((tmp_path / "tour.csv").read_text("utf-8-sig").splitlines()))
    cells = [(row["name"], row["lat"], row["phone"], row["boxes"]) for row in rows[:2]]
    assert cells == [("a", "47", "012", "1.5"), ("b", "48", "", "")]
    assert check(Places.from_latlon(frame), tour).verified
