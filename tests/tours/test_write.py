import csv
import json
from dataclasses import replace
from itertools import pairwise
from xml.etree import ElementTree

import gpxpy
import numpy as np
import pytest
from matplotlib.image import imread
from support import make, places_of, tour_length

from icosian import InputError, Places, read_places, shortest_tour
from icosian.core.problem import data_of
from icosian.files.output import write_whole
from icosian.geo.great_circles import best_centre, cut_open
from icosian.geo.polylines import Polylines
from icosian.places.geometry import estimated_points, is_on_earth
from icosian.places.metrics import Metric
from icosian.render.basemap import STREET
from icosian.streets.paths import Leg
from icosian.tours.write import FORMATS, refuse_unwritable

NAMES = ["</script><b>&amp;", "]]>\x01\ufffe\ud800", "東京"]


class Grid:
    """Streets that run east and then north from each place to the next."""

    degrees = np.array([(0.0, 0.0), (0.01, 0.02), (0.03, 0.01)])
    map_digest = "grid"
    points = degrees[:, ::-1]
    map_ways = ()
    map_lines = Polylines.of(
        [np.array([(0, 0.02), (0.02, 0.02)]), np.array([(50.0, 50), (51, 50)])]
    )

    def legs(self, stops):
        ends = self.degrees[stops, ::-1]
        return [Leg(1, None, np.array([a, (b[0], a[1]), b])) for a, b in pairwise(ends)]


def in_order(places, closed=True):
    """The trip through the places as they are listed."""
    order = np.arange(len(places), dtype=np.int32)
    length = tour_length(places, order, closed)
    tour = shortest_tour(Places.from_xy([(0, 0)]))
    found = {"order": tuple(order.tolist()), "closed": closed, "value": length, "bound": length}
    return replace(tour, places=places, unit=places.unit, **found)


@pytest.fixture
def saved(tmp_path):
    def save(tour, extension):
        tour.save(path := tmp_path / f"tour.{extension}")
        return path.read_text(encoding="utf-8")

    return save


@pytest.fixture
def geography(saved):
    """The points, and the parts of the line, on which all three formats must agree."""

    def read(tour):
        *stops, line = (one["geometry"] for one in json.loads(saved(tour, "geojson"))["features"])
        points, parts = [stop["coordinates"] for stop in stops], line["coordinates"]
        parts = [parts] if line["type"] == "LineString" else parts
        gpx = gpxpy.parse(saved(tour, "gpx"))
        lists = [[one] for one in gpx.waypoints] + [one.points for one in gpx.tracks[0].segments]
        from_gpx = [[(one.longitude, one.latitude) for one in some] for some in lists]
        texts = ElementTree.fromstring(saved(tour, "kml")).iterfind(".//{*}coordinates")
        from_kml = [[list(map(float, at.split(","))) for at in one.text.split()] for one in texts]
        for ours, *others in zip([*([p] for p in points), *parts], from_gpx, from_kml, strict=True):
            assert np.abs(np.subtract(others, ours)).max() < 2e-7
        assert all(-180 <= lon < 180 for some in from_gpx for lon, _ in some)
        return points, parts

    return read


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def test_csv_has_the_users_rows_in_order_with_legs(file, tmp_path):
    tour = shortest_tour(
        read_places(file("name,x,y,total\nA,0,0,07\nC,3,-4,\nB,3,0,b\n=1+1,0,-4,@c\n"))
    )
    tour.save(tmp_path / "tour.csv")
    assert rows_of(tmp_path / "tour.csv") == [
        ["stop", "name", "x", "y", "total", "leg", "tour_total"],
        ["1", "A", "0", "0", "07", "3.0", "3.0"],
        ["2", "B", "3", "0", "b", "4.0", "7.0"],
        ["3", "C", "3", "-4", "", "3.0", "10.0"],
        ["4", "'=1+1", "0", "-4", "'@c", "4.0", "14.0"],
    ]


@pytest.mark.parametrize("kind", ["globe", "plane"])
def test_csv_reads_back_as_the_same_problem(kind, tmp_path):
    tour = shortest_tour(make(kind, 9, 0))
    tour.save(tmp_path / "tour.csv")
    assert shortest_tour(read_places(tmp_path / "tour.csv")).value == tour.value


@pytest.mark.parametrize(("kind", "n"), [("whole matrix", 9), ("town", 1), ("town", 25_000)])
def test_json_is_the_answer(kind, n, tmp_path):
    tour = shortest_tour(make(kind, n, 0), open=n == 1, time_limit=0)
    tour.save(tmp_path / "tour.json")
    assert (tmp_path / "tour.json").read_text() == f"{json.dumps(tour.to_dict())}\n"


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["line", "poles and date line", "town", "tied matrix", "GEO"])
@pytest.mark.parametrize("n", [1, 2, 12])
def test_the_picture_shows_the_start(kind, n, tmp_path):
    shortest_tour(make(kind, n, 0)).save(tmp_path / "tour.png")
    pixels = imread(tmp_path / "tour.png")
    assert ((pixels[..., 0] > 0.7) & (pixels[..., 1] < 0.3)).sum() > 20


