"""One-way costs and open trips. Prints the tables of docs/benchmarks.md.

ICOSIAN_DATA names the folder of real inputs. Run nothing else meanwhile.
"""

import csv
from collections.abc import Iterator
from pathlib import Path

from harness import main
from tsplib import THREADS, Instance, shuffled

import icosian


def one_way(data: Path, runs: int) -> Iterator[list[object]]:
    """TSPLIB's asymmetric instances, shuffled, with the default limit of 10 s."""
    yield ["Instance", "Runs", "Reached the optimum", "Proved", "Slowest, s"]
    with (data / "atsp/optima.csv").open() as file:
        for row in csv.DictReader(file):
            places = shuffled(icosian.read_places(data / f"atsp/{row['name']}.atsp"))
            instance = Instance(row["name"], places, int(row["optimum"]))
            tours = [instance.solve(10, seed) for seed in range(runs)]
            reached = sum(tour.value == instance.optimum for tour in tours)
            proved = sum(tour.status == "optimal" for tour in tours)
            yield [row["name"], runs, reached, proved, f"{max(t.seconds for t in tours):.2f}"]


def shapes(data: Path, runs: int) -> Iterator[list[object]]:
    """The gap to the bound after 10 s, from one seed. The ends are the first two places."""
    trips = {"Round": {}, "Open": {"open": True}, "From a start": {"start": 0, "open": True}}
    trips["From start to end"] = {"start": 0, "end": 1}
    yield ["Input", *trips]
    for name in ("tsplib/pcb1173.tsp", "tsplib/fnl4461.tsp", "places/us_zipcodes.csv"):
        places = icosian.read_places(data / name)
        tours = [icosian.shortest_tour(places, **ends, threads=THREADS) for ends in trips.values()]
        for tour in tours:
            icosian.check(places, tour)
        yield [Path(name).stem, *(f"{tour.gap:.2%}" for tour in tours)]


if __name__ == "__main__":
    main(__doc__, [one_way, shapes])
