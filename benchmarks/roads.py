"""Tours along roads. Prints the tables of docs/benchmarks.md.

ICOSIAN_DATA names the folder of real inputs. Run nothing else meanwhile.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import numpy as np
from harness import COMMAND, main, run_measured, scratch

import icosian
from icosian.core.problem import data_of

# Everything but the solve, in a process of its own so that its peak memory can be told.
_STEPS = """
import json, sys, time
import numpy as np
from icosian import along_roads, read_network, read_places
places, times = read_places(sys.argv[1]), [time.perf_counter()]
network = read_network(sys.argv[2], mode="drive")
times.append(time.perf_counter())
places = along_roads(places, network)
times.append(time.perf_counter())
data_of(places).roads.paths(np.arange(len(places)))
times.append(time.perf_counter())
print(json.dumps({"edges": len(network), "seconds": np.diff(times).tolist()}))
"""


def stops_near(points: np.ndarray, count: int, seed: int) -> Path:
    """A file of stops, each about 20 m from one of these rows of (lon, lat)."""
    rng, path = np.random.default_rng(seed), scratch() / "stops.csv"
    stops = rng.choice(points, count) + rng.normal(0, 0.0002, (count, 2))
    np.savetxt(path, stops, "%.6f", ",", header="lon,lat", comments="")
    return path


def grid_map(side: int) -> tuple[Path, np.ndarray]:
    """A file of bent streets 100 m apart, a third of them one-way, and its points."""
    rng, steps = np.random.default_rng(0), np.arange(4 * side + 1) / 4000
    points = np.stack(np.meshgrid(steps, steps), axis=-1) + rng.normal(
        0, 2e-5, (len(steps),) * 2 + (2,)
    )
    lines = [*points[::4], *points[:, ::4].swapaxes(0, 1)]
    features = [
        {
            "type": "Feature",
            "properties": {"oneway": rng.choice(["yes", "-1", *["no"] * 4])},
            "geometry": {"type": "LineString", "coordinates": line.round(7).tolist()},
        }
        for line in lines
    ]
    path = scratch() / f"grid_{side}.geojson"
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return path, np.concatenate(lines)


def andorra(data: Path, runs: int) -> Iterator[list[object]]:
    """The whole command for 200 stops in Andorra, with other stops for each seed."""
    roads, out = data / "streets/andorra.osm.pbf", scratch() / "tour.gpx"
    yield ["Mode", "Seed", "km", "Status", "Gap", "Solve, s", "Whole command, s", "Peak memory, MB"]
    for mode in ("walk", "bike", "drive"):
        points = data_of(icosian.read_network(roads, mode=mode)).lines.points
        for seed in range(runs):
            stops = stops_near(points, 200, seed)
            flags = ["--roads", roads, "--mode", mode, "--json", "--out", out]
            answer, seconds, megabytes = run_measured([COMMAND, "tour", stops, *flags])
            icosian.check(icosian.along_roads(icosian.read_places(stops), roads, mode=mode), answer)
            yield [
                mode,
                seed,
                f"{answer['value']:.3f}",
                answer["status"],
                f"{answer['gap']:.2%}",
                f"{answer['seconds']:.1f}",
                f"{seconds:.1f}",
                f"{megabytes:.0f}",
            ]


def growth(data: Path, runs: int) -> Iterator[list[object]]:
    """By car, without the solve, in seconds. The paths join the stops in a random order."""
    roads = data / "streets/andorra.osm.pbf"
    country = roads, data_of(icosian.read_network(roads, mode="drive")).lines.points
    city, region = grid_map(100), grid_map(320)
    cases = [
        ("Andorra", *country, (200, 2000)),
        ("Grid, 10 km wide", *city, (200, 2000)),
        ("Grid, 32 km wide", *region, (200,)),
        ("The same, stops within 3 km", region[0], region[1][region[1].max(1) < 0.027], (200,)),
    ]
    yield ["Map", "Streets", "Stops", "Reading", "Costs", "Paths", "Process", "Peak memory, MB"]
    for name, path, points, counts in cases:
        for count in counts:
            command = [sys.executable, "-c", _STEPS, stops_near(points, count, 0), path]
            done = [run_measured(command) for _ in range(runs)]
            steps = np.median([run.answer["seconds"] for run in done], axis=0)
            yield [
                name,
                f"{done[0].answer['edges']:,}",
                f"{count:,}",
                *(f"{seconds:.2f}" for seconds in steps),
                f"{median(run.seconds for run in done):.1f}",
                f"{max(run.megabytes for run in done):.0f}",
            ]


if __name__ == "__main__":
    main(__doc__, [andorra, growth])
