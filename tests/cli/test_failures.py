"""What goes wrong outside the input must never read as "no solution", nor harm a file."""

import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest
from puzzles import planted
from support import CAPITALS, COMMAND, ROOT

import icosian
from icosian.cli import main
from icosian.files.output import write_whole

EXAMPLES = ROOT / "examples"
COMMANDS = ["tour", "trail", "route", "tiles", "boxes"]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("gone/a.json", "its folder does not exist"),
        ("folder.json", "it is a folder"),
        ("pipe.json", "it is a device or pipe"),
        ("a" * 300 + ".json", "too long"),
        ("a.docx", "the extension must be"),
    ],
    ids=["no folder", "folder", "pipe", "long", "extension"],
)
def test_an_unusable_output_is_refused_before_the_input_is_read(
    command, name, cause, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["icosian", command, "absent", "--out", name])
    Path("folder.json").mkdir()
    os.mkfifo("pipe.json")
    with pytest.raises(SystemExit, match=r"^2$"):
        main.main()
    assert cause in capsys.readouterr().err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["folder.json", "pipe.json"]


@pytest.mark.slow
def test_a_full_disk_leaves_the_old_file_whole(file, tmp_path):
    old = file("old", "tour.csv")
    result = subprocess.run(
        [COMMAND, "tour", CAPITALS, "--work-limit=10", "--out", old],
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
    )
    assert (result.returncode, "tour.csv: cannot be written" in result.stderr) == (2, True)
    assert "length" in result.stdout
    assert (old.read_text(), list(tmp_path.iterdir())) == ("old", [old])


def test_an_interrupted_write_leaves_the_old_file_whole(file, tmp_path):
    def pieces():
        yield b"new" * 10**5
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_whole(old := file("old"), pieces())
    assert (old.read_text(), list(tmp_path.iterdir())) == ("old", [old])


@pytest.mark.slow
@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("command", [["classic", "domino"], ["trail"]])
def test_standard_output_that_is_full_is_an_error(command):
    with Path("/dev/full").open("w") as full:
        result = subprocess.run(
            [COMMAND, *command, EXAMPLES / "domino.txt"], stdout=full, stderr=subprocess.PIPE
        )
    assert (result.returncode, result.stderr.count(b"\n")) == (2, 1)


@pytest.mark.slow
def test_a_reader_that_leaves_ends_a_listing_quietly(tmp_path):
    planted("6x6", 4, 0, labels=3).save(tmp_path / "loose.txt")
    command = [COMMAND, "tiles", tmp_path / "loose.txt", "--all"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (MemoryError(), 3, "the memory ran out"),
        (icosian.WorkerError("a worker failed"), 3, "a worker failed"),
        (ZeroDivisionError(), 70, "this is a bug"),
    ],
)
def test_a_failed_solve_has_a_status_of_its_own(error, status, message, monkeypatch, capsys):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr("icosian.routes.engine.trail_solver.order_trails", fail)
    monkeypatch.setattr(sys, "argv", ["icosian", "trail", str(EXAMPLES / "domino.txt")])
    with pytest.raises(SystemExit, match=f"^{status}$"):
        main.main()
    assert f"icosian: {message}" in capsys.readouterr().err
