"""Choosing streets: how fast, and how rightly, recorded tracks are taken off a city.

ICOSIAN_DATA names the folder of real inputs. The tracks take 1 GB of temporary files.
"""

import gzip
import sys
from itertools import islice
from pathlib import Path

import numpy as np
from harness import main, scratch, timed

import icosian
from icosian.core.problem import data_of
from icosian.streets.classes import is_roadway

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from recordings import fit, gpx, line_of, recorded, tcx, wander

TRACKS, METRES = 1000, 10_000
WRITERS = {".gpx": gpx, ".tcx.gz": tcx, ".fit.gz": fit}


def simulated(path, count, **noise):
    """The network, the edges of runs along its roadways, and the points that were recorded."""
    network, rng = data_of(icosian.read_network(path)), np.random.default_rng(0)
    is_road = np.array([is_roadway(rule) for rule in network.way_rules])
    walks = list(islice(wander(network, rng, METRES, is_road), count))
    tracks = [recorded(line_of(network, steps), rng, **noise) for steps in walks]
    return network, np.unique(np.concatenate(walks) // 2), tracks


def written(tracks, suffix):
    folder = scratch() / suffix.strip(".")
    folder.mkdir(exist_ok=True)
    for number, points in enumerate(tracks):
        data = WRITERS[suffix](points)
        packed = gzip.compress(data, 1) if suffix.endswith(".gz") else data
        (folder / f"{number}{suffix}").write_bytes(packed)
    return folder


def errors(network, truth, found):
    """The roadways that were missed, and those wrongly found, as shares of the length run."""
    found = [edge for edge in found if is_roadway(network.way_rules[edge])]
    wrong = np.setdiff1d(truth, found), np.setdiff1d(found, truth)
    return [f"{network.lengths[edges].sum() / network.lengths[truth].sum():.1%}" for edges in wrong]


def speed(data, runs):
    """1,000 runs of 10 km, a point each 3 m, off campo-grande. The time includes the map's."""
    path = data / "streets" / "campo-grande.osm.gz"
    network, truth, tracks = simulated(path, TRACKS, aside=5)
    yield "Files", "Points", "MB", "Seconds", "Missed", "Wrongly done"
    for suffix in WRITERS:
        folder = written(tracks, suffix)
        left, seconds = timed(lambda done: icosian.read_network(path, done=done), folder, runs=runs)
        size = sum(file.stat().st_size for file in folder.iterdir())
        figures = f"{sum(map(len, tracks)):,}", f"{size / 1e6:,.0f}", f"{seconds:.1f}"
        yield suffix, *figures, *errors(network, truth, left.done)


def accuracy(data, runs):
    """A few runs of 10 km, 5 m beside the middle of the street, so that most are run only once."""
    yield "Map", "Runs", "Drift on each axis", "Missed", "Wrongly done"
    for name, count in (("campo-grande.osm.gz", 30), ("monaco.osm.gz", 3), ("Helsinki.osm.pbf", 3)):
        for drift in (2, 4, 8):
            path = data / "streets" / name
            network, truth, tracks = simulated(path, count, drift=drift, aside=5)
            folder = written(tracks, ".gpx")
            done = [folder / f"{number}.gpx" for number in range(count)]
            found = icosian.read_network(path, done=done).done
            yield name, count, f"{drift} m", *errors(network, truth, found)


if __name__ == "__main__":
    main(__doc__, [speed, accuracy])
