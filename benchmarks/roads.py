"""Tours and routes on streets, beside OSRM. Prints the tables of docs/benchmarks.md.

ICOSIAN_DATA names the folder of real inputs, and OSRM_PYTHON a Python with `osrm-bindings`, without
which OSRM's columns are empty. Run nothing else meanwhile.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from statistics import median

import numpy as np
import osmium
import osrm
from audit import Audit
from harness import COMMAND, Run, main, run_measured, scratch

import icosian
from icosian.core.problem import data_of
from icosian.geo.sphere import metres_between

TOWNS = {"north-bayreuth": "north-bayreuth.osm.gz", "Helsinki": "Helsinki.osm.pbf"}
FAULTS = ("banned turn", "barrier", "wrong way")


def stops_on(roads: Path, count: int, seed: int, scatter: float = 0.0002) -> Path:
    """A file of stops, each about 20 m from a point of a car's streets."""
    return stops_near(street_points(roads), count, seed, scatter)


def street_points(roads: Path) -> np.ndarray:
    return data_of(icosian.read_network(roads, mode="drive")).lines.points


def stops_near(points: np.ndarray, count: int, seed: int, scatter: float = 0.0002) -> Path:
    rng, path = np.random.default_rng(seed), scratch() / "stops.csv"
    stops = rng.choice(points, count) + rng.normal(0, scatter, (count, 2))
    np.savetxt(path, stops, "%.7f", ",", header="lon,lat", comments="")
    return path


def city(side: int) -> tuple[Path, np.ndarray]:
    """A PBF file of a bent grid of 100 m blocks, and its junctions.

    Every tenth street is a main road, and a third of the others are one-way. A way is ten blocks
    long, and where four ways end, one left turn in four is banned.
    """
    rng, steps = np.random.default_rng(0), np.arange(side) * 0.0009
    points = np.stack(np.meshgrid(steps, steps), axis=-1) + rng.normal(0, 1e-4, (side, side, 2))
    ids, ways = np.arange(1, side**2 + 1).reshape(side, side), {}
    with osmium.SimpleWriter(path := scratch() / f"city_{side}.osm.pbf", overwrite=True) as file:
        for node, point in enumerate(points.reshape(-1, 2).tolist(), 1):
            file.add_node(osmium.osm.mutable.Node(id=node, location=point))
        for axis, row, start in product(range(2), range(side), range(0, side - 1, 10)):
            tags = {"highway": "primary", "maxspeed": "60", "name": f"Street {axis}.{row}"}
            if row % 10:
                oneway = ("no", "no", "yes", "no", "no", "-1")[row % 6]
                tags |= {"highway": "residential", "maxspeed": "30", "oneway": oneway}
            nodes = (ids.T if axis else ids)[row, start : start + 11].tolist()
            ways[axis, row, start] = len(ways) + 1
            file.add_way(osmium.osm.mutable.Way(id=len(ways), nodes=nodes, tags=tags))
        for number, (x, y) in enumerate(product(range(10, side - 1, 20), repeat=2), 1):
            members = [("w", ways[0, y, x - 10], "from"), ("n", int(ids[y, x]), "via")]
            members.append(("w", ways[1, x, y], "to"))
            tags = {"type": "restriction", "restriction": "no_left_turn"}
            file.add_relation(osmium.osm.mutable.Relation(id=number, members=members, tags=tags))
    return path, points.reshape(-1, 2)


def solved(audit: Audit, *arguments: object) -> tuple[Run, list[int], int]:
    """Run the command. Also the faults of its track, by the audit, and its U-turns."""
    run = run_measured([COMMAND, *arguments, "--json", "--out", out := scratch() / "out.geojson"])
    found = audit.faults(json.loads(out.read_bytes())["features"][-1]["geometry"]["coordinates"])
    return run, [found[fault] for fault in FAULTS], found["U-turn"]


def tours(data: Path, runs: int) -> Iterator[list[object]]:
    """Tours of 100 stops, beside the streets and on their nodes: the faults over all seeds."""
    yield ["Map", "Mode", "Map rules", "Optimal", "Banned turns", "Barriers", "Wrong ways"]
    for (name, file), mode, rules in product(TOWNS.items(), ("drive", "bike"), (1, 2)):
        audit, optimal, faults = Audit(roads := data / "streets" / file, mode), 0, np.zeros(3, int)
        for seed, scatter in product(range(runs), (0.0002, 0)):
            flags = ["--roads", roads, "--mode", mode, "--map-rules", rules]
            run, found, _ = solved(audit, "tour", stops_on(roads, 100, seed, scatter), *flags)
            optimal, faults = optimal + (run.answer["status"] == "optimal"), faults + found
        yield [name, mode, rules, f"{optimal} of {2 * runs}", *faults]


