import csv
import json

import pytest
from osm_maps import elements, write

import icosian
from icosian import InputError, read_places
from icosian.core.problem import data_of


def at(street, number, more=""):
    return f"addr:street={street} addr:housenumber={number} {more}"


TAGGED = {
    1: at("Wiesenstraße", 1, "addr:postcode=95463 addr:city=Bindlach"),
    2: at("Hauptstraße", "5a", "addr:postcode=95500 addr:city=Heinersreuth"),
    3: at("Hauptstraße", "5a", "addr:postcode=95463 addr:city=Bindlach"),
    4: at("High+Street", "1;3"),
    5: "addr:place=Mühlhof addr:housenumber=2",
    6: at("Quay", 7),
}
NODES = {node: (node, 0) for node in TAGGED} | {6: (10.5, 0.5)}
NODES |= {11: (10, 0), 12: (14, 0), 13: (14, 2), 14: (10, 2), 21: (20, 0), 22: (22, 0), 23: (22, 4)}
WAYS = {
    1: ((1, 2, 3, 4, 5), "highway=residential"),
    2: ((11, 12, 13, 14, 11), at("Quay", 7)),
    3: ((21, 22, 23, 21), ""),
}
TOWN = elements(NODES, WAYS, [("w3:outer", at("Quay", 9, "type=multipolygon"))], TAGGED)


def east(places):
    return (1000 * data_of(places).degrees[:, 1]).round(6).tolist()


@pytest.mark.parametrize("kind", ["xml", "pbf", "json"])
def test_addresses_as_people_write_them(tmp_path, file, kind):
    known = {
        "Wiesenstraße 1": 1,
        "WIESENSTR.1 Bindlach": 1,
        "Wiesen-Strasse 1, 95463 Bindlach, Germany": 1,
        "Hauptstr. 5a, 95500 Heinersreuth": 2,
        "Hauptstraße 5 A, Bindlach": 3,
        "1 High Street": 4,
        "Flat 2, 3 High St.": 4,
        "Muehlhof 2": 5,
        "7 Quay": 10.5,  # The node, which is inside its building.
        "Quay, 9": 21,
    }
    rows = "".join(f'"{address}",{row}.5,2.25\n' for row, address in enumerate(known))
    path = write(tmp_path, TOWN, kind)
    places = read_places(file(f"Address,kg,hours\n{rows}"), addresses_from=path)
    assert (east(places), places.names) == (list(known.values()), tuple(known))
    assert data_of(places).warnings == ()


@pytest.mark.parametrize(
    ("table", "address"),
    [
        ("No,Name,Straße,Nr,PLZ,Ort\n1,A,Hauptstr.,5a,95463,Bindlach\n2,B,Mühlhof,2,,\n", None),
        ("Street;Town\nHauptstr. 5a;Bindlach\nMühlhof 2;\n", None),
        ("Name,Address,Lat,Lon\nA,Hauptstr. 5a 95463,,\nB,Mühlhof 2,,\n", None),
        ("Address\nHauptstr. 5a, Bindlach\nMühlhof 2\n", None),
        ("Who,Where\nA,Hauptstr. 5a Bindlach\nB,Mühlhof 2\n", "where"),
        ("Who,Where\nA,Hauptstr. 5a Bindlach\nB,Mühlhof 2\n", 2),
        ("A,Hauptstr. 5a Bindlach\nB,Mühlhof 2\n", 2),
    ],
)
def test_columns(tmp_path, file, table, address):
    places = read_places(file(table), address=address, addresses_from=write(tmp_path, TOWN))
    assert east(places) == [3, 5]
    assert len(set(places.names)) == 2


def test_every_doubtful_address_is_named_and_none_is_guessed(tmp_path, file):
    faults = {
        "Hauptstraße 5a": "is at 2 places",
        "Hauptstraße 5": "which has 'Hauptstraße 5a'",
        "Wiesenstraße 1 b": "is not in the map",
        "Wisenstraße 1": "which has 'Wiesenstraße 1'",
        "Wiesenstraße 1, Berlin": "which has 'Wiesenstraße 1, 95463 Bindlach'",
        "Wiesenstraße 1, 95500": "is not in the map",
        "1 High Street North": "is not in the map",
        "Quay 7-9": "is not in the map",
        "": "has no address",
    }
    table = file("Name;Address\nA;Quay 7\n" + "".join(f"B;{address}\n" for address in faults))
    with pytest.raises(InputError, match="9 addresses have no single place") as raised:
        read_places(table, addresses_from=write(tmp_path, TOWN))
    told = str(raised.value).splitlines()[1:]
    for line, (fault, text) in enumerate(zip(faults.values(), told, strict=True), 3):
        assert f"line {line}" in text
        assert fault in text


@pytest.mark.parametrize("row", ["1 High Street;Oxford", "Wiesenstraße 1;Bad Bindlach"])
def test_a_town_that_the_map_cannot_confirm_is_warned_of(tmp_path, file, row):
    table = file(f"Address;Town\n{row}\n")
    [warning] = data_of(read_places(table, addresses_from=write(tmp_path, TOWN))).warnings
    assert f"no town or postcode to confirm '{row.replace(';', ', ')}' (line 2)" in warning


def test_a_table_with_coordinates_needs_no_map(file):
    table = file("Address,lat,lon\nQuay 7,1,2\n")
    places = read_places(table, address="Address", addresses_from="nowhere.osm")
    assert data_of(places).options == data_of(read_places(table)).options


def test_what_addresses_need(file, run):
    table = file("Name,Address\nA,Quay 7\n")
    with pytest.raises(InputError, match="name an OpenStreetMap file with `addresses_from`"):
        read_places(table)
    assert "--address needs --roads" in run("tour", table, "--address", "2").stderr
    with pytest.raises(InputError, match="only in an OpenStreetMap file"):
        read_places(table, addresses_from="examples/park.geojson")


def test_tour_check_and_batch(tmp_path, file, run):
    table, path = file("Who,To\nA,Wiesenstr. 1\nB,Mühlhof 2\n"), write(tmp_path, TOWN)
    result = run("tour", table, "--roads", path, "--address", "To", "--out", "tour.json")
    assert result.returncode == 0, result.stderr
    value = json.loads((tmp_path / "tour.json").read_text())["value"]
    assert value == pytest.approx(8 * 0.11119508)
    [line] = icosian.solve_files("tour", [table], roads=path, address="To", jobs=1)
    assert line["value"] == value
    assert run("check", table, "tour.json").returncode == 0
    moved = path.rename(tmp_path / "moved.osm")
    assert "with --roads" in run("check", table, "tour.json").stderr
    assert run("check", table, "tour.json", "--roads", moved).returncode == 0


@pytest.mark.slow
def test_real_addresses(data, file):
    path, meals = data / "streets" / "north-bayreuth.osm.gz", data / "fleet" / "meals.csv"
    with meals.open(encoding="utf-8") as opened:
        addresses = [row["Address"] for row in csv.DictReader(opened)]
    with pytest.raises(InputError, match="2 addresses have"):  # Both are on the map twice.
        read_places(file("\n".join(["Address", *addresses[:100]])), addresses_from=path)
    found = read_places(file("\n".join(["Address", *addresses[:50]])), addresses_from=path)
    assert data_of(found).degrees == pytest.approx(
        data_of(read_places(meals)).degrees[:50], abs=2e-4
    )
