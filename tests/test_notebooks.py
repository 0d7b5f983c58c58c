import io
from dataclasses import replace

import pytest
from IPython.core.formatters import DisplayFormatter
from PIL import Image
from support import ROOT

import icosian

EXAMPLES = ROOT / "examples"
PATH, PIECES = (icosian.Network.from_edges([(1, 2), edge]) for edge in [(2, 3), (3, 4)])


def tour():
    return icosian.shortest_tour(icosian.Places.from_xy([(0, 0), (0, 1), (1, 0)]))


def tiling():
    return icosian.solve_tiles(icosian.read_puzzle(EXAMPLES / "hexagons.txt"))


def cover(wanted, forbidden):
    return icosian.fewest_boxes(icosian.Scene(wanted, forbidden))


@pytest.mark.slow
@pytest.mark.parametrize(
    "solve",
    [tour, lambda: icosian.postman_route(PATH), tiling, lambda: cover([(0, 0)], [(1, 1)])],
    ids=["tour", "route", "tiles", "boxes"],
)
def test_a_notebook_shows_the_picture(solve):
    shown, _ = DisplayFormatter().format(answer := solve())
    assert type(answer).__name__ in shown["text/plain"]
    assert Image.open(io.BytesIO(shown["image/png"]), formats=["PNG"]).width > 500


def test_with_nothing_to_draw_a_notebook_shows_only_text():
    for answer in [
        replace(tour(), order=None),
        icosian.euler_trail(PIECES),
        replace(tiling(), placements=None),
        cover([(0, 0)], [(0, 0)]),
        cover([(0, 1e308)], [(1, 1)]),
    ]:
        assert answer._repr_png_() is None  # The formatter would only print an error.
        assert list(DisplayFormatter().format(answer)[0]) == ["text/plain"]
