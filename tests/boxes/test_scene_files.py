import csv
import io
import json
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from PIL import Image

from icosian import InputError, Scene, fewest_boxes, read_scene

MASK = np.array([[1, 1, 0, 0], [0, 1, 1, 1]], dtype=bool)
TEXT = "##..\n.###\n"
TABLE = "width,depth,label\n1.5,2,yes\n3,-4.25,no\n5,6,yes\n"


@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        TEXT.replace("\n", "  \r\n\r\n").encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        "# # . .\n. # # #",
        '{"##..",\n ".###"}',
        "1100\n0111\n",
        "1,1,0,0,\n0,1,1,1\n",
        "1122\n2111\n",
        "\n  ##..\n  .###\n \n",
        '{"##..",\n".###"}',
        "[[1 1 0 0]\n [0 1 1 1]]",
        "1, 1, 0, 0\n0,1,1,1\n",
        "1\t1\t0\t0\t\n0\t1\t1\t1\n",
        "\t##..\n\t.###\n",
    ],
)
def test_masks_as_people_save_them(file, content):
    assert read_scene(file(content)) == Scene.from_mask(MASK)
    assert read_scene(file(content), invert=True) == Scene.from_mask(~MASK)


def test_a_grid_has_free_cells(file):
    assert read_scene(file("1..\n.2.\n")) == Scene.from_grid([[1, 0, 0], [0, 2, 0]])


def test_a_grid_can_be_double_spaced(file):
    assert read_scene(file("#.\n\n.#\n\n##")) == Scene.from_mask([[1, 0], [0, 1], [1, 1]])


def test_dots_alone_are_a_mask_when_inverted(file):
    path = file("...\n...\n")
    assert [fewest_boxes(read_scene(path, invert=one)).value for one in (False, True)] == [0, 1]


def png(image):
    content = io.BytesIO()
    image.save(content, "PNG")
    return content.getvalue()


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA", "LA", "16 bits", "clear"])
def test_dark_opaque_pixels_are_wanted(file, mode):
    grey = np.where(MASK, 60, 200).astype(np.uint8)
    if mode == "16 bits":
        image = Image.fromarray(grey.astype(np.uint16) * 256)
    elif mode == "clear":
        image = Image.fromarray(np.dstack([0 * grey] * 3 + [255 - grey]))
    else:
        image = Image.fromarray(grey).convert(mode, dither=Image.Dither.NONE)
    assert read_scene(file(png(image))) == Scene.from_mask(MASK)


@pytest.mark.parametrize(
    ("pixels", "cause"),
    [
        (np.uint8(MASK), "every one is darker"),
        (np.uint16(MASK), "every one is darker"),
        (np.uint8(np.dstack([255 * MASK] * 4)), "none is darker"),
        (np.uint8(255 * MASK), None),
        (np.uint8(0 * MASK), None),
    ],
)
def test_a_picture_that_becomes_a_uniform_mask_gives_a_warning(file, pixels, cause):
    warnings = fewest_boxes(read_scene(file(png(Image.fromarray(pixels))))).warnings
    assert [cause in one for one in warnings] == [True] * bool(cause)


def test_columns_of_true_and_false_are_1_and_0(file):
    scene = read_scene(file("x,wet,label\n1,True,yes\n2,FALSE,yes\n"))
    assert scene.wanted.tolist() == [[1, 1], [2, 0]]


@pytest.mark.parametrize(
    "content",
    [
        TABLE.replace(",", "\t"),
        TABLE.replace(",", ";").replace(".", ","),
        TABLE.replace("yes", "TRUE").replace("no", "false"),
        TABLE.replace("yes", "1.0").replace("no", "0"),
        TABLE.replace("2,yes", "2\u200b, Yes "),
        "Measured in spring\n\n" + TABLE,
        ",name,width,depth,class\n0,a,1.5,2,yes\n1,b,3,-4.25,no\n2,c,5,6,yes\n",
    ],
)
def test_tables_as_people_save_them(file, content):
    scene = read_scene(file(content))
    assert scene.columns == ("width", "depth")
    assert (scene.wanted.tolist(), scene.forbidden.tolist()) == ([[1.5, 2], [5, 6]], [[3, -4.25]])


