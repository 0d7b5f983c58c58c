"""Tables, matrices and the Travel format, as people really save them."""

from math import inf

import pytest

from icosian import InputError, Places, read_places, shortest_tour
from icosian.core.problem import data_of

CLEAN = "name,lat,lon\nSão Paulo,-23.55,-46.633\nBogotá,4.711,-74.07\nMalmö,55.6,13\n"
EXPECTED = Places.from_latlon(
    [(-23.55, -46.633), (4.711, -74.07), (55.6, 13)], names=["São Paulo", "Bogotá", "Malmö"]
)
SEMICOLONS = CLEAN.replace(",", ";")

SAVED = {
    "clean": CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows": CLEAN.encode("cp1252"),
    "semicolons": SEMICOLONS,
    "decimal commas": SEMICOLONS.replace(".", ","),
    "pipes": CLEAN.replace(",", "|"),
    "quoted": '"' + CLEAN.strip().replace(",", '", "').replace("\n", '"\n"') + '"',
    "padded": CLEAN.replace(",", " , "),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "empty rows": "\n,,\n" + CLEAN.replace("\n", "\n\n,,\n"),
    "title": "Trip, spring 2020\n\n" + CLEAN,
    "Excel hint": "sep=;\n" + SEMICOLONS,
    "headings": CLEAN.replace("name,lat,lon", "City,LATITUDE (°N),Longitude_deg"),
    "pasted": CLEAN.replace(",4.711", ",\u200b4.711\xa0").replace(",13", ",\ufeff13°"),
    "typeset minus": CLEAN.replace("-", "\u2212"),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_table_reads_alike_however_it_was_saved(file, way):
    assert read_places(file(SAVED[way])) == EXPECTED


def test_columns_are_found_in_any_order_or_chosen(file):
    path = file("y,note,lng,x,lat,id\n1,far,2,3,4,007\n")
    assert read_places(path) == Places.from_latlon([(4, 2)], names=["far"])
    assert read_places(path, x="x", name="ID") == Places.from_xy([(3, 1)], names=["007"])
    assert read_places(file("x y\n 1  2\n3 4\n")) == Places.from_xy([(1, 2), (3, 4)])


@pytest.mark.parametrize(
    "text", ['x,y\n"1,234.5",1\n"2,000",2', "x;y\n1.234,5;1\n2.000;2", "x;y\n1 234,5;1\n2\xa0000;2"]
)
def test_thousands_marks(file, text):
    assert read_places(file(text)) == Places.from_xy([(1234.5, 1), (2000, 2)])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "it is empty"),
        (bytes(range(256)) * 4, "not a text file"),
        ("lat,lon\n", "no places"),
        ("a,1,2\nname,x,y\nb,5,6\n", "line 1: this place stands above the header"),
        ("name,x,y\na,1,2\nb,5,6\nTotal,6,8\n", "line 4: .*totals"),
        ("x,y\n1,2\n3,4\0\n", "NUL byte|not a text file"),
        ("name,x,y,h\na,1,2,3\n4,5,6\n", "line 3: .*is a cell missing"),
        ("name,x,y,note\na,1,2,\nb,1,3,\nDock 4, 12,30,40,\n", "line 4: it has 5 cells"),
        ('x,y,note\n1,2,shop\n3,4,"\n5,6,"\n7,8,x\n', "line 3: .*quotation mark"),
        ('x,y,note\n1,2,shop\n3,4,"big\n', "line 3: .*quotation mark"),
        ("x;y\n1.200;3.400\n950;12.000\n", "line 2: .*decimals or thousands"),
        ("lat;lon\n52,5;13\n48.137;11\n", "line 3: .*other decimal mark"),
        ("lat_deg,lat_min,lon_deg,lon_min\n52,30,13,24\n", "part of a coordinate"),
        ("lat,NS,lon,EW\n33.9,S,151.2,E\n", "part of a coordinate"),
        ("lat,Longitude (W)\n33,120\n", "not in degrees north or east"),
        ("x (km),y (m)\n1,2\n", "different units"),
        ("a,b\n1,2\n", "found 'a', 'b'"),
        ("lat,latitude,lon\n1,2,3\n", "choose with `lat`"),
        ("lat,lon\n1,2\n\n700,3\n", "line 4: the latitude 700"),
        ("lat,lon\n-122,37\n-73,40\n", "line 2: .*swapped"),
        ("x,y\n1,2\n3,\n", "line 3: the 'y' cell is empty"),
        ("x,y\n1,2\n3\n", "line 3: the 'y' cell is empty"),
        ("x,y\n1,2\n3,four\n", "line 3: .*'four', which is not a number"),
        ("x,y\n1,2\n3,1_0\n", "line 3: .*not a number"),
        ("x,y\n1,2\nNaN,3\n", "line 3: .*not a finite number"),
        ("x,y\n1,2\n1,5,2,5\n", "line 3: it has 4 cells"),
        ("x;y\n1,234;2\n5;6\n", "line 2: .*decimals or thousands"),
        ("x;y\n1,5;2\n5.5;6\n", "line 3: .*other decimal mark"),
        ('x,y,name\n1,2,"a\n3,4,b\n5,6,c\n', "line 2: .*quotation mark"),
        ("100\n1 2\n3\n", "line 3: expected a latitude and a longitude"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_bad_file_names_its_line_and_cause(file, text, message):
    with pytest.raises(InputError, match=f"places.csv.*({message})"):
        read_places(file(text))


def test_long_notes_and_addresses_of_several_lines(file):
    note = "Flat 2, 14 High St\n" + "Ring twice; ask inside, then wait. " * 20
    text = "Dimension: mm\nname,stop_lat,stop_lon\n" + f'"{note}",51.5,-0.1\n' * 40
    assert read_places(file(text)) == Places.from_latlon(
        [(51.5, -0.1)] * 40, names=[note.strip()] * 40
    )


def test_a_wide_matrix_with_spaces_in_its_names(file):
    names = [f"The primary school on the hill number {n}" for n in range(200)]
    costs = [[abs(a - b) for b in range(200)] for a in range(200)]
    rows = [["", *names], *([name, *map(str, row)] for name, row in zip(names, costs, strict=True))]
    text = "\n".join(map(",".join, rows))
    assert read_places(file(text), matrix=True) == Places.from_matrix(costs, names=names)


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv: cannot be read"):
        read_places(tmp_path / "absent.csv")


def test_the_travel_format_reads_at_any_size(file):
    places = read_places(file("1000\n" + "".join(f"0 {30 * i - 180}\n" for i in range(12))))
    assert (places.unit, round(shortest_tour(places).value)) == (None, 6283)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("0,1,2.5\n1,0,3\n2.5,3,0\n", None),
        ("0   1 2.5\n1   0   3\n2.5 3   0\n", None),
        (";1;2,5\n1;;3\n2,5;3;\n", None),
        ("-,1,2.5\n1,-,3\n2.5,3,-\n", None),
        ("a,b,c\n0,1,2.5\n1,0,3\n2.5,3,0\n", "abc"),
        ("a,0,1,2.5\nb,1,0,3\nc,2.5,3,0\n", "abc"),
        ("Distances\n,a,b,c\na,0,1,2.5\nb,1,0,3\nc,2.5,3,0\n", "abc"),
        ("from,a,b,c\na,0,1,2.5\nb,1,0,3\nc,2.5,3,0\n", "abc"),
        (",0,1,2\n0,0,1,2.5\n1,1,0,3\n2,2.5,3,0\n", "012"),
        ("id,7,5,9\n7,0.0,1,2.5\n5,1,0.0,3\n9,2.5,3,0.0\n", "759"),
        ("  7 5 9\n7 0 1 2.5\n5 1 0 3\n9 2.5 3 0\n", "759"),
        (",7,5,9\n7,-,1,2.5\n5,1,-,3\n9,2.5,3,-\n", "759"),
        ("3\n0 1 2.5\n1 0 3\n2.5 3 0\n", None),
        (",A,B,C\na,0,1,2.5\nb,1,0,3\nc,2.5,3,0\n", "abc"),
        (",7,8,9\n7,0,1,2.5\n8,1,0,3\n9,2.5,3,0\n", "789"),
    ],
)
def test_matrices_with_and_without_names(file, text, names):
    expected = Places.from_matrix([[0, 1, 2.5], [1, 0, 3], [2.5, 3, 0]], names=names)
    assert read_places(file(text), matrix=True) == expected


