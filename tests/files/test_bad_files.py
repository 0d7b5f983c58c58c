"""Bad input is refused soon, with its file, line and cause."""

import bz2
import gzip
import io
import json
import time
import tracemalloc
from functools import partial
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import pytest
from samples import SAMPLES, classic, read_matrix
from support import ROOT

from icosian import (
    CheckError,
    InputError,
    Places,
    check,
    read_network,
    read_places,
    read_puzzle,
    read_scene,
)
from icosian.core.problem import data_of
from icosian.files.json import read_answer

STORED = ROOT / "tests" / "stored" / "format-1"
TSPLIB, TILES = SAMPLES["tsplib"][1], "1 2 3 4\n" * 8
LONG = 100_000  # Work that grows with the square of this takes minutes.
SECONDS = 10


def archive(name, content, method=ZIP_DEFLATED):
    with ZipFile(buffer := io.BytesIO(), "w", method) as packed:
        packed.writestr(name, content)
    return buffer.getvalue()


def refusal(read, path):
    start = time.process_time()
    with pytest.raises(InputError) as raised:
        read(path)
    assert time.process_time() - start < SECONDS
    assert raised.value.file == str(path)
    return raised.value


ANY_READER = {
    "empty": (b"", "it is empty"),
    "blank": (b"\xef\xbb\xbf \r\n", "it is empty"),
    "binary": (bytes(range(256)) * 9, "text"),
    "cut short": (gzip.compress(b"1,2\n" * 99)[:-9], "cannot be unpacked"),
    "8 GB in gzip": (gzip.compress(bytes(2**23)) * 1000, "larger than the limit"),
    "8 GB in bzip2": (bz2.compress(bytes(2**23)) * 1000, "larger than the limit"),
}


@pytest.mark.parametrize("case", ANY_READER)
@pytest.mark.parametrize(
    "read",
    [read_places, read_network, read_puzzle, read_scene, read_answer, partial(classic, "domino")],
)
def test_what_no_reader_takes(file, read, case):
    content, cause = ANY_READER[case]
    assert cause in refusal(read, file(content)).cause


REPEATED = (
    '<table:table-row table:number-rows-repeated="900000">'
    '<table:table-cell table:number-columns-repeated="90" office:value="1"/>'
)
ONE_READER = {
    "NaN": (read_places, "x,y\n1,2\nNaN,3\n", 3, "not a finite number"),
    "negative": (read_network, "from,to,length\na,b,-1\n", 2, "negative"),
    "ragged": (read_scene, "x,y,label\n1,2,yes\n1,2,no,4\n", 3, "has 4 cells"),
    "many nodes": (read_places, TSPLIB.replace(": 3", f": {10**12}"), 2, "limit"),
    "many pieces": (read_network, f"{10**12}\n1 2\n", 1, "announced"),
    "a huge board": (read_puzzle, f"board: 1000000x1000000\n{TILES}", None, "1,024 cells"),
    "deep JSON": (read_places, "[" * LONG, None, "nested too deeply"),
    "fairly deep JSON": (read_network, "[" * 101 + "]" * 101, None, "nested too deeply"),
    "deep XML": (read_places, "<kml>\n" + "<a>" * LONG, 2, "nested too deeply"),
    "a place twice": (read_places, '{"a": [1, 2], "a": [3, 4]}', None, "key 'a' twice"),
    "two values": (read_answer, '{"value": 1, "value": 9}', None, "key 'value' twice"),
    "half a character": (read_places, r'[{"x": 1, "y": 2, "name": "\ud800"}]', None, "half a"),
    "a wide row": (read_network, "a," * LONG, 1, "limit of 20,000"),
    "wide and long": (read_places, "x,y" + "," * 19_000 + "\n1,2" * 6000, None, "cells"),
    "a long heading": (read_network, "(" * LONG + ",b,c,d\n1,2,3,4\n", 1, "no header"),
    "a long number": (read_matrix, f"0,{'9' * LONG}x\n1,0\n", 1, "costs"),
    "many spaces": (read_network, f"a{' ' * LONG}b c d\n", 1, "no header"),
    "many blank lines": (read_places, "a" + "\n" * LONG, 1, "no header"),
    "a long tile": (read_puzzle, "." * LONG + "x", 1, "longer than the limit"),
    "a stray mark": (read_puzzle, "mask: ####\n" * 9 + f"mask: #x\n{TILES}", 10, "not 'x'"),
    "a title": (read_puzzle, f"My very own puzzle\n{TILES}", 1, "if this is a title"),
    "a high tile": (read_puzzle, f"1 2 3 4\ntop right bottom left\n{TILES}", 1, "above the header"),
    "a KMZ bomb": (read_places, archive("a.kml", bytes(2**24)), None, "larger than the limit"),
    "an odd method": (read_places, archive("a.kml", "<kml/>", ZIP_BZIP2), None, "method"),
    "repeated cells": (read_scene, archive("content.xml", REPEATED), None, "row 900,000"),
    "a lost cell": (partial(classic, "topcraft"), "1,2\n1,,2\n", 2, "a cell is empty"),
    "6,371": (partial(classic, "travel"), "6,371\n0 0\n0 1\n", 1, "decimals or thousands"),
}


