import math
import pickle
import sys

import numpy as np
import pandas as pd
import pytest

from icosian import InputError, Places, shortest_tour
from icosian.core.problem import data_of

xy, latlon, matrix = Places.from_xy, Places.from_latlon, Places.from_matrix


def test_lists_arrays_columns_and_frames_are_alike():
    rows = [(48.9, 2.4), (51.5, -0.1), (40.4, -3.7)]
    array = np.array(rows)
    frame = pd.DataFrame({"Longitude": array[:, 1], "size": 1, "Latitude": array[:, 0]})
    same = [latlon(array), latlon(*array.T), latlon(frame), latlon(pd.DataFrame(rows))]
    assert {latlon(rows), *same, latlon(np.asfortranarray(array))} == {latlon(rows)}
    assert latlon(frame.assign(name=list("abc"))).names == ("a", "b", "c")
    assert latlon(rows) not in (xy(rows), latlon(rows, radius=1), latlon(rows[::-1]))


def test_a_frame_of_costs_is_read_by_its_labels():
    costs = [[0, 1, 2], [1, 0, 3], [2, 3, 0]]
    frame = pd.DataFrame(costs, index=list("abc"), columns=list("abc"))
    assert matrix(frame[list("cab")]) == matrix(costs, names="abc")


def test_places_copy_their_input_and_cannot_change():
    costs = np.array([[math.inf, 1], [1, 9]])
    places = matrix(costs)
    assert costs.tolist() == [[math.inf, 1], [1, 9]]
    costs[:] = 5
    assert shortest_tour(places).value == 2
    copy = pickle.loads(pickle.dumps(places, protocol=4))
    assert copy == places
    assert not data_of(copy).array.flags.writeable
    with pytest.raises(AttributeError):
        places.names = ("a", "b")


def test_rounding_noise_does_not_make_a_matrix_asymmetric():
    assert matrix([[0, 0.1 + 0.2], [0.3, 0]]) == matrix([[0, 0.3], [0.3, 0]])
    assert not data_of(matrix([[0, 10**12], [10**12 + 1, 0]])).is_symmetric


def test_none_nan_and_inf_are_the_same_missing_link():
    one, *others = (matrix([[0, gap], [1, 0]]) for gap in (math.inf, None, math.nan))
    assert others == [one, one]
    assert one != matrix([[0, 0], [1, 0]])


def test_the_diagonal_may_hold_anything():
    assert matrix([[sys.maxsize, 1], [1, None]]) == matrix([[0, 1], [1, 0]])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: xy([]), "no places"),
        (lambda: xy([(1, 2), (3,)]), "rows of one length"),
        (lambda: xy([(1, 2, 3, 4)]), "two or three coordinates"),
        (lambda: latlon([(1, 2, 3)]), "two coordinates"),
        (lambda: xy([(1, 2)], z=[3]), "needs `x` and `y`"),
        (lambda: xy([1, 2], [3]), "columns of one length"),
        (lambda: xy([("a", "b")]), "real numbers"),
        (lambda: xy([(1j, 0)]), "complex"),
        (lambda: xy([(0, 0), (math.nan, 0)]), "row 1 .*nan"),
        (lambda: xy(np.ma.masked_equal([(0, 0), (1, 9)], 9)), "row 1 .*nan"),
        (lambda: xy([(0, 0), (1e200, 0)]), "limit"),
        (lambda: xy([(0, 0), (1e-200, 0)]), "smaller unit"),
        (lambda: xy([(0, 0)], names=["a", "b"]), "2 names"),
        (lambda: latlon([(0, 0), (700, 0)]), "row 1 .*latitude 700 is not between -90 and 90$"),
        (lambda: latlon([(-120, 40), (-80, 30)]), "swapped"),
        (lambda: latlon([(0, 400)]), "longitude"),
        (lambda: latlon([(0, 0)], radius=0), "radius"),
        (lambda: matrix(5), "no places"),
        (lambda: matrix([[0, 1, 2], [1, 0, 2]]), "square"),
        (lambda: matrix([[0, -1], [9, 0]], names="ab"), "from 'a' to 'b' is -1"),
        (lambda: matrix([[0, -1], [-1, 0]]), "from 0 to"),
        (lambda: matrix([[0, -math.inf], [1, 0]]), "from 0 to"),
        (lambda: matrix([[0, 2**53 + 1], [2**53 + 1, 0]]), "exactly"),
        (lambda: matrix(np.array([[0, 2**53], [2**53 + 1, 0]])), "exactly"),
        (lambda: matrix([[0, 2.0**53, 2**53 + 1], [np.inf, 0, 1], [1, 1, 0]]), "exactly"),
        (lambda: shortest_tour([(0, 0), (1, 1)]), "Places.from_latlon"),
    ],
)
def test_bad_input_names_its_cause(make, message):
    with pytest.raises(InputError, match=message):
        make()