def test_columns_and_labels_can_be_chosen(file):
    scene = read_scene(file(TABLE), label="Width", want=3.0, columns=["depth"])
    assert scene.wanted.tolist() == [[-4.25]]
    assert len(read_scene(file(TABLE), want="no", invert=True).wanted) == 2


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("##.\n#.\n", 2, "2 cells, and the first row 3"),
        ("##.\n#1.\n", 2, "cell 2 is '1'"),
        ("#.#.#\n# # #\n", 2, "blank cell"),
        ("##  \n ## \n  ##\n", 2, "blank cell"),
        ("# #  \n  # #\n", 2, "blank cell"),
        ("# #   #\n# #   #\n", 1, "blank cell"),
        ('"## "\n" ##"\n', 2, "blank cell"),
        ("1,,,1\n,1,2,\n", 1, "cell is empty"),
        ("1;2;\n;1;2\n", 2, "cell is empty"),
        ("1\t\t1\n1\t2\n", 1, "cell is empty"),
        ("1\t2\t\n\t1\t2\n", 2, "cell is empty"),
        ("##\n##\n\n##\n", 3, "empty line"),
        ("##\n\n##\n", 2, "empty line"),
        ("x,y\n1,2\n", 1, "`label` names"),
        ("1.5,2.5,1\n3.5,4.5,0\n", 1, "needs a header"),
        ("x,label\n1,cat\n2,dog\n", None, "cat and dog.*`want`"),
        (TABLE + "7,,no\n", 5, "'depth' cell is empty"),
        (TABLE + "7,NA,no\n", 5, "not a number"),
        (TABLE + "7,inf,no\n", 5, "finite"),
        (TABLE + "7,8,\n", 5, "label is missing"),
        (TABLE + "9007199254740993,8,no\n", 5, "exactly"),
        ("name,label\nash,yes\n", None, "no column of numbers"),
        (png(Image.new("L", (40, 40)))[:45], None, "damaged"),
        (png(Image.new("1", (9000, 9000))), None, "limit"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_bad_files_name_the_line_and_the_cause(file, content, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read_scene(file(content))
    assert caught.value.line == line


def test_a_picture_shows_limits_in_full(tmp_path):
    table = {"t": 1_700_000_000 + np.arange(5), "ok": [0, 1, 1, 1, 0]}
    fewest_boxes(Scene.from_table(table, label="ok", want=1)).save(tmp_path / "a.svg")
    assert {"1700000001", "1700000003"} <= set(ET.parse(tmp_path / "a.svg").getroot().itertext())


def test_coordinates_too_large_for_axes_are_not_drawn(tmp_path):
    with pytest.raises(InputError, match="a picture needs coordinates"):
        fewest_boxes(Scene([(1.7e308, 0)], [(-1.7e308, 1)])).save(tmp_path / "a.png")
    fewest_boxes(Scene([(1e300, 0)], [(-1e300, 1)])).save(tmp_path / "a.png")
    fewest_boxes(Scene([1.7e308], [-1.7e308])).save(tmp_path / "a.png")


def test_geojson_puts_longitude_first_and_has_no_flat_polygons(tmp_path):
    wanted, forbidden = [(50, 1), (51, 2), (50, 8), (51, 8), (50, 20)], [(50, 5), (50, 10)]
    fewest_boxes(Scene(wanted, forbidden, columns=["Lat", "Lon"])).save(tmp_path / "a.geojson")
    features = json.loads((tmp_path / "a.geojson").read_text())["features"]
    assert [one["geometry"]["type"] for one in features] == ["Polygon", "LineString", "Point"]
    assert features[0]["bbox"] == [1, 50, 2, 51]


@pytest.mark.parametrize("more", [{}, {"y": [0, 1, 0]}, {"y": [0, 0, 0], "z": [1, 1, 1]}])
def test_headings_stay_text_in_a_table_and_a_picture(tmp_path, more):
    table = {"=<b>$\\x$": [0, 1, 2], **more, "$\\y$": [1, 0, 1]}
    cover = fewest_boxes(Scene.from_table(table, label="$\\y$", want=1))
    cover.save(tmp_path / "a.csv")
    cover.save(tmp_path / "a.svg")
    rows = list(csv.reader((tmp_path / "a.csv").read_text().splitlines()))
    assert len(rows) == cover.value + 1
    assert not [cell for row in rows for cell in row if cell.startswith("=")]
    assert "$\\y$ = 1" in "".join(ET.parse(tmp_path / "a.svg").getroot().itertext())