def test_names_stay_text_in_svg(tmp_path):
    names = ["<script>&", r"$\frac{$", "東京", "a\x01b"]
    shortest_tour(Places.from_xy([(0, 0), (0, 1), (1, 1), (1, 0)], names=names)).save(
        tmp_path / "t.svg"
    )
    texts = {element.text for element in ElementTree.parse(tmp_path / "t.svg").iter()}
    assert {*names[:3], "a b"} <= texts


def test_an_open_trip_has_no_leg_from_its_end(saved):
    tour = in_order(Places.from_matrix([[0, 1, 9], [7, 0, 0], [None, 8, 0]]), closed=False)
    assert saved(tour, "csv").split() == ["stop,name,leg,total", "1,1,1,1", "2,2,0,1", "3,3,,1"]


def test_tsplib_tour(saved):
    tour = shortest_tour(Places.from_matrix(np.abs(np.subtract.outer(*[[0, 3, 1, 2]] * 2)) ** 2))
    assert saved(tour, "tour").splitlines() == [
        *("NAME : tour.tour", "COMMENT : Length = 10 (optimal)", "TYPE : TOUR", "DIMENSION : 4"),
        *("TOUR_SECTION", "1", "3", "2", "4", "-1", "EOF"),
    ]
    assert "open" in saved(replace(tour, closed=False), "tour").splitlines()[1]


def test_points_keep_every_column(file, saved):
    tour = in_order(read_places(file("name,lat,lon,,zip,zip\nA,0,0,a,01,2\nB,0,1,b,03,4\n")), False)
    first, last, line = (f["properties"] for f in json.loads(saved(tour, "geojson"))["features"])
    degree = pytest.approx(111.19508)
    assert first == {
        **{"stop": 1, "name": "A", "lat": "0", "lon": "0", "column_4": "a"},
        **{"zip": "01", "zip_": "2", "leg": degree, "total": degree},
    }
    assert (last["stop"], last["leg"], last["total"]) == (2, None, degree)
    assert (line["length"], line["unit"], line["status"]) == (degree, "km", "optimal")
    data = ElementTree.fromstring(saved(tour, "kml")).findall(".//{*}Data[@name='zip']/{*}value")
    assert [value.text for value in data] == ["01", "03"]


def test_waypoints_sort_in_visiting_order(saved):
    tour = shortest_tour(make("globe", 10, 0))
    names = [waypoint.name for waypoint in gpxpy.parse(saved(tour, "gpx")).waypoints]
    assert names == sorted(names)
    assert names[1] == f"02 place {tour.order[1] + 1}"


def test_names_stay_text_in_xml(saved):
    tour = in_order(Places.from_latlon([(0, 0), (0, 1), (1, 1)], names=NAMES))
    for extension in ("gpx", "kml"):
        names = ElementTree.fromstring(saved(tour, extension)).iterfind(".//{*}name")
        assert {name.text for name in names} == {f"1 {NAMES[0]}", "2 ]]>   ", "3 東京", "Tour"}
    assert json.loads(saved(tour, "geojson"))["features"][1]["properties"]["name"] == NAMES[1]


def test_a_line_is_cut_at_the_date_line(geography):
    points, parts = geography(in_order(Places.from_latlon([(0, 179.75), (0.4, 180.25)])))
    assert points == [[179.75, 0], [-179.75, 0.4]]
    assert parts == [
        [[179.75, 0], [180, 0.2]],
        [[-180, 0.2], [-179.75, 0.4], [-180, 0.2]],
        [[180, 0.2], [179.75, 0]],
    ]


@pytest.mark.parametrize(
    ("lons", "expected"),
    [
        ([179, -180, 179], [[179, 180, 179]]),
        ([180, -179], [[-180, -179]]),
        ([179, 180, -179], [[179, 180], [-180, -179]]),
        ([180, -180], [[180]]),
    ],
)
def test_touching_the_date_line_is_not_crossing_it(lons, expected):
    parts = cut_open(np.column_stack([lons, np.zeros(len(lons))]))
    assert [part[:, 0].tolist() for part in parts] == expected


def test_a_long_leg_follows_its_great_circle(geography):
    _, (line,) = geography(in_order(Places.from_latlon([(45, -45), (45, 45)]), closed=False))
    assert (line[0], line[-1]) == ([-45, 45], [45, 45])
    lon, lat = np.radians(line).T
    assert np.tan(lat) == pytest.approx(np.sqrt(2) * np.cos(lon))
    assert len(line) == 61