@pytest.mark.parametrize("missing", ["", "inf", "INF", "∞", "-", "n/a"])
def test_one_way_costs_and_missing_links(file, missing):
    text = f",a,b,c\na,0,1,{missing}\nb,7,0,2\nc,3,{missing},0\n"
    expected = Places.from_matrix([[0, 1, inf], [7, 0, 2], [3, inf, 0]], names="abc")
    assert read_places(file(text), matrix=True) == expected


@pytest.mark.parametrize("text", ["0\n1,0\n2,3,0\n", "0,1,2\n,0,3\n,,0\n"])
def test_a_triangle_counts_both_ways_with_a_warning(file, text):
    places = read_places(file(text), matrix=True)
    assert places == Places.from_matrix([[0, 1, 2], [1, 0, 3], [2, 3, 0]])
    assert "both ways" in data_of(places).warnings[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0,1,2\n1,0\n2,3,0\n", "line 2: .*needs 3 costs"),
        ("0,1,2\n1,0,far\n2,3,0\n", "line 2: the cost in column 3 is 'far'"),
        ("0,1,2\n1,0,-3\n2,3,0\n", "line 2: .*is -3"),
        ("5\n6,7\n8,9,4\n", "needs 0 on its diagonal"),
        (",a,b\nb,0,1\na,1,0\n", "same order"),
        (",1,2,3\n1,,5,6\n2,5,,7\n3,6,7,\n", "numbers, or costs"),
        ("0,9007199254740993\n9007199254740993,0\n", "exactly"),
    ],
)
def test_a_bad_matrix_names_its_cause(file, text, message):
    with pytest.raises(InputError, match=message):
        read_places(file(text), matrix=True)
