"""Which ways are fast roads, which are streets by name, and which are roadways.

Stored answers depend on these rules, so they must not change.
"""

from collections.abc import Sequence

import numpy as np

from icosian.core.arrays import Flags
from icosian.streets.access import Tags
from icosian.streets.map import WayRule
from icosian.streets.speeds import speed_limit

_FAST = {"motorway", "motorway_link", "trunk", "trunk_link"}
_MAIN = {road + link for road in ("primary", "secondary", "tertiary") for link in ("", "_link")}
_FAST_KMH = 80
_ROADS = _FAST | _MAIN | {"unclassified", "residential", "living_street", "pedestrian", "road"}
_LANES = {"service", "alley", "track", "busway"}
_PATHS = {"footway", "path", "cycleway", "bridleway", "steps"}
_NO_STREETS = {"sidewalk", "crossing", "driveway", "parking_aisle"}
_NO_STREETS |= {"corridor", "platform", "elevator"}
CLASSES = frozenset(_ROADS | _LANES | _PATHS | _NO_STREETS)


def is_fast(tags: Tags) -> bool:
    """Whether it is a road that nobody would choose to walk on.

    >>> is_fast({"highway": "trunk"}), is_fast({"highway": "trunk", "sidewalk": "both"})
    (True, False)
    >>> [is_fast({"highway": "primary", "maxspeed": limit}) for limit in ("50", "50 mph")]
    [False, True]
    """
    sides = (tags.get(f"sidewalk{side}") for side in ("", ":both", ":left", ":right"))
    if not {"yes", "both", "left", "right"}.isdisjoint(sides):
        return False
    if tags.get("highway") in _FAST or tags.get("motorroad") == "yes":
        return True
    return tags.get("highway") in _MAIN and speed_limit(tags, "forward") >= _FAST_KMH


def named_streets(rules: Sequence[WayRule], names: Sequence[str]) -> Flags:
    """The ways that those who run every street count. A path with a road's name is its pavement."""
    ways = list(zip(rules, names, strict=True))
    roads = {name for rule, name in ways if rule.kind in _ROADS and not rule.is_square}
    return np.array(
        [
            bool(name)
            and not (rule.is_fast or rule.is_square or rule.has_only_ref)
            and (name not in roads if rule.kind in _PATHS else is_roadway(rule))
            for rule, name in ways
        ]
    )


def is_roadway(rule: WayRule) -> bool:
    """Whether it could have a pavement beside it. A line of no class could."""
    return not rule.is_square and (not rule.kind or rule.kind in _ROADS or rule.kind in _LANES)