@pytest.mark.parametrize("kind", ["poles and date line", "globe", "GEO", "antipodes"])
@pytest.mark.parametrize("n", [1, 2, 9])
def test_the_line_is_as_long_as_the_tour(kind, n, geography):
    places = (
        Places.from_latlon([(10, 20), (-10, -160)]) if kind == "antipodes" else make(kind, n, 0)
    )
    points, parts = geography(tour := in_order(places))
    pieces = [Places.from_latlon(np.array(part)[:, ::-1]) for part in parts]
    length = sum(tour_length(one, np.arange(len(one)), closed=False) for one in pieces)
    assert length == pytest.approx(tour.value, rel=2e-3 if kind == "GEO" else 1e-4, abs=1e-6)
    assert len(points) == len(places)
    assert all(np.abs(np.diff(part, axis=0)[:, 0]).max() <= 180 for part in parts)


def test_a_map_is_cut_open_where_the_line_does_not_pass():
    line = np.column_stack([np.arange(0.0, 301), np.zeros(301)])
    assert best_centre(line[[0, 170, 300]], line) == 150


@pytest.mark.parametrize(("radius", "expected"), [(None, True), (3959, True), (3389.5, False)])
def test_miles_are_on_earth_and_mars_is_not(radius, expected):
    assert is_on_earth(data_of(Places.from_latlon([(0, 0)], radius=radius))) is expected


def test_every_format_follows_the_roads(geography, saved):
    tour = in_order(places_of(Metric.MATRIX, np.ones((3, 3)), roads=Grid()), False)
    points, (line,) = geography(tour)
    assert points == [[0, 0], [0.02, 0.01], [0.01, 0.03]]
    assert line == [[0, 0], [0.02, 0], [0.02, 0.01], [0.01, 0.01], [0.01, 0.03]]
    assert saved(tour, "csv").split()[::2] == [
        "stop,name,lat,lon,leg,total",
        "2,2,0.01,0.02,1.0,2.0",
    ]
    assert all(mark in saved(tour, "svg") for mark in (STREET, "3. place 3"))
    data = json.loads(saved(tour, "html").split('json">')[1].split("</script>")[0])
    assert (data["legs"]["counts"], data["streets"]["counts"]) == ([3, 3, 1], [2])


@pytest.mark.parametrize("missing", [np.inf, 1e30])
def test_a_one_way_ring_is_drawn_as_a_ring(missing):
    costs = np.where(np.roll(np.eye(12), 1, axis=1), 1, missing)
    np.fill_diagonal(costs, 0)
    points = estimated_points(costs, np.arange(11), np.arange(1, 12))
    sides = np.hypot(*(points - np.roll(points, 1, axis=0)).T)
    assert sides == pytest.approx(2 * np.sin(np.pi / 12) * np.hypot(*points.T))
    assert sides.min() > 0.1


@pytest.mark.slow
@pytest.mark.parametrize("n", [1, 2])
def test_the_shortest_open_trips_have_every_format(n, tmp_path):
    tour = in_order(Places.from_latlon([(1, 2)] * n), closed=False)
    for extension in FORMATS:
        tour.save(tmp_path / f"tour{extension}")
    assert len(gpxpy.parse((tmp_path / "tour.gpx").read_text()).waypoints) == n


def test_a_picture_says_that_it_leaves_out_z(saved):
    assert "z is not shown" in saved(in_order(Places.from_xy(np.eye(3)), closed=False), "svg")


@pytest.mark.parametrize("name", ["tour.gpx", "tour.KML", "tour.geojson"])
def test_geography_needs_latitudes(name, tmp_path):
    places = Places.from_xy([(0, 0), (1, 1)])
    refuse_unwritable(data_of(places), "tour.html")
    for write in (
        lambda path: refuse_unwritable(data_of(places), path),
        shortest_tour(places).save,
    ):
        with pytest.raises(InputError, match="no latitudes and longitudes"):
            write(tmp_path / name)


def test_with_no_tour_only_json_is_written(tmp_path):
    tour = replace(in_order(make("globe", 3, 0)), order=None, value=None, bound=None)
    for extension in set(FORMATS) - {".json"}:
        with pytest.raises(InputError, match="there is no tour"):
            tour.save(tmp_path / f"tour{extension}")
    tour.save(tmp_path / "tour.json")
    assert [path.name for path in tmp_path.iterdir()] == ["tour.json"]


def test_a_failed_write_leaves_the_old_file_whole(file, tmp_path):
    old = file("old")

    def fills_the_disk():
        yield b"new"
        raise OSError(28, "No space left on device")

    with pytest.raises(InputError, match="No space"):
        write_whole(old, fills_the_disk())
    assert (old.read_text(), list(tmp_path.iterdir())) == ("old", [old])
