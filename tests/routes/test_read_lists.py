import gzip

import pytest

from icosian import InputError, Network, postman_route, read_network
from icosian.core.problem import data_of

TRIANGLE = Network.from_edges([("p", "Café", 1200.5), ("Café", "r", 4), ("r", "p", 5)])
ROWS = "p,Café,1200.5\nCafé,r,4\nr,p,5\n"
CLEAN = f"from,to,length\n{ROWS}"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        ROWS,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        gzip.compress(CLEAN.encode(), mtime=0),
        CLEAN.replace(",", ";").replace("1200.5", "1.200,5"),
        CLEAN.replace("1200.5", '"1,200.5"'),
        CLEAN.replace(",", "  "),
        CLEAN.replace("Café,r", " Cafe\u0301\u200b ,r"),
        f"Our paths,,\n\n{CLEAN},,\n",
        f"sep=,\n{ROWS}",
        f"3 3\n{ROWS.replace(',', ' ')}",
        "#paths\np Café 1200.5\n# more here\nCafé r 4\nr p 5\n",
        ",weight,target,source\n0,1200.5,Café,p\n1,4,r,Café\n2,5,p,r\n",
        *(
            f"{header}\n{ROWS}"
            for header in (
                "node1,node2,distance",
                "START_NODE,END_NODE,SEGMENT_LENGTH",
                "From,To,Length (km)",
                "u,v,cost",
                "city1,city2,miles",
            )
        ),
    ],
)
def test_spellings_of_one_list(file, content):
    network = read_network(file(content))
    assert network == TRIANGLE
    assert not postman_route(network).warnings


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("A,B\nC,D\n", "AB CD"),
        ("u,v\nv,w\n", "uv vw"),
        ("u,v\n1,2\n", "12"),
        ("A,B\n1,2\n", "12"),
        ("from,to\n1.0,2\n2.0,1\n", "12 21"),
        ("3\n1 2\n\nx 2\n7 7\n", "12 x2 77"),
    ],
)
def test_which_rows_are_edges(file, text, edges):
    assert read_network(file(text)).edges == tuple(map(tuple, edges.split()))


def test_a_vertex_may_be_called_as_a_column_is(file):
    assert read_network(file("source,target\nsource,a\n")).edges == (("source", "a"),)


@pytest.mark.parametrize(
    ("heading", "cells", "rule", "expected"),
    [
        ("oneway", ["Yes", "", "-1"], "oneway", [1, 0, -1]),
        ("One Way", ["TRUE", "false", "x"], "oneway", [1, 0, 1]),
        ("required", ["1", "", "1"], "required", [1, 0, 1]),
        ("required", ["no", "", ""], "required", [0, 1, 1]),
        ("optional", ["y", "", "n"], "required", [0, 1, 1]),
    ],
)
def test_switches(file, heading, cells, rule, expected):
    text = f"from,to,{heading}\n" + "".join(f"p,q,{cell}\n" for cell in cells)
    assert getattr(data_of(read_network(file(text))), rule).tolist() == expected


def test_chosen_columns_win(file):
    path = file("here,there,length,effort,name,note\np,q,1,7,x,Steep\xa0 Hill\n")
    network = read_network(path, source="there", target="here", length="Effort", name="note")
    assert (network.edges, network.lengths, network.names) == ((("q", "p"),), (7,), ("Steep Hill",))


@pytest.mark.parametrize(
    ("text", "length", "unit"),
    [
        ("lat1,lon1,lat2,lon2\n60,10,60,10.001\n", 55.5975, "m"),
        ("x1,y1,x2,y2\n0,0,3,4\n", 5, None),
        ("from_lon,from_lat,to_lon,to_lat\n1000,2000,1003,2004\n", 5, None),
    ],
)
def test_lengths_from_coordinates(file, text, length, unit):
    network = read_network(file(text))
    assert (network.lengths[0], network.unit) == (pytest.approx(length), unit)


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("from,to,length\nMill,Quay,1\nquay,Mill,1\n", "'Quay' and 'quay' look alike"),
        ("from,to,length\n01,2,1\n2,1,1\n", "'01' and '1' look alike"),
        ("from,to,length\n1,2,1\n2,3,1\n3,n/a,1\n", "'n/a' counts as a vertex"),
        ("here,there\np,q\nq,p\n", "line 1 counts as an edge; if it is a header"),
        ("3 2\n1 2\n2 3\n", "line 1 counts as an edge; remove it"),
        ("from,to,effort\np,q,3\n", "each edge counts 1; to use one, choose it with `length`"),
    ],
)
def test_doubts_are_told(file, text, warning):
    assert warning in " ".join(postman_route(read_network(file(text))).warnings)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("from,to,length\n", 1, "no edge below the header"),
        ("from,to,length\np,q,1\n\nq,r,-1\n", 4, "negative"),
        ("from,to,length\np,q,3 km\n", 2, "'3 km', which is not a number"),
        ("from,to,length\np,q,nan\n", 2, "not a number"),
        ('from,to,length\np,q,"1,500"\nq,r,20\n', 2, "decimals or thousands"),
        ("from,to,length\np,q,9007199254740993\n", 2, "held exactly"),
        ("from,to,length\np,q,3\nTotal,,3\n", 3, "two vertices; found 'Total'"),
        ("from,to\np,q\nfrom,to\nq,r\n", 3, "header is repeated"),
        ("p,q,1\nfrom,to,length\nq,r,2\n", 1, "above the header"),
        ("p,q,n/a\nq,r,2\n3,4,5\n", 1, "'n/a'"),
        ("p,q,\nq,r,2\n", 1, "'length' cell is empty"),
        ("from,to,oneway\np,q,no\nq,r,maybe\n", 3, "neither yes nor no"),
        ("from,to,required\np,q,1\nq,r,0\nr,p,\n", 4, "blank"),
        ("name,lat,lon\nA,1,2\nB,2,3\n", 1, "no header names from and to"),
        ("from,to,length,len\np,q,1,2\n", None, "choose with `length`"),
        ("3\n1 2\n2 3\n", 1, "3 pieces are announced, but 2 follow"),
        ("2\n1 2\n2 3 4\n", 3, "two labels"),
        ("# nothing\n", None, "only comments"),
        ("", None, "empty"),
    ],
)
def test_refusals(file, text, line, cause):
    path = file(text)
    with pytest.raises(InputError, match=cause) as caught:
        read_network(path)
    assert (caught.value.file, caught.value.line) == (str(path), line)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"length": "nope"}, "no single column is called 'nope'"),
        ({"source": "from"}, "both `source` and `target`"),
        ({"source": "x", "target": "y"}, "no header names 'x' and 'y'"),
        ({"mode": "fly"}, "walk, bike or drive"),
    ],
)
def test_bad_options(file, options, cause):
    with pytest.raises(InputError, match=cause):
        read_network(file(CLEAN), **options)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("seven_bridges", 39),
        ("sleeping_giant", pytest.approx(32.12)),
        ("campo_grande", 164_898_778),
        ("bremen", 4_120_407),
    ],
)
def test_known_values(data, name, value):
    route = postman_route(read_network(data / "networks" / f"{name}.csv"))
    assert (route.status, route.value) == ("optimal", value)


def test_sleeping_giant_without_its_optional_trails(data, file):
    rows = (data / "networks" / "sleeping_giant.csv").read_text().splitlines()
    path = file("\n".join(row for row in rows if not row.endswith(",0")))
    assert postman_route(read_network(path)).value == pytest.approx(33.25)
