"""Parts of a plan that can be improved apart from the rest."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from icosian.core.arrays import Floats, Indices
from icosian.fleet.model import FleetData, Plan

REGION_STOPS, REGION_TRIPS = 200, 8  # A region grows until it has both.
LARGEST_REGION = 600  # With so many stops, two trips are enough.
MOST_LEFT_OUT = 100  # stops in a region
SPARE_VEHICLES = 4  # of each kind, beyond those that the trips use


class Region(NamedTuple):
    """What one task works on. Its trips name each vehicle by the first of its kind."""

    stops: Indices
    trips: Plan  # They need not serve all the stops, nor keep to their limits.
    vehicles: Counter[int]  # how many there are of each kind, those of the trips included


def spare_vehicles(data: FleetData, plan: Plan, wanted: int = 0) -> Counter[int]:
    """A few of the unused vehicles of each kind, or as many as are wanted."""
    unused = Counter({kind[0]: len(kind) for kind in data.kinds})
    unused.subtract(trip.vehicle for trip in plan)
    return unused & Counter(dict.fromkeys(unused, max(SPARE_VEHICLES, wanted)))


def nearby_regions(
    data: FleetData,
    plan: Plan,
    count: int,
    visits: Floats,
    random: np.random.Generator,
    *,
    urgent: Sequence[int],
) -> list[Region]:
    """Up to so many, each of the trips and left-out stops around a stop of few `visits`.

    The first lies around one of the `urgent` stops, if there are any.
    """
    parts = [trip.stops for trip in plan] + [(stop,) for stop in data.left_out(plan)]
    part_of = np.full(len(data), -1)
    for number, stops in enumerate(parts):
        part_of[list(stops)] = number
    regions: list[Region] = []
    waiting, unused = data.stops, spare_vehicles(data, plan, SPARE_VEHICLES * count)
    while len(waiting) and len(regions) < count:
        noise = random.random(len(waiting))
        centre = waiting[np.argmin(visits[waiting] + 2 * noise)]
        if len(urgent) and not regions:
            centre = random.choice(urgent)
        apart = np.minimum(data.costs[centre, waiting], data.costs[waiting, centre])
        nearest = part_of[waiting[np.argsort(apart * (1 + noise), kind="stable")]]
        trips: Plan = ()
        members: list[int] = []
        nearest = nearest[
            (nearest < len(plan)) | (np.cumsum(nearest >= len(plan)) <= MOST_LEFT_OUT)
        ]
        for part in dict.fromkeys(nearest.tolist()):
            members += parts[part]
            trips += plan[part : part + 1]
            enough = REGION_STOPS if len(trips) >= REGION_TRIPS else LARGEST_REGION
            if len(members) >= enough and len(trips) >= min(len(plan), 2):
                break
        spare = unused & Counter(dict.fromkeys(unused, SPARE_VEHICLES))
        if vehicles := Counter(trip.vehicle for trip in trips) + spare:
            regions.append(Region(np.array(members, dtype=np.int32), trips, vehicles))
        visits[members] += 1
        waiting, unused = np.setdiff1d(waiting, members), unused - spare
    return regions
