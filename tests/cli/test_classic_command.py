from itertools import pairwise

import pytest

TEN_CITIES = "698/40 -82/-27 -59/-40 48/26 -12/-31 -37/-30 42/-36 -23/-26 71/-19 83/8 63"
EMPTY, UNITS = "." * 10, ".1.1.1...."
GRID = [EMPTY] * 3 + [UNITS, EMPTY, UNITS, ".......2..", UNITS, "........1.", EMPTY]


@pytest.mark.parametrize(
    ("problem", "text", "answer"),
    [
        ("domino", "2/1 1/2 2", "No solution"),
        ("travel", "1000/0 0/0 1", "35"),
        ("travel", TEN_CITIES, "4505"),
        ("hexagons", "546132/135426/412653/451362/152346/536124/123456", "7"),
        ("hexagons", "123654/123654/513624/654123/625314/541236/324615", "1 2 4 6"),
        ("hexagons", "/".join(["123456"] * 7), ""),
        ("topcraft", "/".join(GRID), "2"),
    ],
)
def test_prints_only_the_answer(run, problem, text, answer):
    result = run("classic", problem, stdin=text.replace("/", "\n"))
    assert (result.returncode, result.stdout, result.stderr) == (0, answer + "\n", "")


def test_flags_and_usage_errors(run, file):
    path = file("1000\n0\xa00\n0 1\n".encode("cp1252"))
    assert run("classic", "travel", path, "--encoding", "cp1252").stdout == "35\n"
    assert run("classic", "travel", path).stdout == "35\n"
    assert "--encoding" in run("classic", "travel", path, "--encoding", "utf-8").stderr
    assert (
        run("classic", "chess").returncode == run("classic", "travel", path, path).returncode == 2
    )


@pytest.mark.parametrize("encoding", ["ascii", "utf-8-sig", "utf-16"])
def test_domino_prints_a_chain(run, file, encoding):
    pieces = ["12", "24", "24", "64", "21"]
    text = "5\r\n" + "".join(f" {a}\t{b}\r\n" for a, b in pieces) + "\r\n"
    steps = [
        s.split() for s in run("classic", "domino", file(text.encode(encoding))).stdout.splitlines()
    ]
    laid = [pieces[int(index) - 1][:: int(sign + "1")] for index, sign in steps]
    assert sorted(index for index, _ in steps) == list("12345")
    assert all(a[1] == b[0] for a, b in pairwise(laid))


@pytest.mark.parametrize(
    ("problem", "text", "message"),
    [
        ("domino", "", "it is empty"),
        ("domino", "3/1 2", "line 1: 3 pieces are announced, but 1 follow"),
        ("domino", "2/1 2//1 9", "line 4: a piece is two numbers from 0 to 6"),
        ("travel", "10/0 x", "line 2: expected a latitude and a longitude"),
        ("travel", "10/0 0/nan 0", "line 3: a city is a latitude"),
        ("travel", "10" + "/0 0" * 11, "icosian tour"),
        ("topcraft", "1./.x", "line 2: a row is"),
    ],
)
def test_bad_input_exits_2_with_one_line(run, problem, text, message):
    result = run("classic", problem, stdin=text.replace("/", "\n"))
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr
