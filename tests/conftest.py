import csv
import os
import re
import subprocess
from importlib.util import find_spec
from pathlib import Path

import pytest
from support import COMMAND, ROOT


def with_headers(source, headers):
    """A source, and each header that is its own or whose name follows from its `cimport` lines."""
    files, names = [source], {source.stem, source.parent.name}
    for file in files:
        for line in re.findall(r".*cimport.*", file.read_text(encoding="utf-8")):
            names.update(re.findall(r"\w+", line))
        files += [
            one for one in headers if {one.stem, one.parent.name} <= names and one not in files
        ]
    return files


def stale_kernels(sources, built_file):
    """The kernels that are not built, or are older than their source or one of its headers."""
    headers = list(sources.rglob("*.pxd"))
    for source in sources.rglob("*.pyx"):
        module = ".".join(source.relative_to(sources).with_suffix("").parts)
        built = built_file(module)
        changed = max(file.stat().st_mtime for file in with_headers(source, headers))
        if built is None or built.stat().st_mtime < changed:
            yield module


def imported_file(module):
    spec = find_spec(module)
    return spec and Path(spec.origin)


def pytest_sessionstart(session):
    if stale := list(stale_kernels(ROOT / "src", imported_file)):
        pytest.exit(f"These kernels are stale; `make test` rebuilds them: {', '.join(stale)}", 4)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A test that starts the command is slow, without having to say so."""
    for item in items:
        if "run" in getattr(item, "fixturenames", ()):
            item.add_marker("slow")


@pytest.fixture
def find_stale():
    return stale_kernels


@pytest.fixture(scope="session")
def data():
    if "ICOSIAN_DATA" not in os.environ:
        pytest.skip("ICOSIAN_DATA does not name the folder of real inputs")
    return Path(os.environ["ICOSIAN_DATA"])


@pytest.fixture(scope="session")
def optima(data):
    with (data / "tsplib" / "optima.csv").open() as file:
        return {row["name"]: int(row["optimum"]) for row in csv.DictReader(file)}


@pytest.fixture
def file(tmp_path):
    """Writes text or bytes to a file, and gives its path."""

    def write(content, name="places.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


@pytest.fixture
def run(tmp_path):
    """Runs the installed command."""

    def run(*arguments, stdin="", **environment):
        return subprocess.run(
            [COMMAND, *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            env=os.environ | environment,
            timeout=120,
        )

    return run
