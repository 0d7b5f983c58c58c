"""Solve, draw and check an input of each family with the icosian that this Python has installed."""

import json
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
COMMAND = Path(sysconfig.get_path("scripts")) / "icosian"
RUNS = [
    ["tour", "world_capitals.csv", "--out", "map.html", "--time-limit", "100"],
    ["route", "park.geojson", "--out", "route.gpx"],
    ["trail", "koenigsberg.csv", "--fewest"],
    ["tiles", "halves.txt", "--count", "--checkpoint", "count"],
    ["boxes", "frost.csv", "--want", "frost"],
]

with tempfile.TemporaryDirectory() as folder:

    def run(*arguments: object) -> str:
        return subprocess.check_output(list(map(str, arguments)), cwd=folder, text=True)

    home = Path(run(sys.executable, "-c", "import icosian; print(icosian.__file__)").strip())
    if "site-packages" not in home.parts or not home.with_name("py.typed").exists():
        sys.exit(f"{home} is not an installed, typed package")
    for problem, name, *flags in RUNS:
        run(COMMAND, problem, EXAMPLES / name, *flags, "--out", "a.json", "--out", "a.png")
        run(COMMAND, "check", EXAMPLES / name, "a.json")
        if json.loads(Path(folder, "a.json").read_bytes())["status"] != "optimal":
            sys.exit(f"{name} was not solved")
    print(run(COMMAND, "--version").strip(), "works on Python", sys.version.split()[0])