def routes(data: Path, runs: int) -> Iterator[list[object]]:
    """Routes along every street in 10 s. In brackets: by map rules 1, which know no turns."""
    yield ["Map", "Mode", "Flags", "km", "Gap", "Solve, s", "Banned turns", "Barriers", "U-turns"]
    choices = ([], ["--directed"], ["--u-turns", "dead-ends"])
    for (name, file), mode, flags in product(TOWNS.items(), ("drive", "bike"), choices):
        audit = Audit(roads := data / "streets" / file, mode)
        command = ["route", roads, "--mode", mode]
        run, faults, u_turns = solved(audit, *command, *flags)
        icosian.check(
            icosian.read_network(roads, mode=mode, directed="--directed" in flags), run.answer
        )
        counts = [str(count) for count in (faults[0] + faults[2], faults[1], u_turns)]
        if "--u-turns" not in flags:
            _, faults, u_turns = solved(
                audit, *command, *flags, "--map-rules", 1, "--time-limit", 2
            )
            counts = [f"{a} ({b})" for a, b in zip(counts, (*faults[:2], u_turns), strict=True)]
        figures = f"{run.answer['value'] / 1000:.1f}", f"{run.answer['gap']:.2%}"
        yield [name, mode, " ".join(flags), *figures, f"{run.answer['seconds']:.1f}", *counts]


def times(data: Path, runs: int) -> Iterator[list[object]]:
    """The quickest tour by car on OSRM's times: how much more than the best, and our own estimate.

    Each seed has 100 stops, less those that OSRM cannot link. OSRM also stops on motorways, in
    tunnels and on streets that the border cuts off, so a second row has only the stops that both
    take to the same point.
    """

    def compared(roads: Path, lonlat: np.ndarray, theirs: np.ndarray) -> tuple[float, float]:
        places = icosian.Places.from_latlon(lonlat[:, ::-1])
        ours = icosian.shortest_tour(icosian.along_roads(places, roads, by="time"))
        best = icosian.shortest_tour(icosian.Places.from_matrix(theirs)).value
        driven = theirs[ours.order, np.roll(ours.order, -1)].sum()
        return driven / best - 1, ours.value / driven - 1

    def row(name: str, counts: list[int], found: list[tuple[float, float]]) -> list[object]:
        columns = [
            map(str, counts),
            *(map("{:+.1%}".format, one) for one in zip(*found, strict=True)),
        ]
        return [name, *map(", ".join, columns)]

    yield ["Stops", "How many", "Our order costs", "Our time is"]
    theirs = np.array(json.loads((data / "fleet/meals_osrm.json").read_bytes())["durations"])
    meals = data_of(icosian.read_places(data / "fleet/meals.csv")).array[:, ::-1]
    yield row(
        "meals.csv", [100], [compared(data / "streets" / TOWNS["north-bayreuth"], meals, theirs)]
    )
    for name, file in TOWNS.items() if osrm.PYTHON else ():
        roads, found = data / "streets" / file, defaultdict(list)
        for seed in range(runs):
            answer = osrm.table(roads, stops := stops_on(roads, 100, seed)).answer
            theirs, lonlat = (
                np.array(answer["durations"], float),
                np.loadtxt(stops, skiprows=1, delimiter=","),
            )
            is_linked = np.isfinite(theirs + theirs.T)
            linked = is_linked[np.argmax(is_linked.sum(axis=1))]
            ours = data_of(icosian.along_roads(icosian.read_places(stops), roads)).roads.points
            agreed = linked & (metres_between(ours, np.array(answer["points"])) < 0.5)
            for kind, kept in (("any", linked), ("snapped alike", agreed)):
                found[kind].append(
                    (kept.sum(), compared(roads, lonlat[kept], theirs[kept][:, kept]))
                )
        for kind, results in found.items():
            yield row(f"{name}, {kind}", *map(list, zip(*results, strict=True)))


def tables(data: Path, runs: int) -> Iterator[list[object]]:
    """From the map's file to a table of times between 1,000 stops, by car."""
    andorra = data / "streets/andorra.osm.pbf"
    yield ["Map", "icosian, s", "MB", "OSRM, s", "MB"]
    for name, roads, points, repeats in (
        ("Andorra", andorra, street_points(andorra), runs),
        ("A city of 100,000 streets", *city(224), 1),
        ("A city of 1,000,000 streets", *city(708), 1),
    ):
        stops = stops_near(points, 1000, 0)
        flags = ["--roads", roads, "--by", "time", "--quiet", "--out", scratch() / "costs.csv"]
        ours = [run_measured([COMMAND, "matrix", stops, *flags]) for _ in range(repeats)]
        limit = max(30, 1.2 * ours[0].seconds)
        theirs = [osrm.table(roads, stops, limit) for _ in range(repeats if osrm.PYTHON else 0)]
        cells = []
        for done in filter(None, (ours, theirs)):
            cells += [f"{median(run.seconds for run in done):.1f}", f"{done[0].megabytes:.0f}"]
        if theirs and not theirs[0].answer:
            cells[2:] = [f"stopped after {limit:.0f}", ""]
        yield [name, *cells]


def thousand(data: Path, runs: int) -> Iterator[list[object]]:
    """Tours of 1,000 stops by car in 10 s: the gap of each seed, and the whole command."""
    yield ["Map", "By", "Gaps", "Whole command, s"]
    for file, by in product([*TOWNS.values(), "andorra.osm.pbf"], ("distance", "time")):
        flags = ["--roads", roads := data / "streets" / file, "--by", by, "--json"]
        done = [
            run_measured([COMMAND, "tour", stops_on(roads, 1000, seed), *flags])
            for seed in range(runs)
        ]
        gaps = ", ".join(f"{run.answer['gap']:.2%}" for run in done)
        yield [file.partition(".")[0], by, gaps, f"{median(run.seconds for run in done):.1f}"]


if __name__ == "__main__":
    main(__doc__, [tours, routes, times, tables, thousand])
