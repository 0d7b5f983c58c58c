"""Degrees as people type them, tables with no header, and columns that are chosen by flag."""

import numpy as np
import pytest

from icosian import InputError, Places, read_places, shortest_tour
from icosian.core.problem import data_of

SYDNEY = (-(33 + 52 / 60 + 12 / 3600), 151 + 12 / 60 + 36 / 3600)  # -33.87, 151.21
CITIES = [(48.8566, 2.3522), (45.7640, 4.8357), (43.2965, 5.3698)]
NAMES = ["Paris", "Lyon", "Marseille"]


def quoted(*cells):
    return ",".join('"' + cell.replace('"', '""') + '"' for cell in cells)


@pytest.mark.parametrize(
    ("lat", "lon"),
    [
        ("33.87 S", "151.21 E"),
        ("S33.87°", "e151.21°"),
        ("33°52'12\"S", "151°12'36\"E"),
        ("33º 52\u2032 12\u2033 South", "151º 12\u2019 36\u201d East"),
        ("-33:52:12.0", "151:12:36.0"),
        ("S 33 52.2", "E 151 12.6"),
        ("33-52-12S", "151-12-36E"),
        ("33 deg 52' 12'' S", "151 deg 12' 36'' E"),
    ],
)
def test_degrees_in_two_cells_or_in_one(file, lat, lon):
    for text in (
        f"lat,lon\n{quoted(lat, lon)}",
        f"position\n{quoted(f'{lat}, {lon}')}",
        f"name,Coordinates\n{quoted('a', f'{lat}; {lon}')}",
    ):
        np.testing.assert_allclose(data_of(read_places(file(text))).array, [SYDNEY])


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("lat lon", "-33.87 151.21"),
        ("lon/lat", "(151.21, -33.87)"),
        ("geometry", "POINT (151.21 -33.87)"),
        ("location", "151°12'36\"E 33°52'12\"S"),
    ],
)
def test_the_order_in_one_cell_follows_its_marks_or_its_heading(file, heading, cell):
    places = read_places(file(f"name,{heading}\n{quoted('a', cell)}"))
    np.testing.assert_allclose(data_of(places).array, [SYDNEY])
    assert not data_of(places).warnings


def test_minutes_just_south_of_the_equator_keep_their_sign(file):
    assert read_places(file("lat,lon\n-0°30',0°15'W")) == Places.from_latlon([(-0.5, -0.25)])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("48°61'N,2°E", "below 60"),
        ("-48°N,2°E", "contradicts"),
        ("2°E,48°N", "E marks a longitude"),
        ("2020-05-17,3", "not a number"),
    ],
)
def test_a_bad_angle_is_refused(file, row, message):
    with pytest.raises(InputError, match=f"line 3: .*{message}"):
        read_places(file(f"lat,lon\n1°N,1°E\n{row}\n"))


@pytest.mark.parametrize(
    "row", ["{name},{lat},{lon}", "{lat}\t{lon}\t{name}", "{i};{name};{lon}°E;{lat}°N"]
)
def test_named_places_need_no_header(file, row):
    rows = [
        row.format(i=i + 1, name=NAMES[i], lat=lat, lon=lon) for i, (lat, lon) in enumerate(CITIES)
    ]
    assert read_places(file("\n".join(rows))) == Places.from_latlon(CITIES, names=NAMES)


def test_a_guess_is_told_with_the_flags_that_undo_it(file, run):
    path = file("".join(f"{lat:.4f},{lon:.4f}\n" for lat, lon in CITIES))
    assert read_places(path) == Places.from_latlon(CITIES)
    result = run("tour", path)
    assert "column 1 as latitude" in result.stdout
    assert "--lat 2 --lon 1 or --x 1 --y 2" in result.stderr
    assert read_places(path, lat=2, lon=1) == Places.from_latlon(np.fliplr(CITIES))
    assert read_places(path, x=1, y=2) == Places.from_xy(CITIES)


def test_longitude_is_first_if_only_that_fits(file):
    places = read_places(file("a,-122.4,37.8\nb,-118.2,34.1\n"))
    assert places == Places.from_latlon([(37.8, -122.4), (34.1, -118.2)], names="ab")


def test_whole_numbers_with_no_header_are_x_and_y(file):
    assert read_places(file("1,2\n3,4\n5,9\n")) == Places.from_xy([(1, 2), (3, 4), (5, 9)])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0.5,1.5\n20.5,3.5\n7.5,60.5\n", "could be degrees in either order, or x and y"),
        ("0,1,2\n1,0,3\n2,3,0\n", "use `matrix=True`"),
        ("5,1,2\n7,3,4\n2,8,9\n4,4,4\n", "no header names"),
        ("a,48.85,2.35\nb,45.76,4.83\nc,43.29,\n", "line 3: .*empty"),
    ],
)
def test_an_unsafe_guess_is_refused(file, text, message):
    with pytest.raises(InputError, match=message):
        read_places(file(text))


def test_z_counts_unless_x_and_y_are_chosen(file):
    path = file("x,y,z\n0,0,0\n2,3,6\n")
    assert shortest_tour(read_places(path)).value == 14
    assert read_places(path, x="x", y="y") == Places.from_xy([(0, 0), (2, 3)])


def test_a_radius_is_only_for_degrees(file):
    tour = shortest_tour(read_places(file("lat,lon\n0,0\n0,90\n"), radius=1737.4))
    assert (tour.value, tour.unit) == (pytest.approx(1737.4 * np.pi), "km")
    with pytest.raises(InputError, match="`radius` is only"):
        read_places(file("x,y\n0,0\n0,90\n"), radius=1737.4)
