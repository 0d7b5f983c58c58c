"""How fast each mode travels on a way, and how long it waits at a node, by OpenStreetMap's tags.

The figures for cars are close to OSRM's, which are for empty roads. All speeds are in km/h.
"""

import re
from functools import lru_cache

from icosian.streets.access import GATES, Tags, by_word

# A walker's and a rider's pace on an ordinary street, and a car's on a line with no tags.
USUAL_KMH = {"walk": 5.0, "bike": 15.0, "drive": 25.0}
PUSHING_KMH = USUAL_KMH["walk"]
FERRY_KMH = 5.0  # for one with no `duration`; it is low, to allow for the wait

# A car keeps this share of the speed limit. Where none is tagged, the class of road decides.
_SHARE_OF_LIMIT = 0.8
_CAR_KMH = {
    "motorway": 90,
    "trunk": 85,
    "primary": 65,
    "secondary": 55,
    "motorway_link": 45,
    "trunk_link tertiary": 40,
    "primary_link": 30,
    "secondary_link unclassified residential road": 25,
    "tertiary_link": 20,
    "service": 15,
    "living_street track path cycleway footway pedestrian bridleway busway": 10,
}

# The limits that `maxspeed` can name: first as in most countries, and then the exceptions.
_ZONES = {
    "walk living_street": 7,
    "bicycle_road": 30,
    "urban": 50,
    "rural": 90,
    "nsl_single": 96,
    "trunk": 110,
    "nsl_dual gb:motorway uk:motorway": 112,
    "motorway": 130,
    "none": 140,
    "be-bru:urban": 30,
    "by:urban ru:urban za:urban": 60,
    "be-vlg:rural be-bru:rural": 70,
    "ch:rural dk:rural fi:rural fr:rural nl:rural no:rural": 80,
    "at:rural de:rural za:rural at:trunk ch:trunk nl:trunk ro:trunk": 100,
    "by:motorway no:motorway ru:motorway": 110,
    "be:motorway ch:motorway es:motorway pt:motorway": 120,
}
_LIMIT_KEYS = ("maxspeed:advisory", "maxspeed", "source:maxspeed", "maxspeed:type")
_LIMIT = re.compile(r"(?:[a-z-]+:(?:zone:?)?)?(\d{1,3}(?:\.\d+)?) ?(mph|knots|km/h|kmh|kph)?")
_LIMIT_UNITS = {"mph": 1.609344, "knots": 1.852}

# The most that each mode makes on a way with such a tag.
_FREE = float("inf")
_SLOW_WAYS: dict[str, dict[str, tuple[float, float, float]]] = {  # walk, bike, drive
    "highway": {"steps": (2.5, 2, _FREE), "track path bridleway": (_FREE, 12, _FREE)},
    "surface": {
        "compacted fine_gravel": (_FREE, 12, 80),
        "paving_stones bricks metal": (_FREE, 12, 60),
        "sett wood": (_FREE, 10, 40),
        "unpaved gravel pebblestone ground dirt grass grass_paver": (_FREE, 8, 40),
        "cobblestone unhewn_cobblestone clay": (_FREE, 7, 30),
        "earth rock stone": (_FREE, 6, 20),
        "sand": (4, 3, 20),
        "mud": (4, 3, 10),
    },
    "tracktype": {
        "grade1": (_FREE, _FREE, 60),
        "grade2": (_FREE, _FREE, 40),
        "grade3": (_FREE, 10, 30),
        "grade4": (_FREE, 8, 25),
        "grade5": (_FREE, 6, 20),
    },
    "smoothness": {
        "intermediate": (_FREE, _FREE, 80),
        "bad": (_FREE, 12, 40),
        "very_bad": (_FREE, 8, 20),
        "horrible": (_FREE, 6, 10),
        "very_horrible": (_FREE, 4, 5),
    },
}

