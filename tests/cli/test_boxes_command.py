import json

import pytest
from support import ROOT

EXAMPLES = ROOT / "examples"


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("topcraft.txt", []),
        ("walls.txt", ["--disjoint", "--invert"]),
        (
            "frost.csv",
            ["--want=frost", "--column=wind", "--column=dusk temperature", "--column=cloud"],
        ),
    ],
)
def test_each_answer_is_written_drawn_and_checked(run, name, flags, tmp_path):
    outs = [f"--out=a.{extension}" for extension in ("json", "csv", "txt", "png")]
    result = run("boxes", EXAMPLES / name, *flags, *outs)
    assert result.returncode == 0, result.stderr
    value = json.loads((tmp_path / "a.json").read_text())["value"]
    assert f"boxes   {value}\n" in result.stdout
    assert len((tmp_path / "a.txt").read_text().splitlines()) == value
    assert run("check", EXAMPLES / name, "a.json", "--strict").returncode == 0


def test_a_label_that_no_row_has_is_refused(run):
    result = run("boxes", "-", "--want", "cow", stdin="x,label\n1,cat\n2,dog\n")
    assert (result.returncode, result.stdout) == (2, "")
    assert "the labels are cat and dog" in result.stderr


def test_a_table_that_only_says_no_gives_no_boxes_and_a_warning(run):
    result = run("boxes", "-", "--want", "yes", stdin="x,label\n1,no\n2,no\n")
    assert (result.returncode, "boxes   0\n" in result.stdout) == (0, True)
    assert "warning: no row has the label 'yes'" in result.stderr


def test_the_docs_show_a_rule_that_the_example_gives(run):
    lines = (ROOT / "docs" / "boxes.md").read_text(encoding="utf-8").splitlines()
    (rule,) = (line for line in lines if line.startswith("if "))
    assert rule in run("boxes", EXAMPLES / "frost.csv", "--want=frost", "--threads=2").stdout


def test_exit_statuses(run):
    assert run("boxes", "-", stdin="x,label\n1,yes\n1,no\n").returncode == 1
    free = run("boxes", EXAMPLES / "topcraft.txt", "--disjoint")
    assert (free.returncode, "with --disjoint" in free.stderr) == (2, True)
    flat = run("boxes", "-", "--out", "a.geojson", stdin="x,label\n1,yes\n")
    assert (flat.returncode, flat.stdout) == (2, "")


@pytest.mark.parametrize(
    ("table", "flag"), [("x,y\n1,2\n", "--label names"), ("x,label\n1,cat\n", "with --want")]
)
def test_a_message_names_the_flag(run, table, flag):
    assert flag in run("boxes", "-", stdin=table).stderr
