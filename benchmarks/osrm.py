"""OSRM as a peer. OSRM_PYTHON names a Python, 3.12 or later, that has `osrm-bindings`."""

import os
import shutil
from pathlib import Path

from harness import Run, run_measured, scratch

PYTHON = os.environ.get("OSRM_PYTHON")

_TABLE = """
import json, pathlib, subprocess, sys
import osrm
roads, stops = sys.argv[1:]
def run(*step):
    subprocess.run([sys.executable, "-Im", "osrm", *step], check=True, capture_output=True)
run("extract", "-p", pathlib.Path(osrm.__file__).parent / "share/profiles/car.lua", roads)
graph = str(next(pathlib.Path(roads).parent.glob("*.properties")).with_suffix(""))
run("contract", graph)
rows = [tuple(map(float, line.split(","))) for line in open(stops).readlines()[1:]]
table = osrm.OSRM(graph).Table(osrm.TableParameters(coordinates=rows))
points = [list(source["location"]) for source in table["sources"]]
print(json.dumps({"durations": [list(row) for row in table["durations"]], "points": points}))
"""


def table(roads: Path, stops: Path, seconds: float = 0) -> Run:
    """Extract, contract, and give the `durations` by car between the stops in a file of lon,lat.

    The answer also has the `points` that they are snapped to. After any `seconds`, it is empty.
    """
    (folder := scratch() / "osrm").mkdir(exist_ok=True)
    # -I keeps this file from being imported in place of the package.
    command = [PYTHON, "-I", "-c", _TABLE, shutil.copy(roads, folder), stops]
    run = run_measured(["timeout", seconds, *command], allowed=(0, 124))
    shutil.rmtree(folder)
    return run