# Seconds at a node: by its `highway` tag, and at a gate.
_WAITS = {"traffic_signals": (2, 2, 2), "stop": (0, 2, 2), "give_way": (0, 1, 1)}
_GATE_WAITS = (5, 10, 60)

_NO_STOPPING = ("motorway", "motorway_link")

_COLUMNS = {mode: column for column, mode in enumerate(USUAL_KMH)}
_BY_CLASS, _BY_ZONE = by_word(_CAR_KMH), by_word(_ZONES)
_CAPS = {key: by_word(table) for key, table in _SLOW_WAYS.items()}


def speed(tags: Tags, mode: str, side: str) -> float:
    """For travel to this `side`, "forward" or "backward".

    >>> speed({"highway": "primary", "maxspeed": "DE:urban"}, "drive", "forward")
    40.0
    """
    kmh = USUAL_KMH[mode]
    if mode == "drive":
        limit = speed_limit(tags, side)
        kmh = _SHARE_OF_LIMIT * limit or _BY_CLASS.get(tags.get("highway", ""), kmh)
    caps = (table[tags[key]] for key, table in _CAPS.items() if tags.get(key) in table)
    return min([kmh, *(row[_COLUMNS[mode]] for row in caps)])


def speed_limit(tags: Tags, side: str) -> float:
    """For travel to this `side`, or 0 if none is tagged."""
    limits = (_limit(tags.get(one, "")) for key in _LIMIT_KEYS for one in (f"{key}:{side}", key))
    return next(filter(None, limits), 0)


@lru_cache
def _limit(value: str) -> float:
    """The limit, or the lowest of a list of them, or 0 if it gives none.

    >>> round(_limit("30 mph")), _limit("DE:zone30"), _limit("50;30"), _limit("signals")
    (48, 30.0, 30.0, 0)
    """
    limits: list[float] = []
    for word in map(str.strip, value.lower().split(";")):
        if match := _LIMIT.fullmatch(word):
            limits.append(float(match[1]) * _LIMIT_UNITS.get(match[2], 1))
        else:
            limits.append(_BY_ZONE.get(word) or _BY_ZONE.get(word.partition(":")[2], 0))
    return min((limit for limit in limits if limit >= 1), default=0)


def crossing_seconds(tags: Tags) -> float:
    """A ferry's `duration`, or 0 if it gives none.

    >>> [crossing_seconds({"duration": text}) for text in ("20", "1:05", "0:01:30", "PT1H5M")]
    [1200.0, 3900.0, 90.0, 3900.0]
    """
    number = r"(\d{1,4}(?:\.\d+)?)"
    spellings = (
        rf"(){number}(?: ?min)?()",
        rf"{number}:{number}(?::{number})?",
        rf"PT(?:{number}H)?(?:{number}M)?(?:{number}S)?",
    )
    for spelling in spellings:
        if match := re.fullmatch(spelling, tags.get("duration", ""), re.IGNORECASE):
            hours, minutes, seconds = (float(part or 0) for part in match.groups())
            return 3600 * hours + 60 * minutes + seconds
    return 0


def wait(tags: Tags, mode: str, side: str) -> float:
    """The seconds lost at a node, by one who travels along its way to this `side`."""
    seconds = _GATE_WAITS[_COLUMNS[mode]] if tags.get("barrier") in GATES else 0
    faces = tags.get("traffic_signals:direction", tags.get("direction"))
    if tags.get("highway") in _WAITS and (faces == side or faces not in ("forward", "backward")):
        seconds += _WAITS[tags["highway"]][_COLUMNS[mode]]
    return seconds


def can_stop(tags: Tags) -> bool:
    """Whether a place beside the way can be served from it. A passage is at street level."""
    return (
        tags.get("highway") not in _NO_STOPPING
        and tags.get("motorroad") != "yes"
        and tags.get("tunnel", "no") in ("no", "building_passage")
        and tags.get("bridge", "no") == "no"
    )