@pytest.mark.parametrize("case", ONE_READER)
def test_the_line_and_the_cause_are_named(file, case):
    read, content, line, cause = ONE_READER[case]
    error = refusal(read, file(content))
    assert cause in error.cause
    assert error.line == line


def test_too_many_lines_are_not_split(file, monkeypatch):
    monkeypatch.setattr("icosian.files.text.MOST_LINES", 3)
    for read, text in map(SAMPLES.get, ("places", "tsplib", "grid")):
        assert "lines are more than the limit" in refusal(read, file(text)).cause


def test_a_vast_number_on_the_diagonal_is_ignored(file):
    vast = read_places(file(TSPLIB.replace("\n0\n", "\n1e308\n")))
    assert data_of(vast).digest == data_of(read_places(file(TSPLIB))).digest


def check_proof(proof):
    places = read_places(STORED / "proved-sphere.txt")
    return check(places, STORED / "proved-sphere.json", proof=proof)


def packed_lines(*lines):
    return gzip.compress("\n".join(map(json.dumps, lines)).encode())


@pytest.mark.slow
def test_a_proof_that_unpacks_to_gigabytes(file):
    proof = (STORED / "proved-sphere.proof").read_bytes() + ANY_READER["8 GB in gzip"][0]
    assert "larger than the limit" in refusal(check_proof, file(proof)).cause


def test_deep_branching_takes_little_memory(file):
    head = json.loads(gzip.decompress((STORED / "proved-sphere.proof").read_bytes()).split()[0])
    edges = [[a, b] for b in range(len(head["order"])) for a in range(b)]
    proof = file(packed_lines(head, *({"step": "branch", "edge": edge} for edge in edges * 5)))
    check_proof(STORED / "proved-sphere.proof")  # so that imports do not count
    tracemalloc.start()
    with pytest.raises(CheckError, match="ends before every case is covered"):
        check_proof(proof)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000_000


def test_a_bound_beyond_any_float(file):
    places = Places.from_matrix([[0.5 if a + b == 1 else None for a in range(4)] for b in range(4)])
    known = {"format": 1, "problem": "tour", "input": data_of(places).digest}
    head = known | {"order": [0, 1, 2, 3], "scale": 2.0**-1000, "margin": 0.5, "bound": 2**59}
    step = {"step": "bound", "sites": [0, 0, 0, 2**58], "cuts": [], "weights": []}
    report = check(places, known | {"status": "infeasible"}, proof=file(packed_lines(head, step)))
    assert "infeasible" in report.verified
