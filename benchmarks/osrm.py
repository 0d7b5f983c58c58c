"""OSRM as a peer. OSRM_PYTHON names a Python, 3.12 or later, that has `osrm-bindings`."""

import os
import shutil
from pathlib import Path

import numpy as np
from harness import Run, run_measured, scratch

PYTHON = os.environ.get("OSRM_PYTHON")

_TABLE = """
import json, pathlib, subprocess, sys
import osrm
roads, stops, profile = sys.argv[1:]
def run(*step):
    subprocess.run([sys.executable, "-m", "osrm", *step], check=True, capture_output=True)
run("extract", "-p", pathlib.Path(osrm.__file__).parent / f"share/profiles/{profile}.lua", roads)
graph = str(next(pathlib.Path(roads).parent.glob("*.properties")).with_suffix(""))
run("contract", graph)
rows = [tuple(map(float, line.split(","))) for line in open(stops).readlines()[1:]]
table = osrm.OSRM(graph).Table(osrm.TableParameters(coordinates=rows))
print(json.dumps({"durations": [list(row) for row in table["durations"]]}))
"""


def table(roads: Path, stops: Path, profile: str = "car") -> tuple[np.ndarray, Run]:
    """The seconds between stops in a file of lon,lat, after extracting and contracting the map."""
    (folder := scratch() / "osrm").mkdir(exist_ok=True)
    # -I keeps this file from being imported in place of the package.
    run = run_measured([PYTHON, "-I", "-c", _TABLE, shutil.copy(roads, folder), stops, profile])
    shutil.rmtree(folder)
    return np.array(run.answer["durations"], dtype=float), run
