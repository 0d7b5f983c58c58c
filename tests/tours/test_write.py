import csv
import json
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.image import imread
from support import make

from icosian import InputError, Places, read_places, shortest_tour
from icosian.files.maps import central_longitude, great_circles
from icosian.files.output import write_whole
from icosian.tours.metrics import unit_vectors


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


def test_json_is_the_answer(tmp_path):
    tour = shortest_tour(make("whole matrix", 9, 0))
    tour.save(tmp_path / "tour.json")
    assert json.loads((tmp_path / "tour.json").read_text()) == tour.to_dict()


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


def test_a_leg_over_the_date_line_is_drawn_the_short_way():
    places = np.array([(0.0, 179), (1, -179)])
    line = great_circles(unit_vectors(places), central_longitude(places[:, 1]))
    assert np.ptp(line[:, 0]) == pytest.approx(2)
    assert np.isnan(great_circles(unit_vectors(places), 0)).any()


def test_a_failed_write_leaves_the_old_file_whole(file, tmp_path):
    old = file("old")

    def fills_the_disk():
        yield b"new"
        raise OSError(28, "No space left on device")

    with pytest.raises(InputError, match="No space"):
        write_whole(old, fills_the_disk())
    assert (old.read_text(), list(tmp_path.iterdir())) == ("old", [old])
