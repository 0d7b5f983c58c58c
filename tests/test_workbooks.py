"""Every family that reads a table reads one from a workbook too."""

import json

import pytest
from support import workbook

TABLES = {
    "route": [("from", "to", "length"), ("a", "b", 1.5), ("b", 7, 2)],
    "boxes": [("x", "y", "label"), (0, 0, True), (1, 0.5, False), (2, 1, True)],
}


@pytest.mark.parametrize("command", TABLES)
def test_a_sheet_gives_the_answer_of_its_text(file, run, command):
    rows = TABLES[command]
    text = file("\n".join(",".join(map(str, row)) for row in rows))
    book = file(workbook(Notes=[["hello"]], Data=rows), "book.xlsx")
    assert "not 'Data': see --sheet" in run(command, book).stderr
    assert run(command, book, "--sheet", "data", "--out", "answer.json").returncode == 0
    assert run("check", book, "answer.json", "--strict").returncode == 0
    answer = json.loads((book.parent / "answer.json").read_text())
    assert answer["input"] == json.loads(run(command, text, "--json").stdout)["input"]
